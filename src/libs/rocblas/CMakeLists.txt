# librocblas: exported names over librukh_linalg.
add_library(rocblas SHARED auxiliary.cpp beta.cpp memory.cpp transfer.cpp ${RUKH_GENERATED}/rocblas/exports.cpp)
target_include_directories(rocblas PUBLIC ${RUKH_GENERATED}/include)
target_link_libraries(rocblas PUBLIC amdhip64 PRIVATE rukh_linalg rukh_core)
target_link_options(rocblas PRIVATE LINKER:--no-undefined,--no-allow-shlib-undefined)
set_target_properties(rocblas PROPERTIES VERSION 4.3 SOVERSION 4)
rukh_exempt(rocblas enum)
rukh_ship(rocblas)
rukh_ship_in_both_roots(rocblas 5)
set(removed ${PROJECT_SOURCE_DIR}/src/abi/rocm7/rocblas.map)
target_link_options(rocblas_7 PRIVATE LINKER:--version-script=${removed})
set_target_properties(rocblas_7 PROPERTIES LINK_DEPENDS ${removed})

# As in ROCm, the Fortran module ships as source, since each compiler has its own format for compiled ones.
set(module include/rocblas/rocblas_module.f90)
set(inputs ${CMAKE_CURRENT_SOURCE_DIR}/fortran_module.py
    ${PROJECT_SOURCE_DIR}/include/rocblas/internal/rocblas-enums.h
    ${PROJECT_SOURCE_DIR}/include/rocblas/internal/rocblas-auxiliary.h
    ${RUKH_GENERATED}/include/rocblas/internal/rocblas-functions.h)
find_package(Python3 REQUIRED)
add_custom_command(OUTPUT ${RUKH_ROOT_6}/${module} ${RUKH_ROOT_7}/${module}
  COMMAND ${CMAKE_COMMAND} -E rm -f ${RUKH_ROOT_7}/${module}
  COMMAND ${Python3_EXECUTABLE} ${inputs} 4 ${RUKH_ROOT_6}/${module}
  COMMAND ${Python3_EXECUTABLE} ${inputs} 5 ${RUKH_ROOT_7}/${module}
  DEPENDS ${inputs} COMMENT "Generating the Fortran modules" VERBATIM)
add_custom_target(rocblas_fortran ALL DEPENDS ${RUKH_ROOT_6}/${module} ${RUKH_ROOT_7}/${module})

add_executable(rocblas-bench bench/families.cpp bench/main.cpp bench/problem.cpp)
target_include_directories(rocblas-bench PRIVATE ${RUKH_GENERATED})
target_link_libraries(rocblas-bench PRIVATE rocblas rukh_linalg rukh_timing)
target_compile_definitions(rocblas-bench PRIVATE FMT_HEADER_ONLY)
# The command-line parser is large, and its speed is of no account.
set_source_files_properties(bench/main.cpp PROPERTIES COMPILE_OPTIONS -O0)
rukh_ship(rocblas-bench)
rukh_link_in_rocm_7(bin/rocblas-bench)
