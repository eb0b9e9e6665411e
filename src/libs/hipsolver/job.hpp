// One call of a hipSOLVER routine, or of its _bufferSize twin. The routine's function cannot tell which it serves.
#pragma once

#include <limits>
#include <optional>
#include <variant>

#include "libs/base/handle.hpp"
#include "libs/hipblas/face.hpp"

namespace rukh::linalg::hipsolver {

class Job {
 public:
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  Handle& handle() const { return handle_; }
  bool measures() const { return handle_.arena.querying(); }

  void run(const Entry& entry, std::initializer_list<Argument> arguments) { face::serve(entry, name_, arguments); }
  /// For a routine that the caller might choose with arguments that a query lacks. A failure does not count.
  void measure_too(const Entry& entry, std::initializer_list<Argument> arguments);

  /// For a routine that has nothing to say in its info.
  void report_success(int* info, int count);

  /// Device memory beside the workspace, which lasts until the job's work is done. A job can have one such array.
  void* scratch(std::size_t bytes);

 protected:
  explicit Job(void* handle) : name_(handle), handle_(Handle::resolve(handle)) {}
  ~Job();

 private:
  library::KeepLastError keep_;
  void* name_;
  Handle& handle_;
  void* scratch_ = nullptr;
};

/// The bytes that lwork counts as one, in a routine where some versions count elements.
std::size_t unit_of(std::size_t element_bytes);

/// The lwork of a function that has none, and whose workspace is as large as its query said.
inline constexpr std::int64_t kEnough = std::numeric_limits<std::int64_t>::max() / 2;

/// The handle works in the caller's memory for as long as this lasts, if there is any.
class Run : public Job {
 public:
  Run(void* handle, void* work, std::int64_t lwork, std::size_t unit);
  ~Run();

 private:
  std::optional<Arena> handles_own_;
};

class Query : public Job {
 public:
  Query(void* handle, std::variant<int*, std::size_t*> lwork, std::size_t unit);
  ~Query() { handle().arena.stop_query(); }

  static void needs_no_host_memory(std::size_t* lwork);
  void answer();

 private:
  std::variant<int*, std::size_t*> lwork_;
  std::size_t unit_;
};

}  // namespace rukh::linalg::hipsolver
