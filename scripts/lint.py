"""Runs the formatters and linters over the repository. `./dev lint` installs them and calls this."""

import argparse
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCES = {".c", ".cpp", ".hip"}
FORMATTED = SOURCES | {".h", ".hpp", ".cu", ".cl", ".inc"}


def output_of(*command: str) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def tracked_files(paths: list[Path]) -> list[Path]:
    names = output_of("git", "ls-files", "-z", "-co", "--exclude-standard", "--", *(str(p.resolve()) for p in paths))
    return [ROOT / name for name in names.split("\0") if (ROOT / name).is_file()]


def is_shell(file: Path) -> bool:
    with file.open("rb") as stream:
        first = stream.readline().rstrip()
    return file.suffix == ".sh" or (first.startswith(b"#!") and first.endswith(b"sh"))


def hip_host_command(file: Path, hipcc_words: list[str], resources: str) -> list[str]:
    """Clang's host pass over a HIP file, with the macros and folders that the build gives hipcc."""
    root = ["-D__AMDGCN_WAVEFRONT_SIZE=32", "-D__AMDGCN_WAVEFRONT_SIZE__=32"]
    if any(word.endswith("/rocm-7/bin/hipcc") for word in hipcc_words):
        root = [f"-I{ROOT / 'src/abi/rocm7/include'}"]
    return [
        *("clang++-22", "-x", "hip", "-std=c++20", "--offload-host-only", "--offload-arch=gfx1030"),
        *("-nogpuinc", "-nogpulib", "-isystem", f"{resources}/include/cuda_wrappers"),
        *("-include", "__clang_hip_runtime_wrapper.h"),
        *root,
        *(word for word in hipcc_words if word.startswith(("-D", "-I", "-Wno-"))),
        *("-c", str(file)),
    ]


def write_database(build: Path, sources: list[Path]) -> Path:
    """Writes a compilation database with one command for each source, however often the build compiles it."""
    built: dict[Path, list[str]] = {}
    for edge in json.loads(output_of("ninja", "-C", str(build), "-t", "compdb")):
        if Path(edge["file"]).suffix in SOURCES and " -c " in edge["command"]:
            built.setdefault((build / edge["file"]).resolve(), shlex.split(edge["command"]))
    resources = output_of("clang++-22", "-print-resource-dir").strip()
    folders = [ROOT / "include", ROOT / "src", ROOT / "tests", build / "generated" / "include"]
    defaults = ["-D__HIP_PLATFORM_AMD__", *(f"-I{folder}" for folder in folders)]
    defaults += output_of("mpicc", "--showme:compile").split()
    entries = []
    for file in sources:
        words = built.get(file, [])
        if file.suffix == ".hip" or any(word.endswith("/hipcc") for word in words):
            words = hip_host_command(file, [*words, *defaults], resources)
        elif words:
            words = words[next(i for i, word in enumerate(words) if Path(word).name.startswith("clang")) :]
        else:
            language = ["clang-22"] if file.suffix == ".c" else ["clang++-22", "-std=c++20"]
            words = [*language, *defaults, "-c", str(file)]
        entries.append({"directory": str(build), "file": str(file), "arguments": words})
    folder = build / "lint"
    folder.mkdir(exist_ok=True)
    (folder / "compile_commands.json").write_text(json.dumps(entries, indent=1))
    return folder


def checks(build: Path, files: list[Path]) -> list[list[str]]:
    python = [file for file in files if file.suffix == ".py"]
    batches = [
        (["clang-format-22", "--dry-run", "--Werror"], [file for file in files if file.suffix in FORMATTED]),
        (["shellcheck"], [file for file in files if is_shell(file)]),
        (["ruff", "check", "--quiet"], python),
        (["ruff", "format", "--quiet", "--diff"], python),
        (["mypy"], [file for file in python if not file.is_relative_to(ROOT / "tests")]),
    ]
    # Files under an inputs/ folder are given to the compiler under test, and many are wrong on purpose.
    sources = [file for file in files if file.suffix in SOURCES and "inputs" not in file.relative_to(ROOT).parts]
    database = write_database(build, sources)
    batches += [(["clang-tidy-22", "--quiet", "-p", str(database)], [file]) for file in sources]
    return [[*tool, *map(str, inputs)] for tool, inputs in batches if inputs]


def passes(command: list[str]) -> bool:
    result = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if result.returncode != 0:
        print(f"{command[0]} failed:\n{result.stdout}", flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a configured build folder")
    parser.add_argument("paths", type=Path, nargs="*", help="files and folders to check (default: all)")
    arguments = parser.parse_args()
    files = tracked_files(arguments.paths)
    if not files:
        parser.error("the repository has no files there")
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = list(pool.map(passes, checks(arguments.build.resolve(), files))).count(False)
    print(f"lint: {len(files)} files, {failures} failed checks")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
