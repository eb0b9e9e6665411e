// Householder reflectors with a lane for each column of C, so that no lane ever needs another. That suits a C whose
// rows are contiguous, as for a product from the right, and one whose columns are too short to fill vectors.
//
// A block of reflectors passes twice over three vectors of each row: for its dot products, and to update them.
#include <span>

#include "libs/dense/cpu/copy_matrix.hpp"
#include "libs/dense/cpu/pack.hpp"
#include "libs/dense/cpu/reflectors.hpp"
#include "libs/dense/cpu/team.hpp"
#include "libs/dense/lapack/steps/householder.hpp"

namespace rukh::linalg::cpu {
namespace {

using namespace tuning::cpu;

constexpr int kVectors = 3;

/// Reflectors in the order in which they are applied.
template <class T>
struct Block {
  using R = Real<T>;
  static constexpr int kParts = Sequence<T>::kParts, kMost = Sequence<T>::kPerBlock;

  Index first, rows, count;
  T (*v)[kMost];  ///< by rows, with the ones and zeros
  /// Reflector k adds v_k times an amount: the sum of weights[k][k] times its dot product with the column as it was,
  /// and of weights[k][l] times each earlier amount.
  T weights[kMost][kMost];

  void pack(const Sequence<T>& sequence, Index step, T* room) {
    first = sequence.first_of(step), rows = sequence.v.rows - first, count = sequence.count_from(first);
    v = reinterpret_cast<T(*)[kMost]>(room);
    const Matrix<T> stored = sequence.v.block(first, first, rows, count);
    const auto column = [&](Index k) { return sequence.ascending ? k : count - 1 - k; };
    T overlaps[kMost][kMost] = {};
    for (Index i = 0; i < rows; ++i) {
      T row[kMost];
#pragma unroll
      for (int k = 0; k < kMost; ++k) {
        const Index j = column(k);
        v[i][k] = row[k] = k >= count || i < j ? T(0) : i == j ? T(1) : stored.load(i, j);
#pragma unroll
        for (int l = 0; l < k; ++l) overlaps[k][l] += conj(row[k]) * row[l];
      }
    }
    for (Index k = 0; k < count; ++k) {
      weights[k][k] = -sequence.scalar(first + column(k));
      for (Index l = 0; l < k; ++l) weights[k][l] = weights[k][k] * overlaps[k][l];
    }
  }

