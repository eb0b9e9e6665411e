// A stored kernel image in this release's layout. Nothing else in the runtime knows of versions or of records' sizes.
#pragma once

#include <vector>

#include "abi/image.hpp"

namespace rukh::runtime {

/// Whether it is an image of a version that this release reads.
bool is_readable(const image::Image& stored);

/// A member that the stored record lacks is zero, and one that this release does not know is dropped, as is a Machine
/// that needs more than it knows. Names, code and variables stay where they are, so the stored image must outlive this.
class ImageCopy {
 public:
  /// An image that cannot be read is refused with a message.
  explicit ImageCopy(const image::Image& stored);
  ImageCopy(const ImageCopy&) = delete;
  ImageCopy& operator=(const ImageCopy&) = delete;

  [[nodiscard]] const image::Image& get() const { return image_; }

 private:
  void copy_records();
  void migrate_version1();

  image::Image image_;
  std::vector<image::Kernel> kernels_;
  std::vector<std::vector<image::Machine>> machines_;  ///< by kernel
  std::vector<image::Variable> variables_;
};

}  // namespace rukh::runtime
