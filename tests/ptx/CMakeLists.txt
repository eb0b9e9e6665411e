# Whether NVIDIA's driver would take the PTX, on a machine without one.
rukh_run(ptx TIMEOUT 900
  COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/assemble.py ${PROJECT_BINARY_DIR}/ptxas --libraries ${RUKH_PREFIX}/lib
          --tests ${PROJECT_BINARY_DIR}/tests --stored ${PROJECT_SOURCE_DIR}/tests/stored)

# It also takes what the compiler's tests leave in their output folders.
get_property(compiler_tests DIRECTORY ../compiler PROPERTY TESTS)
set_tests_properties(ptx PROPERTIES DEPENDS "${compiler_tests}" PROCESSORS 2)
