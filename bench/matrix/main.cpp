// The matrix suite: a tiled gemm that is written with AMD's matrix instructions. On the CPU it runs beside rocBLAS's
// sgemm, and on NVIDIA beside nvcc's build of the same tiling.
#include <rocblas/rocblas.h>

#include <numeric>
#include <random>

#include "harness/clock.hpp"
#include "harness/process.hpp"
#include "harness/suite.hpp"
#include "matrix/gemm.hpp"

namespace rukh::bench {
namespace {

constexpr const char *kMfma = "hgemm by MFMA", *kWmma = "hgemm by WMMA";

std::shared_ptr<void> on_device(std::size_t bytes, const void* contents = nullptr) {
  void* memory = nullptr;
  require(hipMalloc(&memory, bytes));
  if (contents != nullptr) require(hipMemcpy(memory, contents, bytes, hipMemcpyHostToDevice));
  return {memory, hipFree};
}

/// Small integers, so that every sum is exact. A is followed by B.
struct Operands {
  explicit Operands(int order) : order(order) {
    std::minstd_rand random;
    std::ranges::generate(items, [&] { return static_cast<float>(random() % 9) - 4; });
    halves = on_device(items.size() * sizeof(_Float16), std::vector<_Float16>(items.begin(), items.end()).data());
    floats = on_device(items.size() * sizeof(float), items.data());
  }

  float* c() const { return static_cast<float*>(result.get()); }

  /// Compares one item in each row, and so in each column.
  bool is_right() const {
    std::vector<float> got(size);
    require(hipMemcpy(got.data(), c(), size * sizeof(float), hipMemcpyDeviceToHost));
    for (int row = 0; row < order; ++row) {
      const int column = (row * 37 + 5) % order;
      const float* a = &items[row * order];
      if (got[row * order + column] != std::inner_product(a, a + order, &items[size + column * order], 0.0F))
        return false;
    }
    return true;
  }

  int order;
  std::size_t size = static_cast<std::size_t>(order) * order;
  std::vector<float> items = std::vector<float>(2 * size);
  std::shared_ptr<void> halves, floats, result = on_device(size * sizeof(float));
};

void sgemm(const Operands& in) {
  static rocblas_handle handle = nullptr;
  if (handle == nullptr) rocblas_create_handle(&handle);
  const float one = 1, zero = 0;
  const auto* a = static_cast<const float*>(in.floats.get());
  rocblas_sgemm(handle, rocblas_operation_transpose, rocblas_operation_none, in.order, in.order, in.order, &one,
                a + in.size, in.order, a, in.order, &zero, in.c(), in.order);
}

std::vector<Listing> list(const Options&) { return {{"matrix", kMfma}, {"matrix", kWmma}}; }

Race prepare(const std::string& name, const Options& options) {
  const auto in = std::make_shared<const Operands>(options.quick ? 1024 : 2048);
  Race race{{.rounds = 5, .pause = 5e-3, .runs = 3, .span = 0.1}, {}, Work::flops(2.0 * in->size * in->order)};
  const auto add = [&](const char* label, const auto& enqueue, const auto& wait) {
    const auto run = [=, count = options.gpu ? 20 : 1] { return time_queued(count, enqueue, wait); };
    const auto check = [=] {
      require(hipMemset(in->c(), 0xff, in->size * sizeof(float)));
      wait_for_device();
      run();
      return in->is_right();
    };
    race.contenders.push_back({label, run, check});
  };
  const auto tiled = [=](Gemm* gemm) {
    return [=] { gemm(in->halves.get(), static_cast<_Float16*>(in->halves.get()) + in->size, in->c(), in->order); };
  };
  add("Rukh", tiled(name == kMfma ? gemm_by_mfma : gemm_by_wmma), wait_for_device);
  if (!options.gpu && options.wants("sgemm")) add("sgemm", [=] { sgemm(*in); }, wait_for_device);
  if (options.gpu && options.wants("CUDA")) {
    // Both use the GPU's primary context, so the peer can use these arrays.
    const Library peer(this_program().replace_filename("libcuda_gemm.so"));
    add("CUDA", tiled(reinterpret_cast<Gemm*>(peer["gemm_by_cuda"])), [wait = peer["wait_for_cuda"]] { call(wait); });
  }
  return race;
}

}  // namespace
}  // namespace rukh::bench

int main(int argc, char** argv) {
  using namespace rukh::bench;
  return run_suite(argc, argv,
                   {.description = "Times a tiled gemm of halves that uses matrix instructions, beside rocBLAS's sgemm "
                                   "or, under RUKH_DEVICE=nvidia, beside the same tiling with nvcuda::wmma.",
                    .list = list,
                    .prepare = prepare,
                    .peers = {"sgemm", "CUDA"},
                    .has_kernels = true});
}
