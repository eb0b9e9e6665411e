// Hopper's gemm kernel, on the fp64 matrix instructions. They are as fast as its fp32 multiply-adds and need far fewer
// operand reads, so single precision uses them too: its operands widen exactly, and its sums are rounded at the end.
//
// Slabs of A and B flow through a ring of stages in shared memory, by asynchronous copies. A warp reads the fragments
// of its next step while the matrix unit works on this one, across the end of a slab too.
#include "libs/dense/gpu/hopper/instructions.hpp"
#include "libs/dense/gpu/portable/gemm.hpp"

namespace rukh::linalg::gpu {
namespace {

using tuning::gpu::MmaShape;

/// How a kExtent x kDepth slab of an operand lies in shared memory. It keeps the operand's layout: it consists of lines
/// that run along the sum if kAlong, and otherwise across it. Their padding spreads a fragment over all banks.
template <class T, int kExtent, int kDepth, bool kAlong>
struct Slab {
  static constexpr int kLength = kAlong ? kDepth : kExtent, kLines = kAlong ? kExtent : kDepth;
  static constexpr int kPitch = kLength + (kAlong ? 4 : 32 / sizeof(T));
  static constexpr int kSize = kPitch * kLines;

  static constexpr int offset(int i, int k) { return kAlong ? i * kPitch + k : k * kPitch + i; }
  static constexpr Index line_bytes(Matrix<const T> a) { return (kAlong ? a.row_stride : a.col_stride) * sizeof(T); }

  /// Whether `a` can be fetched 16 bytes at a time.
  static RUKH_DEVICE bool aligned(Matrix<const T> a) {
    return (reinterpret_cast<std::uintptr_t>(a.data) | line_bytes(a) | (kAlong ? 0 : a.rows * sizeof(T))) % 16 == 0;
  }

  /// Starts to fetch the columns that follow the whole slabs of `a`, and zeros after them.
  template <int kThreads>
  static RUKH_DEVICE void fetch_remainder(T* slab, Matrix<const T> a) {
    const int terms = a.cols % kDepth;
    const T* const first = &a(0, a.cols - terms);
#pragma unroll 1
    for (unsigned n = thread_index(); n < kExtent * kDepth; n += kThreads) {
      const int line = n / kLength, place = n % kLength, i = kAlong ? line : place, k = kAlong ? place : line;
      fetch_element(slab + offset(i, k), first + line * (kAlong ? a.row_stride : a.col_stride) + place,
                    i < a.rows && k < terms);
    }
  }

  /// Fetches the whole slabs of an operand in turn, kBytes at a time and without a branch. Rows that the operand lacks
  /// keep whatever the slab held: their sums are never stored.
  template <int kThreads, int kBytes>
  class Stream {
   public:
    RUKH_DEVICE explicit Stream(Matrix<const T> a) : stride_(line_bytes(a)) {
      const int line = unsigned(thread_index()) / kAtOnce, byte = unsigned(thread_index()) % kAtOnce * kBytes;
      from_ = reinterpret_cast<const char*>(a.data) + line * stride_ + byte;
      to_ = line * kPitch * sizeof(T) + byte;
      room_ = kAlong ? a.rows - line : a.rows * sizeof(T) - byte;
    }

    RUKH_DEVICE void fetch_next(T* slab, bool wanted) {
      const int room = wanted ? room_ : 0;
      const char* from = from_;
#pragma unroll
      for (int line = 0; line < kLines; line += kLinesAtOnce, from += kLinesAtOnce * stride_)
#pragma unroll
        for (int byte = 0; byte < kPerLine * kBytes; byte += kAtOnce * kBytes)
          fetch<kBytes>(reinterpret_cast<char*>(slab + line * kPitch) + to_ + byte, from + byte,
                        (kAlong ? line : byte) < room);
      from_ = kAlong ? from_ + kDepth * sizeof(T) : from;
    }

   private:
    static constexpr int kPerLine = kLength * sizeof(T) / kBytes, kAtOnce = std::min(kPerLine, kThreads);
    static constexpr int kLinesAtOnce = kThreads / kAtOnce;
    static_assert(kLines % kLinesAtOnce == 0);

