// The exported copies of vectors and matrices between host and device.
#include <hip/hip_runtime_api.h>
#include <rocblas/rocblas.h>

#include <optional>

#include "abi/rocm.hpp"
#include "libs/dense/rules/handle.hpp"

using namespace rukh::linalg;

namespace {

enum class Direction { set, get };

bool is_known_to_hip(const void* pointer) {
  hipPointerAttribute_t attributes{};
  check(hipPointerGetAttributes(&attributes, pointer));
  return attributes.type != hipMemoryTypeUnregistered;
}

/// B := A, in the direction that the addresses imply. Without a stream it is synchronous. A vector is a single row.
rocblas_status transfer(Direction asked, Index rows, Index cols, Index element_bytes, const void* a, Index lda, void* b,
                        Index ldb, std::optional<hipStream_t> stream = std::nullopt) {
  return serve([&] {
    if (rows == 0 || cols == 0) return;
    require_sizes(rows > 0 && cols > 0 && element_bytes > 0 && lda >= rows && ldb >= rows);
    require_pointers(a != nullptr && b != nullptr);
    if (rukh::front.checks_device_side)
      require(is_known_to_hip(asked == Direction::set ? b : a), Status::internal_error);
    const std::size_t width = rows * element_bytes, from = lda * element_bytes, to = ldb * element_bytes;
    if (cols == 1 || (from == width && to == width)) {
      check(stream ? hipMemcpyAsync(b, a, width * cols, hipMemcpyDefault, *stream)
                   : hipMemcpy(b, a, width * cols, hipMemcpyDefault));
    } else {
      check(stream ? hipMemcpy2DAsync(b, to, a, from, width, cols, hipMemcpyDefault, *stream)
                   : hipMemcpy2D(b, to, a, from, width, cols, hipMemcpyDefault));
    }
  });
}

}  // namespace

#define RUKH_TRANSFERS(direction, Int, suffix)                                                                       \
  rocblas_status rocblas_##direction##_vector##suffix(Int n, Int size, const void* x, Int incx, void* y, Int incy) { \
    return transfer(Direction::direction, 1, n, size, x, incx, y, incy);                                             \
  }                                                                                                                  \
  rocblas_status rocblas_##direction##_vector_async##suffix(Int n, Int size, const void* x, Int incx, void* y,       \
                                                            Int incy, hipStream_t stream) {                          \
    return transfer(Direction::direction, 1, n, size, x, incx, y, incy, stream);                                     \
  }                                                                                                                  \
  rocblas_status rocblas_##direction##_matrix##suffix(Int rows, Int cols, Int size, const void* a, Int lda, void* b, \
                                                      Int ldb) {                                                     \
    return transfer(Direction::direction, rows, cols, size, a, lda, b, ldb);                                         \
  }                                                                                                                  \
  rocblas_status rocblas_##direction##_matrix_async##suffix(Int rows, Int cols, Int size, const void* a, Int lda,    \
                                                            void* b, Int ldb, hipStream_t stream) {                  \
    return transfer(Direction::direction, rows, cols, size, a, lda, b, ldb, stream);                                 \
  }

RUKH_TRANSFERS(set, rocblas_int, )
RUKH_TRANSFERS(get, rocblas_int, )
RUKH_TRANSFERS(set, int64_t, _64)
RUKH_TRANSFERS(get, int64_t, _64)
