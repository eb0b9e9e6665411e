// The storage of __managed__ variables.
//
// Host code reaches such a variable through a pointer, perhaps before any HIP call and so before there is a device. It
// therefore gets pages of host memory as its object loads, and they are pinned when a device first needs them.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>

namespace rukh::runtime {

class Device;

class ManagedVariable {
 public:
  /// Sets `*pointer`. Objects that define the same inline variable get the same storage.
  static std::shared_ptr<ManagedVariable> make(void** pointer, void* initial_value, std::size_t bytes,
                                               std::size_t alignment);

  /// Shares the variable that holds this address, if there is one. Programs pass such addresses to any function.
  static bool discover(const void* address);

  ManagedVariable(void** pointer, void* initial_value, std::size_t bytes, std::size_t alignment);
  ManagedVariable(const ManagedVariable&) = delete;
  ManagedVariable& operator=(const ManagedVariable&) = delete;
  ~ManagedVariable();

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// The storage, which kernels can now reach and which is now a known allocation.
  std::byte* share();

 private:
  void** pointer_;
  void* initial_value_;
  std::size_t bytes_;
  std::byte* storage_;
  std::mutex mutex_;
  Device* pinned_by_ = nullptr;
};

}  // namespace rukh::runtime