    Index stride_;
    const char* from_;
    int to_;
    int room_;  ///< the lines, or bytes of a line, that the operand has from this thread's first on
  };
};

template <class T, MmaShape kShape, bool kAlongA, bool kAlongB>
struct MmaKernel {
  using Arguments = TiledProduct<T>;
  static constexpr int kRows = kShape.down * kShape.height, kCols = kShape.across * kShape.width;
  static constexpr int kThreads = 32 * kShape.down * kShape.across, kResident = kShape.resident;
  static constexpr int kDepth = kShape.depth, kStages = kShape.stages;
  static constexpr int kSteps = kDepth / 4, kParts = kIsComplex<T> ? 2 : 1;
  static constexpr int kHigh = kShape.height / 16, kWide = kShape.width / 8;  // in matrix instructions
  using A = Slab<T, kRows, kDepth, kAlongA>;
  using B = Slab<T, kCols, kDepth, kAlongB>;
  static constexpr int kStage = A::kSize + B::kSize;
  static_assert(kSteps % 2 == 0 && kResident * kStages * kStage * sizeof(T) <= tuning::gpu::Hopper::kSharedBytes);

  using Sums = double[kHigh][kWide][kParts][4];
  struct alignas(sizeof(T)) Element {
    T value;
  };
  struct Fragments {
    T a[2 * kHigh], b[kWide];
  };

  static RUKH_DEVICE void read(const T* a, const T* b, int step, Fragments& fragments) {
    const auto at = [](const T* element) { return reinterpret_cast<const Element*>(element)->value; };
#pragma unroll
    for (int j = 0; j < kWide; ++j) fragments.b[j] = at(b + B::offset(8 * j, 4 * step));
#pragma unroll
    for (int i = 0; i < 2 * kHigh; ++i) fragments.a[i] = at(a + A::offset(8 * i, 4 * step));
  }

  /// The imaginary part, negated on condition by an integer instruction, which leaves the fp64 unit free.
  static RUKH_DEVICE double signed_imag(T x, bool negate) {
    return __builtin_bit_cast(double, __builtin_bit_cast(std::uint64_t, double{imag(x)}) ^ std::uint64_t{negate} << 63);
  }

  static RUKH_DEVICE void multiply(const TiledProduct<T>& product, const Fragments& fragments, Sums& sums) {
#pragma unroll
    for (int i = 0; i < kHigh; ++i) {
      const T a_0 = fragments.a[2 * i], a_1 = fragments.a[2 * i + 1];
#pragma unroll
      for (int j = 0; j < kWide; ++j) {
        mma(sums[i][j][0], real(a_0), real(a_1), real(fragments.b[j]));
        if constexpr (kIsComplex<T>)
          mma(sums[i][j][1], real(a_0), real(a_1), signed_imag(fragments.b[j], product.b.conjugate));
      }
      if constexpr (kIsComplex<T>) {
        const double im_0 = signed_imag(a_0, product.a.conjugate), im_1 = signed_imag(a_1, product.a.conjugate);
#pragma unroll
        for (int j = 0; j < kWide; ++j) {
          mma(sums[i][j][0], im_0, im_1, signed_imag(fragments.b[j], !product.b.conjugate));
          mma(sums[i][j][1], im_0, im_1, real(fragments.b[j]));
        }
      }
    }
  }

