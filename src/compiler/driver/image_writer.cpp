#include "compiler/driver/image_writer.hpp"

namespace rukh::compiler {
namespace {

class ImageWriter {
 public:
  ImageWriter(Module& module, const Target& target) : module_(module), target_(target), builder_(module.getContext()) {}

  Constant* write(const Interface& interface) {
    const auto kernels = map_to_vector(interface.kernels, [&](const KernelInfo& kernel) { return write(kernel); });
    const auto variables = map_to_vector(interface.variables, [&](const VariableInfo& v) { return write(v); });
    return record<image::Image>(
        {builder_.getInt64(image::kMagic), word(image::kFormatVersion), word(sizeof(image::Image)),
         text(target_.architecture + target_.suffixes), word(target_.wave_size),
         word((target_.library ? image::kLibrary : 0) | (target_.check ? image::kCheckedImage : 0)), word(target_.isas),
         word(kernels.size()), word(variables.size()), word(0), array(kernels), array(variables), text(interface.ptx),
         write(interface.storage)});
  }

 private:
  Constant* write(const KernelInfo& kernel) {
    const auto arguments = map_to_vector(kernel.arguments, [&](const image::Argument& argument) {
      return record<image::Argument>({word(argument.offset), word(argument.size)});
    });
    SmallVector<Constant*> machines;
    for (const image::Isa isa : {image::kIsaV4, image::kIsaV3, image::kIsaV2}) {
      if (!kernel.run[isa].empty())
        machines.push_back(sized<image::Machine>(
            {word(isa), word(image::kNeedsThreadLayout | image::kNeedsSlices | image::kNeedsApart), word(0),
             address(kernel.run[isa]), null()}));
    }
    if (!kernel.ptx_name.empty()) {
      const uint32_t needs = (kernel.flags & image::kPtxFolded) != 0 ? image::kNeedsFolding : 0;
      machines.push_back(sized<image::Machine>(
          {word(image::kPtx), word(needs), word(kernel.ptx_shared_bytes), null(), text(kernel.ptx_name)}));
    }
    return sized<image::Kernel>({word(kernel.flags), text(kernel.name), array(arguments), array(machines),
                                 word(arguments.size()), word(machines.size()), word(kernel.argument_bytes),
                                 word(kernel.argument_alignment), word(kernel.static_shared_bytes),
                                 word(kernel.private_bytes), word(kernel.max_threads), word(0),
                                 array(map_to_vector(kernel.spacing, [&](uint32_t value) { return word(value); }))});
  }

  Constant* write(const VariableInfo& variable) {
    return sized<image::Variable>({word(variable.flags), text(variable.name), text(variable.ptx_name),
                                   address(variable.name), builder_.getInt64(variable.size)});
  }

  Constant* write(const StorageInfo& storage) {
    const auto number = [&](uint64_t value) -> Constant* { return builder_.getInt64(value); };
    return record<image::Storage>({storage.start ? storage.start : null(), number(storage.bytes),
                                   number(storage.alignment), storage.initial ? storage.initial : null(),
                                   number(storage.initial_bytes), array(map_to_vector(storage.pointers, number)),
                                   number(storage.pointers.size())});
  }

  /// A record that begins with its size.
  template <class Layout>
  Constant* sized(SmallVector<Constant*> fields) {
    fields.insert(fields.begin(), word(sizeof(Layout)));
    return record<Layout>(fields);
  }

  template <class Layout>
  Constant* record(ArrayRef<Constant*> fields) {
    Constant* value = ConstantStruct::getAnon(fields);
    if (module_.getDataLayout().getTypeAllocSize(value->getType()) != sizeof(Layout)) {
      reportFatalInternalError("the image writer disagrees with image.hpp");
    }
    return value;
  }

  Constant* word(uint32_t value) { return builder_.getInt32(value); }
  Constant* null() { return ConstantPointerNull::get(builder_.getPtrTy()); }

  Constant* address(StringRef name) {
    Constant* value = module_.getNamedValue(name);
    return value ? value : null();
  }

  Constant* stored(Constant* value) {
    return new GlobalVariable(module_, value->getType(), true, GlobalValue::PrivateLinkage, value, "rukh.image");
  }

  Constant* text(StringRef value) {
    return value.empty() ? null() : stored(ConstantDataArray::getString(module_.getContext(), value));
  }

  Constant* array(ArrayRef<Constant*> elements) {
    if (elements.empty()) return null();
    return stored(ConstantArray::get(ArrayType::get(elements[0]->getType(), elements.size()), elements));
  }

  Module& module_;
  const Target& target_;
  IRBuilder<> builder_;
};

}  // namespace

GlobalVariable& write_image(Module& module, const Interface& interface, const Target& target) {
  Constant* image = ImageWriter(module, target).write(interface);
  for (GlobalObject& object : module.global_objects()) {
    if (!object.isDeclaration() && !object.hasLocalLinkage()) object.setLinkage(GlobalValue::InternalLinkage);
  }
  return *new GlobalVariable(module, image->getType(), true, GlobalValue::InternalLinkage, image, "rukh.image");
}

}  // namespace rukh::compiler
