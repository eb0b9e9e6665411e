#include "compiler/driver/device_code.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/WithColor.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <set>

#include "abi/code_object.hpp"
#include "compiler/cpu/coverage.hpp"
#include "compiler/cpu/cpu.hpp"
#include "compiler/cpu/x86.hpp"
#include "compiler/driver/amd_verdict.hpp"
#include "compiler/driver/image_writer.hpp"
#include "compiler/driver/relocatable.hpp"
#include "compiler/passes.hpp"
#include "compiler/support/bitcode.hpp"
#include "compiler/support/parts.hpp"

namespace rukh::compiler {
namespace {

/// Prints as Clang does, and each message once, though it may come from each device and instruction set.
class Reporter final : public DiagnosticHandler {
 public:
  Reporter(std::string source, const std::string& remarks)
      : source_(std::move(source)), remarks_(!remarks.empty() && Regex(remarks).match("rukh")) {}

  bool isMissedOptRemarkEnabled(StringRef pass) const override { return remarks_ && pass == "rukh"; }

  bool handleDiagnostics(const DiagnosticInfo& info) override {
    std::string where = source_;
    std::string message;
    if (const auto* unsupported = dyn_cast<DiagnosticInfoUnsupported>(&info)) {
      where = locate(*unsupported);
      message = unsupported->getMessage().str();
    } else if (const auto* remark = dyn_cast<DiagnosticInfoOptimizationBase>(&info)) {
      if (!isMissedOptRemarkEnabled(remark->getPassName())) return true;
      where = locate(*remark);
      message = remark->getMsg() + " [-Rpass-missed=rukh]";
    } else {
      raw_string_ostream stream(message);
      DiagnosticPrinterRawOStream printer(stream);
      info.print(printer);
    }
    if (!printed_.insert(where + message).second) return true;
    switch (info.getSeverity()) {
      case DS_Error: WithColor::error(errs(), where); break;
      case DS_Warning: WithColor::warning(errs(), where); break;
      default: WithColor::remark(errs(), where); break;
    }
    errs() << message << '\n';
    return true;
  }

 private:
  std::string locate(const DiagnosticInfoWithLocationBase& info) const {
    if (!info.isLocationAvailable()) return source_;
    // Clang records a path as relative to whatever it has in common with the working folder.
    const DiagnosticLocation place = info.getLocation();
    const std::string file =
        sys::fs::exists(place.getRelativePath()) ? place.getRelativePath().str() : place.getAbsolutePath();
    return (file + ":" + Twine(place.getLine()) + ":" + Twine(place.getColumn())).str();
  }

