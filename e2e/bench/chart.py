"""Draws the rates of the drains as an SVG bar chart."""

from pathlib import Path

from bench.drain_report import Drains

_BARS = {
    "berth": ("Berth", "#1f6fb5"),
    "kube-scheduler": ("kube-scheduler", "#c46a1b"),
    "bindings": ("bare bindings", "#7d8590"),
}
_LEFT, _LONGEST, _ROW = 220, 400, 24


def draw_chart(drains: Drains, title: str, path: Path) -> None:
    fastest = max(run.pods_per_second for runs in drains.values() for run in runs.values())
    shapes = [f'<text x="12" y="24" font-weight="bold">{title}</text>']
    top = 28
    for backlog, runs in drains.items():
        if runs:
            top += _ROW // 2
            shapes.append(f'<text x="12" y="{top + 15}" font-weight="bold">{backlog}</text>')
        for name, run in runs.items():
            (label, colour), width = _BARS[name], round(_LONGEST * run.pods_per_second / fastest)
            shapes += [
                f'<text x="{_LEFT - 8}" y="{top + 15}" text-anchor="end">{label}</text>',
                f'<rect x="{_LEFT}" y="{top}" width="{width}" height="{_ROW - 4}" fill="{colour}"/>',
                f'<text x="{_LEFT + width + 8}" y="{top + 15}">{run.pods_per_second:,.0f}</text>',
            ]
            top += _ROW
    size = f'width="{_LEFT + _LONGEST + 60}" height="{top + 8}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="14">'
    path.write_text("\n".join([head, f'<rect {size} fill="white"/>', *shapes, "</svg>\n"]))
