cmake_path(GET RUKH_OCML PARENT_PATH amd_bitcode)
rukh_benchmark(bench_compile main.cpp)
target_link_libraries(bench_compile PRIVATE hiprtc)
target_compile_definitions(bench_compile PRIVATE RUKH_BENCH_SOURCES="${PROJECT_SOURCE_DIR}/bench"
  RUKH_LLVM_BIN="${RUKH_LLVM_BIN}" RUKH_AMD_BITCODE="${amd_bitcode}")
