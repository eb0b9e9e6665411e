// Texture references. A reference exists on the host, where the program sets it, and as a variable of its kernels.
// Binding makes a texture object from the settings as they then are, and copies the host's reference to the device.
#pragma once

#include <array>
#include <span>

#include "runtime/core/texture.hpp"

namespace rukh::runtime::texture_reference {

/// Programs leave `bytes` at its default, UINT_MAX, to mean all that there is.
void bind_linear(size_t* offset, const textureReference* reference, const void* start,
                 const hipChannelFormatDesc& format, size_t bytes);
void bind_pitched(size_t* offset, const textureReference* reference, const void* start,
                  const hipChannelFormatDesc& format, size_t width, size_t height, size_t pitch);

/// To an array or a mipmap, which is read in this format.
void bind_as(const textureReference* reference, const hipResourceDesc& resource, const hipChannelFormatDesc& format);

/// The same, but the reference takes the array's format.
void bind_whole(textureReference* reference, const hipResourceDesc& resource, const Array& array, unsigned flags);

void unbind(const textureReference* reference);

// A textureReference has no room for its border's colour.
std::array<float, 4> border_of(const textureReference* reference);
void set_border(const textureReference* reference, std::span<const float, 4> color);

/// The host's side of a module's reference. It lasts until the module is unloaded.
textureReference* of_module(hipModule_t module, const char* name);

}  // namespace rukh::runtime::texture_reference
