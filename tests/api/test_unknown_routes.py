"""Tracks on routes that a model was not taught."""

import numpy as np
import polars as pl
import pytest

import footfall
from footfall import FootfallError

DOORS = np.array([(0, 0), (20, 0), (20, 15), (7, 0), (0, 15)])
ROUTES = {"a": (0, 2), "b": (2, 0), "c": (4, 1), "beside a": (3, 2), "across": (4, 2)}
EACH = 12


@pytest.fixture(scope="module")
def tracks():
    """People who go from door to door, each at their own pace and by their own curve."""
    random, along, parts = np.random.default_rng(0), np.linspace(0, 1, 60)[:, None], []
    for number, doors in enumerate(np.repeat(list(ROUTES.values()), EACH, axis=0)):
        start, end = DOORS[doors] + random.normal(0, 0.4, (2, 2))
        x, y = (start + along * (end - start) + np.sin(np.pi * along) * random.normal(0, 1.2, 2)).T
        time = 40 * number + along[:, 0] * random.uniform(14, 22)
        parts.append(pl.DataFrame({"track_id": number, "time": time, "x": x, "y": y}))
    return pl.concat(parts)


LABELS = {EACH * route + n: name for route, name in enumerate("abc") for n in range(3)}


def test_other_routes_are_refused_and_taught_ones_named(tracks, tmp_path):
    footfall.train(tracks, tmp_path / "model", labels=LABELS)
    named = footfall.classify(tracks, model=tmp_path / "model", min_confidence=0.01)["label"].to_numpy()
    assert np.mean(named[: 3 * EACH] == np.repeat(list("abc"), EACH)) >= 0.93
    assert set(named[3 * EACH :]) == {"unknown"}
    assert "unknown" not in footfall.classify(tracks, model=tmp_path / "model")["label"]


def test_analyze_refuses_by_default_and_takes_a_least_confidence(tracks):
    model = footfall.train(tracks, labels=LABELS)
    usual, wary = (footfall.analyze(tracks, model=model, min_confidence=p).activities for p in (0, 1))
    assert set(usual.filter(pl.col("person_id") > 3 * EACH)["activity"]) == {"other"}
    assert (set(usual["activity"]), set(wary["activity"])) == ({"a", "b", "c", "other"}, {"other"})
    with pytest.raises(FootfallError, match="not a probability"):
        footfall.analyze(tracks, model=model, min_confidence=80)


def test_evaluate_says_how_often_an_untaught_class_is_refused(tracks):
    assert footfall.evaluate(tracks, labels=LABELS).untaught_refused == 1
    twins = {
        track: f"{name}{track % 2}"
        for route, name in enumerate("ab")
        for track in range(EACH * route, EACH * (route + 1))
    }
    assert footfall.evaluate(tracks, labels=twins).untaught_refused < 0.3
    two = footfall.evaluate(tracks, labels={track: name for track, name in LABELS.items() if name != "c"})
    assert two.untaught_refused is None
    assert "three classes" in two.refusals


def test_edinburgh(shared):
    folder = shared / "tracks" / "edinburgh"
    model = footfall.train(folder / "tracks.csv", labels=folder / "examples.csv")
    named = footfall.classify(folder / "tracks.csv", model=model, min_confidence=0.01)
    both = named.join(pl.read_csv(folder / "labels.csv", infer_schema=False), left_on="id", right_on="track_id")
    taught = both["label_right"].is_in(model.labels)
    assert (both["label"] == both["label_right"]).filter(taught).mean() >= 0.93
    assert (both["label"] == "unknown").filter(~taught).mean() >= 0.9
