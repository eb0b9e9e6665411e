"""Turns a library's table of routines into its prototypes, its exported functions and its bindings to the rules.

    generate.py TABLE HEADER FOLDER

writes the public HEADER and, in FOLDER, exports.cpp, catalog.inc for the bench program, and a SECTION.inc for each
SECTION.cpp in src/libs/dense/rules to include.

A table has [section] lines, and entries of three lines (the last may continue on further ones):

    dotc=dot<true> ?dotc:cz          the routine, its function template if that differs, its C names, and options
      result := x^H y                what it computes
      size n, in x incx, ...         the parameters of the plain form, after the handle

A C name is followed by the precisions that fill in its `?`, or by the template's type arguments, as in `csscal:c,s`.
Each has a plain, a batched and a strided form, and a 64-bit twin of each. The options -plain, -batched, -strided,
-batch (both) and -64 leave those out; with +64 the name itself is the 64-bit form. +undeclared exports it without a
prototype. +workspace marks a routine that answers size queries itself, as all of rocSOLVER's do. +moves marks
one that computes nothing from an element's old value.

A parameter is `KIND[:TYPE] NAME...`. TYPE is T (the first type argument, and the default), U (the second, or else the
first), R (T's real type), I (the index type), i (rocblas_int) or a precision. The kinds are:

    operation, fill, side, ...       the rocblas_ enumeration of that name
    size, int32, uint32              an index of the form's width, or a fixed integer
    scalar, result                   a pointer to one input, or to one output for each problem, in the pointer mode
    in, out NAME [DATATYPE] [STEP]   an array for each problem, with its leading dimension or increment
    strided NAME [INCREMENT] [STEP]  the same, but with a stride in the _batched form too
    each                             one output in device memory for each problem
    value                            a number of T's real type
    pivots, const_pivots, info       LAPACK's integers, of the form's width unless they have a type
    count                            the place of batch_count, where it is not the last
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

NOTICE = "Generated from src/libs/{}/routines.txt."


@dataclass(frozen=True)
class Precision:
    c: str
    cpp: str
    datatype: str
    real: str


PRECISIONS = {
    "s": Precision("float", "float", "f32_r", "s"),
    "d": Precision("double", "double", "f64_r", "d"),
    "c": Precision("rocblas_float_complex", "Complex<float>", "f32_c", "s"),
    "z": Precision("rocblas_double_complex", "Complex<double>", "f64_c", "d"),
    "h": Precision("rocblas_half", "Half", "f16_r", "h"),
    "b": Precision("rocblas_bfloat16", "Bfloat16", "bf16_r", "b"),
    "i": Precision("rocblas_int", "int", "i32_r", "i"),
    "void": Precision("void", "void", "invalid", "void"),
}
OTHER_TYPES = {"int32": "int32_t", "uint32": "uint32_t", "rfinfo": "rocsolver_rfinfo"}
OTHER_TYPES |= {"norm_type": "rocsolver_norm_type"}
CHECKED_ENUMS = {"operation", "fill", "side", "diagonal"}
CHECKED_ENUMS |= {"direct", "storev", "svect", "evect", "eform", "erange", "eorder", "esort", "srange"}
CHECKED_ENUMS |= {"pivot", "norm_type"}


@dataclass(frozen=True)
class Form:
    batch: str  # plain, batched or strided
    wide: bool

    @property
    def index(self) -> str:
        return "int64_t" if self.wide else "rocblas_int"


@dataclass(frozen=True)
class Parameter:
    """One C parameter of a routine's strided form. Its kind is a value of Parameter::Kind."""

    kind: str
    name: str
    c_type: str  # {I} stands for the index type, and {P} for the extra level of a pointer array
    datatype: str = "invalid"

    def description(self) -> str:
        enumeration = f", &enumerations::{self.c_type.partition('_')[2]}" * (self.kind == "enumerator")
        return f'{{Parameter::{self.kind}, "{self.name}", rocblas_datatype_{self.datatype}{enumeration}}}'

    def present(self, form: Form) -> bool:
        if self.kind == "stride":
            return form.batch == "strided"
        return form.batch != "plain" or self.kind not in ("pivot_stride", "count")

    def declaration(self, form: Form) -> str:
        return f"{self.c_type.format(I=form.index, P=' const*' if form.batch == 'batched' else '')} {self.name}"

    def argument(self, form: Form) -> str:
        return self.name if self.present(form) else "1" if self.kind == "count" else "0"


