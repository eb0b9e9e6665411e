// The meanings of loads, stores and atomic operations.
//
// Each generation has renamed these, but always from the same few words. So a mnemonic is read word by word into an
// Access, and each kind of memory then only has to find the address.

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

#include "compiler/gcn/meanings.hpp"
#include "compiler/gcn/short_addresses.hpp"

namespace rukh::compiler::gcn {
namespace {

using Update = AtomicRMWInst::BinOp;

struct Size {
  StringLiteral word;
  unsigned bits;
  char kind;  ///< b, i, u or f, as in b32; or g for bfloat16
};

constexpr Size kSizes[] = {{"byte", 8, 'b'},       {"ubyte", 8, 'u'},    {"sbyte", 8, 'i'},     {"short", 16, 'b'},
                           {"ushort", 16, 'u'},    {"sshort", 16, 'i'},  {"dword", 32, 'b'},    {"x2", 64, 'b'},
                           {"dwordx2", 64, 'b'},   {"dwordx3", 96, 'b'}, {"dwordx4", 128, 'b'}, {"dwordx8", 256, 'b'},
                           {"dwordx16", 512, 'b'}, {"bf16", 16, 'g'}};

struct Atomic {
  StringLiteral word;
  Update whole;
  Update if_signed = whole;
  Update real = AtomicRMWInst::BAD_BINOP;
};

constexpr Atomic kAtomics[] = {
    {"add", Update::Add, Update::Add, Update::FAdd},
    {"sub", Update::Sub},
    {"min", Update::UMin, Update::Min, Update::FMin},
    {"max", Update::UMax, Update::Max, Update::FMax},
    {"smin", Update::Min},
    {"smax", Update::Max},
    {"umin", Update::UMin},
    {"umax", Update::UMax},
    {"and", Update::And},
    {"or", Update::Or},
    {"xor", Update::Xor},
    {"inc", Update::UIncWrap},
    {"dec", Update::UDecWrap},
    {"swap", Update::Xchg},
    {"wrxchg", Update::Xchg},
    {"storexchg", Update::Xchg},
    {"csub", Update::USubSat},
    {"condsub", Update::USubCond},
    {"clamp", Update::USubSat},  // after "sub"
};

/// What a mnemonic says after the name of its memory.
struct Access {
  explicit Access(Operation& o) {
    SmallVector<StringRef> words(split(o.name, '_'));
    if (auto* first = find(words, "cond"); first != words.end()) *words.erase(first) = "condsub";
    for (const StringRef word : drop_begin(words, o.name.starts_with("s_buffer") ? 2 : 1)) {
      if (!read_action(word) && !read_size(word) && !is_contained({"atomic", "rtn", "num"}, word))
        throw Refusal{"Rukh has no meaning for this instruction"};
    }
    if (is_real() && compares) throw Refusal{"Rukh has no meaning for this instruction"};
    if (atomic && is_real()) {
      type = bits == 64 ? o.builder.getDoubleTy() : o.builder.getFloatTy();
      if (bits == 16) type = FixedVectorType::get(kind == 'f' ? o.builder.getHalfTy() : o.builder.getBFloatTy(), 2);
    } else {
      const bool is_scalar = bits <= 32 || is_atomic();
      type = is_scalar ? static_cast<Type*>(o.builder.getIntNTy(bits)) : FixedVectorType::get(o.word, bits / 32);
    }
  }

  bool is_real() const { return kind == 'f' || kind == 'g' || is_real_update; }
  bool is_atomic() const { return atomic || compares; }
  Update update() const { return is_real() ? atomic->real : kind == 'i' ? atomic->if_signed : atomic->whole; }

  bool loads = false;
  const Atomic* atomic = nullptr;
  bool is_real_update = false;
  bool compares = false;
  unsigned bits = 32;
  char kind = 'b';
  Type* type = nullptr;
  bool in_half = false;  ///< of the register
  bool high = false;
  bool to_shared = false;
  unsigned stride = 0;  ///< of an access at two addresses, the items that an offset counts

 private:
  bool read_action(StringRef word) {
    if (word.consume_back("st64") || word == "stride64") stride = 64;
    if (is_contained({"read2", "write2", "wrxchg2", "2addr"}, word)) stride = std::max(stride, 1U);
    if (stride != 0 && word.size() > 3) word.consume_back("2");
    loads |= word == "load" || word == "read";
    compares |= word.starts_with("cmps");
    in_half |= word == "d16";
    high |= word == "hi";
    to_shared |= word == "lds";
    if (word == "fmin" || word == "fmax") is_real_update = word.consume_front("f");
    const Atomic* found = find_if(kAtomics, [&](const Atomic& candidate) { return candidate.word == word; });
    if (found != std::end(kAtomics)) atomic = found;
    return found != std::end(kAtomics) || word.starts_with("cmps") ||
           is_contained({"load", "read", "store", "write", "2addr", "stride64", "d16", "hi", "lds", "pk"}, word);
  }

