# hipBLAS and hipSOLVER, built as a user of each root builds them.
set(sources hipblas_test.cpp hipsolver_test.cpp)
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "-O0;-fno-strict-enums")

rukh_test(faces_test ${sources})
target_link_libraries(faces_test PRIVATE hipblas hipsolver rocsolver)
rukh_run(faces_nvidia NEEDS nvidia COMMAND faces_test)

rukh_test(faces_test_7 ${sources})
target_include_directories(faces_test_7 BEFORE PRIVATE ${RUKH_HEADERS_7})
target_link_libraries(faces_test_7 PRIVATE hipblas_7 hipsolver_7 rocsolver_7)
set_target_properties(faces_test_7 PROPERTIES INSTALL_RPATH "$ORIGIN/../prefix/rocm-7/lib" EXPORT_COMPILE_COMMANDS OFF)
foreach(target faces_test faces_test_7)
  rukh_exempt(${target} enum)
endforeach()
