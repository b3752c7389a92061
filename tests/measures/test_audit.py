"""The audit's stretches, its scoring of taps, and whether its interval holds the truth."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from support.audited_days import HOUR, KINDS, audits_of, result_with, scripted_day, watched

from footfall.errors import FootfallError
from footfall.measures.audit.outcome import audit_outcomes, score_audit
from footfall.measures.audit.parameters import AUDIT
from footfall.measures.audit.sampling import draw_audit, inclusion_chances, open_audit
from footfall.scene.zones import Scene, Zone
from footfall.storage.audits import Tap, save_taps
from footfall.types import Footage

CLIP = [Footage("clip.mp4", 0, 40, digest="d", camera="front")]


def tapped(result, *taps, speed=1, line=None):
    """The outcome for a clip, which is one stretch."""
    audit = draw_audit(result, "front", line)
    (stretch,) = audit.stretches
    stretch = stretch.model_copy(update={"taps": [Tap(direction=way, time=time, speed=speed) for time, way in taps]})
    return score_audit(result, audit.model_copy(update={"stretches": (stretch,)}))


@pytest.mark.parametrize(
    ("kind", "max_width"),
    list(zip(KINDS, (0.1, 0.12, 0.16, 0.19, 0.22, 0.37, 0.26), strict=True)),
)
def test_the_interval_holds_the_true_accuracy(kind, max_width):
    day = scripted_day(0, **KINDS[kind])
    estimate, low, high = audits_of(day, 200).T
    assert np.mean((low <= day.accuracy) & (day.accuracy <= high)) >= 0.9
    assert np.mean(high - low) < max_width
    assert estimate.mean() == pytest.approx(day.accuracy, abs=0.02)


def test_watching_more_narrows_the_interval():
    day = scripted_day(0, errors=0.1)
    audit = draw_audit(day.result, "front", seed=0)
    few, usual, many = (score_audit(day.result, watched(audit, day, 1, count)) for count in (3, 13, 55))
    assert few.accuracy is None
    assert "more must be watched" in few.sentence
    assert np.ptp(many.interval) < 0.6 * np.ptp(usual.interval)


def test_busy_time_is_likelier_and_all_seen_time_has_the_chance_that_is_claimed():
    footage = [Footage("day.mp4", 0, 8 * HOUR, missing=((HOUR, 2 * HOUR),), digest="d", camera="front")]
    result = result_with([(time, "entering") for time in np.linspace(3 * HOUR, 4 * HOUR, 100)], footage)
    seconds, starts = [], []
    for seed in range(100):
        audit = draw_audit(result, "front", seed=seed)
        first = [one.model_copy(update={"taps": ()}) for one in audit.stretches[: AUDIT.stretches]]
        chances = inclusion_chances(audit.model_copy(update={"stretches": first}), first)
        seconds.append(np.array([one.end - one.start for one in first]) @ (1 / chances))
        starts += [one.start for one in first]
    by_hour = np.bincount(np.array(starts, int) // HOUR)
    assert by_hour[1] == 0
    assert by_hour[3] > 3 * by_hour[6] > 0
    assert len(set(starts)) == 7 * HOUR / AUDIT.max_stretch_s
    assert np.mean(seconds) == pytest.approx(7 * HOUR, rel=0.03)


def test_a_miss_and_a_false_count_do_not_cancel():
    result = result_with([(5, "entering"), (15, "entering"), (25, "exiting")], CLIP)
    outcome = tapped(result, (5.4, "in"), (35, "in"), (25.5, "out"))
    assert (outcome.matched, outcome.missed, outcome.false, outcome.accuracy) == (2, 1, 1, 0.5)
    assert outcome.interval == (0.5, 0.5)  # all of it was watched
    assert tapped(result, (5.4, "out"), (15.4, "out"), (25.4, "in")).accuracy == 0


def test_fast_playback_allows_later_taps():
    result = result_with([(5, "entering"), (25, "entering")], CLIP)
    taps = (10, "in"), (31, "in")
    assert [tapped(result, *taps, speed=speed).matched for speed in (1, 8)] == [0, 2]


def test_staff_may_be_tapped_or_not():
    result = result_with(pl.DataFrame({"time": [5.0, 15], "activity": "entering", "staff": [False, True]}), CLIP)
    assert tapped(result, (5.4, "in")).accuracy == tapped(result, (5.4, "in"), (15.4, "in")).accuracy == 1


def test_a_counting_line():
    lines = Scene(tuple(Zone(name, "line", ((0, 0), (9, 0)), line=True) for name in "ab"))
    crossings = pl.DataFrame({"source": "clip.mp4", "line": ["a", "b"], "direction": "in", "time": [5.0, 15]})
    result = replace(result_with([], CLIP, lines), crossings=crossings)
    assert [tapped(result, (15.4, "in"), line=name).accuracy for name in "ab"] == [0, 1]
    with pytest.raises(FootfallError, match="several counting lines"):
        draw_audit(result, "front")


def test_the_outcome_in_a_folder_follows_the_footage(tmp_path):
    result = result_with([(5, "entering"), (15, "entering")], CLIP)
    audit = open_audit(result, tmp_path, "front")
    assert audit_outcomes(result, tmp_path) == []
    saved = save_taps(tmp_path, audit.id, 0, [Tap(direction="in", time=5.4)])
    assert open_audit(result, tmp_path, "front") == saved

    def sentence(*footage):
        (outcome,) = audit_outcomes(result_with(result.activities, list(footage)), tmp_path)
        return outcome.sentence

    assert "at 50% (95% interval 50% to 50%)" in sentence(*CLIP)
    assert "not cover the camera's other 1 min" in sentence(*CLIP, Footage("more.mp4", 0, 60, camera="front"))
    assert "no longer has" in sentence(replace(CLIP[0], digest="another"))
