// QR, or the reduction to bidiagonal form, of a matrix that fits in the shared memory of one block, or of all.
//
// Each block holds a run of rows. So a reflector from the right needs no exchange, and one from the left needs a sum
// over the blocks for its norm, and another for its products. Each update waits for the pass of the next product.
#pragma once

#include <bit>

#include "libs/dense/gpu/portable/householder.hpp"
#include "libs/dense/gpu/portable/letter.hpp"

namespace rukh::linalg::gpu {
namespace {

template <class T, bool kBothSides>
class ChipReflections {
 public:
  struct Arguments {
    Reflections<T> job;
    int blocks, height;
    std::byte* mail;
  };
  static constexpr int kThreads = BlockSums::kMostThreads, kResident = 1;

  /// Of a block's shared memory, after its sums.
  static constexpr Index elements(Index height, Index cols, Index blocks) {
    return 2 + 2 * height + (3 + (height | 1)) * cols + blocks;
  }
  static constexpr Index mail_bytes(Index cols, Index blocks) {
    return (2 * blocks + 1 + (2 + blocks) * cols) * sizeof(Letter<T>);
  }

  static RUKH_DEVICE void run(const Arguments& arguments, Index problem) {
    ChipReflections(arguments, problem).reduce(arguments.job, problem);
  }

 private:
  using R = Real<T>;

  RUKH_DEVICE ChipReflections(const Arguments& p, Index problem)
      : n_(p.job.as.cols),
        blocks_(p.blocks),
        top_(block_index() * p.height),
        rows_(at_most(p.height, p.job.as.rows - top_)),
        pitch_(p.height | 1),
        mail_(reinterpret_cast<Letter<T>*>(p.mail + problem * mail_bytes(n_, blocks_))),
        memory_(static_cast<char*>(held_shared_memory())),
        sums_(memory_),
        heads_(reinterpret_cast<T*>(memory_ + BlockSums::kBytes)),
        v_(heads_ + 2),
        x_(v_ + p.height),
        f_(x_ + p.height),
        u_(f_ + n_),
        gathered_(u_ + n_),
        held_(gathered_ + n_ + blocks_) {}

  RUKH_DEVICE T& entry(int i, int k) const { return cell(held_, k * pitch_ + i); }

  // The mail: two rounds of terms of a sum, the head of a column, a row, the totals of the products, and their parts.
  RUKH_DEVICE Letter<T>& head_letter() const { return mail_[2 * blocks_]; }
  RUKH_DEVICE Letter<T>& row_letter(int k) const { return mail_[2 * blocks_ + 1 + k]; }
  RUKH_DEVICE Letter<T>& total_letter(int k) const { return row_letter(n_ + k); }
  RUKH_DEVICE Letter<T>* part_letters(int k) const { return &row_letter(2 * n_ + k * blocks_); }

  /// The sum of a term from each thread of all blocks. With a `round`, the column's head arrives too.
  template <class Sum>
  RUKH_DEVICE Sum sum_of_all(Sum term, int round = 0) {
    term = sums_(term, rows_);
    if (blocks_ == 1) return term;
    auto* const letters = reinterpret_cast<Letter<Sum>*>(mail_ + ++sums_made_ % 2 * blocks_);
    if (thread_index() == 0) letters[block_index()].send(term, sums_made_);
    if (round > 0 && thread_index() == thread_count() - 1) heads_[0] = head_letter().receive(round);
    return sums_(thread_index() < blocks_ ? letters[thread_index()].receive(sums_made_) : Sum{}, blocks_);
  }

  /// Takes note of an element of column j, and returns its share of the tail's squares.
  RUKH_DEVICE R offer(int j, int i, T x) {
    if (top_ + i == j && blocks_ == 1) heads_[0] = x;
    if (top_ + i == j && blocks_ > 1) head_letter().send(x, j + 1);
    return top_ + i > j ? square(x) : 0;
  }

  struct Run {
    int first, end, stride;
  };

