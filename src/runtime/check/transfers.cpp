#include "runtime/check/transfers.hpp"

#include "runtime/check/addresses.hpp"

namespace rukh::check {

std::optional<unwritten::Part> Transfers::locate(const void* start, std::size_t bytes, bool writes,
                                                 bool may_be_ordinary) {
  if (bytes == 0) return std::nullopt;
  const bool same = !regions_.empty() && regions_.back()->admits(start, bytes);
  const RegionRef region = same ? regions_.back() : regions::nearest(start);
  if (region && region->admits(start, bytes)) {
    if (!same) regions_.push_back(region);
    return unwritten::Part{*region, region->offset_of(start), bytes};
  }
  if (!may_be_ordinary || (region && region->freed_at && region->distance(start) == 0)) {
    report_outside_objects({block_.actor(0), *block_.operation().call, writes, bytes}, start, region.get(), nullptr);
  }
  return std::nullopt;
}

RaceCheck Transfers::race_check(const unwritten::Part& part, bool writes) {
  return {block_, 0, *block_.operation().call, writes, Cell::kPlain, part.object, part.offset, part.bytes};
}

void Transfers::write(const unwritten::Part& part, const std::byte* value, std::size_t period) {
  if (!part.object.cells[0]) return;
  RaceCheck access = race_check(part, true);
  access.check_write(value, period);
  value ? void(writes_.emplace_back(access, part)) : access.record_write();
}

void Transfers::add(const device::Copy& copy) {
  const auto& [dst, src, box] = copy;
  for (std::size_t row = 0; row < box.rows(); ++row) {
    const auto from = locate(src.row(box, row), box.width, false, true);
    const auto to = locate(dst.row(box, row), box.width, true, true);
    if (from) {
      race_check(*from, false).read();
      unwritten::copy(to ? &*to : nullptr, *from, block_.actor(0), *block_.operation().call);
    } else if (to) {
      unwritten::clear(*to);
    }
    if (to) write(*to, src.row(box, row), box.width);
  }
}

void Transfers::add(const device::Fill& fill) {
  for (std::size_t row = 0; row < fill.box.rows(); ++row) {
    const auto to = locate(fill.dst.row(fill.box, row), fill.box.width, true, true);
    if (!to) continue;
    unwritten::clear(*to);
    write(*to, reinterpret_cast<const std::byte*>(&fill.value), fill.element_bytes);
  }
}

void Transfers::add(const device::WriteValue& write) {
  if (const auto to = locate(write.address, write.bytes, true, true)) unwritten::clear(*to);
}

void Transfers::add(std::span<const library::Operand> operands) {
  for (const library::Operand& operand : operands) {
    const auto* start = static_cast<const std::byte*>(operand.start);
    if (operand.indirect) {
      const auto pointer = locate(start, sizeof start, false, false);
      if (!pointer) continue;
      race_check(*pointer, false).read();
      start = *reinterpret_cast<const std::byte* const*>(start);
    }
    for (std::size_t run = 0; run < operand.count; ++run) {
      const bool writes = operand.use != library::Operand::read;
      const auto part = locate(start + operand.offset + run * operand.stride, operand.bytes, writes, false);
      if (!part) break;
      writes ? write(*part, nullptr, 1) : race_check(*part, false).read();
      if (operand.use == library::Operand::written) unwritten::clear(*part);
      if (operand.use == library::Operand::updated) {
        unwritten::compute_in_place(*part, block_.actor(0), *block_.operation().call);
      }
    }
  }
}

void Transfers::add_free(const RegionRef& region) {
  race_check({*region, 0, region->bytes}, true).check_write(nullptr, 1);
  regions::retire(region, block_.operation().call);
}

void Transfers::finish() {
  for (auto& [access, part] : writes_) {
    access.check_write(part.start(), part.bytes);  // another stream may have read it meanwhile
    access.record_write();
  }
}

}  // namespace rukh::check
