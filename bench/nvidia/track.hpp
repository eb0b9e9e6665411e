// Runs one race: the contenders take turns on the same operands, each timed by its own runtime's events, and keep their
// best time. Every contender's result is checked on the host, and Rukh's must have the same bits in its first and last
// runs.
#pragma once

#include <fmt/format.h>
#include <regex.h>

#include <array>
#include <cmath>
#include <cstring>
#include <functional>
#include <string_view>

#include "libraries.hpp"
#include "operands.hpp"

namespace rukh::bench {

inline constexpr int kRounds = 7;

struct Contender {
  std::string name;
  std::function<void()> run;
};

/// One comparison. Rukh is the first contender.
struct Race {
  double flops;
  std::function<void()> reset;
  std::vector<Contender> contenders;
  /// The result's error, in units of what rounding may cause. It also adds what it reads to a hash.
  std::function<double(std::size_t& hash)> error;
};

template <class T>
std::vector<T> hashed(std::vector<T> values, std::size_t& hash) {
  hash = 31 * hash + std::hash<std::string_view>()({reinterpret_cast<char*>(values.data()), values.size() * sizeof(T)});
  return values;
}

/// The greater of two errors, or NaN.
inline double worse(double a, double b) { return std::isnan(a) || a > b ? a : b; }

template <class T>
constexpr double kEpsilon = std::numeric_limits<typename Element<T>::Real>::epsilon();
template <class T>
constexpr double kFlopsPerProduct = std::is_class_v<T> ? 8 : 2;

inline Index random_below(Index limit) { return static_cast<Index>((uniform() + 1) / 2 * limit) % limit; }

/// cuBLAS numbers N, T and C from 0, and rocBLAS from rocblas_operation_none.
inline int cublas_operation(char letter) { return static_cast<int>(std::string_view("NTC").find(letter)); }
inline rocblas_operation operation(char letter) {
  return rocblas_operation(rocblas_operation_none + cublas_operation(letter));
}

template <class T>
Exact entry(const RandomMatrices<T>& a, char operation, Index i, Index j, Index problem = 0) {
  return operation == 'N' ? a(i, j, problem) : operation == 'T' ? a(j, i, problem) : std::conj(a(j, i, problem));
}

class Track {
 public:
  explicit Track(const char* filter) {
    if (regcomp(&filter_, filter, REG_EXTENDED | REG_NOSUB) != 0)
      throw std::runtime_error(fmt::format("{} is no regular expression", filter));
    hipDeviceProp_t device;
    require(hipGetDeviceProperties(&device, 0));
    require(rocblas_create_handle(&rocblas_));
    require(cublasCreate_v2(&cublas_));
    for (void*& solver : cusolver_) {
      void* stream = nullptr;  // a blocking stream, so the events in the default stream bracket its work
      require(cudaStreamCreate(&stream));
      require(cusolverDnCreate(&solver));
      require(cusolverDnSetStream(solver, stream));
    }
    for (hipEvent_t& event : hip_events_) require(hipEventCreate(&event));
    for (void*& event : cuda_events_) require(cudaEventCreate(&event));
    fmt::print("{}\n\n| case | Rukh, ms | TFLOP/s | best peer | its ms | ratio |\n|---|--:|--:|---|--:|--:|\n",
               device.name);
  }

  double geometric_mean() const { return std::exp(log_ratios_ / races_); }

 protected:
  /// Whether the case of this name is wanted.
  bool begin(const std::string& name) {
    name_ = name;
    return regexec(&filter_, name.c_str(), 0, nullptr, 0) == 0;
  }

  void time(const Race& race) {
    constexpr double kTolerance = 4;
    std::vector<float> best(race.contenders.size(), HUGE_VALF);
    std::size_t first_hash = 0;
    for (int round = 0; round < kRounds; ++round) {
      for (std::size_t i = 0; i < best.size(); ++i) {
        race.reset();
        best[i] = std::min(best[i], milliseconds(race.contenders[i], i == 0));
        if (round > 0 && (i > 0 || round < kRounds - 1)) continue;
        std::size_t hash = 0;
        if (const double error = race.error(hash); !(error <= kTolerance))
          throw std::runtime_error(fmt::format("{}: {} is off by {} roundings", name_, race.contenders[i].name, error));
        if (i == 0 && round == 0) first_hash = hash;
        if (i == 0 && hash != first_hash) throw std::runtime_error(name_ + ": the bits changed between runs");
      }
    }
    const auto peer = std::min_element(best.begin() + 1, best.end());
    const std::string rate = race.flops > 0 ? fmt::format("{:.1f}", race.flops / best[0] / 1e9) : "";
    fmt::print("| {} | {:#.3g} | {} | {} | {:#.3g} | {:.2f} |\n", name_, best[0], rate,
               race.contenders[peer - best.begin()].name, *peer, *peer / best[0]);
    std::fflush(stdout);
    log_ratios_ += std::log(*peer / best[0]);
    ++races_;
  }

  rocblas_handle rocblas_ = nullptr;
  void* cublas_ = nullptr;
  std::array<void*, 8> cusolver_{};

 private:
  float milliseconds(const Contender& contender, bool ours) {
    float elapsed = 0;
    require(hipDeviceSynchronize());
    if (ours) {
      require(hipEventRecord(hip_events_[0], nullptr));
      contender.run();
      require(hipEventRecord(hip_events_[1], nullptr));
      require(hipDeviceSynchronize());
      require(hipEventElapsedTime(&elapsed, hip_events_[0], hip_events_[1]));
    } else {
      require(cudaEventRecord(cuda_events_[0], nullptr));
      contender.run();
      require(cudaEventRecord(cuda_events_[1], nullptr));
      require(cudaDeviceSynchronize());
      require(cudaEventElapsedTime(&elapsed, cuda_events_[0], cuda_events_[1]));
    }
    return elapsed;
  }

  regex_t filter_{};
  std::string name_;
  std::array<hipEvent_t, 2> hip_events_{};
  std::array<void*, 2> cuda_events_{};
  double log_ratios_ = 0;
  int races_ = 0;
};

}  // namespace rukh::bench
