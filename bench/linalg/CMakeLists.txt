if(TARGET rocsolver)
  rukh_benchmark(linalg_cpu main.cpp peer.cpp)
  target_link_libraries(linalg_cpu PRIVATE rocsolver rocblas amdhip64 ${CMAKE_DL_LIBS})
endif()
