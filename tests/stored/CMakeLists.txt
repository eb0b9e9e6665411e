# What users stored with an earlier release still runs. A release that changes a format adds a folder.
foreach(release 0.1.0)
  rukh_run(stored_${release}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${RUKH_PREFIX} ${CMAKE_CURRENT_SOURCE_DIR}/${release})
endforeach()
