#include "runtime/core/multi_device.hpp"

#include <hip/amd_detail/multi_grid_layout.h>
#include <hip/api/launch.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "runtime/core/memory.hpp"

namespace rukh::runtime {
namespace {

/// What the grids of one cooperative launch know of each other.
class MultiGrid {
 public:
  explicit MultiGrid(std::span<const DeviceLaunch> parts) : members_(parts.size()) {
    std::set<Device*> devices;
    unsigned threads = 0;
    for (const auto& [kernel, shape, arguments, handle, stream] : parts) {
      require(handle != nullptr, hipErrorInvalidHandle);
      const auto rank = static_cast<unsigned>(devices.size());
      require(devices.insert(&stream->device()).second, hipErrorInvalidDevice);
      require(parts.size() == 1 || stream->device().is_cpu(), hipErrorNotSupported);
      require(!stream->capturing(), hipErrorStreamCaptureUnsupported);
      members_[rank].grid = {unsigned(parts.size()), rank, 0, threads, &members_.front().arrivals};
      threads += shape.grid.x * shape.grid.y * shape.grid.z * shape.block.x * shape.block.y * shape.block.z;
    }
    for (Member& member : members_) member.grid.threads = threads;
    // Observers must know of all memory that kernels use.
    track({Allocation::Kind::registered, &parts.front().stream->device(), reinterpret_cast<std::byte*>(members_.data()),
           members_.size() * sizeof(Member)});
  }
  MultiGrid(const MultiGrid&) = delete;
  MultiGrid& operator=(const MultiGrid&) = delete;
  ~MultiGrid() { untrack(members_.data()); }

  __hip_multi_grid* grid(std::size_t rank) { return &members_[rank].grid; }

 private:
  struct Member {
    __hip_multi_grid grid;
    unsigned long long arrivals;  ///< the first member's serves all
  };

  std::vector<Member> members_;
};

}  // namespace

void launch_on_devices(std::int64_t count, unsigned flags, bool cooperative,
                       const std::function<DeviceLaunch(std::int64_t)>& part_at) {
  require(count > 0 && count <= std::ssize(devices()));
  require(flags <= (hipCooperativeLaunchMultiDeviceNoPreSync | hipCooperativeLaunchMultiDeviceNoPostSync));
  std::vector<DeviceLaunch> parts;
  std::deque<PreparedLaunch> prepared;
  for (std::int64_t i = 0; i < count; ++i) {
    const DeviceLaunch& part = parts.emplace_back(part_at(i));
    prepared.emplace_back(*part.kernel, part.stream->device(), part.shape, Arguments{part.arguments});
  }
  const auto multi_grid = cooperative ? std::make_shared<MultiGrid>(parts) : nullptr;

  const auto wait_unless = [&](unsigned flag) {
    if (flags & flag) return;
    for (const DeviceLaunch& part : parts) part.stream->synchronize();
  };
  wait_unless(hipCooperativeLaunchMultiDeviceNoPreSync);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const bool joined = multi_grid && count > 1;
    if (joined) prepared[i].launch.multi_grid = multi_grid->grid(i);
    parts[i].stream->launch(parts[i].kernel, prepared[i].launch);
    if (joined) parts[i].stream->submit(device::Task{[multi_grid] {}});  // keeps it until the kernel has ended
  }
  wait_unless(hipCooperativeLaunchMultiDeviceNoPostSync);
}

}  // namespace rukh::runtime
