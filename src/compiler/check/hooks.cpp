// bind_hooks: turns the hook primitives into calls through the runtime's table.
//
//   call i64 (i32, ...) @__rukh_hook(i32 1040, i32 %thread)   =>   %checks = call ptr @__rukh_checks()
//                                                                  %hook = load ptr, ptr (%checks + 1040)
//                                                                  call i64 %hook(ptr %checks, i32 %thread)
//
// Until then they are direct calls, which is all that the other passes know of.

#include "compiler/check/hooks.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/check/check.hpp"

namespace rukh::compiler {
namespace {

std::string path_of(const DIFile* file) {
  if (!file) return "";
  SmallString<128> path(file->getFilename());
  if (sys::path::is_absolute(file->getDirectory())) sys::path::make_absolute(file->getDirectory(), path);
  sys::path::remove_dots(path, true);
  return path.str().str();
}

/// The innermost frame in the user's own code, if there is any.
const DILocation* users_frame(const DILocation* frame) {
  while (frame && image::is_library_header(path_of(frame->getFile()))) frame = frame->getInlinedAt();
  return frame;
}

}  // namespace

void bind_hooks(Module& module) {
  for (const Primitive primitive : {Primitive::hook, Primitive::query}) {
    for (CallInst* call : calls_to(module, primitive)) {
      IRBuilder<> builder(call);
      SmallVector<Value*> arguments(call->args());
      Value* checks = call_primitive(builder, Primitive::checks);
      LoadInst* hook = builder.CreateLoad(builder.getPtrTy(), builder.CreatePtrAdd(checks, arguments[0]));
      hook->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(module.getContext(), {}));
      arguments[0] = checks;
      const auto types = map_to_vector(arguments, [](Value* argument) { return argument->getType(); });
      CallInst* bound = builder.CreateCall(FunctionType::get(call->getType(), types, false), hook, arguments);
      bound->setMemoryEffects(call->getMemoryEffects());
      bound->setDoesNotThrow();
      bound->addFnAttr(Attribute::WillReturn);
      if (call->hasFnAttr(Attribute::Cold)) bound->addFnAttr(Attribute::Cold);
      replace(*call, bound);
    }
  }
}

CallInst* declaration_of(AllocaInst& variable) {
  for (User* user : variable.users()) {
    auto* call = dyn_cast<CallInst>(user);
    if (call && primitive_of(*call) == Primitive::hook &&
        cast<ConstantInt>(call->getArgOperand(0))->equalsInt(slot_of(&image::Checks::declare))) {
      return call;
    }
  }
  return nullptr;
}

SmallVector<Instruction*> lifetime_starts(AllocaInst& variable) {
  SmallVector<Instruction*> starts;
  for (User* user : variable.users()) {
    const auto* mark = dyn_cast<LifetimeIntrinsic>(user);
    if (mark && mark->getIntrinsicID() == Intrinsic::lifetime_start) starts.push_back(cast<Instruction>(user));
  }
  return starts;
}

void only_if(IRBuilderBase& builder, Value* condition) {
  const DebugLoc place = builder.getCurrentDebugLocation();
  BasicBlock* before = builder.GetInsertBlock();
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(condition, builder.GetInsertPoint(), false,
                                                   MDBuilder(builder.getContext()).createUnlikelyBranchWeights()));
  builder.SetCurrentDebugLocation(place);
  before->getTerminator()->setMetadata(kGuardMark, MDNode::get(builder.getContext(), {}));
}

IRBuilder<> at_start_of_block(Function& kernel) {
  hoist_allocas(kernel);
  IRBuilder<> builder = at_start(kernel);
  only_if(builder, builder.CreateIsNull(call_primitive(builder, Primitive::thread_index)));
  return {builder.GetInsertBlock(), builder.GetInsertPoint()};
}

