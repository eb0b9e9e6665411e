// Seats, offers, and the life of a worker.
#include "runtime/device/cpu/pool.hpp"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "runtime/device/cpu/machine.hpp"
#include "runtime/device/cpu/stack.hpp"
#include "runtime/device/error.hpp"
#include "runtime/device/sanitizers.hpp"
#include "runtime/device/thread.hpp"

namespace rukh::device::cpu {
namespace {

using namespace std::chrono_literals;

/// The job on whose behalf this thread is working.
thread_local const Job* current_job = nullptr;
thread_local bool is_worker = false;
/// That of the thread's latest team.
thread_local std::chrono::microseconds patience = kSpinTime;

// Unlike std::atomic's, this wake-up may be sent to a word whose owner has already returned.
void sleep_while(std::atomic<unsigned>& word, unsigned value) {
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, nullptr);
}
void wake(std::atomic<unsigned>* word) { syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1); }

/// Changes a counter that the pool's lock guards.
template <class T>
void add(std::atomic<T>& counter, int amount) {
  counter.store(counter.load(std::memory_order_relaxed) + amount, std::memory_order_relaxed);
}

}  // namespace

struct Pool::Sleeper {
  Sleeper* next;
  std::atomic<unsigned> asleep = 1;
};

void Team::leave() {
  std::atomic<unsigned>* members = &members_;
  if (members->fetch_sub(2, std::memory_order_release) == 3) wake(members);
}

Pool::Pool() : seats_(machine().workers), cores_(machine().cores) {}

Pool& Pool::get() {
  static Pool& pool = *new Pool;
  return pool;
}

bool Pool::on_worker() { return is_worker; }

Pool::Lock Pool::enter() {
  Lock lock(lock_);
  if (returned_.load(std::memory_order_relaxed) != 0) {
    const int count = returned_.exchange(0, std::memory_order_relaxed);
    add(seated_, -count);
    add(idle_, count);
  }
  return lock;
}

void Pool::work() {
  is_worker = true;
  pthread_setname_np(pthread_self(), "rukh-worker");
  machine().affinity.give_to_this_thread();  // the thread that started this one may be bound to a core
  reset_floating_point();
  const sanitizers::Hidden hidden;
  for (;;) {
    if (!await_offer()) rest();
    if (use_ticket()) continue;

    Lock lock = enter();
    if (offers_ == 0 || seated_ >= seats_ || idle_ == 0) continue;
    // A job goes before a team, which makes progress in any case.
    Job* job = first_job_;
    Team* team = job ? nullptr : find_team(nullptr);
    const int slot = team ? enlist(*team) : 0;
    if (job) unlink(*job);
    add(idle_, -1);
    add(seated_, 1);
    lock.unlock();

    current_job = job ? job : team->job_;
    patience = job ? kSpinTime : team->patience;
    job ? job->run() : team->work_(team->data_, slot);

    lock.lock();
    add(seated_, -1);
    add(idle_, 1);
    lock.unlock();
    // Only now, so that the owner's next team finds this thread idle and wakes no other.
    if (team) team->leave();
  }
}

bool Pool::use_ticket() {
  const int slot = tickets_.load(std::memory_order_relaxed) > 0 ? tickets_.fetch_sub(1, std::memory_order_acquire) : 0;
  if (slot <= 0) return false;
  Team& team = *ticketed_.load(std::memory_order_relaxed);
  current_job = team.job_;
  patience = team.patience;
  team.work_(team.data_, slot);
  returned_.fetch_add(1, std::memory_order_relaxed);
  team.leave();
  return true;
}

/// Polls until there is a ticket, or an offer and a seat. False if it is better to sleep.
bool Pool::await_offer() {
  unsigned posts = posts_;
  for (Spin spin(patience); spin.again();) {
    if (tickets_.load(std::memory_order_relaxed) > 0) return true;
    const int seated = seated_;
    if (offers_ > 0 && ((seated < seats_ && idle_ > 0) || returned_ > 0)) return true;
    // While nobody is seated, one core is the host's.
    if (std::max(seated, 1) + idle_ > cores_) return false;
    // The last worker stays up while jobs keep coming, even if guests take them all: each would have to wake it.
    if (posts != posts_ && idle_ == 1 && seated == guests_) {
      posts = posts_;
      spin.restart();
    }
  }
  return false;
}

