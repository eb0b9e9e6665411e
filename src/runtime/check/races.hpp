// Finds races from what each word of memory remembers: its last write, and two more accesses.
//
// The two are reads, or writes that the last one does not make obsolete. Where there are more, it keeps a pair that lie
// as far apart as possible (in different blocks, or else waves), since no later write can be in the place of both.
#pragma once

#include <bit>

#include "runtime/check/block.hpp"
#include "runtime/check/object.hpp"

namespace rukh::check {

/// One access to a word. A later one is a greater number, and 0 is none.
struct Cell {
  enum Mode : std::uint32_t {
    kPlain,
    kVolatile,
    kAtomic,
    kBesideAtomics,  ///< plain, but part of an idiom in which it may meet atomic accesses
  };

  std::uint32_t mask : 4;  ///< of the word's bytes
  std::uint32_t writes : 1;
  Mode mode : 2;
  /// In the first plane: several threads wrote this same value. In the last: its block is not that of the second's.
  std::uint32_t flag : 1;
  std::uint32_t tag : Place::kTagBits;
  std::uint32_t thread : 10;
  Time time;

  static Cell load(const std::uint64_t& word) { return std::bit_cast<Cell>(__atomic_load_n(&word, __ATOMIC_ACQUIRE)); }
  void store(std::uint64_t& word) const {
    __atomic_store_n(&word, std::bit_cast<std::uint64_t>(*this), __ATOMIC_RELEASE);
  }
};

/// Checks one access to a range of an object against the earlier ones, and records it.
class RaceCheck {
 public:
  RaceCheck(Block& block, std::uint32_t thread, const Place& place, bool writes, Cell::Mode mode, Object& object,
            std::size_t offset, std::size_t bytes)
      : block_(block),
        object_(object),
        offset_(offset),
        end_(object.cells[0] && block.now() != 0 ? offset + bytes : offset),
        horizon_(object.space == Space::shared ? block.last_barrier() : block.operation().horizon),
        self_{0, writes, mode, 0, end_ != offset ? place.tag() : 0, thread, block.now()} {}

  void read() {
    for_each_word([&](std::size_t word, Cell self) {
      const Cell write = cell(0, word);
      const Cell read = cell(1, word);
      if (live(write) || live(read)) return read_slowly(word, self);
      self.store(object_.cells[1][word]);
    });
  }

  /// A write takes three steps: this, the store itself, and `record_write`. So whoever finds the record finds the value
  /// too, and can tell that both wrote the same. `value`, if it is known, repeats with the given period.
  void check_write(const std::byte* value, std::size_t period) {
    for_each_word([&](std::size_t word, Cell self) {
      if (live(cell(0, word)) || cell(1, word).time != 0) check_slowly(word, self, value, period);
    });
  }

  void record_write() {
    if (end_ != offset_ && self_.mode == Cell::kPlain)
      block_.note_store(self_.thread, self_.tag, object_.start + offset_);
    for_each_word([&](std::size_t word, Cell self) {
      if (live(cell(0, word)) || cell(1, word).time != 0) return record_slowly(word, self);
      self.store(object_.cells[0][word]);
    });
  }

 private:
  template <class Visit>
  void for_each_word(Visit visit) const {
    for (std::size_t at = offset_; at < end_; at = (at | 3) + 1) {
      Cell self = self_;
      self.mask = ((1U << std::min<std::size_t>(end_ - at, 4)) - 1) << at % 4;
      visit(at / 4, self);
    }
  }

  [[nodiscard]] Cell cell(int plane, std::size_t word) const { return Cell::load(object_.cells[plane][word]); }

  /// False if it is before all that this block does. That is the usual case, and takes no more than this.
  [[nodiscard]] bool live(Cell other) const { return other.time >= horizon_; }

  void read_slowly(std::size_t word, Cell self);
  void check_slowly(std::size_t word, Cell self, const std::byte* value, std::size_t period);
  void record_slowly(std::size_t word, Cell self);

  bool ordered(Cell other);
  bool at_same_instant(Cell self, Cell other);
  bool makes_obsolete(Cell self, Cell other);
  bool conflicts(Cell self, Cell other);
  void remember(std::size_t word, Cell access, bool own);
  void report_unless_handed(std::size_t word, Cell self, Cell other);

  Block& block_;
  Object& object_;
  std::size_t offset_;
  std::size_t end_;
  Time horizon_;
  Cell self_;
};

}  // namespace rukh::check
