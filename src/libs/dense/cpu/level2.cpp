// Level 2 on the CPU: cuts the work for the kernels of simd/level2.hpp. A is read once, even where it stands for both
// halves of a symmetric matrix.
//
// A product's result is cut into blocks. Where those are too few to share out, the terms are dealt in strips to several
// parts, whose sums a tree adds. The shape alone decides the cuts.
#include "libs/dense/cpu/level2.hpp"

#include <cmath>
#include <cstring>

#include "libs/dense/cpu/abreast.hpp"
#include "libs/dense/cpu/forms.hpp"
#include "libs/dense/cpu/vector_kernels.hpp"

namespace rukh::linalg::cpu {
namespace {

using namespace tuning::cpu;

struct Span {
  Index begin, end;

  Index size() const { return end - begin; }
};

/// About how many bytes A has. A short column counts as a cache line, for the cost of getting to it.
template <class T>
double bytes_of(const BandShape& a) {
  return element_count(a) * sizeof(T) + 1.0 * kCacheLine * a.cols;
}

template <class T>
double cycles(const BandShape& a) {
  return bytes_of<T>(a) / kCachedBytesPerCycle + 4 * kCyclesToStart;
}

/// The products with all matrices of one shape.
template <class T>
class Products {
 public:
  using Form = Operator<T>::Form;
  static constexpr Form plain = Form::plain, transposed = Form::transposed, mirrored = Form::mirrored;

  Products(const BandShape& a, Form form) : size_(form == transposed ? a.cols : a.rows) {
    constexpr Index kRun = kGemvRunBytes / sizeof(T), kJob = kGemvJobBytes / sizeof(T), kLine = kCacheLine / sizeof(T);
    const Index terms = std::max<Index>(form == transposed ? a.height() : a.width(), 1);
    const Index columns = round_up(std::max(kGemvLeastColumns, kJob / std::max(a.height(), kLine)), kLine);
    // Long runs down the columns keep the prefetchers busy. Few terms want their sums in the nearest cache instead.
    const Index rows = std::clamp<Index>(8 * std::min(terms, kRun), kRun / 16, form == mirrored ? 4 * kRun : kRun);
    block_ = std::min(form == transposed ? columns : round_up(rows, kLine), padded<T>(size_));
    blocks_ = ceil_div(size_, block_);
    const Index jobs = std::min<double>(bytes_of<T>(a) / kGemvJobBytes, kGemvParts);
    strip_ = form == transposed ? kRun : round_up(std::max(kGemvStrip, columns / 4), kLine);
    if (form == transposed && jobs >= 2 * blocks_) strip_ = std::min(kRun, padded<T>(ceil_div(terms, jobs / blocks_)));
    parts_ = std::max<Index>(std::min(jobs / blocks_, ceil_div(terms, strip_)), 1);
  }

  /// Whether all of x is read before y is written.
  bool may_overwrite_x() const { return blocks_ == 1; }

  void operator()(T alpha, const OneOperator<T>& m, const Vector<const T>& x, T beta, const Vector<T>& y,
                  int threads) const {
    const auto outputs_of = [&](Index block) { return Span{block * block_, std::min((block + 1) * block_, size_)}; };
    const auto finish = [&](Span outputs, T* sums) {
      add_diagonal(m, x, outputs, sums);
      kernels_.combine(alpha, {sums, outputs.size(), 1}, beta, segment(y, outputs.begin, outputs.size()));
    };
    if (parts_ == 1) {
      return run_ranges(blocks_ > 1 ? threads : 1, blocks_, 1, [&](Index first, Index count, int) {
        with_buffer<T>(block_, [&](T* sums) {
          for (Index block = first; block < first + count; ++block) {
            const Span outputs = outputs_of(block);
            if (beta == T(0) && y.stride == 1 && has_no_terms(m, outputs)) {
              std::fill_n(&y[outputs.begin], outputs.size(), T(0));
              continue;
            }
            add_part(m, x, outputs, 0, sums);
            finish(outputs, sums);
          }
        });
      });
    }
    Scratch scratch;
    T* const all = scratch.take<T>(blocks_ * parts_ * block_);
    // Whoever finishes the second half of a subtree adds the two. So few sums have to leave the core that made them.
    struct alignas(kCacheLine) Meeting {
      std::atomic_flag has_one;
    } meetings[kGemvParts];
    run_each(threads, blocks_ * parts_, [&](Index job, int) {
      const Index block = job / parts_, first = block * parts_;
      add_part(m, x, outputs_of(block), job - first, all + job * block_);
      for (Index gap = 1; gap < parts_; gap *= 2) {
        const Index left = first + ((job - first) & -2 * gap), right = left + gap;
        if (right >= first + parts_) continue;
        if (!meetings[right].has_one.test_and_set(std::memory_order_acq_rel)) return;
        at_chosen_level([to = all + left * block_, from = all + right * block_, size = block_](auto /*level*/) {
          for (Index i = 0; i < size; ++i) to[i] += from[i];
        });
      }
      finish(outputs_of(block), all + first * block_);
    });
  }

