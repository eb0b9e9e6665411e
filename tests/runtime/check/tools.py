"""Kernels under gdb and llvm-cov, and the report of a fault without the checker."""

import os
import re
import signal
import unittest
from pathlib import Path

from support import SCRATCH, build, line_of, run

SOURCE = "debugged.hip"
LANES = "lanes.hip"
ROCGDB = Path(os.environ["ROCM_PATH"], "bin/rocgdb")


class Tools(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.scalar = build(SOURCE, "-O0")
        cls.lanes = build(LANES, "-O0", "--rukh-devices=cpu")
        cls.waves = build(SOURCE, "-O3")

    def gdb(self, program, *commands, debugger="gdb"):
        words = [word for command in commands for word in ("-ex", command)]
        result = run(debugger, "-nx", "-batch", *words, program, DEBUGINFOD_URLS="", RUKH_THREADS=1)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def test_gdb(self):
        for debugger in ("gdb", ROCGDB):
            self.step_through(debugger)

    def step_through(self, debugger):
        call = line_of(SOURCE, "const int doubled")
        text = self.gdb(
            self.scalar,
            *(f"break {SOURCE}:{call} if blockIdx.x == 2 && threadIdx.x == 5", "run"),
            *("print threadIdx", "print blockIdx.x", "print i", "print factor", "print staged[63]"),
            *("delete", "step", "backtrace 2", "next", "print result", "finish", "next", "print doubled"),
            debugger=debugger,
        )
        values = re.findall(r"\$\d+ = (.*)", text)
        self.assertEqual(values, ["{x = 5, y = 0, z = 0}", "2", "133", "3", "573", "798", "798", "798"], text)
        self.assertRegex(text, rf"#0 +twice \(value=399\).*\n#1 .* in scale \(.*{SOURCE}:{call}\n")

    def test_lanes(self):
        inside, after = line_of(LANES, "steps += 10"), line_of(LANES, "const __hip_bfloat16 quarter")
        text = self.gdb(
            self.lanes,
            *(f"tbreak {LANES}:{inside} if i == 35 && round == 1", "run", "lanes steps"),
            *(f"tbreak {LANES}:{line_of(LANES, 'return result')} if threadIdx.x == 35", "continue", "lanes result"),
            *("up", "lanes/x i / 4", "lanes quarter", "print i"),
            *(f"break {LANES}:{line_of(LANES, 'return out')}", "continue", "print out[37]"),
            debugger=ROCGDB,
        )
        self.assertEqual(
            re.findall(r"^[* ] lanes? [0-5].*", text, re.MULTILINE),
            [
                *(f"  lane 0: 0 (at line {after})", f"  lane 1: 10 (at line {after})", "* lanes 2-3: 10"),
                *(f"  lane 4: 0 (at line {after})", f"  lane 5: 10 (at line {after})"),
                *("* lanes 0-3: -2", "  lanes 4-5: -2.25"),
                *("* lanes 0-3: 0x8", "  lanes 4-5: 0x9"),
                *("* lanes 0-3: -2", "  lanes 4-5: -2.25"),
            ],
            text,
        )
        self.assertIn("  lanes 6-7: <in another function>\n", text)
        self.assertRegex(text, r"(?s)= 35\n.*= 7.75\n")

    def test_narrow_floats(self):
        kinds = ("e4m3", "e5m2", "e4m3_fnuz", "e5m2_fnuz")
        prints = [f"print {kind}.{member}" for kind in kinds for member in ("narrow", "wide")]
        start = ("set print elements 0", "set print repeats 0", "set width 0", "break main", "run")
        text = self.gdb(self.lanes, *start, *prints, "print others", debugger=ROCGDB)
        *tables, others = re.findall(r"\$\d+ = {(.*)}", text)
        numbers = [[f"{float(word.split('(')[0]):g}" for word in table.split(", ")] for table in tables]
        self.assertEqual([len(table) for table in numbers], [256] * 8)
        self.assertEqual(numbers[0::2], numbers[1::2])
        expected = "half = 0.5, pair = {1.5, -3.00406e+38}, older = 256, builtin = 2.5, four = {1, 2, 3, -4}"
        self.assertEqual(others, expected)

    def test_gdb_stops_in_waves(self):
        text = self.gdb(self.waves, f"break {SOURCE}:{line_of(SOURCE, 'y[i] = doubled')}", "run", "backtrace")
        self.assertRegex(text, r"#0 .*scale")

    def test_profilers_see_kernels_by_name(self):
        symbols = run("nm", "--demangle", "--defined-only", self.waves).stdout
        self.assertRegex(symbols, r"(?m) t .*scale\(int\*, int, char\)")

    def test_fault(self):
        for program, thread in [
            (self.scalar, r"thread \(5, 0, 0\)"),
            (self.waves, r"one of the threads \(0, 0, 0\) to"),
        ]:
            result = run(program, "fault")
            self.assertRegex(result.stderr, rf"kernel scale.*, block \(2, 0, 0\), {thread}.* at address 0x40\b")
            self.assertEqual(result.returncode, -signal.SIGABRT)

    def test_assertion(self):
        for program in (self.scalar, self.waves):
            result = run(program, "assert")
            self.assertRegex(result.stderr, r"kernel scale.*, block \(2, 0, 0\), thread \(5, 0, 0\).*i != 133")
            self.assertIn(f"{SOURCE}:{line_of(SOURCE, 'assert(')}", result.stderr)

    def test_coverage(self):
        llvm, raw, merged = Path(os.environ["LLVM_BIN"]), SCRATCH / "raw", SCRATCH / "merged"
        for level in ("-O0", "-O2"):
            program = build(SOURCE, level, "-fprofile-instr-generate", "-fcoverage-mapping")
            self.assertEqual(run(program, LLVM_PROFILE_FILE=raw).returncode, 0)
            run(llvm / "llvm-profdata", "merge", raw, "-o", merged)
            text = run(llvm / "llvm-cov", "export", "-format=lcov", f"-instr-profile={merged}", program).stdout
            (record,) = [each for each in text.split("end_of_record") if re.search(rf"SF:.*{SOURCE}", each)]
            counts = {int(line): int(count) for line, count in re.findall(r"DA:(\d+),(\d+)", record)}
            expected = {"2 * value": 256, "factor * i": 256, "volatile": 0, "y[i] = doubled": 64, "hipMalloc": 1}
            self.assertEqual({text: counts.get(line_of(SOURCE, text)) for text in expected}, expected)
