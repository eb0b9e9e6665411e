// The threads that do the CPU device's work.
//
// The pool has as many seats as RUKH_THREADS says, and a thread computes only while it holds one. Two things are on
// offer to idle threads: jobs, each for one thread, and teams, which a working thread opens to get help.
//
// The number of threads is not fixed. One that must wait (in a callback, for another block, for its team) stands up,
// and if work is on offer another is woken or made to take the seat. And a host thread that waits for a job may take a
// seat as a guest, instead of sleeping while a worker is woken in its place. So a wait never starves the work that
// would end it, and the cores are not shared between threads that compute and threads that spin.
//
// If many workers took the lock to join a team and again to leave it, that would take longer than a small kernel. So a
// team's owner seats all the polling workers at once, and lays out a ticket for each. They give their seats back with
// one atomic addition, which whoever next takes the lock enters in the books.
#pragma once

#include <atomic>
#include <chrono>
#include <mutex>

#include "runtime/device/spin.hpp"

namespace rukh::device::cpu {

/// How long a thread with nothing to do polls before it sleeps.
inline constexpr std::chrono::microseconds kSpinTime{500};

class Job {
 public:
  /// Called on a worker, once for each time that the job was posted and not withdrawn.
  virtual void run() noexcept = 0;

 protected:
  ~Job() = default;

 private:
  friend class Pool;
  Job* next_ = nullptr;
  Job* previous_ = nullptr;
  bool posted_ = false;
};

/// An invitation to run `work` beside the thread that opened it, which takes slot 0.
class Team {
 public:
  enum class Kind {
    brief,    ///< not worth a system call: for threads that are awake anyway
    lasting,  ///< worth waking threads for
    waiting,  ///< its members may wait for one another or for the host, so guests stay out
  };

  Team(Kind kind, int most, void (*work)(void* data, int slot), void* data)
      : kind_(kind), work_(work), data_(data), vacancies_(most - 1) {}

  /// How long its members poll for more work afterwards.
  std::chrono::microseconds patience = kSpinTime;

 private:
  friend class Pool;
  void leave();

  Kind kind_;
  void (*work_)(void*, int);
  void* data_;
  const Job* job_ = nullptr;
  Team* next_ = nullptr;
  int vacancies_;
  int slots_ = 1;
  bool open_ = true;
  std::atomic<unsigned> members_ = 0;  ///< twice the number of helpers at work, plus 1 if the owner sleeps
};

class Pool {
 public:
  /// All CPU devices share one pool, which lasts as long as the process.
  static Pool& get();

  [[nodiscard]] int seats() const { return seats_; }
  [[nodiscard]] static bool on_worker();

  /// Whether any job or team lacks a thread. A hint.
  [[nodiscard]] bool has_offers() const { return offers_.load(std::memory_order_relaxed) > 0; }

  /// Whether more threads are seated than there are seats, as happens when those who stood up return. A hint.
  [[nodiscard]] bool crowded() const { return seated_.load(std::memory_order_relaxed) > seats_; }

  /// Throws if there is no worker and none can be started. With one, all jobs get done, however few more there are.
  void require_worker() {
    if (!has_worker_.load(std::memory_order_relaxed)) start_first_worker();
  }

  /// For a kernel that cannot go on without its other blocks: aborts if they cannot have threads.
  void require_threads();

  void post(Job& job);

  /// Runs slot 0 of the team, lets idle threads join until that returns, and then waits for them.
  void share(Team& team);

  /// A member leaves with work still to do, so another may take its place.
  void vacate(Team& team);

  /// Makes room for `count` more members than the team was opened for.
  void widen(Team& team, int count);

  /// Admits no more members.
  void close(Team& team);

  /// The calling thread gives up its seat, and later takes one again whether or not it is free.
  void stand();
  void sit();

  /// A host thread's stay in the pool, in which it works for one job only.
  class Guest {
   public:
    Guest(Pool& pool, Job& job);
    Guest(const Guest&) = delete;
    Guest& operator=(const Guest&) = delete;
    ~Guest();

    [[nodiscard]] bool seated() const { return seated_; }

    /// Whether polling would keep a core or a seat from other work.
    [[nodiscard]] bool in_the_way() const;

    /// Takes the job out of the pool, if it is posted. It is then the guest's to run or to post again.
    bool withdraw();

    /// Works in a team that the job has opened, if one has room.
    bool join();

   private:
    Pool& pool_;
    Job& job_;
    bool seated_ = false;
  };

 private:
  struct Sleeper;
  using Lock = std::unique_lock<SpinLock>;

  Pool();
  [[noreturn]] void work();
  Lock enter();
  bool await_offer();
  void lay_out_tickets(Team& team);
  void take_back_tickets(Team& team);
  bool use_ticket();
  void rest();
  bool start_worker();
  void start_first_worker();
  bool recruit(Lock& lock);
  [[nodiscard]] int shortfall() const;
  void unlink(Job& job);
  [[nodiscard]] Team* find_team(const Job* job) const;
  int enlist(Team& team);
  void shut(Team& team);
  void await_members(Team& team);

  // The lock guards all changes. The atomics are also polled without it.
  alignas(64) SpinLock lock_;
  std::atomic<int> offers_ = 0;  ///< posted jobs, and vacancies in teams
  std::atomic<int> seated_ = 0;  ///< workers at work, and guests
  std::atomic<int> guests_ = 0;
  std::atomic<int> idle_ = 0;  ///< workers that poll for offers, or have been woken to
  std::atomic<unsigned> posts_ = 0;
  Job* first_job_ = nullptr;
  Job* last_job_ = nullptr;
  Team* teams_ = nullptr;
  Sleeper* sleepers_ = nullptr;  ///< the latest first, since its caches are the warmest

  alignas(64) std::atomic<int> tickets_ = 0;   ///< none if not positive
  std::atomic<Team*> ticketed_ = nullptr;      ///< their team, until all its members have left
  alignas(64) std::atomic<int> returned_ = 0;  ///< workers that poll again, but still count as seated

  alignas(64) const int seats_;
  const int cores_;
  std::atomic<bool> has_worker_ = false;
};

/// Gives up the calling thread's seat for a scope.
class Standing {
 public:
  Standing() { Pool::get().stand(); }
  Standing(const Standing&) = delete;
  Standing& operator=(const Standing&) = delete;
  ~Standing() { Pool::get().sit(); }
};

}  // namespace rukh::device::cpu
