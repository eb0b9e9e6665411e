#include "runtime/device/nvidia/callbacks.hpp"

#include <atomic>
#include <condition_variable>
#include <list>
#include <utility>

#include "runtime/device/callback_lock.hpp"
#include "runtime/device/thread.hpp"

namespace rukh::device::nvidia {
namespace {

struct Job {
  Callback callback;
  std::uint32_t* finished;
  std::uint32_t number;
};

/// Holds one job, so that handing it on needs no memory.
using JobNode = std::list<Job>;

/// As many threads as there have been callbacks at once.
class Threads {
 public:
  static Threads& get() {
    static auto& threads = *new Threads;
    return threads;
  }

  void take(JobNode& node) {
    std::unique_lock lock(mutex_);
    jobs_.splice(jobs_.end(), node);
    if (jobs_.size() <= idle_) return arrived_.notify_one();
    if (start_thread([](void*) -> void* { get().work(); }, nullptr) == 0) {
      ++idle_;
    } else {
      run_next(lock);
    }
  }

 private:
  [[noreturn]] void work() {
    for (std::unique_lock lock(mutex_);; ++idle_) {
      arrived_.wait(lock, [&] { return !jobs_.empty(); });
      --idle_;
      run_next(lock);
    }
  }

  void run_next(std::unique_lock<std::mutex>& lock) {
    Job job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    {
      const CallbackLock one_at_a_time;
      std::exchange(job.callback.run, nullptr)();
    }
    lock.lock();  // first, so that the stream's next callback finds this thread idle
    std::atomic_ref(*job.finished) = job.number;
  }

  std::mutex mutex_;
  std::condition_variable arrived_;
  std::list<Job> jobs_;
  std::size_t idle_ = 0;
};

}  // namespace

void Callbacks::submit(Callback&& callback, Gpu& gpu, CUstream stream) {
  Threads::get();
  const std::lock_guard lock(mutex_);
  if (!finished_) {
    finished_ = gpu.scratch().borrow(Space::pinned, sizeof submitted_);
    *static_cast<std::uint32_t*>(finished_->start) = submitted_;
  }
  auto node = std::make_unique<JobNode>();
  node->push_back({std::move(callback), static_cast<std::uint32_t*>(finished_->start), submitted_ + 1});
  const auto hand_on = [](void* data) { Threads::get().take(*std::unique_ptr<JobNode>(static_cast<JobNode*>(data))); };
  check(cuLaunchHostFunc(stream, hand_on, node.get()));
  std::ignore = node.release();
  gpu.words().wait({finished_->start, ++submitted_, UINT32_MAX, sizeof submitted_, WaitValue::kEqual}, stream);
}

}  // namespace rukh::device::nvidia
