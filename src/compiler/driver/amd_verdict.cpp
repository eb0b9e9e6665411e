// No table says what each GPU lacks. Clang has AMD's back end, so that is asked, in a child process, since some of its
// refusals are crashes. Compiling every kernel twice would be too slow, and is seldom needed:
//
// 1. A kernel is suspect if its variables may be too large. So is one that has an uncommon builtin, if the back end
//    refuses a module of probes, which call each such builtin once with its constant operands.
// 2. The suspects are optimised as for AMD, which may remove the cause: `if (warpSize == 64)` hides an instruction.
// 3. If a cause is left, the back end compiles them. Only what it then refuses is an error.

#include "compiler/driver/amd_verdict.hpp"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/AMDGPUAddrSpace.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <map>

#include "compiler/driver/clang.hpp"
#include "compiler/driver/process.hpp"
#include "compiler/lower/lower.hpp"
#include "compiler/support/interface.hpp"

namespace rukh::driver {
namespace {

using namespace llvm;
using compiler::FunctionSet;

/// Every GPU has these intrinsics, which are all that most files use.
constexpr const char* kCommonIntrinsics =
    "^llvm\\.amdgcn\\.(work(item|group)\\.id\\..|(implicitarg|dispatch)\\.ptr|(s|wave)\\.barrier|s\\.sleep|ballot|"
    "mbcnt\\...|ds\\.(b?permute|swizzle)|read(first)?lane|wavefrontsize|is\\.(shared|private)|[if]cmp|[su]bfe|perm|"
    "rcp|rsq|sqrt|exp2|log|sin|cos|class|fract|frexp\\.(exp|mant))$";

/// Every GPU has the instructions for these too, although the back end fails on their types.
constexpr const char* kAccessesOfBytes = "\\.buffer\\.(load|store)\\.v[0-9]+i8$";

/// The least that any GPU allows a thread, less room for the registers that it spills.
constexpr uint64_t kSafePrivateBytes = 120 << 10;

/// The calls of one intrinsic with the same constant operands.
using Calls = SmallVector<CallInst*, 2>;

bool is_fixed(const CallInst& call, const Use& operand) {
  return call.paramHasAttr(operand.getOperandNo(), Attribute::ImmArg) || isa<MetadataAsValue>(operand);
}

/// The call of an intrinsic that was declared by hand may get its constants only from the optimiser. Until then Clang
/// takes it for invalid, so it is not judged.
bool lacks_constants(const CallInst& call) {
  return any_of(call.args(), [&](const Use& operand) {
    return is_fixed(call, operand) && !isa<ConstantData, MetadataAsValue>(operand);
  });
}

void hide_calls_that_lack_constants(Module& module) {
  for (CallInst* call : compiler::all<CallInst>(module)) {
    if (!isa<IntrinsicInst>(call) || !lacks_constants(*call)) continue;
    call->setCalledFunction(
        module.getOrInsertFunction(("hidden." + call->getCalledFunction()->getName()).str(), call->getFunctionType()));
  }
}

SmallVector<Calls> uncommon_calls(Module& module) {
  using Form = std::vector<Value*>;
  const Regex common(kCommonIntrinsics), of_bytes(kAccessesOfBytes);
  MapVector<Form, Calls, std::map<Form, unsigned>> forms;
  for (Function& function : module) {
    if (!function.isTargetIntrinsic() || common.match(Intrinsic::getBaseName(function.getIntrinsicID()))) continue;
    if (of_bytes.match(function.getName())) continue;
    for (CallInst* call : compiler::calls_to(&function)) {
      if (lacks_constants(*call)) continue;
      Form form{&function};
      for (const Use& operand : call->args()) {
        if (is_fixed(*call, operand)) form.push_back(operand);
      }
      forms[form].push_back(call);
    }
  }
  return to_vector_of<Calls>(make_second_range(forms));
}

/// A kernel that calls the same intrinsic. Its lanes' operands differ, or the back end might need no instruction.
void add_probe(Module& probes, const CallInst& call) {
  IRBuilder<> builder(probes.getContext());
  Type* pointer = builder.getPtrTy(AMDGPUAS::GLOBAL_ADDRESS);
  Function* kernel = Function::Create(FunctionType::get(builder.getVoidTy(), pointer, false),
                                      GlobalValue::ExternalLinkage, "probe", probes);
  kernel->setCallingConv(CallingConv::AMDGPU_KERNEL);
  kernel->addFnAttr("target-features", call.getFunction()->getFnAttribute("target-features").getValueAsString());
  builder.SetInsertPoint(BasicBlock::Create(probes.getContext(), "", kernel));
  Value* thread = builder.CreateIntrinsic(Intrinsic::amdgcn_workitem_id_x, {});
  Value* memory = builder.CreateGEP(builder.getInt64Ty(), kernel->getArg(0), thread);
  const SmallVector<Value*> operands = map_to_vector(call.args(), [&](const Use& operand) -> Value* {
    return is_fixed(call, operand) ? operand.get() : builder.CreateLoad(operand->getType(), memory, true);
  });
  const FunctionCallee intrinsic =
      probes.getOrInsertFunction(call.getCalledFunction()->getName(), call.getFunctionType());
  Value* result = builder.CreateCall(intrinsic, operands);
  if (result->getType()->isSized()) builder.CreateStore(result, memory);
  builder.CreateRetVoid();
}

bool is_amd_kernel(const Function& function) {
  return function.getCallingConv() == CallingConv::AMDGPU_KERNEL && !function.isDeclaration();
}

uint64_t most_shared_bytes(const GlobalVariable* variable) {
  if (variable->getAddressSpace() != AMDGPUAS::LOCAL_ADDRESS) return 0;
  return compiler::size_of(*variable) + variable->getDataLayout().getPreferredAlign(variable).value() - 1;
}

FunctionSet large_kernels(Module& module, const compiler::Target& target) {
  const auto is_too_much = [&](auto&& variables) {
    return sum_of(map_range(variables, most_shared_bytes)) > target.gpu().shared_bytes;
  };
  uint64_t all_private = 0;
  for (const AllocaInst* local : compiler::all<AllocaInst>(module))
    all_private += local->getAllocationSize(module.getDataLayout()).value_or(TypeSize::getZero());
  const bool much_shared = is_too_much(make_pointer_range(module.globals()));
  FunctionSet kernels;
  for (Function& kernel : make_filter_range(module, is_amd_kernel)) {
    if ((much_shared && is_too_much(compiler::variables_named_by(kernel))) ||
        (all_private > kSafePrivateBytes && compiler::fixed_stack_bytes(kernel) > kSafePrivateBytes))
      kernels.insert(&kernel);
  }
  return kernels;
}

class AmdBackEnd {
 public:
  explicit AmdBackEnd(const compiler::Target& target) : target_(target) {}

