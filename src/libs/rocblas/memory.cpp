// The exported functions of the workspace model.
#include <rocblas/rocblas.h>

#include <cstdarg>
#include <numeric>

#include "libs/dense/rules/handle.hpp"

using namespace rukh::linalg;

struct rocblas_device_malloc_base {
  rocblas_handle handle;
  std::byte* loan;
  std::vector<void*> buffers;
};

namespace {

/// Far past any memory, and small enough that sums of a few such sizes do not wrap round.
constexpr std::size_t kMostBytes = std::size_t{1} << 56;

std::size_t aligned(std::size_t bytes) { return round_up(std::min(bytes, kMostBytes), Workspace::kAlignment); }

std::vector<std::size_t> aligned_sizes(std::size_t count, va_list sizes) {
  std::vector<std::size_t> result(count);
  for (std::size_t& size : result) size = aligned(va_arg(sizes, std::size_t));
  return result;
}

template <class Question>
bool holds(rocblas_handle handle, Question question) {
  bool answer = false;
  serve([&] { answer = question(Handle::resolve(handle).arena); });
  return answer;
}

}  // namespace

rocblas_status rocblas_start_device_memory_size_query(rocblas_handle handle) {
  return serve([&] { Handle::resolve(handle).arena.start_query(); });
}

rocblas_status rocblas_stop_device_memory_size_query(rocblas_handle handle, size_t* size) {
  return serve([&] {
    Arena& arena = Handle::resolve(handle).arena;
    require(arena.querying(), Status::size_query_mismatch);
    require_pointers(size != nullptr);
    *size = arena.stop_query();
  });
}

bool rocblas_is_device_memory_size_query(rocblas_handle handle) {
  return holds(handle, [](const Arena& arena) { return arena.querying(); });
}

rocblas_status rocblas_set_device_memory_size(rocblas_handle handle, size_t size) {
  return serve([&] { Handle::resolve(handle).arena.allocate(aligned(size), Arena::Owner::user_managed); });
}

rocblas_status rocblas_get_device_memory_size(rocblas_handle handle, size_t* size) {
  return serve([&] {
    const Arena& arena = Handle::resolve(handle).arena;
    require_pointers(size != nullptr);
    *size = arena.size();
  });
}

rocblas_status rocblas_set_workspace(rocblas_handle handle, void* address, size_t size) {
  return serve([&] { Handle::resolve(handle).arena.adopt(address, size); });
}

bool rocblas_is_managing_device_memory(rocblas_handle handle) {
  return holds(handle, [](const Arena& arena) { return arena.owner() == Arena::Owner::managed; });
}

bool rocblas_is_user_managing_device_memory(rocblas_handle handle) {
  return holds(handle, [](const Arena& arena) { return arena.owner() == Arena::Owner::user_managed; });
}

rocblas_status rocblas_set_optimal_device_memory_size_impl(rocblas_handle handle, size_t count, ...) {
  va_list list;
  va_start(list, count);
  const rocblas_status status = serve([&] {
    Arena& arena = Handle::resolve(handle).arena;
    const std::vector<std::size_t> sizes = aligned_sizes(count, list);
    return arena.measure(std::reduce(sizes.begin(), sizes.end()));
  });
  va_end(list);
  return status;
}

rocblas_status rocblas_device_malloc_alloc(rocblas_handle name, rocblas_device_malloc_base** loan, size_t count, ...) {
  va_list list;
  va_start(list, count);
  const rocblas_status status = serve([&] {
    Handle& handle = Handle::resolve(name);
    require_pointers(loan != nullptr);
    require_sizes(count != 0);
    *loan = nullptr;
    const std::vector<std::size_t> sizes = aligned_sizes(count, list);
    auto result = std::make_unique<rocblas_device_malloc_base>();
    result->handle = name;
    result->buffers.reserve(count);
    result->loan = handle.arena.lend(std::reduce(sizes.begin(), sizes.end()), handle.capturing());
    for (std::byte* next = result->loan; const std::size_t size : sizes) {
      result->buffers.push_back(size != 0 ? next : nullptr);
      next += size;
    }
    *loan = result.release();
  });
  va_end(list);
  return status;
}

bool rocblas_device_malloc_success(rocblas_device_malloc_base* loan) { return loan != nullptr; }

rocblas_status rocblas_device_malloc_get(rocblas_device_malloc_base* loan, size_t index, void** address) {
  if (!loan || !address || index >= loan->buffers.size()) return rocblas_status_invalid_pointer;
  *address = loan->buffers[index];
  return rocblas_status_success;
}

rocblas_status rocblas_device_malloc_ptr(rocblas_device_malloc_base* loan, void** address) {
  if (loan && loan->buffers.size() != 1) return rocblas_status_invalid_pointer;
  return rocblas_device_malloc_get(loan, 0, address);
}

rocblas_status rocblas_device_malloc_free(rocblas_device_malloc_base* loan) {
  const std::unique_ptr<rocblas_device_malloc_base> owned(loan);
  return serve([&] {
    if (loan) Handle::resolve(loan->handle).arena.repay(loan->loan);
  });
}
