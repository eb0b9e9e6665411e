// A small request gets a cell of the next power of two, and any other gets pages. A segment holds cells of one size, so
// an address tells the size, and no header lies where a kernel could overwrite it. Cells stay in the heap once they
// have been made. They pass between the heap and each thread in batches, since all workers may allocate at once.
#include "runtime/device/cpu/kernel_heap.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "runtime/device/error.hpp"
#include "runtime/device/pages.hpp"
#include "support/per_thread.hpp"

namespace rukh::device::cpu {
namespace {

constexpr int kRanks = 8;
constexpr std::size_t kBatch = 256;
constexpr std::size_t kSegmentBytes = std::size_t{16} << 20;
constexpr std::size_t kSegments = (std::size_t{1} << 47) / kSegmentBytes;

constexpr std::size_t cell_bytes(int rank) { return std::size_t{16} << rank; }
static_assert(kBatch * cell_bytes(0) % kPageBytes == 0 && kSegmentBytes % (kBatch * cell_bytes(kRanks - 1)) == 0);

using Cells = std::vector<void*>;

class Heap {
 public:
  static Heap& get() {
    static Heap& heap = *new Heap;
    return heap;
  }

  /// Negative for an address that is no cell's.
  [[nodiscard]] int rank_of(const void* memory) const {
    const std::size_t segment = reinterpret_cast<std::uintptr_t>(memory) / kSegmentBytes;
    return segment < kSegments ? static_cast<int>(ranks_.data()[segment]) - 1 : -1;
  }

  void refill(Cells& cells, int rank, Budget& budget) {
    cells.reserve(2 * kBatch);
    const std::lock_guard lock(mutex_);
    Stock& stock = stocks_[rank];
    if (!stock.spare.empty()) return pass(stock.spare, cells, std::min(kBatch, stock.spare.size()));
    if (stock.next == stock.end) {
      std::byte* segment = map_apart(kSegmentBytes, kSegmentBytes);
      require(segment != nullptr, hipErrorOutOfMemory);
      ranks_.data()[reinterpret_cast<std::uintptr_t>(segment) / kSegmentBytes] = static_cast<std::byte>(rank + 1);
      stock.next = segment;
      stock.end = segment + kSegmentBytes;
    }
    budget.take(kBatch * cell_bytes(rank));
    for (std::size_t i = kBatch; i-- != 0;) cells.push_back(stock.next + i * cell_bytes(rank));
    stock.next += kBatch * cell_bytes(rank);
  }

  void take_back(Cells& cells, int rank, std::size_t count) {
    const std::lock_guard lock(mutex_);
    pass(cells, stocks_[rank].spare, count);
  }

  void* allocate_block(Budget& budget, std::size_t bytes) {
    void* memory = allocate_pages(budget, bytes);
    const std::lock_guard lock(mutex_);
    or_undo([&] { blocks_[memory] = {&budget, bytes}; }, [&] { release_pages(budget, memory, bytes); });
    return memory;
  }

  void release_block(void* memory) {
    std::unique_lock lock(mutex_);
    const auto block = blocks_.extract(memory);
    lock.unlock();
    if (block) release_pages(*block.mapped().budget, memory, block.mapped().bytes);
  }

 private:
  struct Stock {
    Cells spare;
    std::byte* next = nullptr;
    std::byte* end = nullptr;
  };

  struct Block {
    Budget* budget;
    std::size_t bytes;
  };

  Heap() { require(ranks_.data() != nullptr, hipErrorOutOfMemory); }

  static void pass(Cells& from, Cells& to, std::size_t count) {
    to.insert(to.end(), from.end() - count, from.end());
    from.resize(from.size() - count);
  }

  Pages ranks_{kSegments};  ///< for each segment of the address space: 0, or 1 more than its rank
  std::mutex mutex_;
  std::array<Stock, kRanks> stocks_;
  std::unordered_map<void*, Block> blocks_;
};

struct ThreadCells {
  ~ThreadCells() {
    try {
      for (int rank = 0; rank < kRanks; ++rank) Heap::get().take_back(by_rank[rank], rank, by_rank[rank].size());
    } catch (...) {  // NOLINT(bugprone-empty-catch): as in kernel_free
    }
  }

  std::array<Cells, kRanks> by_rank;
};

}  // namespace

void* kernel_malloc(Budget& budget, std::size_t bytes) noexcept try {
  if (bytes > cell_bytes(kRanks - 1)) return Heap::get().allocate_block(budget, bytes);
  const int rank = std::bit_width((std::max(bytes, 1UL) - 1) / cell_bytes(0));
  Cells& cells = per_thread<ThreadCells>().by_rank[rank];
  if (cells.empty()) Heap::get().refill(cells, rank, budget);
  void* cell = cells.back();
  cells.pop_back();
  return cell;
} catch (...) {
  return nullptr;
}

void kernel_free(void* memory) noexcept try {
  if (!memory) return;
  Heap& heap = Heap::get();
  const int rank = heap.rank_of(memory);
  if (rank < 0) return heap.release_block(memory);
  Cells& cells = per_thread<ThreadCells>().by_rank[rank];
  if (cells.size() == 2 * kBatch) heap.take_back(cells, rank, kBatch);
  cells.push_back(memory);
} catch (...) {  // NOLINT(bugprone-empty-catch): with no host memory to note it in, the cell stays taken
}

}  // namespace rukh::device::cpu
