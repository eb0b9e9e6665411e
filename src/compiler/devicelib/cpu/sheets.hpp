// How a run of blocks is cut up for a body in whole rows, whose threads cannot tell where their blocks end.
//
// A row of the grid is cut into strands from its start, whatever the width of the blocks, so only its last strand can
// be partly empty. A strand belongs to the run that has its first thread. A sheet is some strands of some rows:
//
//   block   0     1     2
//         +-----+-----+-----+
//         |aaaab|bbbcc|ccddd|.
//         |aaaab|bbbcc|ccddd|.
//         +-----+-----+-----+
//
// A body with spans is given exactly the threads of the run instead, and each sheet is a span with strands of its own.
//
// The blocks are numbered along the body's own axis of the grid.
#pragma once

#include <utility>

#include "compiler/devicelib/cpu/strand.hpp"

namespace rukh::schedule {

struct Sheet {
  Triple block;   ///< the first of its row of the grid
  Triple corner;  ///< its first row
  u32 rows;
  // Columns, which are multiples of the width. The end may have wrapped round to 0.
  u32 begin;
  u32 end;
  u32 index;  ///< of its first row's column 0
  u32 pitch;
  // Of a span.
  u32 start;
  u32 length;
};

/// Whether the launch has rows that the body can run, and that fill a strand.
RUKH_INLINE inline bool has_whole_rows(const image::Blocks& launch, const Plan& plan) {
  const u32 side = launch.block[plan.axis];
  const u64 length = u64{launch.grid[plan.grid_axis]} * side;
  return (plan.joins == kAnyLength || plan.joins == side) && length >= plan.width && length >> 32 == 0;
}

[[gnu::noinline]] inline bool find_spans(const image::Blocks& launch, const Plan& plan,
                                         const u64 (&limits)[1 + kMostDivisors], Spans& spans) {
  constexpr u64 kMost = (u64{1} << 31) - 64;
  const u64 length = u64{launch.grid[0]} * launch.block[0];
  u32 period = 0;
  for (u32 i = 0; i <= kMostDivisors; ++i) {
    if (limits[i] > kMost) return false;
    for (u32 other = i == 0 ? 0 : limits[i]; other != 0;) other = std::exchange(period, other) % other;
  }
  spans = {limits[0] < length ? length : limits[0], period};
  return spans.end + (plan.strided != 0 ? length : 0) <= kMost && period >= plan.shortest_span;
}

/// All of an image's kernels share this, which keeps their entries short.
class Sheets {
 public:
  RUKH_INLINE Sheets(const image::Blocks& run, image::Context& context, const Plan& plan, const Spans* spans)
      : run_(run), context_(context), plan_(plan), spans_(spans), next_(run.begin) {}

  /// Null at the end of the run.
  [[gnu::noinline]] const Sheet* next() {
    while (column_ >= end_) {
      if (spans_ && width_ != 0 && first_ + shift_ + length_ < spans_->end) {
        shift_ += length_;
      } else if (next_ != run_.end) {
        start_row_of_blocks();
      } else {
        return nullptr;
      }
      column_ = first_ + shift_;
      end_ = spans_ && spans_->end < column_ + width_ ? spans_->end : column_ + width_;
    }
    const u64 begin = column_;
    column_ = end_ - begin < step_ ? end_ : begin + step_;
    sheet_.index = first_row_ * sheet_.pitch;
    if (!spans_) {
      sheet_.begin = begin;
      sheet_.end = column_;
      return &sheet_;
    }
    if (const u32 period = spans_->period; period != 0) {
      if (begin != boundary_) boundary_ = begin - static_cast<u32>(begin) % period;
      if (boundary_ + period <= column_) column_ = boundary_ += period;
    }
    sheet_.start = begin;
    sheet_.length = column_ - begin;
    sheet_.end = whole_strands(sheet_.length);
    sheet_.index += begin - shift_;
    return &sheet_;
  }

 private:
  [[nodiscard]] RUKH_INLINE u64 whole_strands(u64 threads) const {
    return (threads + plan_.width - 1) & -u64{plan_.width};
  }

  RUKH_INLINE void start_row_of_blocks() {
    const Triple size = turned_block(run_, plan_);
    const Triple grid = turned(run_.grid, plan_.grid_axis);
    if (next_ == run_.begin) next_block_ = Triple::at(next_, grid);
    const Triple first = next_block_;
    const u64 count = run_.end - next_ < grid.x - first.x ? run_.end - next_ : grid.x - first.x;
    next_ += count;
    next_block_.advance(count, grid);
    const auto edge = [&](u64 block) { return spans_ ? block * size.x : whole_strands(block * size.x); };
    first_ = edge(first.x);
    width_ = edge(first.x + count) - first_;
    length_ = u64{grid.x} * size.x;
    shift_ = first_row_ = 0;
    const u32 rows = size.y * size.z;
    step_ = plan_.by_rows != 0 || rows == 1 ? width_ : whole_strands(size.x);
    sheet_ = {{0, first.y, first.z}, {}, rows, 0, 0, 0, static_cast<u32>(whole_strands(length_)), 0, 0};
    if (plan_.sliceable != 0 && context_.slice_end != 0) take_slice(size);

    const Triple block = turned({0, first.y, first.z}, plan_.grid_axis);
    context_.running_block = block.x + run_.grid[0] * (block.y + u64{run_.grid[1]} * block.z);
    context_.running_row = length_;
  }

  /// A slice has its share of the block's rows, or of its strands if those are more.
  RUKH_INLINE void take_slice(const Triple& size) {
    const u32 rows = sheet_.rows;
    const u32 strands = static_cast<u32>(whole_strands(width_)) / plan_.width;
    const u32 count = rows < strands ? strands : rows;
    const u32 begin = context_.slice_begin * count / (size.x * rows);
    const u32 end = context_.slice_end * count / (size.x * rows);
    if (begin == end) {
      width_ = 0;
    } else if (rows < strands) {
      first_ += u64{begin} * plan_.width;
      width_ = (end == strands ? width_ : u64{end} * plan_.width) - u64{begin} * plan_.width;
    } else {
      sheet_.corner = {0, begin % size.y, begin / size.y};
      sheet_.rows = end - begin;
      first_row_ = begin;
    }
  }

  const image::Blocks& run_;
  image::Context& context_;
  const Plan& plan_;
  const Spans* spans_;
  u64 next_;
  Triple next_block_{};
  // The run's part of this row of blocks, and the length of the whole row.
  u64 first_ = 0;
  u64 width_ = 0;
  u64 length_ = 0;
  u32 first_row_ = 0;
  u64 step_ = 0;
  // How far this round lies from the first, and what is left of it.
  u64 shift_ = 0;
  u64 column_ = 0;
  u64 end_ = 0;
  u64 boundary_ = 0;  ///< a multiple of the period
  Sheet sheet_{};
};

}  // namespace rukh::schedule
