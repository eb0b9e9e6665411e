// What the program that probe.py writes is made of.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdio>
#include <type_traits>

inline bool failed = false;

inline void expect(bool holds, const char* file, int line, const char* subject, long long value, long long wanted) {
  if (!holds) std::printf("%s:%d: %s is %lld, not %lld\n", file, line, subject, value, wanted);
  failed |= !holds;
}

#define EXPECT(value, relation, wanted) expect((value)relation(wanted), __FILE__, __LINE__, #value, value, wanted)
#define EXPECT_SAME(type, ...) EXPECT((std::is_same_v<type, __VA_ARGS__>), ==, true)

/// The bits of a 32-bit structure in which one bit-field is all ones.
#define BITS(type, field)                  \
  [] {                                     \
    type value{};                          \
    --value.field;                         \
    return std::bit_cast<unsigned>(value); \
  }()

/// Takes the overload of this exact type, and makes the program depend on its symbol.
template <class Signature>
void use(Signature* function) {
  asm volatile("" : : "r"(function));
}
