"""Compares generated kernels with an oracle: scalar code at -O0 if they are race-free, and else an interpreter."""

import argparse
import itertools
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import lock_step
import race_free
from interpreter import interpret
from memory import Uncertain
from program import MOST_THREADS, Program, batch_source
from shrink import shrink
from statements import LockStepProgram

HERE = Path(__file__).resolve().parent
COMPILE_SECONDS = 300
FINDING_STATUS = 66
GPU_TRIES = 1 << 20  # A wait on a GPU gives up after these, in about a second.
APPROXIMATE = 8  # As in batch.hpp.

# Checks the batches beside it, on a machine that has no compiler.
PACKED_SCRIPT = """#!/bin/sh
cd "$(dirname "$0")" || exit
if [ $# = 1 ]; then
  device=cpu
  case $1 in *nvidia*) device=nvidia ;; esac
  { RUKH_DEVICE=$device LD_LIBRARY_PATH=lib ./runner check "./$1" 0 "${1%.so}.record" || echo failed; } 2>&1 |
    sed "s/^/${1%.so}: /"
  exit
fi
printf '%s\\n' *.so | xargs -n 1 -P "$(nproc)" ./run >log
grep -v agrees log
echo "$(grep -c agrees log) runs agree"
! grep -qv agrees log
"""


@dataclass(frozen=True)
class Build:
    """One way to compile and run a batch."""

    target: str  # v2, v3, v4 or nvidia
    wave: int
    level: int
    scalar: bool = False
    check: str = ""  # RUKH_CHECK, for a build with the checker
    long_kernel: int = 0  # hipcc's limit, if not the usual one

    def __str__(self) -> str:
        return f"{self.target}-wave{self.wave}-O{self.level}" + "-scalar" * self.scalar + "-checked" * bool(self.check)

    def flags(self) -> list[str]:
        code = (
            ["--rukh-devices=nvidia", f"-DTRIES={GPU_TRIES}"]
            if self.target == "nvidia"
            else ["--rukh-devices=cpu", f"--rukh-isa={self.target}"]
        )
        architecture = "gfx1030" if self.wave == 32 else "gfx90a"
        modes = ["--rukh-lanes"] * self.scalar + ["--rukh-check"] * bool(self.check)
        modes += [f"--rukh-long-kernel={self.long_kernel}"] * bool(self.long_kernel)
        return [*code, f"--offload-arch={architecture}", f"-O{self.level}", *modes]

    def oracle(self) -> "Build":
        return Build("v2", self.wave, 0, scalar=True)


class CompileError(Exception):
    pass


def record_of(words: dict[int, int]) -> str:
    """The line that the runner prints for this output."""
    digest = 0
    for i, word in sorted(words.items()):
        if word:
            digest = (digest ^ i << 32 ^ word) * 0x9E3779B97F4A7C15 % 2**64
            digest = (digest << 29 | digest >> 35) % 2**64
    return str(digest) + " 0" * APPROXIMATE


Records = Sequence[str | None]


@dataclass(frozen=True)
class Tools:
    prefix: Path
    runner: Path

    def command(self, build: Build, source: Path, library: Path) -> list[str]:
        common = ["-shared", "-fPIC", "-w", "-ffp-contract=off", "-D__CLANG_HIP_RUNTIME_WRAPPER_H__", f"-I{HERE}"]
        return [str(self.prefix / "bin/hipcc"), *build.flags(), *common, str(source), "-o", str(library)]

    def compile(self, programs: Sequence[Program], build: Build, folder: Path) -> Path:
        source = folder / f"seed{programs[0].seed}-{build}.hip"
        source.write_text(batch_source(programs))
        library = source.with_suffix(".so")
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

    def environment(self, build: Build) -> dict[str, str]:
        device = "nvidia" if build.target == "nvidia" else "cpu"
        check = {"RUKH_CHECK": f"stop,{build.check}"} if build.check else {}
        return {"RUKH_DEVICE": device, "LD_LIBRARY_PATH": str(self.prefix / "lib"), **check}

    def run(self, build: Build, library: Path, count: int, record: Path | None = None) -> list[str | None]:
        """The runner's line for each kernel, or None where the kernel ended the process."""
        environment = os.environ | self.environment(build)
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

    def records(self, programs: Sequence[Program], build: Build, folder: Path) -> Records:
        """The oracle's line for each kernel, or None where it has none."""
        if isinstance(programs[0], LockStepProgram):
            return [record_of(interpret(program, build.wave).words) for program in programs]
        return self.run(build.oracle(), self.compile(programs, build.oracle(), folder), len(programs))

    def prepare(self, programs: Sequence[Program], build: Build, records: Records, folder: Path) -> Path:
        """Builds a batch, and leaves the oracle's records beside it."""
        library = self.compile(programs, build, folder)
        library.with_suffix(".record").write_text("".join(f"{line or record_of({})}\n" for line in records))
        return library

    def failures(self, programs: Sequence[Program], build: Build) -> list[str]:
        """What is wrong with each program, or an empty string."""
        with tempfile.TemporaryDirectory(prefix="difftest-") as folder:
            try:
                records = self.records(programs, build, Path(folder))
                library = self.prepare(programs, build, records, Path(folder))
            except CompileError as error:
                if len(programs) == 1:
                    return [str(error)]
                half = len(programs) // 2
                found = self.failures(programs[:half], build) + self.failures(programs[half:], build)
                return found if any(found) else [f"only in a batch, {error}", *found[1:]]
            verdicts = self.run(build, library, len(programs), library.with_suffix(".record"))
        return [
            "crashes or hangs as scalar code"
            if record is None
            else "crashes, hangs or has a finding"
            if verdict is None
            else "differs" * verdict.endswith("differs")
            for record, verdict in zip(records, verdicts, strict=True)
        ]


