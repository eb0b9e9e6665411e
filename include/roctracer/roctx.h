/* Marks and ranges of the program's own, for the timeline that RUKH_TRACE writes. Link with -lroctx64. */
#ifndef ROCTX_H_
#define ROCTX_H_

#include <stdint.h>

#define ROCTX_VERSION_MAJOR 4
#define ROCTX_VERSION_MINOR 1

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef uint64_t roctx_range_id_t;

uint32_t roctx_version_major(void);
uint32_t roctx_version_minor(void);

void roctxMarkA(const char* message);

/* A range that nests within its thread. Both return its level, from 0. A pop with no range returns a negative number.
 */
int roctxRangePushA(const char* message);
int roctxRangePop(void);

/* A range that any thread may stop. */
roctx_range_id_t roctxRangeStartA(const char* message);
void roctxRangeStop(roctx_range_id_t id);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#define roctxMark(message) roctxMarkA(message)
#define roctxRangePush(message) roctxRangePushA(message)
#define roctxRangeStart(message) roctxRangeStartA(message)

#endif
