#include "runtime/core/graph/recording.hpp"

#include "runtime/core/memory.hpp"

namespace rukh::runtime {
namespace {

class GraphRecording final : public capture::Recording {
 public:
  explicit GraphRecording(std::shared_ptr<Graph> graph)
      : owns_handle_(!graph), graph_(graph ? std::move(graph) : Graph::create()) {}
  GraphRecording(const GraphRecording&) = delete;
  GraphRecording& operator=(const GraphRecording&) = delete;
  ~GraphRecording() override {
    if (owns_handle_) Graphs::remove(graph_->handle());
  }

  /// In the stream's own recording.
  static hipGraphNode_t add_node(Stream& stream, Action action) {
    return capture::extend(stream, [&action](Recording& recording, capture::NodeList latest) {
      return static_cast<GraphRecording&>(recording).graph_->add(std::move(action), latest);
    });
  }

 private:
  [[nodiscard]] hipGraph_t handle() const override { return graph_->handle(); }
  [[nodiscard]] bool contains(hipGraphNode_t node) const override { return graph_->contains(node); }
  [[nodiscard]] std::vector<hipGraphNode_t> dependencies(hipGraphNode_t node) const override {
    return graph_->dependencies(node);
  }

  hipGraphNode_t add(const KernelRef& kernel, const device::Launch& launch, capture::NodeList dependencies) override {
    return graph_->add(Action::from(kernel, launch), dependencies);
  }
  hipGraphNode_t add(device::Work&& work, capture::NodeList dependencies) override {
    return graph_->add(Action::from(std::move(work)), dependencies);
  }

  void complete() override { owns_handle_ = false; }

  bool owns_handle_;
  std::shared_ptr<Graph> graph_;
};

}  // namespace

void begin_capture(Stream& stream, hipStreamCaptureMode mode, std::shared_ptr<Graph> graph,
                   capture::NodeList dependencies) {
  capture::begin(stream, mode, std::make_shared<GraphRecording>(std::move(graph)), dependencies);
}

void run_or_capture(Action action, Stream& stream) {
  if (!stream.capturing()) return action.run(stream);
  GraphRecording::add_node(stream, std::move(action));
}

void* allocate_or_capture(Pool& pool, std::size_t bytes, Stream& stream) {
  if (bytes == 0) return nullptr;
  if (!stream.capturing()) return pool.allocate(bytes, stream);
  const Action action =
      Action::of(hipGraphNodeTypeMemAlloc, &hipGraphNodeParams::alloc, {pool.properties(), nullptr, 0, bytes, nullptr});
  return resolve(GraphRecording::add_node(stream, action))->action.params.alloc.dptr;
}

void free_or_capture(void* pointer, Stream& stream) {
  if (!stream.capturing()) return free_in_order(pointer, stream);
  GraphRecording::add_node(stream, Action::of(hipGraphNodeTypeMemFree, &hipGraphNodeParams::free, {pointer}));
}

}  // namespace rukh::runtime
