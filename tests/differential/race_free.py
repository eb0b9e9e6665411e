"""Makes a kernel from a seed that is free of races: every bit that it computes is specified.

The rules that see to that:

- A thread writes only its own words of the output, but for atomics that commute.
- Shared memory is used in phases between barriers: each thread's own slot, atomics, or reading.
- Barriers, and the variables that their conditions read, appear only where a block's threads all agree.
- Wave operations stay out of irreducible loops, recursion, indirect calls, and the paths that leave a loop.
- The prelude's helpers guard division, loads, and shuffles from inactive lanes.
"""

import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import arrays
from program import BLOCK, FIXED, STATEMENT, Node, Program, choose

FEATURES = ("arrays", "atomics", "barriers", "calls", "floats", "gotos", "returns", "waves")
BLOCKS = [(32, 1, 1), (64, 1, 1), (128, 1, 1), (256, 1, 1), (1, 1, 1), (37, 1, 1), (100, 1, 1), (16, 16, 1)]
BLOCKS += [(32, 4, 1), (8, 8, 2), (7, 5, 1), (3, 5, 7), (33, 3, 1), (1, 70, 1), (64, 2, 2)]
BLOCKS += [(48, 3, 1), (8, 9, 1), (16, 3, 2), (24, 4, 1)]
GRIDS = [(1, 1), (2, 1), (3, 1), (2, 2)]

COORDINATES = """const u32 size = blockDim.x * blockDim.y * blockDim.z, threads = size * gridDim.x * gridDim.y;
const u32 t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
const u32 id = (blockIdx.y * gridDim.x + blockIdx.x) * size + t;
"""

# A view renames a kernel's coordinates, so that the CPU deals its threads out in another way. In the first, all the
# blocks of a row act as one.
JOINED = {"threadIdx.x": "(blockIdx.x * blockDim.x + threadIdx.x)", "blockDim.x": "(gridDim.x * blockDim.x)"}
JOINED |= {"blockIdx.x": "0u", "gridDim.x": "1u", "__lane_id()": "(t % 32)"}
JOINED_LAUNCHES = [((128, 1), (8, 1, 1)), ((64, 4), (4, 1, 1)), ((5, 2), (8, 4, 2)), ((7, 2), (10, 7, 1))]
JOINED_LAUNCHES += [((9, 1), (3, 5, 7)), ((4, 1), (16, 16, 1)), ((10, 1), (100, 1, 1)), ((37, 3), (1, 9, 1))]
# The same with x and y exchanged, so that the rows of the grid run along y.
TURNED = {name: text.replace(".x", ".y") for name, text in JOINED.items()}
TURNED |= {f"{name}.y": f"{name}.x" for name in ("threadIdx", "blockDim", "blockIdx", "gridDim")}
# Only a thread's number in its block is left, so the block may as well be one row.
FLAT = {"threadIdx.x": "((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x)"}
FLAT |= {"blockDim.x": "(blockDim.x * blockDim.y * blockDim.z)"}
FLAT |= {f"threadIdx.{axis}": "0u" for axis in "yz"} | {f"blockDim.{axis}": "1u" for axis in "yz"}
ALONG_Y = {"threadIdx.x": "0u"}
ALONG_Y_BLOCKS = [(1, 256, 1), (1, 64, 1), (1, 64, 2), (1, 32, 3), (1, 70, 1), (1, 16, 5)]
TRANSPOSED = {f"{name}.{a}": f"{name}.{b}" for name in ("threadIdx", "blockDim") for a, b in ("xy", "yx")}

