// A library that is built against each root.
#include "plugin.hpp"

#include <hip/hip_runtime_api.h>

namespace {

int runtime_major() {
  int version = 0;
  hipRuntimeGetVersion(&version);
  return version / 10'000'000;
}

bool keeps_last_error() {
  hipSetDevice(-1);
  hipSetDevice(0);
  return hipGetLastError() == hipErrorInvalidDevice;
}

void* allocate() {
  void* pair = nullptr;
  hipMalloc(&pair, 2 * sizeof(int));
  return pair;
}

bool fill(void* pair, unsigned value) {
#if HIP_VERSION_MAJOR >= 7
  hipMemsetParams params{};
#else
  HIP_MEMSET_NODE_PARAMS params{};
#endif
  params.dst = pair;
  params.value = value;
  params.elementSize = sizeof value;
  params.width = 2;
  params.height = 1;
  hipGraph_t graph = nullptr;
  hipGraphNode_t node = nullptr;
  hipGraphExec_t exec = nullptr;
  return !hipGraphCreate(&graph, 0) && !hipDrvGraphAddMemsetNode(&node, graph, nullptr, 0, &params, nullptr) &&
         !hipGraphInstantiateWithFlags(&exec, graph, 0) && !hipGraphLaunch(exec, nullptr) && !hipDeviceSynchronize() &&
         !hipGraphExecDestroy(exec) && !hipGraphDestroy(graph);
}

bool holds(void* pair, unsigned value) {
  unsigned seen[2] = {};
  return !hipMemcpyDtoH(seen, pair, sizeof seen) && seen[0] == value && seen[1] == value;
}

}  // namespace

extern "C" {
[[gnu::visibility("default")]] Plugin plugin{runtime_major, keeps_last_error, allocate, fill, holds};
}