  bool read_size(StringRef word) {
    const Size* named = find_if(kSizes, [&](const Size& size) { return size.word == word; });
    if (named != std::end(kSizes)) {
      bits = named->bits;
      kind = named->kind;
      return true;
    }
    kind = StringRef("biuf").contains(word[0]) ? word[0] : kind;
    return kind == word[0] && !word.drop_front().getAsInteger(10, bits);
  }
};

/// What the bits of the cache policy ask for.
struct Policy {
  Policy(Operation& o, const Access& access) {
    const bool first = o.has("glc") || o.has("sc0");
    const bool second = o.has("sc1") || o.has("scc");
    const bool streams = o.has("slc") || o.has("nt");
    const bool device = o.has("dlc");
    const StringRef scope = o.text("scope");
    o.has("nv");
    returns = first || o.text("th").contains("RETURN") || o.text("th").contains("_RT_");
    is_coherent = (first && !access.is_atomic()) || second || device || !scope.empty();
    const unsigned level = scope.empty() ? 0 : scope == "SCOPE_SE" ? 1 : scope == "SCOPE_DEV" ? 2 : 3;
    bits = o.builder.getInt32((first && !access.is_atomic()) | streams << 1 | device << 2 | level << 3 | second << 4);
  }

  bool returns;      ///< of an atomic operation
  bool is_coherent;  ///< whether it passes by a cache, so that other blocks can be told something through it
  Value* bits;       ///< as the intrinsics take them
};

Value* data_of(Operation& o, const Access& access, unsigned position) {
  if (!access.high) return o.read(position, access.type);
  return o.builder.CreateTrunc(o.builder.CreateLShr(o.read(position, o.word), 16), access.type);
}

void set_loaded(Operation& o, const Access& access, Value* value) {
  if (access.bits >= 32 || access.is_atomic()) return o.write(0, value);
  value = o.builder.CreateIntCast(value, access.in_half ? o.builder.getInt16Ty() : o.word, access.kind == 'i');
  if (!access.in_half) return o.write(0, value);
  // A GPU whose registers have error correction writes them whole.
  const unsigned version = o.wave.target.gpu().version;
  if (version < 0x906 || version > 0x950 || version == 0x909 || version == 0x90c)
    return o.set_field(value, access.high ? 16 : 0);
  o.write(0, o.builder.CreateShl(o.builder.CreateZExt(value, o.word), access.high ? 16 : 0));
}

/// The new value and the expected one of a comparing exchange, which share an operand.
std::pair<Value*, Value*> exchanged_values(Operation& o, const Access& access, unsigned position) {
  const Register first = o.operand(position).first;
  return {o.wave.read(first, access.type), o.wave.read(first + access.bits / 32, access.type)};
}

/// Loads, if there is no value to store.
Value* move_bytes(IRBuilderBase& builder, Type* type, Value* pointer, Value* value) {
  if (value) return builder.CreateAlignedStore(value, pointer, Align(1));
  return builder.CreateAlignedLoad(type, pointer, Align(1));
}

/// The same in a function of its own, since NVIDIA takes dozens of instructions for it.
Value* call_move_bytes(IRBuilderBase& builder, Type* type, Value* pointer, Value* value) {
  SmallVector<Value*, 2> arguments{pointer};
  if (value) arguments.push_back(value);
  const StringRef stem = value ? "rukh.store_bits." : "rukh.load_bits.";
  CallInst* call = call_by_name(builder, stem + Twine(type->getPrimitiveSizeInBits().getFixedValue()),
                                value ? builder.getVoidTy() : type, arguments);
  Function& function = *call->getCalledFunction();
  if (!function.isDeclaration()) return call;
  function.setLinkage(GlobalValue::InternalLinkage);
  for (const auto attribute : {Attribute::NoInline, Attribute::Cold, Attribute::NoUnwind})
    function.addFnAttr(attribute);
  IRBuilder<> body(BasicBlock::Create(builder.getContext(), "", &function));
  Value* moved = move_bytes(body, type, function.getArg(0), value ? function.getArg(1) : nullptr);
  value ? body.CreateRetVoid() : body.CreateRet(moved);
  return call;
}

/// An access through a pointer, by the lanes that `takes_part`.
struct Place {
  Operation& o;
  const Access& access;
  Value* pointer;
  Value* takes_part;
  bool is_coherent = false;
  StringRef scope = "";

