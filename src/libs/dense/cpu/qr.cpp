// The QR factorisation of a panel on the CPU, and the forming of its Q in place. Columns may run backwards, as in QL.
//
// Both go by slivers of four columns, and apply each sliver's reflectors to the columns after it together. Within a
// sliver a reflector takes one pass over the rows, which also finds the dot products that the next one needs.
#include "libs/dense/cpu/forms.hpp"
#include "libs/dense/cpu/pack.hpp"
#include "libs/dense/cpu/reflectors.hpp"

namespace rukh::linalg::cpu {
namespace {

using namespace tuning::cpu;

constexpr Index kWidth = 4;

template <class T>
using Few = std::array<T, kWidth>;

/// On a few contiguous columns c: c_0 *= factors[0], and then c_k += factors[k] c_0. It returns each probe^H c_k.
template <class T>
struct Pass {
  T* c;
  Index ld, cols;
  const T *factors, *probe;  ///< either may be null. The probe may be one of the columns

  Few<T> operator()(Index first, Index rows) const {
    Few<T> dots{};
    if (cols == 1) {
      if (factors) Team::scale(rows, factors[0], c + first, c + first);
      if (probe) dots[0] = Team::dot(rows, probe + first, c + first);
      return dots;
    }
    with_vectors<T>([*this, first, rows, &dots]<class P>(P) RUKH_INLINED {
      cols == 2   ? run<P, 2>(first, rows, dots)
      : cols == 3 ? run<P, 3>(first, rows, dots)
                  : run<P, 4>(first, rows, dots);
    });
    return dots;
  }

  template <class P, int kCols>
  [[gnu::always_inline]] void run(Index first, Index rows, Few<T>& dots) const {
    constexpr int kParts = Sequence<T>::kParts;
    P sums[kParts * kWidth];
    T own[kCols] = {};
    if (factors) std::copy_n(factors, kCols, own);
    cover<P>(rows, [&](Index i, Index count) RUKH_INLINED {
      P x[kCols];
#pragma unroll
      for (int k = 0; k < kCols; ++k) x[k] = P::load(c + k * ld + first + i, count);
      if (factors) {
        x[0] = x[0].times(own[0]);
#pragma unroll
        for (int k = 1; k < kCols; ++k) x[k].add(own[k], x[0]);
#pragma unroll
        for (int k = 0; k < kCols; ++k) x[k].store(c + k * ld + first + i, count);
      }
      if (!probe) return;
      const P left = probe == c + ld ? x[1] : P::load(probe + first + i, count);
#pragma unroll
      for (int k = 0; k < kCols; ++k) {
        sums[kParts * k].parts += left.parts * x[k].parts;
        if constexpr (kIsComplex<T>) sums[2 * k + 1].parts += left.times_i().parts * x[k].parts;
      }
    });
#pragma unroll
    for (int k = 0; k < kParts; ++k) sums_of_parts(sums + 4 * k).store(reinterpret_cast<Real<T>*>(dots.data()) + 4 * k);
  }
};

/// Up to kWidth columns. Scalar code sees to the square at their top, so that all passes have the same rows.
template <class T>
class Sliver {
 public:
  Sliver(Matrix<T> a, int threads) : a_(a), body_(a.block(a.cols, 0, a.rows - a.cols, a.cols)), threads_(threads) {}

  // The dot products are found before their vector is scaled, which is safe unless they leave the range.
  void factor(Vector<T> tau) const {
    using R = Real<T>;
    Few<T> dots = pass(0, nullptr, 0);
    for (Index j = 0; j < a_.cols; ++j) {
      const Index cols = a_.cols - j;
      const T alpha = a_(j, j);
      bool is_safe = is_safe_to_reflect(alpha, real(dots[0]));
      for (Index k = 1; k < cols; ++k) is_safe &= is_finite(abs1(dots[k])) && abs1(dots[k]) >= 1 / kSafeToSum<R>;
      const Matrix<T> tail = a_.block(j + 1, j, a_.rows - j - 1, 1);
      const Reflection<T> h =
          is_safe ? reflection_of(alpha, real(dots[0])) : make_reflector(Team(1), alpha, tail.rows, lowest_of(tail, 0));
      a_(j, j) = h.beta, tau[j] = h.tau;
      if (!is_safe && cols > 1) dots = pass(j, nullptr, j);

      Few<T> factors{is_safe ? T(1) / (alpha - h.beta) : T(1)};
      for (Index k = 1; k < cols && h.tau != T(0); ++k) {
        factors[k] = -conj(h.tau) * (a_(j, j + k) + conj(factors[0]) * dots[k]);
        a_(j, j + k) += factors[k];
      }
      dots = pass(j, h.tau == T(0) ? nullptr : factors.data(), cols > 1 ? j + 1 : kNone);
      std::shift_left(dots.begin(), dots.end(), 1);
    }
  }

  /// Replaces the reflectors by the first columns of their product, from the last to the first.
  void form(const Sequence<T>& sequence) const {
    Few<T> dots{};
    for (Index j = a_.cols - 1; j >= 0; --j) {
      const Few<T> factors{-sequence.scalar(j), dots[0], dots[1], dots[2]};
      for (Index i = 0; i < j; ++i) a_(i, j) = T(0);
      a_(j, j) = T(1) + factors[0];
      for (Index k = 1; k < a_.cols - j; ++k) a_(j, j + k) = factors[0] * factors[k];
      dots = pass(j, factors.data(), j > 0 ? j - 1 : kNone);
    }
  }

 private:
  static constexpr Index kNone = -1;

