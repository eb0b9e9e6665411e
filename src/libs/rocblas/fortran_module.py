"""Writes the Fortran modules rocblas_enums and rocblas from the C headers: fortran_module.py HEADER... MAJOR OUTPUT."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path


def fortran_type(function: str, c_type: str) -> str:
    """As in ROCm's module, every pointer is a c_ptr passed by value, but for the result of get_pointer_mode."""
    if function == "rocblas_get_pointer_mode" and c_type.endswith("*"):
        return "integer(c_int)"
    if c_type.endswith("*") or c_type in ("rocblas_handle", "hipStream_t", "hipEvent_t"):
        return "type(c_ptr), value"
    kind = {"int64_t": "c_int64_t", "rocblas_stride": "c_int64_t", "size_t": "c_size_t"}.get(c_type, "c_int")
    return f"integer({kind}), value"


def of_release(headers: str, major: int) -> str:
    """Without what the headers keep for rocBLAS's other major versions."""

    def choose(part: re.Match[str]) -> str:
        return part[3] if (major < int(part[2])) == (part[1] == "<") else ""

    return re.sub(r"#if ROCBLAS_VERSION_MAJOR (<|>=) (\d+)\n(.*?)#endif\n", choose, headers, flags=re.DOTALL)


def modules(headers: str) -> Iterator[str]:
    yield "! rocBLAS for Fortran, generated from its C headers.\nmodule rocblas_enums\n  use iso_c_binding"
    for body in re.findall(r"typedef enum \w+ \{(.*?)\}", headers, re.DOTALL):
        yield "  enum, bind(c)"
        yield from (f"    enumerator :: {enumerator.strip()}" for enumerator in body.split(","))
        yield "  end enum"
    yield "end module rocblas_enums\n\nmodule rocblas\n  use iso_c_binding\n  use rocblas_enums\n  interface"
    for function, text in re.findall(r"ROCBLAS_EXPORT rocblas_\w+ (\w+)\((.*?)\);", headers, re.DOTALL):
        parameters = [declaration.strip().rsplit(None, 1) for declaration in text.split(",")]
        names = ", &\n        ".join(name for _, name in parameters)
        yield f"    integer(c_int) function {function}({names}) &\n        bind(c, name='{function}')\n      import"
        yield from (f"      {fortran_type(function, c_type)} :: {name}" for c_type, name in parameters)
        yield "    end function"
    yield "  end interface\nend module rocblas\n"


if __name__ == "__main__":
    *inputs, major, output = map(Path, sys.argv[1:])
    output.parent.mkdir(parents=True, exist_ok=True)
    headers = of_release("".join(path.read_text() for path in inputs), int(major.name))
    output.write_text("\n".join(modules(headers)))
