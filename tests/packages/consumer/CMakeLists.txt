# A project as a ROCm user would write it.
cmake_minimum_required(VERSION 3.16)
project(Consumer LANGUAGES C CXX)

find_package(rocsolver 3.27 REQUIRED)
find_package(hip ${ROCM_VERSION} REQUIRED)
find_package(rocm-core ${ROCM_VERSION} REQUIRED)
find_package(hipblas REQUIRED)
find_package(hipsolver REQUIRED)
if(NOT HIP_CXX_COMPILER STREQUAL CMAKE_CXX_COMPILER OR NOT TARGET Threads::Threads OR NOT TARGET amd_comgr)
  message(SEND_ERROR "find_package(hip) did not define what ROCm's does")
endif()

add_executable(hsa hsa.c)
target_link_libraries(hsa PRIVATE hsa-runtime64::hsa-runtime64)

add_executable(solve solve.c)
target_compile_options(solve PRIVATE -Wall -Wextra -Werror)
target_link_libraries(solve PRIVATE roc::rocsolver)

add_executable(versions versions.c)
target_compile_options(versions PRIVATE -Wall -Wextra -Werror)
target_link_libraries(versions PRIVATE rocm-core roc::hipblas roc::hipsolver roc::rocsolver)

add_executable(wave_size wave_size.hip)
set_source_files_properties(wave_size.hip PROPERTIES LANGUAGE CXX)
target_link_libraries(wave_size PRIVATE hip::device)
