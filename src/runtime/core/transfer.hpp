// Copies and fills: from each of HIP's ways to describe one to checked work, and the rules for when the host waits.
#pragma once

#include <hip/api/base.h>
#include <hip/driver_types.h>

#include <optional>

#include "runtime/device/work.hpp"

namespace rukh::runtime {

/// A copy or a fill whose addresses have been checked.
struct Transfer {
  std::optional<device::Work> work;  ///< none if there are no bytes to move
  bool pageable = false;             ///< it touches ordinary memory, which the program may reuse as the call returns
  bool to_pageable = false;          ///< it writes such memory
  bool unseen = false;               ///< the host cannot tell whether it is complete, so even a blocking call goes on
};

/// `kind` must be a valid value. The direction comes from the addresses.
Transfer plan_copy(device::Pitched dst, device::Pitched src, device::Box box, hipMemcpyKind kind);
Transfer plan_copy(void* dst, const void* src, std::size_t bytes, hipMemcpyKind kind);
Transfer plan_copy(const HIP_MEMCPY3D& copy);
Transfer plan_copy(const hipMemcpy3DParms& copy);

Transfer plan_copy_to_symbol(const void* symbol, const void* src, std::size_t bytes, std::size_t offset,
                             hipMemcpyKind kind);
Transfer plan_copy_from_symbol(void* dst, const void* symbol, std::size_t bytes, std::size_t offset,
                               hipMemcpyKind kind);

/// The box's width is in bytes.
Transfer plan_fill(device::Pitched dst, device::Box box, std::uint32_t value, std::uint32_t element_bytes);

/// For a word of 4 or 8 bytes.
device::WaitValue plan_wait(void* word, std::uint32_t bytes, std::uint64_t value, unsigned condition,
                            std::uint64_t mask);
device::WriteValue plan_write(void* word, std::uint32_t bytes, std::uint64_t value);

/// Memory with a pitch, of which rows of `width` bytes are used.
device::Pitched rows_at(const void* start, std::size_t pitch, std::size_t width);

enum class Call {
  blocking,
  asynchronous,
  staged,  ///< asynchronous even from ordinary memory, if there is little of it, as copies of rows are
};

void enqueue(Transfer transfer, hipStream_t stream, Call call);

}  // namespace rukh::runtime
