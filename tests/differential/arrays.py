"""Makes the short, race-free kernels that most programs consist of: a thread for each item, or a loop that strides.

The CPU finds them apart, runs them in whole rows, and cuts those into spans. Each of `rows` rows has p0 items, and each
statement writes a part of the output that is its own.
"""

import random

from program import BLOCK, FIXED, STATEMENT, Node, Program, choose

MOST_ITEMS = 2000
LAUNCHES = [((grid, 1), (block, 1, 1)) for grid in (1, 2, 7, 20) for block in (1, 20, 32, 64, 100, 256)]
LAUNCHES += [((50, 1), (1, 1, 1)), ((33, 2), (1, 2, 1))] * 2
LAUNCHES += [((9, 2), (8, 2, 1)), ((3, 1), (33, 2, 2)), ((40, 3), (4, 1, 1)), ((2, 1), (128, 3, 1))]

COLUMN = (
    "[blockIdx.x * blockDim.x + threadIdx.x|threadIdx.x + T(blockDim.x) * blockIdx.x|blockIdx.x * WIDTH + threadIdx.x]"
)
STRIDE = "[gridDim.x * blockDim.x|T(blockDim.x) * gridDim.x|gridDim.x * WIDTH]"
FRAMES = [
    f"const T i = {COLUMN};\nif (i < n) {{\n$0}}",
    f"const T i = {COLUMN};\nif (i >= n) return;\n$0",
    *[f"for (T i = {COLUMN}; i < n; i += {STRIDE}) {{\n$0}}"] * 2,
    f"const T x = {COLUMN};\nif (x >= [n|n|n / 2]) return;\n"
    f"for (T i = x; i < n; i += {STRIDE}) {{\n$0\n[|out[4 * AT] += x;]\n}}",
]
BY_BLOCK = "const T i = blockIdx.x;\nif (i < n) {\n$0}"

# D and E are sizes, and AT is the item's number in all rows.
INDEX = (
    "[AT|AT|i / D|i % D|i / D % E|i / (D * E)|i % (D * E) / D|i % (D * E) % D|i / 48 + i % 24|(i + 1) % D|i / 2|i / 4]"
)
VALUE = f"[in[{INDEX}]|in[{INDEX}] * 3 + in[{INDEX}]|u32({INDEX})|in[AT] ^ u32({INDEX})]"
STATEMENTS = [
    f"out[AT] [=|+=] {VALUE};",
    f"out[AT] [=|+=] {VALUE};",
    f"out[row * n + i / D * D + i % D] = {VALUE};",
    f"if (i % D > 0 && i % D < D - 1) out[AT] = in[AT - 1] + in[AT + 1] + {VALUE};",
    f"for (T k = 0; k < E; ++k) out[AT] += in[k + {INDEX}];",
    f"for (int k = 0; k < 4; ++k) out[4 * AT + k] [=|+=] in[4 * AT + k] + {VALUE};",
    "for (int k = 0; k < 4; ++k) if (4 * i + k < 4 * n - D) out[4 * AT + k] [=|+=] in[4 * AT + k];",
    "for (int k = 0; k < 3; ++k) {\nif (3 * i + k >= 3 * n - E) break;\nout[3 * AT + k] = in[3 * AT + k] + 1;\n}",
    f"if (AT < 500) for (int k = 0; k < 16; ++k) out[16 * AT + k] = in[16 * AT + [k|k|15 - k]] + {VALUE};",
    f"if (i >= E) ((u[8|16]*)out)[AT] += ((const u[8|16]*)in)[AT + 1] + {VALUE};",
    f"words[8000 * PART + AT] = out[AT + 4000] + {VALUE};",
]


def generate(seed: int, pick: random.Random) -> Program:
    grid, block = pick.choice(LAUNCHES)
    rows = grid[1] * block[1] * block[2]
    sizes = (
        pick.randrange(1, MOST_ITEMS // rows),
        pick.choice([1, 3, 5, 16, 17, 32, 50, 100, 333]),
        pick.randint(1, 5),
    )

    def settled(form: str, part: int = 0) -> str:
        return choose(form, pick).replace("AT", "(row * n + i)").replace("PART", str(part))

    body = [
        Node(STATEMENT, settled(f"{{\nu32* out = output->words + 8000 * PART;\n{form}\n}}", part))
        for part, form in enumerate(pick.choices(STATEMENTS, k=pick.randint(1, 3)), 1)
    ]
    start = 'extern "C" __global__ void kernel@(const u32* [__restrict__|] in, Output* output, u32* words, '
    start += "u32 p0, u32 p1, u32 p2) {\nusing T = [int|int|u32|long|u64];\nconst T n = p0, D = p1, E = p2;\n"
    start += (
        "const T row = (blockIdx.y * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y;\n"
        if rows > 1
        else "const T row = 0;\n"
    )
    start += f"constexpr u32 WIDTH = {block[0]};\nu32* out = output->words;\n"
    frame = BY_BLOCK if block[0] == 1 and pick.random() < 0.7 else pick.choice(FRAMES)
    kernel = Node(FIXED, settled(start + frame + "\n}"), [Node(BLOCK, children=body)])
    return Program(seed, Node(BLOCK, children=[kernel]), grid, block, sizes)
