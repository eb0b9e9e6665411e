// What the runtime is told about a translation unit's kernels and variables.
#pragma once

#include <string>
#include <vector>

#include "abi/image.hpp"
#include "compiler/support/ir.hpp"

namespace rukh::compiler {

/// See image::Kernel.
struct KernelInfo {
  std::string name;
  std::string ptx_name;
  std::vector<image::Argument> arguments;
  uint32_t argument_bytes = 0;
  uint32_t argument_alignment = 1;
  uint32_t static_shared_bytes = 0;
  uint32_t private_bytes = 0;
  uint32_t max_threads = 0;
  uint32_t flags = 0;
  uint32_t ptx_shared_bytes = 0;
  std::vector<uint32_t> spacing;      ///< the words of its image::Spacing, if it has one
  std::string run[image::kIsaCount];  ///< the names of the CPU entries
};

/// See image::Variable.
struct VariableInfo {
  std::string name;
  std::string ptx_name;
  uint64_t size = 0;
  uint32_t flags = 0;
};

/// See image::Storage.
struct StorageInfo {
  Constant* start = nullptr;
  uint64_t bytes = 0;
  uint64_t alignment = 1;
  Constant* initial = nullptr;
  uint64_t initial_bytes = 0;
  std::vector<uint64_t> pointers;
};

struct Interface {
  std::vector<KernelInfo> kernels;
  std::vector<VariableInfo> variables;
  StorageInfo storage;
  std::string ptx;
  size_t source_functions = 0;  ///< how many the source defined, before any was inlined

  /// Sets a flag of each kernel that is among `functions`.
  void flag_kernels(const FunctionSet& functions, uint32_t flag);
};

/// Reads what lowered IR tells. The back ends fill in the rest.
void describe_interface(Module& module, Interface& interface);

/// Where the host puts each argument of a lowered kernel.
std::vector<image::Argument> lay_out_arguments(const Function& kernel);

/// The bytes of fixed-size local variables along the kernel's deepest chain of calls, without repeating a function.
/// `overhead` is asked what else a function's frame holds.
uint64_t fixed_stack_bytes(Function& kernel, function_ref<uint64_t(const Function&)> overhead = nullptr);

}  // namespace rukh::compiler
