// Each of the Mapper's functions as the driver's.
#include "runtime/device/nvidia/mapper.hpp"

#include "runtime/device/error.hpp"

namespace rukh::device::nvidia {
namespace {

class DriverStorage final : public Storage {
 public:
  DriverStorage(Gpu& gpu, CUstorage handle) : gpu_(gpu), handle_(handle) {}

  ~DriverStorage() override {
    gpu_.enter();
    cuMemRelease(handle_);
  }

  void map(void* address, std::size_t bytes) override {
    gpu_.enter();
    check(cuMemMap(address, bytes, 0, handle_, 0));
  }

  int export_descriptor() override {
    gpu_.enter();
    int descriptor = -1;
    check(cuMemExportToShareableHandle(&descriptor, handle_, kHandleIsDescriptor, 0));
    return descriptor;
  }

 private:
  Gpu& gpu_;
  CUstorage handle_;
};

class DriverMapper final : public Mapper {
 public:
  DriverMapper(Gpu& gpu, Memory& memory) : gpu_(gpu), memory_(memory) {}

  std::size_t granularity() override {
    gpu_.enter();
    const StorageProperties properties{.location = {.device = gpu_.device()}};
    std::size_t bytes = 0;
    check(cuMemGetAllocationGranularity(&bytes, &properties, 0));
    return bytes;
  }

  void* reserve(std::size_t bytes, std::size_t alignment, void* hint) override {
    gpu_.enter();
    void* address = nullptr;
    check(cuMemAddressReserve(&address, bytes, alignment, hint, 0));
    return address;
  }

  void unreserve(void* address, std::size_t bytes) override {
    gpu_.enter();
    check_unless_exiting(cuMemAddressFree(address, bytes));
  }

  std::unique_ptr<Storage> create_storage(std::size_t bytes, bool exportable) override {
    gpu_.enter();
    const StorageProperties properties{.handle_types = exportable ? kHandleIsDescriptor : 0,
                                       .location = {.device = gpu_.device()}};
    CUstorage handle = 0;
    check(cuMemCreate(&handle, bytes, &properties, 0));
    return std::make_unique<DriverStorage>(gpu_, handle);
  }

  std::unique_ptr<Storage> import_storage(int descriptor) override {
    gpu_.enter();
    CUstorage handle = 0;
    check(cuMemImportFromShareableHandle(&handle, descriptor, kHandleIsDescriptor));
    return std::make_unique<DriverStorage>(gpu_, handle);
  }

  void protect(void* address, std::size_t bytes, bool readable, bool writable) override {
    gpu_.enter();
    const Access access{{.device = gpu_.device()}, writable ? 3 : readable ? 1 : 0};
    check(cuMemSetAccess(address, bytes, &access, 1));
  }

  void unmap(void* address, std::size_t bytes) override {
    gpu_.enter();
    check_unless_exiting(cuMemUnmap(address, bytes));
  }

  IpcHandle share(std::span<std::byte> allocation, std::size_t offset) override {
    require(offset == 0, hipErrorNotSupported);  // the driver's handle fills the IPC handle
    gpu_.enter();
    IpcHandle ipc_handle{};
    check(cuIpcGetMemHandle(&ipc_handle, allocation.data()));
    memory_.never_reuse(allocation.data());
    return ipc_handle;
  }

  std::span<std::byte> open(const IpcHandle& ipc_handle, bool /*even_own*/) override {
    gpu_.enter();
    void* start = nullptr;
    std::size_t bytes = 0;
    check(cuIpcOpenMemHandle(&start, ipc_handle, kLazyPeerAccess));
    check(cuMemGetAddressRange(nullptr, &bytes, start));
    return {static_cast<std::byte*>(start), bytes};
  }

  void close(std::span<std::byte> opened) override {
    gpu_.enter();
    check_unless_exiting(cuIpcCloseMemHandle(opened.data()));
  }

 private:
  Gpu& gpu_;
  Memory& memory_;
};

}  // namespace

std::unique_ptr<Mapper> make_mapper(Gpu& gpu, Memory& memory) { return std::make_unique<DriverMapper>(gpu, memory); }

}  // namespace rukh::device::nvidia
