// Grows, lends and measures a handle's workspace.
#include "libs/base/arena.hpp"

#include <hip/hip_runtime_api.h>

namespace rukh::linalg {
namespace {

class RelaxedCapture {
 public:
  RelaxedCapture() { check(hipThreadExchangeStreamCaptureMode(&mode_)); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  ~RelaxedCapture() { static_cast<void>(hipThreadExchangeStreamCaptureMode(&mode_)); }

 private:
  hipStreamCaptureMode mode_ = hipStreamCaptureModeRelaxed;
};

}  // namespace

OnDevice::OnDevice(int ordinal) {
  check(hipGetDevice(&previous_));
  switched_ = previous_ != ordinal;
  if (switched_) check(hipSetDevice(ordinal));
}

OnDevice::~OnDevice() {
  if (switched_) static_cast<void>(hipSetDevice(previous_));
}

void FreeMemory::operator()(void* memory) const { static_cast<void>(hipFree(memory)); }

void Arena::adopt(void* memory, std::size_t bytes) {
  require(loans_.empty(), Status::internal_error);
  if (captured_ && allocation_) retired_.push_back(std::move(allocation_));
  allocation_.reset();
  captured_ = false;
  const bool given = memory != nullptr && bytes != 0;
  owner_ = given ? Owner::user_owned : Owner::managed;
  memory_ = given ? static_cast<std::byte*>(memory) : nullptr;
  size_ = given ? bytes : 0;
}

void Arena::allocate(std::size_t bytes, Owner owner) {
  adopt(nullptr, 0);
  if (bytes == 0) return;
  const OnDevice current(ordinal_);
  check(hipMalloc(reinterpret_cast<void**>(&memory_), bytes));
  allocation_.reset(memory_);
  owner_ = owner;
  size_ = bytes;
}

std::span<std::byte> Arena::unused(std::size_t bytes, bool capturing) {
  if (bytes > size_ && owner_ == Owner::managed && loans_.empty()) {
    // A capture forbids freeing, which waits, and must be told that this allocation is no part of it.
    captured_ = captured_ || capturing;
    const RelaxedCapture relaxed;
    allocate(bytes, Owner::managed);
  }
  captured_ = captured_ || capturing;
  return {loans_.empty() ? memory_ : loans_.back().data() + loans_.back().size(), memory_ + size_};
}

Workspace Arena::reserve(std::size_t bytes, bool capturing) {
  if (bytes == 0) return {};
  const std::span<std::byte> room = unused(bytes + kSlack, capturing);
  void* start = room.data();
  std::size_t left = room.size();
  require(std::align(16, bytes, start, left) != nullptr, Status::out_of_memory);
  return {start, bytes};
}

// The borrower's own query had no slack, so a loan is only as aligned as the workspace.
std::byte* Arena::lend(std::size_t bytes, bool capturing) {
  if (bytes == 0) return nullptr;
  const std::span<std::byte> room = unused(bytes, capturing);
  require(bytes <= room.size(), Status::out_of_memory);
  return loans_.emplace_back(room.first(bytes)).data();
}

void Arena::repay(const std::byte* loan) {
  std::erase_if(loans_, [&](std::span<std::byte> other) { return other.data() == loan; });
}

void Arena::start_query() {
  require(!querying_, Status::size_query_mismatch);
  querying_ = true;
  most_queried_ = 0;
}

Status Arena::measure(std::size_t bytes) {
  require(querying_, Status::size_query_mismatch);
  if (bytes <= most_queried_) return Status::size_unchanged;
  most_queried_ = bytes;
  return Status::size_increased;
}

std::size_t Arena::stop_query() {
  querying_ = false;
  return most_queried_;
}

}  // namespace rukh::linalg