  /// For each of the `lines`, subtracts along[e] amounts[line] from its element e, and calls finish(line, the sum of
  /// conj(weights[e]) times those elements).
  template <class Finish>
  RUKH_DEVICE void pass(Run lines, Run elements, const T* along, const T* amounts, const T* weights, Finish finish) {
    struct Term {
      T entry, along, weight;
    };
    const int shift = std::clamp(std::min(ceil_log2(thread_count()) - ceil_log2(lines.end - lines.first),
                                          ceil_log2(elements.end - elements.first) - 2),
                                 0, 5);
    const int lanes = 1 << shift, lane = lane_index() & (lanes - 1);
#pragma unroll 1
    for (int first = lines.first + (warp_index() * 32 >> shift); first < lines.end; first += thread_count() >> shift) {
      const int line = first + (lane_index() >> shift);
      const bool present = line < lines.end;
      T* const start = held_ + line * lines.stride;
      const T amount = present ? -cell(amounts, line) : T(0);
      T sum = 0;
      in_bursts<4>(
          elements.first + lane, present ? elements.end : 0, lanes,
          [&](int e) { return Term{cell(start, e * elements.stride), cell(along, e), cell(weights, e)}; },
          [&](int e, const Term& term) {
            const T updated = multiply_add(term.along, amount, term.entry);
            cell(start, e * elements.stride) = updated;
            sum = multiply_add(conj(term.weight), updated, sum);
          });
      sum = group_sum(sum, lanes);
      if (present && lane == 0) finish(line, sum);
    }
    sync_block();
  }

  /// Each block adds up the parts of some of the products after column j, and sends their totals to all.
  RUKH_DEVICE void add_parts(int j) {
    constexpr int kLanes = 8;
    const int share = (n_ - j - 2 + blocks_) / blocks_, first = j + 1 + block_index() * share;
    const int count = at_most(share, n_ - first);
    for_my_share(0, count * blocks_, [&](int e) { cell(gathered_, e) = part_letters(first)[e].receive(j + 1); });
    sync_block();
#pragma unroll 1
    for (int start = warp_index() * 32 / kLanes; start < count; start += thread_count() / kLanes) {
      const int k = start + lane_index() / kLanes;
      T sum = 0;
#pragma unroll 4
      for (int b = lane_index() % kLanes; b < (k < count ? blocks_ : 0); b += kLanes)
        sum += cell(gathered_, k * blocks_ + b);
      sum = group_sum(sum, kLanes);
      if (k < count && lane_index() % kLanes == 0) total_letter(first + k).send(sum, j + 1);
    }
  }

  /// Reflects row j from the right, where u holds it. Leaves the conjugate of the vector in u, and tau A u in x.
  RUKH_DEVICE Householder<T> reflect_row(int j, R squares) {
    const int own = j - top_, width = n_ - j - 1;
    squares = sums_(squares, width);
    const auto g = Householder<T>::of(conj(heads_[1]), squares, [&](auto term) __attribute__((always_inline)) {
      decltype(term(T())) sum = {};
      for_my_share(j + 2, n_, [&](int k) { sum = sum + term(cell(u_, k)); });
      return sums_(sum, width);
    });
    for_my_share(j + 1, n_, [&](int k) {
      const T element = k == j + 1 ? T(1) : conj(g.element(conj(cell(u_, k))));
      cell(u_, k) = element;
      if (own >= 0 && own < rows_) entry(own, k) = element;
    });
    sync_block();
    pass({at_most(rows_, own + 1), rows_, 1}, {j + 1, n_, pitch_}, f_, v_, u_,
         [&](int i, T sum) { cell(x_, i) = g.tau * sum; });
    return g;
  }

