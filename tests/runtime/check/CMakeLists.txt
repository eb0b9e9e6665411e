# The checker, traces and the ordinary tools, through programs that hipcc builds.
add_dependencies(tests hipcc amdhip64 rocblas roctx64)
foreach(topic planted reports tools timeline)
  add_test(NAME check_${topic} COMMAND python3 -B -m unittest ${topic} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(check_${topic} PROPERTIES TIMEOUT 600
    ENVIRONMENT "RUKH_DEVICE=cpu;ROCM_PATH=${RUKH_PREFIX};LLVM_BIN=${RUKH_LLVM_BIN}")
endforeach()
