// gemm on AVX-512's dot products, which multiply a 32-bit word of two bfloat16 numbers, or of four bytes, in each lane.
//
// Packing gathers neighbouring terms into such words, and from there on it is the usual product of packed panels. A job
// keeps the 32-bit sums of one block of D for the whole of k, in the order of k, so the cuts change no bit.
//
// The instruction for bfloat16 takes subnormal numbers for zero. A tile that could meet one uses plain arithmetic.
#include <immintrin.h>

#include "libs/base/parallel.hpp"
#include "libs/dense/cpu/forms.hpp"
#include "libs/dense/cpu/kernels.hpp"
#include "libs/dense/cpu/scratch.hpp"
#include "libs/dense/steps.hpp"
#include "support/processor.hpp"

// Each kernel uses only one of the two extensions.
#define RUKH_DOT_PRODUCTS __attribute__((target("avx512f,avx512vl,avx512bw,avx512dq,avx512vnni,avx512bf16")))

namespace rukh::linalg::cpu {
namespace {

using namespace tuning::cpu;
using Word = std::uint32_t;

constexpr Index kLanes = 16, kVectors = 3, kTileRows = kVectors * kLanes, kTileCols = 8;
constexpr Index kRun = 256;  // words of k that are packed at a time

template <class In>
constexpr Index kTerms = sizeof(Word) / sizeof(In);

/// The instruction for bytes takes one operand as unsigned. So 128 is added to each term of A, and the excess is taken
/// from the sums at the end.
template <class In>
constexpr Word kBias = sizeof(In) == 1 ? 0x80808080 : 0;

/// Packs panels of kWidth rows, as words. Zeros stand for the rows and terms that `a` lacks.
template <Index kWidth, class In>
RUKH_DOT_PRODUCTS void pack(Matrix<const In> a, Word bias, Word* __restrict packed) {
  using Bits = std::conditional_t<sizeof(In) == 1, std::uint8_t, std::uint16_t>;
  const Index words = ceil_div(a.cols, kTerms<In>), whole = a.cols / kTerms<In>;
  const auto word_at = [](const In* first, Index stride, Index terms) {
    Word word = 0;
    for (Index t = 0; t < terms; ++t) word |= Word{std::bit_cast<Bits>(first[t * stride])} << t * 8 * sizeof(In);
    return word;
  };
  for (Index top = 0; top < a.rows; top += kWidth, packed += words * kWidth) {
    const Index rows = std::min(kWidth, a.rows - top);
    const bool dense = rows == kWidth && (a.row_stride == 1 || a.col_stride == 1);
    if (dense && a.row_stride == 1) {
      for (Index w = 0; w < whole; ++w) {
        const In* const from = &a(top, w * kTerms<In>);
        for (Index t = 0; t < kTerms<In>; ++t) __builtin_prefetch(from + t * a.col_stride + 2 * kTileRows, 0, 2);
#pragma clang loop unroll(disable) vectorize_width(kWidth < kLanes ? kWidth : kLanes)
        for (Index i = 0; i < kWidth; ++i) packed[w * kWidth + i] = word_at(from + i, a.col_stride, kTerms<In>) ^ bias;
      }
    } else if (dense) {
      for (Index i = 0; i < kWidth; i += kTileCols) {
        for (Index w = 0; w < whole; ++w) {
          for (Index r = i; r < i + kTileCols; ++r) {
            Word word;
            __builtin_memcpy(&word, &a(top + r, 0) + w * kTerms<In>, sizeof word);
            packed[w * kWidth + r] = word ^ bias;
          }
        }
      }
    }
    for (Index w = dense ? whole : 0; w < words; ++w) {
      const Index term = w * kTerms<In>, terms = std::min(kTerms<In>, a.cols - term);
      std::fill_n(packed + w * kWidth, kWidth, bias);
      for (Index i = 0; i < rows; ++i) packed[w * kWidth + i] ^= word_at(&a(top + i, term), a.col_stride, terms);
    }
  }
}

/// Adds the product of two panels to a dense tile of sums.
template <class In>
RUKH_DOT_PRODUCTS void update_tile(const Word* a, const Word* b, Index words, Word* tile) {
  __m512i sums[kTileCols * kVectors];
#pragma unroll
  for (Index n = 0; n < kTileCols * kVectors; ++n) sums[n] = _mm512_load_si512(tile + n * kLanes);
  for (; words > 0; --words, a += kTileRows, b += kTileCols) {
    __m512i rows[kVectors];
#pragma unroll
    for (Index v = 0; v < kVectors; ++v) rows[v] = _mm512_load_si512(a + v * kLanes);
#pragma unroll
    for (Index n = 0; n < kTileCols * kVectors; ++n) {
      const __m512i factor = _mm512_set1_epi32(static_cast<int>(b[n / kVectors]));
      if constexpr (sizeof(In) == 1)  // NOLINT(bugprone-branch-clone): the instructions differ
        asm("vpdpbusd %2, %1, %0" : "+v"(sums[n]) : "v"(rows[n % kVectors]), "v"(factor));
      else
        asm("vdpbf16ps %2, %1, %0" : "+v"(sums[n]) : "v"(rows[n % kVectors]), "v"(factor));
    }
  }
#pragma unroll
  for (Index n = 0; n < kTileCols * kVectors; ++n) _mm512_store_si512(tile + n * kLanes, sums[n]);
}

/// The least biased exponent among a panel's bfloat16 numbers that are not zero.
RUKH_DOT_PRODUCTS int least_exponent(const Word* panel, Index words) {
  std::uint16_t least = 0x7ffe;  // less one, so that zeros wrap round to the most
  for (Index i = 0; i < 2 * words; ++i) {
    std::uint16_t bits;
    __builtin_memcpy(&bits, reinterpret_cast<const std::byte*>(panel) + 2 * i, sizeof bits);
    least = std::min<std::uint16_t>(least, (bits & 0x7fff) - 1);
  }
  return (least + 1) >> 7;
}

/// Whether all the factors are normal, and all their products multiples of the least normal number, as any sum then is.
constexpr bool stay_normal(int first, int second) {
  constexpr int kLastPlace = 127 + 7;  // a number's last bit is worth 2^(exponent - this)
  return first > 0 && second > 0 && first + second - 2 * kLastPlace >= -126;
}

/// update_tile for bfloat16, with subnormal numbers.
RUKH_DOT_PRODUCTS void update_tile_gradually(const Word* a, const Word* b, Index words, Word* tile) {
  __m512 sums[kTileCols * kVectors];
#pragma unroll
  for (Index n = 0; n < kTileCols * kVectors; ++n) sums[n] = _mm512_load_ps(tile + n * kLanes);
  for (; words > 0; --words, a += kTileRows, b += kTileCols) {
    for (const int shift : {0, 16}) {
      const auto term = [=](__m512i pairs) RUKH_DOT_PRODUCTS {
        return _mm512_castsi512_ps(_mm512_slli_epi32(_mm512_srli_epi32(pairs, 16 - shift), 16));
      };
#pragma unroll
      for (Index n = 0; n < kTileCols * kVectors; ++n) {
        sums[n] = _mm512_fmadd_ps(term(_mm512_load_si512(a + n % kVectors * kLanes)),
                                  term(_mm512_set1_epi32(static_cast<int>(b[n / kVectors]))), sums[n]);
      }
    }
  }
#pragma unroll
  for (Index n = 0; n < kTileCols * kVectors; ++n) _mm512_store_ps(tile + n * kLanes, sums[n]);
}

/// Adds what the bias of A contributes to the sums of a panel's columns.
RUKH_DOT_PRODUCTS void add_excess(const Word* b, Index words, Word* excess) {
  auto* const place = reinterpret_cast<__m256i*>(excess);
  __m256i sums = _mm256_load_si256(place);
  for (; words > 0; --words, b += kTileCols)
    sums = _mm256_dpbusd_epi32(sums, _mm256_set1_epi8(-128), _mm256_load_si256(reinterpret_cast<const __m256i*>(b)));
  _mm256_store_si256(place, sums);
}

template <class In, class Out, class Value>
RUKH_DOT_PRODUCTS void multiply_block(Value alpha, Matrix<const In> a, Matrix<const In> b, Value beta,
                                      Matrix<const Out> c, Matrix<Out> d) {
  const Index m = round_up(d.rows, kTileRows), n = round_up(d.cols, kTileCols);
  Scratch scratch;
  Word *const sums = scratch.take<Word>((m + 1) * n), *const excess = sums + m * n;
  Word *const a_panels = scratch.take<Word>(m * kRun), *const b_panels = scratch.take<Word>(n * kRun);
  std::fill_n(sums, (m + 1) * n, 0);
  // The least exponents of each panel so far, since earlier terms may have left a subnormal sum.
  int *const a_least = scratch.take<int>(m / kTileRows + n / kTileCols), *const b_least = a_least + m / kTileRows;
  std::fill_n(a_least, m / kTileRows + n / kTileCols, 255);
  for (Index first = 0; first < a.cols; first += kRun * kTerms<In>) {
    const Index terms = std::min(kRun * kTerms<In>, a.cols - first), words = ceil_div(terms, kTerms<In>);
    pack<kTileRows>(a.block(0, first, d.rows, terms), kBias<In>, a_panels);
    pack<kTileCols>(b.block(first, 0, terms, d.cols).transposed(), 0, b_panels);
    const auto survey = [&](const Word* panels, Index width, Index count, int* least) {
      for (Index p = 0; p < count; ++p)
        least[p] = std::min(least[p], least_exponent(panels + p * width * words, width * words));
    };
    if constexpr (sizeof(In) == 2)
      survey(a_panels, kTileRows, m / kTileRows, a_least), survey(b_panels, kTileCols, n / kTileCols, b_least);
    for (Index j = 0; j < n; j += kTileCols) {
      if constexpr (kBias<In> != 0) add_excess(b_panels + j * words, words, excess + j);
      for (Index i = 0; i < m; i += kTileRows) {
        const auto update =
            stay_normal(a_least[i / kTileRows], b_least[j / kTileCols]) ? update_tile<In> : update_tile_gradually;
        update(a_panels + i * words, b_panels + j * words, words, sums + j * m + i * kTileCols);
      }
    }
  }
  for (Index j = 0; j < d.cols; ++j) {
    for (Index top = 0; top < d.rows; top += kTileRows) {
      const Word* const column = sums + j / kTileCols * kTileCols * m + top * kTileCols + j % kTileCols * kTileRows;
      for (Index i = top, end = std::min(top + kTileRows, d.rows); i < end; ++i)
        d(i, j) = alpha * std::bit_cast<Value>(column[i - top] - excess[j]) + (beta == 0 ? 0 : beta * Value(c(i, j)));
    }
  }
}

template <class In>
bool has_dot_product() {
  const Processor& processor = rukh::processor();
  return chosen_level() == Level::v4 && (sizeof(In) == 1 ? processor.has_avx512_vnni() : processor.has_avx512_bf16());
}

}  // namespace

template <class In, class Out, class S>
bool run_narrow_gemm(Device /*device*/, [[maybe_unused]] const NarrowGemm<In, Out, S>& p) {
  if constexpr (std::is_same_v<In, Half>) {
    return false;
  } else {
    using Value = std::conditional_t<std::is_integral_v<In>, Word, float>;
    const Index k = p.a.cols;
    if (!has_dot_product<In>() || k == 0 || p.alpha.get() == 0) return false;
    const Value alpha = p.alpha.get(), beta = p.beta.get();
    const double cycles = static_cast<double>(p.d.rows + kTileRows) * (p.d.cols + kTileRows) * k / (32 * kTerms<In>);
    run_batch(p.d.count, cycles, [&](Index problem, Workers workers) {
      // A block of A stays in the second-level cache. Wide blocks pack it seldom, and narrow ones make more jobs.
      const Cut rows(p.d.rows, level2_bytes() / 2 / (kRun * sizeof(Word)), kTileRows);
      const Index across = workers.threads == 1 ? 1 : ceil_div(3 * workers.threads, rows.pieces);
      const Cut cols(p.d.cols, std::clamp(ceil_div(p.d.cols, across), kNarrowLeastColumns, kNarrowMostColumns),
                     kTileCols);
      const Matrix<const Out> c = beta == 0 ? p.d[problem] : p.c[problem];
      run_jobs(workers.threads, rows.pieces * cols.pieces, [&](Index job, int) {
        const Index i = rows.first(job % rows.pieces), m = rows.length_of(job % rows.pieces);
        const Index j = cols.first(job / rows.pieces), n = cols.length_of(job / rows.pieces);
        multiply_block(alpha, p.a[problem].block(i, 0, m, k), p.b[problem].block(0, j, k, n), beta, c.block(i, j, m, n),
                       p.d[problem].block(i, j, m, n));
      });
    });
    return true;
  }
}

using namespace letters;
#define RUKH_INSTANTIATE(...) template bool run_narrow_gemm(Device, const __VA_ARGS__&);
RUKH_NARROW_GEMMS(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::cpu
