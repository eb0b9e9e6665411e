// The page is host memory on every device, so it is a piece of the CPU's shared memory.
#include "runtime/core/shared_event.hpp"

#include <chrono>
#include <thread>

#include "runtime/core/stream.hpp"
#include "runtime/device/pages.hpp"

namespace rukh::runtime {

using device::kPageBytes;
using device::cpu::Piece;

SharedEvent::SharedEvent(Device& device, const device::IpcHandle* ipc_handle)
    : device_(device), piece_(ipc_handle ? Piece::open(*ipc_handle, false).piece : Piece::create(kPageBytes, true)) {
  static_assert(sizeof(Page) == kPageBytes);
  require(piece_->size() == kPageBytes);
  ipc_handle_ = ipc_handle ? *ipc_handle : piece_->ipc_handle(0, kPageBytes);
  page_.reset(reinterpret_cast<Page*>(device::map_pages(kPageBytes)), [](Page* page) {
    if (page) munmap(page, kPageBytes);
  });
  require(page_ != nullptr, hipErrorOutOfMemory);
  piece_->map(page_.get(), 0, kPageBytes, PROT_READ | PROT_WRITE);
  device.backend().pin(page_.get(), kPageBytes);
}

SharedEvent::~SharedEvent() {
  guard([&] {
    for (const auto& use : uses_) use->wait();
    device_.backend().unpin(page_.get());
  });
}

void SharedEvent::submit(Stream& stream, device::Work work) {
  stream.submit(std::move(work));
  std::shared_ptr<device::Marker> done = stream.mark(false);
  const std::lock_guard lock(mutex_);
  if (uses_.size() == uses_.capacity()) std::erase_if(uses_, [](const auto& use) { return use->reached(); });
  uses_.push_back(std::move(done));
}

void SharedEvent::record(Stream& stream) {
  const std::uint64_t ticket = ++page_->latest;
  submit(stream, device::WriteValue{&page_->slot(ticket), ticket, sizeof ticket});
}

void SharedEvent::hold(Stream& stream) {
  const std::uint64_t ticket = page_->latest;
  if (page_->slot(ticket) >= ticket) return;
  if (stream.capturing()) capture::forbid_wait(stream, hipErrorStreamCaptureIsolation);
  submit(stream,
         device::WaitValue{&page_->slot(ticket), ticket, UINT64_MAX, sizeof ticket, device::WaitValue::kAtLeast, true});
}

bool SharedEvent::reached() const {
  const std::uint64_t ticket = page_->latest;
  return page_->slot(ticket) >= ticket;
}

void SharedEvent::synchronize() const {
  const std::uint64_t ticket = page_->latest;
  while (page_->slot(ticket) < ticket) std::this_thread::sleep_for(std::chrono::microseconds(50));
}

}  // namespace rukh::runtime
