cmake_minimum_required(VERSION 3.25)

if(NOT DEFINED CMAKE_CXX_COMPILER)
  set(CMAKE_C_COMPILER clang-22)
  set(CMAKE_CXX_COMPILER clang++-22)
endif()
project(Rukh VERSION 0.1.0 LANGUAGES C CXX)

option(RUKH_TESTS "Define the `tests` target" ON)
option(RUKH_BENCHMARKS "Define the `benchmarks` target" ON)

include(cmake/Settings.cmake)
include(cmake/Prefix.cmake)
include(cmake/Hipcc.cmake)

add_subdirectory(src/compiler)
include(cmake/Sanitizers.cmake)
foreach(part runtime libs tools)
  add_subdirectory(src/${part})
endforeach()
rukh_ship_headers()
include(cmake/Packages.cmake)

if(RUKH_TESTS)
  enable_testing()
  add_subdirectory(tests EXCLUDE_FROM_ALL)
endif()
add_subdirectory(bench EXCLUDE_FROM_ALL)
