# The clocks and the timing loop, which `rukh bench` and rocblas-bench use too.
add_library(rukh_timing STATIC race.cpp)
target_include_directories(rukh_timing PUBLIC ${PROJECT_SOURCE_DIR}/bench)
target_link_libraries(rukh_timing PUBLIC amdhip64)

# All that a suite needs besides.
add_library(rukh_harness STATIC chart.cpp options.cpp process.cpp report.cpp suite.cpp sweep.cpp worker.cpp)
target_link_libraries(rukh_harness PUBLIC rukh_timing ${CMAKE_DL_LIBS})
target_compile_definitions(rukh_harness PUBLIC FMT_HEADER_ONLY)
# The speed of the harness is of no account, and its parser and formatter are slow to optimise.
target_compile_options(rukh_harness PRIVATE -O0)
