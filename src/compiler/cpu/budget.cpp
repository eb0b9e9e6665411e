// Keeps the time that a file's vector code takes to compile in proportion to the file.
//
// Nearly all that time is the code generator's, and cost_of predicts it. A file may spend a fixed sum, and more for
// each kernel and each of its instructions. Few files need as much. The others give up speed a step at a time, where
// that saves most and is missed least:
//
//   the general body    calls its gathers and scatters, and has no copies of code => leaves its guards to those calls
//   the faster body     calls its gathers and scatters, and has no copies of code => is dropped, if all else is done
//
// So at worst each kernel has one body, with a few instructions for each of its own.

#include "compiler/cpu/budget.hpp"

#include <llvm/IR/DiagnosticInfo.h>

#include "compiler/support/primitives.hpp"
#include "compiler/support/shared_memory.hpp"

namespace rukh::compiler {
namespace {

// The unit of cost is a scalar instruction, and a second has about 60,000.
constexpr uint64_t kLongKernelsInFile = 4;
constexpr uint64_t kAllowedForKernel = 500, kAllowedForInstruction = 6;
/// Layers of templates, such as Kokkos's, take any compiler seconds, and leave few instructions to show for it. What
/// tells of them is that the source has hundreds of functions.
constexpr uint64_t kUsualFunctions = 150, kAllowedForFurtherFunction = 2000, kMostWithTemplates = 600000;
/// In instructions. Such a kernel has most to lose, and least to save.
constexpr uint64_t kShortKernel = 200;
/// A loop over strands for each region is dear, so a brief body with many has one for all.
constexpr uint64_t kCostOfRegionLoop = 250, kManyRegions = 24;

/// Masks take a word for each lane. A scalar takes none.
uint64_t registers_for(Type* type, const Machine& machine) {
  const auto* vector = dyn_cast<FixedVectorType>(type);
  if (!vector) return 0;
  const uint64_t bits = type->isPtrOrPtrVectorTy()    ? 64
                        : type->isIntOrIntVectorTy(1) ? 32
                                                      : type->getScalarSizeInBits();
  return divideCeil(vector->getNumElements() * bits, machine.register_bits());
}

/// The weights are fitted to the times of real kernels.
uint64_t cost_of(const Instruction& instruction, const Machine& machine) {
  if (instruction.isTerminator() || isa<ExtractElementInst, InsertElementInst>(instruction)) return 3;
  const uint64_t written = registers_for(instruction.getType(), machine);
  uint64_t registers = written;
  for (const Value* operand : instruction.operand_values())
    registers = std::max(registers, registers_for(operand->getType(), machine));
  if (registers == 0) return 1;
  if (isa<PHINode>(instruction)) return 16 * registers;  // the register allocator's work
  if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(&instruction)) {
    const ArrayRef<int> mask = shuffle->getShuffleMask();
    return all_equal(mask) || mask.back() - mask.front() + 1 == std::ssize(mask) ? 3 * written : 7 * registers;
  }
  const bool on_words = instruction.getType()->getScalarSizeInBits() >= 32;
  if (instruction.getOpcode() == Instruction::Mul && instruction.getType()->isIntOrIntVectorTy(64))
    return 4 * registers;
  return on_words && isa<BinaryOperator, IntrinsicInst, SelectInst, LoadInst>(instruction) ? registers : 2 * registers;
}

uint64_t length_of(const FunctionSet& functions) {
  uint64_t length = 0;
  for (const Function* function : functions) length += function->getInstructionCount();
  return length;
}

/// A kernel of one dimension with a small square in shared memory mostly has a thread for each column, and so too few
/// for a full strand.
bool expects_small_blocks(Function& kernel) {
  const auto is_small_square = [](const GlobalVariable* variable) {
    const auto* rows = dyn_cast<ArrayType>(variable->getValueType());
    const auto* row = rows ? dyn_cast<ArrayType>(rows->getElementType()) : nullptr;
    return row && row->getNumElements() == rows->getNumElements() && row->getNumElements() < 32;
  };
  return any_of(shared_variables_of(kernel), is_small_square) && !reaches(kernel, is_call_to<Primitive::thread_y>);
}

void remark_on_length(const Function& kernel, StringRef change) {
  kernel.getContext().diagnose(OptimizationRemarkMissed("rukh", "Length", &kernel)
                               << "this file's kernels are so long that this one's " << change);
}

}  // namespace

