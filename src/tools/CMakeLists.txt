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
foreach(script hipconfig rocm_agent_enumerator)
  configure_file(${script} ${RUKH_PREFIX}/bin/${script} @ONLY)
endforeach()
