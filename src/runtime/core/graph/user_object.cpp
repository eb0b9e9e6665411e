#include "runtime/core/graph/user_object.hpp"

#include <climits>
#include <mutex>

#include "runtime/core/handles.hpp"

namespace rukh::runtime {
namespace {

/// The program's own references to a user object. Graphs hold theirs directly.
struct Ownership {
  /// Null if the object is gone.
  std::shared_ptr<UserObject> change(std::int64_t references) {
    const std::lock_guard lock(mutex);
    std::shared_ptr<UserObject> alive = object.lock();
    if (count + references < 0) return alive;  // ROCm ignores a release of more than there are
    count += references;
    held = count > 0 ? alive : nullptr;
    return alive;
  }

  std::mutex mutex;
  std::weak_ptr<UserObject> object;
  std::shared_ptr<UserObject> held;
  std::int64_t count = 0;
};

using UserObjects = Handles<hipUserObject_t, Ownership>;

}  // namespace

hipUserObject_t create_user_object(hipHostFn_t destroy, void* data, unsigned count) {
  require(destroy && count > 0 && count <= INT_MAX);
  const auto ownership = std::make_shared<Ownership>();
  hipUserObject_t handle = UserObjects::add(ownership);
  ownership->object = ownership->held = std::make_shared<UserObject>([=] {
    UserObjects::remove(handle);
    destroy(data);
  });
  ownership->count = count;
  return handle;
}

std::shared_ptr<UserObject> change_references(hipUserObject_t handle, unsigned count, int sign) {
  require(handle && count > 0 && count <= INT_MAX);
  const auto ownership = UserObjects::find(handle);
  return ownership ? ownership->change(sign * std::int64_t{count}) : nullptr;
}

}  // namespace rukh::runtime
