"""Cuts a failing kernel down to a small one. Every cut keeps to the generator's rules."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from program import BLOCK, FIXED, STATEMENT, Node, Program

CONSTANTS = {"U": "1u", "W": "1ull", "F": "1.0f", "D": "1.0", "B": "true", "X": "t"}
CANDIDATES = 24  # Compiled together, as starting the compiler costs more than a kernel.

Cut = tuple[Node, Node]
Judge = Callable[[Sequence[Program]], list[bool]]


def cuts(code: Node, expressions: bool) -> Iterator[Cut]:
    for node in code.walk():
        if node.kind == STATEMENT:
            yield node, Node(BLOCK)
            if node.transparent:
                yield from ((node, child) for child in node.children if child.kind == BLOCK and child.children)
        elif expressions and node.kind in CONSTANTS and node.children:
            yield from ((node, child) for child in node.children if child.kind == node.kind)
            # A jump under a constant condition could put a wave operation on a path that leaves a loop, but the
            # generator gives such jumps conditions that are not of kind B.
            yield node, Node(node.kind, CONSTANTS[node.kind])


def without_unused_functions(code: Node) -> Node:
    """Callers come after their callees, so one sweep backward finds all that are used."""
    kept: list[Node] = []
    for function in reversed(code.children):
        name = re.search(r"function@_\d+", function.text)
        if function.kind != FIXED or not name or any(name[0] in str(caller) for caller in kept):
            kept.insert(0, function)
    return replace(code, children=kept)


def shrink(program: Program, still_fail: Judge) -> Program:
    def after(chosen: Sequence[Cut]) -> Program:
        return replace(program, code=without_unused_functions(program.code.edited(dict(reversed(chosen)))))

    for expressions in (False, True):
        refused: set[str] = set()
        while True:
            options = [cut for cut in cuts(program.code, expressions) if f"{cut[0]} -> {cut[1]}" not in refused]
            options = sorted(options, key=lambda cut: len(str(cut[1])) - len(str(cut[0])))[:CANDIDATES]
            if not options:
                break
            verdicts = still_fail([after([cut]) for cut in options])
            good = [cut for cut, fails in zip(options, verdicts, strict=True) if fails]
            refused |= {f"{cut[0]} -> {cut[1]}" for cut in options if cut not in good}
            if good:
                # Cuts that work alone mostly work together.
                together = [after(good[:count]) for count in range(len(good), 1, -1)]
                verdicts = still_fail(together) if together else []
                program = together[verdicts.index(True)] if any(verdicts) else after(good[:1])
    for smaller in (replace(program, grid=(1, 1), block=(32, 1, 1)), replace(program, grid=(1, 1))):
        if still_fail([smaller])[0]:
            return smaller
    return program
