"""Charts as inline SVG. leather lays out the scales and axes, and the style sheet gives the colours."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

import leather
import numpy as np
import pandas as pd
from markupsafe import Markup

from liarsarena.analysis.report.cells import written
from liarsarena.core.text import printable

HEIGHT = 380
MOST_POINTS = 500
LONGEST_LABEL = 20
_LABEL_HEIGHT, _LETTER_WIDTH = 14, 7

Point = tuple[float, float]


class Chart(NamedTuple):
    svg: Markup
    players: list[str]


def lines(totals: pd.DataFrame, colours: Mapping[str, str], x_name: str, y_name: str, width: int) -> Chart:
    """A line for each column, over the index."""
    totals = totals.iloc[np.unique(np.linspace(0, len(totals) - 1, MOST_POINTS).round().astype(int))]
    xs, chart = totals.index.tolist(), leather.Chart()
    for player in reversed(totals.columns):  # The leader is drawn on top.
        chart.add_series(leather.Series(list(zip(xs, totals[player].tolist(), strict=True))), _Line(player, colours))
    scale = leather.Linear(0, xs[-1])
    chart.set_x_scale(scale)
    chart.add_x_axis([tick for tick in scale.ticks() if tick % 1 == 0], _as_number, x_name)
    chart.add_y_axis(None, _as_number, y_name)
    return Chart(_svg(chart, width, f"{y_name} by {x_name.lower()}"), list(totals.columns))


def scatter(points: pd.DataFrame, colours: Mapping[str, str], x_name: str, y_name: str, width: int) -> Chart:
    """A named dot for each row, at its share from 0 to 1 and its figure from 0 up."""
    rows, chart = list(points.itertuples(name=None)), leather.Chart()
    chart.add_series(leather.Series(rows, x=1, y=2), _NamedDots(colours))
    shares = [x for _, x, _ in rows]
    chart.add_x_scale(Decimal(f"{max(min(shares) - 0.06, 0):.2f}"), Decimal(f"{min(max(shares) + 0.06, 1):.2f}"))
    chart.add_y_scale(0, max(1.05 * max(y for *_, y in rows), 0.1))
    chart.add_x_axis(None, lambda tick, *_: f"{float(100 * tick):g}%", x_name)
    chart.add_y_axis(None, _as_number, y_name)
    return Chart(_svg(chart, width, f"{y_name} against {x_name}"), [])


def _as_number(tick: Any, *_: Any) -> str:
    return written(float(tick), "z,.10g")


def _svg(chart: leather.Chart, width: int, label: str) -> Markup:
    margin = leather.theme.margin * width  # The page has margins of its own.
    box = f"{margin - 8:g} {margin - 12:g} {width - 2 * margin + 36:g} {HEIGHT + 16:g}"
    root = Element("svg", {"viewBox": box, "role": "img", "aria-label": label})
    root.append(chart.to_svg_group(width, HEIGHT + 2 * margin))
    return Markup(tostring(root, "unicode"))


class _Shape(leather.Shape):
    def validate_series(self, series: leather.Series) -> None:
        """Every series here is of numbers."""

    def legend_to_svg(self, series: leather.Series, palette: Any) -> list[Any]:
        return []

    def to_svg(self, width: float, height: float, x_scale: Any, y_scale: Any, series: Any, palette: Any) -> Element:
        points = [
            (float(x_scale.project(datum.x, 0, width)), float(y_scale.project(datum.y, height, 0)))
            for datum in series.data()
        ]
        group = Element("g")
        group.extend(self.marks(points, series, (width, height)))
        return group

    def marks(self, points: list[Point], series: leather.Series, corner: Point) -> Iterator[Element]:
        raise NotImplementedError


class _Line(_Shape):
    def __init__(self, player: str, colours: Mapping[str, str]) -> None:
        self._player, self._colour = player, colours[player]

    def marks(self, points: list[Point], series: leather.Series, corner: Point) -> Iterator[Element]:
        line = Element("polyline", {"class": self._colour, "points": " ".join(f"{x:.1f},{y:.1f}" for x, y in points)})
        SubElement(line, "title").text = printable(self._player)
        yield line


class _NamedDots(_Shape):
    def __init__(self, colours: Mapping[str, str]) -> None:
        self._colours = colours

    def marks(self, points: list[Point], series: leather.Series, corner: Point) -> Iterator[Element]:
        taken = [(x - 5, x + 5, y) for x, y in points]
        for (x, y), datum in zip(points, series.data(), strict=True):
            player = datum.row[0]
            name = printable(player)
            dot = Element("circle", {"class": self._colours[player], "cx": f"{x:.1f}", "cy": f"{y:.1f}", "r": "5"})
            SubElement(dot, "title").text = f"{name}: {datum.x:.1%}, {datum.y:.2f}"
            text = name if len(name) <= LONGEST_LABEL else f"{name[: LONGEST_LABEL - 1]}…"
            left, right, level = _free_place(x, y, len(text) * _LETTER_WIDTH, corner, taken)
            taken.append((left, right, level))
            anchor = {"x": f"{left:.1f}"} if left > x else {"x": f"{right:.1f}", "text-anchor": "end"}
            label = Element("text", {"class": f"label {self._colours[player]}", "y": f"{level + 4:.1f}", **anchor})
            label.text = text
            yield from (dot, label)


def _free_place(
    x: float, y: float, length: float, corner: Point, taken: list[tuple[float, float, float]]
) -> tuple[float, float, float]:
    """The ends and the level of the nearest place beside a dot where a label covers nothing."""
    places = [
        (left, left + length, y + rows * _LABEL_HEIGHT)
        for rows in sorted(range(-len(taken), len(taken)), key=abs)
        for left in (x + 9, x - 9 - length)
        if left >= 0 and left + length <= corner[0] and -1 < y + rows * _LABEL_HEIGHT < corner[1] + 1
    ]

    def covered(place: tuple[float, float, float]) -> int:
        left, right, level = place
        return sum(left < end and start < right and abs(level - other) < _LABEL_HEIGHT for start, end, other in taken)

    return min(places, key=covered)