  /// Its messages, or nothing if it accepts the module.
  std::optional<std::string> objection_to(const Module& module) const {
    return run(module, {"-disable-llvm-passes", "-S", "-o", "/dev/null"});
  }

  std::optional<std::string> objection_to(ArrayRef<Calls> forms) const {
    if (forms.empty()) return std::nullopt;
    const Module& source = *forms.front().front()->getModule();
    Module probes("probes", source.getContext());
    probes.setTargetTriple(source.getTargetTriple());
    probes.setDataLayout(source.getDataLayout());
    for (const Calls& calls : forms) add_probe(probes, *calls.front());
    return objection_to(probes);
  }

  /// A module of these kernels alone, as the back end would get it, or null.
  std::unique_ptr<Module> optimise(const Module& module, const FunctionSet& kernels) const {
    ValueToValueMapTy copies;
    const std::unique_ptr<Module> copy = CloneModule(module, copies, [&](const GlobalValue* value) {
      auto* function = dyn_cast<Function>(const_cast<GlobalValue*>(value));
      return !function || !is_amd_kernel(*function) || kernels.contains(function);
    });
    hide_calls_that_lack_constants(*copy);
    compiler::keep_what_kernels_need(*copy);
    const ScopedFile output(ScopedFile::temporary("bc"));
    SMDiagnostic unused;
    if (run(*copy, {"-emit-llvm-bc", "-o", output.path()})) return nullptr;
    return parseIRFile(output.path(), unused, module.getContext());
  }

