"""`train`, `classify`, `evaluate` and `discover` on tracks."""

import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from support.paths import ROOT
from support.scripted_sources import as_tracks, names

import footfall
from footfall import FootfallError
from footfall.statistics import calibration_error, fit_inverse_temperature, softmax, wilson
from footfall.video.synthetic.actors import BACK, LEFT, RIGHT, Actor
from footfall.video.synthetic.stage import SCENE

CLASSES = 4


def walkers(differing, each=20, points=40, rate=10, seed=0):
    """Four classes that differ in one respect, and are random in the others."""
    random, parts = np.random.default_rng(seed), []
    for track in range(CLASSES * each):
        kind, along = track % CLASSES, np.linspace(0, 1, points)
        speed, heading, start = random.normal(1.3, 0.12) + 0 * along, random.uniform(0, 7), random.uniform(0, 12, 2)
        match differing:
            case "speed":
                speed *= [0.45, 1, 2.2, abs(along - random.uniform(0.4, 0.6)) > 0.15][kind]
            case "direction":
                heading = kind * np.pi / 2 + random.normal(0, 0.15)
            case "place":
                start += [40 * (kind % 2), 40 * (kind // 2)]
            case "lane":
                heading, start = 0, np.array([random.uniform(0, 2), 0.5 * kind + random.normal(0, 0.05)])
        x, y = start[:, None] + np.cumsum([speed * np.cos(heading), speed * np.sin(heading)], axis=1) * 4 / points
        x, y = random.normal([x, y], 0.03)
        parts.append(pl.DataFrame({"track_id": track, "time": np.arange(points) / rate, "x": x, "y": y}))
    return pl.concat(parts), {track: f"class {track % CLASSES}" for track in range(CLASSES * each)}


def few(labels, each=3):
    return {track: label for track, label in labels.items() if track < CLASSES * each}


@pytest.mark.parametrize("points", [5, 12, 40])
@pytest.mark.parametrize("differing", ["speed", "direction", "place", "lane"])
def test_three_examples_teach_whatever_tells_the_classes_apart(differing, points):
    tracks, labels = walkers(differing, points=points)
    named = footfall.classify(tracks, model=footfall.train(tracks, labels=few(labels)))
    assert named["id"].to_list() == [str(track) for track in labels]
    assert (named["label"] == pl.Series(labels.values())).mean() >= 0.95


def test_units_and_frame_rate_make_no_difference():
    tracks, labels = walkers("speed", points=81, rate=20)
    expected = footfall.classify(tracks, model=(model := footfall.train(tracks, labels=few(labels))))
    scaled = tracks.with_columns(pl.col("x", "y") * 1000 + 5e5, pl.col("time") / 3)
    assert_frame_equal(
        footfall.classify(scaled, model=footfall.train(scaled, labels=few(labels))), expected, abs_tol=2e-3
    )
    sparse = tracks.filter(pl.int_range(pl.len()).over("track_id") % 4 == 0)
    assert footfall.classify(sparse, model=model)["label"].equals(expected["label"])


@pytest.mark.parametrize("preset", [None, "paper"])
def test_odd_tracks_each_get_a_row_and_no_motion_gives_a_valid_model(tmp_path, preset):
    still = pl.DataFrame({"track_id": np.arange(4).repeat(6), "time": np.tile(np.arange(6.0), 4), "x": 1.0, "y": 2.0})
    footfall.train(still, tmp_path / "model", labels={0: "a", 1: "a", 2: "b", 3: "b"}, preset=preset)
    odd = pl.DataFrame(
        {"track_id": [7, 8, 8, 9, 9, 9], "time": [0.0, 1, 1, 0, 0.1, 0.2], "x": [0.0, 1, 1, 0, None, 5.0], "y": 0.0}
    )
    named = footfall.classify(odd, model=tmp_path / "model")
    assert named.select("id", "confidence").rows() == [("7", 0.5), ("8", 0.5), ("9", 0.5)]
    assert set(footfall.classify(odd, model=tmp_path / "model", min_confidence=0.6)["label"]) == {"unknown"}


def test_lone_examples_and_absent_tracks_are_noted():
    tracks, labels = walkers("place")
    model = footfall.train(tracks, labels={0: "a", 4: "a", 1: "b", 999: "b"})
    assert "not in the data: 999" in model.notes[0]
    assert "Only one example of b" in model.notes[1]
    assert footfall.classify(tracks.filter(pl.col("track_id").is_in([8, 9])), model=model)["label"].to_list() == [
        "a",
        "b",
    ]
    assert len(footfall.train(tracks, labels=few(labels, 1)).labels) == CLASSES


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (None, "--labels"),
        ("track_id,label\n0,a\n1,A \n", "of 1 class"),
        ("track_id,label\n500,a\n501,b\n", "none of its ids"),
        ("track_id,label\n0,a\n0,b\n", "track 0 is both a and b"),
        ("track_id,kind\n0,a\n", "no label column"),
    ],
)
def test_bad_labels_are_refused(tmp_path, labels, message):
    (tmp_path / "labels.csv").write_text(labels or "")
    with pytest.raises(FootfallError, match=message):
        footfall.train(walkers("place", 2)[0], tmp_path / "model", labels=labels and tmp_path / "labels.csv")
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize("preset", [None, "paper"])
def test_a_stored_model_says_the_same_and_damage_is_noticed(tmp_path, preset):
    tracks, labels = walkers("direction")
    model = footfall.train(tracks, folder := tmp_path / "model", labels=few(labels), preset=preset)
    named = footfall.classify(tracks, model=folder)
    assert_frame_equal(named, footfall.classify(tracks, model=model))
    assert named["label"].to_list() == list(labels.values())
    with pytest.raises(FootfallError, match="model of a different run"):
        footfall.train(tracks, folder, labels=few(labels, 2), preset=preset)
    (folder / "arrays.npz").write_bytes((folder / "arrays.npz").read_bytes()[:-9])
    with pytest.raises(FootfallError, match="damaged"):
        footfall.classify(tracks, model=folder)


