find_program(RUKH_LLVM_CONFIG llvm-config-22 REQUIRED)
execute_process(COMMAND ${RUKH_LLVM_CONFIG} --prefix
  OUTPUT_VARIABLE llvm OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
set(RUKH_LLVM_BIN ${llvm}/bin CACHE INTERNAL "")
find_library(RUKH_LLVM_LIBRARY LLVM-22 HINTS ${llvm}/lib REQUIRED)
find_file(RUKH_OCML ocml.bc PATHS /usr/lib/x86_64-linux-gnu/amdgcn/bitcode REQUIRED)

# What the build itself needs, to prepare the device library.
add_library(rukh_lower STATIC
  support/bitcode.cpp
  support/control_flow.cpp
  support/ir.cpp
  support/code_generator.cpp
  support/primitives.cpp
  support/shared_memory.cpp
  lower/address_spaces.cpp
  lower/arithmetic.cpp
  lower/builtins.cpp
  lower/computed_gotos.cpp
  lower/contraction.cpp
  lower/indirect_calls.cpp
  lower/lower.cpp
  lower/printf.cpp
  lower/roots.cpp
  lower/subnormals.cpp
  lower/unset_lanes.cpp)
target_include_directories(rukh_lower SYSTEM PUBLIC ${llvm}/include)
target_link_libraries(rukh_lower PUBLIC ${RUKH_LLVM_LIBRARY})
# LLVM tells analyses apart by the addresses of inline variables, which must be the library's own.
target_compile_options(rukh_lower PUBLIC -O1 -fvisibility=default)

add_library(rukh_compiler STATIC
  cpu/coverage.cpp
  driver/device_code.cpp
  driver/image_writer.cpp
  support/interface.cpp
  driver/relocatable.cpp
  check/bounds.cpp
  check/expose.cpp
  check/hooks.cpp
  check/objects.cpp
  check/order.cpp
  check/values.cpp
  cpu/atomics.cpp
  cpu/bind.cpp
  cpu/cpu.cpp
  cpu/debug_variables.cpp
  cpu/entry.cpp
  cpu/meetings.cpp
  cpu/stacks.cpp
  cpu/variables.cpp
  cpu/x86_arithmetic.cpp
  cpu/x86_subnormals.cpp
  lock_step/anchors.cpp
  lock_step/divergence.cpp
  lock_step/exchanges.cpp
  lock_step/footprints.cpp
  lock_step/waits.cpp
  lock_step/shared_addresses.cpp
  nvptx/barriers.cpp
  nvptx/lock_step.cpp
  nvptx/nvptx.cpp
  nvptx/ptxas_faults.cpp
  nvptx/atomics.cpp
  nvptx/host_atomics.cpp
  nvptx/kernels.cpp
  nvptx/references.cpp
  nvptx/side_stack.cpp
  nvptx/variables.cpp
  nvptx/wave_masks.cpp
  cpu/block_uniformity.cpp
  vector/builder.cpp
  vector/coordinates.cpp
  cpu/x86_masks.cpp
  vector/memory.cpp
  vector/operations.cpp
  vector/prepare.cpp
  vector/private_arrays.cpp
  vector/ragged_loops.cpp
  cpu/regions.cpp
  vector/shape_rules.cpp
  vector/shapes.cpp
  vector/strided_loops.cpp
  vector/values.cpp
  vector/vectorise.cpp
  vector/wave_operations.cpp
  vector/layouts.cpp)
target_link_libraries(rukh_compiler PUBLIC rukh_lower)

add_subdirectory(devicelib)

# Clang loads it in the host pass.
add_library(host_plugin MODULE driver/host_plugin.cpp)
target_include_directories(host_plugin SYSTEM PRIVATE ${llvm}/include)
target_compile_options(host_plugin PRIVATE -O1 -fvisibility=default)
target_link_libraries(host_plugin PRIVATE ${RUKH_LLVM_LIBRARY})
set_target_properties(host_plugin PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${RUKH_PREFIX}/lib/rukh)

add_executable(hipcc
  driver/amd_flags.cpp
  driver/clang.cpp
  driver/command_line.cpp
  driver/main.cpp
  driver/process.cpp
  driver/toolchain.cpp
  driver/units.cpp)
target_link_libraries(hipcc PRIVATE rukh_compiler)
set_source_files_properties(driver/main.cpp PROPERTIES COMPILE_DEFINITIONS RUKH_VERSION="${PROJECT_VERSION}")
set_source_files_properties(driver/clang.cpp driver/toolchain.cpp PROPERTIES
  COMPILE_DEFINITIONS "RUKH_LLVM_BIN=\"${RUKH_LLVM_BIN}\";RUKH_CLANG_RESOURCES=\"${llvm}/lib/clang/22\"")
# Linking again when the bitcode changes also rebuilds whatever hipcc compiled.
set_target_properties(hipcc PROPERTIES LINK_DEPENDS "${RUKH_BITCODE}")
add_dependencies(hipcc host_plugin rukh_bitcode rukh_headers)
rukh_ship(hipcc)

# The driver under Clang's names, where ROCm keeps them.
file(MAKE_DIRECTORY ${RUKH_PREFIX}/bin ${RUKH_PREFIX}/lib/llvm/bin)
file(CREATE_LINK lib/llvm ${RUKH_PREFIX}/llvm SYMBOLIC)
file(CREATE_LINK ${llvm}/bin/clang-cpp ${RUKH_PREFIX}/lib/llvm/bin/clang-cpp SYMBOLIC)
foreach(name clang clang++)
  file(CREATE_LINK hipcc ${RUKH_PREFIX}/bin/amd${name} SYMBOLIC)
  file(CREATE_LINK ../../../bin/hipcc ${RUKH_PREFIX}/lib/llvm/bin/${name} SYMBOLIC)
  file(CREATE_LINK ../../../bin/hipcc ${RUKH_PREFIX}/lib/llvm/bin/amd${name} SYMBOLIC)
endforeach()

add_executable(rukh-opt EXCLUDE_FROM_ALL tools/rukh_opt.cpp)
target_link_libraries(rukh-opt PRIVATE rukh_compiler)
target_compile_definitions(rukh-opt PRIVATE RUKH_BITCODE_FOLDER="${RUKH_PREFIX}/lib/rukh")
add_dependencies(rukh-opt rukh_bitcode)
