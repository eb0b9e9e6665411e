// The checker as an observer of the core: it follows allocations, work and the edges between streams.
#include "runtime/check/checker.hpp"

#include <set>

#include "runtime/check/activation.hpp"
#include "runtime/check/inspection.hpp"
#include "runtime/check/text.hpp"
#include "runtime/check/transfers.hpp"
#include "runtime/core/memory.hpp"
#include "runtime/core/observer.hpp"
#include "runtime/core/stream.hpp"
#include "runtime/device/cpu/grid.hpp"
#include "runtime/device/cpu/memory.hpp"
#include "support/immortal.hpp"

namespace rukh::check {
namespace {

using runtime::Allocation;
using runtime::Stream;

/// A library call's operands, as work that does nothing. A graph that captures the call then announces it again.
struct Announcement {
  void operator()() const {}

  const std::string* routine;
  const Place* call;
  std::shared_ptr<std::vector<library::Operand>> operands;
};

Space space_of(const Allocation& allocation) {
  switch (allocation.kind) {
    case Allocation::Kind::pinned: return Space::pinned;
    case Allocation::Kind::managed: return Space::managed;
    case Allocation::Kind::registered: return Space::registered;
    default: return Space::device;
  }
}

bool is_graph_memory(const Allocation& allocation) { return allocation.graph_memory.use_count() != 0; }

class Checker final : public runtime::Observer {
 public:
  void adopt(const Allocation& allocation, const Place& place, bool fresh) {
    const RegionRef known = regions::starting_at(allocation.start);
    // A variable is tracked when the host first asks for it, and a graph's memory again at each launch.
    if (allocation.bytes == 0 || (known && known->bytes == allocation.bytes)) return;
    const auto region = std::make_shared<Region>(allocation.start, allocation.bytes, space_of(allocation), place);
    const bool own =
        allocation.release && allocation.kind != Allocation::Kind::registered && !is_graph_memory(allocation);
    region->may_leak = own;
    region->borders_host = region->on_host() && !own;  // registered memory, or a __managed__ variable
    if (own && fresh) unwritten::begin(*region);
    regions::add(region);
  }

  void allocated(const Allocation& allocation) override { adopt(allocation, Place::of_caller(), true); }

  void freed(const Allocation& allocation, Stream* stream) override {
    const RegionRef region = regions::starting_at(allocation.start);
    if (!region || is_graph_memory(allocation) || region->space == Space::variable) return;
    if (!stream) return regions::retire(region, region->may_leak ? &Place::of_caller() : nullptr);
    region->may_leak = false;
    stream->queue().submit(
        device::Task{[region, operation = submit(*stream, intern("hipFreeAsync"), Place::of_caller())] {
          order::start(operation);
          Transfers(operation).add_free(region);
          operation->finished = true;
        }});
  }

  void loaded(const image::Image& image, device::Module& module) override {
    for (const image::Variable& variable : std::span(image.variables, image.variable_count)) {
      if (!variable.address || variable.bytes == 0) continue;
      void* address = module.address(variable);
      if (regions::starting_at(address)) continue;
      const Place& place =
          Place::named(std::string_view(variable.name).starts_with("rukh.") ? "" : demangle(variable.name));
      regions::add(std::make_shared<Region>(address, variable.bytes, Space::variable, place));
    }
  }

  void unloaded(const image::Image& image, device::Module& module) override {
    for (const image::Variable& variable : std::span(image.variables, image.variable_count)) {
      if (!variable.address) continue;
      if (const RegionRef region = regions::starting_at(module.address(variable))) regions::retire(region, nullptr);
    }
  }

  void library_call(Stream& stream, const char* routine, std::span<const library::Operand> operands) override {
    const auto kept = std::make_shared<std::vector<library::Operand>>(operands.begin(), operands.end());
    stream.submit(device::Task{.run = Announcement{intern(routine), &Place::of_caller(), kept}, .bookkeeping = true});
  }

  AfterSubmit submitting(Stream& stream, device::Work& work) override {
    return std::visit([&](auto& each) { return watch(stream, each); }, work);
  }

