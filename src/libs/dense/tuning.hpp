// The tuning table: the block sizes and thresholds of the dense libraries, by routine and by device.
//
// Any of these may change for speed. Most also decide the order of a sum, and so the last bits of results. What is
// fixed by the way in which a kernel is written, such as its threads, stands beside that kernel. The base lies
// below this table, and keeps the few numbers by which it groups a batch and wakes threads.
#pragma once

#include <algorithm>
#include <array>
#include <limits>

#include "libs/base/device.hpp"

namespace rukh::linalg::tuning {

inline constexpr Index kKiB = 1024, kMiB = 1024 * kKiB, kNever = std::numeric_limits<Index>::max();

/// A number that depends on the device. This is how an algorithm fits a device without naming it.
struct ByDevice {
  Index cpu, gpu;

  Index operator()(const Device& device) const { return device.gpu() ? gpu : cpu; }
};

// clang-format off

// BLAS's algorithms
inline constexpr Index kSymmBlock = 1024;       ///< the largest symmetric block that is written out whole for gemm
inline constexpr Index kTrmmBlock = 512;        ///< and triangular one, in which half of the work is on zeros
inline constexpr Index kTrmmBatchBlock = 256;   ///< the same where all the blocks of a triangle make one batch
inline constexpr Index kNarrowTile = 1024;      ///< the order of the tiles that are widened to float for gemm
inline constexpr ByDevice kWidenedBytes{48 * kKiB, 4 * kMiB};  ///< and the least size of one in syrk_ex

// LAPACK's algorithms
inline constexpr Index kCholeskyLeaf = 160;     ///< the order at which potrf stops halving,
inline constexpr Index kCholeskyGrain = 32;     ///< which it does at a multiple of this
inline constexpr Index kCondenseRest = 64;      ///< as in ROCm, so many last columns are reduced without panels
inline constexpr Index kSvdQrRatio = 2;         ///< an SVD begins with QR from so many rows for each column,
inline constexpr Index kSvdQrRows = 64;         ///< if there are more rows than this
inline constexpr Index kFewVectorsFrom = 16;    ///< the order from which inverse iteration may find a few vectors
inline constexpr Index kJacobiDividesFrom = 16; ///< as in ROCm, syevdj divides a matrix from this order on
inline constexpr Index kJacobiAmpleSweeps = 15; ///< with fewer, the caller may mean to stop Jacobi's method early
inline constexpr Index kLeastInLanes = 5;       ///< the smallest batch that is sure to be solved side by side
inline constexpr Index kMostLaneOrder = 48;     ///< and the largest order
inline constexpr Index kUnsharedPassBytes = 4 * kMiB;  ///< one light pass over less stays on one core
inline constexpr Index kQrWhole = 64;           ///< a QR of up to so many rows and columns is one panel,
inline constexpr Index kQrFlatRows = 4;         ///< and so is any of up to so many rows
inline constexpr Index kQrTreeLeaf = 32;        ///< the columns of a panel that a tree factors,
inline constexpr Index kQrTreeBlockBytes = 16 * kKiB;  ///< and how much of each a leaf of the tree has
inline constexpr Index kQrFew = 2;              ///< the largest batch that counts as few problems
inline constexpr Index kQrBlockedColumns = 128; ///< with more columns, panels are as wide as a block of reflectors
inline constexpr Index kReflectorBlocks[] = {32, 64, 128};  ///< narrow, middle and wide blocks of reflectors
//                                            CPU    GPU
inline constexpr ByDevice kLuWorkspaceFrom   {64,     kNever}; ///< the order from which the LU of gesv gains by workspace
inline constexpr ByDevice kTrtriBlock        {32,     128}; ///< the largest triangle that is inverted by one trsm,
inline constexpr ByDevice kLauumBlock        {64,     1024};///< and whose L^H L is one gemm
inline constexpr ByDevice kLdlPanel          {32,     64};  ///< sytrf's columns between two updates,
inline constexpr ByDevice kLdlRest           {96,     0};   ///< but so many last ones go together,
inline constexpr ByDevice kCondensePanel     {16,     32};  ///< and the columns between those of sytrd and gebrd
inline constexpr ByDevice kSubstitutedColumns{8,      2};   ///< for more, sytrs rearranges the factor for trsm,
inline constexpr ByDevice kDividedColumns    {128,    1};   ///< and a thread divides so many by a block of D together
inline constexpr ByDevice kTurnedRows        {16,     0};   ///< sytrs transposes a wider B of up to so many rows
inline constexpr ByDevice kDirectColumnBytes {8192,   0};   ///< reflectors are applied without gemm to such columns,
inline constexpr ByDevice kDirectColumns     {128,    0};   ///< and to so few, which are copied if they must be
inline constexpr ByDevice kReflectsViews     {1,      0};   ///< whether columns may then run backwards, and V be any view
inline constexpr ByDevice kDirectRows        {256,    0};   ///< a row-major operand may have so many rows,
inline constexpr ByDevice kDirectRowBytes    {32,     0};   ///< of at least this length
inline constexpr ByDevice kQrLeaf            {128,    32};  ///< the columns of QR's panel step
inline constexpr ByDevice kQrLeafOfFew       {0,      128}; ///< more are free while a GPU has a block for each
inline constexpr ByDevice kQrStripColumns    {kNever, 512}; ///< and the most where it has only kQrFlatRows rows
inline constexpr ByDevice kQrTreeRows        {kNever, 16384};  ///< a lone panel of so many rows is factored by a tree
inline constexpr ByDevice kMiddleBlocksFrom  {192,    0};   ///< the breadth of an operand that repays middle blocks,
inline constexpr ByDevice kWideBlocksFrom    {768,    256}; ///< and wide ones
inline constexpr ByDevice kMostIterated      {40,     2};   ///< larger values-only problems go to Laguerre's iteration,
inline constexpr ByDevice kMostIteratedForFew{16,     2};   ///< and so do these if only a quarter of the values are wanted
inline constexpr ByDevice kRowsPerFewVector  {8,      kNever}; ///< the order for each vector, for inverse iteration
inline constexpr ByDevice kJacobiYieldsFrom  {4,      24};  ///< from this order, Jacobi takes only graded matrices,
inline constexpr ByDevice kJacobiInLanesTo   {48,     32};  ///< but for real batches up to this
inline constexpr ByDevice kJacobiYieldsRows  {64,     256}; ///< and in an SVD from so many rows at any order
inline constexpr ByDevice kInverseIterations {8,      256}; ///< the vectors that stein works on at once

// clang-format on

/// Whether the CPU may give each of these matrices a lane of its vectors.
template <class T>
constexpr bool fits_lanes(Matrices<T> a) {
  return !kIsComplex<T> && std::max(a.rows, a.cols) <= kMostLaneOrder;
}

// clang-format off

namespace cpu {

/// An instruction set's register tiles. Columns count reals: a complex column takes two accumulators.
struct Tiles {
  int tile_vectors, tile_cols;    ///< gemm's register tile
  int solve_vectors, solve_rows;  ///< trsm's: vectors of right-hand sides, and unknowns
  int leaf_cols;                  ///< LU's unblocked panel
  Index depth32, depth64;         ///< gemm's run of k, for 32-bit and 64-bit reals
};
inline constexpr Tiles kTiles[] = {{2, 4,  2, 4,  8,  384, 256},   // x86-64-v2
                                   {2, 6,  3, 4,  8,  384, 256},   // x86-64-v3
                                   {3, 8,  3, 8,  8,  512, 384}};  // x86-64-v4

// Steps
inline constexpr double kCyclesToStart = 16;          ///< a light team, which must find its operands
inline constexpr Index kSharesPerThread = 4;          ///< of an element-wise step, to even out the threads' loads

// Vectors
inline constexpr Index kWidenedAloneBytes = 512 * kKiB;  ///< one thread widens so much for its own use
inline constexpr Index kVectorGrainBytes = 4 * kKiB;  ///< threads share a copy or an axpy in multiples of this
inline constexpr double kBytesPerCycle = 8;           ///< from memory to one core
inline constexpr double kCachedBytesPerCycle = 20;    ///< and from the outer caches
inline constexpr Index kSumRunBytes = 16 * kKiB;      ///< of a vector that a kernel sums at once
inline constexpr Index kStreamedCopyBytes = 16 * kMiB;///< a larger copy is stored past the caches
inline constexpr Index kSumRun = 2048;                ///< terms of a reduction that are added one after the other
inline constexpr Index kSumJob = 1 << 16;             ///< and in one job

// Matrices by vectors
inline constexpr Index kGemvJobBytes = 128 * kKiB;    ///< of A in a job,
inline constexpr Index kGemvLeastColumns = 32;        ///< which has at least so many columns of a transposed A
inline constexpr Index kGemvParts = 16;               ///< the most partial sums of an element
inline constexpr Index kGemvStrip = 32;               ///< the columns that are dealt to a part together
inline constexpr Index kGemvRunBytes = 64 * kKiB;     ///< of x or y, which stay in the cache during a pass
inline constexpr Index kNarrowDiagonals[] = {12, 8};  ///< a product takes so many one by one: of floats, and of doubles
inline constexpr Index kNarrowBand = 7;               ///< a solve with so few reals in a row needs no vectors
inline constexpr Index kTrsvShareBytes = 256 * kKiB;  ///< trsv halves a triangle whose corner is larger than this
inline constexpr double kCyclesToSolve = 16;          ///< for one unknown, whose division the next must wait for
inline constexpr Index kTeamStrip = 16;               ///< the same three for the products inside a step: columns,
inline constexpr Index kTeamPartElements = 1 << 15;   ///< elements for each part,
inline constexpr Index kTeamParts = 8;                ///< and parts

// gemm
inline constexpr Index kUnpackedBytes = 64 * kKiB;    ///< an operand of this span is read where it lies,
inline constexpr Index kUnpackedTilesOfA = 2;         ///< as is A if C is only so many tiles wide;
inline constexpr Index kUnpackedTilesOfB = 16;        ///< B is packed if C is higher than so many
inline constexpr Index kPanelBytes = 6 * kMiB;        ///< of a packed panel of B
inline constexpr Index kMostBlockRows = 1024;         ///< of a packed block of A
inline constexpr Index kThinVectors = 6;              ///< a C is thin up to so many vectors across,
inline constexpr Index kThinFromBytes = 256 * kKiB;   ///< if its long operand is larger than this
inline constexpr Index kStreamedBlockBytes = 96 * kKiB;  ///< of the long operand at a time, where k is contiguous;
inline constexpr Index kStreamedStretchBytes = 4 * kKiB; ///< otherwise of each of
inline constexpr Index kStreamedRun = 24;                ///< so many columns
inline constexpr Index kStreamedJobLength = 512;      ///< a job takes at least so much of it, unless threads would idle
inline constexpr double kUnsharedCycles = 3e7;        ///< threads with less work than this each pack for themselves
inline constexpr Index kSlicedBytes = 256 * kKiB;     ///< of the largest C whose k is sliced
inline constexpr Index kShortestSlice = 1024, kMostSlices = 64, kAllSlicesBytes = 8 * kMiB;
inline constexpr Index kMostDotsAcross = 24;          ///< a C that is wider and higher is never done by dot products,
inline constexpr Index kDotsRunBytes = 8 * kKiB;      ///< which take so much of each row at a time
inline constexpr Index kTinyOrder = 24;               ///< a product with no larger size goes straight to the kernels
inline constexpr Index kPrefetchedBytes = 16 * kKiB;  ///< the next problem of a batch is fetched if it is this small,
inline constexpr Index kFollowingBytes = 1 * kKiB;    ///< and lies further away than this
inline constexpr Index kNarrowLeastColumns = 64, kNarrowMostColumns = 1024;  ///< of a job on 16-bit or 8-bit numbers

// Triangles
inline constexpr Index kFewColumns = 3;               ///< level 2 may take so many columns of B, one by one
inline constexpr Index kSymmCopyBytes = 256 * kKiB;   ///< of a symmetric matrix that is written out whole
inline constexpr Index kSymmScalarElements = 128;     ///< a smaller one is written out without vectors
inline constexpr Index kWideSymm = 4;                 ///< threads share that copy if B has so many columns for each row
inline constexpr Index kThinSymmRows = 32;            ///< the least block of rows, where B has few columns
inline constexpr Index kSyr2kCopyBytes = 1 * kMiB;    ///< of what syr2k copies to make one product of its two:
inline constexpr Index kMirroredOrder = 12;           ///< a whole square, up to this order plus 2 k,
inline constexpr Index kSideBySideTerms = 24;         ///< or else both operands, up to this k
inline constexpr Index kTriangleGrain = 16;           ///< triangles are halved at a multiple of this
inline constexpr Index kTriangleOfFewColumns = 32;    ///< the largest that a kernel takes whole for a narrow B
inline constexpr Index kCompactedBytes = 32 * kKiB;   ///< a triangle of a larger span is copied for a wide B
inline constexpr Index kCachedRightBytes = 128 * kKiB;///< a larger B is fetched ahead, a few strips at a time,
inline constexpr Index kFetchedRightBytes = 8 * kKiB; ///< and at least so much
inline constexpr Index kWideRightColumns = 96;        ///< threads may cut such a B into columns, once for all the steps,
inline constexpr Index kOwnRightColumns = 40;         ///< if each gets so many
inline constexpr Index kOrderByRows = 3;              ///< so few rows of a wide B are combined as whole vectors,
inline constexpr Index kRowStretchBytes = 4 * kKiB;   ///< so much of each at a time
inline constexpr Index kOrderInPlace = 16;            ///< so many rows of B may be worked on where they lie

// Batches that are taken abreast
inline constexpr Index kAbreastBytes = 96 * kKiB;     ///< of the operands that the lanes hold
inline constexpr double kAbreastElements = 56;        ///< of a rectangle that meets a vector, or of an update by one
inline constexpr double kAbreastHeight = 10;          ///< the mean column of a band or a triangle,
inline constexpr double kAbreastHeightOfMany = 3;     ///< and of one that meets more than a few columns;
inline constexpr double kAbreastOfFloats = 1.5, kAbreastOfSolves = 1.8;  ///< and factors for both
inline constexpr double kAbreastTerms = 96;           ///< of gemm, or four times as many with a transposed A,
inline constexpr double kAbreastTriangleTerms = 4000; ///< and of a product for a triangle, or a third as many of two,
inline constexpr Index kAbreastRowBytes = 768;        ///< if the rows of A are no longer, or half of that if contiguous

// LAPACK's steps
inline constexpr Index kShortLoop = 4;                ///< a shorter loop does not repay the choice of an instruction set
inline constexpr Index kPlainRealOrder = 8;           ///< up to this order, steps run in plain loops,
inline constexpr Index kPlainComplexOrder = 6;        ///< and up to this on complex numbers
inline constexpr Index kPlainColumns = 16;            ///< so does getrs for up to so many right-hand sides,
inline constexpr Index kOrderForAnyColumns = 3;       ///< or for any number up to this order,
inline constexpr Index kPlainCopy = 64;               ///< and so does a copy of up to so many elements
inline constexpr Index kCachedProductColumns = 64;    ///< a product keeps its sums in registers for so many columns,
inline constexpr Index kCachedProductBytes = 128 * kKiB;  ///< of a matrix of up to this size
inline constexpr Index kTeamSumsBytes = 4 * kMiB;     ///< of the sums of all the parts of a product
inline constexpr Index kShortestTransposedBytes = 32; ///< a matrix is not copied along a shorter side
inline constexpr Index kLongRunBytes = 2 * kKiB;      ///< a shorter run does not repay the C library's copy
inline constexpr Index kTransposedRows = 64;          ///< a transposing copy takes so many rows and columns at a time,
inline constexpr Index kTransposedStrip = 8;          ///< but so many columns of a triangle
inline constexpr Index kCholeskyInLanesTo = 32;       ///< the order up to which a batch is faster side by side
inline constexpr Index kInvertedInLanesTo = 20;       ///< the same for inverses
inline constexpr Index kInvertedWhole = 128;          ///< the order up to which an inverse is one kernel
inline constexpr Index kWholeHermitianBytes = 36 * kKiB;  ///< of a matrix that sytrd writes out whole
inline constexpr Index kSwappedRunBytes = 2 * kKiB;   ///< threads share contiguous rows that are swapped by so much
inline constexpr Index kSparseMixFrom = 64;           ///< divide and conquer looks for zeros in a mix of so many rows:
inline constexpr Index kSparseMixElements = 4;        ///< a column with up to so many elements is sparse,
inline constexpr Index kSparseMixShare = 4;           ///< and one in so many must be
inline constexpr Index kMixTileBytes = 4 * kMiB, kMostMixTile = 512;  ///< of the rest, for one gemm
inline constexpr double kCyclesToReflect = 100;       ///< for a reflector, however short
inline constexpr Index kPlainReflections = 512;       ///< of a real element by a reflector, that plain loops take
inline constexpr Index kShortColumnBytes = 128;       ///< the lanes run across such columns, if the rows are no shorter,
inline constexpr Index kShortColumnRows = 64;         ///< and across such columns
inline constexpr Index kTransposingReflectors = 8;    ///< for so many reflectors
inline constexpr Index kRowsReflectedInPlace = 8;     ///< so many contiguous rows are not copied for that
inline constexpr Index kBlocksReflectedInPlace = 3;   ///< nor are any for so few blocks of reflectors
inline constexpr Index kFactoredAcrossRows = 32;      ///< a complex QR of up to so many rows is done that way
inline constexpr Index kSliverPartBytes = 16 * kKiB;  ///< threads share QR's narrowest columns in multiples of this
inline constexpr Index kFormedInPlaceColumns = 128;   ///< a Q of up to so many columns is formed where it lies,
inline constexpr Index kFormedTogether = 32;          ///< by blocks of so many
inline constexpr Index kLeastReflections = 16;        ///< of a column by a reflector, that repay making blocks
inline constexpr Index kTallReflectorBytes = 64 * kKiB;   ///< a longer reflector is applied by stretches
inline constexpr Index kReflectorStretchBytes = 4 * kKiB; ///< of this length,
inline constexpr Index kReflectorParts = 32;              ///< which make at most so many partial sums
inline constexpr Index kReflectorRunBytes = 192 * kKiB;   ///< of the shorter ones that are applied in one pass,
inline constexpr Index kReflectedSlabBytes = 12 * kKiB;   ///< and of the columns that go through them together

// LU
struct LuPanel {
  Index most_steps, width;  ///< a complex step counts twice, and a width of 0 factors the matrix whole
};
inline constexpr LuPanel kLuPanels[] = {{192, 0}, {640, 72}, {1024, 96}, {3072, 192}, {kNever, 240}};
inline constexpr Index kLuJobColumns = 1024;          ///< the most in one job of an update
inline constexpr Index kLuSmallBytes = 512 * kKiB;    ///< of a matrix that one kernel factors
inline constexpr Index kLuGroupBytes = 96 * kKiB;     ///< of the matrices that share the lanes of the vectors

}  // namespace cpu

namespace gpu {

// Steps
inline constexpr Index kBusyThreads = 1 << 18;        ///< so many fill a GPU, and with more elements each takes several,
inline constexpr Index kElementsPerThread = 4;        ///< up to so many, which share the cost of finding the operands
inline constexpr Index kSumBlocks = 4096;             ///< a reduction's blocks: enough to fill any GPU several times
inline constexpr Index kSumTermsPerThread = 16;       ///< the least, where several blocks share a sum
inline constexpr Index kGridBreadth = 1 << 15;        ///< a barrier between blocks takes as long as so many elements
inline constexpr Index kGridScanBreadth = 1 << 13;    ///< but a step that only scans a matrix has few of them,
inline constexpr Index kGridMergeFrom = 36;           ///< and a merge of this order has a root for each of many warps
inline constexpr Index kManyTeams = 256;              ///< more teams than this get smaller blocks

// Matrices by vectors
inline constexpr Index kGemvBlocks = 2048;            ///< enough to fill any GPU
inline constexpr Index kGemvThreads = 1 << 16;        ///< columns get as many lanes each as make up so many
inline constexpr Index kGemvLongColumn = 4096;        ///< but a whole block goes down such a column
inline constexpr Index kGemvTermsPerLane = 64;        ///< the least, where several blocks share an element
inline constexpr Index kGemvMostParts = 512;          ///< and the most blocks that do
inline constexpr Index kSymvOnceBytes = 20 * kMiB;    ///< larger symmetric matrices are read only once,
inline constexpr Index kSymvOnceHeight = 512;         ///< if they are so high,
inline constexpr Index kSymvNarrowBand = 16;          ///< and a band of fewer diagonals is two gemvs

// Triangles
inline constexpr Index kSolvedByColumnsFrom = 64;     ///< trsm of more rows is a trsv for each column,
inline constexpr Index kSolvedByColumnsBytes = 256 * kKiB;  ///< if B has one column or is no larger than this,
inline constexpr Index kMultipliedByColumns = 4;      ///< and trmm of so few columns is a gemv for each,
inline constexpr Index kMostMultipliedByColumns = 64; ///< as is one of up to so many
inline constexpr Index kMultipliedByColumnsBytes = 16 * kMiB;  ///< that read no more than this of A in all
inline constexpr Index kThreadSweepColumns = 2048;    ///< so many columns of tiny triangles get a thread each

// Cholesky, and LU without pivots
template <class T>
inline constexpr int kUnpivotedWidth = sizeof(T) == 16 ? 32 : 64;  ///< the columns of a panel,
inline constexpr Index kUnpivotedBlock = 256;         ///< and of the block that is factored beside an update,
inline constexpr Index kUnpivotedCachedBytes = 8 * kMiB;    ///< while more than this is left of the matrix
inline constexpr Index kUnpivotedFew = 32;            ///< LU takes that way for so many problems,
inline constexpr Index kUnpivotedFrom = 32;           ///< of more rows or columns than this
inline constexpr Index kSmallCholeskyCount = 192;     ///< so many small matrices get a thread for each row

// Reflectors in shared memory
inline constexpr Index kChipTermsPerLane = 4;         ///< the least of a product
inline constexpr Index kLoneTridiagonalBytes = 64 * kKiB;   ///< sytrd of a larger matrix is shared among blocks,
inline constexpr Index kTridiagonalColumns = 8;       ///< which get so many columns each if there are enough
inline constexpr Index kLoneReflectionsBytes = 160 * kKiB;  ///< likewise gebrd and QR,
inline constexpr Index kSpreadReflectionsBytes = 24 * kKiB; ///< with so much for each
inline constexpr Index kChipQrColumns = 512;          ///< the most of a QR panel there
inline constexpr Index kSmallQrBytes = 40 * kKiB;     ///< a part of a warp factors a matrix up to this size
inline constexpr Index kSmallQrCount = 512;           ///< in a batch of so many,
inline constexpr Index kTinyQrBytes = 1 * kKiB;       ///< or this in any batch,
inline constexpr Index kSmallQrElementsPerLane = 16;  ///< with a lane for so many elements,
inline constexpr Index kSmallQrBlockBytes = 16 * kKiB;///< and with so much in a block
inline constexpr Index kReflectedRowsInWarps = 1 << 19;     ///< a warp takes each column through all reflectors up to so
                                                      ///< many rows in all, counting those that fill its registers
inline constexpr Index kTallQrRows = 256;             ///< higher QR panels are factored in registers,
inline constexpr Index kTallQrFew = 4;                ///< and so are those in a batch of up to so many
inline constexpr Index kLoneQrBytes = 96 * kKiB;      ///< that are larger than this

// Eigenvalues
inline constexpr Index kMultisectionThreads = 1 << 15;///< eigenvalues get as many lanes each as make up so many
inline constexpr Index kLargeTridiagonal = 32;        ///< higher panels of sytrd have a kernel with fewer barriers

// clang-format on

// The two tiers of kernels for gemm, trsm and LU

/// Sizes for which a kernel is compiled, in rising order. A problem goes to the first that holds it.
template <int... kSize>
struct Sizes {
  static constexpr int kLargest = std::max({kSize...});
};

/// A gemm tile on multiply-adds: `down` x `across` threads, each with `height` x `width` entries of C.
struct FmaShape {
  int down, across, height, width;
};

/// A gemm tile on the fp64 matrix instructions: `down` x `across` warps, each with `height` x `width` entries of C.
struct MmaShape {
  int down, across, height, width;
  int depth;     ///< the terms in a slab of A or B
  int stages;    ///< the slabs that a block has in shared memory
  int resident;  ///< the blocks that a multiprocessor holds
};

/// A gemm kernel, and what the model of gemm's time knows of it.
template <class Shape>
struct Tiling {
  Shape shape;
  double efficiency;  ///< the share of the peak rate that its main loop reaches
  int overhead;       ///< what it costs to start and finish a tile, counted in terms of the sum
};

/// The tier for any GPU.
struct Portable {
  /// The multiprocessors that work is cut for. It is not the device's number, so that all devices give the same bits.
  static constexpr Index kMultiprocessors = 64;
  /// The shared memory that a block may have.
  static constexpr std::size_t kSharedBytes = 48 << 10;

