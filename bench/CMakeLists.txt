# Each folder is a suite. `./dev bench SUITE` installs the conda-forge packages in its file `peers`, builds the target
# bench_SUITE and calls its script `run`.

add_subdirectory(harness)
if(NOT RUKH_BENCHMARKS)
  return()
endif()

set(RUKH_PEERS ${PROJECT_BINARY_DIR}/peers CACHE PATH "The folder that holds the benchmarks' peers")

add_custom_target(benchmarks)

# rukh_benchmark(<name> [<source>...]): a program in build/bench that belongs to the calling suite. It can be moved to
# another machine together with prefix/lib. HIP sources are added with rukh_hip_sources.
function(rukh_benchmark name)
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench
    BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH "$ORIGIN/../prefix/lib")
  add_dependencies(bench_${suite} ${name})
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */run)
foreach(folder IN LISTS suites)
  cmake_path(GET folder PARENT_PATH folder)
  cmake_path(GET folder FILENAME suite)
  add_custom_target(bench_${suite})
  add_dependencies(benchmarks bench_${suite})
  add_subdirectory(${suite})
endforeach()
