"""Learning curves as a picture."""

import io
from collections.abc import Mapping, Sequence

import leather

TITLES = {"exploitability": "Exact exploitability", "entropy": "Entropy of the policy"}


def draw_curves(points: Sequence[Mapping[str, float]]) -> str:
    """An SVG with a panel for each measure that the points have, against the decisions trained on."""
    panels = {title: [name] for name, title in TITLES.items() if name in points[0]}
    if rivals := [name for name in points[0] if f"{name}_margin" in points[0]]:
        panels = dict(list(panels.items())[:1]) | {"Reward an episode": rivals}
    grid = leather.Grid()
    for title, names in panels.items():
        chart = leather.Chart(title)
        values = [point[name] for point in points for name in names]
        chart.add_x_scale(0, points[-1]["decisions"] / 1e6)
        chart.add_y_scale(min(0, *values), max(1e-3, *values) * 1.05)
        chart.add_x_axis(None, _short, "Millions of decisions")
        chart.add_y_axis(None, _short)
        for name in names:
            chart.add_line([(point["decisions"] / 1e6, point[name]) for point in points], name=name.replace("_", " "))
        grid.add_one(chart)
    picture = io.StringIO()
    grid.to_svg(picture, 460 * len(panels), 320)
    return picture.getvalue()


def _short(value: float, index: int, count: int) -> str:
    return f"{value:.3g}"
