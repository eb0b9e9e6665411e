// The reduction to tridiagonal form of a matrix that fits in the shared memory of one block, or of all.
//
// The blocks hold whole columns, both triangles, which are dealt out in turn. So an element of y = A v is a sum down
// one column, and a step costs one exchange: each block sends its elements of y, and one sends the next column. From
// those every block makes w and the next reflector for itself. The update by v and w waits for the next step's pass.
#pragma once

#include <bit>

#include "libs/dense/gpu/portable/householder.hpp"
#include "libs/dense/gpu/portable/letter.hpp"
#include "libs/dense/lapack/steps/condense_small.hpp"

namespace rukh::linalg::gpu {
namespace {

template <class T>
class ChipTridiagonal {
 public:
  struct Arguments {
    Matrices<T> as;
    Vectors<Real<T>> es;
    Vectors<T> taus;
    int blocks, lanes, pitch;  ///< `lanes` share a column
    Letter<T>* mail;           ///< for odd and even steps, y and the next column
  };
  static constexpr int kThreads = BlockSums::kMostThreads, kResident = 1;
  static constexpr int kVectors = 4;

  static RUKH_DEVICE void run(const Arguments& arguments, Index problem) {
    ChipTridiagonal(arguments, problem).reduce(arguments.es[problem], arguments.taus[problem]);
  }

 private:
  using R = Real<T>;

  RUKH_DEVICE ChipTridiagonal(const Arguments& p, Index problem)
      : a_(matrix_of(p.as, problem)),
        n_(a_.rows),
        blocks_(p.blocks),
        lanes_(p.lanes),
        pitch_(p.pitch),
        block_(block_index()),
        held_((n_ - block_ + blocks_ - 1) / blocks_),
        mail_(p.mail + problem * 4 * n_),
        memory_(static_cast<char*>(held_shared_memory())),
        sums_(memory_),
        head_(reinterpret_cast<T*>(memory_ + BlockSums::kBytes)),
        v_(head_ + 1),
        old_v_(v_ + n_),
        w_(old_v_ + n_),
        y_(w_ + n_),
        columns_(y_ + n_) {}

  /// x conj(w) + y conj(v), for an element's row and column. Its mirror image gets exactly the conjugate: an error that
  /// broke the symmetry would never cancel, and would cost a graded matrix its small values.
  static RUKH_DEVICE T mirrored(T x, T y, T v, T w) {
    const auto pair = [](R a, R b, R c, R d) { return multiply_add(a, b, multiply_add(c, d, R(0))); };
    if constexpr (kIsComplex<T>)
      return {pair(x.re, w.re, x.im, w.im) + pair(y.re, v.re, y.im, v.im),
              pair(x.im, w.re, y.im, v.re) - pair(v.im, y.re, w.im, x.re)};
    else
      return multiply_add(x, w, R(0)) + multiply_add(y, v, R(0));
  }

  RUKH_DEVICE T element(int i, int k) const {
    const T stored = i >= k ? a_(i, k) : a_(k, i);
    return i == k ? real(stored) : i > k ? stored : conj(stored);
  }

  /// Puts an element of column j in v, and returns its share of the tail's squares.
  RUKH_DEVICE R offer(int j, int i, T x) {
    cell(v_, i) = x;
    if (i == j + 1) *head_ = x;
    return i > j + 1 ? square(x) : 0;
  }

  /// Brings the block's columns after j up to date, from the `first` on, and multiplies them by v.
  RUKH_DEVICE void pass(int j, int first, T tau, Letter<T>* mail) {
    struct Row {
      T entry, old_v, w, v;
    };
    const int shift = __builtin_ctz(lanes_), lane = lane_index() & (lanes_ - 1);
#pragma unroll 1
    for (first += warp_index() * 32 >> shift; first < held_; first += thread_count() >> shift) {
      const int c = first + (lane_index() >> shift), k = c < held_ ? c * blocks_ + block_ : 0;
      T* const column = columns_ + c * pitch_;
      const T own_v = cell(old_v_, k), own_w = cell(w_, k);
      T sum = 0;
      in_bursts<4>(
          j + 1 + lane, c < held_ ? n_ : 0, lanes_,
          [&](int i) { return Row{cell(column, i), cell(old_v_, i), cell(w_, i), cell(v_, i)}; },
          [&](int i, const Row& row) {
            const T entry = row.entry - mirrored(row.old_v, row.w, own_v, own_w);
            cell(column, i) = entry;
            sum = multiply_add(conj(entry), row.v, sum);
          });
      sum = tau * group_sum(sum, lanes_);
      if (lane != 0 || c >= held_) continue;
      if (blocks_ == 1)
        cell(y_, k) = sum;
      else
        mail[k].send(sum, j + 1);
    }
  }

