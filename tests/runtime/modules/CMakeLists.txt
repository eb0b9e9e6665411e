# Code objects and hipRTC. Only the second needs the compiler where the tests run.
set(code ${PROJECT_BINARY_DIR}/tests/module.hipfb)
add_custom_command(OUTPUT ${code}
  COMMAND hipcc --genco ${RUKH_WARNINGS} -MD -MF ${code}.d ${CMAKE_CURRENT_SOURCE_DIR}/module.hip -o ${code}
  DEPENDS module.hip hipcc rukh_headers
  DEPFILE ${code}.d
  VERBATIM)

rukh_test(module_test code_object_test.cpp rtc_cache_test.cpp rtc_test.cpp ${code})
target_link_libraries(module_test PRIVATE hiprtc amdhip64)
target_compile_options(module_test PRIVATE -O0)
set_property(TEST module_test APPEND PROPERTY ENVIRONMENT ${RUKH_NO_QUARANTINE} RUKH_CACHE=off)
rukh_run(rtc_cache_moves COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/moved_cache.sh ${RUKH_PREFIX} $<TARGET_FILE:module_test>)