# Expressions by type. U, W, F, D, B and X are operands: u32, u64, float, double, bool and an index. Where a form has
# a choice [a|b], one is picked.
PURE = {
    "U": [
        *["(U [+|-|*|^|&|+|^] U)"] * 5,
        "(U [<<|>>] (U & 31))",
        "(U [>>|<<|*|/|%|&] [1|2|3|7|8|31])",
        "u32(int(U) [>>|/|%] [2|3|16])",
        "u32([u8|u16|i8|short](U))",
        "[quotient|signed_remainder](U, U % [3|5|1000])",
        "u32(__builtin_[popcount|bswap32|bitreverse32](U))",
        "u32(__builtin_[clzg|ctzg](U, 32))",
        "__builtin_elementwise_[min|max|add_sat](U, U)",
        "(B ? U : U)",
        "u32(B)",
        "mix(U)",
        "fold(W)",
        "[quotient|signed_remainder](U, U)",
        "in[u16(U)]",
        "u32(((const u8*)in + p0)[u16(U)])",
        "load_below(in, U, [100|60000])",
    ],
    "W": [
        "(W [+|-|*|^] W)",
        "(W [<<|>>] (U & 63))",
        "(u64(U) << 32 ^ U)",
        "u64(long(int(U)))",
        "wide_quotient(W, U % 5)",
        "wide_quotient(W, W >> (U & 63))",
        "wide_remainder(W, long(W) >> (U & 63))",
        "((const u64*)in)[U & 1023]",
    ],
    "B": [
        "(U [<|>=] U)",
        "(int(U) [<|>] int(U))",
        *["(U % [2|3|5] [==|!=] 0)", "((U & [1|4|6|32]) [==|!=] 0)"] * 2,
        "(B [&&|OR|!=] B)",
        "(W < W)",
    ],
}
FLOATS = {
    "U": ["bits(F)", "saturated([F|D])"],
    "W": ["bits(D)"],
    "B": ["(F [<|>=|!=] F)"],
    "F": [
        *["(F [+|-|*|/] F)"] * 3,
        "__builtin_[sqrtf|fabsf|floorf|rintf|truncf](F)",
        "__builtin_fmaf(F, F, F)",
        "lesser(F, F)",
        "(B ? F : -F)",
        "float([U|int(U)|U % 100|W|D])",
        "from_bits(U)",
    ],
    "D": ["(D [+|-|*|/] D)", "__builtin_[sqrt|ceil](D)", "double([F|U|int(U)|long(W)])"],
}
VARYING = {
    "U": [
        "in[id [+ 0|+ 3|* 2|* 3 + 1|/ 4|^ 5]]",
        "in[int(id) + int(U & 15)]",
        "in[threads - id]",
        "in[threadIdx.[y|y|z] * [1|16|blockDim.x] + [0|j0|i0 % 16|threadIdx.x]]",
        *["in[u16(X)]", "load_below(in, X, [50|65536])", "centre(in)[short(X)]", "X"] * 2,
        "centre(in)[int(I) * [-1|-2|-3|2|4|7] + int(s0 % 9)]",
        "centre(in)[int(I) - int(s1 % 64) - int(threadIdx.y) * [1|16|64]]",
        "((const Quad*)in)[I].[a|b|d]",
        "((const Triple*)in)[u8(X)].[a|c]",
        "sum_of(((const [Quad|Triple]*)in)[U & 255])",
        "(in[u16(X)] + in[u16(X)] * in[u16(id + p1)] ^ centre(in)[short(X)])",
        "sum_of(((const [Quad|Triple]*)in)[[I|int(I)|u8(X)]])",
        "sum_of_run<[2|3|5|8]>((const [u8|u16|u32|u64]*)in, [int(I)|int(id) + int(s0 % 9)|u8(X)])",
        "in[[I|int(I)|u64(I)] * p2 + [0|3|j0 % 8]]",
        "in[[u8|u16](id + [p1|s1|U])]",
        "(in + 128)[i8(t + [p0|j0|100])]",
        "load_below(in, id + p1, [40|5000])",
        "u32(((const [u8|short]*)in)[id + [1|i0 % 16|j0]])",
    ],
    "W": ["((const u64*)in)[id]", "u64(long(int(X)))"],
    # Indices as programs compute them, which the vectoriser guesses to be uniform or consecutive.
    "X": [
        "(I [/|%] N)",
        "u32(int(I - N) [/|%] int(N))",
        "((I + [1|N|p1]) % N)",
        "(I / N * [64|N] + I % N)",
        "(I [&|^|&] (N - 1))",
        "(I [^|^|+|-|*] N)",
        "(I [>>|<<] [1|3|5|j0 % 8])",
        "(N - I)",
        "(2 * I - (I & (N - 1)))",
        "__builtin_elementwise_[min|max](I, N)",
        "u32(clamp(int(I) - int(N % 9), 0, N))",
        "previous(I)",
        "(I < N ? I : I - N)",
        "(X [+|-] [1|N|X])",
    ],
    "B": ["(X [<|==|>=] [0|1|7|N])", "(int(X) < int(N))"]
    + ["([t|id|threadIdx.x|threadIdx.y|id + p1] [<|>=] [1|5|20|32|40|64|size / 2|U % 64])"] * 3
    + ["(t == [0|33|size - 1])"]
    + ["(int(I) [+|-] int(N) [<|<=|>|!=] int([N|s0 % 300]) [&&|OR] [threadIdx.y|I|I + p1] [<|>=] N)"] * 2,
}
WAVES = {
    "U": [
        "shuffle(U, [U|0|t + 1])",
        "shuffle_xor(U, [1|2|8|16|31])",
        "shuffle_[up|down](U, [1|2|5|16], [8|32|warpSize])",
        "u32(__builtin_amdgcn_readfirstlane(U))",
        "rank(__ballot(B))",
        "fold(__ballot(B))",
    ],
    "W": ["__activemask()", "shuffle(W, U)"],
    "B": ["bool(__[any|all](B))"],
    "F": ["shuffle(F, U)"],
}
UNIFORM_LEAVES = {
    "U": ["[s0|s1|j0|j1|p0|p1|blockIdx.x|blockIdx.y|size]", "[0|1|2|5|31|255|65535|0x80000000|0xffffffff]u"],
    "W": ["u64([s0|p1])", "0x123456789abull"],
    "B": ["([s0|p0|j0|blockIdx.x] % 2 == 0)"],
    "F": ["[0.5|3.0|0.1|1e-38|1e30]f", "float(p0)"],
    "D": ["[0.1|7.0]", "double(s0)"],
    "X": ["N"],
}
VARYING_LEAVES = {
    "U": ["[u0|u1|u2|u3]"] * 4 + ["[t|id|i0|i1|i2]"] * 2 + ["[threadIdx.x|threadIdx.y|threadIdx.z|__lane_id()]"],
    "W": ["w0"] * 3,
    "B": ["([u0|u1|u2|u3|t|id] % [2|3] == 0)"] * 3,
    "F": ["[f0|f1]"] * 4,
    "D": ["d0"] * 4,
    "X": ["I"] * 4,
}