Declaration Declaration::of(AllocaInst& variable) {
  for (const DbgVariableRecord* record : findDVRDeclares(&variable)) {
    const DILocalVariable* source = record->getVariable();
    if (!image::is_library_header(path_of(source->getFile()))) {
      return {source->getName().str(), source->getFile(), source->getLine()};
    }
  }
  return {};
}

Declaration Declaration::of(const GlobalVariable& variable) {
  const uint32_t flags = is_shared(variable) ? image::kShared : image::kGlobal;
  SmallVector<DIGlobalVariableExpression*> descriptions;
  variable.getDebugInfo(descriptions);
  if (descriptions.empty()) {
    const std::string name = variable.getName().starts_with("rukh.") ? "" : source_name(variable);
    return {name.substr(name.rfind(':') + 1), nullptr, 0, flags};
  }
  const DIGlobalVariable* source = descriptions.front()->getVariable();
  return {source->getName().str(), source->getFile(), source->getLine(), flags};
}

Constant* Sites::text(StringRef value) {
  if (value.empty()) return ConstantPointerNull::get(PointerType::getUnqual(module_.getContext()));
  Constant*& stored = texts_[value];
  if (!stored) stored = IRBuilder<>(module_.getContext()).CreateGlobalString(value, "text", 0, &module_);
  return stored;
}

Constant* Sites::make(const Declaration& place, Constant* caller, uint64_t bytes, Align alignment) {
  IRBuilder<> builder(module_.getContext());
  Constant* value = ConstantStruct::getAnon(
      {text(path_of(place.file)), text(place.name), caller, text(""), builder.getInt32(place.file ? place.line : 0),
       builder.getInt32(place.flags), builder.getInt32(bytes), builder.getInt32(alignment.value())});
  static_assert(sizeof(image::SourceSite) == 4 * sizeof(void*) + 4 * sizeof(uint32_t));
  auto* site = new GlobalVariable(module_, value->getType(), false, GlobalValue::PrivateLinkage, value, "site");
  site->addAttribute(kProcessWideAttribute);
  return site;
}

Constant* Sites::caller(const DILocation* inlined_at) {
  const DILocation* frame = users_frame(inlined_at);
  if (!frame) return text("");
  if (Constant* known = callers_.lookup(frame)) return known;
  Constant* site = make({"", frame->getFile(), frame->getLine()}, caller(frame->getInlinedAt()));
  return callers_[frame] = site;
}

Constant* Sites::at(const Instruction& instruction, uint32_t flags, uint64_t bytes, Align alignment) {
  const DILocation* innermost = instruction.getDebugLoc();
  const DILocation* frame = users_frame(innermost) ? users_frame(innermost) : innermost;
  if (!frame) return make({"", nullptr, 0, flags}, text(""), bytes, alignment);
  return make({"", frame->getFile(), frame->getLine(), flags}, caller(frame->getInlinedAt()), bytes, alignment);
}

Constant* Sites::at(const Access& access) {
  const Instruction& instruction = *access.instruction;
  uint32_t flags = instruction.isAtomic() ? image::kAtomic : instruction.isVolatile() ? image::kVolatile : 0;
  if (access.writes) flags |= image::kWrites;
  if (instruction.hasMetadata(kPreparesAtomicMark)) flags |= image::kPreparesAtomic;
  if (isa<AtomicRMWInst>(instruction) && instruction.use_empty()) flags |= image::kResultUnused;
  const auto* bytes = dyn_cast<ConstantInt>(access.bytes);
  return at(instruction, flags, bytes ? bytes->getLimitedValue(UINT32_MAX) : 0, access.alignment);
}

Constant* Sites::of(const Declaration& declaration) { return make(declaration, text("")); }

bool is_checked(const Function& function) {
  if (function.isDeclaration()) return false;
  if (function.getSubprogram() || is_kernel(function) || function.getName().starts_with("_Z")) return true;
  const auto is_pointer = [](const Argument& argument) { return argument.getType()->isPointerTy(); };
  return !function.onlyReadsMemory() || any_of(function.args(), is_pointer);
}

}  // namespace rukh::compiler
