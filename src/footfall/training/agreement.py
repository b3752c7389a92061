"""Score a result against someone's own coding of time spans. Time that was not coded is left out."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from footfall.errors import FootfallError
from footfall.result import Result
from footfall.types import Floats

NOTHING = "(nothing)"
SAME_EVENT = 0.5  # intersection over union
Spans = list[tuple[float, float, str]]


@dataclass(frozen=True)
class Agreement:
    seconds: float  # that were coded
    agreement: float  # the share of them that the result labels alike
    kappa: float | None  # Cohen's; None where both sides use one and the same label throughout
    event_f1: float
    classes: pl.DataFrame  # label, and its events: coded, found, matched and f1
    labels: tuple[str, ...]
    confusion: Floats  # seconds; rows are the coding


def agreement_with(result: Result, coding: pl.DataFrame, subject: str) -> Agreement:
    used = set(coding["label"])
    of_actions = bool(used & set(result.action_names))
    if not of_actions and not used & set(result.activity_names):
        names = ", ".join(result.action_names or result.activity_names)
        raise FootfallError(
            subject, "none of its labels is one that the result can have", f"Use the result's names: {names}"
        )
    found = (
        result.actions.rename({"action": "label"}) if of_actions else result.activities.rename({"activity": "label"})
    )
    milliseconds, events = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for (source, person), own in coding.sort("start").group_by("source", "person_id", maintain_order=True):
        coded = own["start", "end", "label"].rows()
        if any(after[0] < before[1] - 1e-6 for before, after in pairwise(coded)):
            raise FootfallError(
                subject, f"two spans of {source} overlap", "Add a person_id column, or code one thing at a time"
            )
        theirs = found.filter(source=source) if person is None else found.filter(source=source, person_id=person)
        for stretch in _stretches(coded):
            start, end = stretch[0][0], stretch[-1][1]
            inside = theirs.filter(pl.col("end") > start, pl.col("start") < end).with_columns(
                pl.col("start", "end").clip(start, end)
            )
            if inside["person_id"].n_unique() > 1 and (inside["end"] - inside["start"]).sum() > 1.5 * (end - start):
                raise FootfallError(subject, f"{source} has several people at {start:g} s", "Add a person_id column")
            _tally(stretch, inside["start", "end", "label"].rows(), milliseconds, events)
    return _summary(milliseconds, events)


def _stretches(coded: Spans) -> list[Spans]:
    stretches: list[Spans] = []
    for span in coded:
        if not stretches or span[0] > stretches[-1][-1][1] + 1e-6:
            stretches.append([])
        stretches[-1].append(span)
    return stretches


def _tally(
    coded: Spans, found: Spans, milliseconds: Counter[tuple[str, str]], events: Counter[tuple[str, str]]
) -> None:
    """Where found spans overlap, each moment is shared among them."""
    edges = np.unique([edge for start, end, _ in (*coded, *found) for edge in (start, end)])
    answers: list[list[str]] = [[] for _ in edges]
    for start, end, label in found:
        events[label, "found"] += 1
        for piece in range(*np.searchsorted(edges, [start, end])):
            answers[piece].append(label)
    starts, ends, names = (np.array([span[i] for span in found], kind) for i, kind in enumerate((float, float, object)))
    for start, end, label in coded:
        for piece in range(*np.searchsorted(edges, [start, end])):
            for answer in answers[piece] or [NOTHING]:
                milliseconds[label, answer] += round(
                    1000 * (edges[piece + 1] - edges[piece]) / max(len(answers[piece]), 1)
                )
        overlap = (np.minimum(ends, end) - np.maximum(starts, start)) / (
            np.maximum(ends, end) - np.minimum(starts, start)
        )
        events[label, "coded"] += 1
        events[label, "matched"] += bool(((overlap > SAME_EVENT) & (names == label)).any())


def _summary(milliseconds: Counter[tuple[str, str]], events: Counter[tuple[str, str]]) -> Agreement:
    labels = tuple(
        sorted({label for pair in milliseconds for label in pair}, key=lambda label: (label == NOTHING, label))
    )
    confusion = np.array([[milliseconds[coded, found] for found in labels] for coded in labels]) / 1000
    total = max(confusion.sum(), 1e-9)
    alike, by_chance = np.trace(confusion) / total, confusion.sum(axis=0) @ confusion.sum(axis=1) / total**2
    columns = ("coded", "found", "matched")
    rows = [(label, *(events[label, column] for column in columns)) for label in labels if label != NOTHING]
    f1 = (2 * pl.col("matched") / (pl.col("coded") + pl.col("found"))).alias("f1")
    classes = pl.DataFrame(rows, ["label", *columns], orient="row")
    kappa = float((alike - by_chance) / (1 - by_chance)) if by_chance < 1 - 1e-9 else None
    event_f1 = classes[columns].sum().select(f1).item()
    return Agreement(float(total), float(alike), kappa, event_f1, classes.with_columns(f1), labels, confusion)