# I is a thread's index, and N a positive size that is uniform. They are text, so that shrinking keeps those promises.
WORDS = {
    "I": "[t|t|id|id|threadIdx.x|__lane_id()|(id + j0 % 4 * threads)]",
    "N": "[4u|16u|32u|48u|64u|size|blockDim.x|(1 + p0 % 100)|(1 + s0 % 40)|(1u << p0 % 8)|(1u << j0 % 8)]",
}

# Each region of the output has one fixed way of giving its words to threads.
STORES = [
    "OUT([0|1])[id] [=|+=|^=] U;",
    "OUT(2)[threads - 1 - id] += U;",
    "OUT(3)[id * 2 + (U & 1)] = U;",
    "((u8*)OUT(5))[id] += U;",
    "((u64*)OUT(6))[id] ^= W;",
    "for (u32 g = id; g < 1000 - p0 % 600; g += threads) OUT(8)[g] += in[g] + U;",
    "((Quad*)OUT(16))[id] = [((const Quad*)in)[u8(X)]|((const Quad*)in)[id + 1]|Quad{U, u0, u1, 7}];",
    "((Triple*)OUT(20))[threads - 1 - id] = [((const Triple*)in)[I]|Triple{U, u2, 5}];",
    "OUT(23)[id] = add_to_halves(in[id + [0|5]], [U|p0]);",
    "store_run<3>(OUT(24), [id|int(id)], U, u1);",
    "store_run<4>((u8*)OUT(27), [id|int(id)], U, u2);",
    "scale_run<2>((u64*)OUT(28), (const u64*)in, [id|int(id)], W);",
    "scale_run<6>(OUT(32), in, [id|int(id)], U);",
    "OUT(38)[int(id) * int(p2)] += U;",
    "for (u32 k = U % 64, end = k + U % 6; k < end; ++k) u0 = u0 * 3 + in[k] * in[in[k + 1] % 256];",
    "for (u32 k = id % 200; in[k] % 4 != 0 && k < 300; ++k) u1 ^= in[k + 2], OUT(3)[id * 2 + (k & 1)] += k;",
    "for ([int|u32|long] k = 0; k < int(p0 % 11); ++k) OUT(40)[int(id) * int(p0 % 11) + k] [=|+=] in[id * 3 + k] + u1;",
    "for (int k = 0; k < int(p0 % 11); ++k) for (int m = k; m > 0 && in[id + m] % 4 != 0; --m) "
    "OUT(40)[int(id) * int(p0 % 11) + m - 1] += OUT(40)[int(id) * int(p0 % 11) + m] + u2;",
    "if (t == 0) OUT(9)[id / size] += U;",
]
# Each thread walks a row of its own.
WALKS = [
    "for ([int|long] k = 0; k < int(p0 % 50); ++k) "
    "u0 = u0 [+|* 3 +] ((const [u8|u16|u32|u64]*)in)[int(id) * [9|int(p0 % 20)] + k];",
    "for (int k = p0 % 30, row = U % 999; k > 0; --k) u1 = u1 * 5 + in[row + k] * in[k];",
    "for (u32 k = U % 999, end = k + 20; k < end; ++k) "
    "{ if (in[k] % 7 == 0) { u2 += k; break; } u3 ^= in[in[k] % 99]; }",
    "if (B) for (u32 k = U % 999, n = 0; in[k] % [3|900] != 0 && n < 2000; n += 1 + in[k] % 2) "
    "k = in[k + n] % 999, u1 += in[k + 1] * in[k + 9];",
    "u0 += sum_of_run<[3|5|9]>((const [u8|u16|u32|u64]*)in + U % 999, 0);",
]
ATOMICS = [
    "atomicAdd(OUT(10) + [0|U % 8|t], U);",
    "atomicMax(OUT(11) + U % 4, U);",
    "atomic[Add|Sub](OUT(10) + [0|id / N], U);",
    "atomicMax(OUT(11) + [0|id / N], U);",
    "atomicAdd((float*)OUT(13) + [0|id / N|threadIdx.y], float(U % 4));",
    "atomicInc(OUT(14) + [0|id / N], 1000);",
    "for (u32 k = U % 64, end = k + U % 4; k < end; ++k) atomicAdd(OUT(10) + in[k] % 8, in[k + 9]);",
]
# A kernel may end with one of these, which the CPU defers. `words` points to the second word of the output.
LAST_SUMS = [
    "atomic[Add|Sub](words + 10 * kMostThreads + [0|U % 8|U % 300|id / N], U);",
    "for (u32 k = 0, end = U % 9; k < end; ++k) atomicAdd(words + 10 * kMostThreads + in[[k|id + k]] % 50, k);",
    "for (u32 k = U % 9; k < 9; ++k) atomicAdd((float*)words + 13 * kMostThreads + [0|k|(u0 + k) % 40|id / N], 1.f);",
]
SIGNATURE = "(const u32* in, u32 p0, u32 p1, u32 p2, u32 x, u32 y, u32* borrowed, int depth)"
NESTING = 3  # The prelude has this many loop counters of each sort.


