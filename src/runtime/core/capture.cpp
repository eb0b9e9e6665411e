// The state of all captures, under one lock.
#include "runtime/core/capture.hpp"

#include <algorithm>
#include <map>
#include <thread>

#include "runtime/core/stream.hpp"
#include "support/immortal.hpp"

namespace rukh::runtime::capture {
namespace {

struct Capture {
  std::shared_ptr<Recording> graph;
  Stream* origin;
  hipStreamCaptureMode mode;
  std::thread::id thread = std::this_thread::get_id();
  unsigned long long id = fresh_handle();
  bool invalidated = false;
  std::set<hipGraphNode_t> let_go{};  ///< nodes that the program took out of a stream's dependencies
};

/// Up to this many, a stream's dependencies are just those that the program gave it.
constexpr std::size_t kFewDependencies = 32;

/// The nodes that these depend on, at any distance, through none that is older than `oldest`.
std::set<hipGraphNode_t> ancestors(const Recording& graph, std::vector<hipGraphNode_t> pending, hipGraphNode_t oldest) {
  std::set<hipGraphNode_t> reached;
  while (!pending.empty()) {
    const std::vector<hipGraphNode_t> earlier = graph.dependencies(pending.back());
    pending.pop_back();
    std::ranges::copy_if(earlier, std::back_inserter(pending),
                         [&](hipGraphNode_t node) { return node >= oldest && reached.insert(node).second; });
  }
  return reached;
}

struct Member {
  std::shared_ptr<Capture> capture;
  std::vector<hipGraphNode_t> latest;  ///< sorted
  std::size_t thin_above = kFewDependencies;

  /// Drops the dependencies that others imply. Otherwise a stream that only forks and joins would gather every node,
  /// and pass them all on to each new one.
  void thin() {
    if (latest.size() <= thin_above) return;
    const std::set<hipGraphNode_t> implied = ancestors(*capture->graph, latest, latest.front());
    std::erase_if(latest, [&](hipGraphNode_t node) { return implied.contains(node); });
    thin_above = std::max(kFewDependencies, 2 * latest.size());
  }

  void depend_on(NodeList nodes) {
    if (nodes.empty()) return;
    // A stream that joins many branches meets ever newer nodes, so only the end of the list changes.
    const auto added = latest.insert(latest.end(), nodes.begin(), nodes.end());
    const auto changed = std::lower_bound(latest.begin(), added, std::ranges::min(nodes));
    std::sort(changed, latest.end());
    latest.erase(std::unique(changed, latest.end()), latest.end());
  }
};

struct State {
  std::mutex mutex;
  std::map<Stream*, Member> members;
};

/// The capturing streams, locked.
class Members {
 public:
  [[nodiscard]] std::map<Stream*, Member>& all() const { return state_.members; }

  [[nodiscard]] Member* find(Stream& stream) const {
    const auto found = all().find(&stream);
    return found == all().end() ? nullptr : &found->second;
  }

  [[nodiscard]] bool any_builds(hipGraph_t graph) const {
    return std::ranges::any_of(all(),
                               [&](const auto& entry) { return entry.second.capture->graph->handle() == graph; });
  }

  /// Of a capture that is still valid.
  [[nodiscard]] Member& active(Stream& stream) const {
    Member* member = find(stream);
    require(member != nullptr, hipErrorIllegalState);
    require(!member->capture->invalidated, hipErrorStreamCaptureInvalidated);
    return *member;
  }

  void join(Stream& stream, std::shared_ptr<Capture> capture, NodeList dependencies) const {
    Member member{std::move(capture), {}};
    member.depend_on(dependencies);
    all().emplace(&stream, std::move(member));
    stream.set_capturing(true);
  }

  void dissolve(const Capture& capture) const {
    std::erase_if(all(), [&](const auto& entry) {
      if (entry.second.capture.get() != &capture) return false;
      entry.first->set_capturing(false);
      return true;
    });
    --count;
  }

  template <class Predicate>
  void invalidate_if(hipError_t status, Predicate forbids) const {
    bool any = false;
    for (auto& [stream, member] : all()) {
      if (forbids(*stream, *member.capture)) any = member.capture->invalidated = true;
    }
    require(!any, status);
  }

