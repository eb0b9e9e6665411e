// The idiom suite: everyday kernels on one CPU thread, beside plain loops that are compiled for this processor.
#include <cmath>
#include <cstdlib>
#include <cstring>

#include "harness/clock.hpp"
#include "harness/suite.hpp"
#include "idioms/idiom.hpp"

namespace rukh::bench {
namespace {

/// The size of each array. Three of the first fit in the second-level cache, and one of the second in no cache.
constexpr std::size_t kCachedBytes = 96 << 10, kUncachedBytes = 64 << 20;
/// In one timing. The first may find its arrays in the cache of another core than the worker's.
constexpr int kCachedLaunches = 50;
constexpr std::string_view kLarge = ", large";
constexpr const char* kPeer = "loop";

std::shared_ptr<void> allocate(std::size_t bytes) {
  void* memory = nullptr;
  require(hipMallocManaged(&memory, bytes));
  return {memory, hipFree};
}

struct Operands {
  Operands(const Idiom& idiom, std::size_t bytes) : idiom(idiom), bytes(bytes) {
    idiom.fill(a.get(), bytes, 0);
    idiom.fill(b.get(), bytes, 12345);
    idiom.fill(expected.get(), bytes, 1);
    idiom.loop({a.get(), b.get(), expected.get()}, sizes);
  }

  double time(const Idiom::Run& run, int count) const {
    return time_queued(count, [&] { run({a.get(), b.get(), out.get()}, sizes); }, wait_for_device);
  }

  bool is_right(const Idiom::Run& run) const {
    idiom.fill(out.get(), bytes, 1);
    time(run, 1);
    if (idiom.tolerance == 0) return std::memcmp(out.get(), expected.get(), bytes) == 0;
    const auto floats = [&](const auto& array) { return std::span(static_cast<float*>(array.get()), bytes / 4); };
    return std::ranges::equal(floats(out), floats(expected), [&](float got, float wanted) {
      return got == wanted || std::abs(got - wanted) <= idiom.tolerance * (1 + std::abs(wanted));
    });
  }

  const Idiom& idiom;
  std::size_t bytes;
  /// Neither side is a multiple of a block, so the guards have work to do.
  int height = static_cast<int>(std::sqrt(bytes / idiom.item_bytes / 4)) | 1;
  int width = static_cast<int>(bytes / idiom.item_bytes / height - 1) | 1;
  Sizes sizes{width, height, width * height};
  std::shared_ptr<void> a = allocate(bytes), b = allocate(bytes), out = allocate(bytes), expected = allocate(bytes);
};

std::vector<Listing> list(const Options&) {
  std::vector<Listing> listed;
  for (const Idiom& idiom : Idioms::all()) listed.push_back({"cached", idiom.name});
  for (const Idiom& idiom : Idioms::all()) listed.push_back({"large", idiom.name + std::string(kLarge)});
  return listed;
}

Race prepare(const std::string& name, const Options& options) {
  const bool large = name.ends_with(kLarge);
  const Idiom& idiom =
      *std::ranges::find(Idioms::all(), name.substr(0, name.size() - (large ? kLarge.size() : 0)), &Idiom::name);
  const auto operands =
      std::make_shared<const Operands>(idiom, large ? kUncachedBytes / (options.quick ? 4 : 1) : kCachedBytes);
  Race race{{.rounds = large ? 3 : 5, .runs = large ? 1 : 3}, {}};
  const auto add = [&](const char* label, const Idiom::Run& run) {
    race.contenders.push_back({label, [=] { return operands->time(run, large ? 1 : kCachedLaunches); },
                               [=] { return operands->is_right(run); }});
  };
  add("Rukh", idiom.launch);
  if (options.wants(kPeer)) add(kPeer, idiom.loop);
  return race;
}

}  // namespace

std::vector<Idiom>& Idioms::all() {
  static std::vector<Idiom> idioms;
  return idioms;
}

}  // namespace rukh::bench

int main(int argc, char** argv) {
  using namespace rukh::bench;
  setenv("RUKH_DEVICE", "cpu", 1);
  setenv("RUKH_THREADS", "1", 1);
  return run_suite(argc, argv,
                   {.description = "Times everyday kernels on one CPU thread, beside plain loops.",
                    .list = list,
                    .prepare = prepare,
                    .peers = {kPeer},
                    .has_kernels = true});
}
