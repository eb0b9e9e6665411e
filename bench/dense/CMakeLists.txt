# The cases and their problems, which `rukh bench` uses too.
set(tables cases.cpp factors.cpp level2.cpp level3.cpp spectra.cpp)
add_library(rukh_dense_cases STATIC
  ${tables} call.cpp draw.cpp level1.cpp maps.cpp matrices.cpp names.cpp problem.cpp trial.cpp)
target_link_libraries(rukh_dense_cases PUBLIC rukh_timing rocsolver rocblas ${CMAKE_DL_LIBS})
# These only describe problems, and are slow to optimise.
set_source_files_properties(${tables} PROPERTIES COMPILE_OPTIONS -O0)

if(RUKH_BENCHMARKS)
  rukh_benchmark(bench_dense main.cpp cpu_peers.cpp nvidia_peers.cpp)
  target_link_libraries(bench_dense PRIVATE rukh_dense_cases)
endif()
