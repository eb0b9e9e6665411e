# The CPU's primitives. simd/ is built once per instruction set. Highway gives its functions a target attribute and a
# namespace of their own, so no wider instruction can leak into an inline function that other files share.
find_path(RUKH_HIGHWAY_INCLUDE hwy/highway.h REQUIRED)

add_library(rukh_linalg_cpu STATIC axpy.cpp copy.cpp gemm.cpp getrf.cpp kernels.cpp narrow.cpp parallel.cpp scratch.cpp
            swap.cpp trsm.cpp)
target_compile_options(rukh_linalg_cpu PRIVATE -ffp-contract=off)

foreach(isa SSE4 AVX2 AVX3)
  add_library(rukh_linalg_${isa} OBJECT simd/table.cpp)
  target_include_directories(rukh_linalg_${isa} SYSTEM PRIVATE ${RUKH_HIGHWAY_INCLUDE})
  target_compile_definitions(rukh_linalg_${isa} PRIVATE
    HWY_BASELINE_TARGETS=HWY_${isa} HWY_COMPILE_ONLY_STATIC HWY_DISABLE_PCLMUL_AES)
  # Tuning for x86-64-v2 would split unaligned 32-byte loads. Loops are unrolled by hand, where it pays.
  target_compile_options(rukh_linalg_${isa} PRIVATE
    -mtune=generic -ffp-contract=off -fno-unroll-loops -fno-vectorize -fno-slp-vectorize)
  target_sources(rukh_linalg_cpu PRIVATE $<TARGET_OBJECTS:rukh_linalg_${isa}>)
endforeach()
