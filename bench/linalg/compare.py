"""Times rocBLAS and rocSOLVER on the CPU device beside the faster of MKL and OpenBLAS, and prints a Markdown table."""

import argparse
import json
import os
import statistics
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import chart
from cases import LISTED, Case, random_names

LIBRARIES = {"OpenBLAS": "openblas/lib/libopenblas.so.0", "MKL": "mkl/lib/libmkl_rt.so"}


@dataclass
class Result:
    name: str
    random: bool
    seconds: dict[str, float]
    peer: str
    ratio: float


def environment(threads: int) -> dict[str, str]:
    """Both sides get the same threads. The peers' spin for 2 ms: between their calls, but not into Rukh's turn."""
    inherited = {key: value for key, value in os.environ.items() if not key.startswith(("OPENBLAS_", "MKL_"))}
    count = str(threads)
    return inherited | {"RUKH_DEVICE": "cpu", "RUKH_THREADS": count, "OMP_NUM_THREADS": count, "KMP_BLOCKTIME": "2"}


def measure(cases: list[Case], options: argparse.Namespace) -> Iterator[dict[str, float]]:
    command = [f"{os.environ['RUKH_BUILD']}/bench/linalg_cpu", str(options.rounds)]
    for peer in options.peer or LIBRARIES:
        command += [peer, f"{os.environ['RUKH_PEERS']}/{LIBRARIES[peer]}"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=environment(options.threads)) as program:
        assert program.stdin and program.stdout
        for case in cases:
            print(case.routine, case.options, *case.sizes, case.count, file=program.stdin, flush=True)
            line = program.stdout.readline()
            if not line:
                sys.exit(f"bench/linalg: failed at {case.name}")
            yield json.loads(line)


def select(words: list[str]) -> list[Case]:
    names: list[str] = []
    for word in words or ["listed", "random"]:
        known = {"listed": LISTED, "random": random_names()}.get(word)
        found = known or ([word] if Case.parse(word) else [name for name in LISTED if word in name])
        if not found:
            sys.exit(f"bench/linalg: {word!r} is neither a case nor part of a listed one; see --help")
        names += found
    return [case for name in names if (case := Case.parse(name))]


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench linalg", description=__doc__)
    parser.add_argument(
        "cases",
        nargs="*",
        help="'listed', 'random', part of a listed case's name, or any case, such as 'zgemm NC 100x200x300 * 4', "
        "'strsm RUT 500x60' or 'dgetrf 1000' (default: listed and random)",
    )
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=5, help="turns that each contender gets (default: 5)")
    parser.add_argument("--peer", action="append", choices=LIBRARIES, help="only this peer")
    parser.add_argument("--json", type=Path, help="write every time to this file")
    parser.add_argument(
        "--chart", type=Path, help="draw the ratios in this SVG file (default, for a whole run: in build/)"
    )
    options = parser.parse_args()

    cases, drawn = select(options.cases), set(random_names())
    results = []
    print("| case | Rukh, ms | GFLOP/s | best peer | its ms | ratio |\n|---|--:|--:|---|--:|--:|")
    for seconds, case in zip(measure(cases, options), cases, strict=True):
        ours = seconds["Rukh"]
        theirs, peer = min((time, name) for name, time in seconds.items() if name != "Rukh")
        results.append(Result(case.name, case.name in drawn, seconds, peer, theirs / ours))
        rate = f"{case.flops() / ours / 1e9:.0f}" if case.flops() else ""
        print(
            f"| {case.name} | {ours * 1e3:.3g} | {rate} | {peer} | {theirs * 1e3:.3g} | {theirs / ours:.2f} |",
            flush=True,
        )

    shapes = [result for result in results if result.random]
    if shapes:
        worst = min(shapes, key=lambda result: result.ratio)
        mean = statistics.geometric_mean(result.ratio for result in shapes)
        print(f"\n{len(shapes)} random shapes: geometric mean {mean:.2f}, worst {worst.ratio:.2f} ({worst.name})")
    if options.json:
        options.json.write_text(json.dumps({"threads": options.threads, "cases": list(map(asdict, results))}, indent=1))
    if path := options.chart or (None if options.cases else Path(os.environ["RUKH_BUILD"], "linalg-cpu.svg")):
        bars = [(result.name, result.ratio) for result in results if not result.random]
        title = "The faster peer's time over Rukh's, on the CPU"
        path.write_text(chart.draw(title, bars, [result.ratio for result in shapes]))
        print(f"The chart is in {path}", file=sys.stderr)


if __name__ == "__main__":
    main()
