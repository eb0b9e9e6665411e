"""Reads the tables of ROCm's interface. They were taken from ROCm, and nothing in Rukh is made from them.

A table has sections, each under a line in brackets. An entry starts in the first column, and goes on in indented lines.

[library]
    `soname NAME`, and `headers FILE...`, of which the first is C as well as C++.

[functions RESULT VERSION [undeclared]]
    `NAME... (PARAMETERS)`, with `-> TYPE` for a result other than RESULT. VERSION is their symbol version, or
    `unversioned`. Undeclared functions are exported, but no header has them.

[routines PREFIX FORM... [undeclared]]
    Families of rocBLAS or rocSOLVER functions, which take a handle first and return a status. An entry is
    `NAME[:PRECISIONS]... (PARAMETERS)`, and each precision takes the place of the name's `?`. A family has the FORMs
    among plain, batched and strided, and with `64` a twin of each whose name ends in _64. In PARAMETERS:
        T, R          the precision's type, and its real type
        I             rocblas_int, or int64_t in a twin
        TYPE[]        a pointer, or in the batched form an array of pointers
        stride        a rocblas_stride in the strided form
        batch_stride  a rocblas_stride in the batched and the strided form
        count         an I in the batched and the strided form

[families RESULT [64] [Dn]]
    Families of hipBLAS or hipSOLVER functions. An entry is `NAME[:PRECISIONS]... (PARAMETERS)`, with T, R and I as
    above. With `64` each has a twin that ends in _64, and with `Dn` one that has Dn after its prefix. One that takes
    hipBLAS's own types has a further twin, with _v2 in its name, that takes HIP's.

[removed [declared]]
    `NAME...` of functions, constants and types that an earlier table has. They must not be exported, nor be in the
    headers unless they are still `declared` there for another library. `_v2` stands for all such twins, whose
    parameters the plain names then take.

[constants]
    `NAME=VALUE...`. A name alone is one more than the name before, and `NAME>=VALUE` is an end marker that may grow.

[enums]
    `NAME = enum TAG`, or only the name if it has no tag, and then its constants. It takes 4 bytes.

[types]
    `NAME... SIZE/ALIGNMENT = TYPE`, and then lines of `OFFSET TYPE: MEMBER...`, whose members follow each other with
    no gap. `struct` or `union` alone is a type with no name; as a member's type, it has its SIZE/ALIGNMENT after it.
    An OFFSET such as `bit3` starts a run of bit-fields of one bit each.
"""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

PRECISIONS = {
    "s": ("float", "float"),
    "d": ("double", "double"),
    "c": ("rocblas_float_complex", "float"),
    "z": ("rocblas_double_complex", "double"),
    "h": ("rocblas_half", "rocblas_half"),
}
HIP_PRECISIONS = {
    "S": ("float", "float"),
    "D": ("double", "double"),
    "C": ("hipblasComplex", "float"),
    "Z": ("hipblasDoubleComplex", "double"),
    "H": ("hipblasHalf", "hipblasHalf"),
    "": ("void", "void"),
}
HIP_TYPES = {"hipblasComplex": "hipComplex", "hipblasDoubleComplex": "hipDoubleComplex"}
HIP_TYPES |= {"hipblasDatatype_t": "hipDataType", "Compute": "hipblasComputeType_t"}
SUFFIXES = {"plain": "", "batched": "_batched", "strided": "_strided_batched"}


@dataclass(frozen=True)
class Line:
    file: Path
    number: int
    text: str


@dataclass(frozen=True)
class Function:
    line: Line
    result: str
    parameters: str
    version: str
    declared: bool


@dataclass(frozen=True)
class Constant:
    line: Line
    value: int
    may_grow: bool
    enum: str | None


@dataclass(frozen=True)
class Member:
    line: Line
    name: str
    type: str
    start: str  # the OFFSET of its line
    place: int  # how many members come before it in that line


@dataclass(frozen=True)
class Type:
    line: Line
    size: int
    alignment: int
    meaning: str
    members: list[Member]


