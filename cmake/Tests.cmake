# How tests are declared. One that cannot run here shows as skipped in CTest's summary, and never as passed. It gives its
# reason in a line that starts with "needs", which `./dev test` repeats below the summary.

# For tests that expect the process not to grow, which it does while ASan holds back freed memory and frames.
set(RUKH_NO_QUARANTINE ASAN_OPTIONS=quarantine_size_mb=0:detect_stack_use_after_return=0)

# rukh_run(<name> [NEEDS <need>] [MAY_SKIP] [SETTINGS <variable>=<value>...] [TIMEOUT <seconds>] COMMAND <command>...)
#
# A test that runs on the CPU device, or on the GPU if it needs one. tests/needs.sh lists the needs.
#
# GoogleTest counts a skipped case as a success, so here that fails the test. Run a case that calls GTEST_SKIP alone,
# with MAY_SKIP.
function(rukh_run name)
  cmake_parse_arguments(PARSE_ARGV 1 arg MAY_SKIP "NEEDS;TIMEOUT" "SETTINGS;COMMAND")
  list(POP_FRONT arg_COMMAND program)
  if(TARGET ${program})
    set(program $<TARGET_FILE:${program}>)
  endif()
  if(arg_NEEDS)
    list(PREPEND program ${PROJECT_SOURCE_DIR}/tests/needs.sh ${RUKH_PREFIX} ${arg_NEEDS})
  endif()
  add_test(NAME ${name} COMMAND ${program} ${arg_COMMAND})

  set(device cpu)
  if(arg_NEEDS STREQUAL nvidia)
    set(device nvidia)
    set_tests_properties(${name} PROPERTIES RESOURCE_LOCK gpu)
  endif()
  if(NOT arg_TIMEOUT)
    set(arg_TIMEOUT 300)
  endif()
  set(skipped_case FAIL_REGULAR_EXPRESSION)
  if(arg_MAY_SKIP)
    set(skipped_case SKIP_REGULAR_EXPRESSION)
  endif()
  set(settings RUKH_DEVICE=${device} RUKH_CACHE=${PROJECT_BINARY_DIR}/cache GTEST_BRIEF=1 ${arg_SETTINGS})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${settings}" TIMEOUT ${arg_TIMEOUT} SKIP_RETURN_CODE 77 ${skipped_case} "  SKIPPED ")
endfunction()

# rukh_skip(<name> <what it needs>): stands for a test that this configuration cannot have.
function(rukh_skip name need)
  rukh_run(${name} COMMAND sh -c "echo \"needs $0\" && exit 77" ${need})
endfunction()

# rukh_test(<name> [<source>...] [EXCEPT <filter>]): a GoogleTest program in build/tests, and a run of it without the
# cases that match the filter. It can be moved to another machine together with prefix/lib. HIP sources are added with
# rukh_hip_sources.
function(rukh_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" EXCEPT "")
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE GTest::gtest_main)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests
    BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH "$ORIGIN/../prefix/lib")
  add_dependencies(tests ${name})
  rukh_run(${name} COMMAND ${name} --gtest_filter=-${arg_EXCEPT})
endfunction()
