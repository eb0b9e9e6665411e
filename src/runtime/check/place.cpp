#include "runtime/check/place.hpp"

#include <backtrace.h>
#include <dlfcn.h>
#include <execinfo.h>

#include <filesystem>
#include <map>
#include <mutex>
#include <set>

#include "support/immortal.hpp"

namespace rukh::check {
namespace {

using Line = Place::Line;

constexpr int kMostFrames = 24;
constexpr std::size_t kMostLines = 4;

struct Places {
  std::recursive_mutex mutex;
  std::set<Line> lines;
  std::map<std::pair<std::vector<const Line*>, std::string>, Place> in_kernels;
  std::map<std::vector<void*>, Place> in_host;
  std::vector<const Place*> by_tag{nullptr};
  std::set<const void*> loaded;  ///< the executable and the libraries whose debug information `symbols` has seen
  backtrace_state* symbols = nullptr;
};

Places& places() { return immortal<Places>(); }

/// A file under the working folder is named as a compiler that was run there would name it.
const Line* line_at(const char* file, std::uint32_t number) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  fs::path path = fs::path(file).lexically_normal();
  const fs::path relative = path.lexically_relative(fs::current_path(ignored));
  if (!relative.empty() && *relative.begin() != "..") path = relative;
  return &*places().lines.insert({path.string(), number}).first;
}

void look_up(void* return_address, std::vector<const Line*>& lines) {
  Places& all = places();
  const auto ignore_error = [](void*, const char*, int) {};
  Dl_info module{};
  if (dladdr(return_address, &module) == 0) return;
  // A state knows only the libraries that were loaded when it was first used.
  if (all.loaded.insert(module.dli_fbase).second) {
    const auto probe = [](void* found, std::uintptr_t, const char* name, std::uintptr_t, std::uintptr_t) {
      *static_cast<bool*>(found) = name != nullptr;
    };
    bool found = false;
    if (all.symbols) {
      backtrace_syminfo(all.symbols, reinterpret_cast<std::uintptr_t>(return_address), probe, ignore_error, &found);
    }
    if (!found) all.symbols = backtrace_create_state(nullptr, 0, ignore_error, nullptr);
  }
  const auto add = [](void* data, std::uintptr_t, const char* file, int line, const char*) {
    if (file && line > 0 && !image::is_library_header(file)) {
      static_cast<std::vector<const Line*>*>(data)->push_back(line_at(file, line));
    }
    return 0;
  };
  backtrace_pcinfo(all.symbols, reinterpret_cast<std::uintptr_t>(return_address) - 1, add, ignore_error, &lines);
}

/// The frames of Rukh's libraries and of the C library, which may have debug information too.
bool is_library_code(void* address) {
  Dl_info module{};
  if (dladdr(address, &module) == 0) return true;
  const std::string name = std::filesystem::path(module.dli_fname).filename();
  for (const char* start : {"libamdhip64.", "librocblas.", "librocsolver.", "librukh_", "libc.so", "libstdc++."}) {
    if (name.starts_with(start)) return true;
  }
  return false;
}

}  // namespace

std::string Line::text() const { return file.empty() ? "an unknown line" : file + ':' + std::to_string(number); }

const Place& Place::intern(std::vector<const Line*> lines, std::string variable) {
  auto [entry, added] = places().in_kernels.try_emplace({lines, variable});
  Place& place = entry->second;
  if (added) {
    place.lines_ = std::move(lines);
    place.variable_ = std::move(variable);
    place.resolved_ = true;
  }
  return place;
}

const Place& Place::intern(image::SourceSite& site) {
  const std::lock_guard lock(places().mutex);
  std::vector<const Line*> lines;
  for (const image::SourceSite* at = &site; at && lines.size() < kMostLines; at = at->caller) {
    lines.push_back(line_at(at->line != 0 ? at->file : "", at->line));
  }
  const Place& place = intern(std::move(lines), site.name ? site.name : "");
  std::atomic_ref(site.cached).store(&place, std::memory_order_release);
  return place;
}

const Place& Place::named(const std::string& variable) {
  const std::lock_guard lock(places().mutex);
  return intern({line_at("", 0)}, variable);
}

const Place& Place::tagged(std::uint32_t tag) {
  const std::lock_guard lock(places().mutex);
  return tag != 0 ? *places().by_tag[tag] : named("");
}

const Place& Place::of_caller() {
  std::vector<void*> addresses(kMostFrames);
  addresses.resize(backtrace(addresses.data(), kMostFrames));
  const std::lock_guard lock(places().mutex);
  auto [entry, added] = places().in_host.try_emplace(addresses);
  if (added) entry->second.return_addresses_ = std::move(addresses);
  return entry->second;
}

const std::vector<const Line*>& Place::lines() const {
  if (resolved_.load(std::memory_order_acquire)) return lines_;
  const std::lock_guard lock(places().mutex);
  if (resolved_) return lines_;
  for (void* address : return_addresses_) {
    if (lines_.size() < kMostLines && !is_library_code(address)) look_up(address, lines_);
  }
  if (lines_.empty()) lines_.push_back(line_at("", 0));
  lines_.resize(std::min(lines_.size(), kMostLines));
  resolved_ = true;
  return lines_;
}

std::uint32_t Place::assign_tag() const {
  Places& all = places();
  const std::lock_guard lock(all.mutex);
  if (tag_ != kUntagged) return tag_;
  if (all.by_tag.size() >> kTagBits != 0) return tag_ = 0;
  all.by_tag.push_back(this);
  return tag_ = all.by_tag.size() - 1;
}

}  // namespace rukh::check
