// This reads PTX as LLVM lays it out: outside a function every statement starts a line, and so does the brace or the
// semicolon that ends a function.
#include "runtime/device/nvidia/library_module.hpp"

#include <algorithm>
#include <list>

#include "runtime/device/error.hpp"

namespace rukh::device::nvidia {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

/// A function, its declaration, or a line that belongs to none and has no name.
struct Statement {
  std::string_view text, name;
  bool is_kept = false;
};

/// A function's result, if it has one, stands before its name in brackets.
std::string_view function_name(std::string_view line) {
  for (const std::string_view keyword : {".entry ", ".func "}) {
    if (!line.starts_with('.') || line.find(keyword) == kNowhere) continue;
    line.remove_prefix(line.find(keyword) + keyword.size());
    line.remove_prefix(line.find_first_not_of(' '));
    if (line.starts_with('(')) line.remove_prefix(line.find(") ") + 2);
    return line.substr(0, line.find_first_of("( \t\n"));
  }
  return {};
}

std::vector<Statement> statements_of(std::string_view ptx) {
  const auto take_line = [&] {
    const std::string_view line = ptx.substr(0, std::min(ptx.find('\n'), ptx.size() - 1) + 1);
    ptx.remove_prefix(line.size());
    return line;
  };
  std::vector<Statement> statements;
  while (!ptx.empty()) {
    const std::string_view rest = ptx;
    std::string_view line = take_line();
    const std::string_view name = function_name(line);
    while (!name.empty() && !ptx.empty() && line[0] != '}' && line[0] != ';' && line != ".noreturn;\n")
      line = take_line();
    if (!line.starts_with("//") && !line.starts_with('\t'))
      statements.push_back({rest.substr(0, rest.size() - ptx.size()), name});
  }
  return statements;
}

void keep(std::vector<Statement>& statements, Statement& kept) {
  kept.is_kept = true;
  for (Statement& other : statements) {
    if (!other.is_kept && !other.name.empty() && kept.text.find(other.name) != kNowhere) keep(statements, other);
  }
}

class LibraryModule final : public Module {
 public:
  LibraryModule(const char* ptx, std::function<std::unique_ptr<Module>(const char*)> load)
      : ptx_(ptx), load_(std::move(load)) {}

  std::unique_ptr<Function> function(const image::Kernel& kernel) override {
    Part& part = parts_.emplace_back(ptx_for_kernel(ptx_, kernel));
    or_undo([&] { part.module = load_(part.ptx.c_str()); }, [&] { parts_.pop_back(); });
    return part.module->function(kernel);
  }

  void* address(const image::Variable&) override { fail(hipErrorNotFound); }
  void set_pointer(const image::Variable&, void*) override { fail(hipErrorNotFound); }
  std::unique_ptr<Function> entry(const char*) override { fail(hipErrorNotFound); }

 private:
  struct Part {
    std::string ptx;
    std::unique_ptr<Module> module = nullptr;
  };

  const char* ptx_;
  std::function<std::unique_ptr<Module>(const char*)> load_;
  std::list<Part> parts_;
};

}  // namespace

std::string ptx_for_kernel(std::string_view ptx, const image::Kernel& kernel) {
  const std::string_view entry = best_machine(kernel, image::kPtx, image::kPtx).ptx_name;
  std::vector<Statement> statements = statements_of(ptx);
  for (Statement& statement : statements) {
    if (statement.name.empty() || statement.name == entry) keep(statements, statement);
  }
  std::string result;
  for (const Statement& statement : statements) {
    if (statement.is_kept) result += statement.text;
  }
  return result;
}

std::unique_ptr<Module> load_by_kernels(const char* ptx, std::function<std::unique_ptr<Module>(const char*)> load) {
  return std::make_unique<LibraryModule>(ptx, std::move(load));
}

}  // namespace rukh::device::nvidia
