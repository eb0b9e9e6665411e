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

rukh_front(amdhip64 6
  hip/array.cpp
  hip/compiler.cpp
  hip/context.cpp
  hip/copy.cpp
  hip/device.cpp
  hip/error.cpp
  hip/first_front.cpp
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
  hip/unsupported.cpp
  hip/virtual_memory.cpp
  hiprtc.cpp)
# Programs pass any integer as an enumeration, and it must be seen to be refused.
target_compile_options(amdhip64 PRIVATE -fno-strict-enums)
rukh_exempt(amdhip64 enum)
rukh_ship_in_both_roots(amdhip64 7)

# In ROCm 6, libamdhip64 exports hipRTC too. ROCm 7's has more of HIP's own functions.
set(map_6 ${abi}/amdhip64.map)
set(map_7 ${CMAKE_CURRENT_BINARY_DIR}/amdhip64_7.map)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${map_6})
file(READ ${map_6} symbols)
string(REGEX REPLACE "hiprtc[A-Za-z*]+;" "" symbols "${symbols}")
include(${PROJECT_SOURCE_DIR}/src/abi/rocm7/amdhip64.cmake)
foreach(version IN LISTS versions_7)
  if(NOT symbols MATCHES "${version} {")
    string(APPEND symbols "${version} {\n} ${previous};\n")
  endif()
  string(REPLACE "${version} {" "${version} { ${${version}};" symbols "${symbols}")
  set(previous ${version})
endforeach()
file(CONFIGURE OUTPUT ${map_7} CONTENT "${symbols}" @ONLY)
target_link_options(amdhip64 PRIVATE LINKER:--version-script=${map_6})
target_link_options(amdhip64_7 PRIVATE LINKER:--version-script=${map_7})
set_target_properties(amdhip64 amdhip64_7 PROPERTIES LINK_DEPENDS "${map_6};${map_7}")

rukh_front(hiprtc 6 hiprtc.cpp)
target_link_libraries(hiprtc PRIVATE amdhip64)
rukh_ship_in_both_roots(hiprtc 7)

add_library(rocm-core SHARED rocm_core.cpp)
target_link_options(rocm-core PRIVATE LINKER:-z,defs)
set_target_properties(rocm-core PROPERTIES SOVERSION 1)
rukh_ship(rocm-core)
rukh_ship_in_both_roots(rocm-core 1)

rukh_front(roctx64 4 roctx.cpp)
rukh_link_in_rocm_7(lib/libroctx64.so lib/libroctx64.so.4)

# Builds look for libhsa-runtime64, and HIP programs do not call it. It has ROCm's names, and all of them fail.
include(${abi}/hsa.cmake)
list(TRANSFORM hsa_names REPLACE ".+" "hsa_\\0 = rukh_hsa_absent" OUTPUT_VARIABLE aliases)
set(script ${CMAKE_CURRENT_BINARY_DIR}/hsa.ld)
file(CONFIGURE OUTPUT ${script} CONTENT "${aliases};\nVERSION { ROCR_1 { global: hsa_*; local: *; }; }\n")
add_library(hsa-runtime64 SHARED hsa.cpp)
target_link_libraries(hsa-runtime64 PRIVATE ${script})
set_target_properties(hsa-runtime64 PROPERTIES SOVERSION 1)
rukh_ship(hsa-runtime64)
rukh_link_in_rocm_7(lib/libhsa-runtime64.so lib/libhsa-runtime64.so.1)
