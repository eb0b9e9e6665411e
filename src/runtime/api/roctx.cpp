// libroctx64: the program's own ranges. They go to the runtime's trace, and do not start the runtime.
#include <roctracer/roctx.h>

#include <atomic>

#include "runtime/core/trace.hpp"

namespace {

namespace trace = rukh::runtime::trace;

thread_local int level = 0;
std::atomic<roctx_range_id_t> ranges = 0;

const char* text(const char* message) { return message ? message : ""; }

}  // namespace

uint32_t roctx_version_major() { return ROCTX_VERSION_MAJOR; }
uint32_t roctx_version_minor() { return ROCTX_VERSION_MINOR; }

void roctxMarkA(const char* message) {
  if (trace::is_open()) trace::mark(text(message));
}

int roctxRangePushA(const char* message) {
  if (trace::is_open()) trace::begin("range", text(message));
  return level++;
}

int roctxRangePop() {
  if (level == 0) return -1;
  if (trace::is_open()) trace::end();
  return --level;
}

roctx_range_id_t roctxRangeStartA(const char* message) {
  const roctx_range_id_t id = ++ranges;
  if (trace::is_open()) trace::begin_range(id, text(message));
  return id;
}

void roctxRangeStop(roctx_range_id_t id) {
  if (trace::is_open()) trace::end_range(id);
}
