"""Holds the includes of src/, include/ and bench/ to the layers of layers.txt."""

import functools
import graphlib
import os
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

TABLE = Path(__file__).resolve().with_name("layers.txt")
ROOTS = ("src", "include", "bench")
SUFFIXES = {".c", ".cpp", ".h", ".hip", ".hpp"}
INCLUDE = re.compile(r'^\s*#\s*include\s*([<"])([^>"]+)', re.MULTILINE)

Graph = dict[str, set[str]]


def includes_of(file: Path) -> Iterator[str]:
    """The headers of the project and of LLVM that a file names. Some public headers are generated, and are not here."""
    for bracket, name in INCLUDE.findall(file.read_text()):
        if name.startswith("llvm/"):
            yield name
        elif bracket == "<":
            if "/" in name and Path("include", name).parent.is_dir():
                yield f"include/{name}"
        elif found := [path for folder in (file.parent, *ROOTS) if (path := Path(folder, name)).is_file()]:
            yield os.path.normpath(found[0])
        elif not name.endswith(".inc"):  # generated for the file that includes it
            sys.exit(f"{file}: cannot find {name}")


def read_table() -> tuple[Graph, list[tuple[tuple[str, ...], tuple[str, ...]]]]:
    layers: Graph = {"llvm": set()}
    bans = []
    for line in TABLE.read_text().splitlines():
        if not line or line.startswith("#"):
            continue
        if " never " in line:
            sources, targets = line.split(" never ")
            bans.append((tuple(sources.split()), tuple(targets.split())))
        else:
            layer, below = line.split(":")
            layers[layer] = set(below.split())
    return layers, bans


def layer_of(file: str) -> str:
    if file == "include/hip/hip_version.h":  # the lowest headers need it, but builds read it at ROCm's path
        return "include/hip/api"
    return "llvm" if file.startswith("llvm/") else os.path.dirname(file)


def closure(graph: Graph, what: str) -> Callable[[str], set[str]]:
    """Gives all that a node leads to. Ends the test if the graph has a cycle."""
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        sys.exit(f"a cycle of {what}: {' -> '.join(reversed(error.args[1]))}")

    @functools.cache
    def reach(node: str) -> set[str]:
        return {far for near in graph.get(node, ()) for far in (near, *reach(near))}

    return reach


def faults(files: Graph) -> Iterator[str]:
    layers, bans = read_table()
    used = {layer_of(file) for file in files}
    named = set(layers).union(*layers.values()) - {"llvm"}
    yield from (f"{TABLE.name} has no line for {layer}" for layer in sorted(used - set(layers)))
    yield from (f"{TABLE.name} names {layer}, which has no code" for layer in sorted(named - used))
    for path in {path for ban in bans for side in ban for path in side if not path.startswith("llvm/")}:
        if not Path(path).exists():
            yield f"{TABLE.name} names {path}, which does not exist"

    allowed, reached = closure(layers, "layers"), closure(files, "files")
    for file, headers in sorted(files.items()):
        layer = layer_of(file)
        for header in sorted(headers):
            if (other := layer_of(header)) not in {layer, *allowed(layer)}:
                yield f"{file} includes {header}, but {layer} may not include {other}"
        for sources, targets in bans:
            if file.startswith(sources) and (banned := [h for h in reached(file) if h.startswith(targets)]):
                yield f"{file} must never reach {min(banned)}"


def main() -> int:
    os.chdir(TABLE.parents[2])
    sources = [file for root in ROOTS for file in Path(root).rglob("*") if file.suffix in SUFFIXES]
    found = list(faults({str(file): set(includes_of(file)) for file in sources}))
    print(*found, f"{len(sources)} files, {len(found)} faults", sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
