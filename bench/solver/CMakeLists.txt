find_package(fmt REQUIRED)
rukh_benchmark(solvers main.cpp ../linalg/peer.cpp)
target_link_libraries(solvers PRIVATE rocsolver rocblas amdhip64 fmt::fmt-header-only ${CMAKE_DL_LIBS})
