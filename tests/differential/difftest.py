"""Compares generated kernels, as waves or on NVIDIA, with the same kernels as lanes at -O0."""

import argparse
import itertools
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from generate import FEATURES, generate
from program import Program, batch_source
from shrink import shrink

HERE = Path(__file__).resolve().parent
COMPILE_SECONDS = 300
FINDING_STATUS = 66

# Checks the batches beside it, on a machine that has no compiler.
PACKED_SCRIPT = """#!/bin/sh
cd "$(dirname "$0")" || exit
for batch in *.so; do
  device=cpu
  case $batch in *nvidia*) device=nvidia ;; esac
  RUKH_DEVICE=$device LD_LIBRARY_PATH=lib ./runner check "./$batch" 0 "${batch%.so}.record" || echo "$batch failed"
done >log 2>&1
grep -v agrees log
echo "$(grep -c agrees log) kernels agree"
! grep -qv agrees log
"""


@dataclass(frozen=True)
class Build:
    """One way to compile and run a batch."""

    target: str  # v2, v3, v4 or nvidia
    wave: int
    level: int
    lanes: bool = False
    check: str = ""  # RUKH_CHECK, for a build with the checker

    def __str__(self) -> str:
        return f"{self.target}-wave{self.wave}-O{self.level}" + "-lanes" * self.lanes + "-checked" * bool(self.check)

    def flags(self) -> list[str]:
        code = (
            ["--rukh-devices=nvidia"]
            if self.target == "nvidia"
            else ["--rukh-devices=cpu", f"--rukh-isa={self.target}"]
        )
        architecture = "gfx1030" if self.wave == 32 else "gfx90a"
        modes = ["--rukh-lanes"] * self.lanes + ["--rukh-check"] * bool(self.check)
        return [*code, f"--offload-arch={architecture}", f"-O{self.level}", *modes]

    def oracle(self) -> "Build":
        return Build("v2", self.wave, 0, lanes=True)


class CompileError(Exception):
    pass


@dataclass(frozen=True)
class Tools:
    hipcc: Path
    runner: Path

    def command(self, build: Build, source: Path, library: Path) -> list[str]:
        common = ["-shared", "-fPIC", "-w", "-ffp-contract=off", "-D__CLANG_HIP_RUNTIME_WRAPPER_H__", f"-I{HERE}"]
        return [str(self.hipcc), *build.flags(), *common, str(source), "-o", str(library)]

    def compile(self, build: Build, source: Path) -> Path:
        library = source.with_name(f"{source.stem}-{build}.so")
        try:
            result = subprocess.run(
                self.command(build, source, library),
                capture_output=True,
                text=True,
                timeout=COMPILE_SECONDS,
            )
        except subprocess.TimeoutExpired as error:
            raise CompileError(f"hangs the compiler: {build}") from error
        if result.returncode != 0:
            lines = result.stderr.splitlines()
            raise CompileError(f"does not compile: {build}\n" + "\n".join(line[:200] for line in lines[:8]))
        return library

    def run(self, build: Build, library: Path, count: int, record: Path | None = None) -> list[str | None]:
        """The runner's line for each kernel, or None where the kernel ended the process."""
        device = "nvidia" if build.target == "nvidia" else "cpu"
        environment = {**os.environ, "RUKH_DEVICE": device, "RUKH_CHECK": f"stop,{build.check}"}
        lines: list[str | None] = []
        while len(lines) < count:
            command = [str(self.runner), "check" if record else "record", str(library), str(len(lines))]
            result = subprocess.run(
                [*command, *([str(record)] if record else [])], env=environment, capture_output=True, text=True
            )
            if result.returncode == 2:  # Not the kernel's doing: no such device, say.
                raise SystemExit(f"{build}: {result.stderr}")
            if result.returncode == FINDING_STATUS:
                print(result.stderr, end="", flush=True)
            lines += result.stdout.splitlines()
            lines += [None] * (len(lines) < count)
        return lines

    def prepare(self, programs: Sequence[Program], build: Build, source: Path) -> tuple[Path, list[str | None]]:
        """Builds a batch, and leaves the oracle's record beside it."""
        source.write_text(batch_source(programs))
        library = self.compile(build, source)
        oracle = self.compile(build.oracle(), source)
        records = self.run(build.oracle(), oracle, len(programs))
        blank = " ".join("0" * 9)
        library.with_suffix(".record").write_text("".join(f"{line or blank}\n" for line in records))
        return library, records

    def failures(self, programs: Sequence[Program], build: Build) -> list[str]:
        """What is wrong with each program, or an empty string."""
        with tempfile.TemporaryDirectory(prefix="difftest-") as folder:
            try:
                library, records = self.prepare(programs, build, Path(folder, "batch.hip"))
            except CompileError as error:
                if len(programs) == 1:
                    return [str(error)]
                half = len(programs) // 2
                found = self.failures(programs[:half], build) + self.failures(programs[half:], build)
                return found if any(found) else [f"only in a batch, {error}", *found[1:]]
            verdicts = self.run(build, library, len(programs), library.with_suffix(".record"))
        return [
            "crashes or hangs as lanes"
            if record is None
            else "crashes, hangs or has a finding"
            if verdict is None
            else "differs" * verdict.endswith("differs")
            for record, verdict in zip(records, verdicts, strict=True)
        ]


