// What code built with --rukh-check and the runtime's checker know of each other. Like the rest of the kernel image
// this is permanent: Checks may grow at its end, and nothing else may change.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace rukh::image {

enum SiteFlags : std::uint32_t {
  kWrites = 1U << 0,
  kVolatile = 1U << 1,
  kAtomic = 1U << 2,
  kPreparesAtomic = 1U << 3,  ///< a plain load that only prepares an atomic operation on the same address
  kShared = 1U << 4,          ///< the declaration of a __shared__ variable
  kGlobal = 1U << 5,          ///< the declaration of a variable that outlives the launch
  kResultUnused = 1U << 6,    ///< an atomic update whose result is not used
};

/// An access, a call or a declaration in the user's source.
struct SourceSite {
  const char* file;
  const char* name;    ///< of the variable that is declared, or null
  SourceSite* caller;  ///< where the function that holds it was inlined, or null
  const void* cached;  ///< null at first, and the checker's to use
  std::uint32_t line;  ///< 0 if it is not known
  std::uint32_t flags;
  std::uint32_t bytes;  ///< of a load, a store or an atomic operation
  std::uint32_t alignment;
};

/// Findings point past these, to the user's code.
constexpr bool is_library_header(std::string_view path) {
  const auto under = [&](std::string_view folder) { return path.find(folder) != std::string_view::npos; };
  return under("include/hip/") || under("include/rocblas/") || under("include/c++/") ||
         path.starts_with("/usr/include/") || path.starts_with("/usr/lib/");
}

/// Names where unwritten bits came from. It means nothing beside a shadow of zero.
using Origin = std::uint32_t;
inline constexpr Origin kComputed = 1;  ///< a bit of an origin: the value is no mere copy
inline constexpr unsigned kOriginBits = 28;

/// Starts the buffer in which a value goes to or from a hook. SourceSite::bytes bytes of the value follow, and then as
/// many of its shadow, in which a bit is set for each bit of the value that nothing has written.
struct ValueHeader {
  Origin origin;
  std::uint32_t reserved;
};

/// What an unwritten value decides.
enum class Decision : std::uint32_t { branch, address, wave_operation, output };

/// The bytes that follow each variable in memory, and belong to none.
inline constexpr std::uint32_t kRedZoneBytes = 256;

/// The checker, as one thread of the CPU sees it while it runs blocks. `thread` is an index in the block. A `root` is
/// the pointer from which an address was computed.
struct Checks {
  /// A kernel has two bodies. If this is zero, the one runs that checks addresses alone.
  std::uint64_t everything;

  /// Holds the shadows and origins of arguments and results during a call.
  std::byte call_shadows[1024];

  // For both bodies.

  /// The object that a pointer points into, or no bytes. The answer holds until `run` returns.
  std::uint64_t (*object_start)(Checks*, const void* root);
  std::uint64_t (*object_bytes)(Checks*, const void* root);
  /// An access lies outside those bounds. Returns 1 if it is valid all the same.
  std::uint64_t (*outside_object)(Checks*, std::uint32_t thread, SourceSite*, const void* root, const void* address,
                                  std::uint64_t bytes);
  /// An access lies outside the variable that it names.
  void (*outside_variable)(Checks*, std::uint32_t thread, SourceSite*, SourceSite* variable, std::int64_t offset,
                           std::uint64_t bytes, std::uint64_t variable_bytes);
  void (*misaligned)(Checks*, std::uint32_t thread, SourceSite*, std::uint64_t address);
  /// A local or __shared__ variable begins its life, unwritten.
  void (*declare)(Checks*, std::uint32_t thread, SourceSite*, void* start, std::uint64_t bytes);
  void* (*allocate)(Checks*, std::uint32_t thread, SourceSite*, std::uint64_t bytes);
  void (*release)(Checks*, std::uint32_t thread, SourceSite*, void* memory);

  // For the body that checks everything, which is scalar: it runs one thread at a time.

  void (*start_block)(Checks*, std::uint32_t thread, std::uint32_t wave_size);
  /// These four do the access, if it is valid. A null `from_site` means a source that is constant and in bounds.
  void (*load)(Checks*, std::uint32_t thread, SourceSite*, const void* root, const void* address, ValueHeader*);
  void (*store)(Checks*, std::uint32_t thread, SourceSite*, const void* root, void* address, const ValueHeader*);
  void (*fill)(Checks*, std::uint32_t thread, SourceSite*, const void* root, void* to, std::uint32_t value,
               std::uint64_t bytes);
  void (*copy)(Checks*, std::uint32_t thread, SourceSite*, const void* root, void* to, SourceSite* from_site,
               const void* from_root, const void* from, std::uint64_t bytes);
  /// Around an atomic update, which must go to the address that is returned. The buffer brings the operand's shadow
  /// and takes the old value's. `replaces` is 1 if the new value does not depend on the old.
  void* (*begin_update)(Checks*, std::uint32_t thread, SourceSite*, const void* root, void* address, ValueHeader*,
                        std::uint32_t replaces);
  void (*end_update)(Checks*, std::uint32_t thread, std::uint32_t changed_memory);

  void (*fence)(Checks*, std::uint32_t thread, std::uint32_t beyond_block);
  /// After the lanes have met, in each of them.
  void (*wave_synced)(Checks*, std::uint32_t thread, std::uint64_t lanes);
  /// A `_sync` function's mask names these lanes, and those are present.
  void (*mask_used)(Checks*, std::uint32_t thread, SourceSite*, std::uint64_t named, std::uint64_t present);
  void (*barrier_passed)(Checks*, std::uint32_t thread, SourceSite*);
  /// Before and after Context::grid_barrier.
  void (*grid_barrier)(Checks*, std::uint32_t thread, std::uint32_t passed);

  /// For a variable that lives in registers.
  std::uint64_t (*origin_of)(Checks*, SourceSite* variable);
  /// A value with unwritten bits decides something.
  void (*unwritten_used)(Checks*, std::uint32_t thread, SourceSite*, Origin, Decision);

  /// After the lanes have met only because a wave runs in lock-step, or before barrier_passed for that barrier.
  void (*met_in_lock_step)(Checks*, std::uint32_t thread, SourceSite* barrier, std::uint64_t lanes);

  /// sizeof(Checks) in the runtime. Code may use a member below only if this covers it.
  std::uint64_t size;
};

}  // namespace rukh::image