  /// A Pass on the columns from j on. It changes them below row j, and multiplies them below the probe's diagonal.
  Few<T> pass(Index j, const T* factors, Index probe) const {
    const Index n = a_.cols;
    Few<T> dots{};
    for (Index i = j + 1; factors && i < n; ++i) {
      const T own = a_(i, j) *= factors[0];
      for (Index k = 1; k < n - j; ++k) a_(i, j + k) += factors[k] * own;
    }
    if (body_.rows > 0 && (factors || probe != kNone))
      dots = share(
          {lowest_of(body_, j), a_.col_stride, n - j, factors, probe == kNone ? nullptr : lowest_of(body_, probe)});
    for (Index i = probe + 1; probe != kNone && i < n; ++i) {
      for (Index k = 0; k < n - j; ++k) dots[k] += conj(a_(i, probe)) * a_(i, j + k);
    }
    return dots;
  }

  Few<T> share(const Pass<T>& pass) const {
    constexpr Index kLeast = kSliverPartBytes / sizeof(T);
    if (body_.rows <= kLeast) return pass(0, body_.rows);
    const Cut parts(body_.rows, round_up(ceil_div(body_.rows, kReflectorParts), kLeast), kLeast);
    Few<T> found[kReflectorParts], dots{};
    const double cycles = static_cast<double>(body_.rows) * pass.cols * sizeof(T) / kCachedBytesPerCycle;
    run_each(threads_for(cycles, threads_), parts.pieces,
             [&](Index part, int) { found[part] = pass(parts.first(part), parts.length_of(part)); });
    for (Index part = 0; part < parts.pieces; ++part)
      std::ranges::transform(dots, found[part], dots.begin(), std::plus());
    return dots;
  }

  Matrix<T> a_, body_;
  int threads_;
};

/// The `count` reflectors from j on.
template <class T>
Sequence<T> part_of(const Sequence<T>& all, Index j, Index count) {
  return {all.v.block(j, j, all.v.rows - j, count),
          {&all.tau[j], count, all.tau.stride},
          all.ascending,
          all.conjugates_tau};
}

/// The columns of A that come after those reflectors, in the rows that they act on.
template <class T>
Matrix<T> after(Matrix<T> a, Index j, Index count) {
  return a.block(j, j + count, a.rows - j, a.cols - j - count);
}

template <class T>
void factor(Matrix<T> a, Vector<T> tau, int threads) {
  const bool is_small = a.rows <= kFactoredAcrossRows && a.cols >= 2 * kWidth && a.cols <= 2 * kFactoredAcrossRows;
  if (kIsComplex<T> && is_small && a.row_stride == 1) return factor_across(a, tau);
  for (Index j = 0; j < tau.size; j += kWidth) {
    const Sequence<T> own = part_of<T>({a, tau, true, true}, j, std::min(kWidth, tau.size - j));
    Sliver<T>(own.v, threads).factor(own.tau);
    reflect(own, after(a, j, own.tau.size), threads);
  }
}

/// V := the first columns of the product, by blocks of this width. Those after the reflectors' own are ready for them.
template <class T>
void form(const Sequence<T>& all, Index width, int threads) {
  for (Index j = round_up(all.tau.size, width) - width; j >= 0; j -= width) {
    const Sequence<T> own = part_of(all, j, std::min(width, all.tau.size - j));
    reflect(own, after(all.v, j, own.tau.size), threads);
    own.tau.size <= kWidth ? Sliver<T>(own.v, threads).form(own) : form(own, kWidth, threads);
    const Matrix<T> above = all.v.block(0, j, j, own.tau.size);
    for (Index k = 0; j > 0 && k < above.cols; ++k) std::fill_n(lowest_of(above, k), j, T(0));
  }
}

template <class T>
double cycles(Matrices<T> a, Index reflectors) {
  return Sequence<T>::cycles(reflectors + 2, a.rows, a.cols) + kCyclesToReflect * reflectors;
}

}  // namespace

template <class T>
void run_qr_panel(Device device, const QrPanel<T>& step) {
  const auto& [a, tau] = step;
  if constexpr (!kIsComplex<T>) {
    if (a.row_stride == 1 && run_in_lanes(device, step)) return;
  }
  if (a.row_stride == 1 && run_if_tiny(device, step)) return;
  run_batch(a.count, cycles(a, tau.size), [&](Index b, Workers workers) { factor(a[b], tau[b], workers.threads); });
}

template <class T>
bool run_form_q(Device device, const FormQ<T>& step) {
  const auto& [q, to] = step;
  if (q.v.rows < to.rows || to.cols > kFormedInPlaceColumns) return false;
  const bool in_place = std::abs(to.row_stride) == 1;
  const Matrices<T> a = in_place ? to : copy_of(device, to);
  if (device.only_measures()) return true;
  run_batch(a.count, cycles(a, q.tau.size), [&](Index b, Workers workers) {
    Matrix<T> x = a[b];
    const bool is_conjugate = std::exchange(x.conjugate, false);
    for (Index j = q.tau.size; j < x.cols; ++j) std::fill_n(lowest_of(x, j), x.rows, T(0)), x(j, j) = T(1);
    form<T>({x, q.tau[b], false, is_conjugate}, kFormedTogether, workers.threads);
  });
  if (!in_place) copy(device, a, to);
  return true;
}

#define RUKH_INSTANTIATE(T)                              \
  template void run_qr_panel(Device, const QrPanel<T>&); \
  template bool run_form_q(Device, const FormQ<T>&);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::cpu
