"""The funnel, dwell, occupancy and flows, against walks whose answers are known."""

import json
from dataclasses import asdict, replace

import numpy as np
import polars as pl
import pytest
from support.scripted_sources import as_tracks

import footfall
from footfall.measures.parameters import MEASURES, MeasureParameters
from footfall.measures.tables import measure_cameras, with_measures
from footfall.video.synthetic.actors import DEMO_ACTORS
from footfall.video.synthetic.stage import SCENE

HALL = {
    "format_version": 1,
    "zones": [{"kind": "plain", "name": "till", "polygon": [[40, -9], [60, -9], [60, 9], [40, 9]]}],
}


def walkers(*stops):
    """Each crosses the hall at 10 units a second, 3 s after the one before, and stands at the till for a while."""
    rows = []
    for number, stop in enumerate(stops):
        for time in np.arange(0, 10.05 + stop, 0.1):
            rows.append(
                (number, 3 * number + time, np.interp(time, [0, 5, 5 + stop, 10 + stop], [0, 50, 50, 100]), number)
            )
    return pl.DataFrame(rows, ["track_id", "time", "x", "y"], orient="row")


@pytest.fixture(scope="module")
def hall():
    return footfall.analyze(walkers(10, 20, 0), scene=HALL, start="2027-01-04 09:00", timezone="UTC")


def test_dwell(hall):
    stay, stop = hall.dwell.filter(zone="till").to_dicts()
    assert (stay["kind"], stay["people"], stay["max_people"], stop["people"]) == ("stay", 3, 3, 2)
    assert (stay["median_s"], stop["mean_s"]) == pytest.approx((12, 15), abs=0.5)
    assert (stop["under_30_s"] + stop["under_10_s"], stop["longer"]) == (2, 0)


def test_occupancy(hall):
    assert hall.occupancy["people"].to_list() == [1, 2, 3, 2, 1, 0]
    assert hall.occupancy["time"].to_list() == pytest.approx([0, 3, 6, 16, 20, 33], abs=0.01)
    assert hall.occupancy["clock_time"][1] == "2027-01-04T09:00:03.000+00:00"


def test_flows(hall):
    assert sorted(hall.flows["from", "to", "people"].rows()) == [("Left side", "till", 3), ("till", "Right side", 3)]


def test_the_funnel_agrees_with_the_counts():
    result = footfall.analyze(as_tracks(DEMO_ACTORS), scene=SCENE)
    totals = result.totals()
    assert result.funnel["entered", "went_by"].row(0) == (totals.entered, totals.went_by)
    assert result.funnel["capture_rate"].item() == pytest.approx(totals.capture_rate, abs=1e-4)


def test_a_results_measures_are_reused_but_not_for_a_changed_copy(hall):
    measured = with_measures(hall)
    assert measure_cameras(measured)[0] is measure_cameras(measured)[0]
    (emptied,) = measure_cameras(replace(measured, activities=measured.activities.clear()))
    assert emptied.tables["flows"].is_empty()


def test_the_parameters_survive_json():
    assert MeasureParameters(**json.loads(json.dumps(asdict(MEASURES)))) == MEASURES


def test_a_file_of_the_users_under_a_new_tables_name_is_kept(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "dwell.csv").write_text("mine")
    for _ in range(2):
        footfall.analyze(walkers(1), out=tmp_path / "out")
    assert sorted(file.name for file in (tmp_path / "out").glob("dwell*")) == ["dwell-earlier-1.csv", "dwell.csv"]
    assert (tmp_path / "out" / "dwell-earlier-1.csv").read_text() == "mine"
