# lit runs each .ll file through one pass, and each .test file through hipcc.
add_dependencies(tests rukh-opt hipcc hipcc_7 amdhip64)
foreach(folder check cpu driver gcn lock_step lower nvptx vector)
  add_test(NAME compiler_${folder}
    COMMAND ${RUKH_LLVM_BIN}/lit -v -j1 -Dbuild=${PROJECT_BINARY_DIR} -Dllvm=${RUKH_LLVM_BIN}
            ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  set_tests_properties(compiler_${folder} PROPERTIES TIMEOUT 300)
endforeach()
# lit leaves this one out of driver/, and would still pass.
if(RUKH_SANITIZE STREQUAL thread)
  rukh_skip(compiler_driver_asan "a build without ThreadSanitizer")
endif()
