/* hipcc includes this in the device's pass over every HIP file. It makes __has_builtin deny the builtins that Clang
   would admit to, but that hipcc refuses. */
#if defined(__HIP_DEVICE_COMPILE__) && !defined(HIP_AMD_DETAIL_LACKING_BUILTINS_H)
#define HIP_AMD_DETAIL_LACKING_BUILTINS_H

/* Naming a builtin declares it, so code that no kernel reaches can still call it. */
#define __HIP_PRAGMA(text) _Pragma(#text)
#define __HIP_LACKS(name)          \
  namespace __hip_lacking {        \
  using ::__builtin_amdgcn_##name; \
  }                                \
  __HIP_PRAGMA(rukh_deny_builtins __builtin_amdgcn_##name)

/* The hardware's registers, messages and launch packets, and its layout of shared memory. */
__HIP_LACKS(s_getreg)
__HIP_LACKS(s_setreg)
__HIP_LACKS(s_getpc)
__HIP_LACKS(get_fpenv)
__HIP_LACKS(set_fpenv)
__HIP_LACKS(s_sendmsg)
__HIP_LACKS(s_sendmsghalt)
__HIP_LACKS(s_sendmsg_rtn)
__HIP_LACKS(s_sendmsg_rtnl)
__HIP_LACKS(dispatch_ptr)
__HIP_LACKS(implicitarg_ptr)
__HIP_LACKS(kernarg_segment_ptr)
__HIP_LACKS(queue_ptr)
__HIP_LACKS(groupstaticsize)

/* Barriers other than the block's. */
__HIP_LACKS(ds_gws_barrier)
__HIP_LACKS(ds_gws_init)
__HIP_LACKS(ds_gws_sema_br)
__HIP_LACKS(ds_gws_sema_p)
__HIP_LACKS(ds_gws_sema_release_all)
__HIP_LACKS(ds_gws_sema_v)
__HIP_LACKS(s_barrier_init)
__HIP_LACKS(s_barrier_join)
__HIP_LACKS(s_barrier_leave)
__HIP_LACKS(s_barrier_signal_var)
__HIP_LACKS(s_get_barrier_state)
__HIP_LACKS(s_get_named_barrier_state)

/* Graphics. */
__HIP_LACKS(interp_mov)
__HIP_LACKS(interp_p1)
__HIP_LACKS(interp_p1_f16)
__HIP_LACKS(interp_p2)
__HIP_LACKS(interp_p2_f16)
__HIP_LACKS(s_wait_event_export_ready)
__HIP_LACKS(ds_bvh_stack_rtn)
__HIP_LACKS(ds_bvh_stack_push4_pop1_rtn)
__HIP_LACKS(ds_bvh_stack_push8_pop1_rtn)
__HIP_LACKS(ds_bvh_stack_push8_pop2_rtn)
__HIP_LACKS(image_bvh_intersect_ray)
__HIP_LACKS(image_bvh_intersect_ray_h)
__HIP_LACKS(image_bvh_intersect_ray_l)
__HIP_LACKS(image_bvh_intersect_ray_lh)
__HIP_LACKS(image_bvh8_intersect_ray)
__HIP_LACKS(image_bvh_dual_intersect_ray)
#define __HIP_LACKS_SHAPES(name, type) \
  __HIP_LACKS(name##_1d_##type)        \
  __HIP_LACKS(name##_1darray_##type)   \
  __HIP_LACKS(name##_2d_##type)        \
  __HIP_LACKS(name##_2darray_##type)   \
  __HIP_LACKS(name##_3d_##type)        \
  __HIP_LACKS(name##_cube_##type)
#define __HIP_LACKS_IMAGES(name, coordinate)   \
  __HIP_LACKS_SHAPES(name, v4f16_##coordinate) \
  __HIP_LACKS_SHAPES(name, v4f32_##coordinate) \
  __HIP_LACKS(name##_2d_f32_##coordinate)      \
  __HIP_LACKS(name##_2darray_f32_##coordinate)
__HIP_LACKS_IMAGES(image_load, i32)
__HIP_LACKS_IMAGES(image_load_mip, i32)
__HIP_LACKS_IMAGES(image_store, i32)
__HIP_LACKS_IMAGES(image_store_mip, i32)
__HIP_LACKS_IMAGES(image_sample, f32)

/* AMD's back end has no instruction for these, on any GPU or on this one. */
__HIP_LACKS(log_clampf)
__HIP_LACKS(trig_preopf)
__HIP_LACKS(fdot2c_f32_bf16)
#ifndef __GFX9__
__HIP_LACKS(s_dcache_inv_vol)
__HIP_LACKS(s_dcache_wb)
#endif
#if !defined(__GFX9__) || defined(__gfx942__) || defined(__gfx950__) || defined(__gfx9_4_generic__)
__HIP_LACKS(buffer_wbinvl1)
__HIP_LACKS(buffer_wbinvl1_vol)
__HIP_LACKS(mfma_f32_4x4x2bf16)
__HIP_LACKS(mfma_f32_16x16x2bf16)
__HIP_LACKS(mfma_f32_16x16x8bf16)
__HIP_LACKS(mfma_f32_32x32x2bf16)
__HIP_LACKS(mfma_f32_32x32x4bf16)
__HIP_LACKS(mfma_i32_16x16x16i8)
__HIP_LACKS(mfma_i32_32x32x8i8)
#endif
#ifndef __gfx942__
__HIP_LACKS(mfma_f32_16x16x8_xf32)
__HIP_LACKS(mfma_f32_32x32x4_xf32)
#endif
#if defined(__gfx908__) || defined(__gfx90a__)
__HIP_LACKS(mfma_i32_16x16x32_i8)
__HIP_LACKS(mfma_i32_32x32x16_i8)
__HIP_LACKS(smfmac_f32_16x16x32_bf16)
__HIP_LACKS(smfmac_f32_16x16x32_f16)
__HIP_LACKS(smfmac_f32_32x32x16_bf16)
__HIP_LACKS(smfmac_f32_32x32x16_f16)
__HIP_LACKS(smfmac_i32_16x16x64_i8)
__HIP_LACKS(smfmac_i32_32x32x32_i8)
#endif
#ifdef __gfx908__
__HIP_LACKS(mfma_f32_4x4x4bf16_1k)
__HIP_LACKS(mfma_f32_16x16x4bf16_1k)
__HIP_LACKS(mfma_f32_16x16x16bf16_1k)
__HIP_LACKS(mfma_f32_32x32x4bf16_1k)
__HIP_LACKS(mfma_f32_32x32x8bf16_1k)
__HIP_LACKS(mfma_f64_4x4x4f64)
__HIP_LACKS(mfma_f64_16x16x4f64)
#endif
#ifdef __GFX12__
#define __HIP_LACKS_WMMA(name) __HIP_LACKS(wmma_##name##_w32) __HIP_LACKS(wmma_##name##_w64)
__HIP_LACKS_WMMA(bf16_16x16x16_bf16)
__HIP_LACKS_WMMA(bf16_16x16x16_bf16_tied)
__HIP_LACKS_WMMA(f16_16x16x16_f16)
__HIP_LACKS_WMMA(f16_16x16x16_f16_tied)
__HIP_LACKS_WMMA(f32_16x16x16_bf16)
__HIP_LACKS_WMMA(f32_16x16x16_f16)
__HIP_LACKS_WMMA(i32_16x16x16_iu4)
__HIP_LACKS_WMMA(i32_16x16x16_iu8)
#undef __HIP_LACKS_WMMA
#endif

#undef __HIP_LACKS_IMAGES
#undef __HIP_LACKS_SHAPES
#undef __HIP_LACKS
#undef __HIP_PRAGMA

#endif
