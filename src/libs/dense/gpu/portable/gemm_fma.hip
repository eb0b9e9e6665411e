// The portable tier's gemm. Each thread sums a small tile with fused multiply-adds, from slabs of A and B in shared
// memory, while the next slabs are on their way to its registers.
#include "libs/dense/gpu/portable/dialect.hpp"
#include "libs/dense/gpu/portable/gemm.hpp"

namespace rukh::linalg::gpu {
namespace {

/// Moves kExtent x kDepth slabs of an operand of any layout to shared memory, where they are column-major.
template <class T, int kExtent, int kDepth, int kThreads>
class StagedOperand {
 public:
  static constexpr int kPitch = kExtent + 1;
  static constexpr int kSlab = kPitch * kDepth;

  RUKH_DEVICE explicit StagedOperand(Matrix<const T> matrix) : matrix_(matrix), extent_(matrix.rows) {}

  RUKH_DEVICE void read(Index first_term, int terms) {
#pragma unroll
    for (int n = 0; n < kShare; ++n) {
      const auto [i, k] = place(n);
      held_[n] = i < extent_ && k < terms ? matrix_.load(i, first_term + k) : T(0);
    }
  }

  RUKH_DEVICE void write(T* slab) const {
#pragma unroll
    for (int n = 0; n < kShare; ++n) slab[place(n).k * kPitch + place(n).i] = held_[n];
  }

 private:
  static constexpr int kShare = kExtent * kDepth / kThreads;
  static_assert(kShare * kThreads == kExtent * kDepth);

  struct Place {
    int i, k;
  };
  /// Neighbouring threads read neighbouring addresses.
  RUKH_DEVICE Place place(int n) const {
    const int index = thread_index() + n * kThreads;
    return matrix_.row_stride == 1 ? Place{index % kExtent, index / kExtent} : Place{index / kDepth, index % kDepth};
  }

  Matrix<const T> matrix_;
  int extent_;
  T held_[kShare];
};

template <class T, tuning::gpu::FmaShape kShape>
struct TiledGemm<T, kShape> {
  using Arguments = TiledProduct<T>;
  static constexpr int kDown = kShape.down, kAcross = kShape.across, kHeight = kShape.height, kWidth = kShape.width;
  static constexpr int kRows = kDown * kHeight, kCols = kAcross * kWidth, kDepth = 16;
  static constexpr int kThreads = kDown * kAcross, kResident = 512 / kThreads;
  using A = StagedOperand<T, kRows, kDepth, kThreads>;
  using B = StagedOperand<T, kCols, kDepth, kThreads>;
  static constexpr int kSharedBytes = (A::kSlab + B::kSlab) * sizeof(T);

  static void queue(Gpu& gpu, Index blocks, const TiledProduct<T>& product) {
    launch_batch<TiledGemm>(gpu, {blocks, kThreads, kSharedBytes}, product.c.count, product);
  }

  static RUKH_DEVICE void run(const TiledProduct<T>& product, Index problem) {
    const Tile<T, kRows, kCols> tile(product, problem);
    if (tile.outside_fill()) return;
    const int row = thread_index() % kDown, col = thread_index() / kDown;
    T sums[kHeight][kWidth] = {};

    if (const Index depth = tile.depth(); depth > 0) {
      T* const a_slab = static_cast<T*>(shared_memory());
      T* const b_slab = a_slab + A::kSlab;
      A a(tile.a());
      B b(tile.b());
      // Each round reads one pair of slabs and multiplies the pair before it.
      for (Index first = 0;; first += kDepth) {
        a.read(first, at_most(kDepth, depth - first));
        b.read(first, at_most(kDepth, depth - first));
        if (first > 0) multiply(a_slab + row, b_slab + col, sums);
        if (first >= depth) break;
        sync_block();
        a.write(a_slab);
        b.write(b_slab);
        sync_block();
      }
    }
    tile.template update<kHeight, kDown, kWidth, 1>(
        row, col, [](int j) { return j * kAcross; }, [&](int i, int j) { return sums[i][j]; });
  }

  static RUKH_DEVICE void multiply(const T* a, const T* b, T (&sums)[kHeight][kWidth]) {
#pragma unroll 4
    for (int k = 0; k < kDepth; ++k)
#pragma unroll
      for (int j = 0; j < kWidth; ++j)
#pragma unroll
        for (int i = 0; i < kHeight; ++i)
          sums[i][j] = multiply_add(a[k * A::kPitch + i * kDown], b[k * B::kPitch + j * kAcross], sums[i][j]);
  }
};

}  // namespace

RUKH_PROVIDE(gemm);

}  // namespace rukh::linalg::gpu
