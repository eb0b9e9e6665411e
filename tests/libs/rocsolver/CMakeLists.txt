# These use the trials and the reference LAPACK of tests/libs/rocblas, and LAPACK's generators of hard matrices.
find_library(RUKH_TEST_MATRICES libtmglib.a REQUIRED)

set(sources auxiliary_test.cpp contract_test.cpp eigen_test.cpp factor_test.cpp graded_test.cpp
            orthogonal_test.cpp spectrum_test.cpp svd_test.cpp)
rukh_test(solver_test dense.cpp ${sources})
target_link_libraries(solver_test PRIVATE linalg_trial ${RUKH_TEST_MATRICES} ${RUKH_REFERENCE_LAPACK}
                                          ${RUKH_REFERENCE_BLAS} -l:libgfortran.a -l:libquadmath.a)
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -O0)
rukh_exempt(solver_test enum,function)

rukh_run(solver_same_bits TIMEOUT 600 COMMAND ${PROJECT_SOURCE_DIR}/tests/libs/rocblas/same_bits.sh $<TARGET_FILE:solver_test>)
rukh_run(solver_gpu_path TIMEOUT 600 SETTINGS LD_LIBRARY_PATH=$<TARGET_FILE_DIR:rukh_linalg_gpu_path>
  COMMAND solver_test --gtest_filter=-Large.*:Graded.*Drivers:Syevx.FindsAFew*)
# The longest test starts first.
set_tests_properties(solver_gpu_path PROPERTIES COST 200)
rukh_run(solver_nvidia NEEDS nvidia TIMEOUT 1200 COMMAND solver_test)
foreach(isa v2 v3 v4)
  rukh_run(solver_${isa} NEEDS ${isa} SETTINGS RUKH_LINALG_ISA=${isa}
    COMMAND solver_test --gtest_filter=Potr?.*:Geqrf.*:Or?qr.*:Getri.*:Gebrd.*:Sytr?.*:Syevj.*:Sterf.*:Lasr.*)
endforeach()

add_dependencies(tests rocsolver-bench)
rukh_run(rocsolver_bench COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/rocsolver_bench.sh $<TARGET_FILE:rocsolver-bench>)