void Pool::rest() {
  Lock lock = enter();
  if (shortfall() >= 0) return;
  Sleeper self{sleepers_};
  sleepers_ = &self;
  add(idle_, -1);
  lock.unlock();
  while (self.asleep.load(std::memory_order_acquire)) sleep_while(self.asleep, 1);
}

/// How many more workers it would take to fill the free seats with what is on offer.
int Pool::shortfall() const { return std::max(0, std::min<int>(offers_, seats_ - seated_)) - idle_; }

/// The new worker has been counted as idle. If there is none, the count is put back.
bool Pool::start_worker() {
  const int error = start_thread([](void* pool) -> void* { static_cast<Pool*>(pool)->work(); }, this, kStackBytes);
  if (error == 0) return has_worker_ = true;
  static std::atomic_flag reported;
  if (!reported.test_and_set()) {
    report("cannot start a worker thread: %s. Raise the limits on threads and on address space, or lower RUKH_THREADS.",
           std::strerror(error));
  }
  const Lock lock(lock_);
  add(idle_, -1);
  return false;
}

void Pool::start_first_worker() {
  Lock lock(lock_);
  add(idle_, 1);
  lock.unlock();
  require(start_worker(), hipErrorOutOfMemory);
}

void Pool::require_threads() {
  Lock lock = enter();
  if (!recruit(lock)) std::abort();
}

/// Wakes or makes the workers that are needed, and unlocks. False if the work must wait for those that there are.
bool Pool::recruit(Lock& lock) {
  while (shortfall() > 0) {
    add(idle_, 1);
    Sleeper* sleeper = sleepers_;
    if (sleeper) sleepers_ = sleeper->next;
    lock.unlock();
    if (sleeper) {
      std::atomic<unsigned>* asleep = &sleeper->asleep;
      asleep->store(0, std::memory_order_release);
      wake(asleep);
    } else if (!start_worker()) {
      // A worker may have gone to sleep meanwhile, as it counted on the new one.
      lock.lock();
      if (sleepers_) continue;
      lock.unlock();
      return false;
    }
    lock.lock();
  }
  lock.unlock();
  return true;
}

void Pool::post(Job& job) {
  Lock lock = enter();
  job.posted_ = true;
  job.next_ = nullptr;
  job.previous_ = last_job_;
  (last_job_ ? last_job_->next_ : first_job_) = &job;
  last_job_ = &job;
  add(posts_, 1);
  add(offers_, 1);
  recruit(lock);
}

void Pool::unlink(Job& job) {
  job.posted_ = false;
  (job.previous_ ? job.previous_->next_ : first_job_) = job.next_;
  (job.next_ ? job.next_->previous_ : last_job_) = job.previous_;
  add(offers_, -1);
}

/// The oldest team that has room, which is the outermost. A guest names its job.
Team* Pool::find_team(const Job* job) const {
  Team* oldest = nullptr;
  for (Team* team = teams_; team; team = team->next_) {
    if (team->vacancies_ > 0 && (!job || (team->job_ == job && team->kind_ != Team::Kind::waiting))) oldest = team;
  }
  return oldest;
}

/// Fills one of the team's vacancies, and returns the slot.
int Pool::enlist(Team& team) {
  --team.vacancies_;
  add(offers_, -1);
  team.members_.fetch_add(2, std::memory_order_relaxed);
  return team.slots_++;
}

/// Jobs and older teams come first, so there are tickets only if nothing is on offer.
void Pool::lay_out_tickets(Team& team) {
  const int count = std::min<int>({team.vacancies_, idle_, seats_ - seated_});
  if (count <= 0 || offers_ > 0 || ticketed_.load(std::memory_order_acquire)) return;
  team.vacancies_ -= count;
  team.slots_ += count;
  team.members_.store(2 * count, std::memory_order_relaxed);
  add(idle_, -count);
  add(seated_, count);
  ticketed_.store(&team, std::memory_order_relaxed);
  tickets_.store(count, std::memory_order_release);
}

void Pool::take_back_tickets(Team& team) {
  if (ticketed_.load(std::memory_order_relaxed) != &team || tickets_.load(std::memory_order_relaxed) <= 0) return;
  const int unused = std::max(0, tickets_.exchange(0, std::memory_order_relaxed));
  team.members_.fetch_sub(2 * unused, std::memory_order_relaxed);
  add(idle_, unused);
  add(seated_, -unused);
}

