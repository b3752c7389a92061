"""Several shops or cameras side by side, within opening hours and with missing footage."""

from datetime import timedelta

import pytest
from support.scripted_sources import as_tracks
from support.trade_days import LISBON, MONDAY, analysed_shops, busy_at_noon, steady_day, write_recording

import footfall
from footfall.video.synthetic.actors import DEMO_ACTORS
from footfall.video.synthetic.stage import SCENE


@pytest.fixture(scope="module")
def shops(tmp_path_factory):
    return analysed_shops(tmp_path_factory.mktemp("shops"))


def test_missing_footage_does_not_skew_a_comparison(shops):
    table = footfall.report(shops / "leeds", shops / "york").table
    assert table["name", "hours_seen", "hours_missing", "entered"].rows() == [
        ("leeds", 24, 0, 108),
        ("york", 14, 10, 48),
    ]
    assert table["entered_per_hour"].to_list() == pytest.approx([48 / 14] * 2)
    assert table["matched_capture_rate"].to_list() == [0.25, 0.25]


def test_only_opening_hours_count(shops):
    row = footfall.report(shops / "leeds", hours="Mon 12-14, Tue 16:30-18:00").table.row(0, named=True)
    assert (row["entered"], row["hours_seen"], row["hours_missing"]) == (25, 2.5, 1)
    shut = footfall.report(shops / "leeds", shops / "york", hours="Sun 10-16")
    assert shut.table["entered"].to_list() == [None, None]


def test_different_weekdays_are_matched_by_the_time_of_day(tmp_path):
    days = [steady_day(tmp_path, MONDAY, 8, busy_at_noon), steady_day(tmp_path, MONDAY + timedelta(1), 3, busy_at_noon)]
    made = footfall.report([footfall.analyze(day, scene=SCENE) for day in days])
    assert made.table["entered_per_hour"].to_list() == pytest.approx([2, 2])


def test_a_few_minutes_of_one_shop_do_not_change_the_others_rates(shops, tmp_path):
    brief = write_recording(tmp_path, MONDAY.replace(hour=12), 540, [("enters", 60.0)])
    footfall.analyze(brief, scene=SCENE, timezone=LISBON, out=tmp_path / "hull")
    footfall.analyze(as_tracks(DEMO_ACTORS), scene=SCENE, out=tmp_path / "unclocked")
    made = footfall.report(shops / "leeds", shops / "york", tmp_path / "hull", tmp_path / "unclocked")
    assert made.table["entered_per_hour"][:3].to_list() == pytest.approx([48 / 14, 48 / 14, 60 / 9])
    assert ("hull has only 9 min" in made.notes[0], "unclocked has no clock" in made.html) == (True, True)
    assert footfall.report(shops / "leeds", tmp_path / "hull").table["entered_per_hour"][0] == 4.5


def test_two_cameras_of_one_result_are_kept_apart(tmp_path):
    files = []
    for camera, rate in (("back", 1), ("front", 3)):
        for day in range(2):
            file = steady_day(tmp_path, MONDAY + timedelta(day), 1, lambda _, rate=rate: rate)
            files.append(file.rename(file.with_name(file.name.replace("door", camera))))
    table = footfall.report(footfall.analyze(files, scene=SCENE)).table
    assert table["name", "hours_seen", "entered"].rows() == [("back", 2, 2), ("front", 2, 6)]


def test_hours_need_a_clock():
    result = footfall.analyze(as_tracks(DEMO_ACTORS), scene=SCENE)
    with pytest.raises(footfall.FootfallError, match="--start"):
        footfall.report(result, hours="9-18")
    assert footfall.report(result, result).table["entered"].to_list() == [2, 2]
