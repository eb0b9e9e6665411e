// RUKH_TRACE: a timeline in the JSON trace format that Perfetto reads, written as the program runs.
#pragma once

#include <cstdint>

namespace rukh::runtime::trace {

/// The first call opens the file.
bool is_open();

/// With the runtime's start: from here on, streams have tracks. Throws if the file cannot be written.
void start();

/// Completes the file. It is called at exit, so this is for an abrupt end.
void close();

/// A slice on the calling thread's track, once the file is open. These nest.
void begin(const char* category, const char* name);
void end();

// The program's own marks and ranges, which are counted even if there is no trace.

void mark(const char* name);

/// Both return the range's depth on the thread, from 0. `pop_range` returns -1 if none is open.
int push_range(const char* name);
int pop_range();

/// A range that need not nest, or end in the thread that began it.
std::uint64_t start_range(const char* name);
void stop_range(std::uint64_t id);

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
