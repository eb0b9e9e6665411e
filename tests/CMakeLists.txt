find_package(GTest REQUIRED)

add_custom_target(tests)

# For tests that expect the process not to grow, which it does while ASan holds back freed memory and frames.
set(RUKH_NO_QUARANTINE ASAN_OPTIONS=quarantine_size_mb=0:detect_stack_use_after_return=0)

# rukh_test(<name> [<source>...]): a GoogleTest program in build/tests that CTest runs on the CPU device. It can be
# moved to another machine together with prefix/lib. HIP sources are added with rukh_hip_sources.
function(rukh_test name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE GTest::gtest_main)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests
    BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH "$ORIGIN/../prefix/lib")
  add_dependencies(tests ${name})
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT RUKH_DEVICE=cpu TIMEOUT 300)
endfunction()

add_subdirectory(check)
add_subdirectory(compiler)
add_subdirectory(differential)
add_subdirectory(kernels)
add_subdirectory(manual)
add_subdirectory(modules)
add_subdirectory(packages)
add_subdirectory(runtime)
add_subdirectory(soak)
add_subdirectory(stored)
add_subdirectory(linalg)
add_subdirectory(solver)
