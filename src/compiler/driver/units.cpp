#include "compiler/driver/units.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/FileSystem.h>

namespace rukh::driver {

using namespace llvm;

namespace {

/// With the words that are passed through to the linker taken out of their wrappers.
Words unwrapped(const Words& link) {
  Words words;
  for (StringRef word : link) {
    if (word.consume_front("-Wl,")) {
      for (const StringRef part : split(word, ',')) words.push_back(part.str());
    } else if (word != "-Xlinker") {
      words.push_back(word.str());
    }
  }
  return words;
}

}  // namespace

Units::Units(const Words& link) {
  Words folders;
  std::vector<std::pair<std::string, bool>> libraries;
  bool may_be_shared = true;
  const Words words = unwrapped(link);
  for (size_t i = 0; i < words.size(); ++i) {
    const StringRef word = words[i];
    const std::string value = takes_value(word) && i + 1 < words.size() ? words[++i] : word.substr(2).str();
    if (word.starts_with("-L")) {
      folders.push_back(value);
    } else if (word.starts_with("-l")) {
      libraries.emplace_back(value, may_be_shared);
    } else if (word == "-Bstatic" || word == "-static" || word == "-Bdynamic") {
      may_be_shared = word == "-Bdynamic";
    } else if (!word.starts_with("-") && !add_file(word.str()) && is_contained(link, word)) {
      unknown_input_ = word;
    }
  }
  if (const char* path = std::getenv("LIBRARY_PATH")) {
    for (const StringRef folder : split(path, ':')) folders.push_back(folder.empty() ? "." : folder.str());
  }
  for (const auto& [library, shared] : libraries) {
    for (const std::string& folder : folders) {
      const std::string stem = (Twine(folder) + "/lib" + library).str();
      const bool found = library.starts_with(':') ? add_file(folder + '/' + library.substr(1))
                                                  : (shared && sys::fs::exists(stem + ".so")) || add_file(stem + ".a");
      if (found) break;
    }
  }
  append_range(units_, members_);
}

bool Units::add_file(const std::string& path) {
  if (!sys::fs::is_regular_file(path)) return false;
  auto file = MemoryBuffer::getFile(path, false, false);
  if (file) add(*files_.emplace_back(std::move(*file)), false);
  return bool(file);
}

void Units::add(MemoryBufferRef bytes, bool in_archive) {
  std::vector<compiler::Unit>& found = in_archive ? members_ : units_;
  const file_magic kind = identify_magic(bytes.getBuffer());
  if (kind == file_magic::bitcode) {
    // Other bitcode is the host's, from -flto.
    const std::optional<std::string> triple = expectedToOptional(getBitcodeTargetTriple(bytes));
    if (!triple || triple->starts_with("amdgcn")) found.push_back({bytes, in_archive});
  } else if (kind == file_magic::elf_relocatable) {
    const auto object = expectedToOptional(object::ObjectFile::createObjectFile(bytes));
    if (!object) return;
    for (const object::SectionRef& section : (*object)->sections()) {
      const StringRef name = expectedToOptional(section.getName()).value_or("");
      if (!name.starts_with(compiler::kUnitSection) || !sections_.insert(name).second) continue;
      const StringRef bitcode = expectedToOptional(section.getContents()).value_or("");
      found.push_back({{bitcode, bytes.getBufferIdentifier()}, in_archive});
    }
  } else if (kind == file_magic::archive) {
    const std::shared_ptr<object::Archive> archive =
        expectedToOptional(object::Archive::create(bytes)).value_or(nullptr);
    if (!archive) return;
    archives_.push_back(archive);
    Error error = Error::success();
    for (const object::Archive::Child& member : archive->children(error)) {
      if (const auto content = expectedToOptional(member.getMemoryBufferRef())) add(*content, true);
    }
    consumeError(std::move(error));
  } else if (!unknown_input_) {
    unknown_input_ = bytes.getBufferIdentifier();
  }
}

}  // namespace rukh::driver
