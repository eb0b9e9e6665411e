// The general scheduler: each strand of a block is a fiber, which runs until it must wait and then picks the next.
//
// Scalar strands are the lanes of waves. When no lane of a wave can run, those that wait at the least position
// meet: they do their wave operation together and go on. That recreates the lock step of the hardware, where the
// earlier side of a branch runs first and the sides join again as soon as they can. A vector strand is a wave by
// itself.
//
// A fiber gets a stack when it starts, and gives it back when it ends. So those that never wait all run on one.

#include <cstdlib>

#include "compiler/devicelib/cpu/deferred.hpp"
#include "compiler/devicelib/cpu/fiber.hpp"

namespace rukh::schedule {
namespace {

/// Room below a kernel's own frames, for the runtime's services and for signal handlers.
constexpr u64 kServiceBytes = 96 << 10;

/// A bit for each fiber of a wave. One that is in no set is running or has finished.
struct Wave {
  u64 ready;
  u64 polling;  ///< ready again on the wave's next turn
  u64 meeting;
  u64 at_barrier;  ///< the wave's other lanes then wait too
};

u64 bit(u32 lane) { return u64{1} << lane; }

u32 take_lowest(u64& set) {
  const u32 lane = __builtin_ctzl(set);
  set &= set - 1;
  return lane;
}

/// Saves the running stack in `*from`, and continues on `to`. A new fiber finds `fiber` as its argument.
[[gnu::naked, gnu::noinline]] void switch_stacks(Fiber* /*fiber*/, void** /*from*/, void* /*to*/) {
  asm("push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15;"
      "mov %rsp, (%rsi); mov %rdx, %rsp;"
      "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret");
}
constexpr u32 kSavedRegisters = 6;

int compare_positions(const Fiber& a, const Fiber& b) {
  // A call and a meeting never share a number, so neither position is a proper prefix of the other.
  for (u32 i = 0; i <= a.depth; ++i) {
    if (a.position[i] != b.position[i]) return a.position[i] < b.position[i] ? -1 : 1;
  }
  return 0;
}

u64 least_position(const Fiber* lanes, u64 waiting) {
  u32 leader = take_lowest(waiting);
  u64 group = bit(leader);
  while (waiting != 0) {
    const u32 lane = take_lowest(waiting);
    const int order = compare_positions(lanes[lane], lanes[leader]);
    if (order < 0) {
      leader = lane;
      group = 0;
    }
    if (order <= 0) group |= bit(lane);
  }
  return group;
}

void hold_meeting(Fiber* lanes, u64 group) {
  const Meeting meeting = lanes[__builtin_ctzl(group)].meeting;
  if (meeting != Meeting::ballot && meeting != Meeting::shuffle) return;
  u64 votes = 0;
  for (u64 rest = group; rest != 0;) {
    const u32 lane = take_lowest(rest);
    if (lanes[lane].value != 0) votes |= bit(lane);
  }
  for (u64 rest = group; rest != 0;) {
    Fiber& fiber = lanes[take_lowest(rest)];
    const bool source_present = (group & bit(fiber.source)) != 0;
    fiber.result = meeting == Meeting::ballot ? votes : source_present ? lanes[fiber.source].value : 0;
  }
}

void* prepare_stack(char* top);

enum class Lines : u32 { unknown, apart, together };

}  // namespace

struct Scheduler {
  Body body;
  image::Context* context;
  Fiber* fibers;
  Wave* waves;
  u32 wave_count;
  u32 wave_shift;  ///< log2 of the fibers in a wave
  u32 current;     ///< the wave whose turn it is
  u32 idle_rounds;
  Lines lines;
  void* home;  ///< the stack of the thread that runs the block

  // A stack is known by its top, where its fiber's position begins.
  u64 stack_bytes;
  u64 call_bytes;
  char* unused_stack;
  char* spare_stack;  ///< its first word leads to the next

