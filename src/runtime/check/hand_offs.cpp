#include "runtime/check/hand_offs.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <vector>

#include "support/immortal.hpp"

namespace rukh::check::hand_offs {
namespace {

/// Its parents are older than itself. One without an address only joins them.
struct Node {
  Knowledge parents[2]{};
  const void* address = nullptr;
  Release release{};
  Time made = 0;
};

struct Graph {
  std::mutex mutex;
  std::vector<Node> nodes{1};
  std::unordered_map<const void*, Knowledge> chains;
  std::unordered_map<Time, std::vector<Knowledge>> by_block;

  Knowledge add(const Node& node) {
    nodes.push_back(node);
    return nodes.size() - 1;
  }
};

Graph& graph() { return immortal<Graph>(); }

bool covers(const Node& node, const Access& access, bool same_block) {
  const Release& release = node.release;
  const auto into_node = reinterpret_cast<std::uintptr_t>(access.word) - reinterpret_cast<std::uintptr_t>(node.address);
  if (release.thread == access.thread && (into_node == 0 || into_node == 4)) return true;
  const Fence& fence = same_block ? release.for_block : release.for_device;
  const bool same_wave = release.thread / access.wave_size == access.thread / access.wave_size;
  return access.time < (same_wave ? fence.wave : fence.block);
}

}  // namespace

std::mutex& mutex() { return graph().mutex; }

void release(const void* address, const Release& release, Time now, Knowledge known) {
  Knowledge& last = graph().chains[address];
  if (known == last && graph().nodes[last].release == release) return;
  last = graph().add({{last, known}, address, release, now});
  graph().by_block[release.block_start].push_back(last);
}

Knowledge latest(const void* address) {
  const auto chain = graph().chains.find(address);
  return chain == graph().chains.end() ? 0 : chain->second;
}

Knowledge combine(Knowledge a, Knowledge b) {
  const auto [older, newer] = std::minmax(a, b);
  const Node& node = graph().nodes[newer];
  const bool same_chain = node.address && node.address == graph().nodes[older].address;
  if (older == 0 || older == newer || same_chain || std::ranges::count(node.parents, older) != 0) return newer;
  return graph().add({{older, newer}});
}

bool knows_of(Knowledge known, const Access& access, bool same_block) {
  const Graph& all = graph();
  const auto releases = all.by_block.find(access.block_start);
  if (releases == all.by_block.end()) return false;

  // A node leads to all earlier ones of its chain, so the first of each chain that covers the access is enough.
  std::unordered_map<const void*, Knowledge> first;
  Knowledge oldest = UINT32_MAX;
  for (auto index = releases->second.rbegin(); index != releases->second.rend(); ++index) {
    const Node& node = all.nodes[*index];
    if (node.made < access.time) break;
    if (covers(node, access, same_block)) oldest = first[node.address] = *index;
  }
  for (std::set<Knowledge, std::greater<>> open{known}; !open.empty() && *open.begin() >= oldest;) {
    const Knowledge index = open.extract(open.begin()).value();
    const Node& node = all.nodes[index];
    if (const auto target = first.find(node.address); target != first.end() && target->second <= index) return true;
    open.insert(std::begin(node.parents), std::end(node.parents));
  }
  return false;
}

bool comes_just_after(Knowledge acquired, const Access& access, bool same_block) {
  constexpr int kMostSteps = 64;
  for (int step = 0; step < kMostSteps && acquired != 0; ++step) {
    const Node& node = graph().nodes[acquired];
    const bool later = node.release.block_start == access.block_start && node.made >= access.time;
    if (later && covers(node, access, same_block)) return true;
    acquired = node.parents[0];
  }
  return false;
}

void clear() {
  if (!in_use.exchange(false)) return;
  const std::lock_guard lock(mutex());
  graph().nodes = std::vector<Node>(1);
  graph().chains = {};
  graph().by_block = {};
}

}  // namespace rukh::check::hand_offs
