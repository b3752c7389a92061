"""Score a result against someone's own coding: spans over the coded time, and point events over the whole source."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import polars as pl

from footfall import wording
from footfall.errors import FootfallError
from footfall.formats.labels import LabelledSpans
from footfall.formats.manual_counts import meaning_of
from footfall.formats.names import listed
from footfall.formats.times import EPOCH_RANGE
from footfall.measures import intervals
from footfall.result import Result
from footfall.training.count_check import COMPARISON_COLUMNS
from footfall.training.parameters import CHECK
from footfall.types import Floats, Footage

NOTHING = "(nothing)"
TALLIES = ("coded", "found", "matched")  # what is counted of each label's events
Spans = list[tuple[float, float, str]]
Tally = Counter[tuple[str, str]]


@dataclass(frozen=True)
class Agreement:
    """How well a result agrees with someone's coding, by time and by event."""

    seconds: float  # that were coded
    agreement: float  # the share of them that the result labels alike
    kappa: float | None  # Cohen's; None where both sides use one and the same label throughout
    event_f1: float
    classes: pl.DataFrame  # label, and its events: coded, found, matched and f1
    labels: tuple[str, ...]
    confusion: Floats  # seconds; rows are the coding
    comparison: pl.DataFrame  # the events of each source and label, as `manual`, `counted` and `matched`
    notes: tuple[str, ...]  # what was not scored

    @property
    def sentences(self) -> list[str]:
        """The outcome as plain text."""
        if not self.seconds:
            return [f"Event F1 {self.event_f1:.3f}, counting a point event as found when it lies in a bout of its own."]
        kappa = "undefined" if self.kappa is None else f"{self.kappa:.3f}"
        return [
            f"Over {self.seconds:.1f} coded seconds: agreement {self.agreement:.1%}, Cohen's kappa {kappa}.",
            f"Event F1 {self.event_f1:.3f}, counting an event as found when the two overlap by over half.",
        ]


def agreement_with(result: Result, given: LabelledSpans) -> Agreement:
    """Compare the result's actions, or else its activities, with the coded spans and point events."""
    notes = list(given.notes)
    coding, found = _comparable(result, _aligned(result, given), given.subject, notes)
    coding, found = coding.sort("start"), found.with_row_index("bout")
    milliseconds, events, periods = Tally(), Tally(), []
    for footage in result.footage:
        own, theirs, tally = coding.filter(source=footage.name), found.filter(source=footage.name), Tally()
        spans, points = own.filter(pl.col("end") > pl.col("start")), own.filter(pl.col("end") == pl.col("start"))
        scored = _tally_spans(spans, theirs, given.subject, milliseconds, tally)
        _tally_points(_in_footage(points, footage, notes), theirs, scored, tally, notes)
        notes += _coverage_notes(spans, footage, bool(len(points)))
        spanned = theirs.filter(pl.col("label").is_in(list({*spans["label"]} - {*points["label"]})))
        if outside := len({*spanned["bout"]} - scored):
            notes.append(
                f"Not scored: {outside:,} more that footfall found in {footage.name}, outside the coded spans."
            )
        when = {"start": footage.start, "end": footage.end, "source": footage.name}
        for label in sorted({label for label, _ in tally}):
            counts = dict(zip(("manual", "counted", "matched"), (tally[label, name] for name in TALLIES), strict=True))
            periods.append(when | {"activity": label, **counts, "camera": footage.camera, "site": footage.site})
        events.update(tally)
    if not events:
        raise FootfallError(given.subject, "none of its events is in the footage", "Check its times")
    if uncoded := [one.name for one in result.footage if one.name not in coding["source"]]:
        notes.append(f"Not scored, as nothing is coded in them: {listed(uncoded, 5)}.")
    columns = ("start", "end", "activity", "manual", "counted", "matched", "source", "camera", "site")
    comparison = pl.DataFrame(periods, {name: COMPARISON_COLUMNS[name] for name in columns})
    return _summary(milliseconds, events, comparison, tuple(dict.fromkeys(notes)))


def _tally_spans(
    spans: pl.DataFrame, found: pl.DataFrame, subject: str, milliseconds: Tally, events: Tally
) -> set[int]:
    """Score one source's spans, which are in order of start, and return the bouts that lie in the coded time."""
    scored = set[int]()
    for (source, person, _), own in spans.group_by("source", "person_id", "track_id", maintain_order=True):
        theirs = found if person is None else found.filter(person_id=person)
        coded = own["start", "end", "label"].rows()
        if person is None and any(after[0] < before[1] - 1e-6 for before, after in pairwise(coded)):
            fix = "Add a person_id column, or code one thing at a time"
            raise FootfallError(subject, f"two spans of {source} overlap", fix)
        for stretch in _stretches(coded):
            start, end = stretch[0][0], max(span[1] for span in stretch)
            inside = theirs.filter(pl.col("end") > start, pl.col("start") < end)
            inside = inside.with_columns(pl.col("start", "end").clip(start, end))
            if inside["person_id"].n_unique() > 1 and (inside["end"] - inside["start"]).sum() > 1.5 * (end - start):
                raise FootfallError(subject, f"{source} has several people at {start:g} s", "Add a person_id column")
            _tally(stretch, inside["start", "end", "label"].rows(), milliseconds, events)
            scored.update(inside["bout"])
    return scored


