// The code object: a kernel image in a form that can be loaded at run time.
//
// It is this header, followed by a shared object that exports the Image as kImageSymbol. Users store code objects, so
// the layout is permanent. hipModuleLoadData is given no size, so the header has a checksum of its own: the length is
// believed only once that has been checked.
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace rukh::image {

inline constexpr std::string_view kCodeObjectMagic = "RUKHCODE";
inline constexpr std::uint32_t kCodeObjectVersion = 1;
inline constexpr const char* kImageSymbol = "rukh_image";

inline std::uint64_t checksum(const void* bytes, std::size_t count) { return XXH64(bytes, count, 0); }

struct CodeObjectHeader {
  char magic[8];
  std::uint32_t version;
  std::uint32_t reserved;
  std::uint64_t payload_bytes;
  std::uint64_t payload_checksum;
  std::uint64_t own_checksum;  ///< of the members above

  static CodeObjectHeader of(std::string_view payload) {
    CodeObjectHeader header{{}, kCodeObjectVersion, 0, payload.size(), checksum(payload.data(), payload.size()), 0};
    kCodeObjectMagic.copy(header.magic, sizeof header.magic);
    header.own_checksum = header.expected_checksum();
    return header;
  }

  [[nodiscard]] std::uint64_t expected_checksum() const {
    return checksum(this, offsetof(CodeObjectHeader, own_checksum));
  }
};

}  // namespace rukh::image
