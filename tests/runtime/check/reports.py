"""RUKH_CHECK: the choice of kinds, suppressions, stopping early, and SARIF."""

import json
import shutil
import unittest
from urllib.parse import unquote, urlparse

from support import FINDINGS_STATUS, INPUTS, SCRATCH, build, findings, line_of, run

OVERRUN = line_of("mistakes.hip", "void overrun")
COLLIDE = line_of("mistakes.hip", "void collide")
OWN_STATUS, FAILED_CALL_STATUS = 3, 2


class Reports(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.source = SCRATCH / 'a "naïve" {0} \\ [name] %s' / "mistakes.hip"
        cls.source.parent.mkdir()
        shutil.copy(INPUTS / "mistakes.hip", cls.source)
        cls.program = build(cls.source, "--rukh-check", "-O1")

    def kinds(self, setting):
        result = run(self.program, RUKH_CHECK=setting)
        found = [kind for kind, _ in findings(result.stderr)]
        self.assertEqual(result.returncode, FINDINGS_STATUS if found else OWN_STATUS, result.stderr)
        return found

    def suppressing(self, text):
        (SCRATCH / "suppressions").write_bytes(text.encode())
        return f"suppress={SCRATCH / 'suppressions'}"

    def test_program_goes_on_and_findings_are_counted(self):
        result = run(self.program)
        expected = [("out-of-bounds", {f"mistakes.hip:{OVERRUN}"}), ("race", {f"mistakes.hip:{COLLIDE}"})]
        self.assertEqual(findings(result.stderr), expected)
        self.assertIn("by kernel collide(int*), block (0, 0, 0), thread (1, 0, 0)", result.stderr)
        self.assertIn("1000001 findings, 2 distinct", result.stderr)
        self.assertEqual((result.stdout, result.returncode), ("the end\n", FINDINGS_STATUS))

    def test_kinds(self):
        self.assertEqual(self.kinds("race"), ["race"])
        self.assertEqual(self.kinds("addresses"), ["out-of-bounds"])
        self.assertEqual(self.kinds("all, no-race"), ["out-of-bounds", "leak"])
        self.assertEqual(self.kinds("barrier,misaligned"), [])

    def test_stop(self):
        result = run(self.program, RUKH_CHECK="stop")
        self.assertEqual((len(findings(result.stderr)), result.stdout, result.returncode), (1, "", FINDINGS_STATUS))

    def test_stop_completes_the_trace(self):
        run(self.program, RUKH_CHECK="stop", RUKH_TRACE=SCRATCH / "trace")
        self.assertIn("hipMalloc", [event.get("name") for event in json.loads((SCRATCH / "trace").read_text())])

    def test_crash_after_a_finding(self):
        self.assertEqual(run(self.program, "crash").returncode, FINDINGS_STATUS)

    def test_ignoring_host_pointers_keeps_the_result(self):
        for setting in ("race", "misaligned", self.suppressing("host-pointer: overrun")):
            self.assertEqual(run(self.program, "host", RUKH_CHECK=setting).returncode, 1, setting)

    def test_suppressions(self):
        self.assertEqual(self.kinds(self.suppressing("race: collide\nrace: overrun\n")), ["out-of-bounds"])
        self.assertEqual(self.kinds(self.suppressing(f"\ufeff# known\r\nall: mistakes.hip:{OVERRUN}\r\n")), ["race"])
        self.assertEqual(self.kinds(self.suppressing("all: mis*.hip")), [])

    def test_sarif(self):
        run(self.program, RUKH_CHECK=f"sarif={SCRATCH / 'report'}")
        report = json.loads((SCRATCH / "report").read_text())
        self.assertEqual(report["version"], "2.1.0")
        found = []
        for result in report["runs"][0]["results"]:
            place = result["locations"][0]["physicalLocation"]
            path = unquote(urlparse(place["artifactLocation"]["uri"]).path)
            found.append((result["ruleId"], path, place["region"]["startLine"]))
        self.assertEqual(found, [("out-of-bounds", str(self.source), OVERRUN), ("race", str(self.source), COLLIDE)])

    def test_sarif_of_a_clean_run(self):
        run(self.program, RUKH_CHECK=f"barrier,sarif={SCRATCH / 'report'}")
        self.assertEqual(json.loads((SCRATCH / "report").read_text())["runs"][0]["results"], [])

    def test_memory_from_before_the_checker_started_raises_no_alarm(self):
        plugin = build("late.hip", "--rukh-check", "-O0", "-DPLUGIN", "-shared", "-fPIC")
        result = run(build("late.hip", "-O0"), plugin)
        self.assertEqual((result.stderr, result.returncode), ("", 0))

    def test_bad_settings(self):
        for setting, cause in [
            ("racee", 'unknown word "racee"'),
            (self.suppressing("race: collide\ncollide\n"), "suppressions:2: a suppression is"),
            (f"suppress={SCRATCH / 'absent'}", "absent: No such file"),
            (f"sarif={SCRATCH / 'absent/report'}", "cannot write the report"),
        ]:
            with self.subTest(setting):
                result = run(self.program, RUKH_CHECK=setting)
                self.assertIn(cause, result.stderr)
                self.assertEqual(result.returncode, FAILED_CALL_STATUS)
