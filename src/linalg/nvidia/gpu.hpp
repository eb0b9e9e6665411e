// The GPU's primitives, as linalg/primitives.hpp specifies them. They queue kernels on a stream.
#pragma once

#include <functional>

#include "linalg/nvidia/routines.hpp"
#include "linalg/nvidia/side_stream.hpp"
#include "linalg/primitives.hpp"

struct ihipEvent_t;

namespace rukh::linalg {

/// A rocBLAS handle owns one of these for its lifetime.
class Gpu {
 public:
  static constexpr Index kTrsmBlock = 64;
  static constexpr Index kPanelWidth = 32;
  static constexpr std::size_t kScratchBytes = std::size_t{16} << 20;
  static constexpr std::size_t kStagingBytes = std::size_t{16} << 20;

  /// `ordinal` is the current device.
  explicit Gpu(int ordinal);
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu();

  ihipStream_t* stream() const { return queue_.stream; }
  void set_stream(ihipStream_t* stream);

  /// kScratchBytes of device memory apart from the user's workspace, for partial sums. Any primitive may overwrite it.
  /// Ask for it in each call: that orders the call after its last use on another stream.
  void* scratch();
  /// kStagingBytes more, which no primitive touches. Ask for it in each call too.
  void* staging() { return static_cast<std::byte*>(scratch()) + kScratchBytes; }

  /// What `work` queues goes to the side stream, and borrows no scratch memory. It may not call getrf.
  void aside(const std::function<void()>& work);
  /// Later work on either stream waits for the earlier work on both.
  void meet() { side_.meet(queue_.stream); }

  template <class T>
  void copy(VectorsIn<T> x, Vectors<T> y);
  template <class T>
  void gemm(ScalarIn<T> alpha, MatricesIn<T> a, MatricesIn<T> b, ScalarIn<T> beta, Matrices<T> c,
            Fill fill = Fill::full);
  template <class In, class Out, class S>
  bool narrow_gemm(const NarrowProduct<In, Out, S>& product) {
    if (tier_ == gpu::Tier::hopper) gpu::narrow_gemm_on_hopper(queue_, product);
    return tier_ == gpu::Tier::hopper;
  }
  template <class T>
  void swap_rows(Matrices<T> a, Pivots pivots, Index steps, Order order);
  template <class T>
  void trsm_block(Fill fill, Diagonal diagonal, ScalarIn<T> alpha, MatricesIn<T> a, Matrices<T> b);
  template <class T>
  void trsm(Fill fill, Diagonal diagonal, ScalarIn<T> alpha, MatricesIn<T> a, Matrices<T> b);
  template <class T>
  void getrf_panel(Matrices<T> a, Pivots pivots, Infos infos);
  template <class T>
  void getrf(Matrices<T> a, Pivots pivots, Infos infos, Workspace workspace);
  template <class T>
  std::size_t getrf_workspace(Index rows, Index cols, Index count) const;

 private:
  /// Calls work(Routines<tier, T>()) for this device's tier.
  template <class T, class Work>
  void in_tier(Work work);

  gpu::Tier tier_ = gpu::Tier::portable;
  gpu::Queue queue_{};
  gpu::SideStream side_;
  Gpu* lender_ = this;

  void* scratch_ = nullptr;
  enum class LastUse : std::uint8_t { none, this_stream, before_handover } scratch_use_ = LastUse::none;
  ihipEvent_t* handover_ = nullptr;  ///< follows the last use of the scratch memory on an earlier stream
  bool handover_captured_ = false;
};

static_assert(Primitives<Gpu, double>);

}  // namespace rukh::linalg
