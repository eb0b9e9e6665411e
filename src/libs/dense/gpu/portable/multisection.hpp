// Eigenvalues of a symmetric tridiagonal matrix, by a group of lanes for each, which cut its bracket at once.
//
// No group waits for another. They all cut the same bracket at the same points, so their values come out in order even
// where rounding errors upset the order of the counts.
#pragma once

#include <bit>

#include "libs/dense/gpu/portable/householder.hpp"
#include "libs/dense/lapack/steps/bisection.hpp"

namespace rukh::linalg::gpu {
namespace {

template <class R>
struct Multisection {
  struct Arguments {
    Bisect<R> step;
    int lanes;
  };
  static constexpr int kThreads = 128, kResident = 8;

  /// The leading minors stay in range between two rescalings if no e_i and no x is smaller than these.
  static constexpr R kLeastBeside = 0x1p-50, kLeastPoint = 0x1p-120;
  static constexpr int kUnscaledRows = 8;

  /// Sturm::count by the signs of the leading minors. Their recurrence has no division to wait for.
  static RUKH_DEVICE int count_by_minors(const Sturm<R>& sturm, double x) {
    const auto high_word = [](double value) {
      return static_cast<unsigned>(__builtin_bit_cast(std::uint64_t, value) >> 32);
    };
    double before = 1, minor = sturm.d[0] - x;
    int changes = high_word(minor) >> 31;
    const auto advance = [&](int i) {
      const double beside = sturm.e[i - 1], next = multiply_add(sturm.d[i] - x, minor, -(beside * beside) * before);
      changes += (high_word(next) ^ high_word(minor)) >> 31;
      before = minor, minor = next;
    };
    int i = 1;
#pragma unroll 1
    for (; i + kUnscaledRows <= sturm.size; i += kUnscaledRows) {
#pragma unroll
      for (int n = 0; n < kUnscaledRows; ++n) advance(i + n);
      constexpr unsigned kExponent = 0x7ff << 20, kOne = 0x3ff << 20;
      const unsigned exponent = std::max(high_word(minor) & kExponent, high_word(before) & kExponent);
      const double scale = __builtin_bit_cast(double, std::uint64_t{2 * kOne - exponent} << 32);
      before *= scale, minor *= scale;
    }
#pragma unroll 1
    for (; i < sturm.size; ++i) advance(i);
    return changes + (minor == 0 && (high_word(minor) ^ high_word(before)) >> 31 == 0);
  }

  /// Cut c of `lanes`, from 1 on. Equal widths part ordinary eigenvalues, and equal counts of numbers those of any
  /// size.
  static RUKH_DEVICE R cut(Bracket<R> x, int c, int lanes, R share) {
    using Unsigned = std::make_unsigned_t<Bits<R>>;
    constexpr R kWide = sizeof(R) == 4 ? 0x1p-10 : 0x1p-24;
    if (x.above - x.below > kWide) return multiply_add(x.above - x.below, c * share, x.below);
    const Unsigned low = ordinal(x.below), numbers = Unsigned(ordinal(x.above)) - low;
    const Unsigned piece = std::max<Unsigned>(numbers / (lanes + 1), 1);
    return with_ordinal<R>(low + std::min<Unsigned>(piece * c, numbers));
  }

  /// The eigenvalue of this number, which lies in the bracket, by a group of `lanes`. The whole warp calls it.
  static RUKH_DEVICE R find(const Sturm<R>& sturm, int number, Bracket<R> x, bool has_minors, int lanes) {
    const int lane = lane_index() & (lanes - 1);
    const R share = R(1) / (lanes + 1);
    const auto is_open = [&] { return !x.is_zero() && ordinal(x.below) + 1 < ordinal(x.above); };
    while (ballot(is_open()) != 0) {
      const bool open = is_open();
      const R point = cut(x, lane + 1, lanes, share);
      bool passes = false;
      if (open && point < x.above)
        passes =
            (has_minors && abs1(point) >= kLeastPoint ? count_by_minors(sturm, point) : sturm.count(point)) <= number;
      const int start = lane_index() - lane, passed = __builtin_popcount(ballot(passes) >> start << (32 - lanes));
      const R below = shuffle<32>(point, (start + passed - 1) & 31), above = shuffle<32>(point, (start + passed) & 31);
      if (open) x = {passed > 0 ? below : x.below, passed < lanes ? above : x.above};
    }
    return x.is_zero() ? 0 : x.above;
  }

  static RUKH_DEVICE void run(const Arguments& arguments, Index /*problem*/) {
    const auto& [step, lanes] = arguments;
    const int size = step.values.size, wanted = step.range.size(), lane = lane_index() & (lanes - 1);
    const unsigned group = (block_index() * kThreads + thread_index()) >> __builtin_ctz(lanes);
    const bool present = group / wanted < step.d.count;
    const int problem = present ? group / wanted : 0, place = group % wanted;
    const Sturm<R> sturm{step.d.size, in_global_memory(step.d[problem].data), in_global_memory(step.e[problem].data)};

    Extent<R> bound = {1};
    int small = 0;
#pragma unroll 2
    for (int i = lane; i < sturm.size; i += lanes) {
      bound = bound + Extent<R>{abs1(sturm.d[i]) + abs1(sturm.e[i]) + (i > 0 ? abs1(sturm.e[i - 1]) : 0)};
      small += i + 1 < sturm.size && abs1(sturm.e[i]) < kLeastBeside;
    }
    const bool has_minors = group_sum(small, lanes) == 0;
    const R most = group_sum(bound, lanes).size * R(1.0625);
    const Bracket<R> all{size < sturm.size ? -kEpsilon<R> * most : -most, most};

    const int number = sturm.size - size + step.range.first + place;
    const R value = find(sturm, number, all, has_minors, lanes);
    if (!present) return;

    const R unit = step.units[problem][0];
    const Vector<R> values = step.values[problem];
    if (lane == 0) values[step.range.first + place] = value * unit;
    if (place > 0) return;
    for (int k = lane; k < size && wanted < size; k += lanes) {
      if (k < step.range.first || k >= step.range.end)
        values[k] = (k < step.range.first ? all.below : all.above) * unit;
    }
    if (lane == 0) report_not_finite(step.infos, problem, unit, size);
  }
};

}  // namespace

template <Tier tier, class T>
void TierKernels<tier, T>::multisect([[maybe_unused]] Gpu& gpu, [[maybe_unused]] const Bisect<Real<T>>& step) {
  if constexpr (!kIsComplex<T>) {
    using Kernel = Multisection<T>;
    const Index groups = step.d.count * step.range.size();
    const int lanes = std::bit_floor<unsigned>(std::clamp<Index>(tuning::gpu::kMultisectionThreads / groups, 1, 32));
    launch_batch<Kernel>(gpu, {ceil_div(groups * lanes, Kernel::kThreads), Kernel::kThreads}, 1, {step, lanes});
  }
}

}  // namespace rukh::linalg::gpu
