// Entry points: copies and fills. Each says what to move, in which stream, and whether the call blocks.
#include <hip/api/additions.h>
#include <hip/api/copy.h>

#include "runtime/api/hip/call.hpp"
#include "runtime/core/array.hpp"
#include "runtime/core/capture.hpp"
#include "runtime/core/memory.hpp"
#include "runtime/core/transfer.hpp"

using namespace rukh;
using namespace rukh::runtime;
using device::Box;
using device::Pitched;

namespace {

void now(Transfer transfer) { enqueue(std::move(transfer), this_thread.default_stream, Call::blocking); }
void later(Transfer transfer, hipStream_t stream) { enqueue(std::move(transfer), stream, Call::asynchronous); }
void staged(Transfer transfer, hipStream_t stream) { enqueue(std::move(transfer), stream, Call::staged); }

Transfer plan_2d(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, Box box, hipMemcpyKind kind) {
  if (box.width == 0 || box.height == 0) return {};
  return plan_copy(rows_at(dst, dst_pitch, box.width), rows_at(src, src_pitch, box.width), box, kind);
}

Transfer plan_2d(const hip_Memcpy2D& c) {
  return plan_copy(
      HIP_MEMCPY3D{c.srcXInBytes,  c.srcY,   0, 0, c.srcMemoryType, c.srcHost, c.srcDevice, c.srcArray, c.srcPitch, 0,
                   c.dstXInBytes,  c.dstY,   0, 0, c.dstMemoryType, c.dstHost, c.dstDevice, c.dstArray, c.dstPitch, 0,
                   c.WidthInBytes, c.Height, 1});
}

Pitched in_array(hipArray_const_t array, size_t x, size_t y, Box box) {
  return Arrays::get(array, hipErrorInvalidHandle)->locate({x, y, 0}, box);
}

/// A run of bytes that may continue over several of the array's rows.
void* along_array(hipArray_const_t handle, size_t x, size_t y, size_t bytes) {
  const std::shared_ptr<Array> array = Arrays::get(handle, hipErrorInvalidValue);
  std::byte* start = array->locate({0, y, 0}, {1}).start;
  require_range(start, add(x, bytes));
  return start + x;
}

/// A run of bytes in the array's first row.
void* in_row(hipArray_const_t array, size_t x, size_t bytes) {
  return Arrays::get(array, hipErrorInvalidValue)->locate({x, 0, 0}, {bytes}).start;
}

Transfer plan_to_array(hipArray_t array, size_t x, size_t y, const void* src, size_t pitch, Box box,
                       hipMemcpyKind kind) {
  const Pitched from = rows_at(src, pitch, box.width);
  return plan_copy(in_array(array, x, y, box), from, box, kind);
}

Transfer plan_from_array(void* dst, size_t pitch, hipArray_const_t array, size_t x, size_t y, Box box,
                         hipMemcpyKind kind) {
  const Pitched from = in_array(array, x, y, box);
  return plan_copy(rows_at(dst, pitch, box.width), from, box, kind);
}

Transfer plan_peer(void* dst, int dst_device, const void* src, int src_device, size_t bytes) {
  device_at(dst_device);
  device_at(src_device);
  return plan_copy(dst, src, bytes, hipMemcpyDeviceToDevice);
}

Transfer plan_elements(void* dst, std::uint32_t value, std::uint32_t element_bytes, size_t count) {
  return plan_fill({static_cast<std::byte*>(dst)}, {multiply(count, element_bytes)}, value, element_bytes);
}

Transfer plan_bytes(const hipPitchedPtr& dst, int value, hipExtent extent) {
  require(extent.width <= dst.pitch || extent.height == 0 || extent.depth == 0);
  const size_t slice = multiply(dst.pitch, dst.ysize ? dst.ysize : extent.height);
  return plan_fill({static_cast<std::byte*>(dst.ptr), dst.pitch, slice}, {extent.width, extent.height, extent.depth},
                   value & 0xff, 1);
}

Transfer plan_peer(const hipMemcpy3DPeerParms& c) {
  device_at(c.dstDevice);
  device_at(c.srcDevice);
  return plan_copy(
      hipMemcpy3DParms{c.srcArray, c.srcPos, c.srcPtr, c.dstArray, c.dstPos, c.dstPtr, c.extent, hipMemcpyDefault});
}

Transfer plan_operation(const hipMemcpy3DBatchOp& copy) {
  const auto [width, height, depth] = copy.extent;
  require(width > 0 && height > 0 && depth > 0);
  require(copy.srcAccessOrder >= hipMemcpySrcAccessOrderStream && copy.srcAccessOrder <= hipMemcpySrcAccessOrderAny);
  size_t element_bytes = 1;
  for (const hipMemcpy3DOperand& side : {copy.src, copy.dst}) {
    if (side.type == hipMemcpyOperandTypePointer) continue;
    require(side.type == hipMemcpyOperandTypeArray);
    element_bytes = Arrays::get(side.op.array.array, hipErrorInvalidValue)->element_bytes();
  }
  const auto describe = [&](const hipMemcpy3DOperand& side, hipArray_t& array, hipPos& origin, hipPitchedPtr& memory) {
    if (side.type == hipMemcpyOperandTypeArray) {
      array = side.op.array.array;
      origin = {side.op.array.offset.x, side.op.array.offset.y, side.op.array.offset.z};
      return;
    }
    const size_t row = side.op.ptr.rowLength ? side.op.ptr.rowLength : width;
    const size_t rows = side.op.ptr.layerHeight ? side.op.ptr.layerHeight : height;
    require(row >= width && rows >= height);
    memory = {side.op.ptr.ptr, multiply(row, element_bytes), width, rows};
  };
  hipMemcpy3DParms params{};
  describe(copy.src, params.srcArray, params.srcPos, params.srcPtr);
  describe(copy.dst, params.dstArray, params.dstPos, params.dstPtr);
  params.extent = copy.extent;
  params.kind = hipMemcpyDefault;
  Transfer transfer = plan_copy(params);
  transfer.pageable |= copy.srcAccessOrder == hipMemcpySrcAccessOrderDuringApiCall;
  return transfer;
}

template <class Element>
Transfer plan_rows(void* dst, size_t pitch, Element value, size_t width, size_t height) {
  require(width <= pitch && (width | pitch | reinterpret_cast<std::uintptr_t>(dst)) % sizeof value == 0);
  return plan_fill({static_cast<std::byte*>(dst), pitch}, {width, height}, value, sizeof value);
}

}  // namespace

