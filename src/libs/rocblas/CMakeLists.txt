# librocblas: exported names over librukh_linalg.
add_library(rocblas SHARED auxiliary.cpp beta.cpp memory.cpp transfer.cpp ${RUKH_GENERATED}/rocblas/exports.cpp)
target_include_directories(rocblas PUBLIC ${RUKH_GENERATED}/include)
target_link_libraries(rocblas PUBLIC amdhip64 PRIVATE rukh_linalg rukh_core)
target_link_options(rocblas PRIVATE LINKER:--no-undefined,--no-allow-shlib-undefined)
set_target_properties(rocblas PROPERTIES VERSION 4.3 SOVERSION 4)
rukh_exempt(rocblas enum)
rukh_ship(rocblas)
rukh_ship_in_both_roots(rocblas 5)

# As in ROCm, the Fortran module ships as source, since each compiler has its own format for compiled ones.
set(module ${RUKH_PREFIX}/include/rocblas/rocblas_module.f90)
set(inputs ${CMAKE_CURRENT_SOURCE_DIR}/fortran_module.py
    ${PROJECT_SOURCE_DIR}/include/rocblas/internal/rocblas-enums.h
    ${PROJECT_SOURCE_DIR}/include/rocblas/internal/rocblas-auxiliary.h
    ${RUKH_GENERATED}/include/rocblas/internal/rocblas-functions.h)
find_package(Python3 REQUIRED)
add_custom_command(OUTPUT ${module} COMMAND ${Python3_EXECUTABLE} ${inputs} ${module} DEPENDS ${inputs}
  COMMENT "Generating the Fortran module" VERBATIM)
add_custom_target(rocblas_fortran ALL DEPENDS ${module})
rukh_link_in_rocm_7(include/rocblas/rocblas_module.f90)

add_executable(rocblas-bench bench/families.cpp bench/main.cpp bench/problem.cpp)
target_include_directories(rocblas-bench PRIVATE ${RUKH_GENERATED})
target_link_libraries(rocblas-bench PRIVATE rocblas rukh_linalg rukh_timing)
target_compile_definitions(rocblas-bench PRIVATE FMT_HEADER_ONLY)
# The command-line parser is large, and its speed is of no account.
set_source_files_properties(bench/main.cpp PROPERTIES COMPILE_OPTIONS -O0)
rukh_ship(rocblas-bench)
rukh_link_in_rocm_7(bin/rocblas-bench)
