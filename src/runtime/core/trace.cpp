// Work in a stream is timed by the device's own markers, so one tracer serves every device.
#include "runtime/core/trace.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <chrono>
#include <cstring>
#include <deque>
#include <map>
#include <utility>

#include "runtime/core/json.hpp"
#include "runtime/core/memory.hpp"
#include "runtime/core/observer.hpp"
#include "runtime/core/stream.hpp"
#include "support/immortal.hpp"

namespace rukh::runtime::trace {
namespace {

using Nanoseconds = std::int64_t;
using std::to_string;

Nanoseconds now() { return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds(1); }

std::string microseconds(Nanoseconds time) {
  return to_string(time / 1000) + '.' + to_string(1000 + time % 1000).substr(1);
}

constinit std::atomic<bool> active = false;

class File {
 public:
  bool open(std::string path) {
    if (const std::size_t at = path.find("%p"); at != std::string::npos) path.replace(at, 2, to_string(getpid()));
    path_ = path;
    descriptor_ = ::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    pending_ = R"([{"ph": "M", "name": "process_name", "pid": )" + to_string(getpid()) + R"(, "args": {"name": )" +
               json_string(program_invocation_short_name) + "}}";
    return flush();
  }

  /// `fields` follow the event's kind and track.
  void add(char phase, long track, const std::string& fields) {
    const std::string event = std::string(",\n{\"ph\": \"") + phase + R"(", "pid": )" + to_string(process_) +
                              R"(, "tid": )" + to_string(track) + ", " + fields + '}';
    const std::lock_guard lock(mutex_);
    pending_ += event;
    if (pending_.size() >= kBufferBytes) flush();
  }

  void close() {
    const std::lock_guard lock(mutex_);
    pending_ += "]\n";
    flush();
    active = false;
  }

 private:
  static constexpr std::size_t kBufferBytes = 64 << 10;

  bool flush() {
    const std::string text = std::exchange(pending_, {});
    for (std::string_view rest = text; !rest.empty() && !failed_;) {
      const ssize_t written = descriptor_ < 0 ? -1 : write(descriptor_, rest.data(), rest.size());
      failed_ = written < 0 && errno != EINTR;
      if (failed_)
        report("cannot write the trace %s, which RUKH_TRACE names: %s.", path_.c_str(), std::strerror(errno));
      rest.remove_prefix(std::max<ssize_t>(written, 0));
    }
    return !failed_;
  }