# Ever fewer threads of each row have anything to do.
STEPS = """for (u32 step = blockDim.x / 2; step != 0; step /= [2|4]) {
__syncthreads();
if (threadIdx.x [<|<=|>=|!=] step) [board[t] += step * U|u1 ^= board[t] + step];
}
__syncthreads();"""

# The levels of a tree, a sort or a Fourier transform. Each thread has a pair of cells of its own.
LEVELS = """for (u32 step = [1; step < 64; step *= 2|32; step != 0; step /= 2|1 << p0 % 5; step != 0; step /= 4]) {
__syncthreads();
const u32 cell = [2 * step * t|2 * t - (t & (step - 1))|2 * step * t + (step * t >> 4)|1200 - step * (2 * t + 2)];
if (step * t < 500 && [t < size|t < 64 / step|t % 3 != 1]) sheet[cell + step] += sheet[cell] [+=|^=] u0 + t;
}
__syncthreads();
u1 += sheet[t];
__syncthreads();"""

# Indices into `sheet` at fixed distances from each other. Each gives a thread a cell of its own.
PATTERNS = ["t ^ 5", "2 * t + 1", "3 * t", "1279 - 5 * t", "t % 2 * 300 + t", "t + t / 4"]
PATTERNS += ["t ^ t >> 3", "t % 8 * 33 + t / 8"]


