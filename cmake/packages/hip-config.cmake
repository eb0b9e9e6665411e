# find_package(hip): hip::host for code that calls the runtime, and hip::device for code with kernels. The latter
# needs hipcc or amdclang++ as the C++ compiler, and takes its GPU from GPU_TARGETS or AMDGPU_TARGETS.

get_filename_component(HIP_PACKAGE_PREFIX_DIR "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

if(NOT DEFINED HIP_PLATFORM)
  set(HIP_PLATFORM "$ENV{HIP_PLATFORM}")
endif()
if(NOT HIP_PLATFORM MATCHES "^(amd|hcc)?$")
  set(${CMAKE_FIND_PACKAGE_NAME}_FOUND FALSE)
  set(${CMAKE_FIND_PACKAGE_NAME}_NOT_FOUND_MESSAGE
    "HIP_PLATFORM is '${HIP_PLATFORM}'; unset it, as Rukh is the platform 'amd' on every device")
  return()
endif()

set(HIP_PLATFORM amd)
set(HIP_COMPILER clang)
set(HIP_RUNTIME rocclr)
set(HIP_CLANG_ROOT "${HIP_PACKAGE_PREFIX_DIR}/llvm")
if(NOT HIP_CXX_COMPILER)
  set(HIP_CXX_COMPILER "${CMAKE_CXX_COMPILER}")
endif()
if(NOT DEFINED ROCM_PATH)
  set(ROCM_PATH "${HIP_PACKAGE_PREFIX_DIR}")
endif()
if(AMDGPU_TARGETS AND NOT GPU_TARGETS)
  set(GPU_TARGETS "${AMDGPU_TARGETS}")
endif()
set(_hip_named_targets "${GPU_TARGETS}")
if(NOT GPU_TARGETS)
  # Projects read the GPU from these. It is hipcc's default, so it needs no flag.
  execute_process(COMMAND "${HIP_CLANG_ROOT}/bin/amdgpu-arch" OUTPUT_VARIABLE GPU_TARGETS
    OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(AMDGPU_TARGETS "${GPU_TARGETS}")
endif()
foreach(_hip_name hip HIP)
  set(${_hip_name}_INCLUDE_DIR "${HIP_PACKAGE_PREFIX_DIR}/include")
  set(${_hip_name}_INCLUDE_DIRS "${HIP_PACKAGE_PREFIX_DIR}/include")
  set(${_hip_name}_LIB_INSTALL_DIR "${HIP_PACKAGE_PREFIX_DIR}/lib")
  set(${_hip_name}_BIN_INSTALL_DIR "${HIP_PACKAGE_PREFIX_DIR}/bin")
  set(${_hip_name}_HIPCC_EXECUTABLE "${HIP_PACKAGE_PREFIX_DIR}/bin/hipcc")
  set(${_hip_name}_HIPCONFIG_EXECUTABLE "${HIP_PACKAGE_PREFIX_DIR}/bin/hipconfig")
  set(${_hip_name}_LIBRARY hip::host hip::device)
  set(${_hip_name}_LIBRARIES hip::host hip::device)
endforeach()

# ROCm's package brings these along, and projects use their targets without asking for them.
include(CMakeFindDependencyMacro)
foreach(_hip_name AMDDeviceLibs amd_comgr hsa-runtime64)
  find_dependency(${_hip_name} CONFIG HINTS "${HIP_PACKAGE_PREFIX_DIR}")
endforeach()
if(CMAKE_C_COMPILER_LOADED OR CMAKE_CXX_COMPILER_LOADED)
  find_dependency(Threads)
endif()

if(TARGET hip::amdhip64)
  return()
endif()

add_library(hip::amdhip64 SHARED IMPORTED)
set_target_properties(hip::amdhip64 PROPERTIES
  IMPORTED_LOCATION "${HIP_PACKAGE_PREFIX_DIR}/lib/@hip_soname@"
  IMPORTED_SONAME @hip_soname@
  INTERFACE_INCLUDE_DIRECTORIES "${hip_INCLUDE_DIR}")

add_library(hip::host INTERFACE IMPORTED)
set_target_properties(hip::host PROPERTIES
  INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__=1
  INTERFACE_LINK_LIBRARIES "hip::amdhip64;${HIP_PACKAGE_PREFIX_DIR}/lib/librukh_builtins.a")

set(_hip_options "SHELL:-x hip")
foreach(_hip_name IN LISTS _hip_named_targets)
  list(APPEND _hip_options --offload-arch=${_hip_name})
endforeach()
list(TRANSFORM _hip_options REPLACE ".+" "$<$<COMPILE_LANGUAGE:CXX>:\\0>")
add_library(hip::device INTERFACE IMPORTED)
set_target_properties(hip::device PROPERTIES
  INTERFACE_COMPILE_OPTIONS "${_hip_options}"
  INTERFACE_LINK_LIBRARIES hip::host)
