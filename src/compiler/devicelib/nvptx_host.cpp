// The primitives that a kernel on an NVIDIA GPU asks of the host, through abi/channel.hpp.
//
// A lane here may wait for another lane of its wave, so this is linked after all passes that keep lanes in step.

#include "abi/channel.hpp"
#include "abi/fault.hpp"
#include "abi/format.hpp"
#include "compiler/devicelib/primitives.hpp"

using namespace rukh::image;

extern __attribute__((address_space(1))) Channel* channel asm(RUKH_PTX_CHANNEL);

namespace {

[[gnu::noinline]] u32 draw_ticket() {
  const u32 ticket = __nvvm_atom_add_gen_i(reinterpret_cast<int*>(&channel->tickets), 1);
  const volatile u32& turn = channel->turns[ticket % kSlots];
  while (const u32 rounds = (ticket - turn) / kSlots) __nvvm_nanosleep(rounds < 100 ? rounds * 5000 - 4500 : 500'000);
  __nvvm_membar_sys();
  return ticket;
}

/// The fences also give the thread's other accesses the order that an atomic update or a free needs.
[[gnu::noinline]] u64 send_packet(u32 ticket, u32 part, u32 count, bool is_last) {
  volatile Packet& packet = channel->mailboxes->packets[ticket % kSlots];
  const volatile Answer& answer = channel->mailboxes->answers[ticket % kSlots];
  packet.count = count;
  packet.is_last = is_last;
  __nvvm_membar_sys();
  packet.stamp = stamp(ticket, part);
  while (answer.stamp != stamp(ticket, part)) __nvvm_nanosleep(500);
  __nvvm_membar_sys();
  const u64 value = answer.value;
  if (is_last) {
    __nvvm_membar_sys();
    static_cast<volatile u32&>(channel->turns[ticket % kSlots]) = ticket - ticket % kSlots + kSlots;
  }
  return value;
}

class Request {
 public:
  [[gnu::always_inline]] explicit Request(Service service) { put(static_cast<u64>(service)); }

  [[gnu::always_inline]] void put(u64 word) {
    if (count_ == kPacketWords) {
      send_packet(ticket_, part_++, count_, false);
      count_ = 0;
    }
    words_[count_++] = word;
  }

  /// Reads at most `most` bytes.
  [[gnu::always_inline]] void put_string(const char* text, u64 most = ~0UL) {
    u64 word = 0;
    for (u64 i = 0;; ++i) {
      const u64 letter = i < most ? static_cast<unsigned char>(text[i]) : 0;
      word |= letter << i % 8 * 8;
      if (letter != 0 && i % 8 != 7) continue;
      put(word);
      if (letter == 0) return;
      word = 0;
    }
  }

  [[gnu::always_inline]] u64 send() const { return send_packet(ticket_, part_, count_, true); }

 private:
  u32 ticket_ = draw_ticket();
  u32 part_ = 1;
  u32 count_ = 0;
  Word* words_ = channel->mailboxes->packets[ticket_ % kSlots].words;
};

/// A string with a precision need not end. `value` points to the conversion's last argument.
u64 precision_of(const Conversion& conversion, const u64* value) {
  const char* at = conversion.percent;
  while (at != conversion.letter && *at != '.') ++at;
  if (at++ == conversion.letter) return ~0UL;
  if (*at == '*') return static_cast<int>(value[-1]);  // one that is negative counts as none
  u64 digits = 0;
  for (; *at >= '0' && *at <= '9'; ++at) digits = 10 * digits + (*at - '0');
  return digits;
}

}  // namespace

extern "C" {

int __rukh_print(const char* format, const void* arguments, u32 count) {
  if (!format) return -1;
  const u64* words = static_cast<const u64*>(arguments);
  Request request(Service::print);
  request.put(count);
  for (u32 i = 0; i < count; ++i) request.put(words[i]);
  request.put_string(format);
  for (u32 used = 0;;) {
    const Conversion conversion = next_conversion(format);
    if (*conversion.letter == '\0') return static_cast<int>(request.send());
    format = conversion.letter + 1;
    if (conversion.arguments > count - used) continue;
    used += conversion.arguments;
    if (*conversion.letter != 's' || words[used - 1] == 0) continue;
    request.put(used - 1);
    request.put_string(reinterpret_cast<const char*>(words[used - 1]), precision_of(conversion, words + used - 1));
  }
}

[[noreturn, gnu::noinline]] void __rukh_fail(Fault fault, const char* condition, const char* file, u32 line,
                                             const char* function, u32 x, u32 y, u32 z) {
  Request request(Service::fail);
  request.put(static_cast<u64>(fault));
  request.put(__nvvm_read_ptx_sreg_ctaid_x());
  request.put(__nvvm_read_ptx_sreg_ctaid_y());
  request.put(__nvvm_read_ptx_sreg_ctaid_z());
  request.put(x);
  request.put(y);
  request.put(z);
  request.put(line);
#pragma nounroll
  for (int i = 0; i < 3; ++i) request.put_string(i == 0 ? file : i == 1 ? function : condition);
  request.send();
  __builtin_trap();
}

void* __rukh_allocate(u64 bytes) {
  if (bytes == 0) return nullptr;
  Request request(Service::allocate);
  request.put(bytes);
  return reinterpret_cast<void*>(request.send());
}

void __rukh_release(void* memory) {
  if (!memory) return;
  Request request(Service::release);
  request.put(reinterpret_cast<u64>(memory));
  request.send();
}

u64 __rukh_update_on_host(Update update, u64 bytes, void* address, u64 operand, u64 expected) {
  Request request(Service::update);
  request.put(static_cast<u64>(update));
  request.put(bytes);
  request.put(reinterpret_cast<u64>(address));
  request.put(operand);
  request.put(expected);
  return request.send();
}
}
