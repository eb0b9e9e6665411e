// User objects: resources of the program that live as long as it or any graph refers to them.
#pragma once

#include <hip/api/graph_types.h>

#include <functional>
#include <memory>

namespace rukh::runtime {

/// Its destructor runs when the last reference goes, whether the program's or a graph's.
class UserObject {
 public:
  explicit UserObject(std::function<void()> destroy) : destroy_(std::move(destroy)) {}
  UserObject(const UserObject&) = delete;
  UserObject& operator=(const UserObject&) = delete;
  ~UserObject() { destroy_(); }

 private:
  std::function<void()> destroy_;
};

/// The program starts with `count` references.
hipUserObject_t create_user_object(hipHostFn_t destroy, void* data, unsigned count);

/// Gives the program `sign * count` more references. Null if the object is gone, which as in ROCm is no error.
std::shared_ptr<UserObject> change_references(hipUserObject_t handle, unsigned count, int sign);

}  // namespace rukh::runtime