def _tally_points(points: pl.DataFrame, found: pl.DataFrame, scored: set[int], events: Tally, notes: list[str]) -> None:
    """Score one source's point events against every bout of their labels. A bout matches one event at most."""
    for (label,), own in points.group_by("label", maintain_order=True):
        bouts = found.filter(label=label).sort("end")
        starts, ends, people = (bouts[name].to_numpy() for name in ("start", "end", "person_id"))
        matched = np.zeros(len(bouts), bool)
        for time, person in own["start", "person_id"].rows():
            near = (starts <= time + CHECK.point_tolerance_s) & (ends >= time - CHECK.point_tolerance_s) & ~matched
            # The one that ends first, as the others may still serve a later event.
            matched[np.flatnonzero(near if person is None else near & (people == person))[:1]] = True
        staff = bouts["staff"].to_numpy() & ~matched if "staff" in bouts else np.zeros(len(bouts), bool)
        is_new = ~bouts["bout"].is_in(list(scored)).to_numpy()
        counts = len(own), int((matched | (is_new & ~staff)).sum()), int(matched.sum())
        events.update({(str(label), name): count for name, count in zip(TALLIES, counts, strict=True)})
        if staff.any():
            notes.append("Not scored: what people taken for staff did, where no point event is coded for it.")


def _in_footage(points: pl.DataFrame, footage: Footage, notes: list[str]) -> pl.DataFrame:
    """Return the point events that footfall could have seen. A track file may have no rows while they happen."""
    times = points["start"].to_numpy()
    unseen = intervals.contains(intervals.as_intervals(footage.missing), times)
    if footage.parts:
        unseen |= times > footage.end + CHECK.point_tolerance_s
    if unseen.any():
        notes.append(f"Not scored, as they have no footage: {unseen.sum():,} of the point events in {footage.name}.")
    return points.filter(~unseen)


def _coverage_notes(spans: pl.DataFrame, footage: Footage, has_points: bool) -> list[str]:
    notes = ["Point events are scored over the whole of each source that has any."] if has_points else []
    coded, seen = intervals.as_intervals(spans["start", "end"].rows()), intervals.seen_in(footage)
    shared = intervals.total(intervals.intersection(coded, seen))
    if len(spans) and (uncoded := intervals.total(seen) - shared) >= 1:
        notes.append(f"Not scored, as no span covers it: {wording.duration(uncoded)} of {footage.name}.")
    if (unseen := intervals.total(coded) - shared) >= 1:
        notes.append(
            f"{footage.name} has no footage for {wording.duration(unseen)} of the spans, which count as missed."
        )
    return notes


def _aligned(result: Result, coding: LabelledSpans) -> pl.DataFrame:
    """Return the spans with the result's own person_id, and in its seconds."""
    parts = []
    for footage in result.footage:
        people, own = result.tracks.filter(source=footage.name), coding.spans.filter(source=footage.name)
        if footage.clock and (own["start"] > EPOCH_RANGE[0]).all():
            own = own.with_columns(pl.col("start", "end") - footage.clock.timestamp())
        if coding.tracks:
            own = replace(coding, spans=own).of_people(people).as_activities().spans
        elif own["person_id"].is_null().all():
            numbers = own["actor"].cast(pl.Int64, strict=False)
            if own["track_id"].count():
                own = own.with_columns(person_id=_holders(own, people))
            elif not numbers.has_nulls() and set(numbers) <= set(people["person_id"].unique()):  # subjects by person_id
                own = own.with_columns(person_id=numbers)
        if len(own) and (own["start"] > footage.end).all():
            cause = f"all its spans lie after the end of {footage.name}, at {footage.end:g} s"
            raise FootfallError(coding.subject, cause, "Give them in seconds from its start")
        parts.append(own)
    return pl.concat(parts)


def _holders(spans: pl.DataFrame, people: pl.DataFrame) -> pl.Series:
    """Return the person who had each span's track_id nearest to its time, as several may have had it; or 0."""
    stays = people.group_by("person_id").agg(
        track_id=pl.first("track_ids").str.split(" "), first=pl.min("time"), last=pl.max("time")
    )
    held = spans.select("track_id", "start", "end").with_row_index().join(stays.explode("track_id"), "track_id", "left")
    overlap = pl.min_horizontal("end", "last") - pl.max_horizontal("start", "first")
    best = held.sort("index", -overlap, "person_id").unique("index", keep="first", maintain_order=True)
    return best["person_id"].fill_null(0)


