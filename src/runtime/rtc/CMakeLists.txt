# hipRTC's compiling and linking, which are part of the core's library.
add_library(rukh_rtc OBJECT inputs.cpp job.cpp memo.cpp prelude.cpp program.cpp toolchain.cpp)
set_target_properties(rukh_rtc PROPERTIES CXX_VISIBILITY_PRESET default)
target_compile_definitions(rukh_rtc PRIVATE RUKH_VERSION="${PROJECT_VERSION}" RUKH_LLVM_BIN="${RUKH_LLVM_BIN}"
  RUKH_LLVM_LIBRARY="${RUKH_LLVM_LIBRARY}")
