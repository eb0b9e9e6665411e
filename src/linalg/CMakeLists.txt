# librukh_linalg, the private core that librocblas and librocsolver share: the handle, the routines and their algorithms,
# and each device's primitives (the static libraries rukh_linalg_cpu and rukh_linalg_nvidia).
set(RUKH_GPU_PATH_FLAGS "" CACHE STRING "More hipcc flags for the tests' GPU path on the CPU, such as --rukh-check;-g")
add_subdirectory(cpu)
add_subdirectory(nvidia)

# The tables are expanded while configuring, so that lint and every compiler find the results without a build step.
find_package(Python3 REQUIRED)
set(RUKH_GENERATED ${PROJECT_BINARY_DIR}/generated CACHE INTERNAL "")
function(rukh_expand_table library header)
  set(inputs ${CMAKE_CURRENT_SOURCE_DIR}/generate.py ${PROJECT_SOURCE_DIR}/src/${library}/routines.txt)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs})
  execute_process(COMMAND ${Python3_EXECUTABLE} ${inputs} ${RUKH_GENERATED}/include/${library}/${header}
                          ${RUKH_GENERATED}/${library}
                  COMMAND_ERROR_IS_FATAL ANY)
endfunction()
rukh_expand_table(rocblas internal/rocblas-functions.h)
rukh_expand_table(rocsolver rocsolver-functions.h)
rukh_ship_tree(rukh_generated_headers ${RUKH_GENERATED}/include include)
add_dependencies(rukh_headers rukh_generated_headers)

find_package(fmt REQUIRED)

# rocSOLVER is plain C++ but for its steps on the GPU, so both cores share it. Its routines only schedule the work.
set(solver_routines routines/eigen.cpp routines/lu.cpp routines/orthogonal.cpp routines/svd.cpp routines/symmetric.cpp)
add_library(rukh_linalg_solver OBJECT ${solver_routines} core/solve.cpp core/solver_log.cpp team/cpu.cpp
                                      team/cpu_steps.cpp team/lanes.cpp team/launch.cpp)
target_include_directories(rukh_linalg_solver PRIVATE ${RUKH_GENERATED})
target_compile_options(rukh_linalg_solver PRIVATE -fno-math-errno)
rukh_exempt(rukh_linalg_solver enum)
target_link_libraries(rukh_linalg_solver PRIVATE fmt::fmt-header-only)
set_source_files_properties(${solver_routines} PROPERTIES COMPILE_OPTIONS -Oz)

# Built once for each instruction set, as cpu/simd is.
add_library(rukh_linalg_lanes STATIC)
foreach(isa SSE4 AVX2 AVX3)
  add_library(rukh_linalg_lanes_${isa} OBJECT team/lanes/table.cpp)
  foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS)
    set_property(TARGET rukh_linalg_lanes_${isa} PROPERTY ${property} $<TARGET_PROPERTY:rukh_linalg_${isa},${property}>)
  endforeach()
  target_compile_options(rukh_linalg_lanes_${isa} PRIVATE -ffp-contract=fast -fno-math-errno)
  target_sources(rukh_linalg_lanes PRIVATE $<TARGET_OBJECTS:rukh_linalg_lanes_${isa}>)
endforeach()

# rukh_linalg_core(<target> <device of its kernels> <primitives>...)
function(rukh_linalg_core target device)
  add_library(${target} SHARED core/call.cpp core/handle.cpp core/log.cpp)
  # The driver compiles each of these as a whole on its first use, so none should grow much larger.
  rukh_hip_sources(${target}
    SOURCES core/numerics.hip gemv/gpu.hip routines/extensions.hip routines/level1.hip routines/level2.hip
            routines/level3.hip routines/reductions.hip
    FLAGS -O2 --rukh-library --rukh-devices=${device} -I${RUKH_GENERATED}
          "$<$<STREQUAL:${device},cpu>:-DRUKH_GPU_PATH_ON_CPU;${RUKH_GPU_PATH_FLAGS}>")
  # The driver compiles an image as a whole, so each holds one family of steps in one precision.
  set(flags --rukh-library --rukh-devices=${device} -O2)
  if(device STREQUAL cpu)
    # Lanes compile three times as fast as waves, and do not hide a missing barrier.
    list(APPEND flags -O1 --rukh-lanes ${RUKH_GPU_PATH_FLAGS})
  endif()
  rukh_hip_sources(${target} SOURCES team/info_steps.hip FLAGS ${flags})
  foreach(precision float double Complex<float> Complex<double>)
    set(steps team/factor_steps.hip team/reduction_steps.hip)
    if(NOT precision MATCHES Complex)
      list(APPEND steps team/condensed_steps.hip)
    endif()
    rukh_hip_sources(${target} SOURCES ${steps} VARIANT ${precision} FLAGS ${flags} -DRUKH_PRECISION=${precision})
  endforeach()
  target_include_directories(${target} PRIVATE ${RUKH_GENERATED})
  target_link_libraries(${target} PRIVATE rukh_linalg_solver rukh_linalg_lanes ${ARGN} amdhip64 fmt::fmt-header-only)
  rukh_exempt(${target} enum)
  # nodelete: threads free their scratch space when they end.
  target_link_options(${target} PRIVATE LINKER:--no-undefined,--exclude-libs,ALL,-z,nodelete)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME rukh_linalg)
endfunction()

rukh_linalg_core(rukh_linalg nvidia rukh_linalg_cpu rukh_linalg_nvidia)
target_sources(rukh_linalg PRIVATE gemv/cpu.cpp)
rukh_ship(rukh_linalg)

# For tests on a machine without a GPU: a stand-in for the core that runs the GPU's path on the CPU device.
rukh_linalg_core(rukh_linalg_gpu_path cpu rukh_linalg_cpu rukh_linalg_nvidia_on_cpu)
target_compile_definitions(rukh_linalg_gpu_path PRIVATE RUKH_GPU_PATH_ON_CPU)
set_target_properties(rukh_linalg_gpu_path PROPERTIES
  EXCLUDE_FROM_ALL ON
  EXPORT_COMPILE_COMMANDS OFF
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/gpu_path)
