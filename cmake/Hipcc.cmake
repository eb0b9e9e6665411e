# Compiles HIP sources with the hipcc that this build produces.

# rukh_hip_sources(<target> SOURCES <file>... [FLAGS <flag>...] [VARIANT <name>] [FOR_ROCM_7])
#
# Adds the objects to <target>, which must be defined in the calling directory. VARIANT tells apart several builds of
# one source in one target.
function(rukh_hip_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 arg FOR_ROCM_7 "VARIANT" "SOURCES;FLAGS")
  set(hipcc hipcc)
  if(arg_FOR_ROCM_7)
    set(hipcc hipcc_7)
  endif()
  if(RUKH_CCACHE)
    # The key is hipcc with its bitcode and Clang's version, and the headers that both of its passes read. The build
    # does not use hipcc's environment variables, so it can do without what compiler_caches.h does for others.
    list(JOIN RUKH_BITCODE : bitcode)
    set(cache env CCACHE_DEPEND=1 CCACHE_SLOPPINESS=time_macros
        CCACHE_COMPILERTYPE=clang CCACHE_COMPILERCHECK=string:${CMAKE_CXX_COMPILER_VERSION}
        CCACHE_EXTRAFILES=$<TARGET_FILE:${hipcc}>:$<TARGET_FILE:host_plugin>:${bitcode} ${RUKH_CCACHE})
  endif()
  list(TRANSFORM RUKH_SANITIZER_FLAGS PREPEND "-Xarch_host;" OUTPUT_VARIABLE sanitizers)
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE name)
    # A generated source's object must not be named after the build folder, since ccache shares it between folders.
    cmake_path(IS_PREFIX PROJECT_BINARY_DIR ${source} generated)
    if(generated)
      cmake_path(GET source FILENAME name)
    endif()
    string(MAKE_C_IDENTIFIER "${name}${arg_VARIANT}" stem)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${target}.hip/${stem}.o)
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${target}.hip)
    add_custom_command(OUTPUT ${object}
      COMMAND env RUKH_CACHE=${PROJECT_BINARY_DIR}/cache ${cache}
              $<TARGET_FILE:${hipcc}> -std=c++20 -fPIC -fvisibility=hidden ${RUKH_WARNINGS} ${sanitizers}
              -ffile-prefix-map=${PROJECT_SOURCE_DIR}/= -I${PROJECT_SOURCE_DIR}/src ${arg_FLAGS}
              -MD -MF ${object}.d -c ${source} -o ${object}
      DEPENDS ${source} ${hipcc} rukh_headers
      DEPFILE ${object}.d
      COMMENT "Building HIP object ${name} ${arg_VARIANT}"
      COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(${target} PRIVATE ${object})
  endforeach()
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
endfunction()
