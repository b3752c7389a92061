"""An axis of time, and the ways of drawing on it."""

from dataclasses import dataclass
from datetime import tzinfo
from typing import Any, Self

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from footfall.measures import intervals
from footfall.measures.bins import DAY, HOUR, MINUTE
from footfall.measures.occupancy import highest_levels
from footfall.measures.timeline import Timeline
from footfall.reports.figures.style import add_legend
from footfall.types import Bools, Floats, Ints

MAX_STEPS = 2000  # of one line, which is more than a page can show
UNITS = ((5 * HOUR, HOUR, "h"), (10 * MINUTE, MINUTE, "min"), (-1, 1, "s"))  # the least span, its unit and its name


@dataclass(frozen=True)
class TimeAxis:
    """From `start` to `end` in Unix time or, with no time `zone`, in seconds. `unseen` is (n, 2) intervals."""

    start: float
    end: float
    zone: tzinfo | None
    unseen: Floats

    @classmethod
    def of(cls, timeline: Timeline) -> Self:
        span = np.array([[timeline.start, timeline.end]])
        unseen = intervals.intersection(span, intervals.complement(timeline.seen))
        return cls(timeline.start, timeline.end, timeline.zone, unseen)

    @classmethod
    def of_bins(cls, bins: Floats, known: Bools, zone: tzinfo | None) -> Self:
        """Return the axis of (n, 2) bins in order, on which all but the `known` ones are unseen."""
        span, seen = np.array([[bins[0, 0], bins[-1, 1]]]), intervals.as_intervals(map(tuple, bins[known].tolist()))
        return cls(bins[0, 0], bins[-1, 1], zone, intervals.intersection(span, intervals.complement(seen)))

    @property
    def _unit(self) -> tuple[float, str]:
        return next((seconds, name) for least, seconds, name in UNITS if self.end - self.start > least)

    def at(self, times: Floats) -> Floats:
        """Return where these times are along the axis."""
        return times / DAY + dates.date2num(np.datetime64(0, "s")) if self.zone else times / self._unit[0]  # type: ignore[no-untyped-call]

    def draw_bins(self, axes: Axes, bins: Floats, values: Floats, **style: Any) -> None:
        """Draw a level over each of the (n, 2) bins. NaN leaves a gap, and so does time that no bin covers."""
        apart = np.flatnonzero(bins[1:, 0] > bins[:-1, 1] + 1e-2) + 1
        times, levels = bins.ravel(), np.repeat(values.astype(float), 2)
        gapped = (np.insert(one, 2 * apart, np.nan) for one in (self.at(times), levels))
        axes.plot(*gapped, **style)

    def draw_people(self, axes: Axes, times: Floats, people: Ints, **style: Any) -> None:
        """Draw a number of people that starts at 0 and changes at `times`. Where those crowd, draw the highest."""
        changes = np.append(times, self.unseen) if len(times) < MAX_STEPS else np.linspace(*self.span, MAX_STEPS)
        edges = np.unique(np.append(changes, self.span).clip(*self.span))
        if len(edges) > 1:
            levels = np.where(self.seconds_seen(edges) > 0, highest_levels(times, people, edges), np.nan)
            self.draw_bins(axes, np.column_stack([edges[:-1], edges[1:]]), levels, **style)
        count_on_y(axes)

    @property
    def span(self) -> tuple[float, float]:
        return self.start, self.end

    def seconds_seen(self, edges: Floats) -> Floats:
        """Return the seconds of footage between each two edges."""
        seen = intervals.intersection(np.array([self.span]), intervals.complement(self.unseen))
        return intervals.seconds_between(seen, edges[:-1], edges[1:])

    def shade(self, axes: Axes, spans: Floats, **style: Any) -> None:
        """Mark (n, 2) spans of time from the bottom of a panel to its top."""
        if len(spans):
            corners = [[(start, 0), (start, 1), (end, 1), (end, 0)] for start, end in self.at(spans).tolist()]
            bands = PolyCollection(corners, transform=axes.get_xaxis_transform(), linewidth=0, zorder=0, **style)
            axes.add_collection(bands, autolim=False)

    def finish(self, figure: Figure) -> Figure:
        """Shade the time that was not seen, label the axis and add the key, once everything else is drawn."""
        for axes in figure.axes:
            if not axes.yaxis_inverted():  # with room below, or the axis would hide a line at 0
                highest = axes.dataLim.ymax if 0 < axes.dataLim.ymax < np.inf else 1
                axes.set_ylim(-0.03 * highest, 1.08 * highest)
            self.shade(axes, self.unseen, facecolor="#e6e6e6", label="closed, or no footage")
        axes.set_xlim(*self.at(np.array([self.start, max(self.end, self.start + 1)])))
        if self.zone:
            locator = dates.AutoDateLocator(self.zone, minticks=4, maxticks=9)  # type: ignore[no-untyped-call]
            axes.xaxis.set(major_locator=locator, major_formatter=dates.ConciseDateFormatter(locator, self.zone))  # type: ignore[no-untyped-call]
        axes.set_xlabel(f"Local time ({self.zone})" if self.zone else f"Time ({self._unit[1]})")
        add_legend(figure)
        return figure


def count_on_y(axes: Axes) -> None:
    """Tick only whole numbers."""
    axes.yaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
