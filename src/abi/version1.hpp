// The records of image format 1 that differ from today's. Its Argument is today's, and its Image the start of
// today's.
#pragma once

#include "abi/image.hpp"

namespace rukh::image::version1 {

struct Kernel {
  const char* name;
  const char* ptx_name;
  const Argument* arguments;
  std::uint32_t argument_count;
  std::uint32_t argument_bytes;
  std::uint32_t argument_alignment;
  std::uint32_t static_shared_bytes;
  std::uint32_t private_bytes;
  std::uint32_t max_threads;
  std::uint32_t flags;
  std::uint32_t ptx_shared_bytes;
  Run run[3];  ///< by Isa; null where there is no code
};

struct Variable {
  const char* name;
  const char* ptx_name;
  void* address;
  std::uint64_t bytes;
  std::uint32_t flags;
  std::uint32_t reserved;
};

}  // namespace rukh::image::version1
