// `rocminfo`: the devices, under the labels that scripts search for. The host is the first agent.
#include <hip/hip_runtime_api.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>

namespace {

void print(const char* label, const std::string& value) { std::printf("  %-25s%s\n", label, value.c_str()); }
void print(const char* label, unsigned long value) { print(label, std::to_string(value)); }

void print_agent(int node, const char* name, const char* product, const char* type, unsigned units) {
  std::printf("*******\nAgent %d\n*******\n", node + 1);
  print("Name:", name);
  print("Marketing Name:", product);
  print("Node:", node);
  print("Device Type:", type);
  print("Compute Unit:", units);
}

}  // namespace

int main() {
  int count = 0;
  if (hipGetDeviceCount(&count) != hipSuccess) return EXIT_FAILURE;  // the runtime has said why
  std::puts("==========\nHSA Agents\n==========");
  print_agent(0, "host", "host", "CPU", std::thread::hardware_concurrency());
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    hipDeviceProp_t device;
    if (hipGetDeviceProperties(&device, ordinal) != hipSuccess) return EXIT_FAILURE;
    const std::string id = device.gcnArchName;
    print_agent(ordinal + 1, id.substr(0, id.find(':')).c_str(), device.name, "GPU", device.multiProcessorCount);
    print("Max Clock Freq. (MHz):", device.clockRate / 1000);
    print("Wavefront Size:", device.warpSize);
    print("Workgroup Max Size:", device.maxThreadsPerBlock);
    print("Size:", std::to_string(device.totalGlobalMem >> 10) + " KB");
    print("Name:", "amdgcn-amd-amdhsa--" + id);
  }
  std::puts("*** Done ***");
}
