# Instruments what is defined after this file is included: the host code of the libraries, tools and tests.

set(RUKH_SANITIZE "" CACHE STRING "Clang's sanitizers: address,undefined or thread")
if(RUKH_SANITIZE)
  set(RUKH_SANITIZER_FLAGS -fsanitize=${RUKH_SANITIZE} -fno-sanitize-recover=all)
  add_compile_options(${RUKH_SANITIZER_FLAGS} -gline-tables-only -Wno-pass-failed)

  # The libraries are linked without undefined symbols, so the sanitizer's runtime must be a library too.
  if(NOT RUKH_SANITIZE MATCHES "^(address,undefined|thread)$")
    message(FATAL_ERROR "RUKH_SANITIZE is address,undefined or thread")
  endif()
  string(SUBSTRING ${RUKH_SANITIZE} 0 1 initial)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.${initial}san-x86_64.so
    OUTPUT_VARIABLE RUKH_SANITIZER_RUNTIME OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  if(NOT EXISTS ${RUKH_SANITIZER_RUNTIME})
    message(FATAL_ERROR "The sanitizers need libclang-rt-22-dev")
  endif()
  cmake_path(GET RUKH_SANITIZER_RUNTIME PARENT_PATH folder)
  set(clang_flags -fsanitize=${RUKH_SANITIZE} -shared-libsan -Wl,-rpath,${folder})
  set(RUKH_SANITIZER_GCC_FLAGS -Wl,--no-as-needed ${RUKH_SANITIZER_RUNTIME} -Wl,-rpath,${folder})
  add_link_options(${clang_flags})

  # It must be the first library of the programs that the tests build, too. Some of them fault on purpose.
  list(JOIN clang_flags " " for_clang)
  list(JOIN RUKH_SANITIZER_GCC_FLAGS " " for_gcc)
  file(CONFIGURE OUTPUT sanitizer_environment.cmake CONTENT [[
set(ENV{HIPCC_LINK_FLAGS_APPEND} "@for_clang@")
set(ENV{LDFLAGS} "@for_gcc@")
set(ENV{ASAN_OPTIONS} handle_segv=0)
set(ENV{TSAN_OPTIONS} "handle_segv=0:atexit_sleep_ms=0:suppressions='@PROJECT_SOURCE_DIR@/cmake/tsan_suppressions.txt'")
]] @ONLY)
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${PROJECT_BINARY_DIR}/sanitizer_environment.cmake)
endif()

# rukh_exempt(<target> <checks>): for code that breaks these rules of UBSan's on purpose. Programs pass any integer as
# an enumeration, to be refused, and tests call exported functions through one type for all.
function(rukh_exempt target checks)
  if(RUKH_SANITIZE MATCHES undefined)
    target_compile_options(${target} PRIVATE -fno-sanitize=${checks})
  endif()
endfunction()
