// Hopper's LU panel, held in the registers of a cluster of blocks. Panels too tall for that go to the portable
// kernel.
//
// For each column, a block finds its best row and sends it, with its bid, to the shared memory of every block. Each
// then picks the same winner from its own copies, so a step costs one trip between multiprocessors and none to memory.
// The update shifts each row left by one, which makes the current column register 0 and the loop small enough for the
// instruction cache. Finished entries wait in shared memory until the rows' positions are known.
#include "libs/dense/gpu/hopper/instructions.hpp"
#include "libs/dense/gpu/portable/lu_panel.hpp"

namespace rukh::linalg::gpu {
namespace {

/// A thread holds kHeight rows of kWidth entries.
template <class T, int kWidth, int kHeight, bool kClustered>
struct RegisterPanel {
  using Arguments = Factorisation<T>;
  static constexpr int kThreads = 512, kResident = 1;
  static constexpr int kLargestCluster = 16;
  static constexpr int kPacket = Packet<T>::kSize;
  static constexpr int kBurst = kWidth < 8 ? kWidth : 8;  ///< entries that are updated, or skipped, together

  /// In place of its first entry, the row has that entry's reciprocal if the bid is ordinary.
  struct Offer {
    Bid bid;
    Packet<T> row[kWidth / kPacket];

    RUKH_DEVICE T entry(int c) const { return reinterpret_cast<const T*>(row)[c]; }
  };
  struct alignas(16) Words {
    unsigned word[4];
  };
  static constexpr int kOfferPackets = sizeof(Offer) / 16;
  static_assert(kOfferPackets <= 32 && kWidth <= 32);

  /// What is written in a step has two copies, for odd and even steps, if no barrier of the block follows its reads.
  struct Shared {
    Bid bids[2][kThreads / 32];
    Offer offer;
    Offer received[2][kClustered ? kLargestCluster : 1];
    Mailbox mailboxes[2];
  };

  static constexpr int pitch(int threads) { return threads * kHeight + 1; }

  /// Shows the block's best row to the block, or to the cluster, and returns the best of all. `offered` tells the warp
  /// that holds the former.
  static RUKH_DEVICE const Offer& elect(Shared& shared, const T (&rows)[kHeight][kWidth], const Bid& bid, int step,
                                        int live, int warp, bool& offered) {
    const int lane = lane_index(), parity = step % 2;
    const T entry = entry_of(rows, bid.tag, 0), reciprocal = ordinary_reciprocal(entry);
    const bool leads_warp = winner_mask(bid) == 1U << lane;
    if (leads_warp) shared.bids[parity][warp] = bid;
    sync_block();
    offered = winner_mask(lane < thread_count() / 32 ? shared.bids[parity][lane] : Bid{}) == 1U << warp;

    if (offered) {
      if (leads_warp) {
        shared.offer.bid = bid;
#pragma unroll
        for (int r = 0; r < kHeight; ++r) {
          if (kHeight > 1 && bid.tag != r) continue;
#pragma unroll
          for (int c = 0; c < kWidth; c += kPacket) {
            auto packet = Packet<T>::of(&rows[r][c]);
            if (c == 0) packet.elements[0] = is_ordinary<T>(bid.high) ? reciprocal : entry;
            if (c / kBurst * kBurst < live) shared.offer.row[c / kPacket] = packet;
          }
          keep_branch();
        }
      }
      if constexpr (kClustered) {
        sync_warp();
        if (lane < kOfferPackets) {
          Words words;
          __builtin_memcpy(&words, reinterpret_cast<const Words*>(&shared.offer) + lane, sizeof(words));
          void* const place = reinterpret_cast<Words*>(&shared.received[parity][cluster_rank()]) + lane;
          for (int rank = 0; rank < cluster_size(); ++rank) shared.mailboxes[parity].send(rank, place, words.word);
        }
      }
    }
    if constexpr (kClustered) {
      if (thread_index() == 0) shared.mailboxes[parity].expect(cluster_size() * sizeof(Offer));
      shared.mailboxes[parity].await(step / 2);
      return shared.received[parity][winning_lane(lane < cluster_size() ? shared.received[parity][lane].bid : Bid{})];
    } else {
      sync_block();
      return shared.offer;
    }
  }

