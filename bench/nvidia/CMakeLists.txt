# The sources declare what they use of CUDA, so they compile, and are linted, without a toolkit.
find_package(fmt REQUIRED)
add_library(linalg_nvidia_cases OBJECT main.cpp)
target_link_libraries(linalg_nvidia_cases PUBLIC rocsolver rocblas amdhip64 fmt::fmt-header-only)

find_package(CUDAToolkit QUIET)
if(TARGET CUDA::cusolver)
  rukh_benchmark(linalg_nvidia)
  target_link_libraries(linalg_nvidia PRIVATE linalg_nvidia_cases CUDA::cudart CUDA::cublas CUDA::cusolver)
  set_property(TARGET linalg_nvidia APPEND PROPERTY INSTALL_RPATH ${CUDAToolkit_LIBRARY_DIR})
endif()
