// Team's loops over vectors and matrices. A matrix is read once, four columns at a time.
#include "libs/dense/cpu/pack.hpp"
#include "libs/dense/cpu/team.hpp"

namespace rukh::linalg::cpu {
namespace {

using namespace tuning::cpu;

constexpr int kWidth = 4;

/// Columns j to j + kWidth of A. Where those lie outside A, the nearest column stands in.
template <class T>
struct Columns {
  T* at[kWidth];

  [[gnu::always_inline]] Columns(const Matrix<T>& a, Index j) {
#pragma unroll
    for (int k = 0; k < kWidth; ++k) at[k] = a.data + std::clamp<Index>(j + k, 0, a.cols - 1) * a.col_stride;
  }
  template <class P>
  [[gnu::always_inline]] void load(P (&to)[kWidth], Index i, Index count) const {
#pragma unroll
    for (int k = 0; k < kWidth; ++k) to[k] = P::load(at[k] + i, count);
  }
};

/// y += the columns times their factors. Complex ones take one shuffle for all.
template <class P, class T>
[[gnu::always_inline]] inline void combine(P& y, const P (&columns)[kWidth], const T (&factors)[kWidth]) {
#pragma unroll
  for (int k = 0; k < kWidth; ++k) y.parts += real(factors[k]) * columns[k].parts;
  if constexpr (kIsComplex<T>) {
    P turned{factors[0].im * columns[0].parts};
#pragma unroll
    for (int k = 1; k < kWidth; ++k) turned.parts += factors[k].im * columns[k].parts;
    y.parts += turned.times_i().parts;
  }
}

/// A running c^H x for each column c. Its real part is the dot product of the parts of c and x, and its imaginary part
/// that of c and -i x.
template <class T, class P>
class Dots {
 public:
  [[gnu::always_inline]] void add(const P (&columns)[kWidth], const P& x) {
#pragma unroll
    for (int k = 0; k < kWidth; ++k) {
      sums_[kParts * k].parts += columns[k].parts * x.parts;
      if constexpr (kIsComplex<T>) sums_[2 * k + 1].parts -= columns[k].parts * x.times_i().parts;
    }
  }
  [[gnu::always_inline]] void get(T (&dots)[kWidth]) const {
#pragma unroll
    for (int k = 0; k < kParts; ++k) sums_of_parts(sums_ + 4 * k).store(reinterpret_cast<Real<T>*>(dots) + 4 * k);
  }

