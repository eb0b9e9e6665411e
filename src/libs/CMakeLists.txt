# librukh_linalg is the private library behind librocblas and librocsolver, which only export names. It has the handle,
# the routines' rules, their algorithms, and each device's steps.
set(RUKH_GPU_PATH_FLAGS "" CACHE STRING "More hipcc flags for the tests' GPU path on the CPU, such as --rukh-check;-g")

# The tables are expanded while configuring, so that lint and every compiler find the results without a build step.
find_package(Python3 REQUIRED)
function(rukh_expand_table library header)
  set(inputs ${CMAKE_CURRENT_SOURCE_DIR}/base/generate.py ${CMAKE_CURRENT_SOURCE_DIR}/${library}/routines.txt)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs})
  execute_process(COMMAND ${Python3_EXECUTABLE} ${inputs} ${RUKH_GENERATED}/include/${library}/${header}
                          ${RUKH_GENERATED}/${library}
                  COMMAND_ERROR_IS_FATAL ANY)
endfunction()
rukh_expand_table(rocblas internal/rocblas-functions.h)
rukh_expand_table(rocsolver rocsolver-functions.h)

function(rukh_expand_face library header)
  set(inputs ${CMAKE_CURRENT_SOURCE_DIR}/base/generate_faces.py ${CMAKE_CURRENT_SOURCE_DIR}/${library}/functions.txt)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs})
  execute_process(COMMAND ${Python3_EXECUTABLE} -B ${inputs} ${RUKH_GENERATED}/include/${library}/${header}
                          ${RUKH_GENERATED}/include7/${library}/${header} ${RUKH_GENERATED}/${library}/exports.cpp
                  COMMAND_ERROR_IS_FATAL ANY)
endfunction()
rukh_expand_face(hipblas hipblas-functions.h)
rukh_expand_face(hipsolver internal/hipsolver-functions.h)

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
#
# It takes HIP's functions from whichever version of libamdhip64 the library in front of it brings.
function(rukh_linalg_library target kind kernels)
  add_library(${target} SHARED base/gpu.cpp)
  target_compile_definitions(${target} PRIVATE RUKH_GPU_KIND=${kind})
  target_link_libraries(${target} PRIVATE rukh_linalg_rules rukh_linalg_cpu ${kernels} rukh_core)
  # nodelete: threads free their scratch space when they end.
  target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL,-z,nodelete)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME rukh_linalg)
endfunction()

rukh_linalg_library(rukh_linalg nvidia rukh_linalg_nvidia)
rukh_ship(rukh_linalg)
rukh_link_in_rocm_7(lib/librukh_linalg.so)

# For tests on a machine without a GPU: a stand-in that runs the GPU's path on the CPU device.
rukh_linalg_library(rukh_linalg_gpu_path cpu rukh_linalg_nvidia_on_cpu)
set_target_properties(rukh_linalg_gpu_path PROPERTIES
  EXCLUDE_FROM_ALL ON
  EXPORT_COMPILE_COMMANDS OFF
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/gpu_path)

# rukh_add_face(<hipblas or hipsolver> <its file's version> <its soversion in ROCm 7> <source>...)
function(rukh_add_face target version soversion_7)
  set(exports ${RUKH_GENERATED}/${target}/exports.cpp)
  add_library(${target} SHARED ${ARGN} ${exports})
  # There are thousands of exported functions, and each only passes on those of its arguments that matter.
  set_source_files_properties(${exports} PROPERTIES COMPILE_OPTIONS "-O0;-Wno-unused-parameter")
  target_link_libraries(${target} PUBLIC rocblas amdhip64 PRIVATE rukh_face rukh_linalg rukh_core)
  target_compile_options(${target} PRIVATE -fno-strict-enums)
  target_link_options(${target} PRIVATE LINKER:--no-undefined,-Bsymbolic-functions)
  string(REGEX MATCH "^[0-9]+" soversion ${version})
  set_target_properties(${target} PROPERTIES VERSION ${version} SOVERSION ${soversion})
  rukh_exempt(${target} enum)
  rukh_ship(${target})
  rukh_ship_in_both_roots(${target} ${soversion_7})
endfunction()

foreach(library rocblas rocsolver hipblas hipsolver)
  add_subdirectory(${library})
endforeach()
