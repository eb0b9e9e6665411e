"""Builds and runs the programs of inputs/ with the prefix that ROCM_PATH names."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

INPUTS = Path(__file__).resolve().parent / "inputs"
FINDINGS_STATUS = 66
scratch = tempfile.TemporaryDirectory(prefix="rukh-check-")
SCRATCH = Path(scratch.name)


def build(source, *flags):
    program = Path(tempfile.mkdtemp(dir=SCRATCH), "program")
    hipcc = Path(os.environ["ROCM_PATH"], "bin/hipcc")
    subprocess.run([hipcc, "-std=c++20", "-w", "-g", INPUTS / source, "-o", program, *flags], check=True)
    return program


def run(*command, **settings):
    environment = os.environ | {name: str(value) for name, value in settings.items()}
    return subprocess.run(
        command, cwd=INPUTS, env=environment, capture_output=True, text=True, errors="replace", timeout=120
    )


def findings(report):
    """Each one's kind, and the places that its first line names."""
    return [
        (kind, set(re.findall(r"\w+\.hip:\d+", rest)))
        for kind, rest in re.findall(r"^rukh: ([a-z-]+): (.*)", report, re.MULTILINE)
    ]


def line_of(source, text):
    (number,) = [i for i, line in enumerate((INPUTS / source).read_text().splitlines(), 1) if text in line]
    return number
