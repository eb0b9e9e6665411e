# find_package(HIP MODULE), for projects from before CMake knew the language.
#
#   hip_add_executable(<target> <source>... [HIPCC_OPTIONS <flag>...] [CLANG_OPTIONS <flag>...] [NVCC_OPTIONS <flag>...])
#   hip_add_library(<target> [STATIC | SHARED | MODULE] <the same>)
#   hip_compile(<variable for the objects> <the same>)
#
# hipcc compiles the sources that end in .cu or .hip, and those with the property HIP_SOURCE_PROPERTY_FORMAT. It gets
# HIP_HIPCC_FLAGS and HIP_CLANG_FLAGS, their variants for the build type, and the target's definitions and include
# folders. It also links the target.

get_filename_component(HIP_ROOT_DIR "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(HIP_ROOT_DIR "${HIP_ROOT_DIR}" CACHE PATH "HIP's prefix")
set(HIP_HIPCC_EXECUTABLE "${HIP_ROOT_DIR}/bin/hipcc" CACHE FILEPATH "HIP's compiler")
set(HIP_HIPCONFIG_EXECUTABLE "${HIP_ROOT_DIR}/bin/hipconfig" CACHE FILEPATH "HIP's configuration tool")
set(HIP_HIPCC_FLAGS "" CACHE STRING "Flags for hipcc")
set(HIP_CLANG_FLAGS "" CACHE STRING "More flags for hipcc")
set(HIP_CLANG_PATH "${HIP_ROOT_DIR}/llvm/bin")
set(HIP_PLATFORM amd)
set(HIP_COMPILER clang)
set(HIP_RUNTIME rocclr)
set(HIP_VERSION @hip_version@)
set(HIP_VERSION_STRING ${HIP_VERSION})
string(REGEX MATCH "(.*)[.](.*)[.](.*)" _hip_match ${HIP_VERSION})
set(HIP_VERSION_MAJOR ${CMAKE_MATCH_1})
set(HIP_VERSION_MINOR ${CMAKE_MATCH_2})
set(HIP_VERSION_PATCH ${CMAKE_MATCH_3})

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(HIP REQUIRED_VARS HIP_ROOT_DIR HIP_HIPCC_EXECUTABLE VERSION_VAR HIP_VERSION)

# A language of its own, which only links. Projects name it in LINKER_LANGUAGE.
if(NOT CMAKE_HIP_COMPILER_LOADED)
  set(_hip_link "\"${HIP_HIPCC_EXECUTABLE}\" <LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>")
  set(CMAKE_HIP_LINK_EXECUTABLE "${_hip_link} <CMAKE_CXX_LINK_FLAGS>")
  set(CMAKE_HIP_CREATE_SHARED_LIBRARY "${_hip_link} -shared <SONAME_FLAG><TARGET_SONAME>")
  set(CMAKE_HIP_CREATE_SHARED_MODULE "${_hip_link} -shared")
  foreach(_hip_step CREATE APPEND FINISH)
    set(CMAKE_HIP_ARCHIVE_${_hip_step} "${CMAKE_CXX_ARCHIVE_${_hip_step}}")
  endforeach()
  foreach(_hip_kind SHARED_LIBRARY EXECUTABLE)
    set(CMAKE_${_hip_kind}_RUNTIME_HIP_FLAG -Wl,-rpath,)
    set(CMAKE_${_hip_kind}_RUNTIME_HIP_FLAG_SEP :)
  endforeach()
  set(CMAKE_SHARED_LIBRARY_SONAME_HIP_FLAG -Wl,-soname,)
  set(CMAKE_HIP_ARCHITECTURES OFF)
endif()

# Replaces each HIP source by its object. <owner> is a target, or else only a name for the objects' folder.
function(_hip_compile_sources result owner is_target)
  cmake_parse_arguments(arg "" "" "HIPCC_OPTIONS;HCC_OPTIONS;CLANG_OPTIONS;NVCC_OPTIONS" ${ARGN})
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  separate_arguments(host_flags UNIX_COMMAND "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}}")
  string(REPLACE ";" " " own_flags "${HIP_HIPCC_FLAGS};${HIP_HIPCC_FLAGS_${type}};${HIP_CLANG_FLAGS}")
  string(REPLACE ";" " " own_flags "${own_flags};${HIP_CLANG_FLAGS_${type}};${arg_HIPCC_OPTIONS};${arg_CLANG_OPTIONS}")
  separate_arguments(own_flags UNIX_COMMAND "${own_flags}")
  if(is_target)
    set(folders "$<TARGET_PROPERTY:${owner},INCLUDE_DIRECTORIES>")
    set(macros "$<TARGET_PROPERTY:${owner},COMPILE_DEFINITIONS>")
  else()
    get_directory_property(folders INCLUDE_DIRECTORIES)
    get_directory_property(macros COMPILE_DEFINITIONS)
  endif()

  set(words)
  foreach(word IN LISTS arg_UNPARSED_ARGUMENTS)
    get_source_file_property(is_hip "${word}" HIP_SOURCE_PROPERTY_FORMAT)
    if(is_hip OR word MATCHES "[.](cu|hip)$")
      get_filename_component(source "${word}" ABSOLUTE)
      get_filename_component(name "${word}" NAME)
      string(MD5 hash "${source}")
      set(folder "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${owner}.dir/${hash}")
      set(word "${folder}/${name}.o")
      add_custom_command(OUTPUT "${word}"
        COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
        COMMAND "${HIP_HIPCC_EXECUTABLE}" -fPIC ${host_flags} ${own_flags}
                "$<$<BOOL:${folders}>:-I$<JOIN:${folders},;-I>>" "$<$<BOOL:${macros}>:-D$<JOIN:${macros},;-D>>"
                -MD -MF "${word}.d" -c -x hip "${source}" -o "${word}"
        DEPENDS "${source}"
        DEPFILE "${word}.d"
        COMMENT "Building HIP object ${name}"
        COMMAND_EXPAND_LISTS VERBATIM)
    endif()
    list(APPEND words "${word}")
  endforeach()
  set(${result} "${words}" PARENT_SCOPE)
endfunction()

function(hip_add_executable target)
  _hip_compile_sources(words ${target} TRUE ${ARGN})
  add_executable(${target} ${words})
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE HIP)
endfunction()

function(hip_add_library target)
  _hip_compile_sources(words ${target} TRUE ${ARGN})
  add_library(${target} ${words})
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE HIP)
endfunction()

function(hip_compile result)
  _hip_compile_sources(words hip_compile_${result} FALSE ${ARGN})
  list(FILTER words INCLUDE REGEX "[.]o$")
  set(${result} "${words}" PARENT_SCOPE)
endfunction()

macro(hip_include_directories)
  include_directories(${ARGN})
endmacro()

macro(hip_reset_flags)
  set(HIP_HIPCC_FLAGS "")
  set(HIP_CLANG_FLAGS "")
endmacro()
