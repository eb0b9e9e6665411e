# The bitcode that hipcc links into users' code: device.bc and instructions.bc for every device, and the primitives of
# each.

set(folder ${RUKH_PREFIX}/lib/rukh)
file(MAKE_DIRECTORY ${folder})

# Defines the object library <name>, whose objects are bitcode.
function(rukh_bitcode_objects name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;FLAGS")
  add_library(${name} OBJECT ${arg_SOURCES})
  set_target_properties(${name} PROPERTIES COMPILE_OPTIONS "" POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${name} PRIVATE ${RUKH_WARNINGS} -O2 -g0 -emit-llvm -fno-exceptions -fno-rtti -fno-math-errno
    -fno-sanitize=all -fno-vectorize -fno-slp-vectorize ${arg_FLAGS})
endfunction()

set(amd --target=amdgcn-amd-amdhsa -mcpu=gfx1030 -nogpulib)
rukh_bitcode_objects(rukh_device_bitcode
  SOURCES conversions.cpp integers.cpp math.cpp powers.cpp rounding.cpp side_stack.cpp threads.cpp waves.cpp
  FLAGS ${amd} -ffp-contract=on)
# An instruction may be given a value that was never set, and an address outside its object.
set(unchecked -Xclang -no-enable-noundef-analysis -fwrapv-pointer)
file(GLOB sources CONFIGURE_DEPENDS instructions/*.cpp)
rukh_bitcode_objects(rukh_instruction_bitcode SOURCES ${sources} FLAGS ${amd} ${unchecked} -ffp-contract=off)
set(ptx --target=nvptx64-nvidia-cuda -march=sm_75 --cuda-path=${CMAKE_CURRENT_BINARY_DIR} --cuda-feature=+ptx80
        -nogpulib -fno-builtin)
rukh_bitcode_objects(rukh_nvptx_bitcode SOURCES nvptx.cpp nvptx_instructions.cpp FLAGS ${ptx} ${unchecked})
rukh_bitcode_objects(rukh_nvptx_math_bitcode SOURCES nvptx_math.cpp FLAGS ${ptx} -ffp-contract=on)
rukh_bitcode_objects(rukh_nvptx_host_bitcode SOURCES nvptx_host.cpp FLAGS ${ptx} -fno-unroll-loops)
rukh_bitcode_objects(rukh_cpu_bitcode
  SOURCES cpu/bfloat.cpp cpu/deferred.cpp cpu/fibers.cpp cpu/loops.cpp cpu/primitives.cpp
  FLAGS -march=x86-64-v2 -fPIC -fno-unroll-loops)

add_executable(make-device-library ../tools/make_device_library.cpp)
target_link_libraries(make-device-library PRIVATE rukh_lower)

add_custom_command(OUTPUT ${folder}/device.bc
  COMMAND make-device-library ${folder}/device.bc ${folder}/device.bc ${RUKH_OCML}
          $<TARGET_OBJECTS:rukh_device_bitcode>
  DEPENDS make-device-library ${RUKH_OCML} rukh_device_bitcode $<TARGET_OBJECTS:rukh_device_bitcode>
  COMMAND_EXPAND_LISTS VERBATIM)
# Of AMD's library of kernel functions, only the arithmetic.
cmake_path(REPLACE_FILENAME RUKH_OCML ockl.bc OUTPUT_VARIABLE ockl)
set(arithmetic "add_sat|sub_sat|bf[em]_|bitalign|bytealign|c[lt]z|popcount|[su]dot|lerp|max3|min3|median3|mul24|mul_hi"
               "m?q?sad|pack|unpack")
list(JOIN arithmetic "|" arithmetic)
add_custom_command(OUTPUT ${folder}/instructions.bc
  COMMAND ${RUKH_LLVM_BIN}/llvm-extract --recursive "--rfunc=^__ockl_(${arithmetic})" ${ockl} -o ockl.bc
  COMMAND make-device-library ${folder}/instructions.bc ${folder}/device.bc ockl.bc
          $<TARGET_OBJECTS:rukh_instruction_bitcode>
  DEPENDS ${folder}/device.bc ${ockl} rukh_instruction_bitcode $<TARGET_OBJECTS:rukh_instruction_bitcode>
  BYPRODUCTS ockl.bc COMMAND_EXPAND_LISTS VERBATIM)
set(bitcode ${folder}/device.bc ${folder}/instructions.bc)
foreach(name cpu nvptx nvptx_math nvptx_host)
  add_custom_command(OUTPUT ${folder}/${name}.bc
    COMMAND ${RUKH_LLVM_BIN}/llvm-link -o ${folder}/${name}.bc $<TARGET_OBJECTS:rukh_${name}_bitcode>
    DEPENDS rukh_${name}_bitcode $<TARGET_OBJECTS:rukh_${name}_bitcode>
    COMMAND_EXPAND_LISTS VERBATIM)
  list(APPEND bitcode ${folder}/${name}.bc)
endforeach()
add_custom_target(rukh_bitcode DEPENDS ${bitcode})
set(RUKH_BITCODE ${bitcode} CACHE INTERNAL "")

# Host code is linked with this, where ROCm links it with Clang's own library.
add_library(rukh_builtins STATIC cpu/bfloat.cpp)
target_compile_options(rukh_builtins PRIVATE -fvisibility=hidden -fno-sanitize=all -fno-lto)
set_target_properties(rukh_builtins PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${RUKH_PREFIX}/lib POSITION_INDEPENDENT_CODE ON)
add_dependencies(rukh_bitcode rukh_builtins)

# These hold parts of AMD's device libraries, so their licence travels with the prefix.
configure_file(/usr/share/doc/rocm-device-libs/copyright ${RUKH_PREFIX}/share/doc/rukh/ocml-copyright COPYONLY)