hipError_t hipMemcpy(void* dst, const void* src, size_t bytes, hipMemcpyKind kind) {
  return api_call([&] { now(plan_copy(dst, src, bytes, kind)); });
}

hipError_t hipMemcpyAsync(void* dst, const void* src, size_t bytes, hipMemcpyKind kind, hipStream_t stream) {
  return api_call([&] { later(plan_copy(dst, src, bytes, kind), stream); });
}

hipError_t hipMemcpyWithStream(void* dst, const void* src, size_t bytes, hipMemcpyKind kind, hipStream_t stream) {
  return api_call([&] {
    capture::forbid_in_any();
    enqueue(plan_copy(dst, src, bytes, kind), stream, Call::blocking);
  });
}

hipError_t hipMemcpyHtoD(hipDeviceptr_t dst, const void* src, size_t bytes) {
  return api_call([&] { now(plan_copy(dst, src, bytes, hipMemcpyHostToDevice)); });
}

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t dst, const void* src, size_t bytes, hipStream_t stream) {
  return api_call([&] { later(plan_copy(dst, src, bytes, hipMemcpyHostToDevice), stream); });
}

hipError_t hipMemcpyDtoH(void* dst, hipDeviceptr_t src, size_t bytes) {
  return api_call([&] { now(plan_copy(dst, src, bytes, hipMemcpyDeviceToHost)); });
}

hipError_t hipMemcpyDtoHAsync(void* dst, hipDeviceptr_t src, size_t bytes, hipStream_t stream) {
  return api_call([&] { later(plan_copy(dst, src, bytes, hipMemcpyDeviceToHost), stream); });
}

hipError_t hipMemcpyDtoD(hipDeviceptr_t dst, hipDeviceptr_t src, size_t bytes) {
  return api_call([&] { now(plan_copy(dst, src, bytes, hipMemcpyDeviceToDevice)); });
}

hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t dst, hipDeviceptr_t src, size_t bytes, hipStream_t stream) {
  return api_call([&] { later(plan_copy(dst, src, bytes, hipMemcpyDeviceToDevice), stream); });
}

hipError_t hipMemcpyPeer(void* dst, int dst_device, const void* src, int src_device, size_t bytes) {
  return api_call([&] { now(plan_peer(dst, dst_device, src, src_device, bytes)); });
}

