add_subdirectory(check)
add_subdirectory(modules)
add_subdirectory(roots)
add_subdirectory(soak)

set(here ${PROJECT_BINARY_DIR}/tests)

rukh_test(runtime_test branches_test.cpp fronts_test.cpp graph_test.cpp launch_test.cpp library_test.cpp
  memory_test.cpp stream_test.cpp texture_test.cpp waits_test.cpp)
rukh_hip_sources(runtime_test SOURCES kernels.hip registers.hip FLAGS -I${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(runtime_test PRIVATE amdhip64 ${CMAKE_DL_LIBS})
target_compile_options(runtime_test PRIVATE -O0)
rukh_exempt(runtime_test enum)

# The pool behaves differently with one seat, and with more seats than cores.
foreach(threads 1 7)
  rukh_run(runtime_test_on_${threads} SETTINGS RUKH_THREADS=${threads} COMMAND runtime_test)
endforeach()
rukh_run(runtime_test_nvidia NEEDS nvidia COMMAND runtime_test --gtest_filter=-Pools.AProcessMayImportItsOwn)

rukh_test(runtime_exhaustion_test exhaustion_test.cpp)
rukh_hip_sources(runtime_exhaustion_test SOURCES kernels.hip FLAGS -I${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(runtime_exhaustion_test PRIVATE rocsolver rocblas amdhip64)
target_compile_options(runtime_exhaustion_test PRIVATE -O0)

rukh_test(runtime_system_test device_memory_test.cpp settings_test.cpp system_test.cpp)
rukh_hip_sources(runtime_system_test SOURCES kernels.hip FLAGS -I${PROJECT_SOURCE_DIR}/tests --rukh-devices=cpu)
target_link_libraries(runtime_system_test PRIVATE amdhip64 ${CMAKE_DL_LIBS})
target_compile_options(runtime_system_test PRIVATE -O0)
set_target_properties(runtime_system_test PROPERTIES ENABLE_EXPORTS ON)
if(RUKH_SANITIZE)
  rukh_skip(runtime_beside_gcc "a build without sanitizers")
  rukh_skip(runtime_fronts_are_stateless "a build without sanitizers")
else()
  add_test(NAME runtime_beside_gcc COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/beside_gcc.sh ${RUKH_PREFIX})
  add_test(NAME runtime_fronts_are_stateless COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/stateless.sh
    $<TARGET_FILE:amdhip64> $<TARGET_FILE:hiprtc> $<TARGET_FILE:roctx64>)
endif()

add_executable(runtime_scenario)
rukh_hip_sources(runtime_scenario SOURCES scenario.hip)
add_library(runtime_plugin MODULE)
rukh_hip_sources(runtime_plugin SOURCES plugin.hip)
add_library(runtime_wide_plugin MODULE)
rukh_hip_sources(runtime_wide_plugin SOURCES plugin.hip FLAGS --offload-arch=gfx90a --rukh-devices=cpu)
foreach(target runtime_scenario runtime_plugin runtime_wide_plugin)
  target_link_libraries(${target} PRIVATE amdhip64 ${CMAKE_DL_LIBS})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${here} LIBRARY_OUTPUT_DIRECTORY ${here}
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/../prefix/lib")
endforeach()

add_library(runtime_mock_driver MODULE mock_driver.cpp mock_driver_defaults.cpp)
# Like the real driver, it has types of its own for what the runtime passes.
rukh_exempt(runtime_mock_driver function)
set_target_properties(runtime_mock_driver PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${here}/mock_driver OUTPUT_NAME cuda SUFFIX .so.1)
file(WRITE ${here}/broken_driver/libcuda.so.1 "")

rukh_test(runtime_process_test process_test.cpp)
target_link_libraries(runtime_process_test PRIVATE amdhip64)
target_compile_options(runtime_process_test PRIVATE -O0)
add_dependencies(runtime_process_test runtime_scenario runtime_plugin runtime_wide_plugin runtime_mock_driver)

add_test(NAME rukh_info COMMAND rukh info)
set_tests_properties(rukh_info PROPERTIES
  ENVIRONMENT "RUKH_DEVICE=cpu;RUKH_THREADS=3;RUKH_CPU_MEMORY=2G" PASS_REGULAR_EXPRESSION "workers +3.*2.00 GiB")