@dataclass
class Interface:
    """One library's facts, by name. So the tables of a later ROCm, read afterwards, need only hold what differs."""

    soname: str = ""
    headers: list[str] = field(default_factory=list)
    functions: dict[str, Function] = field(default_factory=dict)
    constants: dict[str, Constant] = field(default_factory=dict)
    types: dict[str, Type] = field(default_factory=dict)
    unexported: dict[str, Line] = field(default_factory=dict)
    undeclared: dict[str, Line] = field(default_factory=dict)

    def read(self, file: Path) -> None:
        for (kind, *options), entry in entries(file):
            getattr(self, f"add_{kind}")(entry, *options)

    def add_library(self, entry: list[Line]) -> None:
        match joined(entry).split():
            case ["soname", soname]:
                self.soname = soname
            case ["headers", *headers]:
                self.headers = headers
            case _:
                raise ValueError(entry[0])

    def add_functions(self, entry: list[Line], usual_result: str, version: str, *options: str) -> None:
        names, parameters, result = parse(r"(.*?) \((.*)\)(?: -> (.*))?", entry)
        for name in names.split():
            declared = "undeclared" not in options
            self.functions[name] = Function(entry[0], result or usual_result, parameters, version, declared)

    def add_routines(self, entry: list[Line], prefix: str, *options: str) -> None:
        families, parameters = parse(r"(.*?) \((.*)\)", entry)
        forms = [form for form in SUFFIXES if form in options]
        twins = ["", "_64"] if "64" in options else [""]
        for family, form, twin in itertools.product(families.split(), forms, twins):
            pattern, _, letters = family.partition(":")
            for letter in letters or [""]:
                stem, ex, _ = re.split(r"(_ex|)$", pattern.replace("?", letter), maxsplit=1)
                types = ", ".join(["rocblas_handle", *parameter_types(parameters, letter, form, bool(twin))])
                function = Function(entry[0], "rocblas_status", types, "unversioned", "undeclared" not in options)
                self.functions[prefix + stem + SUFFIXES[form] + ex + twin] = function

    def add_families(self, entry: list[Line], result: str, *options: str) -> None:
        families, parameters = parse(r"(.*?) \((.*)\)", entry)
        library = result.removesuffix("Status_t")
        starts, ends = ["", "Dn"][: 1 + ("Dn" in options)], ["", "_64"][: 1 + ("64" in options)]
        for family, start, end in itertools.product(families.split(), starts, ends):
            pattern, _, letters = family.partition(":")
            for letter in letters or [""]:
                words = dict(zip("TR", HIP_PRECISIONS[letter.upper()], strict=True), I="int64_t" if end else "int")
                types = substitute(parameters, words)
                own, hips = substitute(types, {"Compute": "hipblasDatatype_t"}), substitute(types, HIP_TYPES)
                for twin, listed in (
                    {"": own, "_v2": hips} if library == "hipblas" and own != hips else {"": hips}
                ).items():
                    name = library + start + pattern.replace("?", letter) + twin + end
                    self.functions[name] = Function(entry[0], result, listed, "unversioned", True)

    def add_removed(self, entry: list[Line], *options: str) -> None:
        for name in joined(entry).split():
            if name == "_v2":
                for twin in [twin for twin in self.functions if name in twin]:
                    self.functions[twin.replace(name, "")] = self.functions.pop(twin)
            else:
                del next(facts for facts in (self.functions, self.constants, self.types) if name in facts)[name]
                self.unexported[name] = entry[0]
                if "declared" not in options:
                    self.undeclared[name] = entry[0]

    def add_constants(self, entry: list[Line], enum: str | None = None) -> None:
        value = -1
        for line in entry:
            for word in line.text.split():
                name, _, number = word.partition("=")
                value = int(number, 0) if number else value + 1
                self.constants[name.removesuffix(">")] = Constant(line, value, name.endswith(">"), enum)

    def add_enums(self, entry: list[Line]) -> None:
        name, meaning = parse(r"(\w+)(?: = (enum \w+))?", entry[:1])
        self.types[name] = Type(entry[0], 4, 4, meaning or name, [])
        self.add_constants(entry[1:], name)

    def add_types(self, entry: list[Line]) -> None:
        names, size, alignment, meaning = parse(r"(.*) (\d+)/(\d+) = (.*)", entry[:1])
        members = []
        for line in entry[1:]:
            start, member_type, run = parse(r"(\w+) +(.*): (.*)", [line])
            members += [Member(line, name, member_type, start, place) for place, name in enumerate(run.split())]
        for name in names.split():
            self.types[name] = Type(entry[0], int(size), int(alignment), meaning, members)


def entries(file: Path) -> list[tuple[list[str], list[Line]]]:
    """Each entry's lines, after the words of its section's heading."""
    found: list[tuple[list[str], list[Line]]] = []
    heading: list[str] = []
    for number, text in enumerate(file.read_text().splitlines(), 1):
        if text.startswith("["):
            heading = text.strip("[]").split()
        elif text.startswith(" "):
            found[-1][1].append(Line(file, number, text.strip()))
        elif text and not text.startswith("#"):
            found.append((heading, [Line(file, number, text)]))
    return found


def joined(lines: Iterable[Line]) -> str:
    return " ".join(line.text for line in lines)


def parse(pattern: str, lines: list[Line]) -> tuple[str, ...]:
    match = re.fullmatch(pattern, joined(lines))
    if not match:
        raise ValueError(f"{lines[0].file}:{lines[0].number}: this is not of the form {pattern}")
    return match.groups("")


def substitute(text: str, words: dict[str, str]) -> str:
    return re.sub(r"\w+", lambda word: words.get(word[0], word[0]), text)


def parameter_types(parameters: str, precision: str, form: str, wide: bool) -> Iterator[str]:
    index = "int64_t" if wide else "rocblas_int"
    words = {"I": index, "count": index, "stride": "rocblas_stride", "batch_stride": "rocblas_stride"}
    if precision:
        words["T"], words["R"] = PRECISIONS[precision]
    absent = {"plain": ["stride", "batch_stride", "count"], "batched": ["stride"], "strided": []}[form]
    for parameter in parameters.split(", "):
        if parameter not in absent:
            parameter = parameter.replace("[]", "* const*" if form == "batched" else "*")
            yield substitute(parameter, words)
