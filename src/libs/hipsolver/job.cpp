#include "libs/hipsolver/job.hpp"

#include <hip/hip_runtime_api.h>

#include <cstdlib>
#include <utility>

namespace rukh::linalg::hipsolver {

Job::~Job() {
  if (scratch_) static_cast<void>(hipFreeAsync(scratch_, handle_.stream));
}

void Job::measure_too(const Entry& entry, std::initializer_list<Argument> arguments) {
  if (measures()) face::attempt(entry, name_, arguments);
}

void Job::report_success(int* info, int count) {
  if (measures()) return;
  require_pointers(info != nullptr);
  require_sizes(count >= 0);
  const OnDevice current(handle_.ordinal);
  check(hipMemsetAsync(info, 0, count * sizeof(int), handle_.stream));
}

void* Job::scratch(std::size_t bytes) {
  if (measures() || bytes == 0) return nullptr;
  const OnDevice current(handle_.ordinal);
  check(hipMallocAsync(&scratch_, bytes, handle_.stream));
  return scratch_;
}

std::size_t unit_of(std::size_t element_bytes) {
  static const bool counts_elements =
      front.lwork_counts_elements && std::getenv("HIPSOLVER_BUFFERSIZE_RETURN_BYTES") == nullptr;
  return counts_elements ? element_bytes : 1;
}

Run::Run(void* name, void* work, std::int64_t lwork, std::size_t unit) : Job(name) {
  if (!work || lwork <= 0) return;
  Arena given(handle().ordinal);
  given.adopt(work, lwork * unit);
  handles_own_ = std::exchange(handle().arena, std::move(given));
}

Run::~Run() {
  if (handles_own_) handle().arena = std::move(*handles_own_);
}

Query::Query(void* name, std::variant<int*, std::size_t*> lwork, std::size_t unit)
    : Job(name), lwork_(lwork), unit_(unit) {
  const auto clear = [](auto* place) {
    require_pointers(place != nullptr);
    *place = 0;
  };
  std::visit(clear, lwork);
  handle().arena.start_query();
}

void Query::needs_no_host_memory(std::size_t* lwork) {
  require_pointers(lwork != nullptr);
  *lwork = 0;
}

void Query::answer() {
  const std::size_t size = (handle().arena.stop_query() + unit_ - 1) / unit_;
  const auto store = [&]<class Number>(Number* place) {
    require(std::in_range<Number>(size), Status::internal_error);
    *place = static_cast<Number>(size);
  };
  std::visit(store, lwork_);
}

}  // namespace rukh::linalg::hipsolver
