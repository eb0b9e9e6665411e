# The steps on the CPU. Whether a file fuses multiplications with additions decides the bits of its results.
find_path(RUKH_HIGHWAY_INCLUDE hwy/highway.h REQUIRED)

set(unfused abreast.cpp gemm.cpp getrf.cpp kernels.cpp level1.cpp narrow.cpp scratch.cpp swap.cpp symmetric.cpp trsm.cpp
            widen.cpp)
add_library(rukh_linalg_cpu STATIC ${unfused} blas_steps.cpp forms.cpp lanes.cpp lapack_steps.cpp level2.cpp team.cpp)
target_sources(rukh_linalg_cpu PRIVATE cholesky.cpp copy_matrix.cpp mix.cpp reflectors.cpp team_products.cpp)
target_sources(rukh_linalg_cpu PRIVATE inverse.cpp ldl.cpp qr.cpp reflect_across.cpp root_free.cpp tridiagonal.cpp)
target_sources(rukh_linalg_cpu PRIVATE tiny_getrs.cpp tiny_steps.cpp)
set_source_files_properties(tiny_getrs.cpp tiny_steps.cpp PROPERTIES COMPILE_OPTIONS "-fno-vectorize;-fno-unroll-loops")
set_source_files_properties(${unfused} PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
set_source_files_properties(blas_steps.cpp PROPERTIES COMPILE_OPTIONS "-ffp-contract=fast;-mtune=generic")
# Tuning for x86-64-v2 would split the unaligned 32-byte loads of the higher levels.
target_compile_options(rukh_linalg_cpu PRIVATE -fno-math-errno -mtune=generic)

# simd/ and lanes/ are built once for each instruction set. Highway gives their functions a target attribute and a
# namespace of their own, so no wider instruction can leak into an inline function that other files share.
set_source_files_properties(simd/table.cpp simd/abreast_table.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
# Without a frame pointer, spilled vectors are not aligned, and one that crosses a page takes dozens of cycles.
set_source_files_properties(simd/vector_table.cpp PROPERTIES COMPILE_OPTIONS "-ffp-contract=off;-fno-omit-frame-pointer")
set_source_files_properties(lanes/table.cpp PROPERTIES COMPILE_OPTIONS "-ffp-contract=fast;-fno-math-errno")
foreach(isa SSE4 AVX2 AVX3)
  add_library(rukh_linalg_${isa} OBJECT simd/table.cpp simd/vector_table.cpp simd/abreast_table.cpp lanes/table.cpp)
  target_include_directories(rukh_linalg_${isa} SYSTEM PRIVATE ${RUKH_HIGHWAY_INCLUDE})
  target_compile_definitions(rukh_linalg_${isa} PRIVATE
    HWY_BASELINE_TARGETS=HWY_${isa} HWY_COMPILE_ONLY_STATIC HWY_DISABLE_PCLMUL_AES)
  # Tuning for x86-64-v2 would split unaligned 32-byte loads. Loops are unrolled by hand, where it pays.
  target_compile_options(rukh_linalg_${isa} PRIVATE -mtune=generic -fno-unroll-loops -fno-vectorize -fno-slp-vectorize)
  target_sources(rukh_linalg_cpu PRIVATE $<TARGET_OBJECTS:rukh_linalg_${isa}>)
endforeach()