  RUKH_DEVICE void reduce(Vector<R> es, Vector<T> taus) {
    R squares = 0;
    for_my_share(0, n_, [&](int i) {
      squares += offer(0, i, element(i, 0));
      cell(old_v_, i) = cell(w_, i) = T(0);
    });
    const auto place = [&](int e) { return std::pair(e % n_, e / n_); };
    in_bursts<4>(
        thread_index(), held_ * n_, thread_count(),
        [&](int e) { return element(place(e).first, place(e).second * blocks_ + block_); },
        [&](int e, T x) { cell(columns_, place(e).second * pitch_ + place(e).first) = x; });

    // The block that stays to the end stores the results.
    const bool stores = (n_ - 1) % blocks_ == block_;
    int first = 0, owner = 0;  // the first of its columns that is not yet reduced, and whose column j is
#pragma unroll 1
    for (int j = 0;; ++j) {
      const int m = n_ - j - 1;
      squares = sums_(squares, m + 1);
      const R diagonal = real(cell(v_, j));
      if (m == 0) {
        if (thread_index() == 0) a_(j, j) = diagonal;
        return;
      }
      first += owner == block_, owner = owner + 1 == blocks_ ? 0 : owner + 1;

      const auto h = Householder<T>::of(*head_, squares, [&](auto term) __attribute__((always_inline)) {
        decltype(term(T())) own = {};
        for_my_share(j + 2, n_, [&](int i) { own = own + term(cell(v_, i)); });
        return sums_(own, m - 1);
      });
      for_my_share(j + 1, n_, [&](int i) { cell(v_, i) = i == j + 1 ? T(1) : h.element(cell(v_, i)); });
      sync_block();
      Letter<T>* const mail = mail_ + j % 2 * 2 * n_;
      pass(j, first, h.tau, mail);
      sync_block();

      const T* const next = columns_ + first * pitch_;
      if (blocks_ > 1 && owner == block_)
        for_my_share(j + 1, n_, [&](int i) { mail[n_ + i].send(cell(next, i), j + 1); });
      // The others would not wait for a block that has no more to send before they reuse these letters.
      if (owner == block_ && first + 1 == held_ && !stores) return;
      T product = 0;
      for_my_share(j + 1, n_, [&](int i) {
        T y, x;
        if (blocks_ == 1)
          y = cell(y_, i), x = cell(next, i);
        else
          mail[i].receive(y, mail[n_ + i], x, j + 1), cell(y_, i) = y;
        cell(old_v_, i) = x;
        product = multiply_add(conj(y), cell(v_, i), product);
      });

      // Every block has now sent something, and so has read its columns of A.
      const T alpha = T(-0.5) * h.tau * sums_(product, m), first_w = cell(y_, j + 1) + alpha;
      std::swap(v_, old_v_);
      squares = 0;
      for_my_share(j + 1, n_, [&](int i) {
        const T v = cell(old_v_, i), w = i == j + 1 ? first_w : multiply_add(alpha, v, cell(y_, i));
        cell(w_, i) = w;
        squares += offer(j + 1, i, cell(v_, i) - mirrored(v, w, T(1), first_w));
        if (stores) a_(i, j) = v;
      });
      if (stores && thread_index() == 0) a_(j, j) = diagonal, es[j] = h.beta, taus[j] = h.tau;
    }
  }

  Matrix<T> a_;
  int n_, blocks_, lanes_, pitch_, block_, held_;
  Letter<T>* mail_;
  char* memory_;
  BlockSums sums_;
  T *head_, *v_, *old_v_, *w_, *y_, *columns_;
};

}  // namespace

template <Tier tier, class T>
bool TierKernels<tier, T>::tridiagonalise(Gpu& gpu, const TridiagonalRest<T>& step, bool only_asks) {
  using namespace tuning::gpu;
  using Kernel = ChipTridiagonal<T>;
  constexpr Index kBanks = 128 / sizeof(T);
  const Index n = step.as.rows, count = step.as.count, resident = resident_blocks<tier>(gpu);
  const Index room = (kChipElements<tier, T> - Kernel::kVectors * n) / (n + kBanks - 1);
  if (room * resident < n) return false;
  if (only_asks) return true;

  const Index least = ceil_div(n, room);
  const bool is_alone = least == 1 && n * n * Index{sizeof(T)} <= kLoneTridiagonalBytes;
  const Index blocks = is_alone ? 1 : std::max(least, std::min(n / kTridiagonalColumns, resident / count));
  const Index held = ceil_div(n, blocks), most = count > kManyTeams && n <= 64 ? 128 : Kernel::kThreads;
  const int lanes = std::bit_floor<unsigned>(std::clamp<Index>(std::min(most / held, n / kChipTermsPerLane), 1, 32));
  // Neighbouring groups of lanes read from different banks.
  const int pitch = lanes < kBanks ? n + ((lanes - n) & (kBanks - 1)) : n;
  const int threads = round_up(std::min(std::max(held * lanes, n), most), 32);
  const std::size_t bytes = BlockSums::kBytes + (1 + Kernel::kVectors * n + held * pitch) * sizeof(T);
  launch_with_mail<Kernel, tier>(gpu, {blocks, threads, bytes}, count, 4 * n * sizeof(Letter<T>),
                                 [&](Index first, void* mail) -> Kernel::Arguments {
                                   return {step.as.problems(first, count - first),
                                           step.es.problems(first, count - first),
                                           step.taus.problems(first, count - first),
                                           static_cast<int>(blocks),
                                           lanes,
                                           pitch,
                                           static_cast<Letter<T>*>(mail)};
                                 });
  return true;
}

}  // namespace rukh::linalg::gpu
