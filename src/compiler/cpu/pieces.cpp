// cut_into_pieces: moves stretches of a long function into functions of their own.
//
// Much of LLVM takes time that grows with the square of a function's length: register allocation, instruction selection
// in a long block, and each question about poison, which climbs the whole dominator tree. With pieces of a bounded
// length, compile time grows in proportion to the kernel. A call costs next to nothing beside such a piece.
//
//   define void @k() {                 define void @k() {
//     ...1,600 instructions...    =>     call void @k.piece(values that it needs, places for those that it leaves)
//     ...1,600 more...                   call void @k.piece.1(...)
//
// A piece is a run of blocks, in the order of BlockOrder, that can be entered only at its first. No piece starts or
// ends inside a short loop, which may be where the kernel spends its time. Nor are short regions cut, however many
// there are. They are the branches of the function's first choice.
//
// It follows cut_into_regions, so a piece that holds a barrier is in a body on fibers, where any function may.

#include <llvm/Transforms/Utils/CodeExtractor.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/cpu/cpu.hpp"
#include "compiler/support/control_flow.hpp"

namespace rukh::compiler {
namespace {

/// The usual length of a piece, in instructions.
size_t piece_length(const Target& target) { return target.long_kernel / 10; }

/// One on a whole wave of 64-bit values counts for several, and more still if it multiplies integers.
size_t length_in_piece(const Instruction& instruction) {
  const size_t length = std::max<size_t>(1, instruction.getType()->getPrimitiveSizeInBits() / 1024);
  return length > 1 && instruction.getOpcode() == Instruction::Mul ? 4 * length : length;
}

size_t length_in_piece(const BasicBlock& block) {
  return sum_of(map_range(block, [](const Instruction& instruction) { return length_in_piece(instruction); }));
}

using Piece = SmallVector<BasicBlock*, 0>;

/// The entry block keeps the variables, and a return has a block to itself, since neither can move.
void split_blocks(Function& function, size_t usual) {
  BasicBlock& entry = function.getEntryBlock();
  hoist_allocas(function);
  entry.splitBasicBlock(entry.getFirstNonPHIOrDbgOrAlloca());
  for (ReturnInst* exit : all<ReturnInst>(function)) exit->getParent()->splitBasicBlock(exit);
  for (BasicBlock* block : SmallVector<BasicBlock*>(make_pointer_range(drop_begin(function)))) {
    const SmallVector<Instruction*> body(make_pointer_range(make_range(block->getFirstNonPHIIt(), block->end())));
    const size_t parts = std::min(length_in_piece(*block) / usual + 1, body.size());
    for (size_t part = parts - 1; part != 0; --part) block->splitBasicBlock(body[body.size() * part / parts]);
  }
}

class PieceFinder {
 public:
  PieceFinder(Function& function, size_t usual) : order_(function), blocks_(order_.blocks()), usual_(usual) {
    lengths_.push_back(0);
    for (const BasicBlock* block : blocks_) lengths_.push_back(lengths_.back() + length_in_piece(*block));
    for (unsigned place = 0; place < blocks_.size(); ++place) {
      const bool opens = place <= 1 || order_.opening_place(place) <= 1;
      branches_.push_back(opens ? place : branches_[order_.opening_place(place)]);
      branch_lengths_[branches_.back()] += length(place, place + 1);
    }
  }

  SmallVector<Piece> find() const {
    SmallVector<Piece> pieces;
    for (unsigned start = 1; start < blocks_.size();) {
      const bool in_long_branch = branch_lengths_.lookup(branches_[start]) > 3 * usual_;
      const unsigned end = in_long_branch && can_cut_before(start) ? end_of_piece(start) : start;
      const bool worthwhile = length(start, end) >= usual_ / 5;
      if (worthwhile) pieces.emplace_back(blocks_.slice(start, end - start));
      start = worthwhile ? end : start + 1;
    }
    return pieces;
  }

 private:
  size_t length(unsigned start, unsigned end) const { return lengths_[end] - lengths_[start]; }

  bool can_cut_before(unsigned place) const {
    const Loop* loop = place < blocks_.size() ? order_.loops().getLoopFor(blocks_[place]) : nullptr;
    if (!loop || loop->getHeader() == blocks_[place]) return true;
    const unsigned header = order_.place_of(loop->getHeader());
    return length(header, std::min<size_t>(header + loop->getNumBlocks(), blocks_.size())) > 2 * usual_;
  }

  /// The first end that makes the piece long enough, or else the last that there can be.
  unsigned end_of_piece(unsigned start) const {
    unsigned end = start;
    unsigned latest_source = start;
    for (unsigned next = start; next < blocks_.size() && length(start, end) < usual_ * 2 / 3; ++next) {
      if (isa<ReturnInst>(blocks_[next]->getTerminator()) || length(start, next) > 3 * usual_) break;
      for (const BasicBlock* source : predecessors(blocks_[next])) {
        const unsigned place = order_.place_of(source);
        if (next != start && place < start) return end;
        latest_source = std::max(latest_source, place);
      }
      if (latest_source <= next && can_cut_before(next + 1)) end = next + 1;
    }
    return end;
  }

  const BlockOrder order_;
  const ArrayRef<BasicBlock*> blocks_;
  const size_t usual_;
  SmallVector<size_t> lengths_;     ///< of all that comes before each place
  SmallVector<unsigned> branches_;  ///< for each place, where the function's first choice has led on the way to it
  DenseMap<unsigned, size_t> branch_lengths_;
};

void cut(Function& function, size_t usual) {
  removeUnreachableBlocks(function);
  split_blocks(function, usual);
  const SmallVector<Piece> pieces = PieceFinder(function, usual).find();
  const CodeExtractorAnalysisCache variables(function);
  for (const Piece& piece : pieces) {
    Function* moved = CodeExtractor(piece, nullptr, false, nullptr, nullptr, nullptr, false, false, nullptr, "piece")
                          .extractCodeRegion(variables);
    if (!moved) continue;
    moved->removeFnAttr(kKernelAttribute);
    moved->removeFnAttr(Attribute::AlwaysInline);
    moved->addFnAttr(Attribute::NoInline);
  }
}

}  // namespace

bool is_long(const Function& function, const Target& target) {
  return sum_of(map_range(function, [](const BasicBlock& block) { return length_in_piece(block); })) >
         4 * piece_length(target);
}

void cut_into_pieces(Module& module, const Target& target) {
  for (Function* function : SmallVector<Function*>(make_pointer_range(module))) {
    if (is_long(*function, target)) cut(*function, piece_length(target));
  }
}

}  // namespace rukh::compiler
