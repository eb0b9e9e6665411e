/* Cooperative groups: several grids, the grid, the block, and tiles or any other set of lanes within a wave. */
#ifndef HIP_INCLUDE_HIP_HIP_COOPERATIVE_GROUP_H
#define HIP_INCLUDE_HIP_HIP_COOPERATIVE_GROUP_H
#define HIP_INCLUDE_HIP_AMD_DETAIL_HIP_COOPERATIVE_GROUPS_H

#include <hip/amd_detail/multi_grid_layout.h>
#include <hip/hip_runtime.h>

#if defined(__clang__) && defined(__HIP__)

extern "C" __device__ __attribute__((const)) const __hip_multi_grid* __hip_this_multi_grid();

namespace cooperative_groups {

using lane_mask = unsigned long long;

#if HIP_VERSION_MAJOR >= 7
/* A barrier in two halves, of which the second does all the work. */
#define __HIP_SPLIT_BARRIER                                            \
  struct arrival_token {};                                             \
  static __HIP_DEVICE_FN arrival_token barrier_arrive() { return {}; } \
  static __HIP_DEVICE_FN void barrier_wait(arrival_token&&) { sync(); }
#else
#define __HIP_SPLIT_BARRIER
#endif

/* Any group. Each kind below is this with other values, so a copy to a thread_group loses nothing. */
class thread_group {
 public:
  __HIP_DEVICE_FN unsigned size() const { return size_; }
  __HIP_DEVICE_FN unsigned num_threads() const { return size_; }
  __HIP_DEVICE_FN unsigned thread_rank() const { return rank_; }
#if HIP_VERSION_MAJOR >= 7
  static __HIP_DEVICE_FN unsigned block_rank() { return rank_of_block(); }
#endif
  /* A grid is valid only in a cooperative launch. */
  __HIP_DEVICE_FN bool is_valid() const {
    return scope_ == Scope::kBlock || scope_ == Scope::kWave || __ockl_grid_is_valid();
  }
  __HIP_DEVICE_FN void sync() const {
    if (scope_ == Scope::kGrids) {
      __ockl_multi_grid_sync();
    } else if (scope_ == Scope::kGrid) {
      __ockl_grid_sync();
    } else if (scope_ == Scope::kBlock) {
      __syncthreads();
    } else {
      sync_lanes();
    }
  }

 protected:
  enum class Scope { kGrid, kBlock, kWave, kGrids };

  __HIP_DEVICE_FN thread_group(Scope scope, unsigned size, unsigned rank, lane_mask lanes)
      : scope_(scope), size_(size), rank_(rank), lanes_(lanes) {}

  static __HIP_DEVICE_FN unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }
  static __HIP_DEVICE_FN unsigned rank_in_block() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  }
  static __HIP_DEVICE_FN unsigned rank_of_block() {
    return (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  static __HIP_DEVICE_FN void sync_lanes() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  }

  /* The lanes of this thread's wave that are in the group. */
  __HIP_DEVICE_FN lane_mask lanes() const {
    if (scope_ == Scope::kWave) return lanes_;
    const unsigned rest = block_size() - (rank_in_block() - __lane_id());
    return ~0ull >> (64 - (rest < unsigned(warpSize) ? rest : unsigned(warpSize)));
  }

  friend class coalesced_group;
  Scope scope_;
  unsigned size_, rank_;
  lane_mask lanes_;
};

/* sync() needs a cooperative launch. */
class grid_group : public thread_group {
 public:
  __HIP_DEVICE_FN grid_group()
      : thread_group(Scope::kGrid, gridDim.x * gridDim.y * gridDim.z * block_size(),
                     rank_of_block() * block_size() + rank_in_block(), 0) {}
  static __HIP_DEVICE_FN void sync() { __ockl_grid_sync(); }
  /* ROCm 6.3 gives the block's. */
  static __HIP_DEVICE_FN dim3 group_dim() { return HIP_VERSION_MAJOR >= 7 ? dim3(gridDim) : dim3(blockDim); }
  __HIP_SPLIT_BARRIER
};

/* The grids of hipLaunchCooperativeKernelMultiDevice. Any other launch has one. */
class multi_grid_group : public thread_group {
 public:
  __HIP_DEVICE_FN multi_grid_group() : thread_group(grid_group()) {
    scope_ = Scope::kGrids;
    if (const __hip_multi_grid* all = __hip_this_multi_grid()) {
      size_ = all->threads;
      rank_ += all->threads_before;
    }
  }
  static __HIP_DEVICE_FN unsigned num_grids() { return __hip_this_multi_grid() ? __hip_this_multi_grid()->grids : 1; }
  static __HIP_DEVICE_FN unsigned grid_rank() {
    return __hip_this_multi_grid() ? __hip_this_multi_grid()->grid_rank : 0;
  }
  static __HIP_DEVICE_FN void sync() { __ockl_multi_grid_sync(); }
};