def is_certain(program: Program, build: Build) -> bool:
    try:
        if isinstance(program, LockStepProgram):
            interpret(program, build.wave, waves_agree=bool(build.check))
    except Uncertain:
        return False
    return True


def report(tools: Tools, program: Program, build: Build, failure: str, folder: Path) -> None:
    """Shrinks a failure, and says how to see it again."""

    def still_fail(programs: Sequence[Program]) -> list[bool]:
        certain = [program for program in programs if is_certain(program, build)]
        found = dict(zip(map(id, certain), tools.failures(certain, build) if certain else [], strict=True))
        return [found.get(id(program), "").split(":")[0] == failure.split(":")[0] for program in programs]

    small = shrink(program, still_fail)
    folder.mkdir(parents=True, exist_ok=True)
    source = folder.resolve() / f"seed{program.seed}.hip"
    ways, steps = {"wrong": build}, ""
    if isinstance(small, LockStepProgram):
        words = sorted(interpret(small, build.wave).words.items())
        lines = (f"OUT({i // MOST_THREADS})[{i % MOST_THREADS}] = {word:#x}\n" for i, word in words if word)
        source.with_suffix(".right").write_text("".join(lines))
        steps = f"// The right output is in {source.with_suffix('.right')}\n"
    else:
        ways["right"] = build.oracle()
    for name, way in ways.items():
        library = source.with_suffix(f".{name}.so")
        settings = [f"{name}={value}" for name, value in tools.environment(way).items()]
        steps += f"// {shlex.join(tools.command(way, source, library))}\n"
        steps += f"// {shlex.join(['env', *settings, str(tools.runner), 'dump', str(library), '0'])}\n"
    source.write_text(steps + batch_source([small]))
    print(f"{source}:\n{source.read_text()}", flush=True)


def pack(tools: Tools, programs: Sequence[Program], build: Build, folder: Path) -> None:
    with tempfile.TemporaryDirectory(prefix="difftest-") as work:
        records = tools.records(programs, build, Path(work))
        if None in records:
            raise SystemExit(f"seed {programs[records.index(None)].seed} crashes or hangs as scalar code")
        library = tools.prepare(programs, build, records, Path(work))
        for file in (library, library.with_suffix(".record")):
            shutil.copy(file, folder)


def native_levels() -> list[str]:
    flags = set(Path("/proc/cpuinfo").read_text().split())
    return ["v2"] + ["v3"] * ("avx2" in flags) + ["v4"] * ("avx512vl" in flags)