  static RUKH_DEVICE void run(const Factorisation<T>& job, Index problem) {
    Shared& shared = *static_cast<Shared*>(held_shared_memory());
    T* const finished = reinterpret_cast<T*>(&shared + 1);
    const int threads = thread_count(), warp = warp_index(), rank = kClustered ? cluster_rank() : 0;
    if constexpr (kClustered) {
      if (thread_index() < 2) shared.mailboxes[thread_index()].open();
      arrive_in_cluster();
    }

    const Matrix<T> a = matrix_of(job.a, problem);
    const int cols = a.cols, steps = __builtin_elementwise_min(a.rows, a.cols);
    T rows[kHeight][kWidth];
    int positions[kHeight];
#pragma unroll
    for (int r = 0; r < kHeight; ++r) {
      const int i = (rank * kHeight + r) * threads + thread_index();
      positions[r] = i < a.rows ? i : -1;
      const T* entry = a.data + i;
#pragma unroll
      for (int c = 0; c < kWidth; ++c, entry += a.col_stride) rows[r][c] = i < a.rows && c < cols ? *entry : T(0);
    }
    if constexpr (kClustered) await_cluster();

    Breakdown breakdown;
    int my_pivot = 0;
#pragma unroll 1
    for (int step = 0; step < steps; ++step) {
      const int live = cols - step;
      bool offered = false;
      const Bid bid = best_bid(rows, positions, 0, step, static_cast<bool>(job.pivots));
      const Offer& offer = elect(shared, rows, bid, step, live, warp, offered);
      const int pivot = offer.bid.position;
      const T pivot_entry = entry_of(rows, bid.tag, 0);  // in the thread that holds the pivot row
      T reciprocal = offer.entry(0);
      if (!is_ordinary<T>(offer.bid.high)) [[unlikely]] {
        const Divisor<T> divisor = breakdown.divisor(reciprocal, step);
        reciprocal = divisor.reciprocal;
#pragma unroll
        for (auto& row : rows) row[0] = divisor.scale * row[0];
      }
      if (thread_index() == step) my_pivot = pivot;

      T factors[kHeight];
      T* const column = finished + step * pitch(threads) + thread_index();
#pragma unroll
      for (int r = 0; r < kHeight; ++r) {
        factors[r] = rows[r][0] * reciprocal;
        positions[r] = after_swap(positions[r], step, pivot);
        if (positions[r] >= step) column[r * threads] = positions[r] == step ? pivot_entry : factors[r];
      }
      // Rows that have been pivots are updated too, but nothing reads them again.
#pragma unroll
      for (int begin = 0; begin < kWidth; begin += kBurst) {
        if (begin > 0 && begin >= live) break;
#pragma unroll
        for (int first = begin; first < begin + kBurst; first += kPacket) {
          const Packet<T> u = offer.row[first / kPacket];
#pragma unroll
          for (int c = first > 0 ? first : 1; c < first + kPacket; ++c)
#pragma unroll
            for (int r = 0; r < kHeight; ++r)
              rows[r][c - 1] = multiply_add(-factors[r], u.elements[c - first], rows[r][c]);
        }
      }
      // The warp that holds the pivot row keeps it as a row of U.
      if (!offered) continue;
#pragma unroll
      for (int r = 0; r < kHeight; ++r)
        if (const unsigned holder = ballot(positions[r] == step);
            holder != 0 && lane_index() > 0 && lane_index() < live)
          column[lane_index() * pitch(threads) + r * threads + __builtin_ctz(holder) - lane_index()] =
              offer.entry(lane_index());
    }
    if constexpr (kClustered) arrive_in_cluster();

    // Every block has read its rows by now, since it has bid.
    sync_warp();
#pragma unroll
    for (int r = 0; r < kHeight; ++r) {
      if (positions[r] < 0) continue;
      T* entry = a.data + positions[r];
#pragma unroll 8
      for (int c = 0; c < cols; ++c, entry += a.col_stride)
        *entry = finished[c * pitch(threads) + r * threads + thread_index()];
    }
    if (rank == 0 && job.pivots && thread_index() < steps) job.pivots.set(problem, thread_index(), my_pivot);
    if (rank == 0 && thread_index() == 0) breakdown.report(job, problem);
    if constexpr (kClustered) await_cluster();
  }

  static void queue(Gpu& gpu, const Factorisation<T>& job, int blocks) {
    const int threads = round_up(ceil_div(job.a.rows, blocks * kHeight), 32);
    launch_batch<RegisterPanel>(
        gpu, {blocks, threads, sizeof(Shared) + job.a.cols * pitch(threads) * sizeof(T), blocks}, job.a.count, job);
  }
};

/// The panels of one width. They fill half of a multiprocessor's registers.
template <class T, int kWidth>
struct RegisterPanels {
  static constexpr int kHeight = 256 / (kWidth * sizeof(T));
  using Alone = RegisterPanel<T, kWidth, kHeight, false>;
  using Clustered = RegisterPanel<T, kWidth, kHeight, true>;
  static constexpr Index kBlockRows = kHeight * Alone::kThreads;

  static bool holds(Gpu& gpu, Index rows) {
    return rows <= (gpu.multiprocessors() >= tuning::gpu::kWholeGpuMultiprocessors ? 16 : 8) * kBlockRows;
  }

  static void queue(Gpu& gpu, const Factorisation<T>& job) {
    using namespace tuning::gpu;
    const Index rows = job.a.rows, count = job.a.count;
    if (rows <= kBlockRows && (rows <= kLonePanelRows || count > kClusteredPanelBatch))
      return Alone::queue(gpu, job, 1);
    const Index spread = std::min({ceil_div(rows, kSpreadRows), kSpreadBlocks, kSpreadMultiprocessors / count});
    Clustered::queue(gpu, job, std::max({ceil_div(rows, kBlockRows), spread, Index{2}}));
  }
};

/// The widest kernel that holds so many rows.
template <class T>
struct Panels<Tier::hopper, T> {
  template <int kWidth = tuning::gpu::kWidestRegisterPanel<T>>
  static PanelKernel<T> choose(Gpu& gpu, Index rows) {
    if (RegisterPanels<T, kWidth>::holds(gpu, rows)) return {kWidth, RegisterPanels<T, kWidth>::queue};
    if constexpr (kWidth > tuning::gpu::kNarrowestRegisterPanel<T>)
      return choose<kWidth / 2>(gpu, rows);
    else
      return streamed_panel<Tier::hopper, T>(rows);
  }
};

}  // namespace

RUKH_PROVIDE(panel_width);
RUKH_PROVIDE(factor_panel);

}  // namespace rukh::linalg::gpu