def test_evaluation_does_not_test_on_what_it_trained_on():
    tracks, labels = walkers("nothing", each=30)
    scored = footfall.evaluate(tracks, labels=labels)
    assert scored.interval[0] < 1 / CLASSES < scored.interval[1]
    assert scored.predictions["confidence"].mean() < 0.4
    assert scored.confusion.sum(axis=1).tolist() == [30] * CLASSES
    assert scored.predictions["id"].is_unique().all()


def test_calibration_recovers_the_true_odds():
    random = np.random.default_rng(0)
    scores = random.normal(0, 6, (4000, 3))
    truth = (softmax(scores / 4).cumsum(1) < random.random((4000, 1))).sum(1)
    assert fit_inverse_temperature(scores, truth) == pytest.approx(1 / 4, rel=0.15)
    errors = [calibration_error(softmax(scores * k).max(1), scores.argmax(1) == truth) for k in (1 / 4, 1)]
    assert errors[0] < 0.04 < 0.15 < errors[1]
    assert wilson(0.8, 10) == pytest.approx((0.490, 0.943), abs=1e-3)


def test_analyze_names_people_with_a_model():
    def scripted(start):
        return [
            Actor.at(start, LEFT, 300 + start / 10).pass_by(0.9),
            Actor.at(start + 12, RIGHT, 310 - start / 10).pass_by(2.6),
            Actor.at(start + 20, LEFT, 260).walk(480, 230).walk(480, BACK),
        ]

    examples = as_tracks([*scripted(0), *scripted(40), *scripted(80)], jitter=1)
    model = footfall.train(examples, labels=dict(enumerate(["strolling", "running", "entering"] * 3, 1)))
    pacing = Actor.at(100, 100, 340).walk(130, 210, 0.2).stand(20)
    tracks = as_tracks([*scripted(20), pacing], jitter=1, seed=1)
    assert names(footfall.analyze(tracks, model=model)) == ["strolling", "running", "entering", "other"]
    zoned = footfall.analyze(tracks, model=model, scene=SCENE)
    assert zoned.totals().counts == {
        "entering": 1,
        "exiting": 0,
        "passing": 2,
        "browsing": 1,
        "other": 0,
        "running": 1,
        "strolling": 1,
    }
    assert zoned.activities.filter(activity="entering")["time"][0] == pytest.approx(
        scripted(20)[2].truth[0][1], abs=0.5
    )


def test_discover_finds_the_regimes_and_routes_and_ranks_the_odd_one_first(tmp_path):
    random, routes = np.random.default_rng(0), [[(0, 0), (12, 0)], [(12, 1), (0, 1)], [(0, 0), (6, 0), (6, 7)]]
    parts = []
    for track, corners in enumerate([*routes * 30, [(12, 7), (9, 3), (3, 7), (0, 4)]]):
        corners = np.array(corners) + random.normal(0, 0.15, 2)
        times = np.append(0, np.hypot(*np.diff(corners, axis=0).T).cumsum()) / random.normal(1.3, 0.08)
        time = np.arange(0, times[-1], 0.1)
        x, y = (np.interp(time, times, axis) + random.normal(0, 0.02, len(time)) for axis in corners.T)
        parts.append(pl.DataFrame({"track_id": track, "time": time + 30 * track, "x": x, "y": y}))
    found = footfall.discover(pl.concat(parts), tmp_path / "out")
    np.testing.assert_allclose(found.regimes.select("vx", "vy"), [(1.3, 0), (-1.3, 0), (0, 1.3)], atol=0.1)
    assert found.routes["tracks"].to_list() == [30, 30, 30]
    assert found.unusual.select("track_ids", "route").row(0) == ("90", None)
    assert len(found.unusual[1:].select(pl.col("track_ids").cast(int) % 3, "route").unique()) == 3
    assert {path.name for path in (tmp_path / "out").glob("*.csv")} == {"regimes.csv", "routes.csv", "unusual.csv"}
    with pytest.raises(FootfallError, match="at least 5"):
        footfall.discover(pl.concat(parts[:3]))


def test_fit_regimes_is_equation_2_with_a_floor():
    moving = np.random.default_rng(0).multivariate_normal([5, 0], [[2, 1], [1, 1]], 50)
    regimes = footfall.fit_regimes(np.vstack([moving, np.zeros((9, 2))]), ["right"] * 50 + ["stopped"] * 9)
    np.testing.assert_allclose(regimes.means, [moving.mean(0), (0, 0)])
    np.testing.assert_allclose(regimes.covariances[0], np.cov(moving.T, bias=True))
    steps = np.repeat([(5, 0), (0.01, 0), (5, 0)], 5, axis=0)
    costs = footfall.pattern_costs(steps, regimes, {"stop": [("right", "stopped", "right")], "go": [("right",)]})
    assert costs["stop"] == pytest.approx(footfall.segment_steps(steps, regimes)[1])
    assert costs["stop"] < costs["go"]


def test_the_papers_synthetic_experiments(tmp_path):
    script = ROOT / "examples" / "first_paper.py"
    printed = subprocess.check_output([sys.executable, script, tmp_path], encoding="utf-8")
    assert "| rightwards | 100.0% |\n| leftwards | 100.0% |" in printed
    assert len(list(tmp_path.iterdir())) == 4
