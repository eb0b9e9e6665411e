# The manual's examples run as shown, and what its pages name exists.
add_dependencies(tests hipcc amdhip64 rocblas rocblas-bench rocsolver rukh rukh_headers)
foreach(topic examples references)
  add_test(NAME manual_${topic} COMMAND python3 -B -m unittest ${topic} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(manual_${topic} PROPERTIES TIMEOUT 300
    ENVIRONMENT "RUKH_DEVICE=cpu;ROCM_PATH=${RUKH_PREFIX}")
endforeach()
