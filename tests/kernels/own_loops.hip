// Loops in which each thread walks memory of its own. The CPU may run them for one lane after another, or load several
// rounds at once.
#include <algorithm>
#include <numeric>
#include <vector>

#include "kernels/harness.hpp"

namespace rukh::test {
namespace {

constexpr int kOwners = 2 * __AMDGCN_WAVEFRONT_SIZE;

template <class T>
void test_row_sums() {
  const auto item = [](int i) { return T(mix(i) % 200); };
  for (const int length : {0, 3, 4, 13, 70}) {
    const Buffer<T> rows(kOwners * length + 1, item);
    on_device<Row<2, unsigned>>(1, kOwners, [rows = rows.data(), length] __device__(int i) {
      unsigned sum = 0, hash = 0;
      for (int j = 0; j < length; ++j) sum += unsigned(rows[i * length + j]);
      if (i % 5 != 0) {
        for (int j = length; j > 0; --j) hash = hash * 31 + unsigned(rows[i * length + j]);
      }
      return Row<2, unsigned>{sum, hash};
    }).is([&](int i) {
      unsigned sum = 0, hash = 0;
      for (int j = 0; j < length; ++j) sum += unsigned(item(i * length + j));
      for (int j = length; j > 0 && i % 5 != 0; --j) hash = hash * 31 + unsigned(item(i * length + j));
      return Row<2, unsigned>{sum, hash};
    });
  }
}

KERNEL_TEST(OwnLoops, SumRowsOfEverySizeOfItem) {
  test_row_sums<unsigned char>();
  test_row_sums<short>();
  test_row_sums<float>();
  test_row_sums<long>();
}

KERNEL_TEST(OwnLoops, SortSlices) {
  const int length = opaque(19);
  const Buffer<unsigned> in(kOwners * length, [](int i) { return mix(i); }), out(in.size());
  on_device(1, kOwners, [in = in.data(), out = out.data(), length] __device__(int i) {
    unsigned* slice = out + i * length;
    for (int j = 0; j < length; ++j) {
      const unsigned item = in[i * length + j];
      int hole = j;
      for (; hole > 0 && slice[hole - 1] > item; --hole) slice[hole] = slice[hole - 1];
      slice[hole] = item;
    }
    return 0;
  }).is_all(0);
  const auto sorted = in.read();
  for (int i = 0; i < kOwners; ++i) std::sort(&sorted[i * length], &sorted[i * length] + length);
  out.is([&](int i) { return sorted[i]; });
}

/// Each lane writes up to `limit` cells of its row, and stops at a zero. Where rows overlap, the order of a wave shows.
template <class Index>
void test_rows_that_may_overlap() {
  constexpr int kWave = __AMDGCN_WAVEFRONT_SIZE, kCells = 4096;
  struct Case {
    int pitch, ahead;
    Index limit;
  };
  const auto initial = [](int i) { return i % 41 == 40 ? 0 : mix(i) | 1; };
  for (const auto [pitch, ahead, limit] :
       {Case{20, 0, 20}, Case{20, 0, 21}, Case{20, 1, 20}, Case{-20, 1, 20}, Case{20, -20, 20}, Case{20, 700, 20},
        Case{7, 0, Index(~0ULL >> 1)}, Case{7, 0, Index(~0ULL)}}) {
    const Buffer<unsigned> cells(kCells, initial), ends(kCells, initial);
    unsigned* middle = cells.data() + kCells / 2;
    on_device(1, kWave, [=, from = middle + ahead, ends = ends.data() + kCells / 2] __device__(int i) {
      for (Index j = 0; j < limit && ends[i * pitch + long(j)] != 0; ++j)
        middle[i * pitch + long(j)] = from[i * pitch + long(j)] * 3 + i;
      return 0;
    }).is_all(0);

    std::vector<unsigned> wanted(kCells), loaded(kWave);
    for (int i = 0; i < kCells; ++i) wanted[i] = initial(i);
    std::vector<int> active(kWave);
    std::iota(active.begin(), active.end(), 0);
    for (Index j = 0; j < limit && !active.empty(); ++j) {
      const auto cell = [&, pitch = pitch](int i) { return kCells / 2 + i * pitch + int(j); };
      std::erase_if(active, [&](int i) { return initial(cell(i)) == 0; });
      for (const int i : active) loaded[i] = wanted[cell(i) + ahead];
      for (const int i : active) wanted[cell(i)] = loaded[i] * 3 + i;
    }
    cells.is([&](int i) { return wanted[i]; });
  }
}

KERNEL_TEST(OwnLoops, KeepLockStepWhereRowsOverlap) {
  test_rows_that_may_overlap<int>();
  test_rows_that_may_overlap<unsigned>();
  test_rows_that_may_overlap<unsigned long>();
}

// Some lists are so long that the walk gives way to other threads.
KERNEL_TEST(OwnLoops, WalkListsInFewLanes) {
  constexpr int kNodes = 3000;
  const auto next = [](int node) { return node == 0 || (node < 200 && node % 7 == 0) ? -1 : node - 1; };
  const Buffer<int> links(kNodes, next), weights(kNodes, [](int node) { return mix(node) % 50; });
  const auto head = [] __host__ __device__(int i) { return mix(i) % 4 != 0 ? -1 : i % 3 == 0 ? kNodes - 1 - i : i; };
  on_device(1, kOwners, [=, links = links.data(), weights = weights.data()] __device__(int i) {
    int sum = 0;
    for (int node = head(i); node >= 0; node = links[node]) sum += weights[node] * weights[weights[node]];
    return sum;
  }).is([&](int i) {
    int sum = 0;
    for (int node = head(i); node >= 0; node = next(node)) sum += mix(node) % 50 * (mix(mix(node) % 50) % 50);
    return sum;
  });
}

KERNEL_TEST(OwnLoops, SearchWithAPrivateStack) {
  expect_as_on_host([size = opaque(5)](int i) {
    signed char queens[8] = {static_cast<signed char>(i % size), -1};
    int found = 0;
    for (int row = 1; row > 0;) {
      if (++queens[row] == size) {
        --row;
        continue;
      }
      bool safe = true;
      for (int above = 0; above < row; ++above) {
        const int across = queens[above] - queens[row];
        safe &= across != 0 && across != row - above && across != above - row;
      }
      if (safe && row == size - 1 && ++found == 1 + i % 3) return -queens[row] - 1;
      if (safe && row < size - 1) queens[++row] = -1;
    }
    return found;
  });
}

}  // namespace
}  // namespace rukh::test
