// The two ways to share out a grid, and the services of image::Context.
#include "runtime/device/cpu/grid.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <utility>

#include "runtime/device/cpu/dealer.hpp"
#include "runtime/device/cpu/fault.hpp"
#include "runtime/device/cpu/kernel_heap.hpp"
#include "runtime/device/cpu/machine.hpp"
#include "runtime/device/cpu/pool.hpp"
#include "runtime/device/cpu/stack.hpp"
#include "runtime/device/error.hpp"
#include "runtime/device/first_fault.hpp"
#include "runtime/device/inspector.hpp"
#include "runtime/device/pages.hpp"
#include "runtime/device/print.hpp"

namespace rukh::device::cpu {
namespace {

using namespace std::chrono_literals;

std::atomic<int> waiting_blocks = 0;  ///< of all grids

// Amounts of work, in nanoseconds: enough to share with a thread that is awake, and enough to wake one.
constexpr float kWorthSharing = 3000;
constexpr float kWorthWaking = 30'000;

/// A grid is cut into about this many pieces for each thread, if it has fewer blocks and they can be sliced.
constexpr std::uint64_t kPiecesForEach = 8;
constexpr std::uint32_t kThreadsInLeastSlice = 16;

/// What a kernel that has not run yet is assumed to need for each block.
constexpr float kUnknownTime = 1e6;

/// The threads that the waiting blocks of one launch may have at first, unless the reported occupancy is higher still.
constexpr int kUsualThreads = 1024;

/// If all of those wait, and no block ends for this long, the launch gets as many as it could have blocks on AMD.
constexpr auto kStall = 1s;

/// How many such blocks the largest of AMD's GPUs holds at once. The MI300X has 304 compute units, each with room for
/// 32 waves of 64 threads and for one block's greatest shared memory.
int blocks_on_largest_gpu(std::uint32_t threads, std::uint32_t shared_bytes) {
  return 304 * std::min(32 / ((threads + 63) / 64), kSharedBytes / std::clamp(shared_bytes, 1U, kSharedBytes));
}

constexpr std::size_t kStackGapBytes = 256 << 10;

float nanoseconds_since(Clock::time_point start) {
  return std::max(1.0F, std::chrono::duration<float, std::nano>(Clock::now() - start).count());
}

/// Short launches that follow each other closely count as one, since a worker that is woken stays for them all.
bool is_worth_waking(float time) {
  thread_local Clock::time_point last;
  thread_local float sum = 0;
  const Clock::time_point now = Clock::now();
  sum = now - std::exchange(last, now) < kSpinTime ? std::min(sum + time, kWorthWaking) : time;
  return sum >= kWorthWaking;
}

Launch flattened(Launch launch, std::uint32_t flags) {
  if ((flags & image::kFlatRows) != 0) launch.block.x *= std::exchange(launch.block.y, 1);
  if ((flags & image::kFlatPlanes) != 0) launch.block.x *= std::exchange(launch.block.z, 1);
  return launch;
}

}  // namespace

/// One launch while it runs.
class Grid {
 public:
  Grid(Kernel& kernel, const Launch& launch)
      : kernel_(kernel),
        launch_(flattened(launch, kernel.image_.flags)),
        asked_block_(launch.block),
        count_(std::uint64_t{launch.grid.x} * launch.grid.y * launch.grid.z),
        apart_(kernel.image_.spacing && allocations().is_apart(*kernel.image_.spacing, launch_)) {}

  /// For independent blocks.
  void run_in_ranges();

  /// For blocks that may wait. Each that does makes room for another, and from then on they start in index order.
  void run_one_by_one();

 private:
  class Runner;

  [[nodiscard]] std::uint32_t block_threads() const { return launch_.block.x * launch_.block.y * launch_.block.z; }
  [[nodiscard]] std::uint32_t count_slices() const;
  void take_ranges(int slot);
  void take_blocks(int slot);
  void barrier();
  void break_barrier();
  void relieve_stall(Clock::time_point now);

  Kernel& kernel_;
  const Launch launch_;
  const dim3 asked_block_;  ///< as the program knows it
  const std::uint64_t count_;
  const bool apart_;
  std::uint32_t slices_ = 1;  ///< of each block. They are the pieces that `dealer_` counts.
  Dealer* dealer_ = nullptr;
  std::atomic<int> threads_ = 1;
  Team* team_ = nullptr;

