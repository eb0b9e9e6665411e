/* What a kernel knows of a launch on several devices. The runtime writes it and stored programs read it, so it may grow
   at its end, and nothing may move. */
#ifndef HIP_AMD_DETAIL_MULTI_GRID_LAYOUT_H
#define HIP_AMD_DETAIL_MULTI_GRID_LAYOUT_H

struct __hip_multi_grid {
  unsigned grids;
  unsigned grid_rank;
  unsigned threads;             /* in all grids */
  unsigned threads_before;      /* in the grids of lower rank */
  unsigned long long* arrivals; /* one counter for all grids, which starts at 0 */
};

#endif