  std::mutex mutex_;
  std::string path_;
  std::string pending_;
  const pid_t process_ = getpid();
  int descriptor_ = -1;
  bool failed_ = false;
};

File& file() { return immortal<File>(); }

/// The latest library call of the thread.
thread_local constinit const char* routine = nullptr;

thread_local constinit int open_ranges = 0;

std::string heading(const char* category, std::string_view name, Nanoseconds time) {
  return std::string(R"("cat": ")") + category + R"(", "name": )" + json_string(name) + R"(, "ts": )" +
         microseconds(time);
}

std::string triple(dim3 size) {
  return '[' + to_string(size.x) + ", " + to_string(size.y) + ", " + to_string(size.z) + ']';
}

struct Description {
  const char* category;
  std::string name;
  std::string arguments{};

  static Description of(const device::Launch& launch) {
    return {"kernel", demangle(launch.function->name),
            R"("grid": )" + triple(launch.grid) + R"(, "block": )" + triple(launch.block) +
                R"(, "dynamic shared bytes": )" + to_string(launch.shared_bytes)};
  }
  static Description of(const device::Copy& copy) {
    const auto side = [](const device::Pitched& place) {
      const AllocationRef allocation = find_allocation(place.start);
      return allocation && !allocation->on_host() ? "device" : "host";
    };
    return {"copy", std::string("copy ") + side(copy.src) + " to " + side(copy.dst), bytes(copy.box)};
  }
  static Description of(const device::Fill& fill) { return {"fill", "fill", bytes(fill.box)}; }
  static Description of(const device::Task&) { return {"library", routine ? routine : "library call"}; }
  static Description of(const device::Callback&) { return {"callback", "host function"}; }
  static Description of(const device::WriteValue&) { return {"value", "write value"}; }
  static Description of(const device::WaitValue&) { return {"value", "wait for value"}; }

  static std::string bytes(const device::Box& box) { return R"("bytes": )" + to_string(box.width * box.rows()); }
};

class Tracer final : public Observer {
 public:
  AfterSubmit submitting(Stream& stream, device::Work& work) override {
    const auto* task = std::get_if<device::Task>(&work);
    if (paused_ || !active || (task && task->bookkeeping)) return nullptr;
    Description description = std::visit([](const auto& each) { return Description::of(each); }, work);
    anchor_for(stream.device());
    return [this, &stream, description = std::move(description), start = stream.queue().mark(true)] {
      const std::lock_guard lock(mutex_);
      Track& track = track_of(stream);
      track.pending.push_back({description, start, stream.queue().mark(true)});
      write_finished(track);
    };
  }

  void profiling(bool on) override { paused_ = !on; }
  void saw_device(int /*ordinal*/) override { write_all_finished(); }
  void saw_stream(Stream&) override { write_all_finished(); }

  void write_all_finished() {
    const std::lock_guard lock(mutex_);
    std::erase_if(busy_, [&](Track* track) {
      write_finished(*track);
      return !(track->listed = !track->pending.empty());
    });
  }

 private:
  using MarkerRef = std::shared_ptr<device::Marker>;

  /// A marker whose time on the host's clock is known.
  struct Anchor {
    MarkerRef marker;
    Nanoseconds time;
  };

  struct Timed {
    Description description;
    MarkerRef start;
    MarkerRef end;
  };

  struct Track {
    long id;
    Anchor* anchor;
    std::deque<Timed> pending{};
    Nanoseconds free_from = 0;
    bool listed = false;
  };

  void anchor_for(Device& device) {
    const std::lock_guard lock(mutex_);
    if (anchors_.contains(device.ordinal())) return;
    const std::unique_ptr<device::Queue> queue = device.backend().make_queue(0);
    const MarkerRef marker = queue->mark(true);
    marker->wait();
    anchors_[device.ordinal()] = {marker, now()};
  }

  Track& track_of(Stream& stream) {
    constexpr long kAboveThreadIds = 1 << 23;
    const int ordinal = stream.device().ordinal();
    const long number = std::ssize(tracks_);
    const auto [entry, added] = tracks_.try_emplace(stream.id(), Track{kAboveThreadIds + number, &anchors_[ordinal]});
    Track& track = entry->second;
    if (added) {
      const std::string name = stream.kind() == Stream::Kind::null ? "null stream" : "stream " + to_string(++streams_);
      file().add('M', track.id,
                 R"("name": "thread_name", "args": {"name": "device )" + to_string(ordinal) + ", " + name + "\"}");
    }
    if (!std::exchange(track.listed, true)) busy_.push_back(&track);
    return track;
  }

  /// Markers give their distances in single precision, so the anchor moves along.
  static void write_finished(Track& track) {
    constexpr float kFarMilliseconds = 100;
    const auto nanoseconds = [](float milliseconds) { return static_cast<Nanoseconds>(1e6 * milliseconds); };
    for (; !track.pending.empty() && track.pending.front().end->reached(); track.pending.pop_front()) {
      const auto& [description, start, end] = track.pending.front();
      const float distance = start->milliseconds_since(*track.anchor->marker);
      const Nanoseconds time = track.anchor->time + nanoseconds(distance);
      if (distance > kFarMilliseconds) *track.anchor = {start, time};
      const Nanoseconds from = std::max(time, track.free_from);
      track.free_from = std::max(from, time + nanoseconds(end->milliseconds_since(*start)));
      file().add('X', track.id,
                 heading(description.category, description.name, from) + R"(, "dur": )" +
                     microseconds(track.free_from - from) + R"(, "args": {)" + description.arguments + '}');
    }
  }

  std::mutex mutex_;
  std::map<int, Anchor> anchors_;
  std::map<std::uint64_t, Track> tracks_;
  std::vector<Track*> busy_;
  int streams_ = 0;
  std::atomic<bool> paused_ = false;
};

/// False if the file cannot be written.
bool open_once() {
  static const bool kUsable = [] {
    const char* path = std::getenv("RUKH_TRACE");
    if (!path || *path == '\0') return true;
    pthread_atfork(nullptr, nullptr, [] { active = false; });
    return active = file().open(path);
  }();
  return kUsable;
}

/// After the program's destructors, and before an observer may end the process.
[[gnu::destructor(102)]] void close_at_exit() { close(); }

}  // namespace

bool is_open() { return active.load(std::memory_order_relaxed) || (open_once() && active); }

void start() {
  require(open_once(), hipErrorNotInitialized);
  if (!active) return;
  add_observer(immortal<Tracer>());
  // NVIDIA's driver ends before this library does.
  std::atexit([] {
    if (active) guard([] { immortal<Tracer>().write_all_finished(); });
  });
}

void close() {
  if (active) file().close();
}

void begin(const char* category, const char* name) {
  if (std::string_view(category) == "library") routine = name;
  file().add('B', gettid(), heading(category, name, now()));
}

void end() { file().add('E', gettid(), R"("ts": )" + microseconds(now())); }

void mark(const char* name) {
  if (is_open()) file().add('i', gettid(), heading("range", name, now()));
}

int push_range(const char* name) {
  if (is_open()) begin("range", name);
  return open_ranges++;
}

int pop_range() {
  if (open_ranges == 0) return -1;
  if (is_open()) end();
  return --open_ranges;
}

std::uint64_t start_range(const char* name) {
  static std::atomic<std::uint64_t> started = 0;
  const std::uint64_t id = ++started;
  if (is_open()) file().add('b', gettid(), heading("range", name, now()) + R"(, "id": )" + to_string(id));
  return id;
}

void stop_range(std::uint64_t id) {
  if (!is_open()) return;
  file().add('e', gettid(), R"("cat": "range", "ts": )" + microseconds(now()) + R"(, "id": )" + to_string(id));
}

}  // namespace rukh::runtime::trace
