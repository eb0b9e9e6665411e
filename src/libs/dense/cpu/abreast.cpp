// Decides which batches are taken abreast, and shares them among threads.
#include "libs/dense/cpu/abreast.hpp"

#include "libs/base/parallel.hpp"
#include "libs/dense/tuning.hpp"

namespace rukh::linalg::cpu {
namespace {

using namespace tuning::cpu;

template <class T>
AbreastKernels<T> abreast_kernels() {
  return at_chosen_level([](auto level) { return abreast_kernels_for<T, level.value>(); });
}

/// Whether the columns of A are so short that, one by one, their ends would cost more than their elements do abreast.
template <class T>
bool has_short_columns(const BandShape& a, double most) {
  return element_count(a) <= most * a.cols * (sizeof(Real<T>) == 4 ? kAbreastOfFloats : 1);
}

/// `held` is the number of elements that a problem keeps whole, and `depth` that of the products with each of A's.
template <class T, class Problems>
bool deal(const Problems& batch, void (*kernel)(const Problems&, Index, Index), const BandShape& a, double held,
          Index depth) {
  const Index count = batch.c.count, lanes = vector_bytes(chosen_level()) / sizeof(Real<T>);
  if (count < lanes || (held + a.height()) * sizeof(T) * lanes > kAbreastBytes) return false;
  const double parts = kIsComplex<T> ? 2 : 1;
  const double cycles = a.cols * (40.0 + 8 * depth) + parts * (element_count(a) * (3 + parts * depth) + 4 * held);
  run_ranges(threads_for(cycles * count / lanes, library::worker_count()), count, lanes,
             [&](Index first, Index length, int) { kernel(batch, first, first + length); });
  return true;
}

}  // namespace

template <class T>
bool multiply_abreast(const Application<T>& p) {
  const BandShape& a = p.m.a;
  if (p.c.count == 1 || is_narrow<T>(a)) return false;
  const bool pays = is_rectangle(a) && p.diagonal == OneOperator<T>::nothing
                        ? element_count(a) <= kAbreastElements
                        : has_short_columns<T>(a, p.c.cols <= kFewColumns ? kAbreastHeight : kAbreastHeightOfMany);
  return pays && deal<T>(p, abreast_kernels<T>().multiply, a, (p.b.rows + 2.0 * p.c.rows) * p.c.cols, p.c.cols);
}

template <class T>
bool solve_abreast(const Application<T>& p) {
  const double most = p.c.cols <= kFewColumns ? kAbreastHeight : kAbreastHeightOfMany;
  return p.c.count > 1 && has_short_columns<T>(p.m.a, kAbreastOfSolves * most) &&
         deal<T>(p, abreast_kernels<T>().solve, p.m.a, 1.0 * p.c.rows * p.c.cols, p.c.cols);
}

template <class T>
bool update_abreast(const Update<T>& p) {
  const Index k = p.a.cols, depth = p.both ? 2 * k : k;
  if (p.c.count == 1 || (p.a.col_stride == 1 ? 2 * k : depth) * Index{sizeof(T)} > kAbreastRowBytes) return false;
  const double terms = element_count(p.c) * depth;
  const bool pays = k == 1 && p.beta == T(1) ? element_count(p.c) <= kAbreastElements
                    : !is_rectangle(p.c) || p.c.rows == 1
                        ? has_short_columns<T>(p.c, kAbreastHeight) && terms * (p.both ? 3 : 1) <= kAbreastTriangleTerms
                        : terms <= (p.a.row_stride == 1 ? 1 : 4) * kAbreastTerms;
  return pays && deal<T>(p, abreast_kernels<T>().update, p.c, (1.0 * p.a.rows + p.b.rows) * k, depth);
}

#define RUKH_INSTANTIATE(T)                              \
  template bool multiply_abreast(const Application<T>&); \
  template bool solve_abreast(const Application<T>&);    \
  template bool update_abreast(const Update<T>&);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::cpu