  std::string source_;
  bool remarks_;
  std::set<std::string> printed_;
};

void add_hidden_alias(const Twine& name, GlobalVariable& variable) {
  GlobalAlias::create(GlobalValue::ExternalLinkage, name, &variable)->setVisibility(GlobalValue::HiddenVisibility);
}

/// Defines the symbols by which Clang's host code registers the image. Units that were linked also share one handle,
/// so that the first to register does so for all.
void offer_to_host(GlobalVariable& image, ArrayRef<std::string> hashes, bool linked) {
  for (const std::string& hash : hashes) add_hidden_alias("__hip_fatbin_" + hash, image);
  if (!linked) return;
  auto* handle = new GlobalVariable(*image.getParent(), image.getType(), false, GlobalValue::InternalLinkage,
                                    Constant::getNullValue(image.getType()), "rukh.handle");
  for (const std::string& hash : hashes) add_hidden_alias("__hip_gpubin_handle_" + hash, *handle);
}

/// Nothing calls these functions until the code generator does, so they come after the last clean-up.
void supply_bfloat_rounding(Module& module, const Target& target) {
  const auto is_bfloat = [](const Instruction* value) { return value->getType()->getScalarType()->isBFloatTy(); };
  if (none_of(all(module), is_bfloat)) return;
  IRBuilder<> types(module.getContext());
  module.getOrInsertFunction("__truncsfbf2", types.getBFloatTy(), types.getFloatTy());
  module.getOrInsertFunction("__truncdfbf2", types.getBFloatTy(), types.getDoubleTy());
  link_library(module, open_library(module, target, "cpu"));
}

std::optional<DeviceCode> compile(std::unique_ptr<Module> module, DeviceJob job, bool linked) {
  Target& target = job.target;
  const SmallVector<std::string> hashes = unit_hashes(*module);
  if (!hashes.empty()) target.unit = hashes.front();

  std::unique_ptr<Module> coverage = detach_coverage(*module);
  if (!target.library && is_held_to_amd(*module)) driver::refuse_what_amd_refuses(*module, target);
  if (has_errors(*module)) return std::nullopt;
  Interface interface;
  if (!run_pipelines(
          {.module = module.get(), .target = target, .interface = interface, .print_after = job.print_after}))
    return std::nullopt;
  if (target.isas == 0) module = std::make_unique<Module>(module->getSourceFileName(), module->getContext());
  if (target.isas == 0 && job.output == DeviceOutput::assembly) return DeviceCode{interface.ptx};

  // Without -g, the lines were recorded for diagnostics alone.
  if (module->debug_compile_units().empty()) StripDebugInfo(*module);
  const CodeGenerator generator = x86_code_generator(target.opt_level);
  generator.adopt(*module);
  interface.storage = gather_device_variables(*module);
  GlobalVariable& image = write_image(*module, interface, target);
  if (job.output == DeviceOutput::module_object) {
    GlobalAlias::create(GlobalValue::ExternalLinkage, image::kImageSymbol, &image);
  } else {
    offer_to_host(image, hashes, linked);
  }
  // Debuggers and coverage tools should find each function under its own name. A time trace follows one thread.
  const bool in_parts = job.output == DeviceOutput::objects && !hashes.empty() && !coverage &&
                        module->debug_compile_units().empty() && job.time_trace.empty();
  if (coverage) attach_coverage(*module, std::move(coverage), generator);
  generator.run_llvm_passes(*module, "globaldce");
  supply_bfloat_rounding(*module, target);
  verify(*module);
  DeviceCode output(1);
  if (job.output == DeviceOutput::llvm_ir) {
    raw_string_ostream(output.front()) << *module;
  } else if (in_parts) {
    output = emit_in_parts(*module, target.unit,
                           [&](Module& part) { return x86_code_generator(target.opt_level).emit(part, false); });
  } else {
    output.front() = generator.emit(*module, job.output == DeviceOutput::assembly);
  }
  return has_errors(*module) ? std::nullopt : std::optional(std::move(output));
}

std::string object_holding(Module& unit, const Target& target) {
  const CodeGenerator generator = x86_code_generator(0);
  Module holder(unit.getSourceFileName(), unit.getContext());
  generator.adopt(holder);
  const std::string section = kUnitSection.str() + join(unit_hashes(unit), "");
  embedBufferInModule(holder, MemoryBufferRef(write_unit(unit, target), ""), section);
  return generator.emit(holder, false);
}

void write_name_list(Module& module, const std::string& path) {
  Error error = writeToOutput(path, [&](raw_ostream& stream) {
    stream << take_name_expressions(module);
    return Error::success();
  });
  if (error) module.getContext().emitError(toString(std::move(error)));
}

}  // namespace

std::optional<DeviceCode> compile_device_code(const std::string& bitcode_path, const DeviceJob& job) {
  // Or the reader would verify the module. The immediate operand of an intrinsic that the program declares itself need
  // only be constant once it is optimised.
  static_cast<cl::opt<bool>*>(cl::getRegisteredOptions().lookup("disable-auto-upgrade-debug-info"))->setValue(true);
  LLVMContext context;
  SMDiagnostic problem;
  std::unique_ptr<Module> module = parseIRFile(bitcode_path, problem, context);
  if (!module) {
    problem.print("hipcc", errs());
    return std::nullopt;
  }
  context.setDiagnosticHandler(std::make_unique<Reporter>(module->getSourceFileName(), job.remarks));
  if (!job.name_list.empty()) write_name_list(*module, job.name_list);
  if (has_errors(*module)) return std::nullopt;
  if (job.output == DeviceOutput::unit) return DeviceCode{write_unit(*module, job.target)};
  if (job.output == DeviceOutput::object_of_unit) return DeviceCode{object_holding(*module, job.target)};
  return compile(std::move(module), job, false);
}

std::optional<DeviceCode> link_device_code(std::span<const Unit> units, DeviceJob job) {
  LLVMContext context;
  context.setDiagnosticHandler(std::make_unique<Reporter>("hipcc", job.remarks));
  std::unique_ptr<Module> module = link_units(context, {units.data(), units.size()}, job.target);
  return module ? compile(std::move(module), std::move(job), true) : std::nullopt;
}

}  // namespace rukh::compiler