Budget::Budget(Module& module, const Target& target, const Interface& interface, const Machine& machine, Maker make)
    : module_(module), machine_(machine), make_(make) {
  FunctionSet functions;
  for (const KernelInfo& kernel : interface.kernels) {
    const FunctionSet own = functions_reached_from(*module.getFunction(kernel.name));
    functions.insert_range(own);
    length_ += length_of(own);
  }
  const uint64_t usual_length = Target().long_kernel;
  const uint64_t for_code = kAllowedForInstruction * length_of(functions);
  const uint64_t further = std::max(interface.source_functions, kUsualFunctions) - kUsualFunctions;
  const uint64_t usual =
      kLongKernelsInFile * usual_length + kAllowedForKernel * interface.kernels.size() +
      std::max(for_code, std::min(for_code + kAllowedForFurtherFunction * further, kMostWithTemplates));
  allowed_ = usual * target.long_kernel / usual_length;
  tolerated_ = std::max(allowed_, usual) * 5 / 4;
  trifle_ = kAllowedForKernel * target.long_kernel / usual_length;
  if (!target.vectorises()) allowed_ = tolerated_ = std::numeric_limits<uint64_t>::max();  // there is no briefer form
}

/// A body that would only have to be made again starts out brief. The kernels so far tell what to expect of the rest.
const Body& Budget::add(const Body& request) {
  Account& account = accounts_.emplace_back(request);
  const auto foretells_more_than = [&](uint64_t limit, uint64_t spent) {
    return spent > limit / 4 && spent > limit * length_so_far_ / length_;
  };
  if (account.is_general()) {
    make(account, foretells_more_than(tolerated_, spent_) ? Brevity::no_guards : Brevity::none);
  } else {
    const uint64_t length = length_of(functions_reached_from(*module_.getFunction(request.kernel)));
    const bool brief = length > kShortKernel && foretells_more_than(allowed_, spent_ - spent_on_general_);
    make(account, brief ? Brevity::calls : Brevity::none);
    length_so_far_ += length;
  }
  return account.body;
}

void Budget::make(Account& account, Brevity brevity) {
  if (account.cost != 0) module_.getFunction(account.body.function)->setName("");  // keep_only_bodies will drop it
  Body& body = account.body = account.request;
  body.layout.brevity = brevity;
  make_(body);
  if (brevity != Brevity::none && body.regions > kManyRegions) body.loop_per_region = false;
  uint64_t cost = body.loop_per_region ? kCostOfRegionLoop * body.regions : 0;
  for (const Function* function : functions_reached_from(*module_.getFunction(body.function))) {
    if (is_brief_access(*function)) continue;  // all bodies share those
    for (const Instruction& instruction : instructions(*function)) cost += cost_of(instruction, machine_);
  }
  spent_ += cost - account.cost;
  if (account.is_general()) spent_on_general_ += cost - account.cost;
  account.cost = cost;
}

/// Its cost, weighed by how little the next step is likely to matter. Zero if there is none.
uint64_t Budget::gain_of_shortening(const Account& account) const {
  const Brevity brevity = account.body.layout.brevity;
  if (account.cost <= trifle_ || brevity == (account.is_general() ? Brevity::no_guards : Brevity::calls)) return 0;
  const bool runs_seldom = account.is_general() != expects_small_blocks(*module_.getFunction(account.body.kernel));
  return account.cost * (runs_seldom ? 12 : 2) / (brevity == Brevity::none ? 1 : 2);
}

void Budget::drop_faster_bodies() {
  SmallVector<Account*> faster;
  for (auto [account, next] : zip(accounts_, drop_begin(accounts_))) {
    if (next.is_general() && account.cost > trifle_) faster.push_back(&account);
  }
  sort(faster, [](const Account* a, const Account* b) { return std::tie(a->cost, a) > std::tie(b->cost, b); });
  for (Account* account : faster) {
    if (spent_ <= tolerated_) break;
    remark_on_length(*module_.getFunction(account->body.kernel), "only code is that for awkward block shapes");
    spent_ -= std::exchange(account->cost, 0);
  }
}

Bodies Budget::settle() && {
  std::vector<uint64_t> gains;
  for (const Account& account : accounts_) gains.push_back(gain_of_shortening(account));
  while (spent_ > allowed_) {
    const auto gain = max_element(gains);
    if (*gain == 0) break;
    Account& account = accounts_[gain - gains.begin()];
    // So far over the budget, a general body would come to its last step anyway.
    const bool terse = account.is_general() && (account.body.layout.brevity != Brevity::none || spent_ > 2 * allowed_);
    make(account, terse ? Brevity::no_guards : Brevity::calls);
    *gain = gain_of_shortening(account);
  }
  drop_faster_bodies();

  Bodies bodies;
  for (Account& account : accounts_) {
    if (account.cost == 0) continue;
    if (!account.is_general() && account.body.layout.brevity != Brevity::none)
      remark_on_length(*module_.getFunction(account.body.kernel), "gathers and scatters are calls");
    bodies.push_back(std::move(account.body));
  }
  return bodies;
}

}  // namespace rukh::compiler