  Value* load() const {
    return o.wave.when(takes_part, [&] { return is_coherent ? load_coherently() : move(nullptr); });
  }

  void store(Value* value) const {
    o.wave.when(takes_part, [&] { return is_coherent ? store_coherently(value) : move(value); });
  }

  Value* update(Value* value, Value* expected = nullptr) const {
    constexpr AtomicOrdering kRelaxed = AtomicOrdering::Monotonic;
    const SyncScope::ID among = o.builder.getContext().getOrInsertSyncScopeID(scope);
    return o.wave.when(takes_part, [&]() -> Value* {
      if (!expected) return o.builder.CreateAtomicRMW(access.update(), pointer, value, {}, kRelaxed, among);
      return o.builder.CreateExtractValue(
          o.builder.CreateAtomicCmpXchg(pointer, expected, value, {}, kRelaxed, kRelaxed, among), 0);
    });
  }

  Value* update_from(unsigned position) const {
    if (!access.compares) return update(o.read(position, access.type));
    const auto [value, expected] = exchanged_values(o, access, position);
    return update(value, expected);
  }

 private:
  bool is_one_atom() const { return access.bits <= 64; }
  Type* coherent_type() const { return is_one_atom() ? o.builder.getIntNTy(access.bits) : access.type; }
  Align natural_alignment() const { return Align(access.bits == 96 ? 4 : access.bits / 8); }

  /// What a wait and a coherent access order together on AMD, acquiring and releasing order here.
  Value* load_coherently() const {
    LoadInst* load = o.builder.CreateAlignedLoad(coherent_type(), pointer, natural_alignment(), !is_one_atom());
    if (is_one_atom()) load->setAtomic(AtomicOrdering::Acquire);
    if (!is_one_atom()) o.builder.CreateFence(AtomicOrdering::Acquire);
    return o.builder.CreateBitCast(load, access.type);
  }

  Value* store_coherently(Value* value) const {
    if (!is_one_atom()) o.builder.CreateFence(AtomicOrdering::Release);
    value = o.builder.CreateBitCast(value, coherent_type());
    StoreInst* store = o.builder.CreateAlignedStore(value, pointer, natural_alignment(), !is_one_atom());
    if (is_one_atom()) store->setAtomic(AtomicOrdering::Release);
    return store;
  }

