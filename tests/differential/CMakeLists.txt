add_executable(differential_runner runner.cpp)
target_link_libraries(differential_runner PRIVATE amdhip64 ${CMAKE_DL_LIBS})
set_target_properties(differential_runner PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests
  BUILD_WITH_INSTALL_RPATH ON
  INSTALL_RPATH "$ORIGIN/../prefix/lib")
add_dependencies(differential_runner hipcc rukh_headers)
add_dependencies(tests differential_runner)

add_test(NAME differential
  COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/difftest.py --build ${PROJECT_BINARY_DIR} --count 64 --batch 8 --size 8
          --level 3 1 --shrink 0)
add_test(NAME differential_checked
  COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/difftest.py --build ${PROJECT_BINARY_DIR} --count 16 --batch 8 --size 8
          --check no-leak addresses --shrink 0)
set_tests_properties(differential differential_checked PROPERTIES TIMEOUT 300)