  Wave& wave() const { return waves[current]; }
  u64 bit_of(const Fiber* fiber) const { return bit((fiber - fibers) & (bit(wave_shift) - 1)); }

  bool meets_at_lines() {
    if (lines == Lines::unknown) {
      const char* setting = std::getenv("RUKH_LINE_BY_LINE");
      lines = setting != nullptr && *setting == '1' ? Lines::together : Lines::apart;
    }
    return lines == Lines::together;
  }

  /// After every wave has had a turn. Returns false if the block has finished.
  bool start_round() {
    u64 polling = 0;
    u64 released = 0;
    for (u32 i = 0; i < wave_count; ++i) polling |= waves[i].polling;
    for (u32 i = 0; i < wave_count; ++i) {
      u64& waiting = polling != 0 ? waves[i].polling : waves[i].at_barrier;
      released |= waves[i].ready = waiting;
      waiting = 0;
    }
    if (polling != 0 && ++idle_rounds % kIdleRoundsPerYield == 0) context->yield(context);
    current = 0;
    return released != 0;
  }

  Fiber* pick() {
    while (wave().ready == 0) {
      Fiber* lanes = fibers + (current << wave_shift);
      if (wave().meeting != 0 && (wave().polling | wave().at_barrier) == 0) {
        const u64 group = least_position(lanes, wave().meeting);
        wave().meeting &= ~group;
        (lanes[__builtin_ctzl(group)].meeting == Meeting::barrier ? wave().at_barrier : wave().ready) = group;
        hold_meeting(lanes, group);
      } else if (++current == wave_count && !start_round()) {
        return nullptr;
      }
    }
    Fiber* next = fibers + (current << wave_shift) + take_lowest(wave().ready);
    context->running_thread = next->index;
    return next;
  }

  void give_stack(Fiber* fiber, char* top) const {
    fiber->position = reinterpret_cast<u32*>(top);
    fiber->stack_floor = top - call_bytes;
  }

  /// Leaves the running stack for that of `next`, or for the thread's own if that is null.
  void go_to(Fiber* next, void** from) {
    if (next != nullptr && next->position == nullptr) {
      char* top = spare_stack != nullptr ? spare_stack : unused_stack;
      if (top == spare_stack) {
        spare_stack = *reinterpret_cast<char**>(top);
      } else {
        unused_stack += stack_bytes;
      }
      give_stack(next, top);
      next->stack_pointer = prepare_stack(top);
    }
    switch_stacks(next, from, next != nullptr ? next->stack_pointer : home);
  }

  /// Runs other fibers until `fiber`, which is the running one, is picked again.
  [[gnu::noinline]] void suspend(Fiber* fiber) {
    if (Fiber* next = pick(); next != fiber) go_to(next, &fiber->stack_pointer);
  }

