// Cuts a box into pieces for the pool, and each piece into runs of bytes.
#include "runtime/device/cpu/transfer.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/device/cpu/pool.hpp"
#include "runtime/device/pages.hpp"

namespace rukh::device::cpu {
namespace {

constexpr std::size_t kBytesWorthAThread = std::size_t{256} << 10;

/// Calls `move(row, offset, bytes)` for runs that cover the box. Offsets are multiples of 4 if the width is.
template <class Move>
void for_each_run(const Box& box, Move move) {
  const std::size_t total = box.width * box.rows();
  const std::size_t threads = std::clamp<std::size_t>(total / kBytesWorthAThread, 1, Pool::get().seats());
  // Few and large, since memcpy chooses stores that bypass the cache by the size that it is given.
  const std::size_t piece = round_up(total / (threads == 1 ? 1 : 2 * threads), kPageBytes);
  std::atomic<std::size_t> next = 0;
  auto take_pieces = [&] {
    for (std::size_t at = next.fetch_add(piece); at < total; at = next.fetch_add(piece)) {
      for (const std::size_t end = std::min(total, at + piece); at < end;) {
        const std::size_t offset = at % box.width;
        const std::size_t bytes = std::min(box.width - offset, end - at);
        move(at / box.width, offset, bytes);
        at += bytes;
      }
    }
  };
  Team team(
      Team::Kind::lasting, static_cast<int>(threads),
      [](void* take, int) { (*static_cast<decltype(take_pieces)*>(take))(); }, &take_pieces);
  Pool::get().share(team);
}

template <class Element>
void fill_elements(std::byte* start, std::size_t bytes, Element value) {
  for (std::size_t at = 0; at < bytes; at += sizeof value) std::memcpy(start + at, &value, sizeof value);
}

}  // namespace

void transfer(const Copy& copy) {
  const auto& [dst, src, box] = copy;
  if (box.rows() == 1 && dst.start < src.start + box.width && src.start < dst.start + box.width) {
    std::memmove(dst.start, src.start, box.width);
    return;
  }
  for_each_run(box, [&](std::size_t row, std::size_t offset, std::size_t bytes) {
    std::memmove(dst.row(box, row) + offset, src.row(box, row) + offset, bytes);
  });
}

void transfer(const Fill& fill) {
  for_each_run(fill.box, [&](std::size_t row, std::size_t offset, std::size_t bytes) {
    std::byte* start = fill.dst.row(fill.box, row) + offset;
    if (fill.element_bytes == 1 || fill.value == 0) {
      std::memset(start, static_cast<int>(fill.value), bytes);
    } else if (fill.element_bytes == 2) {
      fill_elements(start, bytes, static_cast<std::uint16_t>(fill.value));
    } else {
      fill_elements(start, bytes, fill.value);
    }
  });
}

}  // namespace rukh::device::cpu
