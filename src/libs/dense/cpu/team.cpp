// Deals teams to the CPU's threads, and has Team's loops over vectors and matrices. A matrix is read once, four columns
// at a time.
#include "libs/dense/cpu/team.hpp"

#include <memory>

namespace rukh::linalg::cpu {
namespace {

using namespace tuning::cpu;

/// A vector of elements. Complex ones keep their parts side by side, as memory has them.
template <class T, int kBytes>
struct Pack {
  using R = Real<T>;
  static constexpr int kParts = kBytes / sizeof(R), kSize = kBytes / sizeof(T);
  using Parts = R __attribute__((ext_vector_type(kParts)));
  using Mask = bool __attribute__((ext_vector_type(kParts)));

  Parts parts{};

  /// The first `count` elements at `from`, and zeros.
  [[gnu::always_inline]] static Pack load(const T* from, Index count) {
    Pack pack;
    if (count >= kSize)
      __builtin_memcpy(&pack.parts, from, kBytes);
    else
      pack.parts = __builtin_masked_load(first(count), reinterpret_cast<const R*>(from), Parts{});
    return pack;
  }
  [[gnu::always_inline]] void store(T* to, Index count) const {
    if (count >= kSize)
      __builtin_memcpy(static_cast<void*>(to), &parts, kBytes);
    else
      __builtin_masked_store(first(count), parts, reinterpret_cast<R*>(to));
  }

  /// Adds factor x.
  [[gnu::always_inline]] void add(T factor, const Pack& x) {
    parts += real(factor) * x.parts;
    if constexpr (kIsComplex<T>) parts += factor.im * x.times_i().parts;
  }

  [[gnu::always_inline]] Pack times_i() const {
    Pack result;
#pragma unroll
    for (int k = 0; k < kParts; ++k) result.parts[k] = k % 2 ? parts[k - 1] : -parts[k + 1];
    return result;
  }

  [[gnu::always_inline]] R sum_of_parts() const {
#pragma clang fp reassociate(on)
    R sum = parts[0];
#pragma unroll
    for (int k = 1; k < kParts; ++k) sum += parts[k];
    return sum;
  }

 private:
  [[gnu::always_inline]] static Mask first(Index count) {
    Parts numbers;
#pragma unroll
    for (int k = 0; k < kParts; ++k) numbers[k] = k;
    return __builtin_convertvector(numbers < static_cast<R>(kIsComplex<T> ? 2 * count : count), Mask);
  }
};

/// A running x^H y, whose real part is the dot product of the parts of x and y, and its imaginary part that of i x and
/// y.
template <class T, int kBytes>
struct Dot {
  Pack<T, kBytes> re, im;

