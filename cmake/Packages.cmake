# The prefix's CMake packages. They find everything relative to themselves, and carry ROCm 6.3's version numbers.

include(CMakePackageConfigHelpers)

function(rukh_package_version name version)
  write_basic_package_version_file(${RUKH_PREFIX}/lib/cmake/${name}/${name}-config-version.cmake
    VERSION ${version} COMPATIBILITY SameMajorVersion)
endfunction()

function(rukh_library_package namespace name version soversion needs needed_target)
  string(TOUPPER ${name} NAME)
  configure_file(cmake/packages/library-config.cmake.in ${RUKH_PREFIX}/lib/cmake/${name}/${name}-config.cmake @ONLY)
  rukh_package_version(${name} ${version})
endfunction()

configure_file(cmake/packages/hip-config.cmake ${RUKH_PREFIX}/lib/cmake/hip/hip-config.cmake COPYONLY)
rukh_package_version(hip 6.3.42134)
rukh_library_package(hiprtc hiprtc 6.3.42134 6 hip hip::host)
rukh_library_package(roc rocblas 4.3.0 4 hip hip::host)
rukh_library_package(roc rocsolver 3.27.0 0 rocblas roc::rocblas)
