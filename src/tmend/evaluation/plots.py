"""The report's line plots, as points from 0 to 1 on both axes. The template draws them."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tmend.evaluation.figures import Figures
from tmend.evaluation.tables import LABELS, SAVINGS, curve_labels, label

Points = Sequence[tuple[float, float | None]]
"""Places from 0 to 1, each with a percentage or None."""


class Line(NamedTuple):
    name: str
    colour: int
    """The system's place in the tables, so that it looks the same in every plot. Negative for a guide."""
    points: list[tuple[float, float, float]]
    """x, y, and the value that y stands for."""


class Plot(NamedTuple):
    title: str
    x_title: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, int]]
    lines: list[Line]


def by_band(figures: Figures, key: str) -> Plot:
    systems = figures["systems"]
    bands = [band for band in figures["bands"] if key not in SAVINGS or band != "< 50"]
    ticks = _spread(bands)
    series = {
        label(figures, name): [(x, scores["bands"][band][key]) for x, band in ticks]
        for name, scores in systems.items()
    }
    return _plot(figures, f"{LABELS[key]} by band", "Score of the best match (%)", ticks, series)


def by_size(figures: Figures, key: str) -> Plot:
    ticks = _spread([f"{point['units']:,}" for point in figures["curve"]])
    points = [(x, point) for (x, _), point in zip(ticks, figures["curve"], strict=True)]
    series = {
        shown: [(x, point["systems"][name][key]) for x, point in points]
        for name, shown in curve_labels(figures).items()
    }
    series["segments with a match (%)"] = [(x, point["matched"]) for x, point in points]
    return _plot(figures, f"{LABELS[key]} by the size of the memory", "Units in the memory", ticks, series)


def confidence(figures: Figures, system: str) -> Plot:
    bins = figures["systems"][system]["calibration"]["bins"]
    series: dict[str, Points] = {
        system: [(each["confidence"] / 100, each["unedited"]) for each in bins],
        "where a true confidence lies": [(0, 0), (1, 100)],
    }
    ticks = [(step / 5, f"{step / 5:g}") for step in range(6)]
    return _plot(figures, "Tokens that needed no edit (%)", "Confidence", ticks, series)


def _spread(names: list[str]) -> list[tuple[float, str]]:
    return [((place + 0.5) / len(names), name) for place, name in enumerate(names)]


def _plot(
    figures: Figures, title: str, x_title: str, x_ticks: list[tuple[float, str]], series: Mapping[str, Points]
) -> Plot:
    """The y axis takes in 0 and stops at -100 and 200: a line that goes beyond runs along the edge."""
    values = [
        0,
        1,
        *(min(max(y, -100), 200) for points in series.values() for _, y in points if y is not None),
    ]
    step = next(step for step in (5, 10, 20, 50) if max(values) - min(values) <= 6 * step)
    low, high = step * math.floor(min(values) / step), step * math.ceil(max(values) / step)

    def height(value: float) -> float:
        return min(max((value - low) / (high - low), 0), 1)

    colours = {label(figures, name): place for place, name in enumerate(figures["systems"])}
    lines = [
        Line(
            name,
            colours.get(name, -1),
            [(x, height(y), y) for x, y in points if y is not None],
        )
        for name, points in series.items()
    ]
    return Plot(title, x_title, x_ticks, [(height(y), y) for y in range(low, high + 1, step)], lines)
