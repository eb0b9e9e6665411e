# The checker's side in the runtime. It is linked into the core's library, and adds itself there as a tool.
execute_process(COMMAND gcc -print-file-name=include
  OUTPUT_VARIABLE gcc_headers OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

add_library(rukh_check OBJECT
  activation.cpp
  addresses.cpp
  block.cpp
  checker.cpp
  findings.cpp
  hand_offs.cpp
  inspection.cpp
  object.cpp
  object_cache.cpp
  operation.cpp
  place.cpp
  races.cpp
  sarif.cpp
  settings.cpp
  transfers.cpp
  unwritten.cpp)
# GCC's libbacktrace finds the source lines of the host's calls.
set_source_files_properties(place.cpp PROPERTIES COMPILE_OPTIONS "-idirafter;${gcc_headers}")
target_link_libraries(rukh_check PUBLIC -l:libbacktrace.a)