class thread_block : public thread_group {
 public:
  __HIP_DEVICE_FN thread_block() : thread_group(Scope::kBlock, size(), thread_rank(), 0) {}
  static __HIP_DEVICE_FN unsigned size() { return block_size(); }
  static __HIP_DEVICE_FN unsigned num_threads() { return block_size(); }
  static __HIP_DEVICE_FN unsigned thread_rank() { return rank_in_block(); }
  static __HIP_DEVICE_FN bool is_valid() { return true; }
  static __HIP_DEVICE_FN void sync() { __syncthreads(); }
  static __HIP_DEVICE_FN dim3 group_index() { return blockIdx; }
  static __HIP_DEVICE_FN dim3 thread_index() { return threadIdx; }
  static __HIP_DEVICE_FN dim3 group_dim() { return blockDim; }
  __HIP_SPLIT_BARRIER
};
#undef __HIP_SPLIT_BARRIER

/* Some lanes of one wave, ranked in lane order. Bit r of a mask that it returns stands for rank r. */
class coalesced_group : public thread_group {
 public:
  __HIP_DEVICE_FN explicit coalesced_group(lane_mask lanes, unsigned index = 0, unsigned siblings = 1)
      : coalesced_group(lanes, __popcll(lanes), rank_among(lanes), index, siblings) {}

  /* This thread's tile, of those that `parent` makes when cut every `size` ranks. The last may be shorter. */
  static __HIP_DEVICE_FN coalesced_group __tile(const thread_group& parent, unsigned size) {
    check_tile_size(size);
    const lane_mask all = parent.lanes();
    const unsigned first = rank_among(all) & ~(size - 1);
    return coalesced_group(from_rank(all, first) ^ from_rank(all, first + size), parent.rank_ / size,
                           (parent.size_ + size - 1) / size);
  }
  /* The members for whom `predicate` is what it is for this thread. */
  __HIP_DEVICE_FN coalesced_group __side(bool predicate) const {
    const lane_mask chosen = __ballot(predicate);
    return coalesced_group(lanes_ & (predicate ? chosen : ~chosen));
  }

  /* The last tile of a block may have fewer members than its size says. */
  __HIP_DEVICE_FN int __last_rank() const { return __popcll(__activemask() & lanes_) - 1; }

  static __HIP_DEVICE_FN void sync() { sync_lanes(); }
  __HIP_DEVICE_FN unsigned meta_group_rank() const { return index_; }
  __HIP_DEVICE_FN unsigned meta_group_size() const { return siblings_; }

  template <class T>
  __HIP_DEVICE_FN T shfl(T value, int rank) const {
    return __hip::from_lane(value, __builtin_ctzll(from_rank(lanes_, unsigned(rank) % size_)));
  }
  template <class T>
  __HIP_DEVICE_FN T shfl_up(T value, unsigned delta) const {
    return shfl(value, int(delta <= rank_ ? rank_ - delta : rank_));
  }
  template <class T>
  __HIP_DEVICE_FN T shfl_down(T value, unsigned delta) const {
    return shfl(value, int(delta < size_ - rank_ ? rank_ + delta : rank_));
  }

  __HIP_DEVICE_FN int any(int predicate) const { return (__ballot(predicate) & lanes_) != 0; }
  __HIP_DEVICE_FN int all(int predicate) const { return !any(!predicate); }
  __HIP_DEVICE_FN unsigned long long ballot(int predicate) const { return by_rank(__ballot(predicate)); }
#ifndef HIP_DISABLE_WARP_SYNC_BUILTINS
  template <class T>
  __HIP_DEVICE_FN unsigned long long match_any(T value) const {
    return by_rank(__match_any(value));
  }
  template <class T>
  __HIP_DEVICE_FN unsigned long long match_all(T value, int& all_equal) const {
    return by_rank(__match_all_sync(lanes_, value, &all_equal));
  }
#endif

 protected:
  __HIP_DEVICE_FN coalesced_group(lane_mask lanes, unsigned size, unsigned rank, unsigned index, unsigned siblings)
      : thread_group(Scope::kWave, size, rank, lanes), index_(index), siblings_(siblings) {}

  static __HIP_DEVICE_FN void check_tile_size(unsigned size __attribute__((unused))) {
#ifndef NDEBUG /* hipRTC has no assert */
    if (size == 0 || size > unsigned(warpSize) || (size & (size - 1)) != 0)
      __assert_fail("a tile's size is a power of two within a wave", __FILE__, __LINE__, __PRETTY_FUNCTION__);
#endif
  }