 private:
  static constexpr int kParts = kIsComplex<T> ? 2 : 1;
  P sums_[kParts * kWidth];
};

/// y += A factors for up to kVectors vectors of rows, whose sums stay in registers. The last vectors may overlap.
template <class P, int kVectors, class T>
[[gnu::always_inline]] inline void add_in_registers(T* y, const T* a, Index ld, Index rows, Index cols,
                                                    const T* factors) {
  const Index count = kVectors == 1 ? rows : P::kSize;
  Index at[kVectors];
  P sums[kVectors], turned[kVectors];
#pragma unroll
  for (int v = 0; v < kVectors; ++v) at[v] = 2 * v < kVectors ? v * P::kSize : rows - (kVectors - v) * P::kSize;
#pragma nounroll
  for (Index j = 0; j < cols; ++j, a += ld) {
#pragma unroll
    for (int v = 0; v < kVectors; ++v) {
      const P own = P::load(a + at[v], count);
      sums[v].parts += real(factors[j]) * own.parts;
      if constexpr (kIsComplex<T>) turned[v].parts += factors[j].im * own.parts;
    }
  }
#pragma unroll
  for (int v = 0; v < kVectors; ++v) {
    if constexpr (kIsComplex<T>) sums[v].parts += turned[v].times_i().parts;
    sums[v].parts += P::load(y + at[v], count).parts;
  }
#pragma unroll
  for (int v = 0; v < kVectors; ++v) sums[v].store(y + at[v], count);
}

/// The same for any number of rows, of an A that is in the cache.
template <class T>
void add_cached(T* y, Matrix<T> a, const T* factors) {
  with_vectors<T>([=]<class P>(P) RUKH_INLINED {
    constexpr int kMost = kIsComplex<T> ? 4 : 8;
    for (Index i = 0, rows = 0; i < a.rows; i += rows) {
      const auto add = [&]<int kVectors>() RUKH_INLINED {
        add_in_registers<P, kVectors>(y + i, a.data + i, a.col_stride, rows, a.cols, factors);
      };
      const Index left = a.rows - i;
      rows = left <= kMost * P::kSize        ? left
             : left < (kMost + 1) * P::kSize ? (kMost - 1) * P::kSize
                                             : kMost * P::kSize;
      if (rows <= P::kSize)
        add.template operator()<1>();
      else if (rows <= 2 * P::kSize)
        add.template operator()<2>();
      else if (kMost == 4 || rows <= 4 * P::kSize)
        add.template operator()<4>();
      else if constexpr (kMost == 8)
        add.template operator()<8>();
    }
  });
}

/// Zeros that end with a cache line.
template <class T>
T* take_zeros(Scratch& scratch, Index count) {
  const Index size = round_up(count, kCacheLine / sizeof(T));
  return std::fill_n(scratch.take<T>(size), size, T(0)) - count;
}

}  // namespace

// The strips are dealt to several parts, whose sums are added in order. A reduction passes over the same matrix again
// and again, less a column each time. So strips are counted from the last column, and every other pass goes backwards,
// to begin with what is still in the cache. Each thread then turns round among its own parts.
template <class T, class Add>
void Team::by_strips(T* y, Index rows, Index cols, Index elements, const Add& add) const {
  if (elements < 2 * kTeamPartElements) return add(0, cols, y);
  const Index strips = ceil_div(cols, kTeamStrip), room = kTeamSumsBytes / sizeof(T) / rows;
  const Index parts = std::clamp<Index>(std::min({elements / kTeamPartElements, strips, room}), 1, kTeamParts);
  const auto turn = [=](Index i, Index count) { return cols % 2 ? count - 1 - i : i; };
  Scratch scratch;
  T* sums[kTeamParts] = {y};
  for (Index part = 1; part < parts; ++part) sums[part] = take_zeros<T>(scratch, rows);
  const Index each = ceil_div(parts, threads_);
  spread(parts, kTeamPartElements / 2, [&](Index job) {
    const Index first = job / each * each, part = first + turn(job - first, std::min(each, parts - first));
    const Index own = ceil_div(strips - part, parts);
    for (Index k = 0; k < own; ++k) {
      const Index end = cols - (part + turn(k, own) * parts) * kTeamStrip;
      add(std::max<Index>(end - kTeamStrip, 0), end, sums[part]);
    }
  });
  for (Index part = 1; part < parts; ++part) axpy(rows, T(1), sums[part], y);
}

template <class T>
T Team::long_dot(Index n, const T* x, const T* y) {
  return with_vectors<T>([=]<class P>(P) RUKH_INLINED {
    // Several sums hide the time that an addition takes.
    P re[kWidth], im[kWidth];
    const auto add = [&](int k, Index i, Index count) RUKH_INLINED {
      const P left = P::load(x + i, count), right = P::load(y + i, count);
      re[k].parts += left.parts * right.parts;
      if constexpr (kIsComplex<T>) im[k].parts -= left.parts * right.times_i().parts;
    };
    const Index head = static_cast<std::size_t>(n) % (kWidth * P::kSize);
    cover<P>(head, [&](Index i, Index count) RUKH_INLINED { add(0, i, count); });
#pragma nounroll
    for (Index i = head; i < n; i += kWidth * P::kSize) {
#pragma unroll
      for (int k = 0; k < kWidth; ++k) add(k, i + k * P::kSize, P::kSize);
    }
    const auto total = [](const P(&sums)[kWidth]) RUKH_INLINED {
      return P{sums[0].parts + (sums[1].parts + sums[2].parts + sums[3].parts)}.sum_of_parts();
    };
    if constexpr (kIsComplex<T>)
      return T(total(re), total(im));
    else
      return total(re);
  });
}

template <class T>
void Team::long_axpy(Index n, T alpha, const T* x, T* y) {
  with_vectors<T>([=]<class P>(P) RUKH_INLINED {
    cover<P>(n, [=](Index i, Index count) RUKH_INLINED {
      P sum = P::load(y + i, count);
      sum.add(alpha, P::load(x + i, count));
      sum.store(y + i, count);
    });
  });
}

template <class T>
void Team::long_scale(Index n, T alpha, const T* x, T* y) {
  with_vectors<T>([=]<class P>(P) RUKH_INLINED {
    cover<P>(n, [=](Index i, Index count) RUKH_INLINED { P::load(x + i, count).times(alpha).store(y + i, count); });
  });
}

template <class T>
Largest<Real<T>> Team::largest(Index n, const T* x, Index skipped, bool from_end) {
  return with_vectors<T>([=]<class P>(P) RUKH_INLINED {
    LargestOf<P> most(from_end);
    cover<P>(n, [&](Index i, Index count) RUKH_INLINED {
      P own = P::load(x + i, count);
      if (skipped >= i && skipped < i + count) own = own.after(skipped + 1 - i, P().after(skipped - i, own));
      most.add(own, i);
    });
    return most.get();
  });
}

template <class T>
void Team::subtract_outer(Matrix<T> a, const T* x, const T* y) const {
  const auto update = [=](Index first, Index cols, int) {
    with_vectors<T>([=]<class P>(P) RUKH_INLINED {
      for (Index j = first; j < first + cols; j += 2) {
        // A last column that is alone gets the same values twice.
        const Index next = std::min(j + 1, first + cols - 1);
        cover<P>(a.rows, [x, p = -conj(y[j]), q = -conj(y[next]), left = a.data + j * a.col_stride,
                          right = a.data + next * a.col_stride](Index i, Index count) RUKH_INLINED {
          const P in = P::load(x + i, count);
          P one = P::load(left + i, count), other = P::load(right + i, count);
          one.add(p, in), other.add(q, in);
          one.store(left + i, count), other.store(right + i, count);
        });
      }
    });
  };
  run_ranges(threads_for(a.rows * a.cols / 4.0, threads_), a.cols, 2, update);
}

template <class T>
void Team::subtract_mirrored(Matrix<T> a, const T* x, const T* y) {
  if (a.rows <= kShort) return PlainTeam::subtract_mirrored(a, x, y);
  with_vectors<T>([=]<class P>(P) RUKH_INLINED {
    for (Index j = 0; j < a.cols; ++j) {
      cover<P>(a.rows - j, [p = -conj(y[j]), q = -conj(x[j]), x = x + j, y = y + j,
                            column = a.data + j * (a.col_stride + 1)](Index i, Index count) RUKH_INLINED {
        P sum = P::load(column + i, count);
        sum.add(p, P::load(x + i, count)), sum.add(q, P::load(y + i, count));
        sum.store(column + i, count);
      });
    }
  });
}

template <class T>
void Team::product(T* y, T alpha, Matrix<T> a, Matrix<T> x, bool onto) const {
  if (!onto) std::fill_n(y, a.rows, T(0));
  if (a.cols == 0) return;
  if (a.cols <= kCachedProductColumns && a.rows * a.cols * Index{sizeof(T)} <= kCachedProductBytes) {
    T factors[kCachedProductColumns];
    for (Index j = 0; j < a.cols; ++j) factors[j] = alpha * x.load(j, 0);
    return add_cached(y, a, factors);
  }
  by_strips(y, a.rows, a.cols, a.rows * a.cols, [&](Index first, Index end, T* sums) {
    with_vectors<T>([=]<class P>(P) RUKH_INLINED {
      for (Index j = first; j < end; j += kWidth) {
        const Columns<T> columns(a, j);
        T factors[kWidth];
#pragma unroll
        for (int k = 0; k < kWidth; ++k) factors[k] = j + k < end ? alpha * x.load(j + k, 0) : T(0);
        cover<P>(a.rows, [&, sums](Index i, Index count) RUKH_INLINED {
          P out = P::load(sums + i, count), in[kWidth];
          columns.load(in, i, count);
          combine(out, in, factors);
          out.store(sums + i, count);
        });
      }
    });
  });
}

template <class T>
void Team::dots(T* y, T alpha, Matrix<T> a, const T* x) const {
  run_ranges(threads_for(a.rows * a.cols / 4.0, threads_), a.cols, kWidth, [&](Index first, Index cols, int) {
    with_vectors<T>([=]<class P>(P) RUKH_INLINED {
      for (Index j = first; j < first + cols; j += kWidth) {
        const Columns<T> columns(a, j);
        Dots<T, P> sums;
        cover<P>(a.rows, [&, x](Index i, Index count) RUKH_INLINED {
          P in[kWidth];
          columns.load(in, i, count);
          sums.add(in, P::load(x + i, count));
        });
        T found[kWidth];
        sums.get(found);
#pragma unroll
        for (int k = 0; k < kWidth; ++k) {
          if (j + k < first + cols) y[j + k] = alpha * found[k];
        }
      }
    });
  });
}

// x and y are padded in front, so that every vector of them is whole. Only A needs masks, next to its diagonal.
template <class T>
void Team::hemv(T* y, T alpha, Matrix<T> a, const T* x) const {
  const Index n = a.rows, padded = round_up(n, 16), pad = padded - n;
  if (n <= kShort) return PlainTeam::hemv(y, alpha, a, x);
  Scratch scratch;
  T* const in = take_zeros<T>(scratch, padded) + pad;
  T* const out = take_zeros<T>(scratch, padded);
  std::copy_n(x, n, in);
  by_strips(out, padded, n, n * n / 2, [&](Index first, Index end, T* all_sums) {
    with_vectors<T>([=, sums = all_sums + pad]<class P>(P) RUKH_INLINED {
      for (Index j = end - round_up(end - first, kWidth); j < end; j += kWidth) {
        const Columns<T> columns(a, j);
        T factors[kWidth], found[kWidth];
        std::copy_n(in + j, kWidth, factors);
        Dots<T, P> below;
        const auto rows = [&, in, sums](Index i, const P(&loaded)[kWidth]) RUKH_INLINED {
          P sum = P::load(sums + i);
          combine(sum, loaded, factors);
          sum.store(sums + i);
          below.add(loaded, P::load(in + i));
        };
        Index i = n - round_up(n - j - 1, P::kSize);
#pragma nounroll
        for (P loaded[kWidth]; i < j + kWidth; i += P::kSize) {
#pragma unroll
          for (int k = 0; k < kWidth; ++k)
            loaded[k] = P::load_after(columns.at[k] + i, std::max<Index>(j + k, 0) + 1 - i);
          rows(i, loaded);
        }
#pragma nounroll
        for (P loaded[kWidth]; i < n; i += P::kSize) {
          columns.load(loaded, i, P::kSize);
          rows(i, loaded);
        }
        below.get(found);
#pragma unroll
        for (int k = 0; k < kWidth; ++k)
          sums[j + k] += found[k] + real(columns.at[k][std::max<Index>(j + k, 0)]) * factors[k];
      }
    });
  });
  scale(n, alpha, out + pad, y);
}

// While some columns arrive for their dot products, those before them are added from the cache.
template <class T>
void Team::round_trip(T* y, T alpha, Matrix<T> a, const T* x, T* u, Real<T> weight, T* z) const {
  std::fill_n(z, a.rows, T(0));
  by_strips(z, a.rows, a.cols, a.rows * a.cols, [&](Index first, Index end, T* sums) {
    with_vectors<T>([=]<class P>(P) RUKH_INLINED {
      T factors[kWidth];
      const auto pass = [&](Index j, auto dots, auto adds) RUKH_INLINED {
        const Columns<T> arriving(a, j), cached(a, j - kWidth);
        Dots<T, P> products;
        cover<P>(a.rows, [&](Index i, Index count) RUKH_INLINED {
          P in[kWidth];
          if constexpr (dots) {
            arriving.load(in, i, count), products.add(in, P::load(x + i, count));
          }
          if constexpr (adds) {
            P out = P::load(sums + i, count);
            cached.load(in, i, count), combine(out, in, factors), out.store(sums + i, count);
          }
        });
        if constexpr (dots) {
          products.get(factors);
#pragma unroll
          for (int k = 0; k < kWidth; ++k)
            factors[k] = j + k < end ? weight * (u[j + k] -= y[j + k] += alpha * factors[k]) : T(0);
        }
      };
      Index j = first;
      pass(j, std::true_type(), std::false_type());
      while ((j += kWidth) < end) pass(j, std::true_type(), std::true_type());
      pass(j, std::false_type(), std::true_type());
    });
  });
}

#define RUKH_INSTANTIATE(T)                                                \
  template T Team::long_dot(Index, const T*, const T*);                    \
  template void Team::long_axpy(Index, T, const T*, T*);                   \
  template void Team::long_scale(Index, T, const T*, T*);                  \
  template Largest<Real<T>> Team::largest(Index, const T*, Index, bool);   \
  template void Team::subtract_outer(Matrix<T>, const T*, const T*) const; \
  template void Team::subtract_mirrored(Matrix<T>, const T*, const T*);    \
  template void Team::product(T*, T, Matrix<T>, Matrix<T>, bool) const;    \
  template void Team::dots(T*, T, Matrix<T>, const T*) const;              \
  template void Team::hemv(T*, T, Matrix<T>, const T*) const;              \
  template void Team::round_trip(T*, T, Matrix<T>, const T*, T*, Real<T>, T*) const;
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::cpu
