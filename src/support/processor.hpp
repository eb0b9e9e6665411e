// Which instructions this processor has. __builtin_cpu_supports denies them all if it does not know the processor's
// maker, as it does not know Hygon.
#pragma once

#include <cpuid.h>

#include <cstdint>

namespace rukh {

struct Processor {
  // Words from cpuid, named for their leaves, and the registers that the operating system saves.
  std::uint32_t ecx_1 = 0;
  std::uint32_t ebx_7 = 0;
  std::uint32_t ecx_7 = 0;
  std::uint32_t eax_7_1 = 0;
  std::uint32_t ecx_80000001 = 0;
  std::uint32_t saved_state = 0;

  /// The N of x86-64-vN. Rukh itself needs 2.
  [[nodiscard]] int level() const {
    const auto has = [](std::uint32_t word, std::uint32_t bits) { return (word & bits) == bits; };
    const bool v3 = has(ecx_1, bit_AVX | bit_F16C | bit_FMA | bit_MOVBE) && has(ebx_7, bit_AVX2 | bit_BMI | bit_BMI2) &&
                    has(ecx_80000001, bit_LZCNT) && has(saved_state, 0x06);
    const bool v4 =
        has(ebx_7, bit_AVX512F | bit_AVX512BW | bit_AVX512CD | bit_AVX512DQ | bit_AVX512VL) && has(saved_state, 0xe0);
    return !v3 ? 2 : v4 ? 4 : 3;
  }

  [[nodiscard]] bool has_avx512_vnni() const { return level() == 4 && ecx_7 & bit_AVX512VNNI; }
  [[nodiscard]] bool has_avx512_bf16() const { return level() == 4 && eax_7_1 & bit_AVX512BF16; }
};

inline const Processor& processor() {
  static const Processor kProcessor = [] {
    Processor found;
    unsigned other = 0;
    unsigned last_subleaf = 0;
    __get_cpuid(1, &other, &other, &found.ecx_1, &other);
    __get_cpuid_count(7, 0, &last_subleaf, &found.ebx_7, &found.ecx_7, &other);
    if (last_subleaf >= 1) __get_cpuid_count(7, 1, &found.eax_7_1, &other, &other, &other);
    __get_cpuid(0x80000001, &other, &other, &found.ecx_80000001, &other);
    if (found.ecx_1 & bit_OSXSAVE) asm volatile("xgetbv" : "=a"(found.saved_state), "=d"(other) : "c"(0));
    return found;
  }();
  return kProcessor;
}

}  // namespace rukh