  /// Loads, if there is no value to store. AMD takes any address, and the device library knows whether this device
  /// does.
  Value* move(Value* value) const {
    if (access.bits == 8) return move_bytes(o.builder, access.type, pointer, value);
    Value* address = o.builder.CreateAddrSpaceCast(pointer, o.builder.getPtrTy());
    const std::string bytes = std::to_string(access.bits / 8);
    const auto at_once = [&] {
      SmallVector<Value*, 3> arguments{address, o.builder.getFalse()};  // not volatile
      if (value) arguments.insert(arguments.begin() + 1, value);
      CallInst* call = call_by_name(o.builder, (value ? "__rukh_store_" : "__rukh_load_") + bytes,
                                    value ? o.builder.getVoidTy() : access.type, arguments);
      call->addParamAttr(arguments.size() - 1, Attribute::ZExt);
      if (value && access.bits < 32) call->addParamAttr(1, Attribute::ZExt);
      return call;
    };
    Value* can = call_by_name(o.builder, "__rukh_can_access", o.builder.getInt1Ty(),
                              {address, o.builder.getInt32(access.bits / 8)});
    return o.wave.when(can, at_once, [&] { return call_move_bytes(o.builder, access.type, address, value); });
  }
};

/// A load that goes straight to shared memory puts the first lane's data there.
Value* shared_at_m0(Operation& o) {
  return shared_pointer(o.builder, o.builder.CreateAdd(o.wave.read(kM0, o.word), o.number("offset")));
}

void access_shared(Operation& o) {
  const Access access(o);
  const bool returns = access.loads || o.name.contains("rtn");
  const unsigned data = returns ? 2 : 1;
  Value* address = o.read(data - 1, o.word);
  const auto at = [&](Value* offset) {
    return Place{o,     access,     shared_pointer(o.builder, o.builder.CreateAdd(address, offset)), o.wave.active(),
                 false, "workgroup"};
  };
  const auto run = [&](const Place& place, unsigned position) -> Value* {
    if (access.loads) return place.load();
    if (access.compares) {  // gfx11 changed the name and the order
      const unsigned value = o.name.contains("cmpstore") ? 0 : 1;
      return place.update(o.read(position + value, access.type), o.read(position + 1 - value, access.type));
    }
    if (access.atomic) return place.update(o.read(position, access.type));
    place.store(data_of(o, access, position));
    return nullptr;
  };
  if (access.stride == 0) {
    Value* result = run(at(o.number("offset")), data);
    if (returns) set_loaded(o, access, result);
    return;
  }
  Value* results[2] = {};
  Value* step = o.builder.getInt32(access.stride * access.bits / 8);
  for (const unsigned i : {0, 1})
    results[i] = run(at(o.builder.CreateMul(o.number(i == 0 ? "offset0" : "offset1"), step)), data + i);
  if (!returns) return;
  for (const unsigned i : {0, 1}) o.write(o.operand(0).first + i * access.bits / 32, results[i]);
}

/// Adds or subtracts the number of active lanes.
void count_lanes(Operation& o) {
  const StringRef intrinsic = o.name == "ds_append" ? "ds.append" : "ds.consume";
  o.write(0, o.call_if_active(intrinsic, o.word, {shared_at_m0(o), o.builder.getFalse()}));
}

void load_transposed_from_shared(Operation& o) {
  const SmallVector<StringRef> words(split(o.name, '_'));  // as in ds_read_b64_tr_b16
  Type* type = words[4] == "b16" ? FixedVectorType::get(o.builder.getInt16Ty(), 4) : o.words_of(0);
  Value* pointer = shared_pointer(o.builder, o.builder.CreateAdd(o.read(1, o.word), o.number("offset")));
  o.write(0, o.call("ds.read.tr" + words[4].drop_front() + "." + words[2], type, pointer));
}

/// A 64-bit address in vector registers, or one in scalar registers and an unsigned offset in a vector register.
Value* flat_pointer(Operation& o, unsigned position, unsigned space) {
  const bool has_base = o.name.starts_with("global") && o.operand(o.count() - 1).kind != Operand::Kind::absent;
  Value* pointer = o.read(has_base ? o.count() - 1 : position, o.builder.getPtrTy(space));
  if (has_base)
    pointer = o.builder.CreatePtrAdd(pointer, o.builder.CreateZExt(o.read(position, o.word), o.builder.getInt64Ty()));
  return o.builder.CreatePtrAdd(pointer, o.number("offset"));
}

void access_flat(Operation& o) {
  const Access access(o);
  const Policy policy(o, access);
  if (access.to_shared) {
    o.call_if_active("global.load.lds", o.builder.getVoidTy(),
                     {flat_pointer(o, 0, AMDGPUAS::GLOBAL_ADDRESS), shared_at_m0(o),
                      o.builder.getInt32(access.bits / 8), o.builder.getInt32(0), policy.bits});
    return;
  }
  const unsigned address = access.loads || (access.is_atomic() && policy.returns) ? 1 : 0;
  const Place place{o,
                    access,
                    flat_pointer(o, address, AMDGPUAS::FLAT_ADDRESS),
                    o.wave.active(),
                    policy.is_coherent,
                    policy.is_coherent ? "" : "agent"};
  if (!access.loads && !access.is_atomic()) return place.store(data_of(o, access, 1));
  Value* result = access.loads ? place.load() : place.update_from(address + 1);
  if (address == 1) set_loaded(o, access, result);
}

void load_transposed_from_global(Operation& o) {
  const bool has_halves = o.name.ends_with("b128");
  Type* type = has_halves ? FixedVectorType::get(o.builder.getInt16Ty(), 2 * o.operand(0).words) : o.words_of(0);
  o.has("th");
  o.write(0, o.call(has_halves ? "global.load.tr.b128" : "global.load.tr.b64", type,
                    flat_pointer(o, 1, AMDGPUAS::GLOBAL_ADDRESS)));
}

StringRef buffer_operation(const Access& access) {
  if (access.compares) return "cmpswap";
  switch (access.update()) {
    case Update::Xchg: return "swap";
    case Update::Min: return "smin";
    case Update::Max: return "smax";
    case Update::UIncWrap: return "inc";
    case Update::UDecWrap: return "dec";
    case Update::USubCond: return "cond.sub.u32";
    case Update::USubSat: return "sub.clamp.u32";
    default: return AtomicRMWInst::getOperationName(access.update());
  }
}

void access_buffer(Operation& o) {
  Access access(o);
  access.to_shared |= o.has("lds");
  const Policy policy(o, access);
  const unsigned address = o.count() - 3;
  const bool has_index = o.has("idxen");
  const auto word = [&](unsigned i) { return o.wave.read(o.operand(address).first + i, o.word); };
  SmallVector<Value*> arguments{o.read(address + 1, FixedVectorType::get(o.word, 4))};
  if (access.to_shared) arguments.append({shared_at_m0(o), o.builder.getInt32(access.bits / 8)});
  if (has_index) arguments.push_back(word(0));
  arguments.push_back(o.has("offen") ? o.builder.CreateAdd(word(has_index), o.number("offset")) : o.number("offset"));
  arguments.push_back(o.read(address + 2, o.word));
  if (access.to_shared) arguments.push_back(o.builder.getInt32(0));
  arguments.push_back(policy.bits);

  const std::string stem = has_index ? "struct.buffer." : "raw.buffer.";
  if (access.to_shared) {
    o.call_if_active(stem + "load.lds", o.builder.getVoidTy(), arguments);
  } else if (access.loads) {
    set_loaded(o, access, o.call_if_active(stem + "load", access.type, arguments));
  } else if (!access.is_atomic()) {
    arguments.insert(arguments.begin(), data_of(o, access, 0));
    o.call_if_active(stem + "store", o.builder.getVoidTy(), arguments);
  } else {
    if (access.compares) arguments.insert(arguments.begin(), exchanged_values(o, access, 0).second);
    arguments.insert(arguments.begin(), o.read(0, access.type));
    Value* old = o.call_if_active(stem + "atomic." + buffer_operation(access), access.type, arguments);
    if (policy.returns) o.write(0, old);
  }
}

/// Scalar memory ignores the bits of an offset that would misalign it.
Value* scalar_offset(Operation& o, const Access& access) {
  Value* offset = o.builder.CreateAdd(o.read(2, o.word), o.number("offset"));
  return o.builder.CreateAnd(offset, -std::min(access.bits / 8, 4U));
}

/// Every lane loads for itself, but only the first may change memory.
void access_scalar(Operation& o) {
  const Access access(o);
  const Policy policy(o, access);
  const bool is_signed = o.operand(2).kind != Operand::Kind::registers;
  Value* offset = o.builder.CreateIntCast(scalar_offset(o, access), o.builder.getInt64Ty(), is_signed);
  Place place{o,
              access,
              o.builder.CreatePtrAdd(o.read(1, o.builder.getPtrTy()), offset),
              o.builder.getTrue(),
              policy.is_coherent && access.bits <= 32,
              "agent"};
  if (access.loads && (place.is_coherent || access.bits < 32)) return set_loaded(o, access, place.load());
  if (access.loads) return o.write(0, o.builder.CreateAlignedLoad(access.type, place.pointer, Align(4)));
  Value* lane = o.wave.lane();
  place.takes_part = o.builder.CreateICmpEQ(lane, o.call("readfirstlane", o.word, lane));
  if (!access.is_atomic()) return place.store(data_of(o, access, 0));
  Value* old = place.update_from(0);
  if (policy.returns) o.write(0, o.call("readfirstlane", access.type, old));
}

void load_scalar_from_buffer(Operation& o) {
  const Access access(o);
  const Policy policy(o, access);
  Value* descriptor = o.read(1, FixedVectorType::get(o.word, 4));
  Value* offset = scalar_offset(o, access);
  const auto load = [&](Type* type, unsigned word) {
    return o.call(
        "raw.buffer.load", type,
        {descriptor, o.builder.CreateAdd(offset, o.builder.getInt32(4 * word)), o.builder.getInt32(0), policy.bits});
  };
  if (access.bits < 32) return set_loaded(o, access, load(access.type, 0));
  for (unsigned word = 0; word < access.bits / 32; ++word) o.write(o.operand(0).first + word, load(o.word, word));
}

}  // namespace

ArrayRef<Meaning> memory_meanings() {
  static const Meaning kMeanings[] = {
      {"ds_read_b.._tr_b.*", load_transposed_from_shared},
      {"ds_(append|consume)", count_lanes},
      {"ds_.*", access_shared},
      {"global_load_tr_b.*", load_transposed_from_global},
      {"(flat|global)_.*", access_flat},
      {"buffer_(load|atomic)_.*|buffer_store_[^l].*", access_buffer},
      {"s_(load|store|atomic)_.*", access_scalar},
      {"s_buffer_load_.*", load_scalar_from_buffer},
  };
  return kMeanings;
}

}  // namespace rukh::compiler::gcn
