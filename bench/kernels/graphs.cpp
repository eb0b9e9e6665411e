#include "kernels/graphs.hpp"

#include <malloc.h>

#include <algorithm>
#include <sstream>

#include "harness/clock.hpp"
#include "kernels/backend.hpp"

namespace rukh::bench {
namespace {

/// Launches of a kernel that counts them. They follow one another or, if `wide`, all come between a fork and a join.
class Launches {
 public:
  Launches(int nodes, bool wide) : nodes_(nodes), wide_(wide) {
    require(hipStreamCreate(&stream_));
    require(hipMalloc(&count_, 1 << 16));  // a small allocation would be managed memory on NVIDIA
  }
  Launches(const Launches&) = delete;
  Launches& operator=(const Launches&) = delete;
  ~Launches() {
    static_cast<void>(hipFree(count_));
    static_cast<void>(hipStreamDestroy(stream_));
  }

  std::shared_ptr<hipGraphExec> build() {
    hipGraph_t graph = capture();
    hipGraphExec_t executable = nullptr;
    require(hipGraphInstantiateWithFlags(&executable, graph, 0));
    require(hipGraphDestroy(graph));
    return {executable, hipGraphExecDestroy};
  }

  double replay(hipGraphExec_t executable) const {
    return time_queued(1, [&] { require(hipGraphLaunch(executable, stream_)); }, [this] { wait(); }) / nodes_;
  }

  double queue() {
    return time_queued(nodes_, [this] { launch(stream_); }, [this] { wait(); });
  }

  /// Whether `run` makes every launch once.
  bool all_made_by(const auto& run) const {
    require(hipMemsetAsync(count_, 0, sizeof *count_, stream_));
    run();
    int made = 0;
    require(hipMemcpy(&made, count_, sizeof made, hipMemcpyDeviceToHost));
    return made == nodes_;
  }

 private:
  void launch(hipStream_t stream) {
    void* arguments[] = {static_cast<void*>(&count_)};
    require(hipLaunchKernel(kernel_, 1, 1, arguments, 0, stream));
  }
  void wait() const { require(hipStreamSynchronize(stream_)); }

  hipGraph_t capture() {
    hipStream_t branch = nullptr;
    hipEvent_t joined = nullptr;
    require(hipStreamCreate(&branch));
    require(hipEventCreate(&joined));
    require(hipStreamBeginCapture(stream_, hipStreamCaptureModeGlobal));
    require(hipEventRecord(joined, stream_));
    require(hipStreamWaitEvent(branch, joined, 0));
    for (int i = 0; i < nodes_; ++i) {
      launch(wide_ ? branch : stream_);
      if (!wide_) continue;
      require(hipEventRecord(joined, branch));
      require(hipStreamWaitEvent(stream_, joined, 0));
      require(hipStreamUpdateCaptureDependencies(branch, nullptr, 0, hipStreamSetCaptureDependencies));
    }
    hipGraph_t graph = nullptr;
    require(hipStreamEndCapture(stream_, &graph));
    require(hipEventDestroy(joined));
    require(hipStreamDestroy(branch));
    return graph;
  }

  const void* kernel_ = hip_kernel("count");
  int nodes_;
  bool wide_;
  hipStream_t stream_ = nullptr;
  int* count_ = nullptr;
};

}  // namespace

std::vector<std::string> graph_cases(bool quick) {
  std::vector<std::string> names;
  for (const std::string start : {"build chain ", "build wide ", "replay chain ", "replay wide "}) {
    for (const int nodes : {10, 1000, 10'000, 100'000}) {
      if (!quick || nodes < 100'000) names.push_back(start + std::to_string(nodes));
    }
  }
  return names;
}

Race graph_race(const std::string& name, bool alone) {
  std::string stage, shape;
  int nodes = 0;
  std::istringstream(name) >> stage >> shape >> nodes;
  const auto launches = std::make_shared<Launches>(nodes, shape == "wide");
  malloc_trim(0);  // or the C library tidies up after the previous graph while this one is timed

  Race race{{.pause = 3e-3, .span = 20e-3, .median = true}, {}};
  const auto add = [&](const char* contender, const auto& run, const auto& launch_all) {
    race.contenders.push_back({contender, run, [=] { return launches->all_made_by(launch_all); }});
  };
  if (stage == "build") {
    const auto build = [=] { return time_on_host([&] { launches->build(); }) / nodes; };
    add("Rukh", build, [=] { launches->replay(launches->build().get()); });
    return race;
  }
  const auto replay = [=, executable = launches->build()] { return launches->replay(executable.get()); };
  const auto queue = [=] { return launches->queue(); };
  add("Rukh", replay, replay);
  if (!alone) add("queued launches", queue, queue);
  return race;
}

}  // namespace rukh::bench
