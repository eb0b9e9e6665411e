// Each of the Mapper's functions as the driver's.
#include "runtime/device/nvidia/mapper.hpp"

#include "runtime/device/error.hpp"

namespace rukh::device::nvidia {
namespace {

class DriverStorage final : public Storage {
 public:
  DriverStorage(Context& context, CUstorage handle) : context_(context), handle_(handle) {}

  ~DriverStorage() override {
    context_.enter();
    cuMemRelease(handle_);
  }

  void map(void* address, std::size_t bytes) override {
    context_.enter();
    check(cuMemMap(address, bytes, 0, handle_, 0));
  }

  int export_descriptor() override {
    context_.enter();
    int descriptor = -1;
    check(cuMemExportToShareableHandle(&descriptor, handle_, kHandleIsDescriptor, 0));
    return descriptor;
  }

 private:
  Context& context_;
  CUstorage handle_;
};

class DriverMapper final : public Mapper {
 public:
  DriverMapper(Context& context, Memory& memory) : context_(context), memory_(memory) {}

  std::size_t granularity() override {
    context_.enter();
    const StorageProperties properties{.location = {.device = context_.device()}};
    std::size_t bytes = 0;
    check(cuMemGetAllocationGranularity(&bytes, &properties, 0));
    return bytes;
  }

  void* reserve(std::size_t bytes, std::size_t alignment, void* hint) override {
    context_.enter();
    void* address = nullptr;
    check(cuMemAddressReserve(&address, bytes, alignment, hint, 0));
    return address;
  }

  void unreserve(void* address, std::size_t bytes) override {
    context_.enter();
    check_unless_exiting(cuMemAddressFree(address, bytes));
  }

  std::unique_ptr<Storage> create_storage(std::size_t bytes, bool exportable) override {
    context_.enter();
    const StorageProperties properties{.handle_types = exportable ? kHandleIsDescriptor : 0,
                                       .location = {.device = context_.device()}};
    CUstorage handle = 0;
    check(cuMemCreate(&handle, bytes, &properties, 0));
    return std::make_unique<DriverStorage>(context_, handle);
  }

  std::unique_ptr<Storage> import_storage(int descriptor) override {
    context_.enter();
    CUstorage handle = 0;
    check(cuMemImportFromShareableHandle(&handle, descriptor, kHandleIsDescriptor));
    return std::make_unique<DriverStorage>(context_, handle);
  }

  void protect(void* address, std::size_t bytes, bool readable, bool writable) override {
    context_.enter();
    const Access access{{.device = context_.device()}, writable ? 3 : readable ? 1 : 0};
    check(cuMemSetAccess(address, bytes, &access, 1));
  }

  void unmap(void* address, std::size_t bytes) override {
    context_.enter();
    check_unless_exiting(cuMemUnmap(address, bytes));
  }

  Passport share(std::span<std::byte> allocation, std::size_t offset) override {
    require(offset == 0, hipErrorNotSupported);  // the driver's handle fills the passport
    context_.enter();
    Passport passport{};
    check(cuIpcGetMemHandle(&passport, allocation.data()));
    memory_.never_reuse(allocation.data());
    return passport;
  }

  std::span<std::byte> open(const Passport& passport, bool /*even_own*/) override {
    context_.enter();
    void* start = nullptr;
    std::size_t bytes = 0;
    check(cuIpcOpenMemHandle(&start, passport, kLazyPeerAccess));
    check(cuMemGetAddressRange(nullptr, &bytes, start));
    return {static_cast<std::byte*>(start), bytes};
  }

  void close(std::span<std::byte> opened) override {
    context_.enter();
    check_unless_exiting(cuIpcCloseMemHandle(opened.data()));
  }

 private:
  Context& context_;
  Memory& memory_;
};

}  // namespace

std::unique_ptr<Mapper> make_mapper(Context& context, Memory& memory) {
  return std::make_unique<DriverMapper>(context, memory);
}

}  // namespace rukh::device::nvidia
