"""RUKH_TRACE and libroctx64."""

import json
import unittest

from support import SCRATCH, build, run

FILE = SCRATCH / "trace.json"


class Trace(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.program = build("traced.hip", "-lrocblas", "-lroctx64")
        cls.result = run(cls.program, RUKH_TRACE=FILE)
        cls.events = json.loads(FILE.read_text())

    def having(self, **fields):
        return [event for event in self.events if fields.items() <= event.items()]

    def test_program_is_undisturbed(self):
        for result in (self.result, run(self.program)):
            self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_each_stream_has_a_track_in_order(self):
        tracks = {event["args"]["name"]: event["tid"] for event in self.having(name="thread_name")}
        first, second = (self.having(ph="X", tid=tracks[f"device 0, stream {number}"]) for number in (1, 2))
        self.assertEqual([event["name"] for event in first], ["fill", "smooth(float*, int)"])
        self.assertEqual(first[1]["args"]["grid"], [256, 1, 1])
        self.assertEqual((second[-1]["name"], second[-1]["args"]), ("copy device to host", {"bytes": 4 << 16}))
        self.assertEqual(len(second), 2)
        work = first + second
        for earlier, later in zip(work, work[1:], strict=False):
            self.assertGreater(earlier["dur"], 0)
            self.assertLessEqual(earlier["ts"] + earlier["dur"], later["ts"] + 0.1)

    def test_calls_nest_in_ranges(self):
        stack, inside = [], {}
        for event in self.events:
            if event["ph"] == "B":
                inside.setdefault(tuple(stack), []).append(event["name"])
                stack.append(event["name"])
            elif event["ph"] == "E":
                stack.pop()
        self.assertEqual(stack, [])
        calls = ["hipMemsetAsync", "hipLaunchKernel", "hipEventRecord", "hipStreamWaitEvent", "rocblas_scopy"]
        self.assertEqual(inside[('a "quoted" \\ name\n\ufffd',)], [*calls, "hipMemcpyAsync", "hipDeviceSynchronize"])

    def test_marks_and_free_ranges(self):
        (begin,), (mark,), (end,) = self.having(ph="b", name="whole"), self.having(name="queued"), self.having(ph="e")
        self.assertEqual(begin["id"], end["id"])
        self.assertTrue(begin["ts"] < mark["ts"] < end["ts"])

    def test_long_trace_is_on_disk_before_the_end(self):
        run(self.program, "killed", RUKH_TRACE=SCRATCH / "killed")
        events = json.loads((SCRATCH / "killed").read_text() + "]")
        self.assertGreater(sum(event.get("cat") == "kernel" for event in events), 4000)

    def test_unwritable_path(self):
        result = run(self.program, RUKH_TRACE=SCRATCH / "absent/trace.json")
        self.assertRegex(result.stderr, "cannot write the trace .*absent/trace.json.*No such file")
        self.assertEqual(result.returncode, 2)
