# CTest runs the soak for a moment. Run it for ten minutes after changing how the runtime owns things.
set(code ${PROJECT_BINARY_DIR}/tests/soak.hipfb)
add_custom_command(OUTPUT ${code}
  COMMAND hipcc --genco ${RUKH_WARNINGS} ${CMAKE_CURRENT_SOURCE_DIR}/module.hip -o ${code}
  DEPENDS module.hip hipcc rukh_headers
  VERBATIM)
add_custom_target(soak_module DEPENDS ${code})

add_executable(soak_test)
rukh_hip_sources(soak_test SOURCES soak.hip FLAGS -O1)
target_link_libraries(soak_test PRIVATE rocblas amdhip64)
set_target_properties(soak_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/../prefix/lib")
add_dependencies(tests soak_test soak_module)
add_test(NAME soak COMMAND soak_test 4)
set_tests_properties(soak PROPERTIES ENVIRONMENT "RUKH_DEVICE=cpu;${RUKH_NO_QUARANTINE}" TIMEOUT 120)
