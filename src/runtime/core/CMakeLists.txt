# librukh_core: HIP's rules and all of the runtime's state, with the devices, the checker and hipRTC linked in. Only
# Rukh's own libraries link it, so its interface is C++ and changes freely.
add_library(rukh_core SHARED
  advice.cpp
  array.cpp
  capture.cpp
  code_object.cpp
  deferred.cpp
  handles.cpp
  image_copy.cpp
  ipc.cpp
  json.cpp
  kernel_properties.cpp
  launch.cpp
  library.cpp
  log.cpp
  managed_variable.cpp
  memory.cpp
  multi_device.cpp
  pool.cpp
  program.cpp
  properties.cpp
  reclaimable_block.cpp
  runtime.cpp
  settings.cpp
  shared_event.cpp
  status.cpp
  stream.cpp
  texture.cpp
  texture_reference.cpp
  trace.cpp
  transfer.cpp
  virtual_memory.cpp
  visible_devices.cpp
  graph/action.cpp
  graph/bundles.cpp
  graph/executable.cpp
  graph/graph.cpp
  graph/graph_memory.cpp
  graph/recording.cpp
  graph/schedule.cpp
  graph/user_object.cpp)
target_link_libraries(rukh_core PRIVATE rukh_check rukh_device rukh_rtc)

# Programs pass any integer as an enumeration, and it must be seen to be refused.
target_compile_options(rukh_core PRIVATE -fno-strict-enums)
rukh_exempt(rukh_core enum)

# nodelete: the workers outlive a dlclose of the plug-in that loaded the runtime.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(rukh_core PRIVATE "LINKER:--version-script=${exports},-z,nodelete,-z,defs,-Bsymbolic")
set_target_properties(rukh_core PROPERTIES CXX_VISIBILITY_PRESET default LINK_DEPENDS ${exports})
rukh_ship(rukh_core)
rukh_link_in_rocm_7(lib/librukh_core.so)
