# Debian keeps Netlib's own builds in these folders, whichever BLAS the system prefers. They are linked statically.
set(libraries /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
find_library(RUKH_REFERENCE_LAPACK liblapack.a PATHS ${libraries}/lapack NO_DEFAULT_PATH REQUIRED)
find_library(RUKH_REFERENCE_BLAS libblas.a PATHS ${libraries}/blas NO_DEFAULT_PATH REQUIRED)

add_library(linalg_trial OBJECT trial.cpp)
target_include_directories(linalg_trial PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(linalg_trial PUBLIC rocsolver GTest::gtest)

set(sources checks_test.cpp gemm_trsm_test.cpp handle_test.cpp large_test.cpp level1_test.cpp level2_test.cpp
            level3_test.cpp log_test.cpp workspace_test.cpp)
rukh_test(linalg_test from_c.c lu_test.cpp ${sources} EXCEPT Indices.*)
target_link_libraries(linalg_test PRIVATE linalg_trial ${RUKH_REFERENCE_LAPACK} ${RUKH_REFERENCE_BLAS} -l:libgfortran.a
                                          -l:libquadmath.a)
# These spend their time in the libraries and the oracle, and would take longer to optimise than to run.
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -O0)
rukh_exempt(linalg_trial enum,function)
rukh_exempt(linalg_test enum,function)
add_dependencies(tests rukh_linalg_gpu_path)

find_program(RUKH_FORTRAN gfortran REQUIRED)
set(fortran_test ${PROJECT_BINARY_DIR}/tests/fortran_test)
set(sources ${RUKH_PREFIX}/include/rocblas/rocblas_module.f90 ${CMAKE_CURRENT_SOURCE_DIR}/fortran_test.f90)
add_custom_command(OUTPUT ${fortran_test}
  COMMAND ${RUKH_FORTRAN} -std=f2008 -Wall -Werror ${RUKH_SANITIZER_GCC_FLAGS} ${sources} -L${RUKH_PREFIX}/lib
          -lrocblas -lamdhip64 -Wl,-rpath,${RUKH_PREFIX}/lib -o ${fortran_test}
  DEPENDS ${sources} rocblas rocblas_fortran
  COMMENT "Building fortran_test" VERBATIM)
add_custom_target(build_fortran_test DEPENDS ${fortran_test})
add_dependencies(tests build_fortran_test)
rukh_run(fortran_test COMMAND ${fortran_test})

add_dependencies(tests rocblas-bench)
rukh_run(rocblas_bench COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/rocblas_bench.sh $<TARGET_FILE:rocblas-bench>)

# The test of indices past 2^31 touches three pages of its memory.
rukh_run(linalg_large_indices MAY_SKIP SETTINGS RUKH_CPU_MEMORY=16G COMMAND linalg_test --gtest_filter=Indices.*)

set(numbers --gtest_filter=-Indices.*:Large.*)
rukh_run(linalg_same_bits TIMEOUT 600
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/same_bits.sh $<TARGET_FILE:linalg_test> ${numbers})
rukh_run(linalg_gpu_path TIMEOUT 600 SETTINGS LD_LIBRARY_PATH=$<TARGET_FILE_DIR:rukh_linalg_gpu_path>
  COMMAND linalg_test ${numbers})
rukh_run(linalg_nvidia NEEDS nvidia TIMEOUT 1200 COMMAND linalg_test --gtest_filter=-Indices.*)
set(by_level Copy Swap Axpy Scal Rot Dot Asum Nrm2 Search Gemv Gbmv Symv Trmv Trsv Bands Ger Syr Gemm Gemmt Syrk Symm
             Trsm Getr* Gesv)
list(JOIN by_level .*: by_level)
foreach(isa v2 v3 v4)
  rukh_run(linalg_${isa} NEEDS ${isa} SETTINGS RUKH_LINALG_ISA=${isa}
    COMMAND linalg_test --gtest_filter=${by_level}.*)
endforeach()
# Products of bfloat16 numbers and of bytes have kernels of their own where the processor has these instructions.
foreach(extension avx512_bf16 avx512_vnni)
  rukh_run(linalg_${extension} NEEDS ${extension} COMMAND linalg_test --gtest_filter=GemmEx.*)
endforeach()

add_library(linalg_old_driver MODULE old_driver.cpp ../../runtime/mock_driver_defaults.cpp)
rukh_exempt(linalg_old_driver function)
set_target_properties(linalg_old_driver PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/old_driver OUTPUT_NAME cuda SUFFIX .so.1)
add_dependencies(tests linalg_old_driver)
rukh_run(linalg_old_driver SETTINGS RUKH_DEVICE=nvidia LD_LIBRARY_PATH=$<TARGET_FILE_DIR:linalg_old_driver>
  COMMAND linalg_test --gtest_filter=Library.FindsKernels*)

find_path(RUKH_NETLIB_TESTS xblat3d PATHS ${libraries}/blas NO_DEFAULT_PATH REQUIRED)
add_library(netlib_adapter SHARED netlib_adapter.cpp)
target_link_libraries(netlib_adapter PRIVATE rocblas amdhip64)
target_compile_options(netlib_adapter PRIVATE -O0 -Wno-return-type-c-linkage)
set_target_properties(netlib_adapter PROPERTIES
  OUTPUT_NAME blas SOVERSION 3 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/netlib)
add_dependencies(tests netlib_adapter)
rukh_run(netlib_blas SETTINGS LD_LIBRARY_PATH=$<TARGET_FILE_DIR:netlib_adapter>
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/netlib.sh ${RUKH_NETLIB_TESTS} ${RUKH_SANITIZER_RUNTIME})
