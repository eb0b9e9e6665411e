// A kernel cannot wake the host, so the thread polls: without pause after a request, and ever more seldom. It makes no
// call that needs a context, since the driver may hold that up until the kernel ends.
#include "runtime/device/nvidia/channel.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <utility>
#include <vector>

#include "abi/fault.hpp"
#include "runtime/device/error.hpp"
#include "runtime/device/first_fault.hpp"
#include "runtime/device/nvidia/driver_context.hpp"
#include "runtime/device/nvidia/poll.hpp"
#include "runtime/device/pages.hpp"
#include "runtime/device/print.hpp"
#include "runtime/device/thread.hpp"

namespace rukh::device::nvidia {
namespace {

using namespace std::chrono_literals;
using image::Update;
using image::Word;

/// Takes a request apart from its front.
struct Reader {
  std::span<Word> rest;

  std::span<Word> words(std::size_t count) { return std::exchange(rest, rest.subspan(count)).first(count); }
  Word word() { return words(1).front(); }

  const char* string() {
    const auto* text = reinterpret_cast<const char*>(rest.data());
    words(std::strlen(text) / sizeof(Word) + 1);
    return text;
  }
};

int print(Reader request) {
  const std::span<Word> arguments = request.words(request.word());
  const char* format = request.string();
  while (!request.rest.empty()) {
    const Word index = request.word();
    arguments[index] = reinterpret_cast<Word>(request.string());
  }
  return print_words(format, arguments);
}

/// The kernel traps once it has the answer.
void die(Reader request) {
  const auto fault = static_cast<image::Fault>(request.word());
  const std::span<Word> at = request.words(6);
  const Word line = request.word();
  const std::string file = request.string();
  const std::string function = request.string();
  const std::string cause = fault == image::Fault::assertion
                                ? "an assertion failed: " + file + ":" + std::to_string(line) + ": " + function +
                                      ": Assertion `" + request.string() + "' failed."
                                : "called a pointer that is not a device function of its own object file.";
  const auto triple = [&](int first) {
    return '(' + std::to_string(at[first]) + ", " + std::to_string(at[first + 1]) + ", " +
           std::to_string(at[first + 2]) + ')';
  };
  note_fault(hipErrorLaunchFailure,
             "a kernel on the NVIDIA GPU, block " + triple(0) + ", thread " + triple(3) + ": " + cause);
}

template <class T>
T updated(Update update, T old, T operand, T expected) {
  using Signed = std::make_signed_t<T>;
  switch (update) {
    case Update::exchange: return operand;
    case Update::compare_exchange: return old == expected ? operand : old;
    case Update::add: return old + operand;
    case Update::bit_and: return old & operand;
    case Update::bit_or: return old | operand;
    case Update::bit_xor: return old ^ operand;
    case Update::signed_min: return std::min<Signed>(old, operand);
    case Update::signed_max: return std::max<Signed>(old, operand);
    case Update::unsigned_min: return std::min(old, operand);
    case Update::unsigned_max: return std::max(old, operand);
    case Update::increment: return old >= operand ? 0 : old + 1;
    case Update::decrement: return old == 0 || old > operand ? operand : old - 1;
    case Update::add_floats:
      if constexpr (sizeof(T) >= sizeof(float)) {
        using Real = std::conditional_t<sizeof(T) == sizeof(float), float, double>;
        return std::bit_cast<T>(std::bit_cast<Real>(old) + std::bit_cast<Real>(operand));
      }
  }
  return old;
}

template <class T>
T update_value(Update update, Reader request) {
  const std::atomic_ref value(*reinterpret_cast<T*>(request.word()));
  const T operand = request.word();
  const T expected = request.word();
  T old = value;
  while (!value.compare_exchange_weak(old, updated(update, old, operand, expected))) {
  }
  return old;
}

Word update(Reader request) {
  const auto kind = static_cast<Update>(request.word());
  switch (request.word()) {
    case 1: return update_value<std::uint8_t>(kind, request);
    case 2: return update_value<std::uint16_t>(kind, request);
    case 4: return update_value<std::uint32_t>(kind, request);
    default: return update_value<std::uint64_t>(kind, request);
  }
}

}  // namespace

image::Channel* Channel::open() {
  const std::lock_guard lock(mutex_);
  if (!mailboxes_) {
    // Not the driver's pinned memory, which it frees at exit, under the thread.
    std::byte* pages = map_pages(sizeof *mailboxes_);
    require(pages != nullptr, hipErrorOutOfMemory);
    or_undo([&] { check(cuMemHostRegister(pages, sizeof *mailboxes_, kHostPortableAndMapped)); },
            [&] { munmap(pages, sizeof *mailboxes_); });
    mailboxes_ = reinterpret_cast<image::Mailboxes*>(pages);
  }
  if (!on_device_) check(cuMemAlloc(reinterpret_cast<void**>(&on_device_), sizeof *on_device_));
  if (!serving_) {
    store_at_once(on_device_, image::Channel{mailboxes_, 0, {}});
    const DefaultArithmetic inherited;
    serving_ = start_thread([](void* self) -> void* { static_cast<Channel*>(self)->serve(); }, this) == 0;
    require(serving_, hipErrorOutOfMemory);
  }
  return on_device_;
}

void Channel::serve() {
  std::vector<Word> request;
  for (unsigned ticket = 0;; ++ticket) {
    image::Packet& packet = mailboxes_->packets[ticket % image::kSlots];
    image::Answer& reply = mailboxes_->answers[ticket % image::kSlots];
    request.clear();
    for (unsigned part = 1, is_last = 0; !is_last; ++part) {
      const Word stamp = image::stamp(ticket, part);
      poll([&] { return std::atomic_ref(packet.stamp) == stamp; }, 1ms, 4ms);
      request.insert(request.end(), packet.words, packet.words + packet.count);
      is_last = packet.is_last;
      if (is_last) reply.value = answer(request);
      std::atomic_ref(reply.stamp).store(stamp, std::memory_order_release);
    }
  }
}

Word Channel::answer(std::span<Word> words) {
  Reader request{words};
  switch (static_cast<image::Service>(request.word())) {
    case image::Service::print: return print(request);
    case image::Service::fail: die(request); return 0;
    case image::Service::allocate: return reinterpret_cast<Word>(heap_.allocate(request.word()));
    case image::Service::update: return update(request);
    case image::Service::release:
      if (heap_.release(reinterpret_cast<void*>(request.word()))) return 0;
      report("a kernel on the NVIDIA GPU freed an address that malloc did not give it, or freed it twice.");
      std::abort();
  }
  report("a kernel asks for a service that this runtime lacks. Use the release of Rukh that built it, or rebuild it.");
  std::abort();
}

}  // namespace rukh::device::nvidia
