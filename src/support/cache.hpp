// The folder in which compiled code is kept between runs, RUKH_CACHE. It maps a digest to bytes, and knows nothing of
// what they mean: a user starts its keys with its own name and the version of its format.
//
// Processes share it with no lock, so none can hold up another. An entry is written under a private name and then
// renamed. It ends with a digest of its key and its bytes, so one that is damaged or misnamed counts as absent. No path
// is recorded, so the folder can be moved.
#pragma once

#define XXH_INLINE_ALL
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "support/number.hpp"

namespace rukh {

/// A hash of 128 bits, in hexadecimal.
inline std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  char text[33];
  std::snprintf(text, sizeof text, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
  return text;
}

/// Nothing if it is not a regular file that can be read.
inline std::optional<std::string> contents_of(const std::filesystem::path& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) return std::nullopt;
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size)))
    return std::nullopt;
  return bytes;
}

class Cache {
 public:
  /// The one that the environment names now, if any. Throws std::system_error for a bad RUKH_CACHE_SIZE.
  static std::optional<Cache> open() {
    const std::string chosen = variable("RUKH_CACHE");
    if (chosen == "off") return std::nullopt;
    if (!chosen.empty()) return Cache(chosen);
    if (const std::string shared = variable("XDG_CACHE_HOME"); shared.starts_with('/')) return Cache(shared + "/rukh");
    if (const std::string home = variable("HOME"); home.starts_with('/')) return Cache(home + "/.cache/rukh");
    return std::nullopt;
  }

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

  [[nodiscard]] std::filesystem::path file_of(std::string_view key) const {
    return folder_ / digest(key).append(kExtension);
  }

  [[nodiscard]] std::optional<std::string> get(std::string_view key) const {
    const std::filesystem::path file = file_of(key);
    std::optional<std::string> bytes = contents_of(file);
    if (!bytes || bytes->size() < kDigestLength) return std::nullopt;
    const std::string seal = bytes->substr(bytes->size() - kDigestLength);
    bytes->resize(bytes->size() - kDigestLength);
    if (seal != seal_of(key, *bytes)) return std::nullopt;
    utimensat(AT_FDCWD, file.c_str(), nullptr, 0);  // the entries that were used last stay longest
    return bytes;
  }

  /// Returns why the entry could not be kept, if so.
  [[nodiscard]] std::error_code put(std::string_view key, std::string_view bytes) const {
    std::error_code error = make_room(bytes.size() + kDigestLength);
    if (error) return error;
    std::random_device random;
    const std::filesystem::path draft = file_of(std::to_string(random()) + ' ' + std::to_string(random()));
    if (std::ofstream(draft, std::ios::binary) << bytes << seal_of(key, bytes) << std::flush) {
      std::filesystem::rename(draft, file_of(key), error);
      if (error == std::errc::no_such_file_or_directory) return {};  // another process needed the room already
    } else {
      error = {errno, std::generic_category()};
    }
    if (error) unlink(draft.c_str());
    return error;
  }

  /// Counts an entry that is about to be written, and removes old ones if the folder would grow past its limit.
  ///
  /// The tally is a file with one byte for each block in use. Appending to it needs no lock, and the folder is listed
  /// only when an eighth of the limit has been written.
  [[nodiscard]] std::error_code make_room(std::uintmax_t bytes) const {
    const std::uintmax_t needed = blocks(bytes);
    if (needed > limit_) return std::make_error_code(std::errc::file_too_large);
    std::error_code error;
    std::filesystem::create_directories(folder_, error);
    if (error) return error;
    const std::filesystem::path tally = folder_ / "rukh-tally";
    if (!(std::ofstream(tally, std::ios::app) << std::string(needed, '.') << std::flush)) {
      return {errno, std::generic_category()};
    }
    const std::uintmax_t counted = std::filesystem::file_size(tally, error);
    if (error || (counted > needed && counted <= limit_)) return error;
    const std::uintmax_t kept = trim(std::min(limit_ - needed, limit_ - limit_ / 8));
    const std::uintmax_t meanwhile = std::max(std::filesystem::file_size(tally, error), counted) - counted;
    if (!error) std::filesystem::resize_file(tally, kept + needed + meanwhile, error);
    return error;
  }

 private:
  static constexpr std::string_view kExtension = ".rukh";
  static constexpr std::size_t kDigestLength = 32;
  static constexpr std::uintmax_t kBlockBytes = 4096;

  explicit Cache(std::filesystem::path folder) : folder_(std::move(folder)), limit_(limit_in_bytes() / kBlockBytes) {}

  static std::string variable(const char* name) {
    const char* value = secure_getenv(name);
    return value ? value : "";
  }

  static std::uintmax_t limit_in_bytes() {
    const std::string text = variable("RUKH_CACHE_SIZE");
    if (text.empty()) return 1 << 30;
    if (const std::optional<std::size_t> bytes = parse_number(text, std::size_t{1} << 40, "KMGT")) return *bytes;
    throw std::system_error(std::make_error_code(std::errc::invalid_argument),
                            "RUKH_CACHE_SIZE is \"" + text + "\", and not a size of up to 1T, such as 512M or 8G");
  }

  static std::uintmax_t blocks(std::uintmax_t bytes) { return (bytes + kBlockBytes - 1) / kBlockBytes; }

  static std::string seal_of(std::string_view key, std::string_view bytes) {
    return digest(digest(key) + digest(bytes));
  }

  /// Keeps the newest entries that fit in so many blocks, and returns how many they fill. Other files are left alone.
  [[nodiscard]] std::uintmax_t trim(std::uintmax_t most) const {
    struct Entry {
      std::pair<time_t, long> used;
      std::uintmax_t blocks;
      std::filesystem::path file;
    };
    std::vector<Entry> entries;
    std::error_code error;
    for (std::filesystem::directory_iterator next(folder_, error), end; !error && next != end; next.increment(error)) {
      const std::filesystem::path& file = next->path();
      struct stat status;
      if (file.extension() == kExtension && file.stem().native().size() == kDigestLength &&
          lstat(file.c_str(), &status) == 0) {
        entries.push_back({{status.st_mtim.tv_sec, status.st_mtim.tv_nsec}, blocks(status.st_size), file});
      }
    }
    std::ranges::sort(entries, std::greater(), &Entry::used);
    std::uintmax_t kept = 0;
    for (const Entry& entry : entries) {
      if (kept + entry.blocks <= most) {
        kept += entry.blocks;
      } else {
        unlink(entry.file.c_str());
      }
    }
    return kept;
  }

  std::filesystem::path folder_;
  std::uintmax_t limit_;  ///< in blocks
};

}  // namespace rukh
