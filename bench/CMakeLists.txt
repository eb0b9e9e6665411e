# Each folder but harness/ is a suite. `./dev bench SUITE` installs the conda-forge packages in its file `peers`, builds
# the target bench_SUITE, and runs that program, or the suite's script `run` if it has one.

set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)

if(RUKH_BENCHMARKS)
  add_custom_target(benchmarks)
endif()

# rukh_benchmark(<name> [<source>...]): a program in build/bench. It can be moved to another machine together with
# prefix/lib. HIP sources are added with rukh_hip_sources.
function(rukh_benchmark name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE rukh_harness)
  # A baseline's libraries take the place of these, so the program names none that is private to this prefix.
  target_link_options(${name} PRIVATE LINKER:--as-needed,--enable-new-dtags)
  set_target_properties(${name} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/../prefix/lib")
  add_dependencies(benchmarks ${name})
endfunction()

add_subdirectory(harness)
add_subdirectory(dense)
if(RUKH_BENCHMARKS)
  add_subdirectory(kernels)
  add_subdirectory(idioms)
  add_subdirectory(matrix)
  add_subdirectory(checker)
  add_subdirectory(compile)
endif()
