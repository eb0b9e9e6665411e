"""Gives all the PTX that Rukh has made to NVIDIA's assembler, which is the part of the driver that would compile it.

PTX is plain text wherever it lies: in a library, a program, an object, a code object or a file of its own. So this
searches the bytes of every file, and needs to know no format.
"""

import argparse
import hashlib
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

HEAD = re.compile(rb"\.version \d+\.\d+\s+\.target (\w+)")
SKIPPED = 77

# Well below what each place holds. Fewer kernels than these mean that the search no longer finds them.
LEAST_KERNELS = {
    "libraries": {"sm_75": 200, "sm_90a": 100},
    "tests": {"sm_75": 400},
    "stored": {"sm_75": 1},
}


@dataclass(frozen=True)
class Module:
    text: bytes
    target: str
    file: Path = field(compare=False)


def modules_under(folder: Path) -> Iterator[Module]:
    """A module ends at a zero byte, at the next module, or with its file."""
    for file in sorted(folder.rglob("*")):
        if file.is_symlink() or not file.is_file():
            continue
        data = file.read_bytes()
        heads = list(HEAD.finditer(data))
        for head, end in zip(heads, [*(head.start() for head in heads[1:]), len(data)], strict=False):
            yield Module(data[head.start() : end].partition(b"\0")[0], head[1].decode(), file)


def complaint(module: Module, ptxas: Path, accepted: Path) -> str:
    """Why the assembler refuses the module, or an empty string. An empty file in `accepted` remembers a success."""
    stamp = (
        accepted / hashlib.sha256(f"{ptxas.resolve()} {ptxas.stat().st_mtime_ns}".encode() + module.text).hexdigest()
    )
    if stamp.exists():
        return ""
    with tempfile.NamedTemporaryFile(suffix=".ptx", delete=False) as source:
        source.write(module.text)
    command = [ptxas, f"--gpu-name={module.target}", source.name, "--output-file", os.devnull]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if result.returncode != 0:
        return f"{module.file}: ptxas ends with status {result.returncode} on {source.name}\n{result.stderr[:2000]}"
    os.unlink(source.name)
    stamp.touch()
    return ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assemblers", type=Path, help="has a folder for each PTX target, with a ptxas somewhere in it")
    for place in LEAST_KERNELS:
        parser.add_argument(f"--{place}", type=Path, required=True, metavar="FOLDER")
    arguments = parser.parse_args()
    assemblers = {
        ptxas.relative_to(arguments.assemblers).parts[0]: ptxas for ptxas in arguments.assemblers.glob("*/**/bin/ptxas")
    }
    if not assemblers:
        print("needs ptxas, which ./dev test installs")
        return SKIPPED
    if "sm_75" in assemblers:
        assemblers["sm_80"] = assemblers["sm_75"]  # the same drivers must take both

    modules: set[Module] = set()
    failures = []
    for place, least in LEAST_KERNELS.items():
        found = set(modules_under(getattr(arguments, place))) - modules
        modules |= found
        kernels: Counter[str] = Counter()
        for module in found:
            kernels[module.target] += module.text.count(b".entry ")
        print(f"{place}: {len(found)} modules, with these kernels: {dict(kernels)}")
        failures += [f"{place}: found too few kernels for {target}" for target in Counter(least) - kernels]
    failures += [f"{m.file}: no assembler for {m.target}" for m in modules if m.target not in assemblers]

    accepted = arguments.assemblers / "accepted"
    accepted.mkdir(exist_ok=True)
    largest_first = sorted((m for m in modules if m.target in assemblers), key=lambda m: -len(m.text))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures += filter(None, pool.map(lambda m: complaint(m, assemblers[m.target], accepted), largest_first))
    print(*failures, f"{len(modules)} modules, {len(failures)} failures", sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
