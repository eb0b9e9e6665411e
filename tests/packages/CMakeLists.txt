add_dependencies(tests hipcc amdhip64 rocblas rocsolver rukh_headers)
add_test(NAME moved_prefix COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/moved_prefix.sh ${RUKH_PREFIX})
set_tests_properties(moved_prefix PROPERTIES ENVIRONMENT RUKH_DEVICE=cpu TIMEOUT 300)
