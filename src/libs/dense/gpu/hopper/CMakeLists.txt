# Each source is compiled twice as CUDA, with no toolkit. The host pass gives the code that chooses and launches its
# kernels. The device pass gives their PTX, which split_ptx.py turns into C++ strings, one for each kernel.
set(sources copy.cpp gemm_mma.cpp gemm_narrow.cpp sweep.cpp lu_small.cpp lu_cluster.cpp on_chip.cpp unpivoted.cpp)
set(cuda -x cuda -nocudainc -nocudalib --cuda-path=. --offload-arch=sm_90a
    "-D__host__=__attribute__((host))" "-D__device__=__attribute__((device))" -includestdlib.h)

add_library(rukh_linalg_hopper OBJECT loader.cpp ${sources})
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "${cuda};--cuda-host-only")

# PTX 8.1 is the first with st.async. A module holds one kernel alone, so everything must be inlined.
set(device_pass ${cuda} --cuda-device-only --cuda-feature=+ptx81 -std=c++20 -O3 -fgpu-inline-threshold=1000000
    ${RUKH_WARNINGS} -D__HIP_PLATFORM_AMD__ -I${PROJECT_SOURCE_DIR}/src -I${PROJECT_SOURCE_DIR}/include)
set(split ${CMAKE_CURRENT_SOURCE_DIR}/split_ptx.py)
find_package(Python3 REQUIRED)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  cmake_path(ABSOLUTE_PATH source)
  set(ptx ${CMAKE_CURRENT_BINARY_DIR}/${name}.ptx)
  add_custom_command(OUTPUT ${ptx}
    COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${CMAKE_CXX_COMPILER} ${device_pass} -MD -MF ${ptx}.d -S ${source} -o ${ptx}
    DEPENDS ${source}
    DEPFILE ${ptx}.d
    COMMENT "Building Hopper PTX ${name}"
    VERBATIM)
  add_custom_command(OUTPUT ${ptx}.cpp
    COMMAND ${Python3_EXECUTABLE} ${split} ${ptx} ${ptx}.cpp
    DEPENDS ${split} ${ptx}
    COMMENT "Splitting Hopper PTX ${name}"
    VERBATIM)
  target_sources(rukh_linalg_hopper PRIVATE ${ptx}.cpp)
endforeach()
