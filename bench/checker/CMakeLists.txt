# The kernel benchmark, built as lanes and with the checker.
function(kernel_bench_variant name)
  rukh_benchmark(kernel_bench_${name})
  rukh_hip_sources(kernel_bench_${name} SOURCES ../kernels/kernels.hip FLAGS -O3 --rukh-devices=cpu ${ARGN})
  target_link_libraries(kernel_bench_${name} PRIVATE kernel_bench_host)
endfunction()

kernel_bench_variant(lanes --rukh-lanes)
kernel_bench_variant(checked --rukh-check -g)
add_dependencies(bench_checker kernel_bench)
