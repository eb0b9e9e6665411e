# The GPU's primitives. Each family in kernels/ is built as portable HIP and as PTX for Hopper (see kernels/launch.hpp).
set(families copy gemm sweep lu_small lu_panel)
list(TRANSFORM families REPLACE .+ "kernels/\\0.hip" OUTPUT_VARIABLE kernels)

# Hopper: Clang's CUDA dialect, with no toolkit. PTX 8.1 is the first with st.async.
set(cuda -x cuda -nocudainc -nocudalib --cuda-path=${CMAKE_CURRENT_SOURCE_DIR} --offload-arch=sm_90a
    "-D__host__=__attribute__((host))" "-D__device__=__attribute__((device))" -includestdlib.h)
set(modules)
set(hopper_only kernels/gemm_narrow.cpp)
foreach(kernel IN LISTS kernels hopper_only)
  cmake_path(GET kernel STEM family)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/${kernel})
  set(module ${CMAKE_CURRENT_BINARY_DIR}/${family}.ptx)
  add_custom_command(OUTPUT ${module}
    COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${CMAKE_CXX_COMPILER} ${cuda} --cuda-device-only --cuda-feature=+ptx81 -std=c++20 -O3
            -fgpu-inline-threshold=1000000 ${RUKH_WARNINGS} -I${PROJECT_SOURCE_DIR}/src -MD -MF ${module}.d -S ${source} -o ${module}
    DEPENDS ${source}
    DEPFILE ${module}.d
    COMMENT "Building Hopper PTX ${family}"
    VERBATIM)
  list(APPEND modules ${module})
endforeach()
set(ptx ${CMAKE_CURRENT_BINARY_DIR}/hopper.ptx)
add_custom_command(OUTPUT ${ptx}
  COMMAND ${CMAKE_COMMAND} "-DMODULES=${modules}" -DOUTPUT=${ptx} -P ${CMAKE_CURRENT_SOURCE_DIR}/JoinPtx.cmake
  DEPENDS ${modules} JoinPtx.cmake
  COMMENT "Joining the Hopper PTX"
  VERBATIM)
set_source_files_properties(hopper_loader.cpp PROPERTIES
  OBJECT_DEPENDS ${ptx} COMPILE_OPTIONS -Wa,-I${CMAKE_CURRENT_BINARY_DIR})

# The host side of the Hopper kernels, from the same sources.
set(launchers ${hopper_only})
foreach(kernel IN LISTS kernels)
  cmake_path(GET kernel STEM family)
  file(CONFIGURE OUTPUT ${family}.cpp CONTENT "#include \"linalg/nvidia/${kernel}\"\n")
  list(APPEND launchers ${CMAKE_CURRENT_BINARY_DIR}/${family}.cpp)
endforeach()
set_source_files_properties(${launchers} PROPERTIES COMPILE_OPTIONS "${cuda};--cuda-host-only")

add_library(rukh_linalg_hopper OBJECT hopper_loader.cpp ${launchers})
add_library(rukh_linalg_gpu_host OBJECT gpu.cpp side_stream.cpp)

# The driver compiles an image as a whole, so each holds one family in one precision.
add_library(rukh_linalg_nvidia STATIC $<TARGET_OBJECTS:rukh_linalg_gpu_host> $<TARGET_OBJECTS:rukh_linalg_hopper>)
set(shipped --rukh-library --rukh-devices=nvidia)
list(POP_FRONT kernels copy)
rukh_hip_sources(rukh_linalg_nvidia SOURCES ${copy} FLAGS ${shipped})
foreach(precision float double Complex<float> Complex<double>)
  rukh_hip_sources(rukh_linalg_nvidia SOURCES ${kernels} VARIANT ${precision}
    FLAGS ${shipped} -DRUKH_PRECISION=${precision})
endforeach()
target_link_libraries(rukh_linalg_nvidia PUBLIC amdhip64)

# For tests: the portable kernels on the CPU device.
add_library(rukh_linalg_nvidia_on_cpu STATIC EXCLUDE_FROM_ALL
  $<TARGET_OBJECTS:rukh_linalg_gpu_host> $<TARGET_OBJECTS:rukh_linalg_hopper>)
rukh_hip_sources(rukh_linalg_nvidia_on_cpu SOURCES ${copy} ${kernels}
  FLAGS --rukh-library --rukh-devices=cpu -O1 ${RUKH_GPU_PATH_FLAGS})
target_link_libraries(rukh_linalg_nvidia_on_cpu PUBLIC amdhip64)
