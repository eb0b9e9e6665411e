# All but the kernels, which the checker's suite and a baseline compile in their own ways.
add_library(kernel_suite STATIC main.cpp cases.cpp graphs.cpp hip_backend.cpp)
target_link_libraries(kernel_suite PUBLIC rukh_harness)
set_source_files_properties(cases.cpp PROPERTIES COMPILE_OPTIONS -fno-math-errno)

# rukh_kernel_benchmark(<name> [<hipcc flag>...])
function(rukh_kernel_benchmark name)
  rukh_benchmark(${name})
  rukh_hip_sources(${name} SOURCES ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/kernels.hip FLAGS -O3 ${ARGN})
  target_link_libraries(${name} PRIVATE kernel_suite)
endfunction()

rukh_kernel_benchmark(bench_kernels)

file(READ kernels.cl opencl_source)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS kernels.cl)
file(CONFIGURE OUTPUT opencl_source.inc CONTENT "R\"cl(@opencl_source@)cl\"" @ONLY)
add_library(opencl_peer MODULE opencl_backend.cpp)
target_include_directories(opencl_peer PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(opencl_peer PRIVATE OpenCL)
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
