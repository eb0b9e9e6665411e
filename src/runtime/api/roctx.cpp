// libroctx64: the program's own ranges. They go to the runtime's trace, and do not start the runtime.
#include <roctracer/roctx.h>

#include "runtime/core/trace.hpp"

namespace {

namespace trace = rukh::runtime::trace;

const char* text(const char* message) { return message ? message : ""; }

}  // namespace

uint32_t roctx_version_major() { return ROCTX_VERSION_MAJOR; }
uint32_t roctx_version_minor() { return ROCTX_VERSION_MINOR; }

void roctxMarkA(const char* message) { trace::mark(text(message)); }
int roctxRangePushA(const char* message) { return trace::push_range(text(message)); }
int roctxRangePop() { return trace::pop_range(); }
roctx_range_id_t roctxRangeStartA(const char* message) { return trace::start_range(text(message)); }
void roctxRangeStop(roctx_range_id_t id) { trace::stop_range(id); }
