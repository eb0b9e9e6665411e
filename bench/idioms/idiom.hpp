// A case of the idiom suite: a kernel, and a plain loop that does the same.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace rukh::bench {

/// Numbers that neither compiler knows.
struct Sizes {
  int width, height, count;  ///< count = width * height
  int one = 1;
};

/// Two inputs and an output, of `count` items each. All start as small whole numbers, so that sums are exact.
struct Arrays {
  const void *a, *b;
  void* out;
};

struct Idiom {
  using Run = std::function<void(Arrays, Sizes)>;

  std::string name;
  std::size_t item_bytes;
  void (*fill)(void* array, std::size_t bytes, unsigned seed);
  Run launch, loop;
  float tolerance = 0;  ///< relative, for an output of floats; with none the bits must be the same

  Idiom within(float error) const { return {name, item_bytes, fill, launch, loop, error}; }
};

/// A file adds its idioms to the suite by defining one of these.
struct Idioms {
  Idioms(std::initializer_list<Idiom> more) { all().insert(all().end(), more); }
  static std::vector<Idiom>& all();
};

}  // namespace rukh::bench