  /// On kVectors vectors of each row. The sums of a complex vector's two parts are kept apart.
  template <class P, int kCount>
  [[gnu::always_inline]] void apply(T* top, Index step) const {
    P sums[kCount * kParts][kVectors];
    const auto for_each_row = [=, height = rows, all = v](const auto& visit) RUKH_INLINED {
      T* row = top;
#pragma nounroll
      for (Index i = 0; i < height; ++i, row += step) {
        P own[kVectors];
#pragma unroll
        for (int u = 0; u < kVectors; ++u) own[u] = P::load(row + u * P::kSize);
        visit(own, reinterpret_cast<const R*>(all[i]), row);
      }
    };
    const auto for_each_sum = [](const auto& visit) RUKH_INLINED {
#pragma unroll
      for (int k = 0; k < kCount * kParts; ++k) {
#pragma unroll
        for (int u = 0; u < kVectors; ++u) visit(k, u);
      }
    };
    for_each_row([&](P* own, const R* parts, T*) RUKH_INLINED {
      for_each_sum([&](int k, int u) RUKH_INLINED { sums[k][u].parts += parts[k] * own[u].parts; });
    });
    for_each_sum([&](int k, int u) RUKH_INLINED {
      P& own = sums[k][u];
      if (k % kParts != 0) return void(own = sums[k - 1][u].times_i());
      if constexpr (kIsComplex<T>) own.parts -= sums[k + 1][u].times_i().parts;
      own = own.times(weights[k / kParts][k / kParts]);
#pragma unroll
      for (int l = 0; l < k; l += kParts) own.add(weights[k / kParts][l / kParts], sums[l][u]);
    });
    for_each_row([&](P* own, const R* parts, T* row) RUKH_INLINED {
      for_each_sum([&](int k, int u) RUKH_INLINED { own[u].parts += parts[k] * sums[k][u].parts; });
#pragma unroll
      for (int u = 0; u < kVectors; ++u) own[u].store(row + u * P::kSize);
    });
  }
};

/// For a strip with contiguous rows, which are padded to a whole number of register tiles.
template <class T>
void reflect_strip(const Block<T>* blocks, Index count, Matrix<T> strip) {
  with_vectors<T>([=]<class P>(P) RUKH_INLINED {
    for (Index j = 0; j < strip.cols; j += kVectors * P::kSize) {
      for (const Block<T>& block : std::span(blocks, count)) {
        T* const top = strip.data + block.first * strip.row_stride + j;
        if (block.count == 1)
          block.template apply<P, 1>(top, strip.row_stride);
        else if (kIsComplex<T> || block.count == 2)
          block.template apply<P, 2>(top, strip.row_stride);
        else if constexpr (!kIsComplex<T>)
          block.template apply<P, 4>(top, strip.row_stride);
      }
    }
  });
}

/// The same for any view, by way of a copy unless the blocks would hardly use it.
template <class T>
void reflect_columns(const Block<T>* blocks, Index count, Matrix<T> c, Index tile) {
  const bool in_place = c.col_stride == 1 && (count <= kBlocksReflectedInPlace || c.rows <= kRowsReflectedInPlace);
  const Index done = in_place ? c.cols / tile * tile : 0;
  if (done > 0) reflect_strip(blocks, count, c.block(0, 0, c.rows, done));
  const Index width = (std::max<Index>(kReflectedSlabBytes / sizeof(T) / c.rows / tile, 2) | 1) * tile;
  Scratch scratch;
  T* const room = scratch.take<T>(c.rows * width);
  for (Index j = done; j < c.cols; j += width) {
    const Index cols = std::min(width, c.cols - j), padded = round_up(cols, tile);
    const Matrix<T> own = c.block(0, j, c.rows, cols), copy{room, c.rows, cols, padded, 1};
    if (cols < padded) std::fill_n(room, c.rows * padded, T(0));
    copy_part<T>(own, copy, Fill::full);
    reflect_strip(blocks, count, copy.block(0, 0, c.rows, padded));
    copy_part<T>(copy, own, Fill::full);
  }
}

}  // namespace

template <class T>
void reflect_across(const Sequence<T>& sequence, Matrix<T> c, int threads) {
  if (c.col_stride < 0) c.data = &c(0, c.cols - 1), c.col_stride *= -1;
  const Index tile = kVectors * vector_bytes(chosen_level()) / sizeof(T), size = c.rows * Sequence<T>::kPerBlock;
  const Index run = std::clamp<Index>(kReflectorRunBytes / sizeof(T) / size, 1, sequence.blocks());
  Scratch scratch;
  T* const room = scratch.take<T>(run * size);
  Block<T>* const blocks = scratch.take<Block<T>>(run);
  for (Index done = 0; done < sequence.blocks(); done += run) {
    const Index count = std::min(run, sequence.blocks() - done);
    for (Index k = 0; k < count; ++k) (blocks[k] = {}).pack(sequence, done + k, room + k * size);
    const double cycles = Sequence<T>::cycles(count * Sequence<T>::kPerBlock, c.rows, c.cols);
    run_ranges(threads_for(cycles, threads), c.cols, tile, [&](Index first, Index cols, int) {
      reflect_columns(blocks, count, c.block(0, first, c.rows, cols), tile);
    });
  }
}

// The columns before a reflector's own share its vectors. What it makes of them lies below R, and is not copied back.
template <class T>
void factor_across(Matrix<T> a, Vector<T> tau) {
  const Index lanes = vector_bytes(chosen_level()) / sizeof(T), tile = kVectors * lanes;
  Scratch scratch;
  const Matrix<T> w = take_padded<T>(scratch, a.cols + tile, a.rows).transposed().block(0, 0, a.rows, a.cols);
  Block<T> block{};
  block.count = 1, block.v = scratch.take<T[Block<T>::kMost]>(a.rows);
  copy_part<T>(a, w, Fill::full);
  for (Index j = 0; j < tau.size; ++j) {
    T* const x = &a(j, j);
    block.first = j, block.rows = a.rows - j;
    for (Index i = 0; i < block.rows; ++i) x[i] = w(j + i, j);
    const Reflection<T> h = make_reflector(Team(1), block.rows, x);
    x[0] = T(1), tau[j] = h.tau, block.weights[0][0] = -conj(h.tau);
    for (Index i = 0; i < block.rows; ++i) block.v[i][0] = x[i];
    const Index left = (j + 1) & -lanes;
    if (j + 1 < a.cols && h.tau != T(0)) reflect_strip(&block, 1, w.block(0, left, a.rows, a.cols - left));
    w(j, j) = h.beta;
  }
  copy_part<T>(w, a, Fill::upper);
}

#define RUKH_INSTANTIATE(T)                                         \
  template void reflect_across(const Sequence<T>&, Matrix<T>, int); \
  template void factor_across(Matrix<T>, Vector<T>);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::cpu