 private:
  /// A band may end long before its matrix does.
  static bool has_no_terms(const OneOperator<T>& m, Span outputs) {
    return m.diagonal == m.nothing && m.form != mirrored &&
           (m.form == plain ? m.a.first_col(outputs.begin) >= m.a.cols : m.a.first_row(outputs.begin) >= m.a.rows);
  }

  /// sums := the terms of these outputs in the strips that fall to `part`.
  void add_part(const OneOperator<T>& m, const Vector<const T>& x, Span outputs, Index part, T* sums) const {
    std::memset(static_cast<void*>(sums), 0, kCacheLine);  // often all, and then needs no call
    if (block_ > padded<T>(1)) std::memset(static_cast<void*>(sums), 0, block_ * sizeof(T));
    const Band<const T>& a = m.a;
    const auto [first, end] = outputs;
    const auto for_strips = [&](Span terms, Index length, const auto& add) {
      for (Index i = terms.begin + part * length; i < terms.end; i += parts_ * length)
        add(i, std::min(length, terms.end - i));
    };
    const auto add_columns = [&](Span cols) {
      for_strips(cols, strip_, [&](Index j, Index n) {
        kernels_.add_row_sums({block(a, first, j, outputs.size(), n), segment(x, j, n), sums, nullptr, nullptr, false});
      });
    };
    const auto add_rows = [&](Span rows) {
      for_strips(rows, strip_, [&](Index i, Index n) {
        with_adjacent(kernels_, segment(x, i, n), [&](const T* weights) {
          kernels_.add_column_sums({block(a, i, first, n, outputs.size()), {}, nullptr, weights, sums, m.conjugate});
        });
      });
    };
    const Span cols{a.first_col(first), a.end_col(end - 1)}, rows{a.first_row(first), a.end_row(end - 1)};
    if (m.form == plain) return add_columns(cols);
    if (m.form == transposed) return add_rows(rows);

    // The block on the diagonal serves twice. What lies beside it serves this block once, and another one too.
    with_adjacent(kernels_, segment(x, first, outputs.size()), [&](const T* own) {
      for_strips({0, outputs.size()}, strip_, [&](Index j, Index n) {
        kernels_.add_both_sums(
            {block(a, first, first + j, outputs.size(), n), {own + j, n, 1}, sums, own, sums + j, m.conjugate});
      });
    });
    if (blocks_ == 1) return;
    add_columns({cols.begin, first}), add_columns({end, cols.end});
    add_rows({rows.begin, first}), add_rows({end, rows.end});
  }

  static void add_diagonal(const OneOperator<T>& m, const Vector<const T>& x, Span outputs, T* sums) {
    if (m.diagonal == m.nothing) return;
    const auto add = [&, &a = m.a](auto term) {
      const T* element = &a(outputs.begin, outputs.begin);
      for (Index i = outputs.begin; i < outputs.end; ++i, element += 1 + a.step + a.growth * i)
        sums[i - outputs.begin] += term(*element, x[i]);
    };
    if (m.diagonal == m.ones) add([](const T&, T factor) { return factor; });
    if (m.diagonal == m.stored) add([](const T& element, T factor) { return element * factor; });
    if (m.diagonal == m.real) add([](const T& element, T factor) { return real(element) * factor; });
  }

