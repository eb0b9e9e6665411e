// Level 2 on the CPU. A is read once, a few columns at a time, even where it stands for both halves of a symmetric
// matrix.
//
// The result is cut into blocks. Where those are too few to share out, the terms are dealt in strips to several parts,
// whose sums are added in order at the end. The shape alone decides the cuts.
#include <memory>
#include <utility>

#include "libs/dense/blas/reductions.hpp"
#include "libs/dense/cpu/forms.hpp"

namespace rukh::linalg::cpu {
namespace {

using namespace tuning::cpu;

struct Span {
  Index begin, end;
};

/// One pass over some columns of A, which adds A x to `sums` if kPlain, and A^T x or A^H x if kTransposed.
template <class T, bool kPlain, bool kTransposed>
struct Sweep {
  /// The more columns go together, the less often x and the sums are read.
  static constexpr int kColumns = kPlain && kTransposed && !kIsComplex<T> ? 8 : 4;

  Band<const T> a;
  bool conjugate;
  const T* x;
  T* sums;

  /// For columns j to j + kWidth, which all have these rows.
  template <int kWidth>
  [[gnu::always_inline]] void rectangle(Span rows, Index j) const {
    using R = Real<T>;
    const T* column[kWidth];
    T factor[kWidth];
    Sums<R, kIsComplex<T> ? 2 : 1> dot[kWidth] = {};
    for (int k = 0; k < kWidth; ++k) {
      column[k] = a.column(j + k);
      factor[k] = kPlain ? x[j + k] : T(0);
    }
    [[maybe_unused]] const R sign = conjugate ? -1 : 1;
    T* __restrict const out = sums;
    for (Index i = rows.begin; i < rows.end; ++i) {
      T sum = kPlain ? out[i] : T(0);
#pragma unroll
      for (int k = 0; k < kWidth; ++k) {
        const T element = column[k][i];
        if constexpr (kPlain) sum += element * factor[k];
        if constexpr (kTransposed && kIsComplex<T>) {
          const T product = T(element.re, sign * element.im) * x[i];
          dot[k] = dot[k] + Sums<R, 2>{product.re, product.im};
        } else if constexpr (kTransposed) {
          dot[k] = dot[k] + Sums<R>{element * x[i]};
        }
      }
      if constexpr (kPlain) out[i] = sum;
    }
    for (int k = 0; kTransposed && k < kWidth; ++k) out[j + k] += std::bit_cast<T>(dot[k]);
  }

  void operator()(Span rows, Span cols) const {
    const auto rows_of = [&](Index j) {
      return Span{std::max(rows.begin, a.first_row(j)), std::min(rows.end, a.end_row(j))};
    };
    const auto single = [&](Span part, Index j) __attribute__((noinline)) {
      if (part.begin < part.end) rectangle<1>(part, j);
    };
    for (Index j = cols.begin; j < cols.end; j += kColumns) {
      const Index width = std::min<Index>(kColumns, cols.end - j);
      const Span shared{rows_of(j + width - 1).begin, rows_of(j).end};
      const bool together = width == kColumns && shared.begin < shared.end;
      if (together) at_chosen_level([=, this](auto /*level*/) { rectangle<kColumns>(shared, j); });
      for (Index k = j; k < j + width; ++k) {
        const Span own = rows_of(k);
        single({own.begin, together ? shared.begin : own.end}, k);
        if (together) single({shared.end, own.end}, k);
      }
    }
  }
};

/// How the work on one matrix is cut.
struct Plan {
  Index block, blocks, parts, strip;