  /// Adds those forms that it refuses, each with its messages.
  void find_refused(ArrayRef<Calls> forms, SmallVector<std::pair<Calls, std::string>>& refused) const {
    const std::optional<std::string> objection = objection_to(forms);
    if (!objection) return;
    if (forms.size() == 1) return refused.push_back({forms.front(), *objection});
    find_refused(forms.take_front(forms.size() / 2), refused);
    find_refused(forms.drop_front(forms.size() / 2), refused);
  }

 private:
  std::optional<std::string> run(const Module& module, const Words& action) const {
    const ScopedFile input(ScopedFile::temporary("bc"));
    const ScopedFile messages(ScopedFile::temporary("txt"));
    std::string bitcode;
    raw_string_ostream stream(bitcode);
    WriteBitcodeToFile(module, stream);
    write_file(input.path(), bitcode);
    sys::Process::PreventCoreFiles();
    const Words command = Words{kClang, "-cc1", "-triple", "amdgcn-amd-amdhsa", "-target-cpu", target_.architecture} +
                          Words{"-O" + std::to_string(target_.opt_level), "-w", "-mllvm", "-disable-symbolication"};
    if (Process(command + action + Words{"-x", "ir", input.path()}, Echo::none, &messages).survived_and_succeeded())
      return std::nullopt;
    return read_file(messages.path());
  }

  const compiler::Target& target_;
};

void report_instruction(const CallInst& call, StringRef messages, const compiler::Target& target) {
  std::string name = Intrinsic::getBaseName(call.getIntrinsicID()).drop_front(strlen("llvm.")).str();
  llvm::replace(name, '.', '_');
  SmallVector<StringRef> parts;
  const bool has_reason = Regex("Illegal instruction detected: ([^\n]*)").match(messages, &parts);
  compiler::report_error(call, target.architecture + " has no instruction for this call of '__builtin_" + name + "'" +
                                   (has_reason ? " (" + parts[1].str() + ")" : ""));
}

void report_memory(Module& module, StringRef messages, const compiler::Target& target) {
  const Regex excess(
      "(local memory|stack frame size) \\(([0-9]+)\\) exceeds limit \\(([0-9]+)\\) in function '([^']*)'");
  for (const StringRef line : split(messages, '\n')) {
    SmallVector<StringRef> parts;
    const Function* function = excess.match(line, &parts) ? module.getFunction(parts[4]) : nullptr;
    if (!function) continue;
    const char* what = parts[1] == "local memory" ? "a block's __shared__ variables" : "a thread's local variables";
    compiler::report_error(*function, what + (" take " + parts[2] + " bytes; the limit is " + parts[3] + " on " +
                                              target.architecture + ", in '" + compiler::source_name(*function) + "'"));
  }
}

}  // namespace

void refuse_what_amd_refuses(Module& module, const compiler::Target& target) {
  const AmdBackEnd amd(target);
  FunctionSet suspects = large_kernels(module, target);
  if (const SmallVector<Calls> forms = uncommon_calls(module); amd.objection_to(forms)) {
    DenseSet<const Instruction*> calls;
    for (const Calls& form : forms) calls.insert_range(form);
    suspects.insert_range(
        compiler::functions_reaching(module, [&](const Instruction& i) { return calls.contains(&i); }));
  }
  if (suspects.empty()) return;

  const std::unique_ptr<Module> optimised = amd.optimise(module, suspects);
  if (!optimised) return;
  SmallVector<std::pair<Calls, std::string>> refused;
  amd.find_refused(uncommon_calls(*optimised), refused);
  if (refused.empty() && large_kernels(*optimised, target).empty()) return;

  const std::optional<std::string> objection = amd.objection_to(*optimised);
  if (!objection) return;
  for (const auto& [calls, messages] : refused) {
    for (const CallInst* call : calls) report_instruction(*call, messages, target);
  }
  report_memory(module, *objection, target);
}

}  // namespace rukh::driver