 private:
  static __HIP_DEVICE_FN unsigned rank_among(lane_mask lanes) { return __popcll(lanes & (__lanemask_eq() - 1)); }
  /* `lanes` without its first `rank` members. */
  static __HIP_DEVICE_FN lane_mask from_rank(lane_mask lanes, unsigned rank) {
    for (; rank > 0; --rank) lanes &= lanes - 1;
    return lanes;
  }
  __HIP_DEVICE_FN lane_mask by_rank(lane_mask mask) const {
    const lane_mask run = lanes_ >> __builtin_ctzll(lanes_);
    if ((run & (run + 1)) == 0) return (mask & lanes_) >> __builtin_ctzll(lanes_);
    lane_mask ranks = 0, bit = 1;
    for (lane_mask rest = lanes_; rest != 0; rest &= rest - 1, bit <<= 1) ranks |= mask & rest & -rest ? bit : 0;
    return ranks;
  }

  unsigned index_, siblings_;
};

using tiled_group = coalesced_group;

template <unsigned Size, class Parent = void>
class thread_block_tile;

/* `Size` neighbouring lanes, cut from the block or from a larger tile. */
template <unsigned Size>
class thread_block_tile<Size, void> : public coalesced_group {
  static_assert(Size != 0 && Size <= __RUKH_MOST_LANES && (Size & (Size - 1)) == 0,
                "a tile's size is a power of two within a wave");

 public:
  __HIP_DEVICE_FN thread_block_tile(unsigned parent_size, unsigned parent_rank)
      : coalesced_group(~0ull >> (64 - Size) << (__lane_id() & ~(Size - 1)), Size, thread_rank(), parent_rank / Size,
                        (parent_size + Size - 1) / Size) {
    if (HIP_VERSION_MAJOR >= 7 && Size > 32) check_tile_size(Size);
  }

  static __HIP_FN constexpr unsigned size() { return Size; }
  static __HIP_FN constexpr unsigned num_threads() { return Size; }
  static __HIP_DEVICE_FN unsigned thread_rank() { return __lane_id() % Size; }

  template <class T>
  __HIP_DEVICE_FN T shfl(T value, int rank) const {
    return __hip::from_lane(value, __hip::lane_at(rank, Size));
  }
  template <class T>
  __HIP_DEVICE_FN T shfl_up(T value, unsigned delta) const {
    return __hip::from_lane(value, __hip::lane_up(delta, Size));
  }
  template <class T>
  __HIP_DEVICE_FN T shfl_down(T value, unsigned delta) const {
    return __hip::from_lane(value, __hip::lane_down(delta, Size));
  }
  template <class T>
  __HIP_DEVICE_FN T shfl_xor(T value, unsigned mask) const {
    return __hip::from_lane(value, __hip::lane_xor(int(mask), Size));
  }
};

template <unsigned Size, class Parent>
class thread_block_tile : public thread_block_tile<Size, void> {
 public:
  using thread_block_tile<Size, void>::thread_block_tile;
};

__HIP_DEVICE_FN multi_grid_group this_multi_grid() { return {}; }
__HIP_DEVICE_FN grid_group this_grid() { return {}; }
__HIP_DEVICE_FN thread_block this_thread_block() { return {}; }
__HIP_DEVICE_FN coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }
__HIP_DEVICE_FN thread_group this_thread() { return coalesced_group(__lanemask_eq()); }

__HIP_DEVICE_FN coalesced_group tiled_partition(const thread_group& parent, unsigned size) {
  return coalesced_group::__tile(parent, size);
}
template <unsigned Size>
__HIP_DEVICE_FN thread_block_tile<Size, thread_block> tiled_partition(const thread_block& parent) {
  return {parent.size(), parent.thread_rank()};
}
template <unsigned Size, unsigned ParentSize, class Grandparent>
__HIP_DEVICE_FN thread_block_tile<Size, thread_block_tile<ParentSize, Grandparent>> tiled_partition(
    const thread_block_tile<ParentSize, Grandparent>& parent) {
  static_assert(Size <= ParentSize, "a tile is no larger than its parent");
  return {ParentSize, parent.thread_rank()};
}
__HIP_DEVICE_FN coalesced_group binary_partition(const coalesced_group& parent, bool predicate) {
  return parent.__side(predicate);
}

template <class Group>
__HIP_DEVICE_FN unsigned group_size(const Group& group) {
  return group.size();
}
template <class Group>
__HIP_DEVICE_FN unsigned thread_rank(const Group& group) {
  return group.thread_rank();
}
template <class Group>
__HIP_DEVICE_FN bool is_valid(const Group& group) {
  return group.is_valid();
}
template <class Group>
__HIP_DEVICE_FN void sync(const Group& group) {
  group.sync();
}

}  // namespace cooperative_groups

#endif

#endif