  alignas(64) std::atomic<bool> all_started_ = false;
  std::atomic<int> standing_ = 0;
  std::atomic<bool> widened_ = false;

  // For `relieve_stall`: how many blocks have yet to start, and since when it has been so many.
  std::mutex stall_mutex_;
  std::uint64_t stalled_at_ = 0;
  Clock::time_point stalled_since_;
  bool mentioned_ = false;

  std::mutex barrier_mutex_;
  std::condition_variable barrier_passed_;
  std::uint64_t arrivals_ = 0;
};

/// One thread's part in a grid.
class Grid::Runner final : image::Context, FaultSource {
 public:
  explicit Runner(Grid& grid)
      : Context{.size = sizeof(Context),
                .scratch = [](Context* self, std::uint64_t bytes) { return of(self).working_memory(bytes); },
                .yield = [](Context* self) { of(self).wait_a_little(); },
                .print = [](Context*, const char* format, const std::uint64_t* arguments,
                            std::uint32_t count) { return print_words(format, {arguments, count}); },
                .allocate = [](Context* self, std::uint64_t bytes) { return of(self).heap_allocate(bytes); },
                .release = [](Context* self, void* memory) { of(self).heap_release(memory); },
                .fail = [](Context* self, image::Fault fault, const image::Position* position,
                           const char* detail) { of(self).die(fault, *position, detail); },
                .clock = [](Context*) -> std::uint64_t { return Clock::now().time_since_epoch() / 1ns; },
                .grid_barrier = [](Context* self) { of(self).wait_for_grid(); },
                .multi_grid = grid.launch_.multi_grid,
                .checks = nullptr,
                .running_block = 0,
                .running_thread = 0,
                .running_width = 1,
                .variable_offset = grid.kernel_.variable_offset_,
                .cooperative = grid.launch_.cooperative,
                .running_axis = 0,
                .running_row = 0,
                .slice_begin = 0,
                .slice_end = 0,
                .apart = grid.apart_,
                .running_grid_axis = 0},
        grid_(grid) {
    if (grid.launch_.inspector) checks = (inspection_ = grid.launch_.inspector->join(*this)).get();
  }

  void run(std::uint64_t begin, std::uint64_t end) {
    const Launch& launch = grid_.launch_;
    const image::Blocks blocks{{launch.grid.x, launch.grid.y, launch.grid.z},
                               {launch.block.x, launch.block.y, launch.block.z},
                               launch.shared_bytes,
                               launch.stack_limit,
                               begin,
                               end};
    current = this;
    // The checker's records would be left half written.
    faults_may_be_survived && !inspection_ ? enter_with_way_out(blocks) : enter(blocks);
    current = nullptr;
    if (waiting_since_) --waiting_blocks;
    waiting_since_.reset();
    if (standing_) --grid_.standing_;
    standing_.reset();
  }

  void run_pieces(Dealer::Range pieces) {
    const std::uint32_t slices = grid_.slices_;
    for (std::uint64_t piece = pieces.begin; piece < pieces.end;) {
      const std::uint64_t block = piece / slices;
      const std::uint64_t first = piece % slices;
      const std::uint64_t whole = first == 0 ? (pieces.end - piece) / slices : 0;
      const std::uint64_t count = whole != 0 ? whole * slices : std::min(slices - first, pieces.end - piece);
      slice_begin = first * grid_.block_threads() / slices;
      slice_end = whole != 0 ? 0 : (first + count) * grid_.block_threads() / slices;
      run(block, block + std::max<std::uint64_t>(whole, 1));
      piece += count;
    }
  }

 private:
  static Runner& of(Context* context) { return *static_cast<Runner*>(context); }

  /// A kernel that overruns a local array writes up the stack. The gap keeps it from what the fault's message needs.
  [[gnu::noinline, gnu::no_sanitize_address]] void enter(const image::Blocks& blocks) {
    char gap[kStackGapBytes];
    grid_.kernel_.entry_(grid_.launch_.arguments.data(), &blocks, this);
    asm volatile("" : : "r"(gap));
  }

  /// After any kernel's fault, no block starts, and those that wait for others give up.
  [[gnu::noinline]] void enter_with_way_out(const image::Blocks& blocks) {
    sigjmp_buf here;
    way_out = &here;
    if (sigsetjmp(here, 0) == 0 && !has_faulted()) enter(blocks);
    way_out = nullptr;
    if (has_faulted()) grid_.break_barrier();
  }

