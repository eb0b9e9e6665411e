# Each device's primitives are a static library (rukh_linalg_cpu, rukh_linalg_nvidia) with hidden symbols. They are
# linked, with the algorithms and the handle, into the private core that librocblas and librocsolver share.
foreach(device cpu nvidia)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${device}/CMakeLists.txt)
    add_subdirectory(${device})
  endif()
endforeach()