hipError_t hipMemcpyPeerAsync(void* dst, int dst_device, const void* src, int src_device, size_t bytes,
                              hipStream_t stream) {
  return api_call([&] { later(plan_peer(dst, dst_device, src, src_device, bytes), stream); });
}

hipError_t hipMemcpyToSymbol(const void* symbol, const void* src, size_t bytes, size_t offset, hipMemcpyKind kind) {
  return api_call([&] { now(plan_copy_to_symbol(symbol, src, bytes, offset, kind)); });
}

hipError_t hipMemcpyToSymbolAsync(const void* symbol, const void* src, size_t bytes, size_t offset, hipMemcpyKind kind,
                                  hipStream_t stream) {
  return api_call([&] { later(plan_copy_to_symbol(symbol, src, bytes, offset, kind), stream); });
}

hipError_t hipMemcpyFromSymbol(void* dst, const void* symbol, size_t bytes, size_t offset, hipMemcpyKind kind) {
  return api_call([&] { now(plan_copy_from_symbol(dst, symbol, bytes, offset, kind)); });
}

hipError_t hipMemcpyFromSymbolAsync(void* dst, const void* symbol, size_t bytes, size_t offset, hipMemcpyKind kind,
                                    hipStream_t stream) {
  return api_call([&] { later(plan_copy_from_symbol(dst, symbol, bytes, offset, kind), stream); });
}

hipError_t hipMemcpy2D(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width, size_t height,
                       hipMemcpyKind kind) {
  return api_call([&] { now(plan_2d(dst, dst_pitch, src, src_pitch, {width, height}, kind)); });
}

hipError_t hipMemcpy2DAsync(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width, size_t height,
                            hipMemcpyKind kind, hipStream_t stream) {
  return api_call([&] { staged(plan_2d(dst, dst_pitch, src, src_pitch, {width, height}, kind), stream); });
}

hipError_t hipMemcpyParam2D(const hip_Memcpy2D* params) {
  return api_call([&] { now(plan_2d(deref(params))); });
}

hipError_t hipMemcpyParam2DAsync(const hip_Memcpy2D* params, hipStream_t stream) {
  return api_call([&] { staged(plan_2d(deref(params)), stream); });
}

hipError_t hipDrvMemcpy2DUnaligned(const hip_Memcpy2D* params) {
  return api_call([&] { now(plan_2d(deref(params))); });
}

hipError_t hipMemcpy3D(const hipMemcpy3DParms* params) {
  return api_call([&] { now(plan_copy(deref(params))); });
}

hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms* params, hipStream_t stream) {
  return api_call([&] { staged(plan_copy(deref(params)), stream); });
}

hipError_t hipMemcpy3DPeer(hipMemcpy3DPeerParms* params) {
  return api_call([&] { now(plan_peer(deref(params))); });
}

hipError_t hipMemcpy3DPeerAsync(hipMemcpy3DPeerParms* params, hipStream_t stream) {
  return api_call([&] { later(plan_peer(deref(params)), stream); });
}

hipError_t hipMemcpyBatchAsync(void** dsts, void** srcs, size_t* sizes, size_t count, hipMemcpyAttributes* attributes,
                               size_t* firsts, size_t attribute_count, size_t* refused, hipStream_t stream) {
  size_t unwanted = 0;
  size_t& index = (refused ? *refused : unwanted) = SIZE_MAX;
  return api_call([&] {
    require(dsts && srcs && sizes && count > 0 && attribute_count <= count &&
            (attribute_count == 0 || (attributes && firsts)));
    bool read_at_once = false;
    for (size_t i = 0; i < attribute_count; ++i) {
      require(firsts[i] < count && (i == 0 ? firsts[i] == 0 : firsts[i] > firsts[i - 1]));
      read_at_once |= attributes[i].srcAccessOrder == hipMemcpySrcAccessOrderDuringApiCall;
    }
    std::vector<Transfer> copies;
    for (index = 0; index < count; ++index)
      copies.push_back(plan_copy(dsts[index], srcs[index], sizes[index], hipMemcpyDefault));
    index = SIZE_MAX;
    for (Transfer& copy : copies) {
      copy.pageable |= read_at_once;
      later(std::move(copy), stream);
    }
  });
}

