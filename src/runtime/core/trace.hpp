// RUKH_TRACE: a timeline in the JSON trace format that Perfetto reads, written as the program runs.
// Exported under RUKH_PRIVATE, like library.hpp.
#pragma once

#include <cstdint>

#pragma GCC visibility push(default)
namespace rukh::runtime::trace {

/// The first call opens the file. The rest of this is only for when it returns true.
bool is_open();

/// With the runtime's start: from here on, streams have tracks. Throws if the file cannot be written.
void start();

/// Completes the file. It is called at exit, so this is for an abrupt end.
void close();

/// A slice on the calling thread's track. These nest.
void begin(const char* category, const char* name);
void end();

void mark(const char* name);

/// A range that need not nest, or end in the thread that began it.
void begin_range(std::uint64_t id, const char* name);
void end_range(std::uint64_t id);

class Slice {
 public:
  /// None if `name` is null.
  Slice(const char* category, const char* name) : open_(name && is_open()) {
    if (open_) begin(category, name);
  }
  Slice(const Slice&) = delete;
  Slice& operator=(const Slice&) = delete;
  ~Slice() {
    if (open_) end();
  }

 private:
  bool open_;
};

}  // namespace rukh::runtime::trace
#pragma GCC visibility pop
