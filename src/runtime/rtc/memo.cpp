#include "runtime/rtc/memo.hpp"

#include <atomic>
#include <charconv>

#include "runtime/device/error.hpp"
#include "support/cache.hpp"
#include "support/processor.hpp"

namespace rukh::rtc {
namespace {

/// It starts every key. Raise the number when the entries or the way of running hipcc change within a release.
constexpr const char* kFormat = "hipRTC 1 of Rukh " RUKH_VERSION;

constexpr std::size_t kMostRecords = 8;

std::string pack(const Words& words) {
  std::string bytes;
  for (const std::string& word : words) bytes.append(std::to_string(word.size())).append(":").append(word);
  return bytes;
}

Words unpack(std::string_view bytes) {
  Words words;
  while (!bytes.empty()) {
    std::size_t size = 0;
    const char* first = bytes.data();
    const std::size_t start = std::from_chars(first, first + bytes.size(), size).ptr - first + 1;
    if (start > bytes.size() || size > bytes.size() - start) return {};
    words.emplace_back(bytes.substr(start, size));
    bytes.remove_prefix(start + size);
  }
  return words;
}

/// Debugging information and the checker's findings name files from the working folder.
std::string working_folder_of(const Request& request) {
  const auto records_it = [](std::string_view option) {
    return option.starts_with("-g") || option == "--rukh-check" || option.starts_with("-fsanitize=");
  };
  std::error_code ignored;
  return std::ranges::any_of(request.options, records_it) ? std::filesystem::current_path(ignored) : "";
}

class Memo {
 public:
  Memo(Cache cache, const Request& request)
      : cache_(std::move(cache)),
        request_(digest(
            pack({pack(request.options), pack(request.sources), pack(request.others), working_folder_of(request)}))) {}

  /// hipcc compiles for the x86-64 level of its machine. A machine that cannot compile makes do with a lower level, or
  /// even with a higher one: that code still runs on a GPU, and the CPU device refuses it with a message.
  [[nodiscard]] std::optional<Outcome> recall() const {
    const int own = processor().level();
    if (!missing_tool()) return recall(own, true);
    for (const int level : {own, own - 1, own - 2, own + 1, own + 2}) {
      if (std::optional<Outcome> outcome = recall(level, false)) return outcome;
    }
    return std::nullopt;
  }

  /// Of two processes that add records at once, one may lose its own. That costs only a compile.
  void keep(const Outcome& outcome, const std::string& record) const {
    const std::string key = key_for(processor().level());
    Words records = records_of(key);
    std::erase(records, record);
    records.insert(records.begin(), record);
    records.resize(std::min(records.size(), kMostRecords));
    std::error_code error = cache_.put(key + record, pack({outcome.log, *outcome.product, outcome.lowered_names}));
    if (!error) error = cache_.put(key, pack(records));

    // Whoever names a folder means to fill it. The default one may well be out of reach, as in a container.
    static std::atomic_flag reported;
    const char* named = std::getenv("RUKH_CACHE");
    if (error && named && *named && !reported.test_and_set()) {
      report("cannot keep compiled code in %s: %s. Check RUKH_CACHE and RUKH_CACHE_SIZE.", cache_.folder().c_str(),
             error.message().c_str());
    }
  }

 private:
  [[nodiscard]] std::string key_for(int level) const { return pack({kFormat, std::to_string(level), request_}); }

  [[nodiscard]] Words records_of(const std::string& key) const { return unpack(cache_.get(key).value_or("")); }

  [[nodiscard]] std::optional<Outcome> recall(int level, bool can_compile) const {
    const std::string key = key_for(level);
    for (const std::string& record : records_of(key)) {
      if (!are_unchanged(unpack(record), can_compile)) continue;
      Words parts = unpack(cache_.get(key + record).value_or(""));
      if (parts.size() == 3) return Outcome{std::move(parts[0]), std::move(parts[1]), std::move(parts[2]), {}};
    }
    return std::nullopt;
  }

  Cache cache_;
  std::string request_;  ///< its digest
};

}  // namespace

Outcome recall_or(const Request& request, const std::function<Outcome()>& run) {
  std::optional<Cache> cache = Cache::open();
  if (!cache || !is_repeatable(request)) return run();
  const Memo memo(std::move(*cache), request);
  if (std::optional<Outcome> outcome = memo.recall()) return std::move(*outcome);

  std::timespec began{};
  std::timespec_get(&began, TIME_UTC);
  Outcome outcome = run();
  if (!outcome.product || !outcome.headers) return outcome;
  if (const std::optional<Words> inputs = record_inputs(request, *outcome.headers, began)) {
    memo.keep(outcome, pack(*inputs));
  }
  return outcome;
}

}  // namespace rukh::rtc
