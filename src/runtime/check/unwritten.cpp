#include "runtime/check/unwritten.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <ranges>
#include <utility>

#include "runtime/check/text.hpp"
#include "support/immortal.hpp"

namespace rukh::check::unwritten {
namespace {

constexpr std::byte kPattern{0xB7};
constexpr std::byte kUnwritten{0xFF};

/// The life of an unwritten value.
struct History {
  Space space = Space::local;
  const Place* created = nullptr;
  const Place* read = nullptr;
  const Place* stored = nullptr;  ///< where a result of it last was

  auto operator<=>(const History&) const = default;
};

struct Origins {
  std::recursive_mutex mutex;
  std::deque<std::pair<History, std::string>> histories{
      {{.created = &Place::named("")}, ""}};  ///< and who first stored it
  std::map<History, Origin> numbers;
};

Origins& origins() { return immortal<Origins>(); }

Origin number(const History& history, const Actor* storer = nullptr) {
  thread_local constinit std::pair<History, Origin> last{};
  if (last.first == history) return last.second;
  Origins& all = origins();
  const std::lock_guard lock(all.mutex);
  const auto [entry, added] = all.numbers.try_emplace(history, 2 * all.histories.size());
  if (added) all.histories.emplace_back(history, storer ? storer->text() : "");
  last = *entry;
  return entry->second;
}

const std::pair<History, std::string>& history_of(Origin origin) {
  const std::lock_guard lock(origins().mutex);
  return origins().histories[origin / 2];
}

std::string source_of(const History& history) {
  return Object{.space = history.space, .created = history.created}.name();
}

void tell(const History& history, std::vector<Note>& notes) {
  if (history.read) notes.push_back({history.read, "the value was read here, before anything had written it"});
  Object{.space = history.space, .created = history.created}.add_history(notes);
}

void report_result(Origin origin, const Actor& actor, const Place& place) {
  const auto& [history, storer] = history_of(origin);
  record_finding({Kind::uninitialised, actor.operation->name, history.stored}, [&] {
    Finding finding{join("a result that is stored at ", history.stored->line().text(),
                         " reaches the host, but was computed from an uninitialised value of ", source_of(history)),
                    {{history.stored, "it is stored by " + storer}}};
    if (&place != history.stored) finding.notes.push_back({&place, "it is passed to the host by " + actor.text()});
    tell(history, finding.notes);
    return finding;
  });
}

Origin as_result(Origin origin, const Actor& actor, const Place& place) {
  History history = history_of(origin).first;
  history.stored = &place;
  return number(history, &actor) | image::kComputed;
}

/// Calls `visit(word, piece)` for the piece of the part in each word whose shadow there is not zero.
template <class Visit>
void for_each_unwritten(const Part& part, Visit visit) {
  if (!any(part)) return;
  for (std::size_t at = part.offset, end = at + part.bytes; at < end; at = (at | 3) + 1) {
    const Part piece{part.object, at, std::min(end, (at | 3) + 1) - at};
    if (any(piece)) visit(at / 4, piece);
  }
}

bool holds_pattern(std::size_t word, const Part& piece) { return (piece.object.origins[word] & image::kComputed) == 0; }

/// Sets the bytes that have no written bit.
void fill_unwritten(std::byte* to, const Part& piece, std::byte value) {
  for (std::size_t i = 0; i < piece.bytes; ++i) {
    if (piece.shadow()[i] == kUnwritten) to[i] = value;
  }
}

/// Where the pattern is gone, unchecked code has written.
void notice_writes(std::size_t word, const Part& piece) {
  Object& object = piece.object;
  const Part whole{object, 4 * word, std::min<std::size_t>(4, object.bytes - 4 * word)};
  const auto changed = [&] {
    const auto differs = [&](std::size_t at) {
      return object.shadow[at] == kUnwritten && object.start[at] != kPattern;
    };
    return holds_pattern(word, piece) &&
           std::ranges::any_of(std::views::iota(whole.offset, whole.offset + whole.bytes), differs);
  };
  if (!changed()) return;
  const std::lock_guard lock(origins().mutex);  // until another thread's update is over
  if (changed()) clear(whole);
}

Origin read_word(std::size_t word, const Part& piece, const Place& place) {
  notice_writes(word, piece);
  if (!any(piece)) return 0;
  const Object& object = piece.object;
  return object.origins[word] != 0 ? object.origins[word] : number({object.space, object.created, &place});
}

}  // namespace

void begin(Object& object) {
  if (!object.shadow) return;
  std::fill_n(object.start, object.bytes, kPattern);
  std::fill_n(object.shadow, object.bytes, kUnwritten);
  if (std::exchange(object.holds_origins, false)) std::fill_n(object.origins, object.words(), 0);
}

Origin load(const Part& part, std::byte* value, std::byte* shadow, const Place& place) {
  Origin chosen = 0;
  for_each_unwritten(part, [&](std::size_t word, const Part& piece) {
    const Origin origin = read_word(word, piece, place);
    if (chosen == 0 || (origin & ~chosen & image::kComputed) != 0) chosen = origin;
    if (holds_pattern(word, piece)) fill_unwritten(value + (piece.offset - part.offset), piece, {});
  });
  std::memcpy(shadow, part.shadow(), part.bytes);
  return chosen;
}

void restore_pattern(const Part& part) {
  for_each_unwritten(part, [&](std::size_t word, const Part& piece) {
    if (holds_pattern(word, piece)) fill_unwritten(piece.start(), piece, kPattern);
  });
}

Origin update(const Part& part, std::byte* shadow, Origin origin, bool replaces, const Actor& actor,
              const Place& place) {
  const std::lock_guard lock(origins().mutex);
  std::vector<std::byte> old(2 * part.bytes);
  const Origin old_origin = any(part) ? load(part, old.data() + part.bytes, old.data(), place) : 0;
  if (replaces) {
    for_each_unwritten(part, [](std::size_t, const Part& piece) { fill_unwritten(piece.start(), piece, {}); });
    clear(part);
  } else {
    compute_in_place(part, actor, place);
  }
  if (any(shadow, part.bytes)) store(part, shadow, origin | (replaces ? 0 : image::kComputed), actor, place);
  std::memcpy(shadow, old.data(), part.bytes);
  return old_origin;
}

void store(const Part& part, const std::byte* shadow, Origin origin, const Actor& actor, const Place& place) {
  // A copy by the host leaves the kernel that made a result its author.
  const bool authors =
      part.object.space != Space::local && (actor.operation->is_kernel || !history_of(origin).first.stored);
  const bool computed = (origin & image::kComputed) != 0;
  if (computed && authors) origin = as_result(origin, actor, place);
  if (computed && part.object.on_host()) report_result(origin, actor, place);
  if (!part.object.shadow) return;
  std::memcpy(part.shadow(), shadow, part.bytes);
  part.object.holds_origins = true;
  for_each_unwritten(part, [&](std::size_t word, const Part&) { part.object.origins[word] = origin; });
}

void copy(const Part* to, const Part& from, const Actor& actor, const Place& place) {
  const bool to_host = !to || to->object.on_host();
  if ((to_host && !from.object.holds_origins) || !any(from)) return to ? clear(*to) : void();
  struct Piece {
    std::size_t offset;
    std::array<std::byte, 4> shadow;
    Origin origin;
  };
  std::vector<Piece> pieces;  // since the two may overlap
  for_each_unwritten(from, [&](std::size_t word, const Part& piece) {
    const Origin origin = to_host ? from.object.origins[word] : read_word(word, piece, place);
    if (!to && (origin & image::kComputed) != 0) report_result(origin, actor, place);
    if (!to || origin == 0) return;
    std::copy_n(piece.shadow(), piece.bytes, pieces.emplace_back(Piece{piece.offset, {}, origin}).shadow.begin());
  });
  if (!to) return;
  clear(*to);
  for (const auto& [at, shadow, origin] : pieces) {
    const std::size_t bytes = std::min(from.offset + from.bytes, (at | 3) + 1) - at;
    store({to->object, to->offset + at - from.offset, bytes}, shadow.data(), origin, actor, place);
  }
}

void compute_in_place(const Part& part, const Actor& actor, const Place& place) {
  static constexpr std::array kWord{kUnwritten, kUnwritten, kUnwritten, kUnwritten};
  for_each_unwritten(part, [&](std::size_t word, const Part& piece) {
    if (const Origin origin = read_word(word, piece, place)) {
      if (holds_pattern(word, piece)) fill_unwritten(piece.start(), piece, {});
      store(piece, kWord.data(), origin | image::kComputed, actor, place);
    }
  });
}

void assume_all_written() {
  regions::for_each_live([](Region& region) {
    if (std::exchange(region.holds_origins, false)) clear({region, 0, region.bytes});
  });
}

Origin origin_of_variable(const Place& declaration) { return number({Space::local, &declaration}); }

void report_decision(Origin origin, image::Decision decision, const Actor& actor, const Place& place) {
  constexpr const char* kUses[] = {"decides a branch", "is used in an address", "is used in a wave operation",
                                   "is printed"};
  record_finding({Kind::uninitialised, actor.operation->name, &place}, [&] {
    const History& history = history_of(origin).first;
    Finding finding{join("an uninitialised value of ", source_of(history), ' ', kUses[static_cast<int>(decision)],
                         " at ", place.line().text()),
                    {{&place, "in " + actor.text()}}};
    tell(history, finding.notes);
    return finding;
  });
}

}  // namespace rukh::check::unwritten