def parse_arguments() -> argparse.Namespace:
    epilog = "Each batch is built at every level. Batches take turns among the targets, waves and checks."
    parser = argparse.ArgumentParser(description=__doc__, epilog=epilog)
    add = parser.add_argument
    add("--build", type=Path, default=HERE.parent.parent / "build", help="Rukh's build folder")
    add("--prefix", type=Path, help="the prefix to test, if not the build folder's")
    add("--lock-step", action="store_true", help="make kernels that rely on lock-step, skip barriers and poll")
    add("--seed", type=int, default=0, help="the first kernel's; each next kernel has the next")
    add("--count", type=int, default=200, help="how many kernels")
    add("--size", type=int, help="roughly how many statements in each")
    add("--batch", type=int, help="how many in a translation unit")
    add("--target", nargs="+", choices=["v2", "v3", "v4", "nvidia"], default=native_levels())
    add("--wave", nargs="+", type=int, choices=[32, 64], default=[32, 64])
    add("--level", nargs="+", type=int, choices=[0, 1, 2, 3], default=[3], help="of optimisation")
    add("--scalar", action="store_true", help="test optimised scalar code in place of vector code")
    add("--long-kernel", type=int, default=0, metavar="N", help="a low limit, to test the forms of long kernels")
    add("--check", nargs="+", default=[""], metavar="KINDS", help="build in the checker, which must find nothing")
    add(
        "--without",
        nargs="+",
        choices=sorted({*race_free.FEATURES, *lock_step.FEATURES}),
        default=[],
        help="features to leave out",
    )
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    add("--shrink", type=int, default=1, metavar="N", help="shrink the first N failures")
    add("--pack", type=Path, metavar="FOLDER", help="only build, for FOLDER/run to check on another machine")
    add("--print", action="store_true", help="only print the kernels")
    small = parser.parse_known_args()[0].lock_step
    parser.set_defaults(size=4 if small else 12, batch=50 if small else 25)
    arguments = parser.parse_args()
    if (
        min(arguments.count, arguments.size, arguments.batch, arguments.jobs) < 1
        or not 0 <= arguments.seed < 2**32 - arguments.count
    ):
        parser.error("--count, --size, --batch and --jobs must be positive, and seeds must fit 32 bits")
    return arguments


def generate(seed: int, build: Build, arguments: argparse.Namespace) -> Program:
    if not arguments.lock_step:
        return race_free.generate(seed, arguments.size, arguments.without)
    without = [*arguments.without, *lock_step.FINDINGS * bool(build.check)]
    return lock_step.generate(seed, arguments.size, build.wave, without)


def main() -> int:
    arguments = parse_arguments()
    seeds = range(arguments.seed, arguments.seed + arguments.count)
    ways = itertools.product(arguments.wave, arguments.target, arguments.check)
    builds = [
        Build(target, wave, arguments.level[0], arguments.scalar, check, arguments.long_kernel)
        for wave, target, check in ways
    ]
    if arguments.print:
        print(batch_source([generate(seed, builds[0], arguments) for seed in seeds]))
        return 0
    root = arguments.build.resolve()
    tools = Tools((arguments.prefix or root / "prefix").resolve(), root / "tests/differential_runner")
    if not tools.runner.exists():
        raise SystemExit(f"no {tools.runner}; build the target differential_runner")
    batches = list(
        zip((seeds[i : i + arguments.batch] for i in range(0, len(seeds), arguments.batch)), itertools.cycle(builds))
    )

    if arguments.pack:
        (arguments.pack / "lib").mkdir(parents=True, exist_ok=True)
        for library in ("libamdhip64.so.6", "librukh_core.so"):
            shutil.copy(tools.prefix / "lib" / library, arguments.pack / "lib")
        shutil.copy(tools.runner, arguments.pack / "runner")
        (arguments.pack / "run").write_text(PACKED_SCRIPT)
        (arguments.pack / "run").chmod(0o755)

    events: list[str] = []

    def test(batch: tuple[range, Build]) -> list[tuple[Program, Build, str]]:
        programs, found = [generate(seed, batch[1], arguments) for seed in batch[0]], []
        events.extend(event for program in programs if isinstance(program, LockStepProgram) for event in program.events)
        for build in (replace(batch[1], level=level) for level in arguments.level):
            if arguments.pack:
                pack(tools, programs, build, arguments.pack)
                continue
            for program, failure in zip(programs, tools.failures(programs, build), strict=True):
                if failure:
                    print(f"seed {program.seed}, {build}: {failure}", flush=True)
                    found.append((program, build, failure))
        return found

    with ThreadPoolExecutor(arguments.jobs) as pool:
        failures = list(itertools.chain.from_iterable(pool.map(test, batches)))
    for event, count in Counter(events).most_common():
        print(f"{count} kernels have {event}")
    agreeing = len(seeds) - len({program.seed for program, _, _ in failures})
    outcome = f"packed {len(seeds)} kernels" if arguments.pack else f"{agreeing} of {len(seeds)} kernels agree"
    print(f"{outcome}, for {', '.join(sorted({build.target for _, build in batches}))}", flush=True)
    for failure in failures[: arguments.shrink]:
        report(tools, *failure, root / "differential")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
