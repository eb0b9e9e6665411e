# Instruments what is defined after this file is included: the libraries, the tools and the tests.

set(RUKH_SANITIZE "" CACHE STRING "Clang's sanitizers, such as address,undefined or thread")
if(RUKH_SANITIZE)
  add_compile_options(-fsanitize=${RUKH_SANITIZE} -fno-sanitize-recover=all -gline-tables-only -Wno-pass-failed)
  # The libraries are linked without undefined symbols, so the sanitizer's runtime must be a library too.
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.asan-x86_64.so OUTPUT_VARIABLE runtime)
  cmake_path(GET runtime PARENT_PATH folder)
  add_link_options(-fsanitize=${RUKH_SANITIZE} -shared-libsan LINKER:-rpath,${folder})
endif()
