# The ROCm-shaped prefix. Targets are built straight into it, so there is no install step.
#
# It has a root for each version of ROCm: itself for 6, and rocm-7. The second has its own hipcc, headers and CMake
# packages, and links to the rest.

set(RUKH_PREFIX ${PROJECT_BINARY_DIR}/prefix)
set(RUKH_ROCMS 6 7)
set(RUKH_ROOT_6 ${RUKH_PREFIX})
set(RUKH_ROOT_7 ${RUKH_PREFIX}/rocm-7)

# Where each root's headers come from. Of two with one name, the first counts.
set(RUKH_GENERATED ${PROJECT_BINARY_DIR}/generated)
set(RUKH_HEADERS_6 ${PROJECT_SOURCE_DIR}/include ${RUKH_GENERATED}/include)
set(RUKH_HEADERS_7 ${PROJECT_SOURCE_DIR}/src/abi/rocm7/include ${RUKH_GENERATED}/include7 ${RUKH_HEADERS_6})
add_custom_target(rukh_headers ALL)

# Makes each path of the prefix appear in ROCm 7's root.
function(rukh_link_in_rocm_7)
  foreach(path IN LISTS ARGN)
    set(link ${RUKH_ROOT_7}/${path})
    cmake_path(GET link PARENT_PATH folder)
    file(MAKE_DIRECTORY ${folder})
    file(RELATIVE_PATH target ${folder} ${RUKH_PREFIX}/${path})
    file(CREATE_LINK ${target} ${link} SYMBOLIC)
  endforeach()
endfunction()

# Places an executable in bin/ or a shared library in lib/. It finds the other libraries relative to itself.
function(rukh_ship target)
  set_target_properties(${target} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${RUKH_PREFIX}/bin
    LIBRARY_OUTPUT_DIRECTORY ${RUKH_PREFIX}/lib
    BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH "$ORIGIN/../lib")
endfunction()

# The `front` of src/abi/rocm.hpp, for each version.
foreach(rocm IN LISTS RUKH_ROCMS)
  add_library(rukh_rocm_${rocm} OBJECT ${PROJECT_SOURCE_DIR}/src/abi/front/rocm.cpp)
  target_include_directories(rukh_rocm_${rocm} BEFORE PRIVATE ${RUKH_HEADERS_${rocm}})
endforeach()

# Takes a finished library or program of ROCm 6's, and links its objects again for ROCm 7, as `<target>_7`.
#
# A library gets that version's soversion. If it is a new one, the two libraries lie side by side.
function(rukh_ship_in_both_roots target)
  set(soversion ${ARGN})
  if(DEFINED soversion)
    add_library(${target}_7 SHARED $<TARGET_OBJECTS:${target}>)
  else()
    add_executable(${target}_7 $<TARGET_OBJECTS:${target}>)
  endif()
  get_target_property(libraries ${target} LINK_LIBRARIES)
  foreach(library IN LISTS libraries)
    if(TARGET ${library}_7)
      target_link_libraries(${target}_7 PUBLIC ${library}_7)
    elseif(library)
      target_link_libraries(${target}_7 PRIVATE ${library})
    endif()
  endforeach()
  target_link_libraries(${target} PRIVATE rukh_rocm_6)
  target_link_libraries(${target}_7 PRIVATE rukh_rocm_7)
  rukh_ship(${target}_7)
  foreach(property LINK_OPTIONS INSTALL_RPATH)
    get_property(value TARGET ${target} PROPERTY ${property})
    set_property(TARGET ${target}_7 PROPERTY ${property} ${value})
  endforeach()
  set_target_properties(${target}_7 PROPERTIES OUTPUT_NAME ${target} RUNTIME_OUTPUT_DIRECTORY ${RUKH_ROOT_7}/bin)
  if(NOT DEFINED soversion)
    return()
  endif()

  set(file lib${target}.so.${soversion})
  set_target_properties(${target}_7 PROPERTIES SUFFIX .so.${soversion} RUKH_SOVERSION ${soversion})
  get_target_property(earlier ${target} SOVERSION)
  if(earlier EQUAL soversion)
    set_target_properties(${target}_7 PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${RUKH_ROOT_7}/lib)
  else()
    rukh_link_in_rocm_7(lib/${file})
  endif()
  file(MAKE_DIRECTORY ${RUKH_ROOT_7}/lib)
  file(CREATE_LINK ${file} ${RUKH_ROOT_7}/lib/lib${target}.so SYMBOLIC)
endfunction()

# Writes the headers of header_aliases.txt into a root.
function(rukh_write_header_aliases rocm)
  set(table ${PROJECT_SOURCE_DIR}/cmake/header_aliases.txt)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})
  file(STRINGS ${table} lines REGEX "^[a-z]")
  foreach(line IN LISTS lines)
    string(REGEX MATCHALL "[^: ]+" aliases "${line}")
    list(POP_FRONT aliases header)
    unset(found)
    find_file(found hip/${header} PATHS ${RUKH_HEADERS_${rocm}} NO_DEFAULT_PATH NO_CACHE)
    if(NOT found)
      continue()
    endif()
    foreach(alias IN LISTS aliases)
      file(CONFIGURE OUTPUT ${RUKH_ROOT_${rocm}}/include/hip/amd_detail/${alias}
        CONTENT "/* ROCm's name for a part of this header. */\n#include \"../${header}\"\n")
    endforeach()
  endforeach()
endfunction()

# Copies each root's headers into it. All the generated ones must exist by now.
function(rukh_ship_headers)
  set(copies)
  foreach(rocm IN LISTS RUKH_ROCMS)
    rukh_write_header_aliases(${rocm})
    foreach(folder IN LISTS RUKH_HEADERS_${rocm})
      file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*)
      foreach(file IN LISTS files)
        set(copy ${RUKH_ROOT_${rocm}}/include/${file})
        if(NOT copy IN_LIST copies)
          add_custom_command(OUTPUT ${copy} COMMAND ${CMAKE_COMMAND} -E copy_if_different ${folder}/${file} ${copy}
            DEPENDS ${folder}/${file} COMMENT "Copying ${file} for ROCm ${rocm}" VERBATIM)
          list(APPEND copies ${copy})
        endif()
      endforeach()
    endforeach()
  endforeach()
  add_custom_target(rukh_copied_headers DEPENDS ${copies})
  add_dependencies(rukh_headers rukh_copied_headers)
endfunction()
