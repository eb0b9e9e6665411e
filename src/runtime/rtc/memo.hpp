// hipRTC's entries in the cache.
//
// A request alone does not fix the result, and the files that do are known only after a run. So a request's entry lists
// the states of those files in its last few runs, and the request together with one such record is the key of a result.
#pragma once

#include <functional>

#include "runtime/rtc/inputs.hpp"

namespace rukh::rtc {

struct Outcome {
  std::string log;
  std::optional<std::string> product;
  std::string lowered_names;     ///< one on each line
  std::optional<Words> headers;  ///< those on disk that a run read, if that is known
};

/// Takes the outcome from the cache, or else from `run`. A failure is never kept.
Outcome recall_or(const Request& request, const std::function<Outcome()>& run);

}  // namespace rukh::rtc
