// Checks transfers against the allocations that they touch.
#include "runtime/core/transfer.hpp"

#include <cstring>

#include "runtime/core/array.hpp"
#include "runtime/core/memory.hpp"
#include "runtime/core/program.hpp"
#include "runtime/core/stream.hpp"
#include "runtime/device/pages.hpp"

namespace rukh::runtime {
namespace {

using device::Box;
using device::Pitched;

Pitched at(const void* start) { return {static_cast<std::byte*>(const_cast<void*>(start))}; }

bool empty(const Box& box) { return box.width == 0 || box.height == 0 || box.depth == 0; }

/// From the box's first byte to just past its last.
std::size_t reach(const Pitched& place, const Box& box) {
  require(box.height == 1 || place.pitch >= box.width);
  require(box.depth == 1 || place.slice >= multiply(box.height, std::max(place.pitch, box.width)));
  const std::size_t bytes =
      add(add(multiply(box.depth - 1, place.slice), multiply(box.height - 1, place.pitch)), box.width);
  add(reinterpret_cast<std::uintptr_t>(place.start), bytes);
  return bytes;
}

Box as_one_row(const Box& box) { return {box.width * box.rows()}; }

/// Null for ordinary memory.
AllocationRef check_side(const Pitched& place, const Box& box, bool said_to_be_on_device, hipMemcpyKind kind) {
  require(place.start != nullptr);
  const std::size_t bytes = reach(place, box);
  AllocationRef allocation = find_allocation(place.start);
  if (allocation) {
    require(bytes <= allocation->bytes_from(place.start));
  } else if (said_to_be_on_device || kind == hipMemcpyDefault) {
    require(!(said_to_be_on_device && recently_freed(place.start)) && device::is_mapped(place.start, bytes));
  }
  return allocation;
}

bool from_device(hipMemcpyKind kind) {
  return kind != hipMemcpyHostToHost && kind != hipMemcpyHostToDevice && kind != hipMemcpyDefault;
}
bool to_device(hipMemcpyKind kind) {
  return kind != hipMemcpyHostToHost && kind != hipMemcpyDeviceToHost && kind != hipMemcpyDefault;
}

void check_kind(hipMemcpyKind kind) {
  require(static_cast<unsigned>(kind) <= hipMemcpyDefault || kind == hipMemcpyDeviceToDeviceNoCU,
          hipErrorInvalidMemcpyDirection);
}

/// Where a box starts in pitched memory whose slices have `height` rows. A pitch or a height of 0 means the box's own.
Pitched locate(const void* start, std::size_t pitch, std::size_t height, hipPos origin, const Box& box) {
  require(start != nullptr);
  if (pitch == 0) pitch = box.width;
  if (height == 0) height = box.height;
  require(add(origin.x, box.width) <= pitch);
  require((box.depth == 1 && origin.z == 0) || add(origin.y, box.height) <= height);
  const std::size_t slice = multiply(pitch, height);
  const std::size_t offset = add(add(multiply(origin.z, slice), multiply(origin.y, pitch)), origin.x);
  // The offset must not lead out of the allocation that the program named.
  if (const AllocationRef allocation = find_allocation(start)) require(offset < allocation->bytes_from(start));
  return {at(start).start + offset, pitch, slice};
}

hipMemcpyKind kind_between(hipMemoryType dst, hipMemoryType src) {
  for (const hipMemoryType type : {dst, src}) {
    require(type == hipMemoryTypeHost || type == hipMemoryTypeDevice || type == hipMemoryTypeArray ||
            type == hipMemoryTypeUnified || type == hipMemoryTypeManaged);
  }
  if (dst == hipMemoryTypeDevice) return src == hipMemoryTypeDevice ? hipMemcpyDeviceToDevice : hipMemcpyHostToDevice;
  return src == hipMemoryTypeDevice ? hipMemcpyDeviceToHost : hipMemcpyDefault;
}

std::byte* locate_symbol(const void* symbol, std::size_t bytes, std::size_t offset) {
  const Symbol found = find_symbol(symbol, current_device());
  require(add(offset, bytes) <= found.bytes);
  return found.start + offset;
}

void* word_at(void* pointer, std::size_t bytes) {
  require(reinterpret_cast<std::uintptr_t>(pointer) % bytes == 0);
  require_range(pointer, bytes);
  return pointer;
}

/// Queues a copy from ordinary memory so that the program may reuse that memory at once. False if it is too large.
bool stage(device::Copy copy, Stream& stream) {
  constexpr std::size_t kMostStagedBytes = 64 << 10;
  const Box& box = copy.box;
  if (box.width * box.rows() > kMostStagedBytes) return false;
  if (!stream.device().is_cpu()) {
    stream.submit(copy);  // NVIDIA's driver does the staging
    return true;
  }
  const auto rows = std::make_shared<std::vector<std::byte>>(box.width * box.rows());
  const Pitched staged{rows->data(), box.width, box.width * box.height};
  for (std::size_t i = 0; i < box.rows(); ++i) std::memcpy(staged.row(box, i), copy.src.row(box, i), box.width);
  copy.src = staged;
  stream.submit(copy);
  stream.submit(device::Task{[rows] {}});
  return true;
}

}  // namespace

Transfer plan_copy(Pitched dst, Pitched src, Box box, hipMemcpyKind kind) {
  if (empty(box)) return {};
  require(dst.start && src.start);
  check_kind(kind);
  const AllocationRef to = check_side(dst, box, to_device(kind), kind);
  const AllocationRef from = check_side(src, box, from_device(kind), kind);
  require(to || from || kind == hipMemcpyHostToHost || kind == hipMemcpyDefault);
  require((!to || to->writable) && (!from || from->readable));
  dst.ordinary = !to;
  src.ordinary = !from;
  const bool known = to && from;
  return {.work = device::Copy{dst, src, dst.dense(box) && src.dense(box) ? as_one_row(box) : box},
          .pageable = !known,
          .to_pageable = !to,
          .unseen = known && to->device == from->device && !to->on_host() && !from->on_host() && !to->synchronous &&
                    !from->synchronous};
}

Transfer plan_copy(void* dst, const void* src, std::size_t bytes, hipMemcpyKind kind) {
  return plan_copy(at(dst), at(src), {bytes}, kind);
}

Transfer plan_copy(const HIP_MEMCPY3D& copy) {
  const Box box{copy.WidthInBytes, copy.Height, copy.Depth};
  if (empty(box)) return {};
  const auto side = [&](hipMemoryType type, const void* host, const void* device, hipArray_t array, std::size_t pitch,
                        std::size_t height, hipPos origin) {
    if (type == hipMemoryTypeArray) return Arrays::get(array, hipErrorInvalidValue)->locate(origin, box);
    require(pitch < INT32_MAX);
    return locate(type == hipMemoryTypeHost ? host : device, pitch, height, origin, box);
  };
  const hipMemcpyKind kind = kind_between(copy.dstMemoryType, copy.srcMemoryType);
  return plan_copy(side(copy.dstMemoryType, copy.dstHost, copy.dstDevice, copy.dstArray, copy.dstPitch, copy.dstHeight,
                        {copy.dstXInBytes, copy.dstY, copy.dstZ}),
                   side(copy.srcMemoryType, copy.srcHost, copy.srcDevice, copy.srcArray, copy.srcPitch, copy.srcHeight,
                        {copy.srcXInBytes, copy.srcY, copy.srcZ}),
                   box, kind);
}

Transfer plan_copy(const hipMemcpy3DParms& copy) {
  require(!copy.srcArray != !copy.srcPtr.ptr && !copy.dstArray != !copy.dstPtr.ptr);
  const auto find = [](hipArray_t array) { return array ? Arrays::get(array, hipErrorInvalidValue) : nullptr; };
  const std::shared_ptr<Array> dst = find(copy.dstArray);
  const std::shared_ptr<Array> src = find(copy.srcArray);
  const std::size_t element = dst ? dst->element_bytes() : src ? src->element_bytes() : 1;
  require(!src || src->element_bytes() == element);
  require(copy.srcPtr.pitch >= copy.srcPtr.xsize && copy.dstPtr.pitch >= copy.dstPtr.xsize, hipErrorInvalidPitchValue);
  check_kind(copy.kind);

  const Box box{multiply(copy.extent.width, element), copy.extent.height, copy.extent.depth};
  if (empty(box)) return {};
  const auto side = [&](const Array* array, const hipPitchedPtr& memory, hipPos origin) {
    if (array) return array->locate({multiply(origin.x, element), origin.y, origin.z}, box);
    require(memory.pitch < INT32_MAX);
    return locate(memory.ptr, memory.pitch, memory.ysize, origin, box);
  };
  return plan_copy(side(dst.get(), copy.dstPtr, copy.dstPos), side(src.get(), copy.srcPtr, copy.srcPos), box,
                   copy.kind);
}

Transfer plan_copy_to_symbol(const void* symbol, const void* src, std::size_t bytes, std::size_t offset,
                             hipMemcpyKind kind) {
  check_kind(kind);
  require(to_device(kind) || kind == hipMemcpyDefault, hipErrorInvalidMemcpyDirection);
  return plan_copy(locate_symbol(symbol, bytes, offset), src, bytes, kind);
}

Transfer plan_copy_from_symbol(void* dst, const void* symbol, std::size_t bytes, std::size_t offset,
                               hipMemcpyKind kind) {
  check_kind(kind);
  require(from_device(kind) || kind == hipMemcpyDefault, hipErrorInvalidMemcpyDirection);
  return plan_copy(dst, locate_symbol(symbol, bytes, offset), bytes, kind);
}

Transfer plan_fill(Pitched dst, Box box, std::uint32_t value, std::uint32_t element_bytes) {
  if (empty(box)) return {};
  const AllocationRef allocation = require_range(dst.start, reach(dst, box));
  require(allocation->writable);
  return {.work = device::Fill{dst, dst.dense(box) ? as_one_row(box) : box, value, element_bytes},
          .unseen = dst.start == allocation->start && !allocation->on_host() && !allocation->synchronous};
}

device::WaitValue plan_wait(void* word, std::uint32_t bytes, std::uint64_t value, unsigned condition,
                            std::uint64_t mask) {
  require(condition <= hipStreamWaitValueNor);
  return {word_at(word, bytes), value, mask, bytes, static_cast<device::WaitValue::Condition>(condition)};
}

device::WriteValue plan_write(void* word, std::uint32_t bytes, std::uint64_t value) {
  return {word_at(word, bytes), value, bytes};
}

Pitched rows_at(const void* start, std::size_t pitch, std::size_t width) {
  require(start != nullptr);
  require(pitch >= width && pitch > 0, hipErrorInvalidPitchValue);
  return {at(start).start, pitch};
}

void enqueue(Transfer transfer, hipStream_t handle, Call call) {
  const StreamRef stream = resolve(handle);
  if (!transfer.work) return;
  if (call == Call::staged && transfer.pageable && !transfer.to_pageable && !stream->capturing() &&
      stage(std::get<device::Copy>(*transfer.work), *stream)) {
    return;
  }
  stream->submit(std::move(*transfer.work));
  if (stream->capturing() ? call == Call::blocking : call == Call::blocking ? !transfer.unseen : transfer.pageable)
    stream->synchronize();
}

}  // namespace rukh::runtime
