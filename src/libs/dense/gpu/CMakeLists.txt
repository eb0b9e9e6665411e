# The steps on a GPU. portable/ is HIP for any GPU, and hopper/ lays its own kernels for gemm, trsm and LU over those.
add_subdirectory(hopper)
add_library(rukh_linalg_gpu_host OBJECT forms.cpp on_chip.cpp schedule.cpp triangles.cpp unpivoted.cpp
            portable/teams.cpp)
set(host $<TARGET_OBJECTS:rukh_linalg_gpu_host> $<TARGET_OBJECTS:rukh_linalg_hopper>)

set(tiered portable/copy.hip portable/gemm_fma.hip portable/sweep.hip portable/lu_small.hip portable/lu_panel.hip)
set(tiered_lapack portable/on_chip.hip portable/unpivoted.hip)
set(blas portable/level2.hip portable/matrix_steps.hip portable/move_steps.hip portable/sum_steps.hip
         portable/vector_steps.hip)

# rukh_by_precision(<target> SOURCES <file>... REAL_SOURCES <file>... FLAGS <flag>...): an object for each precision.
function(rukh_by_precision target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;REAL_SOURCES;FLAGS")
  foreach(precision float double Complex<float> Complex<double>)
    set(sources ${arg_SOURCES})
    if(NOT precision MATCHES Complex)
      list(APPEND sources ${arg_REAL_SOURCES})
    endif()
    rukh_hip_sources(${target} SOURCES ${sources} VARIANT ${precision} FLAGS ${arg_FLAGS} -DRUKH_PRECISION=${precision})
  endforeach()
endfunction()
set(lapack SOURCES portable/auxiliary_steps.hip portable/factor_steps.hip portable/spectral_steps.hip
           REAL_SOURCES portable/condensed_steps.hip)

add_library(rukh_linalg_nvidia STATIC ${host})
set(flags --rukh-library --rukh-devices=nvidia)
rukh_hip_sources(rukh_linalg_nvidia SOURCES ${tiered} FLAGS ${flags})
rukh_hip_sources(rukh_linalg_nvidia SOURCES ${blas} ${tiered_lapack} FLAGS ${flags} -O2)
rukh_by_precision(rukh_linalg_nvidia ${lapack} FLAGS ${flags} -O2)

# For tests on a machine without a GPU: the portable kernels on the CPU device. LAPACK's are scalar code, which compiles
# three times as fast as vector code, and does not hide a missing barrier.
add_library(rukh_linalg_nvidia_on_cpu STATIC EXCLUDE_FROM_ALL ${host})
set(flags --rukh-library --rukh-devices=cpu)
rukh_hip_sources(rukh_linalg_nvidia_on_cpu SOURCES ${tiered} FLAGS ${flags} -O1 ${RUKH_GPU_PATH_FLAGS})
rukh_hip_sources(rukh_linalg_nvidia_on_cpu SOURCES ${tiered_lapack}
  FLAGS ${flags} -O1 --rukh-lanes ${RUKH_GPU_PATH_FLAGS})
rukh_hip_sources(rukh_linalg_nvidia_on_cpu SOURCES ${blas} FLAGS ${flags} -O2 ${RUKH_GPU_PATH_FLAGS})
rukh_by_precision(rukh_linalg_nvidia_on_cpu ${lapack} FLAGS ${flags} -O1 --rukh-lanes ${RUKH_GPU_PATH_FLAGS})
