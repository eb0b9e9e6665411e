# The fronts: ROCm's libraries, as thin layers over the core. They hold no state, so that a process can load those of
# several versions of ROCm at once.

set(abi ${PROJECT_SOURCE_DIR}/src/abi/rocm6)

# A front finds the core in its own folder, wherever the two are copied. It is never unloaded, since objects in the
# core may point to its code. It calls the core without the extra jump of a PLT.
function(rukh_front target soversion)
  add_library(${target} SHARED ${ARGN})
  target_link_libraries(${target} PUBLIC rukh_core)
  target_compile_options(${target} PRIVATE -fno-plt)
  target_link_options(${target} PRIVATE LINKER:-z,nodelete,-z,defs,-Bsymbolic-functions)
  rukh_ship(${target})
  set_target_properties(${target} PROPERTIES SOVERSION ${soversion} INSTALL_RPATH $ORIGIN)
endfunction()

# As in ROCm 6, libamdhip64 exports hipRTC too.
add_library(rukh_hiprtc_api OBJECT hiprtc.cpp)
rukh_front(hiprtc 6 $<TARGET_OBJECTS:rukh_hiprtc_api>)
target_link_libraries(hiprtc PRIVATE amdhip64)

rukh_front(amdhip64 6 $<TARGET_OBJECTS:rukh_hiprtc_api>
  hip/array.cpp
  hip/compiler.cpp
  hip/context.cpp
  hip/copy.cpp
  hip/device.cpp
  hip/error.cpp
  hip/graph.cpp
  hip/graph_node.cpp
  hip/interop.cpp
  hip/ipc.cpp
  hip/launch.cpp
  hip/library.cpp
  hip/managed.cpp
  hip/memory.cpp
  hip/module.cpp
  hip/per_thread.cpp
  hip/pool.cpp
  hip/stream.cpp
  hip/texture.cpp
  hip/texture_reference.cpp
  hip/tools.cpp
  hip/virtual_memory.cpp)
# Programs pass any integer as an enumeration, and it must be seen to be refused.
target_compile_options(amdhip64 PRIVATE -fno-strict-enums)
rukh_exempt(amdhip64 enum)
set_source_files_properties(hip/device.cpp PROPERTIES
  COMPILE_DEFINITIONS RUKH_SONAME="$<TARGET_SONAME_FILE_NAME:amdhip64>")
target_link_options(amdhip64 PRIVATE LINKER:--version-script=${abi}/amdhip64.map)
set_target_properties(amdhip64 PROPERTIES LINK_DEPENDS ${abi}/amdhip64.map)

rukh_front(roctx64 4 roctx.cpp)

# Builds look for libhsa-runtime64, and HIP programs do not call it. It has ROCm's names, and all of them fail.
include(${abi}/hsa.cmake)
list(TRANSFORM hsa_names REPLACE ".+" "hsa_\\0 = rukh_hsa_absent" OUTPUT_VARIABLE aliases)
set(script ${CMAKE_CURRENT_BINARY_DIR}/hsa.ld)
file(CONFIGURE OUTPUT ${script} CONTENT "${aliases};\nVERSION { ROCR_1 { global: hsa_*; local: *; }; }\n")
add_library(hsa-runtime64 SHARED hsa.cpp)
target_link_libraries(hsa-runtime64 PRIVATE ${script})
set_target_properties(hsa-runtime64 PROPERTIES SOVERSION 1)
rukh_ship(hsa-runtime64)