def _comparable(
    result: Result, coding: pl.DataFrame, subject: str, notes: list[str]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the coding in the result's spelling, and the result's actions or activities, whichever it codes."""
    spellings = {name.lower(): name for name in (*result.activity_names, *result.action_names)}
    meanings = ((label, meaning_of(label, ())) for label in coding["label"].unique())
    spellings = {label.lower(): meant[0] for label, meant in meanings if meant and not meant[1]} | spellings
    coding = coding.with_columns(label=pl.Series([spellings.get(label.lower(), label) for label in coding["label"]]))
    used = set(coding["label"])
    if unknown := sorted(used - {*result.activity_names, *result.action_names}):
        notes.append(f"The result has no such labels, so these count as missed: {listed(unknown)}.")
    if used & set(result.action_names):
        activities = sorted(used & set(result.activity_names) - set(result.action_names))
        if activities:
            notes.append(f"Not scored, as the coding also has actions: {listed(activities)}.")
        return coding.filter(~pl.col("label").is_in(activities)), result.actions.rename({"action": "label"})
    if not used & set(result.activity_names):
        names = ", ".join(result.action_names or result.activity_names)
        cause = "none of its labels is one that the result can have"
        raise FootfallError(subject, cause, f"Use the result's names: {names}")
    return coding, result.activities.rename({"activity": "label"})


def _stretches(coded: Spans) -> list[Spans]:
    """Group spans, which are in order of start, into runs with no uncoded time between."""
    stretches, reached = list[Spans](), -np.inf
    for span in coded:
        if span[0] > reached + 1e-6:
            stretches.append([])
        stretches[-1].append(span)
        reached = max(reached, span[1])
    return stretches


def _tally(coded: Spans, found: Spans, milliseconds: Tally, events: Tally) -> None:
    """Add one run's time to the confusion in `milliseconds`, and its spans to the counts in `events`.

    Where spans overlap, each moment is shared among them, and labels that both sides have go together.
    """
    edges = np.unique([edge for start, end, _ in (*coded, *found) for edge in (start, end)])
    asked, answers = ([list[str]() for _ in edges] for _ in range(2))
    for spans, moments in ((coded, asked), (found, answers)):
        for start, end, label in spans:
            for interval in range(*np.searchsorted(edges, [start, end])):
                moments[interval].append(label)
    for length, labels, given in zip(np.diff(edges), asked, answers, strict=False):
        for label in labels:
            unclaimed = [one for one in given if one not in labels or one == label]
            if label in given and len(labels) > 1:
                unclaimed = [label]
            for answer in unclaimed or [NOTHING]:
                milliseconds[label, answer] += round(1000 * length / len(labels) / max(len(unclaimed), 1))
    events.update((label, "found") for *_, label in found)
    starts, ends, names = (np.array([span[i] for span in found], kind) for i, kind in enumerate((float, float, object)))
    for start, end, label in coded:
        shared = np.minimum(ends, end) - np.maximum(starts, start)
        iou = shared / (np.maximum(ends, end) - np.minimum(starts, start))
        events[label, "coded"] += 1
        events[label, "matched"] += bool(((iou > CHECK.min_iou) & (names == label)).any())


def _summary(milliseconds: Tally, events: Tally, comparison: pl.DataFrame, notes: tuple[str, ...]) -> Agreement:
    named = {label for pair in milliseconds for label in pair} | {label for label, _ in events}
    labels = tuple(sorted(named, key=lambda label: (label == NOTHING, label)))
    confusion = np.array([[milliseconds[coded, found] for found in labels] for coded in labels]) / 1000
    total = max(confusion.sum(), 1e-9)
    alike, by_chance = np.trace(confusion) / total, confusion.sum(axis=0) @ confusion.sum(axis=1) / total**2
    rows = [(label, *(events[label, column] for column in TALLIES)) for label in labels if label != NOTHING]
    f1 = (2 * pl.col("matched") / (pl.col("coded") + pl.col("found"))).alias("f1")
    classes = pl.DataFrame(rows, ["label", *TALLIES], orient="row")
    kappa = float((alike - by_chance) / (1 - by_chance)) if confusion.any() and by_chance < 1 - 1e-9 else None
    event_f1 = classes[TALLIES].sum().select(f1).item()
    seconds, classes = float(confusion.sum()), classes.with_columns(f1)
    return Agreement(seconds, float(alike), kappa, event_f1, classes, labels, confusion, comparison, notes)
