if(NOT TARGET rocsolver)
  return()
endif()

# Debian keeps Netlib's own builds in these folders, whichever BLAS the system prefers. They are linked statically.
set(libraries /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
find_library(RUKH_REFERENCE_LAPACK liblapack.a PATHS ${libraries}/lapack NO_DEFAULT_PATH REQUIRED)
find_library(RUKH_REFERENCE_BLAS libblas.a PATHS ${libraries}/blas NO_DEFAULT_PATH REQUIRED)

rukh_test(linalg_test trial.cpp contract_test.cpp from_c.c gemm_trsm_test.cpp lu_test.cpp)
target_link_libraries(linalg_test PRIVATE rocsolver ${RUKH_REFERENCE_LAPACK} ${RUKH_REFERENCE_BLAS} -l:libgfortran.a
                                          -l:libquadmath.a -static-libgcc)
add_dependencies(tests rukh_linalg_gpu_path)

# linalg_run(<name> <settings> <command>...): the same program under other conditions.
function(linalg_run name settings)
  add_test(NAME linalg_${name} COMMAND ${ARGN} --gtest_brief=1)
  set_tests_properties(linalg_${name} PROPERTIES ENVIRONMENT "RUKH_DEVICE=cpu;${settings}" TIMEOUT 300)
endfunction()

# Room for the test of indices past 2^31, which touches three pages of it.
set_property(TEST linalg_test APPEND PROPERTY ENVIRONMENT RUKH_CPU_MEMORY=17179869184)
set(numbers --gtest_filter=-Indices.*)
linalg_run(same_bits "" ${CMAKE_CURRENT_SOURCE_DIR}/same_bits.sh $<TARGET_FILE:linalg_test> ${numbers})
linalg_run(gpu_path LD_LIBRARY_PATH=$<TARGET_FILE_DIR:rukh_linalg_gpu_path> linalg_test ${numbers})
