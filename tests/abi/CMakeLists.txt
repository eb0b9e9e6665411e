# The headers and libraries have ROCm's interface. interface.py describes the tables.
foreach(library amdhip64 hiprtc rocblas rocsolver)
  add_dependencies(tests ${library} rukh_headers)
  rukh_run(abi_${library}
    COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/probe.py ${RUKH_PREFIX} ${library}
            ${CMAKE_CURRENT_SOURCE_DIR}/rocm6 ${CMAKE_CURRENT_SOURCE_DIR}/later)
endforeach()