  template <class T>
  Plan(const Operator<T>& m, Index size) {
    const bool transposed = m.form == m.transposed;
    const Index terms = std::max<Index>(1, transposed ? m.a.height() : m.a.width());
    // Long runs down the columns keep the prefetchers busy, while the run of x or of the sums stays in the cache.
    constexpr Index kRun = kGemvRunBytes / sizeof(T);
    block = m.form == m.mirrored ? size
            : transposed ? round_up(std::max(kGemvLeastColumns, kGemvJob / terms), Sweep<T, false, true>::kColumns)
                         : kRun;
    strip = transposed ? kRun : kGemvStrip;
    blocks = ceil_div(size, block);
    const Index room = kGemvLongestBytes / sizeof(T) / std::max<Index>(size, 1);
    parts = std::max<Index>(1, std::min({size * terms / kGemvJob / blocks, kGemvParts / blocks, terms / strip, room}));
  }
};

/// sums[outputs] := the terms of M x in the strips that fall to `part`.
template <class T>
void add_part(const Operator<T>& m, Band<const T> a, const Plan& plan, Span outputs, Index part, const T* x, T* sums) {
  std::fill(sums + outputs.begin, sums + outputs.end, T(0));
  const Span terms = m.form == m.transposed ? Span{a.first_row(outputs.begin), a.end_row(outputs.end - 1)}
                                            : Span{a.first_col(outputs.begin), a.end_col(outputs.end - 1)};
  for (Index first = terms.begin + part * plan.strip; first < terms.end; first += plan.parts * plan.strip) {
    const Span strip{first, std::min(first + plan.strip, terms.end)};
    if (m.form == m.plain)
      Sweep<T, true, false>{a, false, x, sums}(outputs, strip);
    else if (m.form == m.transposed)
      Sweep<T, false, true>{a, m.conjugate, x, sums}(strip, outputs);
    else
      Sweep<T, true, true>{a, m.conjugate, x, sums}(outputs, strip);
  }
}

/// `buffer` has room for the parts' sums, and then for x if that has gaps.
template <class T>
void multiply(const Plan& plan, T alpha, const Operator<T>& m, Band<const T> a, Vector<const T> x, T beta, Vector<T> y,
              T* buffer) {
  T* const gathered = buffer + plan.parts * y.size;
  for (Index i = 0; x.stride != 1 && i < x.size; ++i) gathered[i] = x[i];
  const auto finish = [=](Span outputs) {
    for (Index part = 1; part < plan.parts; ++part) {
      for (Index i = outputs.begin; i < outputs.end; ++i) buffer[i] += buffer[part * y.size + i];
    }
    for (Index i = outputs.begin; i < outputs.end; ++i) y[i] = blend(alpha, buffer[i], beta, y[i]);
  };
  const auto work = [&](Index job) {
    const Index part = job % plan.parts, first = job / plan.parts * plan.block;
    const Span outputs{first, std::min(first + plan.block, y.size)};
    add_part(m, a, plan, outputs, part, x.stride == 1 ? x.data : gathered, buffer + part * y.size);
    if (plan.parts == 1) finish(outputs);
  };
  if (plan.blocks * plan.parts == 1) return work(0);
  parallel_for(plan.blocks * plan.parts, work);
  if (plan.parts > 1) finish({0, y.size});
}

template <class T>
void gemv(T alpha, const Operator<T>& m, Vectors<const T> x, T beta, Vectors<T> y);

/// gemv on pieces of x and y, which bounds the buffers.
template <class T>
void multiply_pieces(T alpha, const Operator<T>& m, Vectors<const T> x, T beta, Vectors<T> y) {
  constexpr Index kPiece = kGemvLongestBytes / sizeof(T);
  for (Index i = 0; i < y.size; i += kPiece) {
    const Vectors<T> out = y.segment(i, std::min(kPiece, y.size - i));
    T factor = beta;
    for (Index j = 0; j < x.size; j += kPiece) {
      const Vectors<const T> in = x.segment(j, std::min(kPiece, x.size - j));
      const auto add = [&](Operator<T>::Form form) {
        const Bands<const T> a =
            form == m.transposed ? m.a.block(j, i, in.size, out.size) : m.a.block(i, j, out.size, in.size);
        if (a.first_row(0) < a.rows && a.end_row(a.cols - 1) > 0)
          gemv<T>(alpha, {a, form, m.conjugate}, in, std::exchange(factor, T(1)), out);
      };
      if (m.form != m.mirrored || i == j)
        add(m.form);
      else
        add(m.plain), add(m.transposed);
    }
    if (factor != T(1)) gemv<T>(T(0), m, x, factor, out);
  }
}

/// x := M^-1 x. Both forms walk down the columns of A: the plain one eliminates with each, and the transposed one takes
/// its product with what is already solved.
template <class T>
void substitute(Fill fill, Diagonal diagonal, Operator<T> m, Vectors<T> xs) {
  const Index n = xs.size, group = kGemvJob / (n * n + 64) + 1;
  const bool transposed = m.form == m.transposed, forward = (fill == Fill::lower) != transposed;
  const auto entry = [&](T value) { return m.conjugate ? conj(value) : value; };
  parallel_for(ceil_div(xs.count, group), [&](Index job) {
    for (Index b = job * group; b < std::min(xs.count, (job + 1) * group); ++b) {
      const Band<const T> a = m.a.strict(fill)[b];
      const Vector<T> x = xs[b];
      for (Index step = 0; step < n; ++step) {
        const Index j = forward ? step : n - 1 - step, first = a.first_row(j), end = a.end_row(j);
        const T* const column = a.column(j);
        T value = x[j];
        for (Index i = first; transposed && i < end; ++i) value -= entry(column[i]) * x[i];
        if (diagonal == Diagonal::stored) value /= entry(column[j]);
        x[j] = value;
        for (Index i = first; !transposed && i < end; ++i) x[i] -= column[i] * value;
      }
    }
  });
}

/// Updates a block of one problem. `x` and `y` are the vectors' parts for its rows, without gaps; `y` only for `both`.
template <class T>
void update_block(const RankUpdate<T>& update, Index b, Span rows, Span cols, const T* x, const T* y) {
  const T alpha = update.alpha.get();
  const Band<T> a = update.a[b];
  for (Index j = cols.begin; j < cols.end; ++j) {
    T* const column = a.column(j) + rows.begin;
    const Index first = std::max<Index>(a.first_row(j) - rows.begin, 0),
                end = std::min(rows.end, a.end_row(j)) - rows.begin;
    const T p = alpha * update.mirror(update.y[b][j]), q = y ? update.mirror(alpha * update.x[b][j]) : T(0);
    at_chosen_level([=](auto /*level*/) {
      for (Index i = first; !y && i < end; ++i) column[i] += x[i] * p;
      for (Index i = first; y && i < end; ++i) column[i] += x[i] * p + y[i] * q;
    });
    if (update.hermitian && j >= rows.begin && j < rows.end) a(j, j) = real(a(j, j));
  }
}

template <class T>
void gemv(T alpha, const Operator<T>& m, Vectors<const T> x, T beta, Vectors<T> y) {
  if (alpha == T(0)) return run_kernel(ApplyDiagonal<T>{false, alpha, m.a, x, beta, y});  // which only scales y
  if (std::max(x.size, y.size) * Index{sizeof(T)} > kGemvLongestBytes) return multiply_pieces(alpha, m, x, beta, y);
  const Plan plan(m, y.size);
  const Index group = kGemvJob / (m.a.height() * m.a.cols + 64) + 1;
  parallel_for(ceil_div(y.count, group), [&](Index job) {
    const auto buffer = std::make_unique_for_overwrite<T[]>(plan.parts * y.size + (x.stride == 1 ? 0 : x.size));
    for (Index b = job * group; b < std::min(y.count, (job + 1) * group); ++b) {
      multiply(plan, alpha, m, m.a[b], x[b], beta, y[b], buffer.get());
    }
  });
}

// By halving: solve for one half, take its share from the other, and solve for that.
template <class T>
void trsv(Fill fill, Diagonal diagonal, Operator<T> m, Vectors<T> x) {
  const Index n = x.size;
  if (n <= kTrsvBlock) return substitute(fill, diagonal, m, x);

  const Index cut = split_point(n, kTrsvBlock);
  const bool lower = fill == Fill::lower, forward = lower == (m.form == m.plain);
  const auto solve = [&](bool first_half) {
    const Index i = first_half ? 0 : cut, order = first_half ? cut : n - cut;
    trsv<T>(fill, diagonal, {m.a.block(i, i, order, order), m.form, m.conjugate}, x.segment(i, order));
  };
  // Of a band, only the corner next to the cut joins the halves.
  const Index reach = lower ? m.a.below : m.a.above, before = std::min(reach, cut), after = std::min(reach, n - cut);
  const Bands<const T> corner =
      lower ? m.a.block(cut, cut - before, after, before) : m.a.block(cut - before, cut, before, after);
  const Vectors<T> x1 = x.segment(cut - before, before), x2 = x.segment(cut, after);

  solve(forward);
  if (reach > 0) gemv<T>(T(-1), {corner, m.form, m.conjugate}, forward ? x1 : x2, T(1), forward ? x2 : x1);
  solve(!forward);
}

}  // namespace

template <class T>
void run_rank_update(Device /*device*/, const RankUpdate<T>& update) {
  if (update.alpha.get() == T(0)) return;
  constexpr Index kRun = kGemvRunBytes / sizeof(T);
  const Bands<T>& a = update.a;
  const Index height = std::min(a.rows, kRun), width = std::min(a.cols, 4 * kGemvJob / height);
  const Index down = ceil_div(a.rows, height), across = ceil_div(a.cols, width),
              group = kGemvJob / (height * width + 64) + 1;
  parallel_for(down * across * ceil_div(a.count, group), [&](Index job) {
    const Index i = job % down * height, j = job / down % across * width, first = job / (down * across) * group;
    const Span rows{i, std::min(i + height, a.rows)}, cols{j, std::min(j + width, a.cols)};
    T copies[2][kRun];
    const auto without_gaps = [&](Vector<const T> v, T* copy) -> const T* {
      for (Index r = rows.begin; v.stride != 1 && r < rows.end; ++r) copy[r - i] = v[r];
      return v.stride == 1 ? &v[i] : copy;
    };
    for (Index b = first; b < std::min(a.count, first + group); ++b) {
      update_block(update, b, rows, cols, without_gaps(update.x[b], copies[0]),
                   update.both ? without_gaps(update.y[b], copies[1]) : nullptr);
    }
  });
}

template <class T>
void run_gemv(Device /*device*/, const Gemv<T>& step) {
  gemv(step.alpha.get(), step.m, step.x, step.beta.get(), step.y);
}

template <class T>
void run_trsv(Device /*device*/, const Trsv<T>& step) {
  trsv(step.fill, step.diagonal, step.m, step.x);
}

#define RUKH_INSTANTIATE(T)                                    \
  template void run_gemv(Device, const Gemv<T>&);              \
  template void run_rank_update(Device, const RankUpdate<T>&); \
  template void run_trsv(Device, const Trsv<T>&);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::cpu
