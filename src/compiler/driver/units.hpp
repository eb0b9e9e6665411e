// Finds the device code that a link's inputs still hold as bitcode: in files, objects, archives and -l libraries.
#pragma once

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/MemoryBuffer.h>

#include "compiler/driver/command_line.hpp"
#include "compiler/driver/relocatable.hpp"

namespace rukh::driver {

class Units {
 public:
  /// Words that name nothing readable are left for the linker to complain of.
  explicit Units(const Words& link);

  /// An input that is no readable bitcode, object or archive, if there is one.
  const std::optional<std::string>& unknown_input() const { return unknown_input_; }

  /// Those of archives come last.
  std::span<const compiler::Unit> all() const { return units_; }

 private:
  bool add_file(const std::string& path);
  void add(llvm::MemoryBufferRef bytes, bool in_archive);

  std::vector<std::unique_ptr<llvm::MemoryBuffer>> files_;
  std::vector<std::shared_ptr<void>> archives_;  ///< thin ones own their members' bytes
  llvm::StringSet<> sections_;
  std::optional<std::string> unknown_input_;
  std::vector<compiler::Unit> members_;
  std::vector<compiler::Unit> units_;
};

}  // namespace rukh::driver
