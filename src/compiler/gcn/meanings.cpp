#include "compiler/gcn/meanings.hpp"

#include <llvm/Support/Regex.h>

namespace rukh::compiler::gcn {
namespace {

class Table {
 public:
  Table() {
    for (const ArrayRef<Meaning> part : {control_meanings(), lane_meanings(), matrix_meanings(), memory_meanings(),
                                         builtin_meanings(), arithmetic_meanings()}) {
      for (const Meaning& meaning : part) rows_.emplace_back(Regex(("^(" + meaning.pattern + ")$").str()), &meaning);
    }
  }

  const Meaning* find(StringRef mnemonic) {
    const auto [known, is_new] = found_.try_emplace(mnemonic);
    if (!is_new) return known->second;
    const auto row = find_if(rows_, [&](const auto& candidate) { return candidate.first.match(mnemonic); });
    return known->second = row == rows_.end() ? nullptr : row->second;
  }

 private:
  std::vector<std::pair<Regex, const Meaning*>> rows_;
  StringMap<const Meaning*> found_;
};

}  // namespace

std::string translate(Wave& wave, const Record& record) {
  if (record.mnemonic.empty()) {
    wave.define_label(record.operands[0].text);
    return "";
  }
  thread_local Table table;
  const Meaning* meaning = table.find(record.mnemonic);
  if (!meaning) throw Refusal{"Rukh has no meaning for this instruction"};
  Operation operation(wave, record);
  meaning->emit(operation);
  operation.check_modifiers();
  return operation.warning;
}

}  // namespace rukh::compiler::gcn
