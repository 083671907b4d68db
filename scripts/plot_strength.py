"""Draws the table "Elo against training time" of docs/benchmarks.md as docs/strength.svg."""

import math
import re
from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 720, 360, 64, 700, 20, 312
SECONDS = {"s": 1, "min": 60}
ROW = re.compile(r"^\| (.+?) \|.*\| ([+-]\d+) \[([+-]?\d+), ([+-]?\d+)\] \|$", re.MULTILINE)


def text(x: float, y: float, anchor: str, words: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def main() -> None:
    section = (DOCS / "benchmarks.md").read_text().split("### Elo against training time")[1].split("\n#")[0]
    points: list[tuple[float, str, int, int, int]] = []
    engines = [("Rapfi classical, 10,000 nodes", 0)]
    for name, elo, low, high in ROW.findall(section):
        if trained := re.fullmatch(r"Moku after (([\d.]+) (s|min))", name):
            points.append((float(trained[2]) * SECONDS[trained[3]], trained[1], int(elo), int(low), int(high)))
        else:
            engines.append((name, int(elo)))

    least = 200 * math.floor(min([point[3] for point in points] + [elo for _, elo in engines]) / 200)
    most = 200 * math.ceil(max([point[4] for point in points] + [elo for _, elo in engines]) / 200)
    first, last = math.log(points[0][0] / 1.3), math.log(points[-1][0] * 1.3)

    def x_of(seconds: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log(seconds) - first) / (last - first)

    def y_of(elo: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * (elo - least) / (most - least)

    parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>']
    for elo in range(least, most + 1, 200):
        parts.append(f'<path d="M{LEFT} {y_of(elo):.0f}H{RIGHT}" stroke="#e8e8e8"/>')
        parts.append(text(LEFT - 8, y_of(elo) + 4, "end", str(elo)))
    for name, elo in engines:
        parts.append(f'<path d="M{LEFT} {y_of(elo):.0f}H{RIGHT}" stroke="#b4531a" stroke-dasharray="6 4"/>')
        parts.append(f'<g fill="#b4531a">{text(RIGHT - 60, y_of(elo) - 6, "end", name)}</g>')
    line = " ".join(f"{x_of(seconds):.0f},{y_of(elo):.0f}" for seconds, _, elo, _, _ in points)
    parts.append(f'<polyline points="{line}" fill="none" stroke="#1f5fa8" stroke-width="2"/>')
    for seconds, label, elo, low, high in points:
        x = x_of(seconds)
        parts.append(f'<path d="M{x:.0f} {y_of(low):.0f}V{y_of(high):.0f}" stroke="#1f5fa8"/>')
        parts.append(f'<circle cx="{x:.0f}" cy="{y_of(elo):.0f}" r="4" fill="#1f5fa8"/>')
        parts.append(text(x, BOTTOM + 18, "middle", label))
    parts.append(text((LEFT + RIGHT) / 2, HEIGHT - 8, "middle", "Moku's training on two cores, from random weights"))
    parts.append(f'<g transform="rotate(-90)">{text(-(TOP + BOTTOM) / 2, 16, "middle", "Elo at 1,000 simulations a move")}</g>')

    style = 'font-family="sans-serif" font-size="13" fill="#333"'
    start = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}" {style}>'
    (DOCS / "strength.svg").write_text("\n".join([start, *parts, "</svg>\n"]))


if __name__ == "__main__":
    main()
