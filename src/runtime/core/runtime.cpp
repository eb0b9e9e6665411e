// Chooses the devices, and holds the rules that concern a whole device.
#include "runtime/core/runtime.hpp"

#include <pthread.h>

#include <cstdlib>
#include <new>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "runtime/core/deferred.hpp"
#include "runtime/core/log.hpp"
#include "runtime/core/memory.hpp"
#include "runtime/core/observer.hpp"
#include "runtime/core/pool.hpp"
#include "runtime/core/program.hpp"
#include "runtime/core/settings.hpp"
#include "runtime/core/stream.hpp"
#include "runtime/core/texture.hpp"
#include "runtime/core/trace.hpp"
#include "runtime/core/visible_devices.hpp"
#include "runtime/device/first_fault.hpp"
#include "runtime/device/sanitizers.hpp"
#include "support/immortal.hpp"

namespace rukh::runtime {
namespace {

enum class State { unstarted, running, failed, forked };

constinit std::atomic<State> state = State::unstarted;
constinit std::span<const std::unique_ptr<Device>> all_devices;
constinit int first_device = 0;

/// The first of the GPUs that can be used becomes the one that threads start with. If there is none, says why.
std::string choose_first_device(const device::Devices& gpus) {
  std::string reason;
  for (int ordinal = 0; ordinal < std::ssize(gpus); ++ordinal) {
    reason = gpus[ordinal]->refusal(gpus.size() == 1);
    if (!reason.empty()) continue;
    first_device = ordinal;
    break;
  }
  return reason;
}

device::Devices open_devices() {
  const auto cpus = [] { return keep_visible(device::open_cpu_devices()); };
  const char* setting = std::getenv("RUKH_DEVICE");
  const std::string_view choice = setting ? setting : "";
  if (choice == "cpu") return cpus();
  if (!choice.empty() && choice != "nvidia") {
    report("RUKH_DEVICE is \"%s\". Set it to cpu or nvidia, or unset it.", setting);
    fail(hipErrorNoDevice);
  }

  if (choice.empty() && !program_target().all_have_ptx) return cpus();
  std::string reason;
  device::Devices gpus = open_nvidia_devices(reason);
  if (!gpus.empty()) {
    gpus = keep_visible(std::move(gpus));
    const std::vector<const image::Image*> images = images_of_executable();
    for (const auto& gpu : gpus) gpu->expect(images);
    reason = choose_first_device(gpus);
    if (reason.empty()) return gpus;
    if (choice.empty()) {
      report("%s, so this program runs on the CPU. Set RUKH_DEVICE=cpu to hide this message.", reason.c_str());
      return device::open_cpu_devices();  // the lists of visible devices were about GPUs
    }
  }
  if (choice == "nvidia") {
    report("RUKH_DEVICE is nvidia, but %s. Use a machine with such a GPU and a current driver, or set RUKH_DEVICE=cpu.",
           reason.c_str());
    fail(hipErrorNoDevice);
  }
  return cpus();
}

/// Tells a program's ThreadSanitizer the order between its threads and the queues.
class ThreadSanitizerGuide final : public Observer {
  AfterSubmit submitting(Stream&, device::Work&) override {
    sanitizers::release();
    return nullptr;
  }
  void marked(Stream&, MarkerId) override { sanitizers::release(); }
  void saw_marker(MarkerId) override { sanitizers::acquire(); }
  void saw_stream(Stream&) override { sanitizers::acquire(); }
  void saw_device(int /*ordinal*/) override { sanitizers::acquire(); }
};

hipError_t start_once() try {
  log::start();
  device::Devices backends = open_devices();
  trace::start();
  apply_settings();
  if (sanitizers::finding_races()) add_observer(immortal<ThreadSanitizerGuide>());
  auto& list = immortal<std::vector<std::unique_ptr<Device>>>();
  for (auto& backend : backends) list.push_back(std::make_unique<Device>(list.size(), std::move(backend)));
  all_devices = list;
  for (Tool* tool : tools()) tool->runtime_started();
  // A child has neither the workers nor the driver's threads, and their locks may be held.
  pthread_atfork(nullptr, nullptr, [] { state = State::forked; });
  state = State::running;
  return hipSuccess;
} catch (const Error& error) {
  state = State::failed;
  return error.status;
}

[[gnu::destructor(101)]] void at_end_of_process() {
  if (running()) notify(&Observer::exiting);
}

hipError_t attempt(hipError_t (*body)(const void*), const void* data, const char* name) noexcept try {
  const trace::Slice slice("hip", name);
  start();
  if (name && log::level > 0) log::entering(name);
  return name && device::has_faulted() ? kernel_fault() : body(data);
} catch (const Error& error) {
  return error.status;
} catch (const std::bad_alloc&) {
  return hipErrorOutOfMemory;
} catch (const std::length_error&) {
  return hipErrorOutOfMemory;
}

}  // namespace

constinit thread_local ThreadState this_thread;

void start() {
  if (running()) return;
  if (state == State::forked) {
    static std::atomic_flag reported;
    if (!reported.test_and_set()) {
      report(
          "this process was forked after its parent's first HIP call, and cannot use HIP. Fork before that call, or "
          "exec a new program.");
    }
    fail(hipErrorNotInitialized);
  }
  static const hipError_t kStatus = start_once();
  require(kStatus == hipSuccess, kStatus);
}

bool running() { return state.load(std::memory_order_acquire) == State::running; }

constinit const Rocm* first_front = nullptr;

hipError_t kernel_fault() { return device::first_fault; }

hipError_t guard(hipError_t (*body)(const void*), const void* data, const char* name) noexcept {
  const sanitizers::Hidden hidden;
  hipError_t status = attempt(body, data, name);
  if (device::has_faulted()) status = kernel_fault();
  if (name && log::level > 0) log::leaving(name, status);
  return status;
}

std::span<const std::unique_ptr<Device>> devices() { return all_devices; }

Device& device_at(int ordinal) {
  require(ordinal >= 0 && ordinal < std::ssize(all_devices), hipErrorInvalidDevice);
  return *all_devices[ordinal];
}

Device& current_device() { return *all_devices[this_thread.device.value_or(first_device)]; }

void set_profiling(bool on) { notify(&Observer::profiling, on); }

Device::Device(int ordinal, std::unique_ptr<device::Device> backend)
    : heap_limit_(settings.first_heap_bytes),
      ordinal_(ordinal),
      backend_(std::move(backend)),
      streams_(std::make_unique<StreamSet>(*this)) {}

Device::~Device() = default;

void Device::synchronize() {
  backend_->synchronize();
  notify(&Observer::saw_device, ordinal_);
  finish_deferred();
  Pool::trim_all(*this);
}

void Device::reset() {
  synchronize();
  destroy_streams(*this);
  destroy_textures(*this);
  destroy_arrays(*this);
  free_all(*this);
  Pool::trim_all(*this, true);
  stack_limit_ = kDefaultStackLimit;
  set_flags(hipDeviceScheduleSpin);
  const std::lock_guard lock(peers_mutex_);
  for (Device* peer : std::exchange(peers_, {})) backend_->reach(peer->backend(), false);
}

std::size_t Device::free_bytes() const {
  return std::max(backend_->free_bytes(), settings.hidden_free_bytes) - settings.hidden_free_bytes;
}

void Device::set_stack_limit(std::size_t bytes) {
  require(bytes <= kMostStackBytes);
  stack_limit_ = bytes;
}

void Device::set_heap_limit(std::size_t bytes) {
  require(bytes <= description().memory_bytes);
  backend_->set_heap_bytes(bytes);
  heap_limit_ = bytes;
}

void Device::set_flags(unsigned flags) {
  backend_->sleep_in_waits(flags == hipDeviceScheduleBlockingSync);
  flags_ = flags;
}

bool Device::can_reach(const Device& peer) const { return &peer != this && backend_->can_reach(peer.backend()); }

void Device::reach(Device& peer, bool enable) {
  require(can_reach(peer), hipErrorInvalidDevice);
  const std::lock_guard lock(peers_mutex_);
  require(peers_.contains(&peer) != enable, enable ? hipErrorPeerAccessAlreadyEnabled : hipErrorPeerAccessNotEnabled);
  backend_->reach(peer.backend(), enable);
  if (enable) {
    peers_.insert(&peer);
  } else {
    peers_.erase(&peer);
  }
}

}  // namespace rukh::runtime
