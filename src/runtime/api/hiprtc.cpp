// hipRTC's entry points.
#include <hip/hiprtc.h>

#include <algorithm>
#include <cstdio>
#include <span>

#include "runtime/core/handles.hpp"
#include "runtime/rtc/program.hpp"
#include "support/cache.hpp"

using namespace rukh::rtc;

namespace {

using Programs = rukh::runtime::Handles<hiprtcProgram, Program>;
using Links = rukh::runtime::Handles<hiprtcLinkState, Link>;

template <class Body>
hiprtcResult guarded(const Body& body) noexcept {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    return HIPRTC_ERROR_OUT_OF_MEMORY;
  }
}

/// Runs `body` on the handle's object, which it then has to itself. What the system refuses goes into the log.
template <class Object, class Body>
hiprtcResult locked(const std::shared_ptr<Object>& object, hiprtcResult if_stale, const Body& body) noexcept {
  if (!object) return if_stale;
  const std::lock_guard lock(object->mutex);
  return guarded([&]() -> hiprtcResult {
    try {
      return body(*object);
    } catch (const std::system_error& error) {
      object->log = std::string("hipRTC: error: ") + error.what() + '\n';
      return HIPRTC_ERROR_INTERNAL_ERROR;
    }
  });
}

template <class Body>
hiprtcResult with(hiprtcProgram program, bool valid, const Body& body) {
  return valid ? locked(Programs::find(program), HIPRTC_ERROR_INVALID_PROGRAM, body) : HIPRTC_ERROR_INVALID_INPUT;
}

template <class Body>
hiprtcResult with(hiprtcLinkState link, bool valid, const Body& body) {
  return valid ? locked(Links::find(link), HIPRTC_ERROR_INVALID_INPUT, body) : HIPRTC_ERROR_INVALID_INPUT;
}

bool are_strings(const char* const* strings, int count) {
  return count == 0 || (count > 0 && strings && std::find(strings, strings + count, nullptr) == strings + count);
}

enum class Part { log, code, bitcode };

/// Gives the part's size, or its bytes.
hiprtcResult get(hiprtcProgram handle, Part part, size_t* size, char* bytes) {
  return with(handle, size || bytes, [&](const Program& program) {
    if (part != Part::log && (!program.product || program.is_bitcode != (part == Part::bitcode))) {
      return HIPRTC_ERROR_INVALID_PROGRAM;
    }
    const std::string_view log(program.log.c_str(), program.log.empty() ? 0 : program.log.size() + 1);
    const std::string_view content = part == Part::log ? log : *program.product;
    if (size) *size = content.size();
    if (bytes) std::ranges::copy(content, bytes);
    return HIPRTC_SUCCESS;
  });
}

bool is_bitcode(hiprtcJITInputType type) {
  return type >= HIPRTC_JIT_INPUT_LLVM_BITCODE && type <= HIPRTC_JIT_INPUT_LLVM_ARCHIVES_OF_BUNDLED_BITCODE;
}

}  // namespace

const char* hiprtcGetErrorString(hiprtcResult result) {
#define RUKH_NAME(value) \
  case value: return #value
  switch (result) {
    RUKH_NAME(HIPRTC_SUCCESS);
    RUKH_NAME(HIPRTC_ERROR_OUT_OF_MEMORY);
    RUKH_NAME(HIPRTC_ERROR_PROGRAM_CREATION_FAILURE);
    RUKH_NAME(HIPRTC_ERROR_INVALID_INPUT);
    RUKH_NAME(HIPRTC_ERROR_INVALID_PROGRAM);
    RUKH_NAME(HIPRTC_ERROR_INVALID_OPTION);
    RUKH_NAME(HIPRTC_ERROR_COMPILATION);
    RUKH_NAME(HIPRTC_ERROR_BUILTIN_OPERATION_FAILURE);
    RUKH_NAME(HIPRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION);
    RUKH_NAME(HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION);
    RUKH_NAME(HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID);
    RUKH_NAME(HIPRTC_ERROR_INTERNAL_ERROR);
    RUKH_NAME(HIPRTC_ERROR_LINKING);
  }
  return "Invalid HIPRTC error code";
}

