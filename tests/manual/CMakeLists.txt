# The manual's examples run as shown, and what its pages name exists.
add_dependencies(tests hipcc amdhip64 rocblas rocblas-bench rocblas_fortran rocsolver rocsolver-bench rukh_headers)
foreach(topic examples references)
  rukh_run(manual_${topic} SETTINGS ROCM_PATH=${RUKH_PREFIX} PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND python3 -B -m unittest ${topic})
endforeach()