  /// gemm takes the tiling that its model finds fastest, and the first of equals.
  template <class T>
  static constexpr auto kGemmTilings = std::to_array<Tiling<FmaShape>>({
      {{16, 16, sizeof(T) == 16 ? 4 : 8, sizeof(T) == 4 ? 8 : 4}, 1, 16},
      {{32, 4, 2, 4}, 0.5, 16},
      {{8, 8, 2, 2}, 0.25, 16},
  });

  /// The rows that one kernel swaps or solves for. trsm halves a triangle until it is no larger than the last.
  using SweepOrders = Sizes<32, 64>;
  /// The orders of the matrices that LU factors in a warp's registers.
  template <class T>
  using WarpLuOrders = Sizes<8, 16>;
  /// Whether LU factors its next block on a second stream while it updates the rest.
  static constexpr bool kLuLooksAhead = false;
};

/// The same for the H100 and H200.
struct Hopper {
  static constexpr Index kMultiprocessors = 132;
  static constexpr std::size_t kSharedBytes = 227 << 10;

  template <class T>
  static constexpr auto kGemmTilings = std::to_array<Tiling<MmaShape>>({
      {{2, 4, kIsComplex<T> ? 32 : 64, 32, 128 / sizeof(T), 4, 1}, 1, 96},
      {{2, 2, kIsComplex<T> ? 16 : 32, 32, 128 / sizeof(T), 3, 3}, 0.91, 32},
      {{2, 2, 16, 16, 128 / sizeof(T), 4, 4}, 0.5, 32},
      {{4, 1, 32, 16, 128 / sizeof(T), 4, 2}, 0.5, 32},
      {{1, 4, 16, 32, 128 / sizeof(T), 4, 2}, 0.5, 32},
      {{1, 1, 16, 16, 16, 2, 10}, 0.25, 32},
  });