  /// Adds up the tile's products. The slab that is not whole goes first, so that the loop need not know of it.
  template <int kBytes>
  static RUKH_DEVICE void accumulate(const TiledProduct<T>& product, Matrix<const T> a, Matrix<const T> b, int row,
                                     int col, Sums& sums) {
    T* const ring = static_cast<T*>(shared_memory());
    typename A::template Stream<kThreads, kBytes> a_stream(a);
    typename B::template Stream<kThreads, kBytes> b_stream(b);
    int unsummed = ceil_div(a.cols, kDepth);
#pragma unroll 1
    for (int stage = 0; stage < kStages - 1; ++stage) {
      if (stage == 0 && a.cols % kDepth != 0) {
        A::template fetch_remainder<kThreads>(ring, a);
        B::template fetch_remainder<kThreads>(ring + A::kSize, b);
      } else if (stage < unsummed) {
        a_stream.fetch_next(ring + stage * kStage, true);
        b_stream.fetch_next(ring + stage * kStage + A::kSize, true);
      }
      close_fetch_group();
    }

    const T* const my_a = ring + A::offset(row, lane_index() % 4);
    const T* const my_b = ring + A::kSize + B::offset(col, lane_index() % 4);
    Fragments fragments[2];
    await_fetch_groups<kStages - 2>();
    sync_block();
    read(my_a, my_b, 0, fragments[0]);
    int current = 0, spent = (kStages - 1) * kStage;
#pragma unroll 1
    for (; unsummed > 0; --unsummed) {
#pragma unroll
      for (int step = 0; step < kSteps; ++step) {
        if (step == kSteps - 1) {
          close_fetch_group();
          await_fetch_groups<kStages - 2>();
          sync_block();
          spent = current;
          current = current == (kStages - 1) * kStage ? 0 : current + kStage;
        }
        read(my_a + current, my_b + current, (step + 1) % kSteps, fragments[(step + 1) % 2]);
        if (step == 0) a_stream.fetch_next(ring + spent, unsummed >= kStages);
        if (step == (kSteps > 2 ? 1 : 0)) b_stream.fetch_next(ring + spent + A::kSize, unsummed >= kStages);
        multiply(product, fragments[step % 2], sums);
      }
    }
  }

  static RUKH_DEVICE void run(const TiledProduct<T>& product, Index problem) {
    const Tile<T, kRows, kCols> tile(product, problem);
    if (tile.outside_fill()) return;
    const int group = lane_index() / 4, member = lane_index() % 4;
    const int row = warp_index() % kShape.down * kShape.height + group;
    const int first_col = warp_index() / kShape.down * kShape.width;
    Sums sums = {};
    if (tile.depth() > 0) {
      const Matrix<const T> a = tile.a(), b = tile.b();
      if (product.beta.get() != T(0)) prefetch_c(tile);
      if (A::aligned(a) && B::aligned(b))
        accumulate<16>(product, a, b, row, first_col + group, sums);
      else
        accumulate<sizeof(Real<T>)>(product, a, b, row, first_col + group, sums);
    }

    tile.template update<2 * kHigh, 8, 2 * kWide, kHigh * kParts <= 2 && kWide % 2 == 0 ? 4 : 2>(
        row, first_col + 2 * member, [](int j) { return j / 2 * 8 + j % 2; },
        [&](int i, int j) {
          const auto part = [&](int p) { return static_cast<Real<T>>(sums[i / 2][j / 2][p][i % 2 * 2 + j % 2]); };
          if constexpr (kIsComplex<T>)
            return T(part(0), part(1));
          else
            return part(0);
        });
  }

  static RUKH_DEVICE void prefetch_c(const Tile<T, kRows, kCols>& tile) {
    constexpr int kStep = 128 / sizeof(T), kPerColumn = ceil_div(kRows, kStep);
#pragma unroll 1
    for (int n = thread_index(); n < kPerColumn * tile.cols(); n += kThreads)
      if (n % kPerColumn * kStep < tile.rows()) prefetch_to_l2(tile.c(n % kPerColumn * kStep, n / kPerColumn));
  }
};

/// The kernels of one shape, for the four layouts of the operands.
template <class T, MmaShape kShape>
struct TiledGemm<T, kShape> {
  static constexpr int kRows = kShape.down * kShape.height, kCols = kShape.across * kShape.width;
  static constexpr int kDepth = kShape.depth, kResident = kShape.resident;

  template <bool kAlongA, bool kAlongB>
  static void queue_layout(Gpu& gpu, Index blocks, const TiledProduct<T>& product) {
    using Kernel = MmaKernel<T, kShape, kAlongA, kAlongB>;
    launch_batch<Kernel>(gpu, {blocks, Kernel::kThreads, Kernel::kStages * Kernel::kStage * sizeof(T)}, product.c.count,
                         product);
  }

  static void queue(Gpu& gpu, Index blocks, const TiledProduct<T>& product) {
    const bool along_a = product.a.row_stride != 1, along_b = product.b.row_stride != 1;
    (along_a ? (along_b ? queue_layout<true, true> : queue_layout<true, false>)
             : (along_b ? queue_layout<false, true> : queue_layout<false, false>))(gpu, blocks, product);
  }
};

}  // namespace

RUKH_PROVIDE(gemm);

}  // namespace rukh::linalg::gpu
