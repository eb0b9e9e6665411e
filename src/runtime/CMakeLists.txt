add_subdirectory(check)
add_subdirectory(device)
add_subdirectory(rtc)

# libamdhip64: HIP's rules, above the device back ends.
add_library(amdhip64 SHARED
  core/advice.cpp
  core/array.cpp
  core/code_object.cpp
  core/deferred.cpp
  core/image_copy.cpp
  core/json.cpp
  core/launch.cpp
  core/library.cpp
  core/log.cpp
  core/managed_variable.cpp
  core/memory.cpp
  core/pool.cpp
  core/program.cpp
  core/properties.cpp
  core/runtime.cpp
  core/settings.cpp
  core/shared_event.cpp
  core/stream.cpp
  core/texture.cpp
  core/trace.cpp
  core/transfer.cpp
  core/virtual_memory.cpp
  core/visible_devices.cpp
  api/hip/array.cpp
  api/hip/compiler.cpp
  api/hip/context.cpp
  api/hip/copy.cpp
  api/hip/device.cpp
  api/hip/error.cpp
  api/hip/graph.cpp
  api/hip/graph_node.cpp
  api/hip/interop.cpp
  api/hip/ipc.cpp
  api/hip/launch.cpp
  api/hip/library.cpp
  api/hip/managed.cpp
  api/hip/memory.cpp
  api/hip/module.cpp
  api/hip/multi_device.cpp
  api/hip/per_thread.cpp
  api/hip/pool.cpp
  api/hip/stream.cpp
  api/hip/texture.cpp
  api/hip/texture_reference.cpp
  api/hip/tools.cpp
  api/hip/virtual_memory.cpp
  core/graph/action.cpp
  core/graph/capture.cpp
  core/graph/executable.cpp
  core/graph/graph.cpp
  core/graph/graph_memory.cpp
  core/graph/schedule.cpp)
target_link_libraries(amdhip64 PRIVATE rukh_check rukh_device rukh_rtc)

# Programs pass any integer as an enumeration, and it must be seen to be refused.
target_compile_options(amdhip64 PRIVATE -fno-strict-enums)
rukh_exempt(amdhip64 enum)

# nodelete: the workers outlive a dlclose of the plug-in that loaded the runtime.
set(symbols ${PROJECT_SOURCE_DIR}/src/abi/rocm6/amdhip64.map)
target_link_options(amdhip64 PRIVATE "LINKER:--version-script=${symbols},-z,nodelete,-z,defs,-Bsymbolic-functions")
set_target_properties(amdhip64 PROPERTIES SOVERSION 6 LINK_DEPENDS ${symbols})
rukh_ship(amdhip64)

add_library(roctx64 SHARED api/roctx.cpp)
target_link_libraries(roctx64 PRIVATE amdhip64)
set_target_properties(roctx64 PROPERTIES SOVERSION 4)
rukh_ship(roctx64)

include(${PROJECT_SOURCE_DIR}/src/abi/rocm6/hsa.cmake)
