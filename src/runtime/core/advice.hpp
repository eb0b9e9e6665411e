// What a program has advised about the pages of managed memory. It is kept to be reported back; only a prefetch reaches
// a device.
#pragma once

#include <hip/api/device.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace rukh::runtime {

struct Advice {
  bool read_mostly = false;
  bool coarse_grained = false;
  int preferred_location = hipInvalidDeviceId;
  int last_prefetch = hipInvalidDeviceId;
  std::vector<int> accessed_by;  ///< sorted

  bool operator==(const Advice&) const = default;
};

/// Changes each page that the range touches.
void advise(const void* start, std::size_t bytes, const std::function<void(Advice&)>& change);

/// One entry for each run of pages that were treated alike.
std::vector<Advice> advice_for(const void* start, std::size_t bytes);

void forget_advice(const void* start, std::size_t bytes);

}  // namespace rukh::runtime
