// Runs a launch: hands its blocks to the pool's threads, and serves the kernel while they run.
#pragma once

#include <atomic>

#include "runtime/device/cpu/memory.hpp"
#include "runtime/device/device.hpp"

namespace rukh::device::cpu {

/// What each worker is reported to hold at once. Only blocks that wait for one another ever make it do so.
inline constexpr int kResidentBlocks = 16;
inline constexpr int kResidentThreads = 2048;

class Kernel final : public Function {
 public:
  /// A block may have `shared_bytes` in all.
  Kernel(const image::Kernel& kernel, image::Isa isa, std::int64_t variable_offset, std::uint32_t shared_bytes,
         Budget& budget);

  [[nodiscard]] int occupancy(std::uint32_t threads, std::uint32_t shared_bytes) const override;
  [[nodiscard]] const image::Kernel& image() const { return image_; }
  [[nodiscard]] bool may_wait() const { return image_.flags & image::kMayWait; }

  /// Returns when all blocks have run. The caller holds a seat in the pool.
  void run(const Launch& launch);

 private:
  friend class Grid;

  /// What its launches have shown, if it may wait.
  enum class Waits { unknown, never, sometimes };

  void note_wait() {
    if (waits_ != Waits::sometimes) waits_ = Waits::sometimes;
  }

  const image::Kernel& image_;
  image::Run entry_;
  std::int64_t variable_offset_;
  Budget& budget_;                        ///< for its malloc
  std::atomic<float> block_nanoseconds_;  ///< as last measured; it decides how many threads a launch is worth
  std::atomic<Waits> waits_ = Waits::unknown;
};

}  // namespace rukh::device::cpu
