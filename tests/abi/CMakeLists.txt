# The headers and libraries of each root have ROCm's interface. interface.py describes the tables.
set(probe python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/probe.py)
set(tables ${CMAKE_CURRENT_SOURCE_DIR}/rocm6 ${CMAKE_CURRENT_SOURCE_DIR}/later)
foreach(library amdhip64 hiprtc rocblas rocsolver hipblas hipsolver)
  add_dependencies(tests ${library} ${library}_7 rukh_headers)
  rukh_run(abi_${library} COMMAND ${probe} ${RUKH_ROOT_6} ${library} ${tables})
  rukh_run(abi_${library}_7 COMMAND ${probe} ${RUKH_ROOT_7} ${library} ${tables} ${CMAKE_CURRENT_SOURCE_DIR}/rocm7)
endforeach()
