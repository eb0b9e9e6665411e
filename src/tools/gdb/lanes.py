"""Adds the command `lanes` to gdb.

Each lane is a fiber with a stack of its own. Its record starts at the address of its threadIdx, and has the type
__rukh_fiber; see debug_variables.cpp in the compiler. To look at a waiting lane, this lends gdb its registers.
"""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager

import gdb

# What a waiting fiber has at the top of its stack.
SAVED = ("r15", "r14", "r13", "r12", "rbx", "rbp", "rip")


def frames_from(frame: gdb.Frame | None) -> list[gdb.Frame]:
    """Those that have source code, from the outermost to this one."""
    frames = []
    while frame is not None:
        if frame.function() is not None:
            frames.append(frame)
        frame = frame.older()
    return frames[::-1]


def set_registers(values: dict[str, int]) -> None:
    for name, value in values.items():
        gdb.newest_frame().select()
        gdb.parse_and_eval(f"${name} = {value}")


@contextmanager
def on_stack(top: gdb.Value) -> Iterator[None]:
    level = gdb.selected_frame().level()
    own = {name: int(gdb.newest_frame().read_register(name)) for name in ("rsp", *SAVED)}
    words = top.cast(gdb.lookup_type("long").pointer())
    try:
        set_registers({"rsp": int(words + len(SAVED))} | {name: int(words[i]) for i, name in enumerate(SAVED)})
        yield
    finally:
        set_registers(own)
        frame = gdb.newest_frame()
        for _ in range(level):
            frame = frame.older()
        frame.select()


def show(expression: str) -> str:
    return str(gdb.execute(f"output {expression}", to_string=True))


def show_waiting(fiber: gdb.Value, expression: str, calls: list[str], line: int) -> str:
    """`calls` are the functions down to the selected frame, which is at `line`."""
    if not fiber["stack_pointer"]:
        return "<finished>" if fiber["position"] else "<not started>"
    with on_stack(fiber["stack_pointer"]):
        frames = frames_from(gdb.newest_frame())
        if [frame.name() for frame in frames[: len(calls)]] != calls:
            return "<in another function>"
        frame = frames[len(calls) - 1]
        between_lines = len(frames) == len(calls) and str(fiber["meeting"]).endswith("line")
        own_line = int(fiber["value"]) if between_lines else frame.find_sal().line
        frame.select()
        try:
            text = show(expression)
        except gdb.error as error:
            text = f"<{error}>"
        return text if own_line == line else f"{text} (at line {own_line})"


class Lanes(gdb.Command):  # type: ignore[misc]
    """Print an expression in each lane of the current wave.
    Usage: lanes[/FORMAT] EXPRESSION
    The kernel must be compiled with -g -O0. A lane that waits elsewhere is shown with its line."""

    def __init__(self) -> None:
        super().__init__("lanes", gdb.COMMAND_DATA, gdb.COMPLETE_EXPRESSION)

    def invoke(self, expression: str, _from_terminal: bool) -> None:
        frame = gdb.selected_frame()
        try:
            own = frame.read_var("threadIdx").address.cast(gdb.lookup_type("__rukh_fiber", frame.block()).pointer())
        except (ValueError, RuntimeError):
            raise gdb.GdbError("The selected frame is not in a kernel that was compiled with -g -O0.") from None
        try:
            own_text = show(expression)
        except gdb.error as error:
            raise gdb.GdbError(str(error)) from None
        calls, line = [each.name() for each in frames_from(frame)], frame.find_sal().line
        lane = int(own["index"]) % int(own["wave_size"])
        count = min(int(own["wave_size"]), int(own["count"]) - int(own["index"]) + lane)
        texts = [
            own_text if i == lane else show_waiting((own + (i - lane)).dereference(), expression, calls, line)
            for i in range(count)
        ]
        for text, run in itertools.groupby(range(count), texts.__getitem__):
            lanes = list(run)
            name = f"lane {lanes[0]}" if len(lanes) == 1 else f"lanes {lanes[0]}-{lanes[-1]}"
            gdb.write(f"{'*' if lane in lanes else ' '} {name}: {text}\n")


Lanes()
