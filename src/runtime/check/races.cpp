#include "runtime/check/races.hpp"

#include "runtime/check/text.hpp"

namespace rukh::check {
namespace {

const char* verb(Cell access) {
  constexpr const char* kVerbs[][2] = {{"read", "written"},
                                       {"read as volatile", "written as volatile"},
                                       {"read atomically", "changed atomically"},
                                       {"read", "written"}};
  return kVerbs[access.mode][access.writes];
}

}  // namespace

bool RaceCheck::ordered(Cell other) {
  return block_.owns(other.time) ? block_.orders(other.time, other.thread, self_.thread)
                                 : block_.follows_operation_at(other.time);
}

/// Two lanes store to one address in one instruction. Lock-step does not say whose value stays.
bool RaceCheck::at_same_instant(Cell self, Cell other) {
  return self.writes && other.writes && self.tag == other.tag && self.thread != other.thread &&
         block_.same_wave(self.thread, other.thread) && block_.owns(other.time) &&
         block_.has_just_stored(other.thread, other.tag, object_.start + offset_);
}

/// Whatever would race with the other would race with this one too.
bool RaceCheck::makes_obsolete(Cell self, Cell other) {
  return (other.mask & ~self.mask) == 0 && self.writes >= other.writes &&
         (self.mode == Cell::kPlain || self.mode == other.mode) && ordered(other);
}

bool RaceCheck::conflicts(Cell self, Cell other) {
  if (!live(other) || (self.mask & other.mask) == 0 || !(self.writes || other.writes)) return false;
  const auto either = [&](Cell::Mode mode) { return self.mode == mode || other.mode == mode; };
  if (either(Cell::kAtomic) && !either(Cell::kPlain)) return false;
  const bool in_lock_step = either(Cell::kVolatile) && block_.same_wave(self.thread, other.thread);
  return !(in_lock_step && block_.owns(other.time)) && (!ordered(other) || at_same_instant(self, other));
}

void RaceCheck::report_unless_handed(std::size_t word, Cell self, Cell other) {
  const std::optional<Span> span = order::span_at(other.time);
  const void* atomic = other.mode == Cell::kAtomic ? object_.start + 4 * word : nullptr;
  if (!span) return;
  if (block_.has_been_handed({span->block_start, other.time, other.thread, block_.wave_size(), atomic}, self.thread))
    return;
  const bool one_launch = span->operation.get() == &block_.operation();
  const Place& here = Place::tagged(self.tag);
  const Place& there = Place::tagged(other.tag);
  const bool one_wave = block_.owns(other.time) && block_.same_wave(self.thread, other.thread);
  const Kind kind = !one_launch                                 ? Kind::stream_race
                    : one_wave && !at_same_instant(self, other) ? Kind::lock_step
                                                                : Kind::race;
  record_finding({kind, block_.operation().name, &here, &there}, [&] {
    const char* cause = !one_launch ? "in different streams, with no event or synchronisation between them"
                        : kind == Kind::lock_step ? "which is safe only because a wave runs in lock-step"
                        : one_wave                ? "by two threads of one wave that store different values at once"
                        : block_.owns(other.time) ? "with no barrier between them"
                                                  : "by different blocks, which may run in any order";
    const std::size_t byte = 4 * word + std::countr_zero<unsigned>(self.mask & other.mask);
    const Actor earlier{span->operation.get(), span->block, other.thread};
    Finding finding{join(object_.name(), " is ", verb(self), " at ", here.line().text(), " and ", verb(other), " at ",
                         there.line().text(), ", ", cause),
                    {{&here, join("byte ", byte, " is ", verb(self), " by ", block_.actor(self.thread).text())},
                     {&there, join("it was ", verb(other), " by ", earlier.text())}}};
    object_.add_history(finding.notes);
    return finding;
  });
}

void RaceCheck::remember(std::size_t word, Cell access, bool own) {
  const auto is_free = [&](Cell other) { return !live(other) || (own && makes_obsolete(access, other)); };
  const Cell first = cell(1, word);
  access.flag = 0;
  if (is_free(first)) return access.store(object_.cells[1][word]);

  access.flag = block_.owns(access.time) != block_.owns(first.time);
  const auto worth = [&](Cell other) {
    const bool plain_write = other.writes && other.mode == Cell::kPlain;
    return plain_write ? 3 : other.flag ? 2 : !block_.same_wave(other.thread, first.thread);
  };
  const Cell second = cell(2, word);
  // A block of another stream is further off than any of this launch.
  const bool beside_others = access.flag && horizon_ < block_.operation().start;
  if (is_free(second) || worth(access) + beside_others > worth(second)) access.store(object_.cells[2][word]);
}

void RaceCheck::read_slowly(std::size_t word, Cell self) {
  const Cell write = cell(0, word);
  // If the writers agree, it does not matter whose value is read.
  if (!(live(write) && write.flag)) {
    for (const Cell other : {write, cell(1, word), cell(2, word)}) {
      if (other.writes && conflicts(self, other)) report_unless_handed(word, self, other);
    }
  }
  remember(word, self, true);
}

void RaceCheck::check_slowly(std::size_t word, Cell self, const std::byte* value, std::size_t period) {
  const Cell others[] = {cell(0, word), cell(1, word), cell(2, word)};
  const auto same_value = [&] {
    for (std::size_t at = std::max(offset_, 4 * word); value && at < std::min(end_, 4 * word + 4); ++at) {
      const bool unwritten = object_.shadow && object_.shadow[at] == std::byte{0xFF};  // as padding is
      if (!unwritten && object_.start[at] != value[(at - offset_) % period]) return false;
    }
    return value != nullptr;
  };
  const bool agreed_before = live(others[0]) && others[0].flag;
  bool clashes[Object::kCellsPerWord];
  bool with_write = false;
  for (std::size_t i = 0; i < Object::kCellsPerWord; ++i) {
    clashes[i] = conflicts(self, others[i]);
    with_write |= clashes[i] && others[i].writes;
  }
  if ((with_write || agreed_before) && same_value()) {
    self_.flag = 1;
    return;
  }
  for (std::size_t i = 0; i < Object::kCellsPerWord; ++i) {
    if (clashes[i]) report_unless_handed(word, self, others[i]);
  }
}

void RaceCheck::record_slowly(std::size_t word, Cell self) {
  // All that a plain write covers was either before it or has been reported.
  const bool settles = self.mode == Cell::kPlain && !self.flag;
  const auto matters = [&](Cell other) {
    return live(other) && !(settles ? (other.mask & ~self.mask) == 0 : makes_obsolete(self, other));
  };
  const Cell write = cell(0, word);
  self.store(object_.cells[0][word]);
  if (const Cell first = cell(1, word); first.time != 0) {
    Cell second = cell(2, word);
    const bool keep_second = matters(second);
    if (!matters(first)) {
      second.flag = 0;
      (keep_second ? second : Cell{}).store(object_.cells[1][word]);
    }
    if (second.time != 0 && !(keep_second && matters(first))) Cell{}.store(object_.cells[2][word]);
  }
  if (matters(write)) remember(word, write, false);
}

}  // namespace rukh::check
