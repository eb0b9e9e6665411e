# A project that uses the old FindHIP.cmake.
cmake_minimum_required(VERSION 3.16)
project(Module LANGUAGES C CXX)

list(APPEND CMAKE_MODULE_PATH "$ENV{ROCM_PATH}/lib/cmake/hip")
find_package(HIP 6.3 MODULE REQUIRED)
find_package(rocsolver REQUIRED)

set_source_files_properties(../consumer/solve.c PROPERTIES HIP_SOURCE_PROPERTY_FORMAT 1)
hip_add_executable(solve ../consumer/solve.c)
target_link_libraries(solve PRIVATE roc::rocsolver)

hip_add_library(kernels SHARED ../consumer/wave_size.hip HIPCC_OPTIONS --offload-arch=gfx90a NVCC_OPTIONS -arch=sm_90)
hip_add_executable(wave_size empty.c)
target_link_libraries(wave_size PRIVATE kernels)
