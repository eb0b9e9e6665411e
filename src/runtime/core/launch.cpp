// ROCm's checks of a launch, in its order, the packing of arguments, and the way to a stream.
#include "runtime/core/launch.hpp"

#include <hip/api/launch.h>

#include <cstring>
#include <utility>

#include "runtime/core/kernel_properties.hpp"
#include "runtime/core/memory.hpp"
#include "runtime/core/observer.hpp"
#include "runtime/core/stream.hpp"

namespace rukh::runtime {
namespace {

thread_local std::vector<std::byte> staged_arguments;

std::uint64_t volume(dim3 size) { return std::uint64_t{size.x} * size.y * size.z; }
bool within(dim3 size, dim3 most) { return size.x <= most.x && size.y <= most.y && size.z <= most.z; }

void check_shape(const Shape& shape, const device::Function& function, const device::Description& device) {
  const auto& [grid, block, shared_bytes, cooperative] = shape;
  const auto fits = [](std::uint64_t blocks, std::uint64_t threads) { return blocks * threads - 1 < UINT32_MAX; };
  require(fits(grid.x, block.x) && fits(grid.y, block.y) && fits(grid.z, block.z), hipErrorInvalidConfiguration);
  require(within(block, device.most_threads) && volume(block) <= device::kBlockThreads,
          cooperative ? hipErrorInvalidConfiguration : block_too_large());
  // AMD GPUs go beyond the grid that they report, and so does the CPU device, as far as a 64-bit block index reaches.
  require(device.kind == device::Kind::cpu ? std::uint64_t{grid.x} * grid.y <= INT64_MAX / grid.z
                                           : within(grid, device.most_blocks),
          hipErrorInvalidConfiguration);
  require(shared_bytes <= function.attributes().max_dynamic_shared_bytes,
          cooperative ? hipErrorCooperativeLaunchTooLarge : hipErrorInvalidValue);
  require(volume(block) <= function.attributes().max_threads, hipErrorLaunchFailure);
  if (!cooperative) return;
  const std::uint64_t resident = occupancy(function, volume(block), shared_bytes) * device.multiprocessors;
  require(volume(grid) <= resident, hipErrorCooperativeLaunchTooLarge);
}

std::span<const std::byte> read_extra(void** extra) {
  const std::byte* data = nullptr;
  const std::size_t* bytes = nullptr;
  for (; *extra != HIP_LAUNCH_PARAM_END; extra += 2) {
    if (*extra == HIP_LAUNCH_PARAM_BUFFER_POINTER) {
      data = static_cast<const std::byte*>(extra[1]);
    } else {
      require(*extra == HIP_LAUNCH_PARAM_BUFFER_SIZE);
      bytes = static_cast<const std::size_t*>(extra[1]);
    }
  }
  require(bytes && (data || *bytes == 0));
  return {data, *bytes};
}

}  // namespace

hipError_t block_too_large() { return rocm().refuses_as_cuda ? hipErrorInvalidConfiguration : hipErrorInvalidValue; }

PreparedLaunch::PreparedLaunch(Kernel& kernel, Device& device, const Shape& shape, const Arguments& arguments) {
  const auto [function, image] = kernel.on(device);
  require(!arguments.addresses || !arguments.extra);
  check_shape(shape, *function, device.description());
  if (!observers().empty() && !kernel.program().is_library()) notify(&Observer::preparing, *image);
  launch = {.function = function,
            .grid = shape.grid,
            .block = shape.block,
            .shared_bytes = static_cast<std::uint32_t>(shape.shared_bytes),
            .stack_limit = device.stack_limit(),
            .cooperative = shape.cooperative,
            .arguments = pack(image, arguments)};
}

std::span<const std::byte> PreparedLaunch::pack(const image::Kernel* kernel, const Arguments& arguments) {
  if (!kernel) {
    require(!arguments.addresses);  // nothing says how large they are
    return arguments.extra ? read_extra(arguments.extra) : std::span<const std::byte>();
  }
  if (kernel->argument_count == 0) return {};

  const std::size_t bytes = kernel->argument_bytes;
  if (bytes > few_.size()) many_.resize(bytes);
  std::byte* packed = many_.empty() ? few_.data() : many_.data();
  const std::span<const image::Argument> layout(kernel->arguments, kernel->argument_count);
  if (arguments.extra) {
    // The program may leave out the padding at the end.
    const std::size_t needed = layout.back().offset + layout.back().size;
    const std::span<const std::byte> given = read_extra(arguments.extra);
    require(given.size() >= needed);
    std::memcpy(packed, given.data(), needed);
  } else {
    void** address = &deref(arguments.addresses);
    for (const auto [offset, size] : layout)
      std::memcpy(packed + offset, &deref(static_cast<std::byte*>(*address++)), size);
  }
  return {packed, bytes};
}

PackedArguments::PackedArguments(const void* data, std::size_t bytes)
    : bytes_(bytes),
      extra_{HIP_LAUNCH_PARAM_BUFFER_POINTER, const_cast<void*>(data), HIP_LAUNCH_PARAM_BUFFER_SIZE, &bytes_,
             HIP_LAUNCH_PARAM_END} {}

void launch(const KernelRef& kernel, const Shape& shape, const Arguments& arguments, hipStream_t handle,
            hipEvent_t start, hipEvent_t stop) {
  const StreamRef stream = resolve(handle);
  if (rocm().refuses_as_cuda && !stream->capturing())
    require(&stream->device() == &current_device(), hipErrorInvalidResourceHandle);
  const PreparedLaunch prepared(*kernel, stream->device(), shape, arguments);
  const auto before = start ? Events::get(start, hipErrorInvalidValue) : nullptr;
  const auto after = stop ? Events::get(stop, hipErrorInvalidValue) : nullptr;
  if (before) before->record(*stream);
  stream->launch(kernel, prepared.launch);
  if (after) after->record(*stream);
}

constinit thread_local ConfigurationStack configurations;

void stage_argument(const void* argument, std::size_t bytes, std::size_t offset) {
  require(!configurations.empty(), hipErrorMissingConfiguration);
  require(argument != nullptr);
  staged_arguments.resize(std::max(staged_arguments.size(), add(offset, bytes)));
  std::memcpy(staged_arguments.data() + offset, argument, bytes);
}

void launch_staged(const void* stub) {
  require(!configurations.empty(), hipErrorMissingConfiguration);
  const Configuration top = *configurations.pop();
  const std::vector<std::byte> packed = std::exchange(staged_arguments, {});
  launch(find_kernel(stub), top.shape, PackedArguments(packed.data(), packed.size()).get(), top.stream);
}

}  // namespace rukh::runtime
