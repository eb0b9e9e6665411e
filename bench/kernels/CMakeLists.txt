# The kernel benchmark. A peer is a module that it loads, so the program itself needs nothing but the prefix.

add_library(kernel_bench_host OBJECT main.cpp cases.cpp hip_backend.cpp)
target_link_libraries(kernel_bench_host PUBLIC amdhip64 ${CMAKE_DL_LIBS})
rukh_benchmark(kernel_bench)
rukh_hip_sources(kernel_bench SOURCES kernels.hip FLAGS -O3)
target_link_libraries(kernel_bench PRIVATE kernel_bench_host)
set_source_files_properties(cases.cpp PROPERTIES COMPILE_OPTIONS -fno-math-errno)

file(READ kernels.cl opencl_source)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS kernels.cl)
file(CONFIGURE OUTPUT opencl_source.inc CONTENT "R\"cl(@opencl_source@)cl\"" @ONLY)
add_library(opencl_peer MODULE opencl_backend.cpp)
target_include_directories(opencl_peer PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(opencl_peer PRIVATE OpenCL)
set_target_properties(opencl_peer PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
add_dependencies(bench_kernels opencl_peer)

# The same HIP sources, built by nvcc. Only `run` asks for this target, so that nothing else needs a CUDA toolkit.
set(cuda_peer ${PROJECT_BINARY_DIR}/bench/libcuda_peer.so)
add_custom_command(OUTPUT ${cuda_peer}
  COMMAND nvcc -x cu -std=c++20 -O3 -arch=sm_90 -shared -Xlinker -Bsymbolic -Xcompiler -fPIC,-fvisibility=hidden -Icuda_shim
          kernels.hip hip_backend.cpp -o ${cuda_peer}
  DEPENDS kernels.hip hip_backend.cpp backend.hpp cuda_shim/hip/hip_runtime.h
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  VERBATIM)
add_custom_target(cuda_peer DEPENDS ${cuda_peer})