  RUKH_DEVICE void reduce(const Reflections<T>& job, Index problem) {
    const Matrix<T> a = matrix_of(job.as, problem).block(top_, 0, rows_, n_);
    const auto for_my_entries = [&](auto visit) {
      for_my_share(0, rows_ * n_, [&](int e) { visit(entry(e % rows_, e / rows_), a(e % rows_, e / rows_)); });
    };
    for_my_entries([](T& held, T& stored) { fetch_element(&held, &stored, true); });
    for_my_share(0, n_, [&](int k) { cell(u_, k) = T(0); });
    for_my_share(0, rows_, [&](int i) { cell(x_, i) = T(0); });
    await_all_fetches();
    sync_block();

    const bool stores = block_index() == 0 && thread_index() == 0;
#pragma unroll 1
    for (int j = 0; j < job.left_taus.size; ++j) {
      // A still lacks the update by x and u.
      const int own = j - top_, first = at_most(rows_, own);
      const bool has_row = own >= 0 && own < rows_;
      R squares = 0;
      for_my_share(first, rows_, [&](int i) { squares += offer(j, i, entry(i, j) -= cell(x_, i) * cell(u_, j)); });
      squares = sum_of_all(squares, j + 1);
      const auto h = Householder<T>::of(heads_[0], squares, [&](auto term) __attribute__((always_inline)) {
        decltype(term(T())) sum = {};
        for_my_share(at_most(rows_, own + 1), rows_, [&](int i) { sum = sum + term(entry(i, j)); });
        return sum_of_all(sum);
      });
      for_my_share(first, rows_, [&](int i) {
        const T element = i == own ? T(1) : h.element(entry(i, j));
        cell(v_, i) = element, entry(i, j) = i == own ? h.beta : element;
      });
      if (stores) job.left_taus[problem][j] = h.tau;
      if (kBothSides && stores) job.ds[problem][j] = h.beta, job.right_taus[problem][j] = T(0);
      sync_block();
      if (j + 1 == n_) break;

      pass({j + 1, n_, pitch_}, {first, rows_, 1}, x_, u_, v_, [&](int k, T sum) {
        if (blocks_ == 1)
          cell(f_, k) = conj(h.tau) * sum;
        else
          part_letters(k)[block_index()].send(conj(h.tau) * sum, j + 1);
      });
      if (blocks_ > 1) {
        if (kBothSides && has_row) for_my_share(j + 1, n_, [&](int k) { row_letter(k).send(entry(own, k), j + 1); });
        add_parts(j);
      }
      squares = 0;
      for_my_share(j + 1, n_, [&](int k) {
        T row = has_row ? entry(own, k) : T(0), amount = cell(f_, k);
        if (blocks_ > 1) total_letter(k).receive(amount, kBothSides ? row_letter(k) : total_letter(k), row, j + 1);
        if (blocks_ > 1) cell(f_, k) = amount;
        if (!kBothSides && has_row) entry(own, k) -= amount;
        if (!kBothSides) return;
        cell(u_, k) = row -= amount;
        if (k == j + 1) heads_[1] = row;
        squares += k > j + 1 ? square(row) : 0;
      });
      if constexpr (kBothSides) {
        const Householder<T> g = reflect_row(j, squares);
        if (stores) job.es[problem][j] = g.beta, job.right_taus[problem][j] = g.tau;
      } else {
        if (blocks_ > 1) sync_block();
        std::swap(v_, x_), std::swap(f_, u_);
      }
    }
    sync_block();
    for_my_entries([](T& held, T& stored) { stored = held; });
  }

  int n_, blocks_, top_, rows_, pitch_;
  unsigned sums_made_ = 0;
  Letter<T>* mail_;
  char* memory_;
  BlockSums sums_;
  T *heads_, *v_, *x_, *f_, *u_, *gathered_, *held_;
};

template <Tier tier, class T, bool kBothSides>
bool reflect_on_chip(Gpu& gpu, const Reflections<T>& job, bool only_asks) {
  using namespace tuning::gpu;
  using Kernel = ChipReflections<T, kBothSides>;
  const Index m = job.as.rows, n = job.as.cols, count = job.as.count, resident = resident_blocks<tier>(gpu);
  const Index room = (kChipElements<tier, T> - Kernel::elements(0, n, resident)) / (n + 2);
  if (room * resident < m || Kernel::mail_bytes(n, resident) > Index{Gpu::kScratchBytes}) return false;
  if (only_asks) return true;

  const Index bytes = m * n * sizeof(T), spread = bytes <= kLoneReflectionsBytes ? 1 : bytes / kSpreadReflectionsBytes;
  const Index height = ceil_div(m, std::max(ceil_div(m, room), std::min(spread, resident / count)));
  const Index blocks = ceil_div(m, height), wanted = height * n / (count > kManyTeams ? 16 : kChipTermsPerLane);
  const int threads =
      blocks > 1 ? Kernel::kThreads : std::bit_ceil<unsigned>(std::clamp<Index>(wanted, 32, Kernel::kThreads));
  const std::size_t shared_bytes = BlockSums::kBytes + Kernel::elements(height, n, blocks) * sizeof(T);
  launch_with_mail<Kernel, tier>(gpu, {blocks, threads, shared_bytes}, count, Kernel::mail_bytes(n, blocks),
                                 [&](Index first, std::byte* mail) -> Kernel::Arguments {
                                   return {job.from(first), static_cast<int>(blocks), static_cast<int>(height), mail};
                                 });
  return true;
}

}  // namespace

template <Tier tier, class T>
bool TierKernels<tier, T>::reflect(Gpu& gpu, const Reflections<T>& job, bool only_asks) {
  return (job.ds.size > 0 ? reflect_on_chip<tier, T, true> : reflect_on_chip<tier, T, false>)(gpu, job, only_asks);
}

}  // namespace rukh::linalg::gpu