  void leave_if_faulted() const {
    if (way_out && has_faulted()) siglongjmp(*way_out, 1);
  }

  // A fault in one of these two may leave the heap locked.

  void* heap_allocate(std::uint64_t bytes) {
    sigjmp_buf* const kept = std::exchange(way_out, nullptr);
    void* memory = kernel_malloc(grid_.kernel_.budget_, bytes);
    way_out = kept;
    return memory;
  }

  void heap_release(void* memory) {
    sigjmp_buf* const kept = std::exchange(way_out, nullptr);
    kernel_free(memory);
    way_out = kept;
  }

  [[nodiscard]] std::string name() const { return demangle(grid_.kernel_.image_.name); }

  /// The coordinates of a running thread's block, and its own.
  [[nodiscard]] std::pair<std::string, std::string> find_thread(std::uint32_t number) const {
    const Launch& launch = grid_.launch_;
    std::uint32_t sides[] = {launch.block.x, launch.block.y, launch.block.z};
    std::swap(sides[0], sides[running_axis]);
    if (running_row == 0) number = std::min(number, sides[0] * sides[1] * sides[2] - 1);
    image::Position at{};
    locate_thread(*this, number, sides[0], sides[1], at);
    const std::uint64_t further =
        at.block[0] + launch.grid.x * (at.block[1] + std::uint64_t{launch.grid.y} * at.block[2]);
    return {coordinates(running_block + further, launch.grid), thread_at(at)};
  }

  [[nodiscard]] std::string thread_at(const image::Position& at) const {
    const dim3 block = grid_.launch_.block;
    return coordinates(at.thread[0] + block.x * (at.thread[1] + block.y * at.thread[2]), grid_.asked_block_);
  }

  [[nodiscard]] std::string whereabouts() const override {
    const auto first = find_thread(running_thread);
    const auto last = find_thread(running_thread + running_width - 1);
    const std::string start = "kernel " + name() + ", block " + first.first;
    if (first == last) return start + ", thread " + first.second;
    return start + ", one of the threads " + first.second + " to " + last.second +
           (last.first == first.first ? "" : " of block " + last.first);
  }

  [[nodiscard]] void* working_memory(std::uint64_t bytes) const {
    Pages& pages = thread_scratch();
    // Shared memory lies here, which kernels may overrun.
    if (pages.size() < bytes + 2 * kSlackBytes) {
      pages = Pages(bytes + kPageBytes + 2 * kSlackBytes);
      madvise(pages.data(), pages.size(), MADV_NOHUGEPAGE);  // fibers touch little of their stacks
    }
    if (pages.data()) return pages.data() + kSlackBytes;
    report(
        "kernel %s: cannot reserve %lu bytes of address space for a block. Raise the limit on address space, or lower "
        "hipLimitStackSize.",
        name().c_str(), bytes);
    std::abort();
  }

  void stand() {
    if (standing_) return;
    ++grid_.standing_;
    standing_.emplace();
  }

  /// A loop that yields may be making progress all the same, as one that takes its work from an atomic counter does. So
  /// the block never sleeps, and it makes room for another only after a while: a long one, beyond the occupancy that
  /// programs may count on.
  void wait_a_little() {
    leave_if_faulted();
    const Clock::time_point now = Clock::now();
    if (!waiting_since_) {
      waiting_since_ = now;
      ++waiting_blocks;
      grid_.kernel_.note_wait();
    }
    const bool promised = grid_.standing_ < Pool::get().seats() * kResidentBlocks;
    if (grid_.widened_ || now - *waiting_since_ > (promised ? 200us : 20ms)) stand();
    if (now - *waiting_since_ > 10s && !grid_.widened_) Pool::get().require_threads();
    grid_.relieve_stall(now);
    // While the waiting blocks have a core each, a yield that takes long has only served other processes, and on a busy
    // machine every one would. So the block then keeps its core for as long as it was away.
    if (now < keep_core_until_ && waiting_blocks <= machine().cores) return;
    sched_yield();
    const Clock::time_point back = Clock::now();
    if (back - now > 1ms) keep_core_until_ = back + (back - now);
  }

  void wait_for_grid() {
    if (grid_.count_ == 1) return;
    if (grid_.count_ > static_cast<std::uint64_t>(grid_.threads_)) {
      report(
          "kernel %s synchronises a grid of %lu blocks, which cannot all run at once. Launch it with "
          "hipLaunchCooperativeKernel.",
          name().c_str(), grid_.count_);
      std::abort();
    }
    if (!standing_) {
      grid_.kernel_.note_wait();
      stand();
      Pool::get().require_threads();
    }
    grid_.barrier();
    leave_if_faulted();
  }

