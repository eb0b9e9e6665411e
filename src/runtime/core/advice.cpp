// Advice as a step function of the page number.
#include "runtime/core/advice.hpp"

#include <map>
#include <mutex>

#include "runtime/core/handles.hpp"

namespace rukh::runtime {
namespace {

constexpr std::size_t kPageBytes = 4096;

struct Steps {
  std::mutex mutex;
  std::map<std::uintptr_t, Advice> from_page{{0, {}}};  ///< each holds up to the next

  auto split_at(std::uintptr_t page) {
    return from_page.emplace(page, std::prev(from_page.upper_bound(page))->second).first;
  }
};

/// The first page and the one past the last.
std::pair<std::uintptr_t, std::uintptr_t> pages_of(const void* start, std::size_t bytes) {
  const auto address = reinterpret_cast<std::uintptr_t>(start);
  return {address / kPageBytes, (address + bytes - 1) / kPageBytes + 1};
}

}  // namespace

void advise(const void* start, std::size_t bytes, const std::function<void(Advice&)>& change) {
  auto& steps = immortal<Steps>();
  const auto [first, last] = pages_of(start, bytes);
  const std::lock_guard lock(steps.mutex);
  const auto end = steps.split_at(last);
  for (auto step = steps.split_at(first); step != end; ++step) change(step->second);
}

std::vector<Advice> advice_for(const void* start, std::size_t bytes) {
  auto& steps = immortal<Steps>();
  const auto [first, last] = pages_of(start, bytes);
  const std::lock_guard lock(steps.mutex);
  std::vector<Advice> runs;
  const auto end = steps.from_page.lower_bound(last);
  for (auto step = std::prev(steps.from_page.upper_bound(first)); step != end; ++step) runs.push_back(step->second);
  return runs;
}

void forget_advice(const void* start, std::size_t bytes) {
  auto& steps = immortal<Steps>();
  const auto [first, last] = pages_of(start, bytes);
  const std::lock_guard lock(steps.mutex);
  const auto end = steps.split_at(last);
  const auto begin = steps.split_at(first);
  begin->second = {};
  steps.from_page.erase(std::next(begin), end);
  // Steps that change nothing go, so the map does not grow with each allocation.
  for (const auto step : {end, begin}) {
    if (step != steps.from_page.begin() && std::prev(step)->second == step->second) steps.from_page.erase(step);
  }
}

}  // namespace rukh::runtime
