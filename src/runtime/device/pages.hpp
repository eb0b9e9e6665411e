// Anonymous memory straight from the kernel, which commits each page when it is first touched.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace rukh::device {

inline constexpr std::size_t kPageBytes = 4096;

constexpr std::size_t round_up(std::size_t bytes, std::size_t unit) { return (bytes + unit - 1) / unit * unit; }

/// Null on failure.
inline std::byte* map_pages(std::size_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return memory == MAP_FAILED ? nullptr : static_cast<std::byte*>(memory);
}

/// How far a kernel can go past either end of `map_apart`'s memory without a fault. AMD's memory comes in large pages,
/// so programs that are right there may have small overruns.
inline constexpr std::size_t kSlackBytes = 128 << 10;

/// Addresses with no access, and beyond them on each side a fence where nothing else will be mapped. They start `phase`
/// bytes after a multiple of `alignment`, which is 0 or a power of two. Null on failure.
std::byte* reserve_apart(std::size_t bytes, std::size_t alignment, std::size_t phase, void* hint = nullptr);

/// The same, open to reading and writing: memory for kernels, from which a small overrun reaches nothing.
std::byte* map_apart(std::size_t bytes, std::size_t alignment = 0, std::size_t phase = 0, int advice = MADV_NOHUGEPAGE);

void unmap_apart(void* start, std::size_t bytes);

/// Whether every page of the range is in the address space, though it may not be open to access.
inline bool is_mapped(const void* start, std::size_t bytes) {
  const std::size_t lead = reinterpret_cast<std::uintptr_t>(start) % kPageBytes;
  // msync takes a length that rounds up past the last address for none.
  return bytes <= PTRDIFF_MAX &&
         msync(const_cast<char*>(static_cast<const char*>(start) - lead), lead + bytes, MS_ASYNC) == 0;
}

/// Owns a mapping, or nothing if there was no room for it.
class Pages {
 public:
  Pages() = default;
  explicit Pages(std::size_t bytes) : data_(map_pages(bytes)), bytes_(data_ ? bytes : 0) {}
  Pages(Pages&& other) noexcept { *this = std::move(other); }
  Pages& operator=(Pages&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Pages() {
    if (data_) munmap(data_, bytes_);
  }

  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return bytes_; }

 private:
  std::byte* data_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace rukh::device
