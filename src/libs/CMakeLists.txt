# librukh_linalg is the private library behind librocblas and librocsolver, which only export names. It has the handle,
# the routines' rules, their algorithms, and each device's steps.
set(RUKH_GPU_PATH_FLAGS "" CACHE STRING "More hipcc flags for the tests' GPU path on the CPU, such as --rukh-check;-g")

# The tables are expanded while configuring, so that lint and every compiler find the results without a build step.
find_package(Python3 REQUIRED)
set(RUKH_GENERATED ${PROJECT_BINARY_DIR}/generated CACHE INTERNAL "")
function(rukh_expand_table library header)
  set(inputs ${CMAKE_CURRENT_SOURCE_DIR}/base/generate.py ${CMAKE_CURRENT_SOURCE_DIR}/${library}/routines.txt)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs})
  execute_process(COMMAND ${Python3_EXECUTABLE} ${inputs} ${RUKH_GENERATED}/include/${library}/${header}
                          ${RUKH_GENERATED}/${library}
                  COMMAND_ERROR_IS_FATAL ANY)
endfunction()
rukh_expand_table(rocblas internal/rocblas-functions.h)
rukh_expand_table(rocsolver rocsolver-functions.h)
rukh_ship_tree(rukh_generated_headers ${RUKH_GENERATED}/include include)
add_dependencies(rukh_headers rukh_generated_headers)

add_subdirectory(dense/cpu)
add_subdirectory(dense/gpu)

# All that is the same for every device. rocSOLVER's rules only schedule long work, so they are built for size.
set(base arena call handle parallel solve)
set(blas_rules extensions handle level1 level2 level3 log numerics reductions solver_log)
set(solver_rules auxiliary eigen lu orthogonal svd symmetric)
list(TRANSFORM base REPLACE .+ "base/\\0.cpp")
list(TRANSFORM blas_rules REPLACE .+ "dense/rules/\\0.cpp")
list(TRANSFORM solver_rules REPLACE .+ "dense/rules/\\0.cpp")
set_source_files_properties(${solver_rules} PROPERTIES COMPILE_OPTIONS -Os)
find_package(fmt REQUIRED)
add_library(rukh_linalg_rules OBJECT ${base} ${blas_rules} ${solver_rules})
target_include_directories(rukh_linalg_rules PRIVATE ${RUKH_GENERATED})
target_link_libraries(rukh_linalg_rules PRIVATE fmt::fmt-header-only)
rukh_exempt(rukh_linalg_rules enum)

# rukh_linalg_library(<target> <kind of device that counts as a GPU> <its kernels>)
function(rukh_linalg_library target kind kernels)
  add_library(${target} SHARED base/gpu.cpp)
  target_compile_definitions(${target} PRIVATE RUKH_GPU_KIND=${kind})
  target_link_libraries(${target} PRIVATE rukh_linalg_rules rukh_linalg_cpu ${kernels} amdhip64 rukh_core)
  # nodelete: threads free their scratch space when they end.
  target_link_options(${target} PRIVATE LINKER:--no-undefined,--exclude-libs,ALL,-z,nodelete)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME rukh_linalg)
endfunction()

rukh_linalg_library(rukh_linalg nvidia rukh_linalg_nvidia)
rukh_ship(rukh_linalg)

# For tests on a machine without a GPU: a stand-in that runs the GPU's path on the CPU device.
rukh_linalg_library(rukh_linalg_gpu_path cpu rukh_linalg_nvidia_on_cpu)
set_target_properties(rukh_linalg_gpu_path PROPERTIES
  EXCLUDE_FROM_ALL ON
  EXPORT_COMPILE_COMMANDS OFF
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/gpu_path)

add_subdirectory(rocblas)
add_subdirectory(rocsolver)
