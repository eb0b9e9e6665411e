# All but the idioms, which a baseline compiles itself.
add_library(idiom_suite STATIC main.cpp)
target_link_libraries(idiom_suite PUBLIC rukh_harness)

file(GLOB idioms CONFIGURE_DEPENDS *.hip)
rukh_benchmark(bench_idioms)
rukh_hip_sources(bench_idioms SOURCES ${idioms} FLAGS -O3 -march=native --rukh-devices=cpu)
target_link_libraries(bench_idioms PRIVATE idiom_suite)
