"""Makes a kernel from a seed that relies on how AMD runs a wave: in lock-step, and as one at a barrier.

The interpreter decides whether each access is certain, and the statements that it refuses are dropped. The rules here
keep AMD's optimiser from changing which lanes run together:

- Every condition has a key of its own, so that no jump can be threaded past a place where lanes rejoin.
- In a loop that may be unrolled, every condition also changes with the counter, by another key.
- A loop whose lanes have different counts is not unrolled, since its remainder would run apart from the other rounds.
- The paths that leave a loop or a function touch nothing that another thread does.

Kernels are small, since one exchange that the compiler sees can hide its missing another.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace

import statements as s
from accesses import Place, block_of
from interpreter import interpret
from memory import Uncertain
from polling import Polling
from program import FIXED, MOST_THREADS, STATEMENT, Node, choose

# The share of kernels that may use each.
FEATURES = {
    "atomics": 0.2,
    "barriers": 0.3,
    "calls": 0.3,
    "fences": 0.1,
    "plain-polls": 0.6,
    "polling": 0.2,
    "returns": 0.25,
    "stray-waves": 0.3,
    "unset": 0.12,
    "volatile": 0.2,
    "waves": 0.25,
    "widths": 0.2,
    "wrapping": 0.12,
}
FINDINGS = ("plain-polls", "stray-waves")  # The checker is right to report these.

BLOCKS = [(32, 1, 1), (64, 1, 1), (64, 1, 1), (128, 1, 1), (96, 1, 1), (7, 1, 1), (24, 1, 1), (37, 1, 1), (100, 1, 1)]
BLOCKS += [(32, 2, 1), (16, 4, 1), (16, 6, 1), (8, 4, 1), (8, 4, 3), (7, 5, 1), (3, 5, 7), (33, 3, 1), (1, 70, 1)]
BLOCKS += [(48, 2, 1), (8, 9, 1), (16, 3, 2), (24, 3, 1), (1, 64, 1)]
BLOCKS = BLOCKS * 5 + [(256, 1, 1), (16, 16, 1), (64, 2, 2), (1, 1, 1), (2, 1, 1), (MOST_THREADS, 1, 1)]
GRIDS = [(1, 1)] * 6 + [(2, 1), (1, 2), (3, 1)]

# These indices give groups of lanes one cell, the last two in blocks of one wave.
GROUP_INDICES = [
    "first + K % lanes",
    "first + (lane [/ 2|% K|& K|>> K % 4]) + Z",
    "first + t * Z + Z",
    "t - lane % K + Z",
    "Z",
    "threadIdx.[x|y] + Z",
]
RARE_CONDITIONS = ["(t + R) % [3|7] == 0", "([u0|u1] + R) % 5 == 0", "t + Z >= size - size / [2|8]", "lane < K"]

# Which lanes set a value, the shuffle, its argument and width, and which lanes use the result.
PARTLY_SET = [
    ("lane == Z", "__shfl", "[0|Z]", 0, "true"),
    ("lane == K % lanes", "__shfl", "K % lanes", 0, "true"),
    ("lane % 4 == Z", "__shfl", "0", 4, "true"),
    ("lane >= K", "__shfl_down", "K", 0, "lane + K < lanes"),
    ("lane + K < lanes", "__shfl_up", "K", 0, "lane >= K"),
    ("lane % 2 == Z", "__shfl_xor", "1", 0, "lane % 2 != Z"),
    ("lane [==|<=] Z", "readfirstlane", "0", 0, "true"),
    ("lane < K", "readfirstlane", "0", 0, "true"),
]

# The pointers of a kernel. Those that are not in STARTS point to the same arrays as the others.
POINTER_SETS = [*["a"] * 5, "g", "g", "g h", "g h", "a b", "a c", "dynamic", "table", "a g", "a g e"]
STARTS = ("a", "b", "dynamic", "g", "table")
IF_ELSE = "if ($0) {\n$1} else {\n$2}"
NESTING = 3


class Generator(Polling):
    def __init__(self, pick: random.Random, wave_size: int, without: Sequence[str]) -> None:
        features = {name for name, share in FEATURES.items() if pick.random() < share and name not in without}
        super().__init__(pick, features, wave_size, pick.choice(BLOCKS))
        grids = GRIDS[-3:] if "polling" in features and (self.waves == 1 or self.chance(0.4)) else GRIDS
        self.grid = pick.choice(grids) if self.size <= 256 else (1, 1)
        self.fuel = 0

    def simple(self, place: Place, whole_block: bool = False) -> Node:
        self.guards = []
        actions = ["load"] * 4 + ["store"] * 3 + ["add"] * 2 + ["atomic add"] * 3 * ("atomics" in self.features)
        actions += ["copy"] * 2 * ("widths" in self.features)
        node = self.access(self.random.choice(actions), place, whole_block=whole_block)
        node = self.mix(node) if node.kind == "U" else node
        return self.under(Node(FIXED, " && ".join(self.guards)), node) if self.guards else node

    def in_groups(self, place: Place) -> Node:
        """Groups of lanes have one cell each, which they change all at once, and read."""
        form = self.random.choice(GROUP_INDICES if self.waves == 1 else GROUP_INDICES[:-2])
        pointer, index = self.random.choice(place.pointers), self.keyed(form, literal=self.chance(0.25))
        steps = []
        for _ in range(self.random.randint(1, 2)):
            action = self.random.choice(["add", "add", "store"] + ["atomic add"] * 4 * ("atomics" in self.features))
            value = Node("U", "u1" if action == "atomic add" else self.keyed("(wave + R)"))
            steps.append(self.cell(action, pointer, index, value))
        steps.insert(self.random.randint(0, len(steps)), self.mix(self.cell("load", pointer, index)))
        return block_of(*steps)

    def statement(self, place: Place) -> Node:
        self.fuel -= 1
        self.distance = self.random.choice([1, 1, 2, 3, 4, 8, 13, 16, self.wave_size // 2])
        self.stride = self.random.choice([0, 1, 1, 2])
        on = self.features
        makers: list[Callable[[Place], Node]] = [self.simple] * 8 + [self.in_groups] * (1 + ("atomics" in on))
        makers += [lambda place: self.mix(self.wave_operation(place))] * 2 * ("waves" in on)
        makers += [self.partly_set] * 6 * ("unset" in on)
        makers += [self.leave_loop] * bool(place.counters) + [self.early_return] * 2 * ("returns" in on)
        if place.one_sided:
            makers += [self.barrier, self.phase, self.phase] * 2 * ("barriers" in on)
            makers += [self.fence] * 4 * ("fences" in on)
        if self.fuel >= 0 and place.depth < NESTING:
            makers += [self.branch] * (5 if "barriers" in on else 3) + [self.loop] * 3 + [self.tree, self.walk]
            makers += [self.call] * 4 * ("calls" in on)
        return self.random.choice(makers)(place)

    def block(self, place: Place) -> Node:
        return block_of(*(self.statement(place) for _ in range(self.random.choice([1, 1, 2, 2, 3]))))

    def leave_loop(self, place: Place) -> Node:
        return s.Break(STATEMENT, "if ($0) break;", [self.condition(place, RARE_CONDITIONS)])

    def early_return(self, place: Place) -> Node:
        leave = f"{{\nOUT({s.RESULTS})[id] = {s.RESULT};\nreturn;\n}}" if place.kernel else f"return {s.RESULT};"
        return s.Return(STATEMENT, f"if ($0) {leave}", [self.condition(place, RARE_CONDITIONS)])

    def fence(self, _: Place) -> Node:
        form = '[__threadfence_block()|__threadfence()|__builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "wavefront")];'
        return s.Fence(STATEMENT, choose(form, self.random))

    def barrier(self, place: Place) -> Node:
        barrier = s.Barrier(STATEMENT, "__syncthreads();")
        if "stray-waves" in self.features and self.chance(0.4):
            sides = [block_of(replace(barrier), self.simple(place)) for _ in "01"]
            parity = self.condition(place, ["(wave + R) % 2 == 0"])
            return s.Branch(STATEMENT, IF_ELSE, [parity, *sides], transparent=True)
        return self.under(self.condition(place), barrier) if self.chance(0.4) else barrier

    def phase(self, place: Place) -> Node:
        return block_of(self.barrier(place), self.simple(place, whole_block=True), self.barrier(place))

    def branch(self, place: Place) -> Node:
        if self.chance(0.65):
            return self.under(self.condition(place), *self.block(place.inside()).children)
        inner = place.inside(one_sided=False)
        if place.counters or self.chance(0.7):  # In a switch, a break would not leave the loop.
            children = [self.condition(place), self.block(inner), self.block(inner)]
            return s.Branch(STATEMENT, IF_ELSE, children, transparent=True)
        children = [self.condition(place, ["([t|u0] + R) % [3|4]"]), *(block_of(self.statement(inner)) for _ in "012")]
        text = "switch ($0) {\n" + "".join(f"case {case}: {{\n${case + 1}}} break;\n" for case in range(3)) + "}"
        return s.Branch(STATEMENT, text, children, transparent=True, cases=range(3))

    def loop(self, place: Place) -> Node:
        counter, rounds = self.name("i"), self.random.randint(2, 3)
        ragged = self.chance(0.5)
        rolled = self.chance(0.7 if ragged else 0.4)
        self.rolled |= {counter} if rolled else set()
        inner = place.inside(
            counters=[*place.counters, counter], unrollable=[*place.unrollable] + [counter] * (not rolled)
        )
        if not ragged:
            condition = self.below(counter, rounds, place)
        elif rolled:
            condition = self.condition(place, [f"{counter} < ([t|lane / 4|in[id]|threadIdx.y] + R) % {rounds + 1}"])
        else:
            condition = self.condition(inner, [f"{counter} < {rounds} && ([u0|u1] + R) % 4 != 0"])
        return self.loop_of(counter, condition, self.block(inner), tests_first=self.chance(0.8))

    def below(self, counter: str, rounds: int, place: Place) -> Node:
        return Node(FIXED, f"{counter} < {self.key(rounds) if self.chance(0.7) and not place.unrollable else rounds}")

    def loop_of(
        self, counter: str, condition: Node, body: Node, start: str = "0", step: str = "1", tests_first: bool = True
    ) -> Node:
        pragma = "#pragma nounroll\n" * (counter in self.rolled)
        if tests_first:
            text = f"{pragma}for ({counter} = $2; $0; {counter} += {step}) {{\n$1}}"
        else:
            text = f"{counter} = $2;\n{pragma}do {{\n$1}} while ({counter} += {step}, $0);"
        children = [condition, body, Node(FIXED, start)]
        transparent = not any(isinstance(node, s.Break) for node in body.walk())
        return s.Loop(STATEMENT, text, children, transparent, counter=counter, step=step, tests_first=tests_first)

    def tree(self, place: Place) -> Node:
        """A sum or a scan of a wave's cells, in steps that double."""
        counter, pointer = self.name("i"), self.random.choice(place.pointers)

        def step(first: int = 1) -> str:
            return f"{self.keyed('Z', place.unrollable)} + ({self.key(first)} << {counter})"

        if self.chance(0.5):
            guard, other = f"lane % ({step(2)}) == 0 && lane + {step()} < lanes", f"t + {step()}"
        else:
            guard, other = f"lane >= {step()}", f"t - ({step()})"
        body = self.under(Node(FIXED, guard), self.cell("add", pointer, "t", self.cell("load", pointer, other)))
        return self.loop_of(counter, self.below(counter, self.wave_size.bit_length() - 1, place), block_of(body))

    def walk(self, place: Place) -> Node:
        """A loop whose counter is the index: along a row of each lane's own length, or in strides of the block."""
        counter = self.name("i")
        self.rolled.add(counter)
        if place.kernel and self.chance(0.4):
            pointer, start, step = "wide", "t", "size"
            end, indices = "2 * size + Z - [0|1|size / 8]", ["# + Z", "# ^ K", "# - lane + (lane + K) % lanes"]
        else:
            pointer, start, step = self.random.choice(place.pointers), "t", "1"
            end, indices = "least(t + ([t|in[id]] + R) % 5, first + lanes)", ["# + Z"]

        def cell(action: str, *value: Node) -> Node:
            return self.cell(action, pointer, self.keyed(self.random.choice(indices).replace("#", counter)), *value)

        body = [cell(self.random.choice(["add", "store"]), Node("U", f"(u0 + {counter})"))]
        body += [self.mix(cell("load"))] * self.chance(0.6)
        body += [self.statement(place.inside())] * self.chance(0.4)
        self.random.shuffle(body)
        return self.loop_of(counter, self.condition(place, [f"{counter} < {end}"]), block_of(*body), start, step)

    def call(self, place: Place) -> Node:
        way = self.random.choice(["direct"] * 4 + ["indirect", "recursive"] + ["inline"] * 2 * (not place.unrollable))
        inner = place.inside(pointers=["p", "q"], kernel=False, counters=(), unrollable=())
        calls = 1 if way == "inline" or self.chance(0.6) else 2
        pointers = [Node(FIXED, self.random.choice(place.pointers)) for _ in range(2 * calls)]
        return s.Call(STATEMENT, "", [self.block(inner), *pointers], name=self.name("callee@_"), way=way)

    def partly_set(self, place: Place) -> Node:
        setters, name, argument, width, users = self.random.choice(PARTLY_SET)
        value = self.value(place, 0)
        if self.chance(0.6):  # So that it shows if other lanes take the branch.
            value = self.cell("ticket", self.random.choice(place.pointers), self.keyed("t + Z"), value)
        if name == "readfirstlane":
            element, shuffle = "int", "__builtin_amdgcn_readfirstlane(v)"
        else:
            element = self.random.choice(["int", "u32", "u64", "float", "double"])
            shuffle = f"{name}(v, $2{f', {width}' * bool(width)})"
        text = f"{{\n{element} v;\nif ($0) v = $1 & 0xffff;\nv = {shuffle};\nif ($3) u0 = u0 * 5 + u32(v);\n}}"
        setters, argument, users = (
            Node(FIXED, self.keyed(form, place.unrollable)) for form in (setters, argument, users)
        )
        return s.PartlySet(STATEMENT, text, [setters, value, argument, users], name=name, width=width or self.wave_size)

    def kernel(self, size: int) -> tuple[Node, dict[str, Node]]:
        """The kernel's body, and what may stand in for some of its statements if they prove uncertain."""
        place = Place(["a"] if "wrapping" in self.features else self.random.choice(POINTER_SETS).split())
        arrays = [name for name in place.pointers if name in STARTS]
        body = [
            self.cell("store", name, self.keyed("[t|t|t + Z]"), Node("U", f"(u1 + id * {3 + 2 * i})"))
            for i, name in enumerate(arrays)
        ]
        start, self.fuel = len(body), self.random.randint(1, size)
        while self.fuel > 0:
            body.append(self.statement(place))
        for row in range(self.random.choice([1, 1, 2]) * ("polling" in self.features)):
            body.insert(self.random.randint(start, len(body)), self.relay(place, row, self.grid != (1, 1)))
        spares = {}
        for name in (name for name in arrays if name in s.ARRAYS):
            body.append(self.mix(self.cell("load", name, "t")))
            spares[str(body[-1])] = self.mix(self.cell("load", name, self.keyed("t + Z")))
        return block_of(*body), spares


def generate(seed: int, size: int, wave_size: int, without: Sequence[str]) -> s.LockStepProgram:
    """A kernel of up to about `size` statements, whose result is certain for waves of that size."""
    pick = random.Random(seed)
    while True:
        generator = Generator(pick, wave_size, without)
        code, spares = generator.kernel(size)
        while True:
            program = s.LockStepProgram(seed, code, generator.grid, generator.shape)
            try:
                result = interpret(program, wave_size, waves_agree="stray-waves" not in generator.features)
                break
            except Uncertain as error:
                code = code.edited({error.statement: spares.pop(str(error.statement), block_of())})
        if result.events - {"wave operations"}:
            return replace(program, events=frozenset(result.events))
