// The libraries' private entry points.
#include "runtime/library.hpp"

#include <algorithm>

#include "runtime/core/launch.hpp"
#include "runtime/core/observer.hpp"
#include "runtime/core/stream.hpp"
#include "runtime/core/trace.hpp"
#include "runtime/device/cpu/fault.hpp"
#include "runtime/device/cpu/pool.hpp"
#include "runtime/device/nvidia/driver.hpp"

namespace rukh::library {

using namespace runtime;

int describe_device(int ordinal, DeviceInfo& info) {
  return guard([&] {
    const Device& device = device_at(ordinal);
    const device::Description& description = device.description();
    info = {device.is_cpu() ? DeviceKind::cpu : DeviceKind::nvidia, description.compute_capability,
            description.multiprocessors, description.ptx_shared_bytes, description.cuda_version};
  });
}

KeepLastError::KeepLastError() : saved_(this_thread.last_error) {}
KeepLastError::~KeepLastError() { this_thread.last_error = static_cast<hipError_t>(saved_); }

TracedCall::TracedCall(const char* routine) : traced_(trace::is_open()) {
  if (traced_) trace::begin("library", routine);
}

TracedCall::~TracedCall() {
  if (traced_) trace::end();
}

int submit(ihipStream_t* stream, std::function<void()> task, bool brief) {
  device::cpu::watch_for_faults();
  return guard([&] { resolve(stream)->submit(device::Task{std::move(task), brief}); });
}

int worker_count() { return device::cpu::Pool::get().seats(); }

void share(int most, void (*work)(void* data, int slot), void* data) {
  using device::cpu::Team;
  device::cpu::Pool& pool = device::cpu::Pool::get();
  auto job = std::pair(work, data);
  const auto watched = [](void* shared, int slot) {
    const device::cpu::InLibrary source;
    const auto [body, argument] = *static_cast<decltype(job)*>(shared);
    body(argument, slot);
  };
  Team team(Team::Kind::lasting, std::min(most, pool.seats()), watched, &job);
  // Programs work on the host between their calls, and waking many workers takes longer than many a call does.
  team.patience = std::chrono::milliseconds(2);
  pool.share(team);
}

int load_kernels(std::span<const KernelCode> kernels, ihipModuleSymbol_t** functions) {
  return guard([&] {
    Device& device = current_device();
    std::vector<device::Device::Source> sources;
    for (const KernelCode& code : kernels)
      sources.push_back(code.stub ? find_kernel(code.stub)->source(device) : device::Device::Source{code.ptx});
    device.backend().compile(sources);
    for (const KernelCode& code : kernels) {
      if (code.stub) find_kernel(code.stub)->on(device);
      *functions++ = code.stub ? Program::handle_of(find_kernel(code.stub))
                               : std::make_shared<Program>(device, code.ptx)->entry(code.entry);
    }
  });
}

int launch_ptx(ihipModuleSymbol_t* function, ihipStream_t* handle, const PtxLaunch& launch) {
  return guard([&] {
    const StreamRef stream = resolve(handle);
    PackedArguments arguments(launch.arguments, launch.argument_bytes);
    const KernelRef kernel = Functions::get(function, hipErrorInvalidHandle);
    PreparedLaunch prepared(
        *kernel, stream->device(),
        {{launch.blocks_x, launch.blocks_y}, launch.threads, launch.shared_bytes, launch.cooperative}, arguments.get());
    prepared.launch.cluster = launch.cluster;
    prepared.launch.overlap = launch.overlap;
    prepared.launch.one_parameter = true;
    stream->launch(kernel, prepared.launch);
  });
}

int map_tensor(TensorMap& map, const Tensor& tensor) {
  constexpr int kPlain = 0, kSwizzle128 = 3, kPromote256 = 3, kZeroFill = 0;
  const int type = static_cast<int>(tensor.element_bytes) - 1;  // unsigned integers of 8 or 16 bits
  const unsigned box[] = {static_cast<unsigned>(128 / tensor.element_bytes), tensor.box_columns, 1},
                 steps[] = {1, 1, 1};
  return device::nvidia::cuTensorMapEncodeTiled(&map, type, 3, tensor.start, tensor.sizes, tensor.strides, box, steps,
                                                kPlain, kSwizzle128, kPromote256, kZeroFill) == device::nvidia::kSuccess
             ? hipSuccess
             : hipErrorInvalidValue;
}

bool observed() { return memory_is_checked(); }

int announce(ihipStream_t* stream, const char* routine, std::span<const Operand> operands) {
  return guard([&] { notify(&Observer::library_call, *resolve(stream), routine, operands); });
}

}  // namespace rukh::library
