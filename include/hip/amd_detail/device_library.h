/* The functions of AMD's device libraries that ROCm's headers declare, and that programs therefore call unannounced. */
#ifndef HIP_AMD_DETAIL_DEVICE_LIBRARY_H
#define HIP_AMD_DETAIL_DEVICE_LIBRARY_H

#include <hip/api/qualifiers.h>
#include <hip/api/standard_types.h>

namespace __hip {
template <class T, int Length>
using Native __attribute__((ext_vector_type(Length))) = T;
}

#define __HIP_PURE __device__ __attribute__((const))

extern "C" {

__device__ bool __ockl_wfany_i32(int);
__device__ bool __ockl_wfall_i32(int);
__device__ unsigned __ockl_activelane_u32();

/* Each is a barrier that also reduces one value from every thread of the block. */
__device__ int __ockl_wgred_add_i32(int);
__device__ int __ockl_wgred_and_i32(int);
__device__ int __ockl_wgred_or_i32(int);

__HIP_PURE int __ockl_grid_is_valid();
__device__ void __ockl_grid_sync();
__HIP_PURE int __ockl_multi_grid_is_valid();
__HIP_PURE unsigned __ockl_multi_grid_num_grids();
__HIP_PURE unsigned __ockl_multi_grid_grid_rank();
__HIP_PURE unsigned __ockl_multi_grid_size();
__HIP_PURE unsigned __ockl_multi_grid_thread_rank();
__device__ void __ockl_multi_grid_sync();

__device__ void __ockl_atomic_add_noret_f32(float*, float);
__device__ __rukh_uint64 __ockl_steadyctr_u64();

__HIP_PURE int __ockl_mul24_i32(int, int);
__HIP_PURE unsigned __ockl_mul24_u32(unsigned, unsigned);
__HIP_PURE int __ockl_mul_hi_i32(int, int);
__HIP_PURE unsigned __ockl_mul_hi_u32(unsigned, unsigned);
__HIP_PURE unsigned __ockl_sadd_u32(unsigned, unsigned, unsigned);
__HIP_PURE unsigned char __ockl_clz_u8(unsigned char);
__HIP_PURE unsigned short __ockl_clz_u16(unsigned short);
__HIP_PURE unsigned __ockl_clz_u32(unsigned);
__HIP_PURE __rukh_uint64 __ockl_clz_u64(__rukh_uint64);

__HIP_PURE int __ockl_sdot2(__hip::Native<short, 2>, __hip::Native<short, 2>, int, bool);
__HIP_PURE int __ockl_sdot4(__hip::Native<char, 4>, __hip::Native<char, 4>, int, bool);
__HIP_PURE int __ockl_sdot8(int, int, int, bool);
__HIP_PURE unsigned __ockl_udot2(__hip::Native<unsigned short, 2>, __hip::Native<unsigned short, 2>, unsigned, bool);
__HIP_PURE unsigned __ockl_udot4(__hip::Native<unsigned char, 4>, __hip::Native<unsigned char, 4>, unsigned, bool);
__HIP_PURE unsigned __ockl_udot8(unsigned, unsigned, unsigned, bool);

#define __HIP_DIRECTED(name, To, From)      \
  __HIP_PURE To __ocml_cvtrtn_##name(From); \
  __HIP_PURE To __ocml_cvtrtp_##name(From); \
  __HIP_PURE To __ocml_cvtrtz_##name(From);
__HIP_DIRECTED(f16_f32, _Float16, float)
__HIP_DIRECTED(f32_f64, float, double)
__HIP_DIRECTED(f32_s32, float, int)
__HIP_DIRECTED(f32_u32, float, unsigned)
__HIP_DIRECTED(f32_s64, float, __rukh_int64)
__HIP_DIRECTED(f32_u64, float, __rukh_uint64)
__HIP_DIRECTED(f64_s64, double, __rukh_int64)
__HIP_DIRECTED(f64_u64, double, __rukh_uint64)
#undef __HIP_DIRECTED
}

#undef __HIP_PURE

#endif
