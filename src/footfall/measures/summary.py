"""The figures that set weeks, cameras or shops side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from footfall import wording
from footfall.measures.comparison import Matched, Profile, match, profiles, quarters_of, set_apart
from footfall.measures.conversion import Conversion, convert
from footfall.measures.sales import Sales
from footfall.measures.shops import share_out
from footfall.measures.tables import CameraResult

COLUMNS = pl.Schema(
    {"name": pl.String, "period": pl.String}
    | dict.fromkeys(("hours_seen", "hours_missing"), pl.Float64)
    | dict.fromkeys(("entered", "went_by", "stopped"), pl.Int64)
    | dict.fromkeys(("capture_rate", "entered_per_hour", "went_by_per_hour", "matched_capture_rate"), pl.Float64)
    | dict.fromkeys(("sales", "conversion", "takings"), pl.Float64)
)


@dataclass(frozen=True)
class Summary:
    cameras: Sequence[CameraResult]
    conversions: list[Conversion | None]
    matched: Matched
    profiles: list[Profile]

    @property
    def basis(self) -> str:
        """The time that the rates per hour rest on, in words."""
        matched = self.matched
        if matched.by:
            time, who = wording.duration(matched.seconds), "the rest" if matched.apart else "all of them"
            told = [
                f"Like for like is over only the times of the {matched.by} that {who} saw ({time} of each), "
                "so that missing footage favours none."
            ]
        elif matched.apart:
            told = ["Each figure is over its own footage."]
        else:
            told = ["These have no clock time in common, so each figure is over its own footage."]
        if matched.by == "day":
            told.append("They have too few weekdays in common, so different weekdays are compared.")
        alone = [
            f"{self.cameras[place].name} {why}, so it is not matched with the others."
            for place, why in matched.apart.items()
        ]
        return " ".join(alone + told)

    @property
    def notes(self) -> tuple[str, ...]:
        notes = [f"Opening hours: {hours.text}." for one in self.cameras if (hours := one.timeline.hours)]
        if len(self.cameras) > 1:
            notes.append(self.basis)
        for camera, conversion in zip(self.cameras, self.conversions, strict=True):
            if conversion:
                notes.append(conversion.method)
            if conversion and not conversion.total:
                notes.append(f"{camera.name}: no day has both sales and enough footage.")
            elif not conversion and any(self.conversions):
                notes.append(f"{camera.name}: no shop in the sales file has this name.")
        return tuple(dict.fromkeys(notes))

    @property
    def table(self) -> pl.DataFrame:
        rows = []
        for camera, conversion, hourly in zip(self.cameras, self.conversions, self.matched.per_hour, strict=True):
            timeline, sold = camera.timeline, conversion and conversion.total
            funnel = timeline.funnel
            counts = (funnel.entered, funnel.went_by, funnel.stopped) if timeline.seconds_seen else (None,) * 3
            rates = (hourly.entered, hourly.went_by, hourly.capture_rate) if hourly else (None,) * 3
            sales = (sold.sales, sold.conversion, sold.amount) if sold else (None,) * 3
            hours = (timeline.seconds_seen / 3600, timeline.seconds_missing / 3600)
            rows.append((camera.name, timeline.period, *hours, *counts, funnel.capture_rate, *rates, *sales))
        return pl.DataFrame(rows, COLUMNS, orient="row").with_columns(pl.col(pl.Float64).round(6))


def summarise(cameras: Sequence[CameraResult], sales: Sequence[Sales] = ()) -> Summary:
    timelines = [camera.timeline for camera in cameras]
    shares = share_out(sales, [camera.name for camera in cameras], timelines) if sales else [None] * len(timelines)
    conversions = [
        convert(share, timeline) if share else None for share, timeline in zip(shares, timelines, strict=True)
    ]
    apart = set_apart(timelines)
    quarters = {place: quarters_of(timeline) for place, timeline in enumerate(timelines) if place not in apart}
    first = next(iter(quarters.values()), None)
    drawn = [] if first is None else [quarters.get(place, first.clear()) for place in range(len(timelines))]
    return Summary(cameras, conversions, match(timelines, quarters, apart), profiles(drawn))
