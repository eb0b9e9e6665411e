"""Splits a PTX module into one module for each kernel, and writes them as C++ for loader.hpp.

    split_ptx.py MODULE.ptx OUTPUT.cpp

PTX declares a name before its use, and everything is inlined into the kernels. So a kernel's module consists of the
directives and declarations that stand before it, and the kernel itself.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

COMMENT = re.compile(r"//.*")
FUNCTION = re.compile(r"\.func\b.*")
KERNEL = re.compile(r"\.visible\s+\.entry\s+([\w$]+)")
BRACE = re.compile(r"[{}]")
# The first template argument of dialect.hpp's entry<kId, Kernel>, as the Itanium ABI mangles it.
KERNEL_ID = re.compile(r"5entryILm(\d+)E")


def end_of_body(ptx: str, start: int) -> int:
    """The position after the brace that closes the first one from `start` on."""
    depth = 0
    for brace in BRACE.finditer(ptx, start):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            return brace.end()
    raise ValueError("a kernel's body does not end")


def modules(ptx: str) -> Iterator[tuple[str, str]]:
    """Each kernel's name and module."""
    ptx = COMMENT.sub("", ptx)
    if function := FUNCTION.search(ptx):
        raise ValueError(f"a function was not inlined into its kernel: {function[0]}")
    declarations, end = "", 0
    while kernel := KERNEL.search(ptx, end):
        declarations += ptx[end : kernel.start()].lstrip()
        end = end_of_body(ptx, kernel.end())
        yield kernel[1], f"{declarations}{ptx[kernel.start() : end]}\n"


def definition(name: str, module: str) -> str:
    if not (kernel_id := KERNEL_ID.search(name)):
        raise ValueError(f"{name} is not an entry point of dialect.hpp")
    return f'template <>\nPtxModule ptx_module<{kernel_id[1]}U>() {{\n  return {{"{name}", R"ptx({module})ptx"}};\n}}\n'


def main() -> None:
    source, output = map(Path, sys.argv[1:])
    try:
        definitions = "".join(definition(name, module) for name, module in modules(source.read_text()))
    except ValueError as error:
        sys.exit(f"{source}: {error}")
    output.write_text(
        f'#include "libs/dense/gpu/hopper/loader.hpp"\n\nnamespace rukh::linalg::gpu {{\n{definitions}}}\n'
    )


if __name__ == "__main__":
    main()