  [[noreturn]] void die(image::Fault fault, const image::Position& at, const char* detail) const {
    note_fault(hipErrorLaunchFailure, describe(fault, at, detail), way_out && would_survive_fault());
    siglongjmp(*way_out, 1);
  }

  [[nodiscard]] std::string describe(image::Fault fault, const image::Position& at, const char* detail) const {
    std::string cause = "aborted";
    if (fault == image::Fault::assertion) cause = "an assertion failed";
    if (fault == image::Fault::bad_call)
      cause = "called a pointer that is not a device function of its own object file";
    if (fault == image::Fault::stack_overflow) {
      cause = "overflowed its stack. Raise hipLimitStackSize, now " + std::to_string(grid_.launch_.stack_limit) +
              ", with hipDeviceSetLimit";
    }
    using std::to_string;
    return "kernel " + name() + ", block (" + to_string(at.block[0]) + ", " + to_string(at.block[1]) + ", " +
           to_string(at.block[2]) + "), thread " + thread_at(at) + ": " + cause +
           (detail ? std::string(": ") + detail : ".");
  }

  Grid& grid_;
  std::shared_ptr<image::Checks> inspection_;
  std::optional<Clock::time_point> waiting_since_;
  Clock::time_point keep_core_until_;
  std::optional<Standing> standing_;
};

std::uint32_t Grid::count_slices() const {
  const std::uint64_t wanted = kPiecesForEach * Pool::get().seats();
  if ((kernel_.image_.flags & image::kSliceable) == 0 || count_ >= wanted) return 1;
  return std::bit_floor(std::clamp<std::uint32_t>(block_threads() / kThreadsInLeastSlice, 1, wanted / count_));
}

void Grid::run_in_ranges() {
  Pool& pool = Pool::get();
  slices_ = count_slices();
  Dealer::Range left{0, count_ * slices_};
  if (left.size() == 1 || pool.seats() == 1) return Runner(*this).run(0, count_);

  float block_time = kernel_.block_nanoseconds_.load(std::memory_order_relaxed);
  if (block_time * count_ < 2 * kWorthSharing) {
    // Too little to share, if the kernel is as quick as it last was. A first part tells.
    Runner runner(*this);
    const std::uint64_t part = (count_ + 3) / 4;
    const Clock::time_point start = Clock::now();
    runner.run(0, part);
    block_time = nanoseconds_since(start) / part;
    kernel_.block_nanoseconds_.store(block_time, std::memory_order_relaxed);
    if (part == count_) return;
    if (block_time * count_ < 4 * kWorthSharing) return runner.run(part, count_);
    left.begin = part * slices_;
  }

  const float piece_time = block_time / slices_;
  const float time = piece_time * left.size();
  // Well before all workers are needed, all take part: their shares then stay the same from launch to launch.
  const float wanted = std::ceil(time / kWorthSharing);
  const int threads = static_cast<int>(std::min<float>(4 * wanted < pool.seats() ? wanted : pool.seats(), left.size()));
  threads_ = threads;
  Dealer dealer(left, threads, static_cast<std::uint64_t>(kWorthSharing / piece_time));
  dealer_ = &dealer;
  Team team(
      is_worth_waking(time) ? Team::Kind::lasting : Team::Kind::brief, threads,
      [](void* grid, int slot) { static_cast<Grid*>(grid)->take_ranges(slot); }, this);
  pool.share(team);
}

void Grid::take_ranges(int slot) {
  Runner runner(*this);
  const Clock::time_point start = Clock::now();
  std::uint64_t done = 0;
  dealer_->serve([&](Dealer::Range pieces) {
    runner.run_pieces(pieces);
    done += pieces.size();
  });
  if (slot == 0 && done > 0)
    kernel_.block_nanoseconds_.store(nanoseconds_since(start) * slices_ / done, std::memory_order_relaxed);
}

/// Many kernels have a loop that could wait, such as that of a lock, and never do. Once a launch has shown that, each
/// worker gets a share of the blocks, as in other kernels.
void Grid::run_one_by_one() {
  Pool& pool = Pool::get();
  threads_ = static_cast<int>(std::min<std::uint64_t>(count_, std::max(kUsualThreads, pool.seats() * kResidentBlocks)));
  Dealer dealer({0, count_}, kernel_.waits_ == Kernel::Waits::never ? std::min<int>(threads_, pool.seats()) : 1, 0);
  dealer_ = &dealer;
  Team team(
      Team::Kind::waiting, threads_, [](void* grid, int slot) { static_cast<Grid*>(grid)->take_blocks(slot); }, this);
  team_ = &team;
  pool.share(team);
  if (Kernel::Waits unknown = Kernel::Waits::unknown; count_ > 1 && kernel_.waits_ == unknown)
    kernel_.waits_.compare_exchange_strong(unknown, Kernel::Waits::never);
}

void Grid::take_blocks(int slot) {
  Pool& pool = Pool::get();
  Runner runner(*this);
  for (unsigned share = dealer_->claim();;) {
    if (kernel_.waits_ == Kernel::Waits::sometimes) share = 0;
    const std::optional<std::uint64_t> block = dealer_->take_one(share);
    if (!block) break;
    runner.run(*block, *block + 1);
    if (has_faulted()) break;
    // The threads that were added while blocks waited leave again.
    if (slot != 0 && pool.crowded()) return pool.vacate(*team_);
  }
  if (!all_started_ && !all_started_.exchange(true)) pool.close(*team_);
}

/// Blocks that wait for one that cannot start look just like blocks that wait for the host, or that take their work
/// from a counter. So past the limit this only warns: on AMD too, the first kind would wait for ever and the others
/// finish.
void Grid::relieve_stall(Clock::time_point now) {
  if (standing_ < threads_) return;
  const std::uint64_t left = dealer_->left();
  const std::unique_lock lock(stall_mutex_, std::try_to_lock);
  if (!lock || left == 0) return;
  if (std::exchange(stalled_at_, left) != left) stalled_since_ = now;

  const int resident =
      blocks_on_largest_gpu(block_threads(), kernel_.image_.static_shared_bytes + launch_.shared_bytes);
  if (resident > threads_ && now - stalled_since_ > kStall) {
    widened_ = true;
    Pool::get().widen(*team_, resident - threads_.exchange(resident));
  } else if (now - stalled_since_ > 10s && !std::exchange(mentioned_, true)) {
    report(
        "kernel %s has %d blocks that seem to wait, and no more of its %lu can start until one ends. No AMD GPU holds "
        "more at once. If they wait for the others, launch no more blocks than "
        "hipOccupancyMaxActiveBlocksPerMultiprocessor allows.",
        demangle(kernel_.image_.name).c_str(), threads_.load(), count_);
  }
}

void Grid::barrier() {
  std::unique_lock lock(barrier_mutex_);
  const std::uint64_t complete = round_up(++arrivals_, count_);
  if (arrivals_ == complete) barrier_passed_.notify_all();
  barrier_passed_.wait(lock, [&] { return arrivals_ >= complete || has_faulted(); });
}

void Grid::break_barrier() {
  const std::lock_guard lock(barrier_mutex_);
  barrier_passed_.notify_all();
}

Kernel::Kernel(const image::Kernel& kernel, image::Isa isa, std::int64_t variable_offset, std::uint32_t shared_bytes,
               Budget& budget)
    : Function({.max_threads = kernel.max_threads,
                .static_shared_bytes = kernel.static_shared_bytes,
                .max_dynamic_shared_bytes = shared_bytes - std::min(shared_bytes, kernel.static_shared_bytes),
                .private_bytes = kernel.private_bytes,
                .registers = isa == image::kIsaV4 ? 32U : 16U}),
      image_(kernel),
      entry_(best_machine(kernel, image::kIsaV2, isa).run),
      variable_offset_(variable_offset),
      budget_(budget),
      block_nanoseconds_(kUnknownTime) {
  watch_for_faults();
}

int Kernel::occupancy(std::uint32_t threads, std::uint32_t shared_bytes) const {
  const std::uint32_t shared = std::max(1U, image_.static_shared_bytes + shared_bytes);
  const std::uint32_t room = image_.static_shared_bytes + attributes().max_dynamic_shared_bytes;
  return static_cast<int>(std::min<std::uint32_t>({kResidentBlocks, kResidentThreads / threads, room / shared}));
}

void Kernel::run(const Launch& launch) {
  Grid grid(*this, launch);
  may_wait() ? grid.run_one_by_one() : grid.run_in_ranges();
}

}  // namespace rukh::device::cpu
