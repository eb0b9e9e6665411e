// Places in the user's source. They are interned, and outlive the code that they came from.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

#include "abi/checks.hpp"

namespace rukh::check {

class Place {
 public:
  struct Line {
    std::string file;  ///< empty if it is not known
    std::uint32_t number;

    auto operator<=>(const Line&) const = default;
    [[nodiscard]] std::string text() const;
  };

  /// Tags are this narrow so that each word of memory can remember where it was touched.
  static constexpr unsigned kTagBits = 14;

  static const Place& of(image::SourceSite& site) {
    const void* known = std::atomic_ref(site.cached).load(std::memory_order_acquire);
    return known ? *static_cast<const Place*>(known) : intern(site);
  }
  static const Place& named(const std::string& variable);
  static const Place& tagged(std::uint32_t tag);

  /// Where the program made the HIP call that the calling thread is in.
  static const Place& of_caller();

  /// The line, and then those that it was called from. Equal lines have one address.
  [[nodiscard]] const std::vector<const Line*>& lines() const;
  [[nodiscard]] const Line& line() const { return *lines().front(); }
  [[nodiscard]] const std::string& variable() const { return variable_; }

  /// Once the tags are used up, further places share that of the unknown place.
  [[nodiscard]] std::uint32_t tag() const {
    const std::uint32_t tag = tag_.load(std::memory_order_relaxed);
    return tag != kUntagged ? tag : assign_tag();
  }

 private:
  static constexpr std::uint32_t kUntagged = ~0U;

  static const Place& intern(image::SourceSite& site);
  static const Place& intern(std::vector<const Line*> lines, std::string variable);
  std::uint32_t assign_tag() const;

  std::vector<void*> return_addresses_;  ///< of a place in the host's code, which is looked up only when it is needed
  mutable std::vector<const Line*> lines_;
  mutable std::atomic<bool> resolved_ = false;
  std::string variable_;
  mutable std::atomic<std::uint32_t> tag_ = kUntagged;
};

}  // namespace rukh::check
