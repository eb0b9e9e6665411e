// Entry points: one launch on each of several devices.
#include <hip/amd_detail/multi_grid_layout.h>
#include <hip/api/launch.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "runtime/core/launch.hpp"
#include "runtime/core/memory.hpp"
#include "runtime/core/stream.hpp"

using namespace rukh;
using namespace rukh::runtime;

namespace {

struct Part {
  KernelRef kernel;
  Shape shape;
  void** arguments;
  hipStream_t handle;
  StreamRef stream = resolve(handle, hipErrorInvalidValue);
};

Part part_of(const hipLaunchParams& p, bool cooperative) {
  return {find_kernel(p.func), {p.gridDim, p.blockDim, p.sharedMem, cooperative}, p.args, p.stream};
}

Part part_of(const hipFunctionLaunchParams& p, bool cooperative) {
  const Shape shape{
      {p.gridDimX, p.gridDimY, p.gridDimZ}, {p.blockDimX, p.blockDimY, p.blockDimZ}, p.sharedMemBytes, cooperative};
  return {Functions::get(p.function, hipErrorInvalidHandle), shape, p.kernelParams, p.hStream};
}

/// What the grids of one cooperative launch know of each other.
class Team {
 public:
  explicit Team(std::span<const Part> parts) : members_(parts.size()) {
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
    // The checker must know of all memory that kernels use.
    track({Allocation::Kind::registered, &parts.front().stream->device(), reinterpret_cast<std::byte*>(members_.data()),
           members_.size() * sizeof(Member)});
  }
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team() { untrack(members_.data()); }

  __hip_multi_grid* grid(std::size_t rank) { return &members_[rank].grid; }

 private:
  struct Member {
    __hip_multi_grid grid;
    unsigned long long arrivals;  ///< the first member's serves all
  };

  std::vector<Member> members_;
};

/// All are checked before any starts, since one might wait for another.
template <class Params>
void launch_all(const Params* params, std::int64_t count, unsigned flags, bool cooperative) {
  require(params && count > 0 && count <= std::ssize(devices()));
  require(flags <= (hipCooperativeLaunchMultiDeviceNoPreSync | hipCooperativeLaunchMultiDeviceNoPostSync));
  std::vector<Part> parts;
  std::deque<PreparedLaunch> prepared;
  for (const Params& one : std::span(params, count)) {
    const Part& part = parts.emplace_back(part_of(one, cooperative));
    prepared.emplace_back(*part.kernel, part.stream->device(), part.shape, Arguments{part.arguments});
  }
  const auto team = cooperative ? std::make_shared<Team>(parts) : nullptr;

  const auto wait_unless = [&](unsigned flag) {
    if (flags & flag) return;
    for (const Part& part : parts) part.stream->synchronize();
  };
  wait_unless(hipCooperativeLaunchMultiDeviceNoPreSync);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const bool joined = team && count > 1;
    if (joined) prepared[i].launch.multi_grid = team->grid(i);
    parts[i].stream->launch(parts[i].kernel, prepared[i].launch);
    if (joined) parts[i].stream->submit(device::Task{[team] {}});  // keeps the team until the kernel has ended
  }
  wait_unless(hipCooperativeLaunchMultiDeviceNoPostSync);
}

}  // namespace

hipError_t hipExtLaunchMultiKernelMultiDevice(hipLaunchParams* params, int count, unsigned int flags) {
  return api_call([&] { launch_all(params, count, flags, false); });
}

hipError_t hipLaunchCooperativeKernelMultiDevice(hipLaunchParams* params, int count, unsigned int flags) {
  return api_call([&] { launch_all(params, count, flags, true); });
}

hipError_t hipModuleLaunchCooperativeKernelMultiDevice(hipFunctionLaunchParams* params, unsigned int count,
                                                       unsigned int flags) {
  return api_call([&] { launch_all(params, count, flags, true); });
}
