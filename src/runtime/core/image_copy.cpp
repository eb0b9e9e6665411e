#include "runtime/core/image_copy.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "abi/version1.hpp"
#include "runtime/device/error.hpp"

namespace rukh::runtime {
namespace {

template <class Record>
Record copy_of(const Record& stored) {
  Record record{};
  std::memcpy(&record, &stored, std::min<std::size_t>(stored.size, sizeof record));
  record.size = sizeof record;
  return record;
}

template <class Record>
std::vector<Record> copy_of(const Record* stored, std::uint32_t count) {
  std::vector<Record> records(count);
  for (Record& record : records) {
    record = copy_of(*stored);
    stored = reinterpret_cast<const Record*>(reinterpret_cast<const std::byte*>(stored) + stored->size);
  }
  return records;
}

image::Image readable_copy_of(const image::Image& stored) {
  if (stored.magic != image::kMagic) {
    report(
        "this program's kernels were not built by Rukh, which cannot run code for AMD GPUs. Rebuild it with Rukh's "
        "hipcc.");
    fail(hipErrorNoBinaryForGpu);
  }
  if (!is_readable(stored)) {
    report(
        "this program's kernels are in image format %u, and this runtime reads formats up to %u. Use the release of "
        "Rukh that built it, or rebuild it.",
        stored.version, image::kFormatVersion);
    fail(hipErrorInvalidImage);
  }
  return copy_of(stored);
}

}  // namespace

bool is_readable(const image::Image& stored) {
  return stored.magic == image::kMagic && stored.version >= 1 && stored.version <= image::kFormatVersion;
}

ImageCopy::ImageCopy(const image::Image& stored) : image_(readable_copy_of(stored)) {
  image_.version == 1 ? migrate_version1() : copy_records();
  image_.kernels = kernels_.data();
  image_.variables = variables_.data();
  for (std::size_t i = 0; i < kernels_.size(); ++i) {
    kernels_[i].machines = machines_[i].data();
    kernels_[i].machine_count = machines_[i].size();
  }
}

void ImageCopy::copy_records() {
  kernels_ = copy_of(image_.kernels, image_.kernel_count);
  variables_ = copy_of(image_.variables, image_.variable_count);
  for (const image::Kernel& kernel : kernels_) {
    std::erase_if(machines_.emplace_back(copy_of(kernel.machines, kernel.machine_count)),
                  [](const image::Machine& machine) { return (machine.needs & ~image::kKnownNeeds) != 0; });
  }
}

void ImageCopy::migrate_version1() {
  namespace old = image::version1;
  for (const auto& stored : std::span(reinterpret_cast<const old::Kernel*>(image_.kernels), image_.kernel_count)) {
    image::Kernel& kernel = kernels_.emplace_back();
    kernel.flags = stored.flags;
    kernel.name = stored.name;
    kernel.arguments = stored.arguments;
    kernel.argument_count = stored.argument_count;
    kernel.argument_bytes = stored.argument_bytes;
    kernel.argument_alignment = stored.argument_alignment;
    kernel.static_shared_bytes = stored.static_shared_bytes;
    kernel.private_bytes = stored.private_bytes;
    kernel.max_threads = stored.max_threads;
    std::vector<image::Machine>& machines = machines_.emplace_back();
    for (const image::Isa isa : {image::kIsaV4, image::kIsaV3, image::kIsaV2}) {
      if (!stored.run[isa]) continue;
      machines.emplace_back().processor = isa;
      machines.back().run = stored.run[isa];
    }
    if (!stored.ptx_name) continue;
    machines.emplace_back().processor = image::kPtx;
    machines.back().ptx_name = stored.ptx_name;
    machines.back().moved_shared_bytes = stored.ptx_shared_bytes;
  }
  for (const auto& stored :
       std::span(reinterpret_cast<const old::Variable*>(image_.variables), image_.variable_count)) {
    image::Variable& variable = variables_.emplace_back();
    variable.flags = stored.flags;
    variable.name = stored.name;
    variable.ptx_name = stored.ptx_name;
    variable.address = stored.address;
    variable.bytes = stored.bytes;
  }
}

}  // namespace rukh::runtime