void Pool::share(Team& team) {
  if (team.vacancies_ <= 0) {
    team.open_ = false;
    team.work_(team.data_, 0);
    return;
  }

  patience = team.patience;
  Lock lock = enter();
  team.job_ = current_job;
  lay_out_tickets(team);
  team.next_ = teams_;
  teams_ = &team;
  add(offers_, team.vacancies_);
  if (team.kind_ == Team::Kind::brief) {
    lock.unlock();
  } else {
    // Before the last core is taken, the host gets a moment to arrive: it usually waits right after it submits.
    if (const int needed = shortfall(); needed > 0 && guests_ == 0 && seated_ + idle_ + needed >= cores_) {
      lock.unlock();
      for (Spin spin(2us); guests_ == 0 && spin.again();) continue;
      lock.lock();
    }
    recruit(lock);
  }

  team.work_(team.data_, 0);

  lock.lock();
  take_back_tickets(team);
  shut(team);
  Team** link = &teams_;
  while (*link != &team) link = &(*link)->next_;
  *link = team.next_;
  lock.unlock();
  await_members(team);
  if (ticketed_.load(std::memory_order_relaxed) == &team) ticketed_.store(nullptr, std::memory_order_release);
}

void Pool::await_members(Team& team) {
  for (Spin spin(kSpinTime); team.members_.load(std::memory_order_acquire) != 0;) {
    // If others ask for help (the members themselves, perhaps), this seat is of more use to them.
    if (spin.again() && !(has_offers() && idle_ == 0)) continue;
    const Standing standing;
    for (unsigned members = team.members_.fetch_or(1) | 1; members != 1; members = team.members_) {
      sleep_while(team.members_, members);
    }
    return;
  }
}

void Pool::shut(Team& team) {
  add(offers_, -team.vacancies_);
  team.vacancies_ = 0;
  team.open_ = false;
}

void Pool::close(Team& team) {
  const Lock lock(lock_);
  shut(team);
}

void Pool::vacate(Team& team) {
  const Lock lock(lock_);
  if (!team.open_) return;
  ++team.vacancies_;
  add(offers_, 1);
}

void Pool::widen(Team& team, int count) {
  Lock lock = enter();
  if (!team.open_) return;
  team.vacancies_ += count;
  add(offers_, count);
  recruit(lock);
}

void Pool::stand() {
  Lock lock = enter();
  add(seated_, -1);
  recruit(lock);
}

void Pool::sit() {
  const Lock lock(lock_);
  add(seated_, 1);
}

Pool::Guest::Guest(Pool& pool, Job& job) : pool_(pool), job_(job) {
  if (is_worker || !has_large_stack()) return;
  const Lock lock = pool.enter();
  seated_ = pool.seated_ < pool.seats_;
  if (!seated_) return;
  add(pool.seated_, 1);
  add(pool.guests_, 1);
  current_job = &job;
}

Pool::Guest::~Guest() {
  if (!seated_) return;
  Lock lock = pool_.enter();
  add(pool_.seated_, -1);
  add(pool_.guests_, -1);
  pool_.recruit(lock);
}

bool Pool::Guest::in_the_way() const {
  if (!seated_) return pool_.seated_ >= pool_.cores_;
  if (pool_.seated_ > pool_.cores_) return true;
  if (!pool_.has_offers() || pool_.seated_ < pool_.seats_) return false;
  // Every seat is taken and something is on offer: is it anything that this guest may do?
  const Lock lock(pool_.lock_);
  return pool_.offers_ > 0 && !job_.posted_ && !pool_.find_team(&job_);
}

bool Pool::Guest::withdraw() {
  const Lock lock(pool_.lock_);
  if (!job_.posted_) return false;
  pool_.unlink(job_);
  return true;
}

bool Pool::Guest::join() {
  Lock lock(pool_.lock_);
  Team* team = pool_.find_team(&job_);
  if (!team) return false;
  const int slot = pool_.enlist(*team);
  lock.unlock();
  on_large_stack([&] { team->work_(team->data_, slot); });
  team->leave();
  return true;
}

}  // namespace rukh::device::cpu