def report(tools: Tools, program: Program, build: Build, failure: str, folder: Path) -> None:
    """Shrinks a failure, and says how to see it again."""
    kind = failure.split(":")[0]
    small = shrink(program, lambda programs: [found.split(":")[0] == kind for found in tools.failures(programs, build)])
    folder.mkdir(parents=True, exist_ok=True)
    source = folder.resolve() / f"seed{program.seed}.hip"
    steps = ""
    for way, name in ((build, "wrong"), (build.oracle(), "right")):
        library = source.with_suffix(f".{name}.so")
        steps += f"// {shlex.join(tools.command(way, source, library))}\n"
        steps += f"// {shlex.join([str(tools.runner), 'dump', str(library), '0'])}\n"
    source.write_text(steps + batch_source([small]))
    print(f"{source}:\n{source.read_text()}", flush=True)


def pack(tools: Tools, programs: Sequence[Program], build: Build, folder: Path) -> None:
    with tempfile.TemporaryDirectory(prefix="difftest-") as work:
        library, records = tools.prepare(programs, build, Path(work, f"seed{programs[0].seed}.hip"))
        if None in records:
            raise SystemExit(f"seed {programs[records.index(None)].seed} crashes or hangs as lanes")
        for file in (library, library.with_suffix(".record")):
            shutil.copy(file, folder)


def native_levels() -> list[str]:
    flags = set(Path("/proc/cpuinfo").read_text().split())
    return ["v2"] + ["v3"] * ("avx2" in flags) + ["v4"] * ("avx512vl" in flags)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Batches take turns among the builds that are named.")
    add = parser.add_argument
    add("--build", type=Path, default=HERE.parent.parent / "build", help="Rukh's build folder")
    add("--seed", type=int, default=0, help="the first kernel's; each next kernel has the next")
    add("--count", type=int, default=200, help="how many kernels")
    add("--size", type=int, default=12, help="roughly how many statements in each")
    add("--batch", type=int, default=25, help="how many in a translation unit")
    add("--target", nargs="+", choices=["v2", "v3", "v4", "nvidia"], default=native_levels())
    add("--wave", nargs="+", type=int, choices=[32, 64], default=[32, 64])
    add("--level", nargs="+", type=int, choices=[0, 1, 2, 3], default=[3], help="of optimisation")
    add("--lanes", action="store_true", help="test optimised lanes in place of waves")
    add("--check", nargs="+", default=[""], metavar="KINDS", help="build in the checker, which must find nothing")
    add("--without", nargs="+", choices=FEATURES, default=[], help="features to leave out")
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    add("--shrink", type=int, default=1, metavar="N", help="shrink the first N failures")
    add("--pack", type=Path, metavar="FOLDER", help="only build, for FOLDER/run to check on another machine")
    add("--print", action="store_true", help="only print the kernels")
    arguments = parser.parse_args()
    if (
        min(arguments.count, arguments.size, arguments.batch, arguments.jobs) < 1
        or not 0 <= arguments.seed < 2**32 - arguments.count
    ):
        parser.error("--count, --size, --batch and --jobs must be positive, and seeds must fit 32 bits")
    if arguments.target == ["nvidia"] and 32 not in arguments.wave:
        parser.error("NVIDIA runs waves of 32 only")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    seeds = range(arguments.seed, arguments.seed + arguments.count)
    if arguments.print:
        print(batch_source([generate(seed, arguments.size, arguments.without) for seed in seeds]))
        return 0
    root = arguments.build.resolve()
    tools = Tools(root / "prefix/bin/hipcc", root / "tests/differential_runner")
    if not tools.runner.exists():
        raise SystemExit(f"no {tools.runner}; build the target differential_runner")
    ways = itertools.product(arguments.level, arguments.wave, arguments.target, arguments.check)
    builds = [
        Build(target, wave, level, arguments.lanes, check)
        for level, wave, target, check in ways
        if (target, wave) != ("nvidia", 64)
    ]
    batches = list(
        zip((seeds[i : i + arguments.batch] for i in range(0, len(seeds), arguments.batch)), itertools.cycle(builds))
    )

    if arguments.pack:
        (arguments.pack / "lib").mkdir(parents=True, exist_ok=True)
        shutil.copy(root / "prefix/lib/libamdhip64.so.6", arguments.pack / "lib")
        shutil.copy(tools.runner, arguments.pack / "runner")
        (arguments.pack / "run").write_text(PACKED_SCRIPT)
        (arguments.pack / "run").chmod(0o755)

    def test(batch: tuple[range, Build]) -> list[tuple[Program, Build, str]]:
        programs, build = [generate(seed, arguments.size, arguments.without) for seed in batch[0]], batch[1]
        if arguments.pack:
            pack(tools, programs, build, arguments.pack)
            return []
        verdicts = zip(programs, tools.failures(programs, build), strict=True)
        found = [(program, build, failure) for program, failure in verdicts if failure]
        for program, _, failure in found:
            print(f"seed {program.seed}, {build}: {failure}", flush=True)
        return found

    with ThreadPoolExecutor(arguments.jobs) as pool:
        failures = list(itertools.chain.from_iterable(pool.map(test, batches)))
    print(
        f"packed {len(seeds)} kernels"
        if arguments.pack
        else f"{len(seeds) - len(failures)} of {len(seeds)} kernels agree",
        flush=True,
    )
    for failure in failures[: arguments.shrink]:
        report(tools, *failure, root / "differential")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