hiprtcResult hiprtcVersion(int* major, int* minor) {
  if (!major || !minor) return HIPRTC_ERROR_INVALID_INPUT;
  *major = 9;  // ROCm 6 gives the version of NVRTC that it follows
  *minor = 0;
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcCreateProgram(hiprtcProgram* handle, const char* source, const char* name, int header_count,
                                 const char* const* headers, const char* const* header_names) {
  if (!handle) return HIPRTC_ERROR_INVALID_PROGRAM;
  if (!source || !*source || !are_strings(headers, header_count) || !are_strings(header_names, header_count)) {
    return HIPRTC_ERROR_INVALID_INPUT;
  }
  return guarded([&] {
    const auto program = std::make_shared<Program>();
    program->name = name && *name ? name : "CompileSource";
    program->source = source;
    for (int i = 0; i < header_count; ++i) {
      if (!Program::is_header_name(header_names[i])) return HIPRTC_ERROR_INVALID_INPUT;
      program->headers.emplace(header_names[i], headers[i]);
    }
    *handle = Programs::add(program);
    return HIPRTC_SUCCESS;
  });
}

hiprtcResult hiprtcDestroyProgram(hiprtcProgram* program) {
  if (!program) return HIPRTC_ERROR_INVALID_INPUT;
  return Programs::remove(*program) ? HIPRTC_SUCCESS : HIPRTC_ERROR_INVALID_PROGRAM;
}

hiprtcResult hiprtcAddNameExpression(hiprtcProgram handle, const char* expression) {
  return with(handle, expression && *expression, [&](Program& program) {
    program.lowered_names.try_emplace(expression);
    return HIPRTC_SUCCESS;
  });
}

hiprtcResult hiprtcCompileProgram(hiprtcProgram handle, int option_count, const char* const* options) {
  return with(handle, are_strings(options, option_count), [&](Program& program) {
    return program.compile({options, options + option_count}) ? HIPRTC_SUCCESS : HIPRTC_ERROR_COMPILATION;
  });
}

hiprtcResult hiprtcGetLoweredName(hiprtcProgram handle, const char* expression, const char** name) {
  return with(handle, expression && name, [&](const Program& program) {
    const auto found = program.lowered_names.find(expression);
    if (found == program.lowered_names.end()) return HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID;
    if (found->second.empty()) return HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION;
    *name = found->second.c_str();
    return HIPRTC_SUCCESS;
  });
}

hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram program, size_t* bytes) {
  return get(program, Part::log, bytes, nullptr);
}
hiprtcResult hiprtcGetProgramLog(hiprtcProgram program, char* log) { return get(program, Part::log, nullptr, log); }
hiprtcResult hiprtcGetCodeSize(hiprtcProgram program, size_t* bytes) {
  return get(program, Part::code, bytes, nullptr);
}
hiprtcResult hiprtcGetCode(hiprtcProgram program, char* code) { return get(program, Part::code, nullptr, code); }
hiprtcResult hiprtcGetBitcodeSize(hiprtcProgram program, size_t* bytes) {
  return get(program, Part::bitcode, bytes, nullptr);
}
hiprtcResult hiprtcGetBitcode(hiprtcProgram program, char* bitcode) {
  return get(program, Part::bitcode, nullptr, bitcode);
}

hiprtcResult hiprtcLinkCreate(unsigned int option_count, hiprtcJIT_option* options, void** values,
                              hiprtcLinkState* handle) {
  if (!handle || (option_count != 0 && (!options || !values))) return HIPRTC_ERROR_INVALID_INPUT;
  return guarded([&] {
    const auto link = std::make_shared<Link>();
    for (unsigned i = 0; i < option_count; ++i) {
      if (options[i] == HIPRTC_JIT_ERROR_LOG_BUFFER) link->error_log = static_cast<char*>(values[i]);
      if (options[i] == HIPRTC_JIT_ERROR_LOG_BUFFER_SIZE_BYTES) {
        link->error_log_bytes = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(values[i]));
      }
    }
    *handle = Links::add(link);
    return HIPRTC_SUCCESS;
  });
}

hiprtcResult hiprtcLinkAddData(hiprtcLinkState handle, hiprtcJITInputType type, void* data, size_t bytes, const char*,
                               unsigned int, hiprtcJIT_option*, void**) {
  return with(handle, data && bytes != 0 && is_bitcode(type), [&](Link& link) {
    link.inputs.emplace_back(static_cast<const char*>(data), bytes);
    return HIPRTC_SUCCESS;
  });
}

hiprtcResult hiprtcLinkAddFile(hiprtcLinkState handle, hiprtcJITInputType type, const char* path, unsigned int,
                               hiprtcJIT_option*, void**) {
  return with(handle, path && is_bitcode(type), [&](Link& link) {
    std::optional<std::string> bytes = rukh::contents_of(path);
    if (!bytes) return HIPRTC_ERROR_PROGRAM_CREATION_FAILURE;
    link.inputs.push_back(std::move(*bytes));
    return HIPRTC_SUCCESS;
  });
}

hiprtcResult hiprtcLinkComplete(hiprtcLinkState handle, void** code, size_t* bytes) {
  const hiprtcResult result = with(handle, code && bytes, [&](Link& link) {
    if (!link.complete()) return HIPRTC_ERROR_LINKING;
    *code = link.code.data();
    *bytes = link.code.size();
    return HIPRTC_SUCCESS;
  });
  // A link has no function that returns its log.
  with(handle, result == HIPRTC_ERROR_LINKING || result == HIPRTC_ERROR_INTERNAL_ERROR, [](const Link& link) {
    if (link.error_log) {
      std::snprintf(link.error_log, link.error_log_bytes, "%s", link.log.c_str());
    } else {
      std::fputs(link.log.c_str(), stderr);
    }
    return HIPRTC_SUCCESS;
  });
  return result;
}

hiprtcResult hiprtcLinkDestroy(hiprtcLinkState link) {
  return Links::remove(link) ? HIPRTC_SUCCESS : HIPRTC_ERROR_INVALID_INPUT;
}
