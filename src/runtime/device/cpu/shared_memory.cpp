// The files behind pieces, their locks, and how another process finds them.
#include "runtime/device/cpu/shared_memory.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <bit>
#include <filesystem>
#include <list>
#include <map>
#include <mutex>
#include <string>

#include "runtime/device/descriptor.hpp"
#include "runtime/device/error.hpp"
#include "runtime/device/pages.hpp"

namespace rukh::device::cpu {
namespace {

namespace fs = std::filesystem;

/// A device and an inode.
using Identity = std::array<std::uint64_t, 2>;

/// The page before a piece starts with this, for as long as anybody holds the piece.
struct Label {
  static constexpr std::uint64_t kMagic = 0x6563'6569'7068'6b52;

  std::uint64_t magic;
  std::uint64_t bytes;
};

struct Whereabouts {
  std::int64_t process;  ///< as its /proc calls it
  std::int64_t descriptor;
  Identity file;
  std::uint64_t place;
  std::uint64_t offset;
  std::uint64_t bytes;
  std::uint64_t unused;
};

struct Files {
  std::mutex mutex;  ///< guards every SharedFile too
  std::map<Identity, std::weak_ptr<SharedFile>> all;
  std::array<std::shared_ptr<SharedFile>, 2> newest;  ///< for private pieces, and for exportable ones
};

Files& files() {
  static Files& known = *new Files;
  return known;
}

Identity identity_of(int descriptor) {
  struct stat status{};
  require(fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode));
  return {status.st_dev, status.st_ino};
}

/// Locks belong to an opening of a file, which a mere duplicate of a descriptor would share.
Descriptor reopen(int descriptor, hipError_t otherwise) {
  return {::open(("/proc/self/fd/" + std::to_string(descriptor)).c_str(), O_RDWR | O_CLOEXEC), otherwise};
}

/// For a piece and its label.
bool set_lock(int descriptor, short type, std::size_t place, std::size_t bytes) {
  struct flock range{type, SEEK_SET, static_cast<off_t>(place - kPageBytes), static_cast<off_t>(kPageBytes + bytes), 0};
  return fcntl(descriptor, F_OFD_SETLK, &range) == 0;
}

/// A stale IPC handle may lead to any other file, so the file is identified before it is opened. The exporter has
/// another number here if it has a /proc of its own.
Descriptor find_file(const Whereabouts& at) {
  std::error_code error;
  const auto open_in = [&](const fs::path& process) {
    const fs::path path = process / "fd" / std::to_string(at.descriptor);
    struct stat status{};
    const bool same = fs::read_symlink(path, error).native().starts_with("/memfd:") &&
                      stat(path.c_str(), &status) == 0 && Identity{status.st_dev, status.st_ino} == at.file;
    return same ? ::open(path.c_str(), O_RDWR | O_CLOEXEC) : -1;
  };
  int found = open_in("/proc/" + std::to_string(at.process));
  for (fs::directory_iterator each("/proc", error); found < 0 && each != end(each); each.increment(error))
    found = open_in(*each);
  return {found, hipErrorInvalidValue};
}

}  // namespace

class SharedFile {
 public:
  template <class Open>
  static std::shared_ptr<SharedFile> find_or(const Identity& identity, Open open) {
    std::erase_if(files().all, [](const auto& entry) { return entry.second.expired(); });
    std::weak_ptr<SharedFile>& known = files().all[identity];
    std::shared_ptr<SharedFile> file = known.lock();
    if (!file) known = file = std::make_shared<SharedFile>(open());
    return file;
  }

  explicit SharedFile(Descriptor descriptor) : descriptor_(std::move(descriptor)) {}

  [[nodiscard]] int descriptor() const { return descriptor_.get(); }

  /// 0 if there is no such piece, or no longer.
  [[nodiscard]] std::size_t size_at(std::size_t place) const {
    Label label{};
    const bool found = pread(descriptor(), &label, sizeof label, static_cast<off_t>(place - kPageBytes)) > 0;
    return found && label.magic == Label::kMagic ? label.bytes : 0;
  }

  void hold(std::size_t place, std::size_t bytes) {
    Hold& hold = holds_[place];
    if (hold.count == 0) hold.record.assign(1, {place, bytes});
    require(set_lock(descriptor(), F_RDLCK, place, bytes));
    ++hold.count;
  }

  /// A piece that others still hold is tried again later: they may end, or close a descriptor, without a word.
  void let_go(std::size_t place) {
    const auto hold = holds_.find(place);
    if (--hold->second.count != 0) return;
    set_lock(descriptor(), F_UNLCK, place, hold->second.record.front().bytes);
    lingering_.splice(lingering_.begin(), hold->second.record);
    holds_.erase(hold);
    for (int tries = 0; tries < 3 && !lingering_.empty(); ++tries) {
      discard(lingering_.front()) ? lingering_.pop_front()
                                  : lingering_.splice(lingering_.end(), lingering_, lingering_.begin());
    }
  }

  std::size_t end = 0;  ///< of the pieces that this process has made here

 private:
  struct Range {
    std::size_t place;
    std::size_t bytes;
  };

  struct Hold {
    int count = 0;
    std::list<Range> record;  ///< made in advance, as letting go must not fail
  };

