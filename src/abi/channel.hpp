// The channel by which a kernel on an NVIDIA GPU asks the host for a service, and waits for the answer.
//
// A thread draws a ticket, waits for its turn in the ticket's slot, and sends its request there, in as many packets as
// it takes. The host serves the tickets in order, and answers each packet. Users store PTX that speaks this protocol,
// so it is permanent, but for new services and updates. It is compiled without a standard library.
#pragma once

namespace rukh::image {

using Word = unsigned long;

/// A request's first word. A string is its bytes and a zero byte, padded to whole words.
enum class Service : Word {
  /// The number of arguments, the arguments and the format. Then, for each %s that is not null, the index of its
  /// argument and the string. The answer is printf's.
  print,
  /// A Fault, the block's and the thread's x, y and z, a line, and as strings a file, a function and a condition. There
  /// is no answer.
  fail,
  allocate,  ///< bytes; the answer is the address, or 0
  release,   ///< the address
  /// An Update, the value's size in bytes, its address, the operand, and what `compare_exchange` expects. The answer is
  /// the old value.
  update,
};

enum class Update : Word {
  exchange,
  compare_exchange,
  add,
  add_floats,
  bit_and,
  bit_or,
  bit_xor,
  signed_min,
  signed_max,
  unsigned_min,
  unsigned_max,
  increment,  ///< wraps to 0 after the operand
  decrement,  ///< wraps to the operand
};

inline constexpr unsigned kSlots = 512;
inline constexpr unsigned kPacketWords = 126;

/// A packet or an answer is complete once it bears this. `part` counts a request's packets from 1.
constexpr Word stamp(unsigned ticket, unsigned part) { return Word{ticket} << 32 | part; }

struct Packet {
  Word stamp;
  unsigned count;
  unsigned is_last;
  Word words[kPacketWords];
};

struct Answer {
  Word stamp;
  Word value;
};

/// In the host's memory.
struct Mailboxes {
  Packet packets[kSlots];
  Answer answers[kSlots];
};

/// In the GPU's memory.
struct Channel {
  Mailboxes* mailboxes;
  unsigned tickets;
  unsigned turns[kSlots];  ///< the ticket whose turn it is, less the slot's index
};

// Pointers that PTX may have, and that the runtime then sets.

#define RUKH_PTX_CHANNEL "$rukh_channel"

/// To a bit for each page of the address space, which is set if pinned or registered memory lies in it.
inline constexpr const char* kPtxHostPages = "$rukh_host_pages";
inline constexpr unsigned kHostPageBits = 21;
inline constexpr Word kHostPagesBytes = Word{1} << (47 - kHostPageBits - 3);

}  // namespace rukh::image
