#include "compiler/gcn/assembler.hpp"

#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCObjectFileInfo.h>
#include <llvm/MC/MCParser/MCAsmParser.h>
#include <llvm/MC/MCParser/MCTargetAsmParser.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCSymbol.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>

namespace rukh::compiler::gcn {
namespace {

/// `.rept` can make any number of a short text.
constexpr size_t kMostRecords = 100'000;

class Recorder final : public MCStreamer {
 public:
  Recorder(MCContext& context, MCInstPrinter& printer, const SourceMgr& sources)
      : MCStreamer(context), printer_(printer), sources_(sources) {}

  Records records;

  void emitInstruction(const MCInst& instruction, const MCSubtargetInfo& gpu) override {
    if (records.size() == kMostRecords) return refuse("a statement may have at most 100,000 instructions");
    std::string text;
    raw_string_ostream stream(text);
    printer_.printInst(&instruction, 0, "", gpu, stream);
    Record& record = records.emplace_back(text);
    record.line = line_of(instruction.getLoc());
    // The printer describes this one's pattern in words.
    if (record.mnemonic == "ds_swizzle_b32" && !record.modifiers.empty())
      record.modifiers[0].number.constant = instruction.getOperand(2).getImm();
  }

  void emitLabel(MCSymbol* symbol, SMLoc where) override {
    MCStreamer::emitLabel(symbol, where);
    if (where.isValid()) records.emplace_back(symbol->getName().str() + ":").line = line_of(where);
  }

  void emitBytes(StringRef) override { refuse_data(); }
  void emitValueImpl(const MCExpr*, unsigned, SMLoc) override { refuse_data(); }
  void emitFill(const MCExpr&, uint64_t, SMLoc) override { refuse_data(); }
  void emitFill(const MCExpr&, int64_t, int64_t, SMLoc) override { refuse_data(); }
  bool emitSymbolAttribute(MCSymbol*, MCSymbolAttr) override { return true; }
  void emitCommonSymbol(MCSymbol*, uint64_t, Align) override { refuse_data(); }

  /// What a macro expands to counts as the line that uses it.
  unsigned line_of(SMLoc where) {
    if (where.isValid() && sources_.FindBufferContainingLoc(where) == sources_.getMainFileID())
      line_ = sources_.FindLineNumber(where) - 1;
    return line_;
  }

  /// Keeps the first. Nothing can be thrown through LLVM.
  void fail(SMLoc where, StringRef message) {
    if (!error) error = {line_of(where), message.str()};
  }

  std::optional<SyntaxError> error;

 private:
  void refuse(StringRef message) { fail(getStartTokLoc(), message); }
  void refuse_data() { refuse("Rukh takes instructions by their names, and no data between them"); }

  MCInstPrinter& printer_;
  const SourceMgr& sources_;
  unsigned line_ = 0;
};

const llvm::Target& amdgpu(const Triple& triple) {
  [[maybe_unused]] static const bool registered = [] {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUAsmParser();
    return true;
  }();
  std::string problem;
  const llvm::Target* found = TargetRegistry::lookupTarget(triple, problem);
  if (!found) reportFatalInternalError(StringRef(problem));
  return *found;
}

}  // namespace

struct Assembler::Tables {
  const Triple triple{"amdgcn-amd-amdhsa"};
  const llvm::Target& target = amdgpu(triple);
  const MCTargetOptions options;
  const std::unique_ptr<MCRegisterInfo> registers{target.createMCRegInfo(triple)};
  const std::unique_ptr<MCAsmInfo> syntax{target.createMCAsmInfo(*registers, triple, options)};
  const std::unique_ptr<MCInstrInfo> instructions{target.createMCInstrInfo()};
  const std::unique_ptr<MCInstPrinter> printer{
      target.createMCInstPrinter(triple, 0, *syntax, *instructions, *registers)};
  std::unique_ptr<MCSubtargetInfo> gpu;
};

Assembler::Assembler(const Target& target) : tables_(std::make_unique<Tables>()) {
  const std::string wave = "+wavefrontsize" + std::to_string(target.wave_size);
  tables_->gpu.reset(tables_->target.createMCSubtargetInfo(tables_->triple, target.architecture, wave));
}

Assembler::~Assembler() = default;

Records Assembler::assemble(StringRef text) const {
  const Tables& t = *tables_;
  SourceMgr sources;
  sources.AddNewSourceBuffer(MemoryBuffer::getMemBufferCopy(text), SMLoc());
  MCContext context(t.triple, t.syntax.get(), t.registers.get(), t.gpu.get(), &sources, &t.options);
  const std::unique_ptr<MCObjectFileInfo> sections(t.target.createMCObjectFileInfo(context, true));
  context.setObjectFileInfo(sections.get());
  context.setUseNamesOnTempLabels(true);
  Recorder recorder(context, *t.printer, sources);
  t.target.createNullTargetStreamer(recorder);  // which owns it
  sources.setDiagHandler(
      [](const SMDiagnostic& problem, void* to) {
        if (problem.getKind() == SourceMgr::DK_Error)
          static_cast<Recorder*>(to)->fail(problem.getLoc(), problem.getMessage());
      },
      &recorder);
  context.setDiagnosticHandler(
      [&](const SMDiagnostic& problem, auto&&...) { recorder.fail(problem.getLoc(), problem.getMessage()); });

  const std::unique_ptr<MCAsmParser> parser(createMCAsmParser(sources, context, recorder, *t.syntax));
  const std::unique_ptr<MCTargetAsmParser> own(t.target.createMCAsmParser(*t.gpu, *parser, *t.instructions, t.options));
  parser->setTargetParser(*own);
  parser->Run(/*NoInitialTextSection=*/false, /*NoFinalize=*/true);
  if (recorder.error) throw SyntaxError(*recorder.error);
  return std::move(recorder.records);
}

}  // namespace rukh::compiler::gcn
