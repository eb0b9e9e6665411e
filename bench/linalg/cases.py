"""The cases of the CPU's linear-algebra benchmark, and their names."""

import random
import re
from dataclasses import dataclass

LISTED = [
    "dgetrf 1500 * 8",
    "dgetrf 4096",
    "dgetrf 65 * 5",
    "dgetrf 65 * 2000",
    "dgetrf 16 * 20000",
    "dgetrfnp 16 * 20000",
    "dgetrfnp 65 * 2000",
    "sgemm NN 1024x16x500000",
    "sgemm NN 2048",
    "dgemm NN 2048",
    "dcopy 67108864",
    "dgemm NN 16 * 20000",
    "dtrsm LLN 2048",
    "daxpy 67108864",
    "ddot 67108864",
    "dnrm2 67108864",
    "dgemv N 8192",
    "dgemv T 8192",
    "dsymv 8192",
    "dger 8192",
    "dtrsv N 8192",
    "dtrsv T 8192",
    "dsyrk 2048",
    "dsymm 2048",
    "dtrmm 2048",
    "zgemm NN 2048",
]

NAME = re.compile(
    r"([sdcz](?:copy|getrf|gemm(?= [NTC]{2} )|trsm(?= [LR][LU][NTC] ))"
    r"|dgetrfnp|d(?:axpy|dot|nrm2|symv|ger|syrk|symm|trmm)(?= \d+$)|d(?:gemv|trsv)(?= [NT] \d+$))(?: ([A-Z]+))? "
    r"([1-9]\d*(?:x[1-9]\d*){0,2})(?: \* ([1-9]\d*))?"
)


@dataclass(frozen=True)
class Case:
    """A routine, its option letters, m, n and k, and the size of the batch."""

    name: str
    routine: str
    options: str
    sizes: tuple[int, ...]
    count: int

    @staticmethod
    def parse(name: str) -> "Case | None":
        """Reads a name such as "dgemm NT 100x200x300 * 4". The last size given stands for those left out."""
        match = NAME.fullmatch(name)
        if not match:
            return None
        sizes = [int(size) for size in match[3].split("x")]
        return Case(name, match[1], match[2] or "-", tuple((sizes + 2 * sizes[-1:])[:3]), int(match[4] or 1))

    def flops(self) -> float:
        """Zero for the routines that memory limits."""
        m, n, k = self.sizes
        steps = min(m, n)
        real = {
            "getrfnp": 2 * m**3 / 3,
            "syrk": m**3,
            "symm": 2 * m**3,
            "trmm": m**3,
            "gemm": 2 * m * n * k,
            "trsm": m * n * (m if self.options[0] == "L" else n),
            "getrf": steps * steps * (max(m, n) - steps / 3),
        }.get(self.routine[1:], 0)
        return real * self.count * (4 if self.routine[0] in "cz" else 1)


def random_names(count: int = 100, seed: int = 1) -> list[str]:
    """Three parts gemm to one of trsm and one of getrf, with each size drawn from 8 to 4000 on a logarithmic scale."""
    draw = random.Random(seed)
    names = []
    for i in range(count):
        precision = draw.choice("sdcz")
        op_a, op_b = draw.choices("NT" if precision in "sd" else "NTC", k=2)
        m, n, k = (round(8 * 500 ** draw.random()) for _ in range(3))
        gemm = f"gemm {op_a}{op_b} {m}x{n}x{k}"
        trsm = f"trsm {draw.choice('LR')}{draw.choice('LU')}{op_a} {m}x{n}"
        getrf = f"getrf {m}x{n}" if draw.random() < 0.5 else f"getrf {m}"
        names.append(precision + [gemm, gemm, gemm, trsm, getrf][i % 5])
    return names
