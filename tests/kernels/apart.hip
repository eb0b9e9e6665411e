// Kernels without __restrict__. The CPU drops their lock-step where it finds that a launch's threads keep to memory of
// their own, and no placement of the arrays may fool it. Each launch that does not keep so is a single wave.
#include <numeric>
#include <vector>

#include "kernels/harness.hpp"

namespace rukh::test {
namespace {

constexpr int kCells = 4096, kMiddle = 2048;
const dim3 kOneWave[] = {{32, 1, 1}, {16, 2, 1}, {8, 2, 2}, {4, 8, 1}, {5, 3, 2}, {1, 32, 1}};

struct Strides {
  int x, y, z;

  __host__ __device__ int of(dim3 thread) const { return thread.x * x + thread.y * y + thread.z * z; }
};

__device__ dim3 in_grid() { return {blockIdx.x * blockDim.x + threadIdx.x, threadIdx.y, threadIdx.z}; }

/// ApartCells that start as their own numbers, and a copy on the host that a wave changes one access at a time.
class ApartCells {
 public:
  ApartCells() { std::iota(host_.begin(), host_.end(), 0); }

  int* at(int cell) const { return device_.data() + cell; }

  /// Each thread does cells[to + its place] = cells[from + its place] + 1000.
  void move(dim3 block, Strides strides, int from, int to) {
    const std::vector<int> before = host_;
    for (unsigned t = 0; t < block.x * block.y * block.z; ++t) {
      const int place = strides.of({t % block.x, t / block.x % block.y, t / block.x / block.y});
      host_[to + place] = before[from + place] + 1000;
    }
  }

  void check() const {
    device_.is([&](int i) { return host_[i]; });
  }

 private:
  Buffer<int> device_{kCells, [](int i) { return i; }};
  std::vector<int> host_ = std::vector<int>(kCells);
};

const Strides kStrides[] = {{1, 40, 400}, {1, 0, 0}, {0, 1, 0}, {1, 2, 3}, {-1, 33, -100}, {40, 1, 20}, {2, 1, 64}};
const int kDistances[] = {0, 1, -1, 7, 16, -16, 31, 32, 40, -40, 41, 400, 500};

__global__ void move_cells(const int* from, int* to, Strides strides) {
  const int place = strides.of(in_grid());
  to[place] = from[place] + 1000;
}

struct Ends {
  const int* from;
  int* to;
  long shift;
};

__global__ void move_between_ends(Ends ends, Strides strides) {
  const long place = strides.of(in_grid());
  ends.to[place + ends.shift] = ends.from[place] + 1000;
}

__global__ void move_within(int* cells, Strides strides, int distance) {
  const int place = strides.of(in_grid());
  cells[place + distance] = cells[place] + 1000;
}

KERNEL_TEST(Apart, ArraysThatOverlapKeepLockStep) {
  for (const dim3 block : kOneWave) {
    for (const Strides strides : kStrides) {
      ApartCells cells;
      for (const int distance : kDistances) {
        move_cells<<<1, block>>>(cells.at(kMiddle), cells.at(kMiddle + distance), strides);
        move_between_ends<<<1, block>>>({cells.at(kMiddle), cells.at(kMiddle + 600), distance - 600}, strides);
        move_within<<<1, block>>>(cells.at(kMiddle), strides, distance);
        for (int kernel = 0; kernel < 3; ++kernel) cells.move(block, strides, kMiddle, kMiddle + distance);
      }
      cells.check();
    }
  }
}

__global__ void move_in_rounds(const int* from, int* to, Strides strides, int step, int rounds) {
#pragma nounroll
  for (int round = 0, place = strides.of(in_grid()); round < rounds; ++round, place += step)
    to[place] = from[place] + 1000;
}

KERNEL_TEST(Apart, RoundsThatOverlapKeepLockStep) {
  const Strides strides{1, 40, 100};
  for (const dim3 block : kOneWave) {
    for (const int step : {0, 1, 16, -17, 40, 200}) {
      ApartCells cells;
      for (const int distance : {0, 3, 200, 401, -599}) {
        move_in_rounds<<<1, block>>>(cells.at(kMiddle), cells.at(kMiddle + distance), strides, step, 3);
        for (int round = 0; round < 3; ++round)
          cells.move(block, strides, kMiddle + round * step, kMiddle + distance + round * step);
      }
      cells.check();
    }
  }
}

/// Its stores become one where the loads can go first.
__global__ void move_pairs(const int* from, int* to) {
  const int first = 8 * (blockIdx.x * blockDim.x + threadIdx.x);
  to[first] = from[first] + 1000;
  to[first + 1] = from[first + 1] + 1000;
}

KERNEL_TEST(Apart, AThreadSeesItsOwnStores) {
  for (const int distance : {0, 1, -1, 2, 8, 9, 1000}) {
    ApartCells cells;
    move_pairs<<<1, 32>>>(cells.at(kMiddle), cells.at(kMiddle + distance));
    for (const int item : {0, 1}) cells.move(32, {8, 0, 0}, kMiddle + item, kMiddle + distance + item);
    cells.check();
  }
}

__device__ int named_cells[64];

__global__ void move_from_variable(int* to) {
  const int place = threadIdx.y * blockDim.x + threadIdx.x;
  to[place] = named_cells[place] + 1;
}

__global__ void move_by_table(const int* from, int* to, const int* places) {
  const int place = threadIdx.y * blockDim.x + threadIdx.x;
  to[places[place]] = from[place] + 1;
}

KERNEL_TEST(Apart, APointerMayLeadToAVariableOrThroughATable) {
  void* address = nullptr;
  check(hipGetSymbolAddress(&address, HIP_SYMBOL(named_cells)));
  check(hipMemset(address, 0, sizeof named_cells));
  move_from_variable<<<1, dim3(16, 2)>>>(static_cast<int*>(address) + 16);
  const Buffer<int> cells(64), places(32, [](int i) { return 31 - i; });
  check(hipMemcpy(cells.data(), address, sizeof named_cells, hipMemcpyDeviceToDevice));
  move_by_table<<<1, dim3(16, 2)>>>(cells.data(), cells.data(), places.data());
  cells.is([](int i) { return i < 16 ? 2 : i < 48 ? 1 : 0; });
}

}  // namespace
}  // namespace rukh::test
