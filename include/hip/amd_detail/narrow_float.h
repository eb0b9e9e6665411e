/* What the 16-bit and 8-bit floating types are built on. */
#ifndef HIP_AMD_DETAIL_NARROW_FLOAT_H
#define HIP_AMD_DETAIL_NARROW_FLOAT_H

#include <hip/amd_detail/host_defines.h>
#include <hip/amd_detail/rounding.h>
#include <hip/api/vector_types.h>

#if defined(__clang__) && defined(__HIP__)
#include <hip/amd_detail/atomics.h>
#include <hip/amd_detail/wave.h>
#endif

namespace __hip {

/* It asks nothing about a class, for which the program may yet specialise std::is_arithmetic. */
template <class T>
using if_number = typename __RUKH_STD::enable_if<
    __RUKH_STD::is_arithmetic<typename __RUKH_STD::enable_if<!__is_class(T), T>::type>::value>::type;

/* Each type specialises this and overloads `widen`. They work even where implicit conversions are switched off. */
template <class Narrow>
__HIP_FN Narrow narrow(float x);

}  // namespace __hip

#endif
