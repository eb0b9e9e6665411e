#include "compiler/device_code.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/WithColor.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <set>

#include "compiler/cpu/cpu.hpp"
#include "compiler/image_writer.hpp"
#include "compiler/lower/lower.hpp"
#include "compiler/nvptx/nvptx.hpp"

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

/// Clang names a marker variable after the translation unit, as it does the image that the host code registers.
std::string unit_of(const Module& module) {
  for (const GlobalVariable& variable : module.globals()) {
    if (StringRef name = variable.getName(); name.consume_front("__hip_cuid_")) return name.str();
  }
  return "";
}

void verify(const Module& module) {
  if (verifyModule(module, &errs())) reportFatalInternalError("Rukh made invalid IR from this file");
}

}  // namespace

std::optional<std::string> compile_device_code(const std::string& bitcode_path, DeviceJob job) {
  LLVMContext context;
  SMDiagnostic problem;
  std::unique_ptr<Module> module = parseIRFile(bitcode_path, problem, context);
  if (!module) {
    problem.print("hipcc", errs());
    return std::nullopt;
  }
  context.setDiagnosticHandler(std::make_unique<Reporter>(module->getSourceFileName(), job.remarks));
  Target& target = job.target;
  target.unit = unit_of(*module);

  lower(*module, target);
  if (has_errors(*module)) return std::nullopt;
  verify(*module);
  Interface interface = describe_interface(*module);
  if (target.nvidia) compile_for_nvidia(*CloneModule(*module), target, interface);
  if (target.isas != 0) {
    compile_for_cpu(*module, target, interface);
  } else {
    module = std::make_unique<Module>(module->getSourceFileName(), context);
  }
  if (has_errors(*module)) return std::nullopt;
  if (target.isas == 0 && job.output == DeviceOutput::assembly) return interface.ptx;

  // Without -g, the lines were recorded for diagnostics alone.
  if (module->debug_compile_units().empty()) StripDebugInfo(*module);
  const Machine machine = cpu_machine(target.opt_level);
  machine.adopt(*module);
  write_image(*module, interface, target);
  machine.run_passes(*module, "globaldce");
  verify(*module);
  std::string output;
  if (job.output == DeviceOutput::llvm_ir) {
    raw_string_ostream(output) << *module;
  } else {
    output = machine.emit(*module, job.output == DeviceOutput::assembly);
  }
  return has_errors(*module) ? std::nullopt : std::optional(std::move(output));
}

}  // namespace rukh::compiler