hipError_t hipMemcpy3DBatchAsync(size_t count, hipMemcpy3DBatchOp* copies, size_t* refused, unsigned long long flags,
                                 hipStream_t stream) {
  size_t unwanted = 0;
  size_t& index = (refused ? *refused : unwanted) = SIZE_MAX;
  return api_call([&] {
    require(copies && count > 0 && flags == 0);
    std::vector<Transfer> planned;
    for (index = 0; index < count; ++index) planned.push_back(plan_operation(copies[index]));
    index = SIZE_MAX;
    for (Transfer& copy : planned) later(std::move(copy), stream);
  });
}

hipError_t hipDrvMemcpy3D(const HIP_MEMCPY3D* params) {
  return api_call([&] { now(plan_copy(deref(params))); });
}

hipError_t hipDrvMemcpy3DAsync(const HIP_MEMCPY3D* params, hipStream_t stream) {
  return api_call([&] { staged(plan_copy(deref(params)), stream); });
}

hipError_t hipMemcpy2DToArray(hipArray_t array, size_t x, size_t y, const void* src, size_t src_pitch, size_t width,
                              size_t height, hipMemcpyKind kind) {
  return api_call([&] { now(plan_to_array(array, x, y, src, src_pitch, {width, height}, kind)); });
}

hipError_t hipMemcpy2DToArrayAsync(hipArray_t array, size_t x, size_t y, const void* src, size_t src_pitch,
                                   size_t width, size_t height, hipMemcpyKind kind, hipStream_t stream) {
  return api_call([&] { staged(plan_to_array(array, x, y, src, src_pitch, {width, height}, kind), stream); });
}

hipError_t hipMemcpy2DFromArray(void* dst, size_t dst_pitch, hipArray_const_t array, size_t x, size_t y, size_t width,
                                size_t height, hipMemcpyKind kind) {
  return api_call([&] { now(plan_from_array(dst, dst_pitch, array, x, y, {width, height}, kind)); });
}

hipError_t hipMemcpy2DFromArrayAsync(void* dst, size_t dst_pitch, hipArray_const_t array, size_t x, size_t y,
                                     size_t width, size_t height, hipMemcpyKind kind, hipStream_t stream) {
  return api_call([&] { later(plan_from_array(dst, dst_pitch, array, x, y, {width, height}, kind), stream); });
}

hipError_t hipMemcpy2DArrayToArray(hipArray_t dst, size_t dst_x, size_t dst_y, hipArray_const_t src, size_t src_x,
                                   size_t src_y, size_t width, size_t height, hipMemcpyKind kind) {
  return api_call([&] {
    now(plan_copy(in_array(dst, dst_x, dst_y, {width, height}), in_array(src, src_x, src_y, {width, height}),
                  {width, height}, kind));
  });
}

hipError_t hipMemcpyToArray(hipArray_t array, size_t x, size_t y, const void* src, size_t bytes, hipMemcpyKind kind) {
  return api_call([&] { now(plan_copy(along_array(array, x, y, bytes), src, bytes, kind)); });
}

hipError_t hipMemcpyFromArray(void* dst, hipArray_const_t array, size_t x, size_t y, size_t bytes, hipMemcpyKind kind) {
  return api_call([&] { now(plan_copy(dst, along_array(array, x, y, bytes), bytes, kind)); });
}

hipError_t hipMemcpyAtoA(hipArray_t dst, size_t dst_offset, hipArray_t src, size_t src_offset, size_t bytes) {
  return api_call([&] {
    now(plan_copy(in_row(dst, dst_offset, bytes), in_row(src, src_offset, bytes), bytes, hipMemcpyDeviceToDevice));
  });
}

hipError_t hipMemcpyAtoD(hipDeviceptr_t dst, hipArray_t array, size_t offset, size_t bytes) {
  return api_call([&] { now(plan_copy(dst, in_row(array, offset, bytes), bytes, hipMemcpyDeviceToDevice)); });
}

hipError_t hipMemcpyDtoA(hipArray_t array, size_t offset, hipDeviceptr_t src, size_t bytes) {
  return api_call([&] { now(plan_copy(in_row(array, offset, bytes), src, bytes, hipMemcpyDeviceToDevice)); });
}

hipError_t hipMemcpyAtoH(void* dst, hipArray_t array, size_t offset, size_t bytes) {
  return api_call([&] { now(plan_copy(dst, in_row(array, offset, bytes), bytes, hipMemcpyDeviceToHost)); });
}

hipError_t hipMemcpyAtoHAsync(void* dst, hipArray_t array, size_t offset, size_t bytes, hipStream_t stream) {
  return api_call([&] { later(plan_copy(dst, in_row(array, offset, bytes), bytes, hipMemcpyDeviceToHost), stream); });
}

