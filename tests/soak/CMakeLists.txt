# CTest runs the soak for a moment. Run it for ten minutes after changing how the runtime owns things.
set(code ${PROJECT_BINARY_DIR}/tests/soak.hipfb)
add_custom_command(OUTPUT ${code}
  COMMAND hipcc --genco ${RUKH_WARNINGS} ${CMAKE_CURRENT_SOURCE_DIR}/module.hip -o ${code}
  DEPENDS module.hip hipcc rukh_headers
  VERBATIM)

add_executable(soak_test ${code})
rukh_hip_sources(soak_test SOURCES soak.hip FLAGS -O1)
target_link_libraries(soak_test PRIVATE rocblas amdhip64)
set_target_properties(soak_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(tests soak_test)
add_test(NAME soak COMMAND soak_test 4)
set_tests_properties(soak PROPERTIES ENVIRONMENT RUKH_DEVICE=cpu TIMEOUT 120)
