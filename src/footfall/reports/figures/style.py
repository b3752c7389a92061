"""What every figure shares: its size, colours and type, and how a user's names are written."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from footfall.types import ACTIVITIES

WIDTH, PANEL_HEIGHT = 6.5, 2.3  # inches: the text of a page
MAX_NAME = 48  # characters
MAX_MARKS = 5000  # more are drawn as a picture within an SVG or PDF, which would otherwise be slow to open

# Okabe and Ito's colours, which the colour-blind can tell apart.
GREEN, RED, BLUE, ORANGE, GREY, PINK, SKY = "#009e73", "#d55e00", "#0072b2", "#e69f00", "#777777", "#cc79a7", "#56b4e9"
OWN_COLOURS = (PINK, SKY, "#332288", "#999933", "#882255", "#44aa99")
OTHER_SCRIPTS = ("Noto Sans CJK JP", "Microsoft YaHei", "Hiragino Sans", "Malgun Gothic", "Arial Unicode MS")

Drawn = Iterator[tuple[tuple[str, ...], Figure]]
"""Figures, each with its kind and then the names of what it shows."""


@contextmanager
def house_style() -> Iterator[None]:
    """Set Matplotlib's options for as long as figures are drawn and saved, whatever the user's own are."""
    installed = set(fontManager.get_font_names())
    settings = {
        "text.parse_math": False,  # a zone may be called "$5 to $10"
        "svg.fonttype": "none",  # text stays text, which can be searched and edited
        "pdf.fonttype": 42,
        "svg.hashsalt": "footfall",  # the same result gives the same file
        "font.family": ["sans-serif", *(name for name in OTHER_SCRIPTS if name in installed)],
        "font.size": 9,
        "axes.titlesize": 9,
        "figure.titlesize": 11,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.formatter.useoffset": False,
        "legend.frameon": False,
        "lines.linewidth": 1.2,
        "savefig.dpi": 300,
    }
    with matplotlib.style.context(["default", settings]):
        yield


def plain(name: str) -> str:
    """Return a user's name for something on one short line, without the control characters that XML forbids."""
    shown = "".join(character if character.isprintable() else " " for character in name)
    return shown if len(shown) <= MAX_NAME else f"{shown[: MAX_NAME - 1]}…"


def new_figure(title: str, rows: int = 1, columns: int = 1, height: float | None = None) -> tuple[Figure, list[Axes]]:
    """Return a figure and its panels, which share their x axis. `height` is in inches."""
    figure = Figure((WIDTH, height or 0.9 + PANEL_HEIGHT * rows**0.75), layout="constrained")
    figure.suptitle(title, wrap=False)
    return figure, list(figure.subplots(rows, columns, sharex=True, squeeze=False).flat)


def add_legend(figure: Figure) -> None:
    """Put one key beneath it all, with each label once. Unlike Matplotlib's own, it keeps a name such as "_till"."""
    marks = (mark for axes in figure.axes for mark in (*axes.lines, *axes.patches, *axes.collections))
    keyed = {str(mark.get_label()): mark for mark in marks if not str(mark.get_label()).startswith("_child")}
    if keyed := {label: mark for label, mark in keyed.items() if label not in ("", "_nolegend_")}:
        columns = max(min(len(keyed), 90 // (max(map(len, keyed)) + 6)), 1)
        figure.legend(list(keyed.values()), list(keyed), loc="outside lower center", ncols=columns)


def colours_of(activities: Sequence[str]) -> dict[str, str]:
    """Return a colour for each of a result's activities."""
    built_in, own = dict(zip(ACTIVITIES, (GREEN, RED, BLUE, ORANGE, GREY), strict=True)), cycle(OWN_COLOURS)
    return {name: built_in.get(name) or next(own) for name in activities}
