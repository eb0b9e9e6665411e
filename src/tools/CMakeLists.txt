# The `rukh` command. Each subcommand is a file that commands.hpp declares and main.cpp adds.
add_executable(rukh main.cpp bench.cpp info.cpp)
target_link_libraries(rukh PRIVATE amdhip64 rukh_dense_cases)
target_compile_definitions(rukh PRIVATE RUKH_VERSION="${PROJECT_VERSION}")
# The command-line parser and the formatter are large, and their speed is of no account.
set_source_files_properties(main.cpp bench.cpp PROPERTIES COMPILE_OPTIONS -O0)
rukh_ship(rukh)

# What build scripts ask of ROCm.
add_executable(rocminfo rocminfo.cpp)
target_link_libraries(rocminfo PRIVATE amdhip64)
rukh_ship(rocminfo)
add_executable(rocm_agent_enumerator rocm_agent_enumerator.cpp)
rukh_ship(rocm_agent_enumerator)
file(MAKE_DIRECTORY ${RUKH_PREFIX}/bin ${RUKH_PREFIX}/lib/llvm/bin)
file(CREATE_LINK rocm_agent_enumerator ${RUKH_PREFIX}/bin/offload-arch SYMBOLIC)
foreach(name amdgpu-arch offload-arch)
  file(CREATE_LINK ../../../bin/rocm_agent_enumerator ${RUKH_PREFIX}/lib/llvm/bin/${name} SYMBOLIC)
endforeach()

# gdb, with what it needs for kernels.
foreach(script floats.py lanes.py)
  configure_file(gdb/${script} ${RUKH_PREFIX}/share/rukh/gdb/${script} COPYONLY)
endforeach()
configure_file(rocgdb ${RUKH_PREFIX}/bin/rocgdb COPYONLY)

rukh_link_in_rocm_7(bin/offload-arch bin/rocgdb bin/rocm_agent_enumerator bin/rocminfo bin/rukh
  lib/llvm/bin/amdgpu-arch lib/llvm/bin/offload-arch)
