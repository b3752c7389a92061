"""Score a result against someone's own coding of time spans. Time that was not coded is left out."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import polars as pl

from footfall.errors import FootfallError
from footfall.formats.labels import LabelledSpans
from footfall.formats.times import EPOCH_RANGE
from footfall.result import Result
from footfall.types import Floats

NOTHING = "(nothing)"
MIN_IOU = 0.5  # of two spans that are the same event
POINT_TOLERANCE_S = 1.0  # how far outside a bout a point event may lie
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


def agreement_with(result: Result, given: LabelledSpans) -> Agreement:
    """Compare the result's actions, or else its activities, with the coded spans and point events."""
    subject = given.subject
    coding, found = _comparable(result, _aligned(result, given), subject)
    milliseconds, events = Tally(), Tally()
    by_person = coding.sort("start").group_by("source", "person_id", "track_id", maintain_order=True)
    for (source, person, _), own in by_person:
        theirs = found.filter(source=source) if person is None else found.filter(source=source, person_id=person)
        for time, label in own.filter(pl.col("end") == pl.col("start"))["start", "label"].rows():
            near = theirs.filter(pl.col("start") <= time + POINT_TOLERANCE_S, pl.col("end") >= time - POINT_TOLERANCE_S)
            events.update((label, tally) for tally in (TALLIES if label in near["label"] else ["coded"]))
        coded = own.filter(pl.col("end") > pl.col("start"))["start", "end", "label"].rows()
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
    return _summary(milliseconds, events)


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


def _comparable(result: Result, coding: pl.DataFrame, subject: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the coding in the result's spelling, and the result's actions or activities, whichever it codes."""
    spellings = {name.lower(): name for name in (*result.activity_names, *result.action_names)}
    coding = coding.with_columns(label=pl.Series([spellings.get(label.lower(), label) for label in coding["label"]]))
    used = set(coding["label"])
    if used & set(result.action_names):
        activities = list(set(result.activity_names) - set(result.action_names))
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
    for spans, intervals in ((coded, asked), (found, answers)):
        for start, end, label in spans:
            for interval in range(*np.searchsorted(edges, [start, end])):
                intervals[interval].append(label)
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
        events[label, "matched"] += bool(((iou > MIN_IOU) & (names == label)).any())


def _summary(milliseconds: Tally, events: Tally) -> Agreement:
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
    return Agreement(float(total), float(alike), kappa, event_f1, classes.with_columns(f1), labels, confusion)