  void marked(Stream& stream, MarkerId marker) override { order::mark(stream.id(), marker); }
  void followed(Stream& stream, MarkerId marker) override {
    order::follow(stream.id(), marker, stream.device().ordinal());
  }
  void saw_marker(MarkerId marker) override { order::saw_marker(marker); }
  void saw_stream(Stream& stream) override { order::saw(order::clock_of(stream.id())); }
  void saw_device(int ordinal) override { order::saw(order::clock_of_device(ordinal)); }

  [[nodiscard]] bool checks_memory() const override { return true; }

  void exiting() override {
    regions::for_each_live([&](const Region& region) {
      if (!region.may_leak) return;
      record_finding({Kind::leak, intern(""), region.created}, [&] {
        Finding finding{join(region.name(), " that is allocated at ", region.created->line().text(), " is never freed"),
                        {}};
        region.add_history(finding.notes);
        return finding;
      });
    });
    close_findings();
    require_some_checked();
  }

 private:
  const std::string* intern(const std::string& name) {
    const std::lock_guard lock(mutex_);
    return &*names_.insert(name).first;
  }

  static OperationRef submit(Stream& stream, const std::string* name, const Place& call) {
    auto operation = std::make_shared<Operation>();
    operation->name = name;
    operation->call = &call;
    order::submit(operation, stream.id(), stream.device().ordinal());
    return operation;
  }

  static AfterSubmit afterwards(Stream& stream, std::function<void()> task) {
    return [&stream, task = std::move(task)] { stream.queue().submit(device::Task{task}); };
  }

  template <class Work>
  static AfterSubmit transfer(Stream& stream, const std::string* name, const Place& call, const Work& work) {
    const OperationRef operation = submit(stream, name, call);
    const auto transfers = std::make_shared<std::optional<Transfers>>();
    stream.queue().submit(device::Task{[=] {
      order::start(operation);
      transfers->emplace(operation).add(*work);
    }});
    return afterwards(stream, [=] {
      (*transfers)->finish();
      transfers->reset();
      operation->finished = true;
    });
  }

  AfterSubmit watch(Stream& stream, device::Launch& launch) {
    const image::Kernel& kernel = static_cast<device::cpu::Kernel*>(launch.function)->image();
    if (!(kernel.flags & image::kChecked)) return afterwards(stream, unwritten::assume_all_written);
    const OperationRef operation = submit(stream, intern(demangle(kernel.name)), Place::named(""));
    operation->is_kernel = true;
    operation->grid = launch.grid;
    operation->block = launch.block;
    const std::shared_ptr<device::Inspector> inspector = make_inspector(operation);
    launch.inspector = inspector.get();
    stream.queue().submit(device::Task{[operation] { order::start(operation); }});
    return afterwards(stream, [operation, inspector] { operation->finished = true; });
  }

  AfterSubmit watch(Stream& stream, const device::Copy& copy) {
    return transfer(stream, intern("a copy"), Place::of_caller(), std::optional(copy));
  }
  AfterSubmit watch(Stream& stream, const device::Fill& fill) {
    return transfer(stream, intern("a fill"), Place::of_caller(), std::optional(fill));
  }
  AfterSubmit watch(Stream& stream, const device::WriteValue& write) {
    return transfer(stream, intern("hipStreamWriteValue"), Place::of_caller(), std::optional(write));
  }

  static AfterSubmit watch(Stream& stream, const device::Task& task) {
    const auto* call = task.run.target<Announcement>();
    return call ? transfer(stream, call->routine, *call->call, call->operands) : nullptr;
  }

  /// The callback may tell the host that the stream has come this far.
  static AfterSubmit watch(Stream& stream, const device::Callback&) {
    stream.queue().submit(device::Task{[clock = order::clock_of(stream.id())] { order::saw(clock); }});
    return nullptr;
  }

  static AfterSubmit watch(Stream& stream, const device::WaitValue&) {
    return afterwards(stream, order::order_all_so_far);
  }

  std::mutex mutex_;
  std::set<std::string> names_;
};

}  // namespace

void start() {
  static std::once_flag started;
  std::call_once(started, [] {
    open_findings();
    device::cpu::guard_allocations();
    auto& checker = immortal<Checker>();
    runtime::add_observer(checker);
    // A checked library may be loaded late.
    for (const runtime::AllocationRef& allocation : runtime::all_allocations()) {
      checker.adopt(*allocation, Place::named(""), false);
    }
  });
}

}  // namespace rukh::check