  [[gnu::always_inline]] void add(const Pack<T, kBytes>& x, const Pack<T, kBytes>& y) {
    re.parts += x.parts * y.parts;
    if constexpr (kIsComplex<T>) im.parts -= x.parts * y.times_i().parts;
  }
  [[gnu::always_inline]] T value() const {
    if constexpr (kIsComplex<T>)
      return {re.sum_of_parts(), im.sum_of_parts()};
    else
      return re.sum_of_parts();
  }
};

/// One pass over kWidth columns of m rows: y += A factors if kAdds, and sums := A^H x if kDots.
template <int kWidth, bool kAdds, bool kDots, class T>
void sweep(Index m, const T* a, Index ld, const T* factors, T* y, const T* x, T* sums) {
  at_chosen_level([=](auto level) __attribute__((always_inline)) {
    constexpr int kBytes = vector_bytes(level.value);
    using P = Pack<T, kBytes>;
    T factor[kWidth] = {};
    Dot<T, kBytes> dot[kWidth];
    for (int k = 0; kAdds && k < kWidth; ++k) factor[k] = factors[k];
    const auto rows = [&, a, ld, x, y](Index i, Index count) __attribute__((always_inline)) {
      P out = kAdds ? P::load(y + i, count) : P();
      const P in = kDots ? P::load(x + i, count) : P();
#pragma unroll
      for (int k = 0; k < kWidth; ++k) {
        const P column = P::load(a + k * ld + i, count);
        if (kAdds) out.add(factor[k], column);
        if (kDots) dot[k].add(column, in);
      }
      if (kAdds) out.store(y + i, count);
    };
    const Index whole = m - m % P::kSize;
#pragma nounroll
    for (Index i = 0; i < whole; i += P::kSize) rows(i, P::kSize);
    if (whole < m) rows(whole, m % P::kSize);
    for (int k = 0; kDots && k < kWidth; ++k) sums[k] = dot[k].value();
  });
}

constexpr Index kWidth = 4;

}  // namespace

void run_teams(Elementwise effort, const void* step, void (*work)(const void*, HostShare, Index)) {
  const double cycles = static_cast<double>(effort.breadth) * effort.cost;
  run_batch(effort.teams, cycles + kCyclesToStart, [&](Index t, Workers workers) {
    if (workers.threads == 1 || effort.collides) return work(step, HostShare(), t);
    const Index parts = std::min<Index>(kSharesPerThread * workers.threads, effort.breadth);
    run_jobs(workers.threads, parts, [&](Index part, int) { work(step, HostShare(part, parts), t); });
  });
}

void run_teams(Reduction effort, const void* step, void (*work)(const void*, SumTeam, Index)) {
  run_batch(effort.teams, effort.terms + kCyclesToStart,
            [&](Index t, Workers workers) { work(step, SumTeam(workers.threads), t); });
}

void run_teams(Teamwork effort, const void* step, void (*work)(const void*, Team, Index)) {
  run_batch(effort.teams, 4.0 * effort.breadth, [&](Index t, Workers workers) {
    Scratch scratch;
    work(step, Team(workers.threads, scratch.take<std::byte>(effort.local_bytes)), t);
  });
}

void Team::share(Index n, Index cost, const void* data, void (*range)(const void*, Index, Index)) const {
  const int threads = threads_ > 1 ? threads_for(static_cast<double>(n) * cost, threads_) : 1;
  run_ranges(threads, n, 1, [&](Index first, Index length, int) { range(data, first, first + length); });
}

// The strips are dealt to several parts, whose sums are added in order.
template <class T, class Add>
void Team::by_strips(T* y, Matrix<T> a, Index elements, const Add& add) const {
  constexpr Index kStrip = kTeamStrip, kPartElements = kTeamPartElements;
  const Index parts = std::clamp<Index>(std::min(elements / kPartElements, a.cols / kStrip), 1, kTeamParts);
  if (parts == 1) return add(0, a.cols, y);
  const Index ld = a.rows + 16;
  const auto sums = std::make_unique_for_overwrite<T[]>(parts * ld);
  spread(parts, kPartElements / 2, [&](Index part) {
    std::fill_n(&sums[part * ld], a.rows, T(0));
    for (Index j = part * kStrip; j < a.cols; j += parts * kStrip)
      add(j, std::min(kStrip, a.cols - j), &sums[part * ld]);
  });
  for (Index part = 0; part < parts; ++part) axpy(a.rows, T(1), &sums[part * ld], y);
}

template <class T>
T Team::dot(Index n, const T* x, const T* y) {
  T sum;
  sweep<1, false, true, T>(n, x, 0, nullptr, nullptr, y, &sum);
  return sum;
}

template <class T>
void Team::axpy(Index n, T alpha, const T* x, T* y) {
  sweep<1, true, false, T>(n, x, 0, &alpha, y, nullptr, nullptr);
}

template <class T>
void Team::product(T* y, T alpha, Matrix<T> a, Matrix<T> x, bool onto) const {
  if (!onto) std::fill_n(y, a.rows, T(0));
  by_strips(y, a, a.rows * a.cols, [&](Index j, Index count, T* sums) {
    for (; count >= kWidth; j += kWidth, count -= kWidth) {
      T factors[kWidth];
      for (Index k = 0; k < kWidth; ++k) factors[k] = alpha * x.load(j + k, 0);
      sweep<kWidth, true, false, T>(a.rows, &a(0, j), a.col_stride, factors, sums, nullptr, nullptr);
    }
    for (Index k = j; k < j + count; ++k) axpy(a.rows, alpha * x.load(k, 0), &a(0, k), sums);
  });
}

template <class T>
void Team::dots(T* y, T alpha, Matrix<T> a, const T* x) const {
  spread(a.cols / kWidth, a.rows, [&](Index group) {
    sweep<kWidth, false, true, T>(a.rows, &a(0, group * kWidth), a.col_stride, nullptr, nullptr, x, y + group * kWidth);
  });
  for (Index j = a.cols - a.cols % kWidth; j < a.cols; ++j) y[j] = dot(a.rows, &a(0, j), x);
  for (Index j = 0; j < a.cols; ++j) y[j] *= alpha;
}

template <class T>
void Team::hemv(T* y, T alpha, Matrix<T> a, const T* x) const {
  const Index n = a.rows;
  std::fill_n(y, n, T(0));
  by_strips(y, a, n * n / 2, [&](Index first, Index count, T* sums) {
    for (Index j = first; j < first + count; j += kWidth) {
      const Index end = std::min(j + kWidth, n);
      T below[kWidth] = {};
      if (end < n) sweep<kWidth, true, true>(n - end, &a(end, j), a.col_stride, x + j, sums + end, x + end, below);
      for (Index k = j; k < end; ++k) {
        T sum = below[k - j] + real(a(k, k)) * x[k];
        for (Index i = k + 1; i < end; ++i) sums[i] += a(i, k) * x[k], sum += conj(a(i, k)) * x[i];
        sums[k] += sum;
      }
    }
  });
  for (Index i = 0; i < n; ++i) y[i] *= alpha;
}

#define RUKH_INSTANTIATE(T)                                             \
  template T Team::dot(Index, const T*, const T*);                      \
  template void Team::axpy(Index, T, const T*, T*);                     \
  template void Team::product(T*, T, Matrix<T>, Matrix<T>, bool) const; \
  template void Team::dots(T*, T, Matrix<T>, const T*) const;           \
  template void Team::hemv(T*, T, Matrix<T>, const T*) const;
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::cpu
