# The runtime: one private library that holds all state, and the fronts that programs link.
foreach(part check device rtc core api)
  add_subdirectory(${part})
endforeach()
