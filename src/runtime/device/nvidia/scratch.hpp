// Small buffers that queues borrow. They are never freed, since the driver's free waits for every stream.
#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <mutex>

#include "runtime/device/device.hpp"

namespace rukh::device::nvidia {

class Scratch {
 public:
  struct Buffer {
    Space space;
    std::size_t bytes;
    void* start = nullptr;
    std::atomic<bool> lent = false;
  };

  struct Return {
    void operator()(Buffer* buffer) const { buffer->lent = false; }
  };
  using Loan = std::unique_ptr<Buffer, Return>;

  /// Of device or pinned memory. The GPU's primary context is current.
  Loan borrow(Space space, std::size_t bytes);

 private:
  std::mutex mutex_;
  std::list<Buffer> buffers_;
};

}  // namespace rukh::device::nvidia
