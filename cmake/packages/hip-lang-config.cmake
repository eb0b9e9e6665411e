# CMake loads this for enable_language(HIP), and links every target that has HIP sources with hip-lang::device.

get_filename_component(_hip_lang_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(_CMAKE_HIP_DEVICE_RUNTIME_TARGET hip-lang::device)

if(TARGET hip-lang::device)
  return()
endif()

add_library(hip-lang::device SHARED IMPORTED)
set_target_properties(hip-lang::device PROPERTIES
  IMPORTED_LOCATION "${_hip_lang_prefix}/lib/@hip_soname@"
  IMPORTED_SONAME @hip_soname@
  INTERFACE_LINK_LIBRARIES "${_hip_lang_prefix}/lib/librukh_builtins.a"
  INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__=1
  INTERFACE_INCLUDE_DIRECTORIES "${_hip_lang_prefix}/include")
foreach(_hip_lang_name amdhip64 host)
  add_library(hip-lang::${_hip_lang_name} INTERFACE IMPORTED)
  set_target_properties(hip-lang::${_hip_lang_name} PROPERTIES INTERFACE_LINK_LIBRARIES hip-lang::device)
endforeach()