@dataclass
class Routine:
    """An entry of the table in one precision."""

    family: str
    name: str
    summary: str
    function: str
    datatypes: list[str]  # of the first and last type argument
    options: list[str]
    parameters: list[Parameter]
    arguments: list[str]  # C++ expressions for the function, over the array x of the parameters' values

    def forms(self) -> Iterator[Form]:
        for wide in (False,) if "-64" in self.options else (True,) if "+64" in self.options else (False, True):
            for batch in ("plain", "batched", "strided"):
                if f"-{batch}" not in self.options and (batch == "plain" or "-batch" not in self.options):
                    yield Form(batch, wide)

    def c_name(self, library: str, form: Form) -> str:
        stem = self.name.removesuffix("_ex")
        batch = {"plain": "", "batched": "_batched", "strided": "_strided_batched"}[form.batch]
        return f"{library}_{stem}{batch}{self.name[len(stem) :]}{'_64' * (form.wide and '+64' not in self.options)}"

    def symbol(self, library: str) -> str:
        """Its name in librukh_linalg. Both libraries have a trtri."""
        return self.name if library == "rocblas" else f"solver_{self.name}"

    def entry(self, library: str, form: Form) -> str:
        name, wide = self.c_name(library, form), str(form.wide).lower()
        return f'{{"{name}", table::{self.symbol(library)}, Form::{form.batch}, {wide}}}'

    def prototype(self, library: str, form: Form) -> str:
        declarations = [p.declaration(form) for p in self.parameters if p.present(form)]
        return f"rocblas_status {self.c_name(library, form)}({', '.join(['rocblas_handle handle', *declarations])})"

    def add_parameter(self, text: str, letters: list[str]) -> None:
        head, name, *rest = text.split() if text != "count" else ("count", "batch_count")
        kind, _, type_name = head.partition(":")
        named = {"": letters[0], "U": letters[-1], "R": PRECISIONS[letters[0]].real, "I": "void"}
        if kind in ("pivots", "const_pivots", "info"):
            named[""] = "void"
        letter = named.get(type_name, type_name)
        element = PRECISIONS[letter]
        const = "const " if kind in ("in", "scalar", "const_pivots") else ""

        def add(kind: str, name: str, c_type: str) -> str:
            self.parameters.append(Parameter(kind, name, c_type, element.datatype if "*" in c_type else "invalid"))
            return f"x[{len(self.parameters) - 1}]"

        if kind in ("in", "out"):
            data = add("array", name, f"{const}{element.c}*{'{P}' * (letter != 'void')}")
            datatypes = [add("datatype", word, "rocblas_datatype") for word in rest if word.endswith("_type")]
            steps = [add("integer", word, "{I}") for word in rest if not word.endswith("_type")] or ["1"]
            stride = add("stride", f"stride_{name.lower().replace('ap', 'a')}", "rocblas_stride")
            self.arguments.append(f"batched_array<{const}{element.cpp}>(call, {data}, {steps[0]}, {stride})")
            self.arguments += [f"{datatype}.as<rocblas_datatype>()" for datatype in datatypes]
        elif kind == "strided":
            data = add("array", name, f"{element.c}*")
            *increments, step = [add("integer", word, "{I}") for word in rest] or ["1"]
            stride = add("pivot_stride", f"stride_{name.lower()}", "rocblas_stride")
            self.arguments.append(f"strided_array<{element.cpp}>(call, {data}, {step}, {stride})")
            self.arguments += [f"{increment}.as<Index>()" for increment in increments]
        elif kind == "each":
            self.arguments.append(f"one_each<{element.cpp}>(call, {add('pointer', name, f'{element.c}*')})")
        elif kind == "value":
            real = PRECISIONS[element.real].c
            self.arguments.append(f"{add('real', name, real)}.as<{real}>()")
        elif kind == "info" and type_name:
            self.arguments.append(f"Infos{{{{{add('pointer', name, f'{element.c}*')}.as<void*>()}}}}")
        elif kind in ("pivots", "const_pivots"):
            data = add("pointer", name, const + "{I}*")
            self.arguments.append(f"call.pivots({data}, {add('pivot_stride', 'stride_p', 'rocblas_stride')})")
        elif kind == "info":
            self.arguments.append(f"Infos{{call.integers({add('pointer', name, '{I}*')})}}")
        elif type_name == "I":
            self.arguments.append(f"call.integers({add('pointer', name, '{I}*')})")
        elif kind in ("scalar", "result"):
            declared = "void" if letters == ["void"] else element.c
            data = add("scalar" if const else "pointer", name, f"{const}{declared}*")
            self.arguments.append(f"{data}.as<{const}{element.cpp}*>()")
        elif kind == "count":
            add("count", name, "{I}")
        elif kind == "size":
            self.arguments.append(f"{add('integer', name, '{I}')}.as<Index>()")
        else:
            c_type = OTHER_TYPES.get(kind, f"rocblas_{kind}")
            known = "enumerator" if kind in CHECKED_ENUMS else kind if kind == "datatype" else "integer"
            self.arguments.append(f"{add(known, name, c_type)}.as<{c_type}>()")


