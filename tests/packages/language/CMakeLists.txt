# A project that has HIP as one of its languages.
cmake_minimum_required(VERSION 3.21)
project(Language LANGUAGES C HIP)

find_package(rocsolver REQUIRED)

add_executable(solve ../consumer/solve.c)
target_link_libraries(solve PRIVATE roc::rocsolver)

add_executable(wave_size ../consumer/wave_size.hip)
set_target_properties(wave_size PROPERTIES HIP_ARCHITECTURES "gfx803;gfx90a:xnack-")
