rukh_test(bench_test bench_test.cpp)
target_link_libraries(bench_test PRIVATE rukh_dense_cases)

add_dependencies(tests rukh)
add_test(NAME rukh_bench COMMAND rukh bench --json "65 x 5")
set_tests_properties(rukh_bench PROPERTIES ENVIRONMENT RUKH_DEVICE=cpu TIMEOUT 60
  PASS_REGULAR_EXPRESSION [["name": "dgetrf 65 x 5", "ms": [0-9.]+, "speed": [0-9.]+, "unit": "GFLOP/s"]])
