// The Jacobi methods, which take their options from an object and leave their report in it.
#include "libs/hipsolver/functions.hpp"

namespace rukh::linalg::hipsolver {
namespace {

class Options {
 public:
  static Options& of(void* name) {
    require_pointers(name != nullptr);
    return *static_cast<Options*>(name);
  }

  /// The arguments through which a routine takes the options and reports.
  struct Arguments {
    Argument tolerance, residuals, most_sweeps, sweeps;
  };

  Arguments prepare(const Job& job, const Entry& entry, int count) {
    const TypeCode type = entry.routine.precision;
    const bool in_floats = type == rocblas_datatype_f32_r || type == rocblas_datatype_f32_c;
    if (!job.measures()) {
      reserve(job.handle(), count);
      last_ = {.is_batch = entry.form != Form::plain, .in_floats = in_floats};
    }
    return {in_floats ? Argument(static_cast<float>(tolerance)) : Argument(tolerance), reports_.get(), most_sweeps,
            sweeps()};
  }

  double fetch_residual(const Handle& handle) const {
    return last_.in_floats ? fetch<float>(handle, reports_.get()) : fetch<double>(handle, reports_.get());
  }
  int fetch_sweeps(const Handle& handle) const { return fetch<int>(handle, sweeps()); }

  double tolerance = 0;
  int most_sweeps = 100;
  bool sorts = true;

 private:
  void* sweeps() const { return static_cast<double*>(reports_.get()) + capacity_; }

  void reserve(const Handle& handle, int count) {
    if (count <= capacity_) return;
    const OnDevice current(handle.ordinal);
    void* memory = nullptr;
    check(hipMalloc(&memory, count * (sizeof(double) + sizeof(int))));
    reports_.reset(memory);
    capacity_ = count;
  }

  template <class Number>
  Number fetch(const Handle& handle, const void* report) const {
    require(!last_.is_batch, Status::not_implemented);
    require(capacity_ != 0, Status::internal_error);
    const library::KeepLastError keep;
    Number number{};
    check(hipMemcpyAsync(&number, report, sizeof number, hipMemcpyDeviceToHost, handle.stream));
    handle.synchronize();
    return number;
  }

  /// Room for each problem's residual, and then for each one's number of sweeps.
  Memory reports_;
  int capacity_ = 0;
  struct {
    bool is_batch, in_floats;
  } last_{};
};

const Handle& reader_of(rocblas_handle handle, const void* result) {
  if (!handle) face::refuse(HIPBLAS_STATUS_HANDLE_IS_NULLPTR);
  require_pointers(result != nullptr);
  return Handle::resolve(handle);
}

}  // namespace

void create_options(void** options) {
  require_pointers(options != nullptr);
  *options = new Options;
}

void destroy_options(void* options) {
  const library::KeepLastError keep;
  delete &Options::of(options);
}

void set_most_sweeps(void* options, int sweeps) {
  require_values(sweeps > 0);
  Options::of(options).most_sweeps = sweeps;
}

void set_sorting(void* options, int sorts) { Options::of(options).sorts = sorts != 0; }
void set_tolerance(void* options, double tolerance) { Options::of(options).tolerance = tolerance; }

void get_residual(rocblas_handle handle, void* options, double* residual) {
  const Handle& reader = reader_of(handle, residual);
  *residual = Options::of(options).fetch_residual(reader);
}

void get_sweeps(rocblas_handle handle, void* options, int* sweeps) {
  const Handle& reader = reader_of(handle, sweeps);
  *sweeps = Options::of(options).fetch_sweeps(reader);
}

void syevj(Job& job, const Entry& entry, rocblas_evect vectors, rocblas_fill uplo, int n, const void* a, int lda,
           const void* w, int* info, void* options, int count) {
  const auto [tolerance, residuals, most, sweeps] = Options::of(options).prepare(job, entry, count);
  const bool sorts = entry.form == Form::plain || Options::of(options).sorts;
  job.run(entry, {sorts ? rocblas_esort_ascending : rocblas_esort_none, vectors, uplo, n, a, lda, std::int64_t{lda} * n,
                  tolerance, residuals, most, sweeps, w, n, info, count});
}

void sygvj(Job& job, const Entry& entry, rocblas_eform form, rocblas_evect vectors, rocblas_fill uplo, int n,
           const void* a, int lda, const void* b, int ldb, const void* w, int* info, void* options) {
  const auto [tolerance, residuals, most, sweeps] = Options::of(options).prepare(job, entry, 1);
  job.run(entry, {form, vectors, uplo, n, a, lda, b, ldb, tolerance, residuals, most, sweeps, w, info});
}

void gesvdj(Job& job, const Entry& entry, rocblas_evect vectors, int economical, int m, int n, const void* a, int lda,
            const void* s, const void* u, int ldu, const void* v, int ldv, int* info, void* options, int count) {
  const auto [tolerance, residuals, most, sweeps] = Options::of(options).prepare(job, entry, count);
  const rocblas_svect wanted = vectors == rocblas_evect_none ? rocblas_svect_none
                               : economical != 0             ? rocblas_svect_singular
                                                             : rocblas_svect_all;
  const std::int64_t stride_a = std::int64_t{lda} * n, stride_u = std::int64_t{ldu} * m,
                     stride_v = std::int64_t{ldv} * n;
  job.run(entry, {wanted, wanted,         m, n,   a,        lda, stride_a, tolerance, residuals, most, sweeps,
                  s,      std::min(m, n), u, ldu, stride_u, v,   ldv,      stride_v,  info,      count});
}

}  // namespace rukh::linalg::hipsolver
