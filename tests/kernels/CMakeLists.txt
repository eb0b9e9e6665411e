# Kernels that run, checked against the host. Each program is the same tests, compiled another way.

add_library(kernel_harness OBJECT harness.cpp)
target_include_directories(kernel_harness PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(kernel_harness PUBLIC GTest::gtest amdhip64)

# kernel_test(<name> TOPICS <topic>... FLAGS <hipcc flag>...). The topics make up one translation unit, since parsing
# the headers costs more than most of them.
function(kernel_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "TOPICS;FLAGS")
  list(TRANSFORM arg_TOPICS REPLACE ".+" "#include \"kernels/\\0.hip\"\n")
  string(JOIN "" text ${arg_TOPICS})
  file(CONFIGURE OUTPUT ${name}_all.hip CONTENT "${text}")
  rukh_test(${name})
  target_link_libraries(${name} PRIVATE kernel_harness)
  rukh_hip_sources(${name} SOURCES ${CMAKE_CURRENT_BINARY_DIR}/${name}_all.hip
    FLAGS -I${PROJECT_SOURCE_DIR}/tests ${arg_FLAGS})
endfunction()

set(language apart atomics barriers block_shapes calls control_flow deferred_sums groups idioms lanes lock_step memory
  own_loops slices spans stack wave_pairs wave_steps waves)
kernel_test(kernels_scalar32 TOPICS ${language} FLAGS -O0 --offload-arch=gfx1030)
kernel_test(kernels_scalar64 TOPICS ${language} FLAGS -O2 --offload-arch=gfx90a --rukh-lanes --rukh-devices=cpu)
kernel_test(kernels_vector32 TOPICS ${language} FLAGS -O3 --offload-arch=gfx1030)
kernel_test(kernels_vector64 TOPICS ${language} FLAGS -O3 --offload-arch=gfx90a)

set(library intrinsics math narrow_floats rounding textures)
kernel_test(device_library_scalar TOPICS ${library} FLAGS -O0)
kernel_test(device_library_vector TOPICS ${library} FLAGS -O3)

# Each GPU has other instructions, and each is compiled in another way.
set(instructions arithmetic buffers lanes small_floats)
list(TRANSFORM instructions PREPEND instructions/)
kernel_test(instructions_cdna3 TOPICS ${instructions} FLAGS -O0 --offload-arch=gfx942 -DGPU=0x942)
kernel_test(instructions_cdna4 TOPICS ${instructions} FLAGS -O3 --offload-arch=gfx950 -DGPU=0x950)
kernel_test(instructions_rdna4 TOPICS ${instructions} FLAGS -O3 --offload-arch=gfx1201 -DGPU=0x1201)
kernel_test(instructions_checked TOPICS instructions/buffers instructions/lanes
  FLAGS -O1 --rukh-check --rukh-devices=cpu --offload-arch=gfx1201 -mwavefrontsize64 -DGPU=0x1201)

set(assembly assembly assembly_lanes assembly_memory)
kernel_test(assembly_cdna4 TOPICS ${assembly} FLAGS -O3 --offload-arch=gfx950 -DGPU=0x950)
kernel_test(assembly_rdna2 TOPICS ${assembly} FLAGS -O2 --offload-arch=gfx1030 -DGPU=0x1030 --rukh-check)
kernel_test(assembly_rdna4 TOPICS ${assembly} FLAGS -O0 --offload-arch=gfx1201 -DGPU=0x1201)

# matrix_test(<gpu> <wave size> <topic>...). The checker runs scalar code.
add_library(matrix_model OBJECT matrix_model.cpp)
target_include_directories(matrix_model PRIVATE ${PROJECT_SOURCE_DIR}/tests)
function(matrix_test gpu wave)
  set(name matrix_gfx${gpu}_${wave})
  set(flags --offload-arch=gfx${gpu} -DMATRIX_GPU=0x${gpu} -DMATRIX_WAVE=${wave})
  if(wave EQUAL 64)
    list(APPEND flags -mwavefrontsize64)
  endif()
  kernel_test(${name} TOPICS ${ARGN} FLAGS -O3 ${flags})
  kernel_test(${name}_checked TOPICS ${ARGN} FLAGS -O0 --rukh-check ${flags})
  target_link_libraries(${name} PRIVATE matrix_model)
  target_link_libraries(${name}_checked PRIVATE matrix_model)
  rukh_run(${name}_nvidia NEEDS nvidia COMMAND ${name})
endfunction()
matrix_test(90a 64 matrix_forms matrix_uses)
matrix_test(942 64 matrix_forms)
matrix_test(950 64 matrix_forms)
matrix_test(1100 32 matrix_forms matrix_uses)
matrix_test(1100 64 matrix_forms)
matrix_test(1200 32 matrix_forms matrix_uses)
matrix_test(1200 64 matrix_forms)

foreach(gpu gfx1100 gfx942)
  set(name kernels_rocm7_${gpu})
  rukh_test(${name} $<TARGET_OBJECTS:kernel_harness>)
  rukh_hip_sources(${name} FOR_ROCM_7 SOURCES rocm7.hip FLAGS -I${PROJECT_SOURCE_DIR}/tests -O2 --offload-arch=${gpu})
  target_link_libraries(${name} PRIVATE amdhip64_7 hiprtc_7)
  rukh_run(${name}_nvidia NEEDS nvidia COMMAND ${name} --gtest_filter=-*Rtc*)
endforeach()

kernel_test(kernel_services TOPICS beside services FLAGS -O2)
# On NVIDIA, only a shared library's kernels are still to be loaded at their first launch.
add_library(kernel_latecomers SHARED)
rukh_hip_sources(kernel_latecomers SOURCES latecomer.hip FLAGS -fvisibility=default)
rukh_hip_sources(kernel_latecomers SOURCES latecomer.hip VARIANT variable FLAGS -fvisibility=default -DWITH_VARIABLE)
target_link_libraries(kernel_latecomers PRIVATE amdhip64)
target_link_libraries(kernel_services PRIVATE kernel_latecomers)
set_target_properties(kernel_latecomers PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
set_property(TARGET kernel_services APPEND PROPERTY INSTALL_RPATH "$ORIGIN")

foreach(name scalar32 scalar64 vector32 vector64)
  rukh_run(kernels_${name}_small_host_stack
    COMMAND sh -c "ulimit -s 512 && exec \"$0\" --gtest_filter=Stack.Large*" $<TARGET_FILE:kernels_${name}>)
endforeach()

# The programs are built for this machine's instruction set. The summary says so where that is not the widest.
rukh_run(kernels_v4 NEEDS v4 COMMAND kernels_vector32)
foreach(program kernels_vector32 kernels_vector64 device_library_vector instructions_cdna4 instructions_rdna4
    assembly_cdna4 assembly_rdna4 kernel_services)
  rukh_run(${program}_nvidia NEEDS nvidia COMMAND ${program})
endforeach()

# The headers that hip_runtime.h leaves out must also be silent in C, and in old C++ under GCC.
set(headers bf16 bfloat16 complex cooperative_groups fp16 fp8 math_constants runtime)
list(TRANSFORM headers REPLACE ".+" "-includehip/hip_\\0.h")
set(flags -fsyntax-only -Wall -Wextra -Wvla -Werror -D__HIP_PLATFORM_AMD__ -I${RUKH_PREFIX}/include ${headers})
add_test(NAME device_headers_in_c COMMAND gcc ${flags} -std=c99 -x c /dev/null)
add_test(NAME device_headers_in_gcc COMMAND g++ ${flags} -std=c++11 -x c++ /dev/null)
