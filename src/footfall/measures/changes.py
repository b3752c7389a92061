"""How each figure of a period differs from that of the period before it."""

from typing import NamedTuple

import polars as pl

from footfall import wording
from footfall.measures.comparison import CameraComparison
from footfall.measures.site_summary import SiteSummary
from footfall.measures.tables import CameraMeasures

SHARES = ("conversion", "capture_rate")
_LABELS = {
    "entering": "entries",
    "max_occupancy": "most inside",
    "mean_visit_s": "mean visit",
    "median_stay_s": "median wait",
    "p90_stay_s": "90th percentile of the wait",
    "went_by": "went by",
    "capture_rate": "capture rate",
    "crossings_in": "in",
    "crossings_out": "out",
}
_OF_ZONES = {"line": ("crossings_in", "crossings_out"), "queue": ("median_stay_s", "p90_stay_s")}


class Change(NamedTuple):
    """One figure in two periods. `change` is a difference for SHARES, and otherwise a share of the earlier figure."""

    measure: str
    now: float | None
    before: float | None
    change: float | None
    like_for_like: bool = False  # whether `change` is of averages, as the two periods were not seen alike
    zone: str | None = None

    @property
    def cells(self) -> list[str]:
        """Its name, both figures and the change, as a reader sees them."""
        label = _LABELS.get(self.measure, self.measure)
        change = wording.NOTHING
        if self.change is not None:
            change = f"{100 * self.change:+z.1f} points" if self.measure in SHARES else f"{self.change:+z.0%}"
            change = change.replace("-", "−") + (" like for like" if self.like_for_like else "")
        name = f"{self.zone}: {label}" if self.zone else label
        return [name, self._text(self.now), self._text(self.before), change]

    def _text(self, value: float | None) -> str:
        if self.measure in SHARES:
            return wording.rate(value, 1)
        return wording.duration(value) if self.measure.endswith("_s") else wording.number(value)


def _plain(measure: str, now: float | None, before: float | None) -> Change:
    if now is None or before is None:
        return Change(measure, now, before, None)
    return Change(measure, now, before, now - before if measure in SHARES else wording.ratio(now - before, before))


def site_changes(now: SiteSummary, before: SiteSummary) -> list[Change]:
    """Return a site's changes. Where days are missing, that of its entries is over the weekdays that both have."""
    measures = ("entering", "conversion", "max_occupancy", "mean_visit_s")
    entries, *others = (_plain(name, now.totals[name], before.totals[name]) for name in measures)
    whole = [site.days.remove("down") for site in (now, before)]
    if all(map(len, whole)) and (len(whole[0]) != len(whole[1]) or now.days["down"].any() or before.days["down"].any()):
        late, early = (days.group_by(pl.col("day").dt.weekday()).agg(pl.col("entering").mean()) for days in whole)
        shared = late.join(early, "day", suffix="_before")
        means = shared["entering", "entering_before"].mean().row(0)
        if shared.is_empty():
            means = tuple(days["entering"].mean() for days in whole)
        entries = entries._replace(change=_plain("entering", *means).change, like_for_like=True)
    return [one for one in (entries, *others) if (one.now, one.before) != (None, None)]


def camera_changes(now: CameraMeasures, before: CameraMeasures) -> list[Change]:
    """Return a camera's changes. Those of its people are over the times of the week that both periods saw."""
    timelines = [before.timeline, now.timeline]
    if not all(timeline.seconds_seen for timeline in timelines):
        return []
    matched = CameraComparison(["before", "now"], timelines).matched
    alike = all(abs(timeline.seconds_seen - matched.seconds) < 1 for timeline in timelines)
    changes = []
    for measure in ("entered", "went_by", "capture_rate") if now.timeline.is_shop_front else ("people",):
        early, late = (getattr(timeline.funnel, measure) for timeline in timelines)
        changes.append(Change(measure, late, early, matched.change(1, measure), not alike))
    for row in now.zones.join(before.zones, ("zone", "kind"), suffix="_before", maintain_order="left").to_dicts():
        for measure in _OF_ZONES.get(row["kind"], ()):
            change = _plain(measure, row[measure], row[f"{measure}_before"])._replace(zone=row["zone"])
            # Crossings over different lengths of footage do not compare.
            changes.append(change if alike or row["kind"] == "queue" else change._replace(change=None))
    return changes
