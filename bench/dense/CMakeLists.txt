# The cases and their problems, which `rukh bench` uses too.
add_library(rukh_dense_cases STATIC blas.cpp cases.cpp lapack.cpp matrices.cpp names.cpp trial.cpp)
target_link_libraries(rukh_dense_cases PUBLIC rukh_timing rocsolver rocblas)

if(RUKH_BENCHMARKS)
  rukh_benchmark(bench_dense main.cpp peers.cpp cpu_peers.cpp nvidia_peers.cpp)
  target_link_libraries(bench_dense PRIVATE rukh_dense_cases)
endif()