def read_entry(lines: list[str]) -> Iterator[Routine]:
    head, *words = lines[0].split()
    family, _, target = head.partition("=")
    function, _, constants = (target or family).rstrip(">").partition("<")
    options = [word for word in words if word[0] in "+-"]
    parameters = [text.strip() for text in " ".join(lines[2:]).split(",")]
    for word in (word for word in words if word not in options):
        pattern, _, types = word.partition(":")
        for letters in [[letter] for letter in types] if "?" in pattern else [(types or "void").split(",")]:
            template = [PRECISIONS[letter].cpp for letter in letters if types] + [constants] * bool(constants)
            instance = f"{function}<{', '.join(template)}>" if template else function
            datatypes = [f"rocblas_datatype_{PRECISIONS[letters[i]].datatype}" for i in (0, -1)]
            routine = Routine(family, pattern.replace("?", letters[0]), lines[1], instance, datatypes, options, [], [])
            for text in parameters + ["count"] * ("count" not in parameters):
                routine.add_parameter(text, letters)
            yield routine


def read_table(path: Path) -> dict[str, list[Routine]]:
    sections: dict[str, list[Routine]] = {}
    current: list[Routine] = []
    for paragraph in re.sub(r"(?m)^#.*\n", "", path.read_text()).strip().split("\n\n"):
        if paragraph.startswith("["):
            current = sections.setdefault(paragraph.strip("[]"), [])
        else:
            current += read_entry([line.strip() for line in paragraph.splitlines()])
    return sections


def header(library: str, routines: list[Routine]) -> Iterator[str]:
    yield f"""/* The routines. {NOTICE.format(library)}
 *
 * Matrices are column-major, and arrays are in device memory. A _batched form takes device arrays of pointers; a
 * _strided_batched form finds each problem a stride of elements after the one before; a _64 form has 64-bit indices. */
#ifndef {library.upper()}_FUNCTIONS_H
#define {library.upper()}_FUNCTIONS_H

#include <rocblas/internal/rocblas-types.h>
{"#include <rocsolver/rocsolver-extra-types.h>" * (library == "rocsolver")}
#ifdef __cplusplus
extern "C" {{
#endif"""
    for routine in (routine for routine in routines if "+undeclared" not in routine.options):
        yield f"\n/** {routine.summary}. */"
        yield from (f"ROCBLAS_EXPORT {routine.prototype(library, form)};" for form in routine.forms())
    yield "\n#ifdef __cplusplus\n}\n#endif\n#endif"


def exports(library: str, routines: list[Routine]) -> Iterator[str]:
    yield f"// The exported functions. {NOTICE.format(library)}"
    yield f'#include <{library}/{library}.h>\n\n#include "libs/dense/rules/handle.hpp"\n\nusing namespace rukh::linalg;'
    for routine in routines:
        yield f"\nnamespace rukh::linalg::table {{ extern const Routine {routine.symbol(library)}; }}"
        for form in routine.forms():
            arguments = ", ".join(p.argument(form) for p in routine.parameters)
            entry = routine.entry(library, form)
            linkage = 'extern "C" ROCBLAS_EXPORT ' * ("+undeclared" in routine.options)
            prototype = linkage + routine.prototype(library, form)
            yield f"{prototype} {{\n  return serve({entry}, handle, {{{arguments}}});\n}}"


def bindings(library: str, routines: list[Routine]) -> Iterator[str]:
    yield f"// Binds each routine to its function. {NOTICE.format(library)}"
    yield "namespace rukh::linalg::table {"
    for r in routines:
        yield f"\nconstexpr Parameter {r.name}_parameters[] = {{{', '.join(p.description() for p in r.parameters)}}};"
        yield f"static void run_{r.name}(Call& call, const Argument* x) {{"
        yield f"  rules::{r.function}({', '.join(['call', *r.arguments])});\n}}"
        traits = library == "rocblas", library == "rocsolver" or "+workspace" in r.options, "+moves" in r.options
        fields = [f'"{r.family}"', *r.datatypes, *(str(trait).lower() for trait in traits), f"{r.name}_parameters"]
        yield f"RUKH_LINALG_EXPORT extern const Routine {r.symbol(library)}{{{', '.join(fields)}, run_{r.name}}};"
    yield "\n}  // namespace rukh::linalg::table"


def catalog(library: str, routines: list[Routine]) -> Iterator[str]:
    yield f"// Every exported routine. {NOTICE.format(library)}\nnamespace rukh::linalg::table {{"
    yield from (f"extern const Routine {routine.symbol(library)};" for routine in routines)
    yield "const Entry kCatalog[] = {"
    yield from (f"  {r.entry(library, form)}," for r in routines for form in r.forms())
    yield "};\n}  // namespace rukh::linalg::table"


def write(path: Path, lines: Iterator[str]) -> None:
    """Leaves a file that would not change alone, so that nothing is rebuilt for it."""
    text = "\n".join(lines) + "\n"
    if not path.exists() or path.read_text() != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def main(table: str, public_header: str, folder: str) -> None:
    library = Path(table).parent.name
    sections = read_table(Path(table))
    routines = [routine for section in sections.values() for routine in section]
    write(Path(public_header), header(library, routines))
    write(Path(folder, "exports.cpp"), exports(library, routines))
    write(Path(folder, "catalog.inc"), catalog(library, routines))
    for name, section in sections.items():
        write(Path(folder, f"{name}.inc"), bindings(library, section))


if __name__ == "__main__":
    main(*sys.argv[1:])