hipError_t hipMemcpyHtoA(hipArray_t array, size_t offset, const void* src, size_t bytes) {
  return api_call([&] { now(plan_copy(in_row(array, offset, bytes), src, bytes, hipMemcpyHostToDevice)); });
}

hipError_t hipMemcpyHtoAAsync(hipArray_t array, size_t offset, const void* src, size_t bytes, hipStream_t stream) {
  return api_call([&] { later(plan_copy(in_row(array, offset, bytes), src, bytes, hipMemcpyHostToDevice), stream); });
}

hipError_t hipMemset(void* dst, int value, size_t bytes) {
  return api_call([&] { now(plan_elements(dst, value & 0xff, 1, bytes)); });
}

hipError_t hipMemsetAsync(void* dst, int value, size_t bytes, hipStream_t stream) {
  return api_call([&] { later(plan_elements(dst, value & 0xff, 1, bytes), stream); });
}

hipError_t hipMemsetD8(hipDeviceptr_t dst, unsigned char value, size_t count) {
  return api_call([&] { now(plan_elements(dst, value, 1, count)); });
}

hipError_t hipMemsetD8Async(hipDeviceptr_t dst, unsigned char value, size_t count, hipStream_t stream) {
  return api_call([&] { later(plan_elements(dst, value, 1, count), stream); });
}

hipError_t hipMemsetD16(hipDeviceptr_t dst, unsigned short value, size_t count) {
  return api_call([&] { now(plan_elements(dst, value, 2, count)); });
}

hipError_t hipMemsetD16Async(hipDeviceptr_t dst, unsigned short value, size_t count, hipStream_t stream) {
  return api_call([&] { later(plan_elements(dst, value, 2, count), stream); });
}

hipError_t hipMemsetD32(hipDeviceptr_t dst, int value, size_t count) {
  return api_call([&] { now(plan_elements(dst, value, 4, count)); });
}

hipError_t hipMemsetD32Async(hipDeviceptr_t dst, int value, size_t count, hipStream_t stream) {
  return api_call([&] { later(plan_elements(dst, value, 4, count), stream); });
}

hipError_t hipMemset2D(void* dst, size_t pitch, int value, size_t width, size_t height) {
  return api_call([&] { now(plan_bytes({dst, pitch, width, height}, value, {width, height, 1})); });
}

hipError_t hipMemset2DAsync(void* dst, size_t pitch, int value, size_t width, size_t height, hipStream_t stream) {
  return api_call([&] { later(plan_bytes({dst, pitch, width, height}, value, {width, height, 1}), stream); });
}

hipError_t hipMemsetD2D8(hipDeviceptr_t dst, size_t pitch, unsigned char value, size_t width, size_t height) {
  return api_call([&] { now(plan_rows(dst, pitch, value, width, height)); });
}

hipError_t hipMemsetD2D8Async(hipDeviceptr_t dst, size_t pitch, unsigned char value, size_t width, size_t height,
                              hipStream_t stream) {
  return api_call([&] { later(plan_rows(dst, pitch, value, width, height), stream); });
}

hipError_t hipMemsetD2D16(hipDeviceptr_t dst, size_t pitch, unsigned short value, size_t width, size_t height) {
  return api_call([&] { now(plan_rows(dst, pitch, value, width, height)); });
}

hipError_t hipMemsetD2D16Async(hipDeviceptr_t dst, size_t pitch, unsigned short value, size_t width, size_t height,
                               hipStream_t stream) {
  return api_call([&] { later(plan_rows(dst, pitch, value, width, height), stream); });
}

hipError_t hipMemsetD2D32(hipDeviceptr_t dst, size_t pitch, unsigned int value, size_t width, size_t height) {
  return api_call([&] { now(plan_rows(dst, pitch, value, width, height)); });
}

hipError_t hipMemsetD2D32Async(hipDeviceptr_t dst, size_t pitch, unsigned int value, size_t width, size_t height,
                               hipStream_t stream) {
  return api_call([&] { later(plan_rows(dst, pitch, value, width, height), stream); });
}

hipError_t hipMemset3D(hipPitchedPtr pointer, int value, hipExtent extent) {
  return api_call([&] { now(plan_bytes(pointer, value, extent)); });
}

hipError_t hipMemset3DAsync(hipPitchedPtr pointer, int value, hipExtent extent, hipStream_t stream) {
  return api_call([&] { later(plan_bytes(pointer, value, extent), stream); });
}
