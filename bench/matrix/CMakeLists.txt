# All but the kernels, which a baseline compiles itself.
add_library(matrix_suite STATIC main.cpp)
target_link_libraries(matrix_suite PUBLIC rukh_harness rocblas)

rukh_benchmark(bench_matrix)
rukh_hip_sources(bench_matrix SOURCES gemm.hip VARIANT mfma FLAGS -O3 --offload-arch=gfx942 -DWITH_MFMA)
rukh_hip_sources(bench_matrix SOURCES gemm.hip VARIANT wmma FLAGS -O3 --offload-arch=gfx1100)
target_link_libraries(bench_matrix PRIVATE matrix_suite)

# Only `run` asks for this target, so that nothing else needs a CUDA toolkit.
set(cuda_gemm ${PROJECT_BINARY_DIR}/bench/libcuda_gemm.so)
add_custom_command(OUTPUT ${cuda_gemm}
  COMMAND nvcc -x cu -std=c++20 -O3 -arch=sm_90 -shared -Xcompiler -fPIC gemm.hip -o ${cuda_gemm}
  DEPENDS gemm.hip gemm.hpp
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  VERBATIM)
add_custom_target(cuda_gemm DEPENDS ${cuda_gemm})
