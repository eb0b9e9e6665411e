add_dependencies(tests hipcc amdhip64 hsa-runtime64 rocblas rocsolver rocminfo rocm_agent_enumerator rukh_headers)
add_dependencies(tests hipcc_7 rocm-core rocm-core_7)
rukh_run(moved_prefix COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/moved_prefix.sh ${RUKH_PREFIX})
# Open MPI leaks.
rukh_run(mpi SETTINGS ASAN_OPTIONS=detect_leaks=0
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/mpi.sh $<TARGET_FILE:hipcc> ${PROJECT_SOURCE_DIR}/examples/heat_mpi.hip)
