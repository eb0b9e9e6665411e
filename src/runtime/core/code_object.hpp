// Checks a code object and maps it into the process. None of its bytes is trusted until its checksums agree.
#pragma once

#include <cstddef>
#include <optional>

#include "abi/image.hpp"
#include "runtime/device/descriptor.hpp"

namespace rukh::runtime {

class CodeObject {
 public:
  struct File {
    const char* path;
  };

  explicit CodeObject(File file);

  /// The caller's bytes are not needed afterwards.
  explicit CodeObject(const void* memory);

  CodeObject(const CodeObject&) = delete;
  CodeObject& operator=(const CodeObject&) = delete;
  ~CodeObject();

  [[nodiscard]] const image::Image& image() const { return *image_; }

 private:
  CodeObject() = default;

  void load(const char* bytes, std::size_t most);

  std::optional<device::Descriptor> for_debugger_;  ///< which reads the file when it needs to
  void* library_ = nullptr;
  const image::Image* image_ = nullptr;
};

}  // namespace rukh::runtime
