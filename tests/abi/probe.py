"""Compares one library of a prefix with the tables of ROCm's interface, by building a program that uses all of it.

The compiler finds names and prototypes that are missing, and the linker functions that are not exported. The linked
program shows the soname and the symbol versions that users' programs will ask for. When it runs, it compares values
and layouts. Each complaint names a line of the tables.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from interface import Constant, Function, Interface, Line, Member, Type

HERE = Path(__file__).resolve().parent


def at(line: Line, code: str) -> str:
    return f'#line {line.number} "{line.file}"\n{code}'


def function_checks(name: str, function: Function) -> Iterator[str]:
    if function.declared:
        yield at(function.line, f"use<{function.result}({function.parameters})>(&{name});")
    else:
        yield at(function.line, f'void hidden_{name}() asm("{name}"); use(&hidden_{name});')


def constant_checks(name: str, constant: Constant) -> Iterator[str]:
    value = f"(long long)({name})"
    yield at(constant.line, f"EXPECT({value}, {'>=' if constant.may_grow else '=='}, {constant.value});")
    if constant.enum:
        yield at(constant.line, f"EXPECT_SAME(decltype({name}), {constant.enum});")


def meaning_check(subject: str, meaning: str) -> str:
    if meaning in ("struct", "union"):
        return f"EXPECT(std::is_{'class' if meaning == 'struct' else 'union'}_v<{subject}>, ==, true);"
    return f"EXPECT_SAME({subject}, {meaning});"


def size_check(subject: str, size: int, alignment: int) -> str:
    return f"EXPECT(sizeof({subject}), ==, {size}); EXPECT(alignof({subject}), ==, {alignment});"


def member_checks(owner: str, member: Member) -> Iterator[str]:
    subject = f"decltype({owner}{{}}.{member.name})"
    if unnamed := re.fullmatch(r"(struct|union) (\d+)/(\d+)", member.type):
        yield at(member.line, meaning_check(subject, unnamed[1]) + size_check(subject, *map(int, unnamed.group(2, 3))))
    else:
        yield at(member.line, meaning_check(subject, member.type))
    if member.start.startswith("bit"):
        bit = int(member.start.removeprefix("bit")) + member.place
        yield at(member.line, f"EXPECT(BITS({owner}, {member.name}), ==, 1U << {bit});")
    else:
        offset = f"{member.start} + {member.place} * sizeof({subject})"
        yield at(member.line, f"EXPECT(offsetof({owner}, {member.name}), ==, {offset});")


def type_checks(name: str, layout: Type) -> Iterator[str]:
    yield at(layout.line, meaning_check(name, layout.meaning) + size_check(name, layout.size, layout.alignment))
    for member in layout.members:
        yield from member_checks(name, member)


def program(interface: Interface) -> Iterator[str]:
    yield from (f"#include <{header}>" for header in [*interface.headers, HERE / "probe.hpp"])
    yield from (at(line, f"enum {{ {name} }};") for name, line in interface.undeclared.items())
    yield "int main() {"
    for name, function in interface.functions.items():
        yield from function_checks(name, function)
    for name, constant in interface.constants.items():
        yield from constant_checks(name, constant)
    for name, layout in interface.types.items():
        yield from type_checks(name, layout)
    yield "return failed;\n}"


def output_of(*command: str | Path, source: str = "") -> str:
    """Ends the test if the command fails."""
    result = subprocess.run(command, input=source, stdout=subprocess.PIPE, text=True)
    if result.returncode != 0:
        sys.exit(f"{result.stdout}{Path(command[0]).name} failed")
    return result.stdout


def binding_faults(interface: Interface, probe: Path) -> Iterator[str]:
    if f"[{interface.soname}]" not in output_of("readelf", "--dynamic", probe):
        yield f"a program does not ask for {interface.soname}"
    symbols = output_of("nm", "--dynamic", "--undefined-only", "--format=just-symbols", probe).split()
    versions = {name: version or "unversioned" for name, _, version in (symbol.partition("@") for symbol in symbols)}
    for name, function in interface.functions.items():
        if (version := versions.get(name, "another symbol")) != function.version:
            yield f"{function.line.file}:{function.line.number}: {name} binds to {version}, not {function.version}"


def export_faults(interface: Interface, library: Path) -> Iterator[str]:
    for symbol in output_of("nm", "--dynamic", "--defined-only", "--format=just-symbols", library).split():
        if line := interface.unexported.get(symbol.partition("@")[0]):
            yield f"{line.file}:{line.number}: {symbol} is still exported"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path)
    parser.add_argument("library", help="as in -lLIBRARY")
    parser.add_argument("tables", type=Path, nargs="+", help="folders of tables; later ones override earlier ones")
    arguments = parser.parse_args()
    interface = Interface()
    for folder in arguments.tables:
        for file in sorted(folder.glob(f"{arguments.library}*.txt")):
            interface.read(file)
    if not interface.functions:
        parser.error(f"the tables have no functions of {arguments.library}")

    lib = arguments.prefix.resolve() / "lib"
    flags = ["-w", "-D__HIP_PLATFORM_AMD__", "-DROCBLAS_BETA_FEATURES_API", f"-I{arguments.prefix}/include"]
    # A build with sanitizers sets LDFLAGS.
    link = [*shlex.split(os.environ.get("LDFLAGS", "")), f"-L{lib}", f"-Wl,-rpath,{lib}", f"-l{arguments.library}"]
    output_of("gcc", *flags, "-fsyntax-only", "-xc", "-", source=f"#include <{interface.headers[0]}>")
    with tempfile.TemporaryDirectory() as work:
        probe = Path(work, "probe")
        output_of("g++", *flags, "-std=c++20", "-xc++", "-", *link, "-o", probe, source="\n".join(program(interface)))
        faults = [*binding_faults(interface, probe), *export_faults(interface, lib / interface.soname)]
        for fault in faults:
            print(fault, flush=True)
        output_of(probe)
    counts = len(interface.functions), len(interface.constants), len(interface.types)
    print("compared {} functions, {} constants and {} types".format(*counts))
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
