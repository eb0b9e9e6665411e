"""Draws speed ratios as SVG, on a logarithmic axis: a bar for each listed case, and a dot for each random shape.

As a program, it draws the first and last columns of the Markdown table on its input: chart.py TITLE <TABLE >SVG
"""

import math
import sys
from html import escape

WIDTH, LEFT, RIGHT, TOP, ROW = 760, 200, 50, 44, 24
FASTER, SLOWER, INK, GRID = "#2a7ab0", "#c8643c", "#24292f", "#d8dee4"


def draw(title: str, bars: list[tuple[str, float]], dots: list[float]) -> str:
    powers = [math.log2(ratio) for ratio in [0.5, 2, *dots, *(ratio for _, ratio in bars)]]
    low, high = math.floor(min(powers)), math.ceil(max(powers))
    bottom = TOP + ROW * (len(bars) + (2 if dots else 0))

    def x(ratio: float) -> int:
        return round(LEFT + (math.log2(ratio) - low) / (high - low) * (WIDTH - LEFT - RIGHT))

    def text(at: float, y: float, anchor: str, words: str) -> str:
        return f'<text x="{at}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'

    def colour(ratio: float) -> str:
        return FASTER if ratio >= 1 else SLOWER

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 30}" width="{WIDTH}" '
        f'font-family="sans-serif" font-size="13" fill="{INK}">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(WIDTH / 2, 24, "middle", title),
    ]
    for power in range(low, high + 1):
        at = x(2.0**power)
        parts.append(f'<path d="M{at} {TOP}V{bottom}" stroke="{GRID if power else INK}"/>')
        parts.append(text(at, bottom + 18, "middle", f"{2.0**power:g}"))
    for row, (name, ratio) in enumerate(bars):
        y = TOP + ROW * row + ROW // 2
        parts.append(text(LEFT - 10, y + 4, "end", name))
        parts.append(f'<path d="M{x(1)} {y}H{x(ratio)}" stroke="{colour(ratio)}" stroke-width="14"/>')
        parts.append(text(x(max(ratio, 1)) + 6, y + 4, "start", f"{ratio:.2f}"))
    if dots:
        y = bottom - ROW
        parts.append(text(LEFT - 10, y + 4, "end", f"{len(dots)} random shapes"))
        for i, ratio in enumerate(dots):
            parts.append(f'<circle cx="{x(ratio)}" cy="{y + i % 9 * 4 - 16}" r="2.5" fill="{colour(ratio)}"/>')
    return "\n".join([*parts, "</svg>\n"])


if __name__ == "__main__":
    rows = [line.split("|") for line in sys.stdin if line.startswith("| ")][1:]
    sys.stdout.write(draw(sys.argv[1], [(row[1].strip(), float(row[-2])) for row in rows], []))