  /// False if another opening of the file holds the range.
  bool discard(Range range) {
    const auto [place, bytes] = range;
    if (holds_.contains(place)) return true;
    if (!set_lock(descriptor(), F_WRLCK, place, bytes)) return false;
    fallocate(descriptor(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(place - kPageBytes),
              static_cast<off_t>(kPageBytes + bytes));
    set_lock(descriptor(), F_UNLCK, place, bytes);
    return true;
  }

  Descriptor descriptor_;
  std::map<std::size_t, Hold> holds_;
  std::list<Range> lingering_;
};

namespace {

/// The label is read again under the lock, since the piece may go in between.
std::unique_ptr<Piece> hold_existing(const std::shared_ptr<SharedFile>& file, std::size_t place) {
  const std::size_t bytes = place % kPageBytes == 0 ? file->size_at(place) : 0;
  require(bytes != 0);
  auto piece = std::make_unique<Piece>(file, place, bytes);
  require(file->size_at(place) == bytes);
  return piece;
}

}  // namespace

Piece::Piece(std::shared_ptr<SharedFile> file, std::size_t place, std::size_t bytes)
    : file_(std::move(file)), place_(place), bytes_(bytes) {
  const std::lock_guard lock(files().mutex);
  file_->hold(place, bytes);
}

Piece::~Piece() {
  const std::lock_guard lock(files().mutex);
  file_->let_go(place_);
}

std::unique_ptr<Piece> Piece::create(std::size_t bytes, bool exportable) {
  rlimit size_limit{};
  getrlimit(RLIMIT_FSIZE, &size_limit);
  const std::size_t most = std::min<std::size_t>(size_limit.rlim_cur, PTRDIFF_MAX);
  require(bytes < most, hipErrorOutOfMemory);
  bytes = round_up(bytes, kPageBytes);

  std::unique_lock lock(files().mutex);
  std::shared_ptr<SharedFile> file = files().newest[exportable];
  if (!file || file->end + kPageBytes + bytes > most) {
    Descriptor made(memfd_create("rukh", MFD_CLOEXEC), hipErrorOutOfMemory);
    files().newest[exportable] = file = SharedFile::find_or(identity_of(made.get()), [&] { return std::move(made); });
  }
  const std::size_t place = file->end + kPageBytes;
  require(ftruncate(file->descriptor(), static_cast<off_t>(place + bytes)) == 0, hipErrorOutOfMemory);
  file->end = place + bytes;
  lock.unlock();

  auto piece = std::make_unique<Piece>(file, place, bytes);
  const Label label{Label::kMagic, bytes};
  require(!exportable || pwrite(file->descriptor(), &label, sizeof label, static_cast<off_t>(place - kPageBytes)) > 0,
          hipErrorOutOfMemory);
  return piece;
}

Piece::Part Piece::open(const IpcHandle& ipc_handle, bool even_own) {
  const auto at = std::bit_cast<Whereabouts>(ipc_handle);
  std::unique_lock lock(files().mutex);
  const std::shared_ptr<SharedFile> file = SharedFile::find_or(at.file, [&] { return find_file(at); });
  require(even_own || file->end == 0, hipErrorInvalidContext);
  lock.unlock();
  std::unique_ptr<Piece> piece = hold_existing(file, at.place);
  require(at.offset < piece->size() && at.bytes > 0 && at.bytes <= piece->size() - at.offset);
  return {std::move(piece), at.offset, at.bytes};
}

std::unique_ptr<Piece> Piece::import(int descriptor) {
  std::unique_lock lock(files().mutex);
  const std::shared_ptr<SharedFile> file =
      SharedFile::find_or(identity_of(descriptor), [&] { return reopen(descriptor, hipErrorInvalidValue); });
  lock.unlock();
  return hold_existing(file, lseek(descriptor, 0, SEEK_CUR));
}

void Piece::store(std::span<const std::byte> contents) const {
  for (std::size_t done = 0; done < contents.size();) {
    const ssize_t written =
        pwrite(file_->descriptor(), &contents[done], contents.size() - done, static_cast<off_t>(place_ + done));
    require(written > 0, hipErrorOutOfMemory);
    done += written;
  }
}

void Piece::map(void* address, std::size_t offset, std::size_t bytes, int protection) const {
  require(mmap(address, bytes, protection, MAP_SHARED | MAP_FIXED, file_->descriptor(),
               static_cast<off_t>(place_ + offset)) != MAP_FAILED,
          hipErrorMapFailed);
}

IpcHandle Piece::ipc_handle(std::size_t offset, std::size_t bytes) const {
  const int descriptor = file_->descriptor();
  return std::bit_cast<IpcHandle>(
      Whereabouts{number_in_proc(), descriptor, identity_of(descriptor), place_, offset, bytes, 0});
}

// The descriptor's position tells which piece it stands for. A program that is executed inherits it.
int Piece::export_descriptor() const {
  Descriptor exported = reopen(file_->descriptor(), hipErrorOperatingSystem);
  require(set_lock(exported.get(), F_RDLCK, place_, bytes_) &&
              lseek(exported.get(), static_cast<off_t>(place_), SEEK_SET) > 0 && fcntl(exported.get(), F_SETFD, 0) == 0,
          hipErrorOperatingSystem);
  return exported.release();
}

}  // namespace rukh::device::cpu
