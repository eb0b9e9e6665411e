#include "runtime/device/nvidia/words.hpp"

#include <array>

namespace rukh::device::nvidia {
namespace {

constexpr const char* kPtx = R"(
.version 7.0
.target sm_75
.address_size 64

.entry write(.param .u64 address, .param .u32 bytes, .param .u64 value) {
  .reg .u64 %address, %value;
  .reg .u32 %bytes;
  .reg .pred %narrow;
  ld.param.u64 %address, [address];
  ld.param.u32 %bytes, [bytes];
  ld.param.u64 %value, [value];
  setp.eq.u32 %narrow, %bytes, 4;
  @%narrow st.release.sys.u32 [%address], %value;
  @!%narrow st.release.sys.u64 [%address], %value;
  ret;
}

// Waits until (word & mask) - least <= span.
.entry wait(.param .u64 address, .param .u32 bytes, .param .u64 mask, .param .u64 least, .param .u64 span) {
  .reg .u64 %address, %mask, %least, %span, %word;
  .reg .u32 %bytes;
  .reg .pred %narrow, %holds;
  ld.param.u64 %address, [address];
  ld.param.u32 %bytes, [bytes];
  ld.param.u64 %mask, [mask];
  ld.param.u64 %least, [least];
  ld.param.u64 %span, [span];
  setp.eq.u32 %narrow, %bytes, 4;
again:
  @%narrow ld.acquire.sys.u32 %word, [%address];
  @!%narrow ld.acquire.sys.u64 %word, [%address];
  and.b64 %word, %word, %mask;
  sub.u64 %word, %word, %least;
  setp.le.u64 %holds, %word, %span;
  @%holds ret;
  nanosleep.u32 2000;
  bra again;
}
)";

/// A condition as a range of the masked word, which may wrap round.
struct Range {
  std::uint64_t mask;
  std::uint64_t least;
  std::uint64_t span;
};

Range range_of(const WaitValue& wait) {
  const std::uint64_t others = wait.mask & ~wait.value;
  switch (wait.condition) {
    case WaitValue::kAtLeast: return {wait.mask, wait.value, UINT64_MAX - wait.value};
    case WaitValue::kEqual: return {wait.mask, wait.value, 0};
    case WaitValue::kAnyBit: return {wait.mask & wait.value, 1, UINT64_MAX - 1};  // not 0
    default: return {others, others + 1, UINT64_MAX - 1};                         // not `others`
  }
}

bool is_refusal(Result result) { return result == kInvalidValue || result == kNotSupported; }

template <class... Arguments>
void launch(CUfunction kernel, CUstream stream, Arguments... arguments) {
  std::array<void*, sizeof...(Arguments)> addresses{static_cast<void*>(&arguments)...};
  const LaunchConfig config{{1, 1, 1}, {1, 1, 1}, 0, stream, nullptr, 0};
  check(cuLaunchKernelEx(&config, kernel, addresses.data(), nullptr));
}

}  // namespace

void Words::load() {
  CUmodule module = nullptr;
  loaded_ = cuModuleLoadDataEx(&module, kPtx, 0, nullptr, nullptr);
  if (loaded_ == kSuccess) loaded_ = cuModuleGetFunction(&write_, module, "write");
  if (loaded_ == kSuccess) loaded_ = cuModuleGetFunction(&wait_, module, "wait");
}

void Words::write(const WriteValue& write, CUstream stream) {
  const Result result = write.bytes == 4 ? cuStreamWriteValue32(stream, write.address, write.value, 0)
                                         : cuStreamWriteValue64(stream, write.address, write.value, 0);
  if (!is_refusal(result)) return check(result);
  check(loaded_);
  launch(write_, stream, write.address, write.bytes, write.value);
}

// The driver numbers the conditions as HIP does. The bit tests take the mask into their value. Its "at least" tests the
// sign of a difference, which may overflow.
void Words::wait(const WaitValue& wait, CUstream stream) {
  const bool tests_bits = wait.condition == WaitValue::kAnyBit || wait.condition == WaitValue::kAnyBitClear;
  const bool may_overflow = wait.condition == WaitValue::kAtLeast && !wait.counts_up;
  if (tests_bits || (!may_overflow && wait.mask == (wait.bytes == 4 ? UINT32_MAX : UINT64_MAX))) {
    const std::uint64_t value =
        wait.condition == WaitValue::kAnyBitClear ? wait.value | ~wait.mask : wait.value & wait.mask;
    const Result result = wait.bytes == 4 ? cuStreamWaitValue32(stream, wait.address, value, wait.condition)
                                          : cuStreamWaitValue64(stream, wait.address, value, wait.condition);
    if (!is_refusal(result)) return check(result);
  }
  check(loaded_);
  const Range range = range_of(wait);
  launch(wait_, stream, wait.address, wait.bytes, range.mask, range.least, range.span);
}

}  // namespace rukh::device::nvidia
