# The runtime is compiled once, with the headers of the root that has all of HIP's names.
include_directories(BEFORE ${PROJECT_SOURCE_DIR}/src/abi/rocm7/include)

# The runtime: one private library that holds all state, and the fronts that programs link.
foreach(part check device rtc core api)
  add_subdirectory(${part})
endforeach()
