// A plug-in for Clang's device pass. It adds a pragma that makes __has_builtin deny some names, for which Clang has no
// option:
//
//   #pragma rukh_deny_builtins __builtin_amdgcn_s_getreg __builtin_amdgcn_s_setreg
//
// __has_builtin goes by a number in the name's entry, which this clears. A builtin that has been declared by then can
// still be called, and so is refused only where a kernel needs it. hip/amd_detail/lacking_builtins.h has the names.

#include <llvm/Config/llvm-config.h>
#include <llvm/Support/Registry.h>

#include <cstdint>
#include <string>

// The little that this needs of Clang's interface, which stays the same throughout a major version. Its headers are a
// large package of their own.
static_assert(LLVM_VERSION_MAJOR == 22);
// NOLINTBEGIN(readability-identifier-naming)
namespace clang {

struct IdentifierInfo {
  static constexpr unsigned kNoBuiltin = 65534;

  unsigned token_kind : 9;
  unsigned builtin : 16;
};

struct Token {
  static constexpr std::uint16_t kIdentifier = 5;

  std::uint32_t location, length;
  IdentifierInfo* identifier;
  std::uint16_t kind, flags;
};

struct PragmaIntroducer {
  std::uint32_t kind, location;
};

class Preprocessor {
 public:
  void Lex(Token& token);
};

class PragmaHandler {
 public:
  explicit PragmaHandler(const char* name) : name_(name) {}
  virtual ~PragmaHandler();
  virtual void HandlePragma(Preprocessor& preprocessor, PragmaIntroducer introducer, Token& token) = 0;
  virtual PragmaHandler* getIfNamespace() { return nullptr; }

 private:
  std::string name_;
};

}  // namespace clang
// NOLINTEND(readability-identifier-naming)

extern template class llvm::Registry<clang::PragmaHandler>;

namespace {

class DenyBuiltins final : public clang::PragmaHandler {
 public:
  DenyBuiltins() : PragmaHandler("rukh_deny_builtins") {}

  void HandlePragma(clang::Preprocessor& preprocessor, clang::PragmaIntroducer, clang::Token& token) override {
    for (preprocessor.Lex(token); token.kind == clang::Token::kIdentifier; preprocessor.Lex(token))
      token.identifier->builtin = clang::IdentifierInfo::kNoBuiltin;
  }
};

const llvm::Registry<clang::PragmaHandler>::Add<DenyBuiltins> kRegistered("rukh_deny_builtins", "");

}  // namespace
