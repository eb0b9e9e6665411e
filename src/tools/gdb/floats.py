"""Makes gdb print HIP's 16-bit and 8-bit floating types as numbers."""

import math
import re
from dataclasses import dataclass

import gdb


@dataclass(frozen=True)
class Format:
    exponent_bits: int
    fraction_bits: int
    has_infinity: bool = True
    fnuz: bool = False  # the bias is one more, and the only NaN takes the place of -0

    def decode(self, code: int) -> float:
        top_exponent, top_fraction = (1 << self.exponent_bits) - 1, (1 << self.fraction_bits) - 1
        negative = code >> (self.exponent_bits + self.fraction_bits) != 0
        exponent, fraction = code >> self.fraction_bits & top_exponent, code & top_fraction
        bias = top_exponent // 2 + self.fnuz
        significand = fraction + (top_fraction + 1 if exponent else 0)
        size = math.ldexp(significand, max(exponent, 1) - bias - self.fraction_bits)
        if self.fnuz:
            size = math.nan if negative and size == 0 else size
        elif exponent == top_exponent and (self.has_infinity or fraction == top_fraction):
            size = math.nan if fraction else math.inf
        return -size if negative else size


FORMATS = {
    r"__half2?(_raw)?": Format(5, 10),
    r"(__hip|hip|rocblas)_bfloat162?(_raw)?": Format(8, 7),
    r"__hip_fp8(x[24])?_e4m3": Format(4, 3, has_infinity=False),
    r"__hip_fp8(x[24])?_e5m2": Format(5, 2),
    r"__hip_fp8(x[24])?_e4m3_fnuz": Format(4, 3, fnuz=True),
    r"__hip_fp8(x[24])?_e5m2_fnuz": Format(5, 2, fnuz=True),
}


@dataclass
class Printer:
    value: gdb.Value
    format: Format

    def to_string(self) -> str:
        bits = 1 + self.format.exponent_bits + self.format.fraction_bits
        size = 8 * self.value.type.sizeof
        whole = int(self.value.cast(gdb.selected_inferior().architecture().integer_type(size, False)))
        numbers = [f"{self.format.decode((whole >> shift) % (1 << bits)):g}" for shift in range(0, size, bits)]
        return numbers[0] if len(numbers) == 1 else "{" + ", ".join(numbers) + "}"


def find_printer(value: gdb.Value) -> Printer | None:
    name = value.type.strip_typedefs().tag or value.type.name or ""
    if value.type.sizeof not in (1, 2, 4):  # it is only declared
        return None
    return next((Printer(value, form) for names, form in FORMATS.items() if re.fullmatch(names, name)), None)


gdb.pretty_printers.append(find_printer)
