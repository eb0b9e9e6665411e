# The ROCm-shaped prefix. Targets are built straight into it, so there is no install step.

set(RUKH_PREFIX ${PROJECT_BINARY_DIR}/prefix)

# Places an executable in bin/ or a shared library in lib/. It finds the other libraries relative to itself.
function(rukh_ship target)
  set_target_properties(${target} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${RUKH_PREFIX}/bin
    LIBRARY_OUTPUT_DIRECTORY ${RUKH_PREFIX}/lib
    BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH "$ORIGIN/../lib")
endfunction()

# Defines `target`, which mirrors the files under the folder `from` in the prefix's folder `to`.
function(rukh_ship_tree target from to)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${from} ${from}/*)
  set(copies)
  foreach(file IN LISTS files)
    add_custom_command(OUTPUT ${RUKH_PREFIX}/${to}/${file}
      COMMAND ${CMAKE_COMMAND} -E copy_if_different ${from}/${file} ${RUKH_PREFIX}/${to}/${file}
      DEPENDS ${from}/${file}
      COMMENT "Copying ${to}/${file}"
      VERBATIM)
    list(APPEND copies ${RUKH_PREFIX}/${to}/${file})
  endforeach()
  add_custom_target(${target} ALL DEPENDS ${copies})
endfunction()

rukh_ship_tree(rukh_headers ${PROJECT_SOURCE_DIR}/include include)