 private:
  State& state_ = immortal<State>();
  std::lock_guard<std::mutex> lock_{state_.mutex};
};

/// Whether the origin has come to depend on the latest work of every stream that joined, or let go of it.
bool rejoined(const Members& members, const Member& origin) {
  std::set<hipGraphNode_t> reached = origin.capture->let_go;
  reached.insert(origin.latest.begin(), origin.latest.end());
  reached.merge(ancestors(*origin.capture->graph, {reached.begin(), reached.end()}, nullptr));
  return std::ranges::all_of(members.all(), [&](const auto& entry) {
    return entry.second.capture != origin.capture || std::ranges::includes(reached, entry.second.latest);
  });
}

void require_nodes(const Recording& graph, NodeList nodes) {
  for (hipGraphNode_t node : nodes) require(graph.contains(node));
}

}  // namespace

struct Point {
  std::weak_ptr<Capture> capture;
  std::vector<hipGraphNode_t> nodes;
};

void begin(Stream& stream, hipStreamCaptureMode mode, const std::shared_ptr<Recording>& recording,
           NodeList dependencies) {
  require(stream.kind() != Stream::Kind::null, hipErrorStreamCaptureUnsupported);
  require(static_cast<unsigned>(mode) <= hipStreamCaptureModeRelaxed);
  const Members members;
  require(!members.find(stream) && !members.any_builds(recording->handle()), hipErrorIllegalState);
  require_nodes(*recording, dependencies);
  members.join(stream, std::make_shared<Capture>(Capture{recording, &stream, mode}), dependencies);
  ++count;
}

hipGraph_t end(Stream& stream) {
  std::shared_ptr<Capture> capture;  // a graph that is dropped goes once the lock is released
  const Members members;
  const Member* member = members.find(stream);
  require(member != nullptr, hipErrorIllegalState);
  capture = member->capture;
  require(capture->origin == &stream, hipErrorStreamCaptureUnmatched);
  require(capture->mode == hipStreamCaptureModeRelaxed || capture->thread == std::this_thread::get_id(),
          hipErrorStreamCaptureWrongThread);

  const bool complete = !capture->invalidated && rejoined(members, *member);
  members.dissolve(*capture);
  require(complete, capture->invalidated ? hipErrorStreamCaptureInvalidated : hipErrorStreamCaptureUnjoined);
  capture->graph->complete();
  return capture->graph->handle();
}

void abandon(Stream& stream) {
  std::shared_ptr<Capture> capture;
  const Members members;
  const Member* member = members.find(stream);
  if (!member) return;
  capture = member->capture;
  if (capture->origin == &stream) {
    members.dissolve(*capture);
  } else {
    stream.set_capturing(false);
    members.all().erase(&stream);
  }
}

Info info(Stream& stream) {
  if (count == 0) return {};
  const Members members;
  if (stream.kind() == Stream::Kind::null) {
    for (const auto& entry : members.all()) {
      require(&entry.first->device() != &stream.device() || entry.first->kind() != Stream::Kind::blocking,
              hipErrorStreamCaptureImplicit);
    }
  }
  const Member* member = members.find(stream);
  if (!member) return {};
  const Capture& capture = *member->capture;
  return {capture.invalidated ? hipStreamCaptureStatusInvalidated : hipStreamCaptureStatusActive, capture.id,
          capture.graph->handle(), member->latest};
}

void update_dependencies(Stream& stream, NodeList nodes, bool replace) {
  const std::vector<hipGraphNode_t> given(nodes.begin(), nodes.end());  // they may be the very list that `info` gave
  const Members members;
  Member& member = members.active(stream);
  require_nodes(*member.capture->graph, given);
  if (replace) {
    member.capture->let_go.insert(member.latest.begin(), member.latest.end());
    member.latest.clear();
  }
  member.depend_on(given);
}

bool is_building(hipGraph_t graph) { return count != 0 && Members().any_builds(graph); }

hipGraphNode_t extend(Stream& stream, const std::function<hipGraphNode_t(Recording&, NodeList)>& add_node) {
  const Members members;
  Member& member = members.active(stream);
  member.latest.reserve(1);  // so that nothing fails once the node is there
  member.latest = {add_node(*member.capture->graph, member.latest)};
  member.thin_above = kFewDependencies;
  return member.latest.front();
}

std::shared_ptr<const Point> mark(Stream& stream) {
  const Members members;
  const Member& member = members.active(stream);
  return std::make_shared<Point>(Point{member.capture, member.latest});
}

void follow(Stream& stream, const Point& point) {
  const Members members;
  const std::shared_ptr<Capture> capture = point.capture.lock();
  if (!capture) return;
  Member* member = members.find(stream);
  if (stream.kind() == Stream::Kind::null || (member && member->capture != capture)) {
    capture->invalidated = true;
    fail(member ? hipErrorStreamCaptureMerge : hipErrorStreamCaptureImplicit);
  }
  if (!member) return members.join(stream, capture, point.nodes);
  member->thin();
  member->depend_on(point.nodes);
}

void forbid_wait(Stream& stream, hipError_t status) {
  Members().invalidate_if(status, [&](const Stream& member, const Capture&) { return &member == &stream; });
}

void forbid_wait(const Point& point) {
  Members().invalidate_if(hipErrorCapturedEvent, [&](const Stream&, const Capture& capture) {
    return &capture == point.capture.lock().get();
  });
}

void forbid_wait(Device& device) {
  if (count == 0) return;
  Members().invalidate_if(hipErrorStreamCaptureUnsupported,
                          [&](const Stream& stream, const Capture&) { return &stream.device() == &device; });
}

void forbid_null_stream(Device& device) {
  Members().invalidate_if(hipErrorStreamCaptureImplicit, [&](const Stream& stream, const Capture&) {
    return &stream.device() == &device && stream.kind() == Stream::Kind::blocking;
  });
}

void forbid_in_any() {
  if (count == 0 || !rocm().guards_captures_closely) return;
  Members().invalidate_if(hipErrorStreamCaptureUnsupported, [](const Stream&, const Capture&) { return true; });
}

void forbid_unsafe_call() {
  const hipStreamCaptureMode mode = this_thread.capture_mode;
  if (count == 0 || mode == hipStreamCaptureModeRelaxed) return;
  Members().invalidate_if(hipErrorStreamCaptureUnsupported, [&](const Stream&, const Capture& capture) {
    if (capture.thread == std::this_thread::get_id()) return capture.mode != hipStreamCaptureModeRelaxed;
    return capture.mode == hipStreamCaptureModeGlobal && mode == hipStreamCaptureModeGlobal;
  });
}

}  // namespace rukh::runtime::capture
