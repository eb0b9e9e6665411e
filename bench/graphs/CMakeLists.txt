rukh_benchmark(graph_bench)
rukh_hip_sources(graph_bench SOURCES main.hip)
target_link_libraries(graph_bench PRIVATE amdhip64)
