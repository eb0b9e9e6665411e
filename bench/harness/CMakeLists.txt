# The clocks and the timing loop, which `rukh bench` and rocblas-bench use too.
add_library(rukh_timing STATIC race.cpp)
target_include_directories(rukh_timing PUBLIC ${PROJECT_SOURCE_DIR}/bench)
target_link_libraries(rukh_timing PUBLIC amdhip64)
