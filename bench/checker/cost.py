"""The checker's cost in time and memory, over the kernel benchmark. Any finding or wrong result is a failure."""

import argparse
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean


@dataclass
class Cost:
    milliseconds: float
    kilobytes: int


def measure(program: Path, case: str, setting: str, flags: list[str]) -> Cost:
    environment = {**os.environ, "RUKH_DEVICE": "cpu", "RUKH_CHECK": setting}
    command = [str(program), case, "--rounds=1", *flags]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    time = re.search(r"([\d.]+) ms", output)
    if status != 0 or not time:
        raise SystemExit(f"{program.name} {case} failed:\n{output}")
    return Cost(float(time[1]), usage.ru_maxrss)


def print_row(name: str, ratios: list[float]) -> None:
    print(f"{name:16}" + "".join(f"{ratio:17.1f}x" for ratio in ratios), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the benchmarks were built")
    parser.add_argument("cases", nargs="*", help="default: all")
    parser.add_argument("--quick", action="store_true", help="a quarter of the work")
    arguments = parser.parse_args()
    waves, lanes, checked = (arguments.folder / f"kernel_bench{end}" for end in ("", "_lanes", "_checked"))
    cases = arguments.cases or subprocess.check_output([waves, "--list"], text=True).split()
    flags = ["--quick"] * arguments.quick

    headings = ("addresses/waves", "addresses/lanes", "everything/lanes", "memory")
    print(" " * 16 + "".join(f"{heading:>18}" for heading in headings))
    rows = []
    for case in cases:
        fast, plain, everything = (measure(program, case, "", flags) for program in (waves, lanes, checked))
        addresses = measure(checked, case, "addresses", flags)
        pairs = [(addresses, fast), (addresses, plain), (everything, plain)]
        rows.append([a.milliseconds / b.milliseconds for a, b in pairs] + [everything.kilobytes / plain.kilobytes])
        print_row(case, rows[-1])
    print_row("geometric mean", [geometric_mean(column) for column in zip(*rows, strict=True)])


if __name__ == "__main__":
    main()