  const VectorKernels<T>& kernels_ = vector_kernels<T>();
  Index size_, block_, blocks_, parts_, strip_;
};

/// Calls product(products, M, b, threads) for each problem.
template <class T, class Product>
void for_each_problem(const Operator<T>& m, typename OneOperator<T>::Added diagonal, const Product& product) {
  const Products<T> products(m.a, m.form);
  run_batch(m.a.count, cycles<T>(m.a), [&](Index b, Workers workers) {
    product(products, OneOperator<T>{m.a[b], m.form, m.conjugate, diagonal}, b, workers.threads);
  });
}

template <class T>
void multiply_batch(const Gemv<T>& step, typename OneOperator<T>::Added diagonal) {
  const T alpha = step.alpha.get(), beta = step.beta.get();
  if (alpha == T(0)) return run_kernel(ApplyDiagonal<T>{false, alpha, step.m.a, step.x, beta, step.y});  // scales y
  if (multiply_abreast<T>({alpha, step.m, diagonal, as_column(step.x), beta, as_column(step.y)})) return;
  for_each_problem(step.m, diagonal, [&](const Products<T>& products, const OneOperator<T>& m, Index b, int threads) {
    products(alpha, m, step.x[b], beta, step.y[b], threads);
  });
}

/// What trmv and trsv do to x.
template <class T>
Application<T> in_place(Fill fill, Diagonal diagonal, const Operator<T>& m, const Vectors<T>& x) {
  return {T(1),        {m.a.strict(fill), m.form, m.conjugate}, OneOperator<T>::of(diagonal), as_column(x), T(0),
          as_column(x)};
}

}  // namespace

template <class T>
void gemv(T alpha, const OneOperator<T>& m, const Vector<const T>& x, T beta, const Vector<T>& y, int threads) {
  Products<T>(m.a, m.form)(alpha, m, x, beta, y, threads_for(cycles<T>(m.a), threads));
}

// By halving: solve for one half, take its share from the other, and solve for that. It pays where the share is worth
// several threads.
template <class T>
void trsv(Diagonal diagonal, const OneOperator<T>& m, const Vector<T>& x, int threads) {
  const bool lower = m.a.above == 0, transposed = m.form == Operator<T>::transposed;
  // Of a band, only the corner next to the cut joins the halves.
  const Index n = x.size, reach = lower ? m.a.below : m.a.above, side = std::min(reach, n / 2);
  if (n <= kGemvRunBytes / Index{sizeof(T)} && side * side <= kTrsvShareBytes / Index{sizeof(T)}) {
    const VectorKernels<T>& kernels = vector_kernels<T>();
    return with_buffer<T>(padded<T>(n), [&](T* copy) {
      std::fill_n(copy + padded<T>(n) - padded<T>(1), padded<T>(1), T(0));
      kernels.copy(constant(x), {copy, n, 1});
      kernels.substitute[lower][transposed](m.a, diagonal, m.conjugate, copy);
      kernels.copy({copy, n, 1}, x);
    });
  }

  const Halves h(lower ? Fill::lower : Fill::upper, n, kTriangleGrain);
  const auto solve = [&](Index i, Index order) {
    trsv<T>(diagonal, {block(m.a, i, i, order, order), m.form, m.conjugate}, segment(x, i, order), threads);
  };
  const Index rows = std::min(reach, h.n2), cols = std::min(reach, h.n1);
  const Index i = lower ? h.i2 : h.n2 - rows, j = lower ? h.n1 - cols : h.i1;
  const Vector<T> beside = segment(x, i, rows), above = segment(x, j, cols);
  transposed ? solve(h.i2, h.n2) : solve(h.i1, h.n1);
  if (reach > 0) {
    gemv<T>(T(-1), {block(m.a, i, j, rows, cols), m.form, m.conjugate}, constant(transposed ? beside : above), T(1),
            transposed ? above : beside, threads);
  }
  transposed ? solve(h.i1, h.n1) : solve(h.i2, h.n2);
}

template <class T>
void run_gemv(Device /*device*/, const Gemv<T>& step) {
  multiply_batch(step, OneOperator<T>::nothing);
}

template <class T>
void run_symv(Device /*device*/, const Symv<T>& step) {
  multiply_batch(step.beside_diagonal(step.beta), step.hermitian ? OneOperator<T>::real : OneOperator<T>::stored);
}

template <class T>
void run_trmv(Device /*device*/, const Trmv<T>& step) {
  if (multiply_abreast(in_place(step.fill, step.diagonal, step.m, step.x))) return;
  const auto added = step.diagonal == Diagonal::unit ? OneOperator<T>::ones : OneOperator<T>::nothing;
  for_each_problem(step.stored(), added,
                   [&](const Products<T>& products, const OneOperator<T>& m, Index b, int threads) {
                     const Vector<T> x = step.x[b], before = products.may_overwrite_x() ? x : step.before()[b];
                     if (before.data != x.data) vector_kernels<T>().copy(constant(x), before);
                     products(T(1), m, constant(before), T(0), x, threads);
                   });
}

template <class T>
void run_trsv(Device /*device*/, const Trsv<T>& step) {
  const auto& [fill, diagonal, m, x] = step;
  if (solve_abreast(in_place(fill, diagonal, m, x))) return;
  run_batch(x.count, cycles<T>(m.a) + kCyclesToSolve * x.size,
            [&](Index b, Workers workers) { trsv<T>(diagonal, {m.a[b], m.form, m.conjugate}, x[b], workers.threads); });
}

template <class T>
void run_rank_update(Device /*device*/, const RankUpdate<T>& u) {
  const T alpha = u.alpha.get();
  if (alpha == T(0)) return;
  const Matrices<const T> across = u.conjugate ? as_column(u.y).conjugated() : as_column(u.y);
  if (update_abreast<T>({alpha, as_column(u.x), across, T(1), u.a, u.both, u.hermitian})) return;
  const VectorKernels<T>& kernels = vector_kernels<T>();
  const Cut rows(u.a.rows, kGemvRunBytes / sizeof(T), kCacheLine / sizeof(T));
  // Threads share each piece of the rows in as many units as it has columns. Those of a whole triangle have equal
  // areas.
  const Index units = u.a.cols;
  const auto column_at = [&](Index unit) -> Index {
    if (unit == 0 || unit == units || rows.pieces > 1 || is_rectangle(u.a)) return unit;
    const double share = 1.0 * unit / units;
    return units * (u.a.below == 0 ? std::sqrt(share) : 1 - std::sqrt(1 - share));
  };
  run_batch(u.a.count, 2 * cycles<T>(u.a), [&](Index b, Workers workers) {
    const Band<T> a = u.a[b];
    // Calls use(x, y) with a piece of the vectors, and no y if the update has one term.
    const auto with_piece = [&](Index down, const auto& use) {
      const Index i = rows.first(down), m = rows.length_of(down);
      with_adjacent(kernels, segment(u.x[b], i, m), [&](const T* x) {
        if (!u.both) return use(x, nullptr);
        with_adjacent(kernels, segment(u.y[b], i, m), [&](const T* y) { use(x, y); });
      });
    };
    const auto update = [&](Index down, Index first, Index end, const T* x, const T* y) {
      const Index i = rows.first(down), m = rows.length_of(down), j = column_at(first), n = column_at(end) - j;
      if (n == 0) return;
      kernels.add_outer_products(
          {block(a, i, j, m, n), alpha, x, y, segment(u.y[b], j, n), segment(u.x[b], j, n), u.conjugate});
      for (Index k = std::max(i, j); u.hermitian && k < std::min(i + m, j + n); ++k) a(k, k) = real(a(k, k));
    };
    if (rows.pieces == 1) {
      return with_piece(0, [&](const T* x, const T* y) {
        run_ranges(workers.threads, units, 1,
                   [&](Index first, Index count, int) { update(0, first, first + count, x, y); });
      });
    }
    // A range runs along the rows, so that it gathers each piece of the vectors once.
    run_ranges(workers.threads, rows.pieces * units, 1, [&](Index first, Index count, int) {
      for (Index down = first / units; down * units < first + count; ++down) {
        with_piece(down, [&](const T* x, const T* y) {
          update(down, std::max<Index>(first - down * units, 0), std::min(first + count - down * units, units), x, y);
        });
      }
    });
  });
}

#define RUKH_INSTANTIATE(T)                                                                       \
  template void gemv(T, const OneOperator<T>&, const Vector<const T>&, T, const Vector<T>&, int); \
  template void trsv(Diagonal, const OneOperator<T>&, const Vector<T>&, int);                     \
  template void run_gemv(Device, const Gemv<T>&);                                                 \
  template void run_symv(Device, const Symv<T>&);                                                 \
  template void run_trmv(Device, const Trmv<T>&);                                                 \
  template void run_trsv(Device, const Trsv<T>&);                                                 \
  template void run_rank_update(Device, const RankUpdate<T>&);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::cpu
