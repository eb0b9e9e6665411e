# What differs between ROCm 6.3 and 7. The same tests are built for each root, and expect that root's behaviour.
set(here ${PROJECT_BINARY_DIR}/tests)

rukh_test(roots_test_6 differences_test.cpp fault_test.cpp)
rukh_test(roots_test_7 differences_test.cpp fault_test.cpp additions_test.cpp ${here}/roots_module.hipfb)
add_custom_command(OUTPUT ${here}/roots_module.hipfb
  COMMAND hipcc --genco ${CMAKE_CURRENT_SOURCE_DIR}/../modules/module.hip -o ${here}/roots_module.hipfb
  DEPENDS ../modules/module.hip hipcc rukh_headers
  VERBATIM)
rukh_run(roots_test_7_on_3 SETTINGS RUKH_THREADS=3 COMMAND roots_test_7)
rukh_run(roots_test_7_nvidia NEEDS nvidia COMMAND roots_test_7 --gtest_filter=-*OnTheCpu*)

add_executable(both_roots both_roots.cpp)
target_link_libraries(both_roots PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(tests both_roots)

set(front_6 amdhip64)
set(front_7 amdhip64_7)
foreach(rocm IN LISTS RUKH_ROCMS)
  add_library(roots_plugin_${rocm} MODULE plugin.cpp)
  add_dependencies(both_roots roots_plugin_${rocm})
  rukh_hip_sources(roots_test_${rocm} SOURCES kernels.hip FLAGS -I${PROJECT_SOURCE_DIR}/tests)
  foreach(target roots_test_${rocm} roots_plugin_${rocm})
    target_include_directories(${target} BEFORE PRIVATE ${RUKH_HEADERS_${rocm}})
    target_link_libraries(${target} PRIVATE ${front_${rocm}})
    target_compile_options(${target} PRIVATE -O0)
    rukh_exempt(${target} enum)
  endforeach()
endforeach()
set_target_properties(roots_test_6 roots_plugin_6 PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

rukh_run(both_roots_6_first COMMAND both_roots 6 $<TARGET_FILE:roots_plugin_6> $<TARGET_FILE:roots_plugin_7>)
rukh_run(both_roots_7_first COMMAND both_roots 7 $<TARGET_FILE:roots_plugin_7> $<TARGET_FILE:roots_plugin_6>)
