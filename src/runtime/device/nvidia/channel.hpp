// The host's end of abi/channel.hpp: a thread that prints, allocates and updates memory for a GPU's kernels.
#pragma once

#include <mutex>
#include <span>

#include "abi/channel.hpp"
#include "runtime/device/nvidia/heap.hpp"

namespace rukh::device::nvidia {

class Channel {
 public:
  explicit Channel(Heap& heap) : heap_(heap) {}

  /// What kernels are given. The first call starts the thread, and needs a current context.
  image::Channel* open();

 private:
  [[noreturn]] void serve();
  image::Word answer(std::span<image::Word> request);

  Heap& heap_;
  std::mutex mutex_;
  image::Mailboxes* mailboxes_ = nullptr;
  image::Channel* on_device_ = nullptr;
  bool serving_ = false;
};

}  // namespace rukh::device::nvidia
