#include "compiler/driver/toolchain.hpp"

#include <llvm/Object/ArchiveWriter.h>

#include <deque>

#include "abi/code_object.hpp"
#include "compiler/driver/amd_flags.hpp"
#include "compiler/driver/clang.hpp"
#include "compiler/driver/process.hpp"
#include "compiler/driver/units.hpp"

namespace rukh::driver {
namespace {

using namespace llvm;
using compiler::DeviceOutput;

class Toolchain {
 public:
  Toolchain(CommandLine line, std::string root) : line_(std::move(line)), root_(std::move(root)) {
    line_.device.target.bitcode_folder = root_ + "/lib/rukh";
  }

  bool build() {
    if (!line_.has_inputs) return run(Words{kClang} + line_.link);  // a question such as -dumpmachine, or a mistake
    if (line_.stop == Stop::linked) return link();
    if (line_.sources.empty()) throw Failure("no source files to compile");
    return count_if(line_.sources, [&](const Source& source) { return !make_product(source); }) == 0;
  }

 private:
  bool run(const Words& command) const { return Process(command, line_.echo).succeeded(); }

  const std::string& temporary(StringRef extension) {
    return temporaries_.emplace_back(ScopedFile::temporary(extension)).path();
  }

  /// What the compilation of one source makes of its device code.
  DeviceOutput device_code() const {
    if (!line_.device_only) return line_.relocatable ? DeviceOutput::object_of_unit : DeviceOutput::object;
    const bool ir = line_.device.output == DeviceOutput::llvm_ir;
    if (line_.stop <= Stop::assembly) return ir ? DeviceOutput::llvm_ir : DeviceOutput::assembly;
    return ir || line_.relocatable || line_.stop == Stop::linked ? DeviceOutput::unit : DeviceOutput::module_object;
  }

  bool make_product(const Source& source) {
    const std::string product = product_of(line_, source);
    if (device_code() != DeviceOutput::module_object || source.language != "hip") {
      return compile(line_, root_, source, device_code(), product);
    }
    const std::string& object = temporary("o");
    return compile(line_, root_, source, device_code(), object) && write_code_object(object, product);
  }

  bool link() {
    Words inputs = line_.link;
    bool compiled = true;
    for (const Source& source : line_.sources) {
      inputs[source.link_position] = temporary("o");
      compiled &= compile(line_, root_, source, device_code(), inputs[source.link_position]);
    }
    if (!compiled) return false;
    // Where only bitcode is linked into a code object, no other run of Clang would see the flags.
    if (line_.device_only && line_.sources.empty() && !line_.compile.empty() &&
        !run(Words{kClang, "-Qunused-arguments", "-fdriver-only", "-fsyntax-only"} + line_.compile +
             Words{"-x", "c++", "/dev/null"}))
      return false;

    const Units units(inputs);
    if (line_.device_only && units.unknown_input()) {
      throw Failure("'" + *units.unknown_input() + "' is not bitcode, an object or an archive");
    }
    if (!units.all().empty()) {
      compiler::DeviceJob job = line_.device;
      job.output = line_.device_only ? DeviceOutput::module_object : DeviceOutput::object;
      const std::optional<compiler::DeviceCode> code = compiler::link_device_code(units.all(), job);
      if (!code) return false;
      write_file(inputs.emplace_back(temporary("o")), code->front());
    } else if (line_.device_only) {
      throw Failure("no device code to link; give HIP sources, or what was compiled from them with -fgpu-rdc");
    }

    if (line_.device_only) {
      return write_code_object(inputs.back(),
                               product_of(line_, line_.sources.empty() ? Source{"a", "", 0} : line_.sources[0]));
    }
    const std::string output = line_.output.value_or("a.out");
    if (line_.static_library) return write_static_library(inputs, output);
    if (is_contained(inputs, "-r")) return link_relocatable(inputs, output);
    return run(linker(output) + inputs + runtime_link_flags(line_, root_));
  }

  static Words linker(const std::string& output) {
    return {kClang, "-Qunused-arguments", "-Wno-deprecated-ofast", "-O3", "-fuse-ld=lld", "-o", output};
  }

  bool write_code_object(const std::string& object, const std::string& output) {
    const std::string& library = temporary("so");
    if (!run(linker(library) +
             Words{"-shared", "-nostartfiles", "-nostdlib++", "-static-libgcc", "-Wl,--as-needed", object}))
      return false;
    const std::string payload = read_file(library);
    const auto header = image::CodeObjectHeader::of(payload);
    write_file(output, std::string(reinterpret_cast<const char*>(&header), sizeof header) + payload);
    return true;
  }

  /// The units have been compiled by now, and a later link must not find them again.
  bool link_relocatable(const Words& inputs, const std::string& output) {
    const std::string& script = temporary("ld");
    write_file(script, "SECTIONS { /DISCARD/ : { *(" + compiler::kUnitSection.str() + "*) } }");
    return run(linker(output) + inputs + Words{"-r", "-nostdlib", "-T", script});
  }

  bool write_static_library(const Words& inputs, const std::string& output) {
    const std::string& object = temporary("o");
    if (!link_relocatable(inputs, object)) return false;
    const std::string bytes = read_file(object);
    const NewArchiveMember member(MemoryBufferRef(bytes, "linked.o"));
    if (Error error =
            writeArchive(output, member, SymtabWritingMode::NormalSymtab, object::Archive::K_GNU, true, false)) {
      throw Failure("cannot write " + output + ": " + toString(std::move(error)));
    }
    return true;
  }

  CommandLine line_;
  std::string root_;
  std::deque<ScopedFile> temporaries_;
};

}  // namespace

Words runtime_link_flags(const CommandLine& line, const std::string& root) {
  const std::string libraries = root + "/lib";
  Words flags{"-L" + libraries};
  if (const std::string_view more = setting("HIP_LIB_PATH"); !more.empty()) flags.push_back("-L" + std::string(more));
  flags.emplace_back("-lrukh_builtins");
  if (line.links_runtime) flags.emplace_back("-lamdhip64");
  return line.adds_rpath ? flags + Words{"-Xlinker", "-rpath", "-Xlinker", libraries} : flags;
}

bool build(const CommandLine& line, const std::string& root) { return Toolchain(line, root).build(); }

}  // namespace rukh::driver