  using SweepOrders = Sizes<32, 64, 128>;
  template <class T>
  using WarpLuOrders = std::conditional_t<kIsComplex<T>, Sizes<8, 16, 32>, Sizes<8, 16, 24, 32>>;
  static constexpr bool kLuLooksAhead = true;
};

// gemm. Its model counts time in the multiply-adds of one multiprocessor.

/// The fewest terms in a slice, when a long sum is cut to fill the GPU.
inline constexpr Index kLeastSlice = 128;
/// The kernel that adds the slices takes this long to start, and reads this many bytes in each unit of time.
inline constexpr double kAddSlicesTime = 6e5, kAddSlicesBytes = 8;
/// Blocks that run together cover a band of this many rows of tiles, so that they share operands in the cache.
inline constexpr unsigned kGemmBandTiles = 12;

// Hopper's gemm for 16-bit floats and 8-bit integers.

/// The rows of its two tiles. It takes the one that its model finds faster.
inline constexpr int kNarrowTallTile = 256, kNarrowShortTile = 64;
/// In that model, a tile takes as long as if it had this many more rows,
inline constexpr int kNarrowTileOverhead = 64;
/// and this many more terms. A row of an operand that threads must gather counts so many times.
inline constexpr int kNarrowTileTerms = 256, kNarrowGatherCost = 3;
/// The time of the kernel that adds up the slices of a long sum.
inline constexpr double kNarrowAddTime = 2e5;
/// Blocks that run together cover a band of this many rows of the result.
inline constexpr unsigned kNarrowBandRows = 2048;

// LU of a matrix that one block holds in its shared memory.

/// The most rows of such a matrix; a multiple of 32.
inline constexpr int kBlockLuRows = 96;
/// A large batch gets smaller blocks, and so more at once, until their matrices fill this much of kSharedBytes.
inline constexpr int kBlockLuSharedPercent = 75;

// LU by blocks of columns.

/// The columns of a block, and of a block in a matrix with at least kWideLuFrom rows and columns.
inline constexpr Index kLuBlock = 128, kWideLuBlock = 256, kWideLuFrom = 4096;
/// A tier that looks ahead does so in a matrix of more blocks than this.
inline constexpr Index kLookAheadBlocks = 3;
/// A block is factored by inner blocks of this many panels, and those by panels.
inline constexpr Index kPanelsPerInnerBlock = 4;
/// The columns of a panel that is factored in device memory.
template <class T>
inline constexpr int kStreamedPanelWidth = sizeof(T) == 16 ? 8 : 16;
/// It has half as many if it would be larger than this, and a block for each kStreamedPanelRows rows.
inline constexpr Index kStreamedPanelBytes = 32 * kMiB, kStreamedPanelRows = 1024;

// Hopper's LU panels in registers.

/// The columns of such a panel. It is halved, down to the narrowest, until a cluster holds all its rows.
template <class T>
inline constexpr int kWidestRegisterPanel = sizeof(T) == 16 ? 16 : 32;
template <class T>
inline constexpr int kNarrowestRegisterPanel = sizeof(T) == 16 ? 4 : 8;
/// A panel that fits one block still goes to a cluster if it has more rows than this, in a batch of at most so many.
inline constexpr Index kLonePanelRows = 512, kClusteredPanelBatch = 16;
/// More blocks than are needed make each step shorter. So a cluster spreads to a block for each kSpreadRows rows, up to
/// kSpreadBlocks, while the batch takes no more than kSpreadMultiprocessors.
inline constexpr Index kSpreadRows = 256, kSpreadBlocks = 8, kSpreadMultiprocessors = Hopper::kMultiprocessors / 2;

/// Only a whole GPU, which has so many multiprocessors, is sure to have room for clusters of 16 blocks and not 8.
inline constexpr int kWholeGpuMultiprocessors = 114;

}  // namespace gpu

}  // namespace rukh::linalg::tuning
