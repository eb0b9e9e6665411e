# librocsolver: exported names over librukh_linalg.
add_library(rocsolver SHARED auxiliary.cpp ${RUKH_GENERATED}/rocsolver/exports.cpp)
target_include_directories(rocsolver PUBLIC ${RUKH_GENERATED}/include)
target_link_libraries(rocsolver PUBLIC rocblas amdhip64 PRIVATE rukh_linalg rukh_core)
target_link_options(rocsolver PRIVATE LINKER:--no-undefined)
set_target_properties(rocsolver PROPERTIES VERSION 0.3 SOVERSION 0)
rukh_exempt(rocsolver enum)
rukh_ship(rocsolver)
rukh_ship_in_both_roots(rocsolver 0)

add_executable(rocsolver-bench bench/main.cpp bench/operands.cpp bench/shapes.cpp)
target_include_directories(rocsolver-bench PRIVATE ${RUKH_GENERATED})
target_link_libraries(rocsolver-bench PRIVATE rocsolver rukh_linalg rukh_timing)
target_compile_definitions(rocsolver-bench PRIVATE FMT_HEADER_ONLY)
# The command-line parser is large, and its speed is of no account.
set_source_files_properties(bench/main.cpp PROPERTIES COMPILE_OPTIONS -O0)
rukh_ship(rocsolver-bench)
rukh_link_in_rocm_7(bin/rocsolver-bench)
