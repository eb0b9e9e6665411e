// Each function goes to one part, and the variables stay in the first. A context serves one thread at a time, so each
// part travels to its thread as bitcode.

#include "compiler/support/parts.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/Support/ThreadPool.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace rukh::compiler {
namespace {

/// In instructions, which take about a fifth of a second.
constexpr size_t kShortestPart = 4000;
constexpr size_t kMostParts = 8;

/// A global that is not listed is in the first part.
using Places = DenseMap<const GlobalValue*, size_t>;

/// One that is private and unused is there for the code generator to call.
bool is_in_every_part(const GlobalValue& global) {
  return isa<Function>(global) && global.hasLocalLinkage() && global.use_empty();
}

/// The longest function that is left goes to the shortest part.
Places deal_functions(const Module& module, size_t count) {
  SmallVector<std::pair<size_t, const Function*>> functions;
  for (const Function& function : module) {
    if (!function.isDeclaration() && !function.hasComdat())
      functions.emplace_back(function.getInstructionCount(), &function);
  }
  sort(functions, [](const auto& a, const auto& b) {
    return std::pair(a.first, a.second->getName()) > std::pair(b.first, b.second->getName());
  });
  SmallVector<size_t> lengths(count);
  Places places;
  for (const auto& [length, function] : functions) {
    size_t* shortest = min_element(lengths);
    *shortest += length;
    places[function] = shortest - lengths.begin();
  }
  return places;
}

bool is_used_outside(const Value& value, size_t part, const Places& places) {
  return any_of(value.users(), [&](const User* user) {
    const auto* instruction = dyn_cast<Instruction>(user);
    const GlobalValue* holder = instruction ? instruction->getFunction() : dyn_cast<GlobalValue>(user);
    return holder ? places.lookup(holder) != part || is_in_every_part(*holder) : is_used_outside(*user, part, places);
  });
}

void share_names(Module& module, const Places& places, StringRef suffix) {
  for (GlobalValue& global : module.global_values()) {
    if (!global.hasLocalLinkage() || !is_used_outside(global, places.lookup(&global), places)) continue;
    global.setName(global.getName() + "." + suffix);
    global.setLinkage(GlobalValue::ExternalLinkage);
    global.setVisibility(GlobalValue::HiddenVisibility);
  }
}

std::string bitcode_of_part(const Module& module, size_t part, const Places& places) {
  ValueToValueMapTy values;
  const std::unique_ptr<Module> copy = CloneModule(module, values, [&](const GlobalValue* global) {
    return places.lookup(global) == part || is_in_every_part(*global);
  });
  for (GlobalValue& global : make_early_inc_range(copy->global_values())) {
    if (global.isDeclaration() && global.use_empty()) global.eraseFromParent();
  }
  std::string bitcode;
  raw_string_ostream stream(bitcode);
  WriteBitcodeToFile(*copy, stream);
  return bitcode;
}

/// Empty if there is an error or a warning.
std::string emit_quietly(StringRef bitcode, Emitter emit) {
  LLVMContext context;
  bool troubled = false;
  context.setDiagnosticHandlerCallBack(
      [](const DiagnosticInfo* info, void* flag) { *static_cast<bool*>(flag) |= info->getSeverity() <= DS_Warning; },
      &troubled);
  const std::unique_ptr<Module> module = cantFail(parseBitcodeFile({bitcode, ""}, context));
  std::string object = emit(*module);
  return troubled ? "" : object;
}

}  // namespace

std::vector<std::string> emit_in_parts(Module& module, StringRef suffix, Emitter emit) {
  const auto whole = [&] { return std::vector{emit(module)}; };
  const size_t count = std::min<size_t>(module.getInstructionCount() / kShortestPart, kMostParts);
  if (count < 2 || !module.getModuleInlineAsm().empty()) return whole();

  const Places places = deal_functions(module, count);
  share_names(module, places, suffix);
  std::vector<std::string> objects(count);
  DefaultThreadPool pool(hardware_concurrency());
  for (size_t part = 0; part < count; ++part) {
    pool.async([&object = objects[part], bitcode = bitcode_of_part(module, part, places), emit] {
      object = emit_quietly(bitcode, emit);
    });
  }
  pool.wait();
  return is_contained(objects, "") ? whole() : objects;  // which reports the trouble
}

}  // namespace rukh::compiler
