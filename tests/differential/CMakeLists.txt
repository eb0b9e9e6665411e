add_executable(differential_runner runner.cpp)
target_link_libraries(differential_runner PRIVATE amdhip64 ${CMAKE_DL_LIBS})
set_target_properties(differential_runner PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests
  BUILD_WITH_INSTALL_RPATH ON
  INSTALL_RPATH "$ORIGIN/../prefix/lib")
add_dependencies(differential_runner hipcc rukh_headers)
add_dependencies(tests differential_runner)

# Each instruction set gets kernels of its own.
foreach(level 2 3 4)
  set(difftest NEEDS v${level} COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/difftest.py --build ${PROJECT_BINARY_DIR}
      --shrink 0 --target v${level})
  rukh_run(differential_v${level} ${difftest} --seed ${level}00 --count 16 --batch 8 --size 8)
  rukh_run(differential_O1_v${level} ${difftest} --seed ${level}50 --count 16 --batch 8 --size 8 --level 1)
  rukh_run(differential_brief_v${level} ${difftest} --seed ${level}70 --count 4 --batch 2 --size 8 --long-kernel 200)
  rukh_run(differential_checked_v${level} ${difftest}
    --seed ${level}00 --count 8 --batch 4 --size 8 --check no-leak addresses)
  rukh_run(differential_lock_step_v${level} ${difftest} --lock-step --seed ${level}00 --count 16 --batch 8 --level 0 3)
  rukh_run(differential_lock_step_checked_v${level} ${difftest}
    --lock-step --seed ${level}50 --count 32 --batch 32 --level 0 --check no-leak)
endforeach()

set(difftest NEEDS nvidia COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/difftest.py --build ${PROJECT_BINARY_DIR}
    --shrink 0 --target nvidia --count 100)
rukh_run(differential_nvidia ${difftest} --size 6)
rukh_run(differential_lock_step_nvidia ${difftest} --lock-step --batch 25 --level 0 3)
