rukh_kernel_benchmark(bench_kernels_scalar --rukh-devices=cpu --rukh-lanes)
rukh_kernel_benchmark(bench_kernels_checked --rukh-devices=cpu --rukh-check -g)

rukh_benchmark(bench_checker main.cpp)
target_link_libraries(bench_checker PRIVATE kernel_suite)
add_dependencies(bench_checker bench_kernels bench_kernels_scalar bench_kernels_checked)