@dataclass(frozen=True)
class Place:
    """What the code at some point may do."""

    kernel: bool = True
    together: bool = True  # All of the block's threads that have not exited get here, or none.
    waves: bool = True
    loop: str = ""  # What a break would leave: "uniform", "varying", or nothing that it may.
    shared: str = ""  # The phase: "own", "atomic", "read", or none.
    depth: int = 0

    def inside(self) -> "Place":
        return replace(self, depth=self.depth + 1)

    def diverged(self) -> "Place":
        return replace(self.inside(), together=False)


class Generator:
    def __init__(self, seed: int, size: int, without: Sequence[str]) -> None:
        self.random = random.Random(seed)
        # Each kernel leaves out some features, so that the others meet more often.
        self.features = {name for name in FEATURES if self.random.random() < 0.55 and name not in without}
        self.fuel = self.random.randint(size // 2, size * 3 // 2)
        self.stores = STORES
        self.labels = 0
        self.functions: list[Node] = []
        self.pattern = self.random.choice(PATTERNS)

    def fill(self, kind: str, form: str, place: Place, depth: int = 2, *blocks: Node, uniform: bool = False) -> Node:
        """Generates an operand for each type letter of a form. `blocks` are $0, $1 and so on."""
        children = list(blocks)

        def operand(match: re.Match[str]) -> str:
            children.append(self.expression(match[0], place, depth, uniform))
            return f"${len(children) - 1}"

        text = choose(form, self.random)
        for letter, word in WORDS.items():
            text = re.sub(rf"\b{letter}\b", choose(word, self.random), text)
        text = re.sub(r"\b[UWFDBX]\b", operand, text)
        return Node(kind, text.replace(" OR ", " || "), children)

    def expression(self, kind: str, place: Place, depth: int, uniform: bool) -> Node:
        uniform = uniform or (kind != "X" and self.random.random() < 0.1)
        if depth < (kind != "X") or self.random.random() < (0.1 if kind in "BX" else 0.35):
            forms = UNIFORM_LEAVES[kind] + ([] if uniform else VARYING_LEAVES[kind])
            return self.fill(kind, self.random.choice(forms), place)
        tables = [PURE]
        tables += [FLOATS] * ("floats" in self.features or kind in "FD")
        if not uniform:
            tables += [VARYING] + [WAVES] * ("waves" in self.features and place.waves)
            tables += [{"U": ["own[[U|i0|j0] & 7]", "lent[U & 3]"]}] * ("arrays" in self.features)
            tables += [{"U": ["board[([U|X|X|t + 1|size - 1 - t|t ^ 1|0]) % size]"] * 12}] * (place.shared == "read")
            tables += [{"U": [f"u32(sheet[{index}])" for index in PATTERNS]}] * (place.shared == "read")
        form = self.random.choice([form for table in tables for form in table.get(kind, [])])
        return self.fill(kind, form, place, depth - 1, uniform=uniform)

    def statement_of(self, form: str, place: Place, *blocks: Node, uniform: bool = False) -> Node:
        return self.fill(STATEMENT, form, place, 2, *blocks, uniform=uniform)

    def block(self, place: Place, most: int = 3) -> Node:
        return Node(BLOCK, children=[self.statement(place) for _ in range(self.random.randint(1, most))])

    def statement(self, place: Place) -> Node:
        self.fuel -= 1
        on = self.features
        makers: list[Callable[[Place], Node]] = [self.simple] * 5
        if place.loop == "varying" or (place.loop == "uniform" and place.together):
            makers += [self.jump] * 2
        makers += [self.early_return] * ("returns" in on and place.depth > 0)
        if self.fuel > 0 and place.depth < NESTING:
            makers += [self.branch] * 3 + [self.loop] * 3 + [self.switch]
            makers += [self.tangle] * ("gotos" in on) + [self.variable_array] * ("arrays" in on)
            makers += [self.call] * 2 * ("calls" in on and len(self.functions) < 3)
            makers += [self.phases] * 4 * ("barriers" in on and place.together and not place.shared)
        return self.random.choice(makers)(place)

    def simple(self, place: Place) -> Node:
        on = self.features
        if place.together and self.random.random() < 0.1:
            return self.statement_of("[s0|s1] [=|+=] U;", place, uniform=True)
        forms = ["[u0|u1|u2|u3] [=|+=|^=] U;"] * 8 + ["w0 [=|+=] W;", "[u0|u1|u2|u3] = [1|2|s0];"]
        forms += ["[f0|f1] [=|+=] F;", "[f0|f1] = F;", "d0 [=|*=] D;"] * ("floats" in on)
        forms += ["own[[U|i0|j0|3] & 7] [=|+=] U;", "own[U & 7] = U;", "lent[U & 3] ^= U;"] * ("arrays" in on)
        forms += ["__builtin_memcpy([own|own + 4|lent], in + [id * 4|u16(U)], [8|12|16]);"] * ("arrays" in on)
        forms += WALKS
        forms += ["board[t] [=|+=] U;"] * 12 * (place.shared == "own")
        forms += [f"sheet[{self.pattern}] [=|+=] U;"] * 8 * (place.shared == "own")
        forms += ["if (threadIdx.x == [0|3|blockDim.x - 1] && B) u1 += in[id + [0|1|p0 % 8]];"] * place.kernel
        forms += ["{ u32 at = id; if (B) { u2 ^= in[at]; at += [1|32|p0 % 8]; } if (B) u3 += in[at]; }"] * place.kernel
        forms += ["atomicAdd(board + [U|0|t / 2] % size, U);"] * 12 * (place.shared == "atomic")
        if place.kernel:
            forms += self.stores + ATOMICS * ("atomics" in on)
        else:
            forms += ["borrowed[U & 3] += U;"]
        if place.together and "barriers" in on:
            forms += ["__syncthreads();", "[u0|u1] += __syncthreads_count(B);", "u2 += !__syncthreads_[and|or](B);"]
            forms += [STEPS, LEVELS] * 2 * (place.kernel and not place.shared)
            forms += ["u3 += exchange(board, t, U, U % size);"] * ("calls" in on and not place.shared)
        return self.statement_of(self.random.choice(forms), place)

    def unpredictable(self) -> str:
        """A condition that the optimiser cannot relate to another, and so move a wave operation onto an exit path."""
        return f"mix(U + p0 + {self.random.randrange(1000)}) % [2|3|7] == 0"

    def jump(self, place: Place) -> Node:
        condition = self.unpredictable() if "waves" in self.features else "B"
        form = f"if ({condition}) {{\n[u0|u1|u2|u3] += [1|i0|i1];\n[break|break|continue];\n}}"
        return self.statement_of(form, replace(place, waves=False), uniform=place.loop == "uniform")

    def early_return(self, place: Place) -> Node:
        leave = "OUT(15)[id] = U;\nreturn;" if place.kernel else "return U;"
        return self.statement_of(f"if ({self.unpredictable()}) {{\n{leave}\n}}", replace(place, waves=False))

    def branch(self, place: Place) -> Node:
        uniform = self.random.random() < 0.3
        inner = place.inside() if uniform else place.diverged()
        blocks = [self.block(inner) for _ in range(self.random.randint(1, 2))]
        form = "if (B) {\n$0}" + " else {\n$1}" * (len(blocks) - 1)
        return replace(self.statement_of(form, place, *blocks, uniform=uniform), transparent=True)

    def switch(self, place: Place) -> Node:
        inner = replace(place.diverged(), loop="")
        falls = self.random.random() < 0.5  # Whether lanes meet where one case falls into the next is unspecified.
        blocks = [
            self.block(inner, 1),
            self.block(replace(inner, waves=inner.waves and not falls), 1),
            self.block(inner, 1),
        ]
        form = (
            "switch (U % 5) {\ncase 0: {\n$0}"
            + " break;" * (not falls)
            + "\ncase 1: case 3: {\n$1} break;\ncase 2: {\n$2}\n}"
        )
        return replace(self.statement_of(form, place, *blocks), transparent=True)

    def loop(self, place: Place) -> Node:
        calm = replace(place, waves=False)
        if place.together and self.random.random() < 0.5:
            body = self.block(replace(place.inside(), loop="uniform"))
            form = "for (j# = 0; j# < [2|3|(U) % 4]; ++j#) {\n$0}"
            node = self.statement_of(form.replace("#", str(place.depth)), calm, body, uniform=True)
        else:
            body = self.block(replace(place.diverged(), loop="varying"))
            forms = [
                "for (i# = 0; i# < [3|p0 % 5|(U) % 5|(U) % 5|threadIdx.y % 4|in[threadIdx.y] % 4]; ++i#) {\n$0}",
                "for (i# = [t|threadIdx.x|id % 64]; i# < p0 % 150; i# += [32|blockDim.x + 40]) {\n$0}",
                "for (i# = [t|U] % 8; i# < 12; i# += [3|5]) {\n$0}",
                "for (i# = 0; i# < 4 && B; ++i#) {\n$0}",
                "i# = U % 4;\ndo {\n$0} while (i#-- > 0);",
            ]
            node = self.statement_of(self.random.choice(forms).replace("#", str(place.depth)), calm, body)
        return replace(node, transparent="break;" not in str(body) and "continue;" not in str(body))

    def tangle(self, place: Place) -> Node:
        """Blocks that jump to one another at random: cycles with several entries, and cycles within them."""
        self.labels += 1
        inner = replace(place.diverged(), waves=False, loop="")
        count = self.random.randint(2, 4)
        counter, labels = f"i{place.depth}", [f"at{self.labels}_{k}" for k in range(count + 1)]
        form = f"{counter} = 0;\nif (B) goto {self.random.choice(labels[1:count])};\n"
        for k in range(count):
            target = self.random.choice(labels if k < count - 1 else labels[:1])
            form += f"{labels[k]}: {{\n${k}}}\nif (++{counter} < {4 + k} && B) goto {target};\n"
        blocks = [self.block(inner, 1 + (count == 2)) for _ in range(count)]
        return replace(self.statement_of(f"{form}{labels[count]}:;", inner, *blocks), transparent=True)

    def variable_array(self, place: Place) -> Node:
        form = (
            "{\nconst u32 n = 1 + U % 6;\nu32 v[n];\nfor (u32 k = 0; k < n; ++k) v[k] = k + u1;\n$0u0 += v[U % n];\n}"
        )
        return replace(self.statement_of(form, place, self.block(place.inside(), 2)), transparent=True)

    def phases(self, place: Place) -> Node:
        inner = replace(place.inside(), loop="")
        write = self.block(replace(inner, shared=self.random.choice(["own", "own", "atomic"])), 2)
        reading = replace(inner, shared="read")
        form = "$0__syncthreads();\n$1[u0|u1|u2|u3] += board[([U|t + 1|size - 1 - t]) % size];\n__syncthreads();"
        return self.statement_of(form, reading, write, self.block(reading, 2))

    def function(self, waves: bool, recursive: bool = False) -> str:
        index = len(self.functions)
        name = f"function@_{index}"
        self.functions.append(Node(BLOCK))
        place = Place(kernel=False, together=False, waves=waves, depth=1)
        recurse = f"if (depth > 0) u0 [+=|=] {name}(in, p0, p1, p2, U, u1, [lent|borrowed], depth - 1);\n" * recursive
        form = (
            f"static __device__ [__noinline__|__noinline__|inline] u32 {name}{SIGNATURE} {{\n{COORDINATES}VARIABLES;\n"
        )
        form += f"u0 = x, u1 = y;\n$0{recurse}return u0 + u1 + u2 + u3 + lent[1] + U;\n}}"
        self.functions[index] = self.fill(FIXED, form, place, 1, self.block(place))
        return name

    def call(self, place: Place) -> Node:
        sort = self.random.choice(["direct", "direct", "recursive", "indirect"])
        if sort == "indirect":
            callee = f"(B ? {self.function(False)} : {self.function(False)})"
        else:
            callee = self.function(place.waves and sort == "direct", sort == "recursive")
        return self.statement_of(f"[u0|u1|u2|u3] = {callee}(in, p0, p1, p2, U, U, lent, [2|t % 3]);", place)

    def kernel(self) -> Node:
        place = Place()
        forms = ["u0 = in[id];", "u1 = [id|p0|in[id + 999]];", "u2 = [t|mix(id)|s1];"]
        forms += ["f0 = float(in[id] % 1000) / 16;"] * ("floats" in self.features)
        body = [self.statement_of(form, place) for form in forms]
        while self.fuel > 0:
            body.append(self.statement(place))
        # Whatever the body has touched goes into one word.
        text = "".join(map(str, body))
        results = {"w0": "fold(w0)", "own": "own[t & 7]", "lent": "lent[t & 3]", "d0": "fold(bits(d0))"}
        results |= {name: name for name in ("u1", "u2", "u3", "s0", "i0", "i1", "i2")}
        results |= {name: f"bits({name})" for name in ("f0", "f1")}
        forms = [f"u0 = u0 * 3 + {value};" for name, value in results.items() if re.search(rf"\b{name}\b", text)]
        forms += ["OUT(12)[id] = u0;"]
        if "floats" in self.features and self.random.random() < 0.25:
            function = "[__builtin_expf|__builtin_logf|__ocml_sin_f32|__ocml_cos_f32|__ocml_tanh_f32]"
            forms += [f"if (id < kApproximate) output->approximate[id] = {function}(f0);"]
        if "atomics" in self.features:
            forms += [self.random.choice(LAST_SUMS)]
        body += [self.statement_of(form, place) for form in forms]
        start = "__shared__ u32 board[256];\nboard[t] = t;\n"
        if "sheet" in text:
            start += f"__shared__ {self.random.choice(['u32', 'u32', 'u64', 'u16'])} sheet[1280];\n"
            start += "for (u32 cell = t; cell < 1280; cell += size) sheet[cell] = cell;\n"
        start = (start + "__syncthreads();\n") * ("barriers" in self.features)
        form = 'extern "C" __global__ void kernel@(const u32* [__restrict__|] in, Output* output, u32* words, '
        form += f"u32 p0, u32 p1, u32 p2) {{\n{COORDINATES}VARIABLES;\n{start}$0}}"
        kernel = self.fill(FIXED, form, place, 0, Node(BLOCK, children=body))
        return Node(BLOCK, children=[*reversed(self.functions), kernel])


@dataclass(frozen=True)
class ViewedProgram(Program):
    view: tuple[tuple[str, str], ...] = ()

    def source(self) -> str:
        names = dict(self.view)
        return re.sub(r"\w+\.[xyz]|__lane_id\(\)", lambda found: names.get(found[0], found[0]), str(self.code))


def generate(seed: int, size: int, without: Sequence[str]) -> Program:
    """`size` is roughly the number of statements. With 1, all kernels are those of arrays.py."""
    generator = Generator(seed, size, without)
    pick = generator.random
    if size == 1 or pick.random() < 0.2:
        return arrays.generate(seed, pick)
    # Adding p1 to a thread's index wraps inside a wave, at 8, 16 and 32 bits. p2 is a stride.
    parameters = (pick.randrange(1000), 2**32 - pick.randrange(1, 70), pick.choice([1, 1, 2]))
    view, grid, block = (
        pick.choice([{}] * 4 + [JOINED, JOINED, TURNED, FLAT, ALONG_Y, TRANSPOSED]),
        pick.choice(GRIDS),
        pick.choice(BLOCKS),
    )
    if view in (JOINED, TURNED):
        generator.features -= {"barriers", "waves"}
        grid, block = pick.choice(JOINED_LAUNCHES)
        if pick.random() < 0.6:  # Only short kernels without atomics are found apart, and run in whole rows.
            generator.features -= {"atomics", "calls"}
            generator.fuel = min(generator.fuel, 4)
        if view is TURNED:
            grid, block = (grid[1], grid[0]), (block[1], block[0], block[2])
    elif view is ALONG_Y:
        block = pick.choice(ALONG_Y_BLOCKS)
    if view and pick.random() < 0.6:  # A kernel that stores often needs whole waves.
        generator.stores = []
    return ViewedProgram(seed, generator.kernel(), grid, block, parameters, tuple(view.items()))
