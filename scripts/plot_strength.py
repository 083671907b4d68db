"""Draws the doublings under "Learning" in docs/benchmarks.md as docs/strength.svg."""

import math
import re
from html import escape

from commands import ROOT

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 720, 360, 64, 700, 20, 312
GRID = 50
ROW = re.compile(r"^\| (\d+) minutes against (\d+) \|.*\| ([+-]\d+) \[([+-]\d+), ([+-]\d+)\] \|$", re.MULTILINE)


def text(x: float, y: float, anchor: str, words: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def read_points() -> list[tuple[int, int, float]]:
    """Minutes, the sum of the gains until then, and half of that sum's interval."""
    rows = ROW.findall((ROOT / "docs/benchmarks.md").read_text())
    points = [(int(rows[0][1]), 0, 0.0)]
    for minutes, _, gain, low, high in rows:
        _, elo, error = points[-1]
        points.append((int(minutes), elo + int(gain), math.hypot(error, (int(high) - int(low)) / 2)))
    return points


def main() -> None:
    points = read_points()
    least = GRID * math.floor(min(elo - error for _, elo, error in points) / GRID)
    most = GRID * math.ceil(max(elo + error for _, elo, error in points) / GRID)
    first, last = math.log(points[0][0] / 1.2), math.log(points[-1][0] * 1.2)

    def x_of(minutes: int) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log(minutes) - first) / (last - first)

    def y_of(elo: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * (elo - least) / (most - least)

    parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>']
    for elo in range(least, most + 1, GRID):
        parts.append(f'<path d="M{LEFT} {y_of(elo):.0f}H{RIGHT}" stroke="#e8e8e8"/>')
        parts.append(text(LEFT - 8, y_of(elo) + 4, "end", str(elo)))
    line = " ".join(f"{x_of(minutes):.0f},{y_of(elo):.0f}" for minutes, elo, _ in points)
    parts.append(f'<polyline points="{line}" fill="none" stroke="#1f5fa8" stroke-width="2"/>')
    for minutes, elo, error in points:
        x = x_of(minutes)
        parts.append(f'<path d="M{x:.0f} {y_of(elo - error):.0f}V{y_of(elo + error):.0f}" stroke="#1f5fa8"/>')
        parts.append(f'<circle cx="{x:.0f}" cy="{y_of(elo):.0f}" r="4" fill="#1f5fa8"/>')
        parts.append(text(x, BOTTOM + 18, "middle", f"{minutes} min" if minutes < 60 else f"{minutes / 60:g} h"))
    parts.append(text((LEFT + RIGHT) / 2, HEIGHT - 8, "middle", "One run of five games on two cores, from random weights"))
    parts.append(f'<g transform="rotate(-90)">{text(-(TOP + BOTTOM) / 2, 16, "middle", "Elo in freestyle at 100 ms a move")}</g>')

    style = 'font-family="sans-serif" font-size="13" fill="#333"'
    start = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}" {style}>'
    (ROOT / "docs/strength.svg").write_text("\n".join([start, *parts, "</svg>\n"]))


if __name__ == "__main__":
    main()
