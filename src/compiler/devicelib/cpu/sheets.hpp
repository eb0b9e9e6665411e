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
// The blocks are numbered along the body's own axis of the grid.
#pragma once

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
};

/// Whether the launch has rows that the body can run, and that fill a strand.
RUKH_INLINE inline bool has_whole_rows(const image::Blocks& launch, const Plan& plan) {
  const u32 side = launch.block[plan.axis];
  const u64 length = u64{launch.grid[plan.grid_axis]} * side;
  return (plan.joins == kAnyLength || plan.joins == side) && length >= plan.width && length >> 32 == 0;
}

/// All of an image's kernels share this, which keeps their entries short.
class Sheets {
 public:
  RUKH_INLINE Sheets(const image::Blocks& run, image::Context& context, const Plan& plan)
      : run_(run), context_(context), plan_(plan), next_(run.begin) {}

  /// Null at the end of the run.
  [[gnu::noinline]] const Sheet* next() {
    while (column_ >= end_ || sheet_.rows == 0) {
      if (next_ == run_.end) return nullptr;
      start_row_of_blocks();
    }
    sheet_.begin = column_;
    column_ = end_ - column_ < step_ ? end_ : column_ + step_;
    sheet_.end = column_;
    return &sheet_;
  }

 private:
  RUKH_INLINE void start_row_of_blocks() {
    const Triple size = turned_block(run_, plan_);
    const Triple grid = turned(run_.grid, plan_.grid_axis);
    const Triple first = Triple::at(next_, grid);
    const u64 count = run_.end - next_ < grid.x - first.x ? run_.end - next_ : grid.x - first.x;
    next_ += count;
    const auto whole_strands = [&](u64 threads) { return (threads + plan_.width - 1) & -u64{plan_.width}; };
    column_ = whole_strands(u64{first.x} * size.x);
    end_ = whole_strands((first.x + count) * size.x);
    const u32 rows = size.y * size.z;
    step_ = plan_.by_rows != 0 || rows == 1 ? end_ : whole_strands(size.x);
    const u32 pitch = whole_strands(u64{grid.x} * size.x);
    sheet_ = {{0, first.y, first.z}, {}, rows, 0, 0, 0, pitch};
    if (plan_.sliceable != 0 && context_.slice_end != 0) take_slice(size);

    const Triple block = turned({0, first.y, first.z}, plan_.grid_axis);
    context_.running_block = block.x + run_.grid[0] * (block.y + u64{run_.grid[1]} * block.z);
    context_.running_row = grid.x * size.x;
  }

  /// A slice has its share of the block's rows, or of its strands if those are more.
  RUKH_INLINE void take_slice(const Triple& size) {
    const u32 rows = sheet_.rows;
    const u32 strands = static_cast<u32>(end_ - column_) / plan_.width;
    const u32 count = rows < strands ? strands : rows;
    const u32 begin = context_.slice_begin * count / (size.x * rows);
    const u32 end = context_.slice_end * count / (size.x * rows);
    if (rows < strands) {
      end_ = column_ + u64{end} * plan_.width;
      column_ += u64{begin} * plan_.width;
    } else {
      sheet_.corner = {0, begin % size.y, begin / size.y};
      sheet_.rows = end - begin;
      sheet_.index = begin * sheet_.pitch;
    }
  }

  const image::Blocks& run_;
  image::Context& context_;
  const Plan& plan_;
  u64 next_;
  // What is left of this row of blocks.
  u64 column_ = 0;
  u64 end_ = 0;
  u64 step_ = 0;
  Sheet sheet_{};
};

}  // namespace rukh::schedule
