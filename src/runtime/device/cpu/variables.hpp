// One CPU device's copy of the variables that an image's kernels can write.
#pragma once

#include <cstdint>

#include "abi/image.hpp"
#include "runtime/device/pages.hpp"

namespace rukh::device::cpu {

class Variables {
 public:
  /// Gives them their initial values, `in_place` in the image or else in memory of their own.
  /// Throws hipErrorOutOfMemory.
  Variables(const image::Storage& storage, bool in_place);

  /// For Context::variable_offset.
  [[nodiscard]] std::int64_t offset() const { return offset_; }

  [[nodiscard]] void* address(const image::Variable& variable) const;

 private:
  image::Storage storage_;
  Pages copy_;
  std::int64_t offset_ = 0;
};

}  // namespace rukh::device::cpu
