// The part of an interprocess event that every process sees: a page of counters, which queues write and wait for.
//
// Each record takes the next ticket, and its stream writes that ticket to a slot when it gets there. Records in
// different streams may complete in any order, so consecutive tickets have different slots.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/core/runtime.hpp"
#include "runtime/device/cpu/shared_memory.hpp"

namespace rukh::runtime {

class Stream;

class SharedEvent {
 public:
  /// A new one, or else the one that another process's IPC handle names.
  explicit SharedEvent(Device& device, const device::IpcHandle* ipc_handle = nullptr);
  SharedEvent(const SharedEvent&) = delete;
  SharedEvent& operator=(const SharedEvent&) = delete;

  /// Waits for the work that uses the page.
  ~SharedEvent();

  [[nodiscard]] const device::IpcHandle& ipc_handle() const { return ipc_handle_; }

  // These concern the latest record of any process.
  void record(Stream& stream);
  void hold(Stream& stream);
  [[nodiscard]] bool reached() const;
  void synchronize() const;

 private:
  struct Page {
    std::atomic<std::uint64_t> latest;
    std::array<std::atomic<std::uint64_t>, 511> slots;

    std::atomic<std::uint64_t>& slot(std::uint64_t ticket) { return slots[ticket % slots.size()]; }
  };

  void submit(Stream& stream, device::Work work);

  Device& device_;
  std::unique_ptr<device::cpu::Piece> piece_;
  device::IpcHandle ipc_handle_{};
  std::shared_ptr<Page> page_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<device::Marker>> uses_;
};

}  // namespace rukh::runtime