  void wait(Fiber* fiber, u64 Wave::* set) {
    wave().*set |= bit_of(fiber);
    suspend(fiber);
  }
};

namespace {

void fiber_main(Fiber* fiber) {
  Scheduler& scheduler = *fiber->scheduler;
  char* const top = reinterpret_cast<char*>(fiber->position);
  do {
    scheduler.give_stack(fiber, top);
    scheduler.body(fiber);
    fiber->stack_pointer = nullptr;
    fiber = scheduler.pick();
  } while (fiber != nullptr && fiber->position == nullptr);
  *reinterpret_cast<char**>(top) = scheduler.spare_stack;
  scheduler.spare_stack = top;
  void* never_resumed = nullptr;
  scheduler.go_to(fiber, &never_resumed);
}

/// What switch_stacks expects, as if fiber_main had been called from nowhere.
void* prepare_stack(char* top) {
  void** slots = reinterpret_cast<void**>(top) - 2 - kSavedRegisters;
  slots[kSavedRegisters - 1] = nullptr;  // the frame pointer
  slots[kSavedRegisters] = reinterpret_cast<void*>(&fiber_main);
  slots[kSavedRegisters + 1] = nullptr;
  return static_cast<void*>(slots);
}

}  // namespace

extern "C" {

void __rukh_cpu_barrier(Fiber* fiber) { fiber->scheduler->wait(fiber, &Wave::at_barrier); }

/// Now and then, in a loop that may be waiting for another thread.
void __rukh_cpu_poll(Fiber* fiber) { fiber->scheduler->wait(fiber, &Wave::polling); }

u64 __rukh_cpu_meet(Fiber* fiber, u32 number, u32 meeting, u32 value, u32 source) {
  if (static_cast<Meeting>(meeting) == Meeting::line && !fiber->scheduler->meets_at_lines()) return 0;
  fiber->position[fiber->depth] = number;
  fiber->meeting = static_cast<Meeting>(meeting);
  fiber->value = value;
  fiber->source = source;
  fiber->scheduler->wait(fiber, &Wave::meeting);
  return fiber->result;
}

/// Around a call that may lead to a meeting.
RUKH_INLINE void __rukh_cpu_enter(Fiber* fiber, u32 number) { fiber->position[fiber->depth++] = number; }
RUKH_INLINE void __rukh_cpu_leave(Fiber* fiber) { --fiber->depth; }

[[gnu::noinline]] void __rukh_cpu_run_fibers(const void* arguments, const image::Blocks* blocks,
                                             image::Context* context, const Plan* plan, Body body) {
  // A fiber's memory, from the top: its position, which takes a word for each frame of 16 bytes or more; its stack.
  const u64 recursion_bytes = plan->recursive != 0 ? plan->width * dynamic_stack_bytes(*blocks) : 0;
  const u64 call_bytes = recursion_bytes + plan->stack_bytes;
  const u64 position_bytes = round_up(call_bytes / 2, 64);
  const u64 stack_bytes = staggered(position_bytes + call_bytes + plan->stack_bytes + kServiceBytes);
  constexpr u64 kRecordBytes = 320;
  static_assert(sizeof(Fiber) + sizeof(Wave) <= kRecordBytes);

  const u32 count = strands_for(blocks->block[0] * blocks->block[1] * blocks->block[2], *plan);
  Strand strand = first_strand(arguments, *blocks, context, *plan, count, kRecordBytes + stack_bytes);
  const DeferredSums sums(strand, *plan);
  const u32 per_wave = plan->width == 1 ? plan->wave_size : 1;
  Scheduler scheduler{};
  scheduler.body = body;
  scheduler.context = context;
  scheduler.fibers = reinterpret_cast<Fiber*>(strand.private_memory);
  scheduler.waves = reinterpret_cast<Wave*>(scheduler.fibers + strand.count);
  scheduler.wave_count = (strand.count + per_wave - 1) / per_wave;
  scheduler.wave_shift = __builtin_ctz(per_wave);
  scheduler.stack_bytes = stack_bytes;
  scheduler.call_bytes = call_bytes;
  scheduler.unused_stack = strand.private_memory + strand.count * kRecordBytes + stack_bytes - position_bytes;

  for (u64 left = blocks->end - blocks->begin; left != 0; --left) {
    context->running_block = blocks->end - left;
    for (u32 i = 0; i < scheduler.wave_count; ++i) scheduler.waves[i] = {};
    strand.thread = {};
    for (u32 i = 0; i < strand.count; ++i) {
      Fiber& fiber = scheduler.fibers[i];
      fiber = {strand, &scheduler, nullptr, nullptr, 0, Meeting::nothing, 0, 0, 0};
      fiber.index = i * plan->width;
      scheduler.waves[i >> scheduler.wave_shift].ready |= scheduler.bit_of(&fiber);
      strand.thread.pass_strand(*plan, strand.block_size);
    }
    scheduler.current = 0;
    scheduler.go_to(scheduler.pick(), &scheduler.home);
    strand.block.advance(1, strand.grid_size);
  }
}
}

}  // namespace rukh::schedule
