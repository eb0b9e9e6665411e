"""Each planted bug is found, with its kind and lines, and its twin is silent. inputs/planted.hip gives the format."""

import re
import unittest
from dataclasses import dataclass, field

from support import FINDINGS_STATUS, INPUTS, build, findings, run

ADDRESS_KINDS = {"out-of-bounds", "use-after-free", "misaligned", "host-pointer"}


@dataclass
class Case:
    name: str
    kind: str
    faulty: set = field(default_factory=set)
    noted: set = field(default_factory=set)


def read_cases():
    cases = []
    for source in re.findall(r'#include "(.*)"', (INPUTS / "planted.hip").read_text()):
        for number, line in enumerate((INPUTS / source).read_text().splitlines(), 1):
            if heading := re.fullmatch(r"namespace (\w+) \{ +// ([a-z-]+)", line):
                cases.append(Case(*heading.groups()))
            elif line.endswith("// !"):
                cases[-1].faulty.add(f"{source}:{number}")
            elif line.endswith("// note"):
                cases[-1].noted.add(f"{source}:{number}")
    return cases


class Planted(unittest.TestCase):
    def check_case(self, program, case, setting):
        twin = run(program, case.name, "twin", RUKH_CHECK=setting)
        self.assertEqual((twin.stderr, twin.returncode), ("", 0))
        if case.kind == "nothing":
            return
        if case.kind == "lock-step":
            by_default = run(program, case.name, "bug")
            self.assertEqual((by_default.stderr, by_default.returncode), ("", 0))
        bug = run(program, case.name, "bug", RUKH_CHECK=setting)
        found = findings(bug.stderr)
        self.assertEqual({kind for kind, _ in found}, {case.kind}, bug.stderr)
        self.assertEqual(set().union(*(places for _, places in found)), case.faulty, bug.stderr)
        for place in case.noted:
            self.assertRegex(bug.stderr, rf"\b{place}\b")
        self.assertEqual(bug.returncode, FINDINGS_STATUS)

    def check(self, level, architecture):
        flags = [level, f"--offload-arch={architecture}", "-lrocsolver", "-lrocblas"]
        program = build("planted.hip", "--rukh-check", *flags)
        cases = read_cases()
        self.assertGreaterEqual(sum(case.kind != "nothing" for case in cases), 60)
        for case in cases:
            other_body = ["addresses"] if case.kind in ADDRESS_KINDS | {"nothing"} else []
            for setting in [{"leak": "all", "lock-step": "all,no-leak"}.get(case.kind, ""), *other_body]:
                with self.subTest(case.name, RUKH_CHECK=setting):
                    self.check_case(program, case, setting)

    def test_unoptimised_waves_of_32(self):
        self.check("-O0", "gfx1030")

    def test_unoptimised_waves_of_64(self):
        self.check("-O0", "gfx90a")

    def test_optimised_waves_of_32(self):
        self.check("-O1", "gfx1030")

    def test_optimised_waves_of_64(self):
        self.check("-O1", "gfx90a")
