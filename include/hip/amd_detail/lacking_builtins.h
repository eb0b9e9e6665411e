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

/* AMD's compiler has no instruction for these. */
__HIP_LACKS(log_clampf)
__HIP_LACKS(trig_preopf)
#if !defined(__GFX9__) || defined(__gfx942__) || defined(__gfx950__) || defined(__gfx9_4_generic__)
__HIP_LACKS(buffer_wbinvl1)
__HIP_LACKS(buffer_wbinvl1_vol)
#endif
#ifndef __GFX9__
__HIP_LACKS(s_dcache_inv_vol)
__HIP_LACKS(s_dcache_wb)
#endif

#undef __HIP_LACKS_IMAGES
#undef __HIP_LACKS_SHAPES
#undef __HIP_LACKS
#undef __HIP_PRAGMA

#endif
