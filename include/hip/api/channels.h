// hipCreateChannelDesc: the description of an array's element, from its channels or from a C++ type.
#pragma once

#include <hip/api/memory_types.h>
#include <hip/api/vector_types.h>

#ifndef __HIPCC_RTC__
#include <hip/api/base.h>

__RUKH_BEGIN_API

hipChannelFormatDesc hipCreateChannelDesc(int x, int y, int z, int w, hipChannelFormatKind kind);

__RUKH_END_API
#endif

#ifdef __cplusplus

namespace __rukh {

/// The channels of T. Types that an array cannot hold have none.
template <class T>
struct Channels {
  static constexpr int count = 0;
  static constexpr int bits = 0;
  static constexpr hipChannelFormatKind kind = hipChannelFormatKindNone;
};

template <class Scalar, int Count>
struct ChannelsOf {
  static constexpr int count = Count;
  static constexpr int bits = 8 * sizeof(Scalar);
  static constexpr hipChannelFormatKind kind = Scalar(0.5) != Scalar(0) ? hipChannelFormatKindFloat
                                               : Scalar(-1) < Scalar(0) ? hipChannelFormatKindSigned
                                                                        : hipChannelFormatKindUnsigned;
};

#define __RUKH_CHANNELS(Scalar, vector)                  \
  template <>                                            \
  struct Channels<Scalar> : ChannelsOf<Scalar, 1> {};    \
  template <>                                            \
  struct Channels<vector##1> : ChannelsOf<Scalar, 1> {}; \
  template <>                                            \
  struct Channels<vector##2> : ChannelsOf<Scalar, 2> {}; \
  template <>                                            \
  struct Channels<vector##3> : ChannelsOf<Scalar, 3> {}; \
  template <>                                            \
  struct Channels<vector##4> : ChannelsOf<Scalar, 4> {};
__RUKH_CHANNELS(signed char, char)
__RUKH_CHANNELS(unsigned char, uchar)
__RUKH_CHANNELS(short, short)
__RUKH_CHANNELS(unsigned short, ushort)
__RUKH_CHANNELS(int, int)
__RUKH_CHANNELS(unsigned int, uint)
__RUKH_CHANNELS(float, float)
#undef __RUKH_CHANNELS

template <>
struct Channels<char> : ChannelsOf<signed char, 1> {};

}  // namespace __rukh

template <class T>
inline hipChannelFormatDesc hipCreateChannelDesc() {
  using __channels = __rukh::Channels<T>;
  return {__channels::bits, __channels::count > 1 ? __channels::bits : 0, __channels::count > 2 ? __channels::bits : 0,
          __channels::count > 3 ? __channels::bits : 0, __channels::kind};
}

inline hipChannelFormatDesc hipCreateChannelDescHalf() { return {16, 0, 0, 0, hipChannelFormatKindFloat}; }
inline hipChannelFormatDesc hipCreateChannelDescHalf1() { return hipCreateChannelDescHalf(); }
inline hipChannelFormatDesc hipCreateChannelDescHalf2() { return {16, 16, 0, 0, hipChannelFormatKindFloat}; }
inline hipChannelFormatDesc hipCreateChannelDescHalf4() { return {16, 16, 16, 16, hipChannelFormatKindFloat}; }

#endif
