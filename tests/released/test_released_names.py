"""Every Python name and argument that the manual and the docstrings of 0.2.0 offered still works.

Arguments are checked by calling, as a verb may take them as `**options`.
"""

import annotationlib
from threading import Event

import numpy as np
import polars as pl
import pytest
import supervision as sv
from support.paths import RELEASED
from support.scripted_sources import as_video

import footfall
from footfall.video.synthetic.actors import DEMO_ACTORS

SECOND = RELEASED / "2"
SCENE, MODEL, WALKS = SECOND / "scene.json", SECOND / "track-model", SECOND / "walks.csv"
LABELS = {2: "through", 5: "through", 8: "through", 4: "out", 9: "out", 10: "out"}

FUNCTIONS = (
    "analyze classify demo discover evaluate explain export fit_regimes load optical_flow pattern_costs report "
    "segment segment_steps studio track track_steps train watch"
)
ATTRIBUTES = {
    "Agreement": "seconds agreement kappa event_f1 classes labels confusion",
    "Collector": "push",
    "Demo": "result comparison video report",
    "Discovery": "regimes routes unusual",
    "Evaluation": "method accuracy interval calibration_error classes labels confusion predictions notes",
    "Explanation": "activities segments costs",
    "FootfallError": "",
    "IncompleteError": "",
    "Model": "digest notes labels kind",
    "Regimes": "names means covariances",
    "Report": "table html path",
    "Result": (
        "activities segments counts tracks actions thumbnails time_budget footage scene activity_names action_names "
        "notes totals totals_by_source _repr_html_"
    ),
    "Scene": "zones size activities ground staff_after_minutes name picture",
    "Totals": "counts entered went_by staff seconds_seen capture_rate",
    "Zone": "name kind points line inside",
}

# What `foreign.csv` does not say of itself. If a verb dropped one of these, it would not get the same tracks.
FORMAT = {"fps": 5, "columns": {"track_id": "qq"}, "classes": "cart", "size": (640, 360)}
ZONE = {"timezone": "Asia/Tokyo"}


def ignore(*_):
    """Stand in for any callback."""


@pytest.fixture(autouse=True)
def foreign_tracks(tmp_path, monkeypatch):
    """Write `foreign.csv`: WALKS with frames for times, shares for pixels, a class, and an odd name for the id."""
    monkeypatch.chdir(tmp_path)
    columns = {"qq": "track_id", "frame": (pl.col("time") * 5).round().cast(int), "class": pl.lit("cart")}
    carts = pl.read_csv(WALKS).select(**columns, x=pl.col("x") / 640, y=pl.col("y") / 360)
    person = carts.filter(qq=2).with_columns(pl.col("qq") + 500, pl.lit("person").alias("class"))
    pl.concat([carts, person]).write_csv("foreign.csv")


def test_the_names_exist():
    assert {*FUNCTIONS.split(), *ATTRIBUTES} <= set(footfall.__all__)
    assert [name for name in footfall.__all__ if not callable(getattr(footfall, name))] == []
    assert isinstance(footfall.__version__, str)


@pytest.mark.parametrize("name", [name for name, attributes in ATTRIBUTES.items() if attributes])
def test_a_class_has_its_attributes(name):
    cls = getattr(footfall, name)
    fields = {
        field
        for base in cls.__mro__
        for field in annotationlib.get_annotations(base, format=annotationlib.Format.STRING)
    }
    assert set(ATTRIBUTES[name].split()) - fields - set(dir(cls)) == set()


def test_analyze_load_and_explain():
    result = footfall.analyze(
        "foreign.csv",
        out="result",
        scene=SCENE,
        model=MODEL,
        start="2027-03-01 09:00",
        detector=None,
        every_frame=False,
        bin_minutes=0.5,
        staff_after_minutes=10,
        skip_idle=True,
        video=False,
        clips=False,
        blur=True,
        scheduler=None,
        overwrite=True,
        progress=ignore,
        **FORMAT,
        **ZONE,
    )
    assert result.counts["clock_start"][1] == "2027-03-01T09:00:30.000+09:00"
    assert result.totals(source="foreign.csv", groups=False).entered == 2
    assert footfall.load(folder="result").activities.equals(result.activities)
    why = footfall.explain(result=result, person_id=3, source="foreign.csv")
    assert {"cost", "cost_without", "margin"} <= set(why.costs.columns)
    assert "reason" in why.activities.columns


def test_an_incomplete_analysis_has_its_result_and_failures(tmp_path):
    (tmp_path / "bad.csv").write_text("track_id,time,x,y\n1,0,1,1\n1,1,twelve,1\n")
    with pytest.raises(footfall.IncompleteError) as caught:
        footfall.analyze(WALKS, "bad.csv")
    assert isinstance(caught.value, footfall.FootfallError)
    assert [footage.name for footage in caught.value.result.footage] == ["walks.csv"]
    (failure,) = caught.value.failures
    assert "bad.csv" in str(failure)


def test_a_scene_is_made_of_zones():
    door = footfall.Zone(name="door", kind="entrance", points=((390, 200), (570, 200)), line=True, inside=(480, 150))
    scene = footfall.Scene(zones=(door,), size=(640, 360), activities=(), ground=(), staff_after_minutes=20)
    assert footfall.analyze(WALKS, scene=scene).totals().entered == 2


def test_train_classify_and_evaluate():
    shared = {"progress": ignore, **FORMAT, **ZONE}
    model = footfall.train(data="foreign.csv", out="model", labels=LABELS, preset=None, overwrite=True, **shared)
    assert set(model.labels) == {"out", "through"}
    answers = footfall.classify("foreign.csv", model=model, min_confidence=0.1, **shared)
    assert answers["label"].equals(footfall.classify(WALKS, model=model, min_confidence=0.1)["label"])
    splits = {"folds": None, "examples_per_class": 2, "draws": 2}
    scored = footfall.evaluate(
        data="foreign.csv", labels=LABELS, preset=None, out="scores", overwrite=True, **splits, **shared
    )
    assert scored.confusion.sum() == 4


def test_segment_and_the_steps_of_the_first_paper():
    steps = footfall.track_steps(tracks="foreign.csv", **FORMAT, **ZONE)
    np.testing.assert_allclose(steps["2"], footfall.track_steps(WALKS)["2"], atol=1e-6)
    labels = ["left"] * len(steps["2"]) + ["right"] * len(steps["8"])
    regimes = footfall.fit_regimes(steps=np.concatenate([steps["2"], steps["8"]]), labels=labels)
    path, _ = footfall.segment_steps(steps=steps["2"], regimes=regimes, most=2, least=3)
    assert {regimes.names[index] for index in path} == {"left"}
    patterns = {"leftward": [["left"]], "rightward": [["right"]]}
    costs = footfall.pattern_costs(steps=steps["2"], regimes=regimes, patterns=patterns, least=3)
    assert costs["leftward"] < costs["rightward"]
    segments = footfall.segment(tracks="foreign.csv", regimes=regimes, **FORMAT, **ZONE)
    assert (segments["person_id"].n_unique(), set(segments["regime"])) == (len(steps), {"left", "right"})


def test_discover():
    found = footfall.discover(tracks="foreign.csv", out="found", scene=SCENE, overwrite=True, progress=ignore, **FORMAT)
    assert len(found.unusual) == len(footfall.discover(WALKS).unusual)


def test_export():
    choices = {"format": "csv", "table": None, "only": None, "overwrite": True}
    path = footfall.export(source="foreign.csv", out="exported.csv", **choices, **FORMAT, **ZONE)
    assert pl.read_csv(path)["x"].sum() == pytest.approx(pl.read_csv(WALKS)["x"].sum())


def test_report():
    made = footfall.report(SECOND / "video", out="a.html", hours="9-18", sales=None, names="leeds", overwrite=True)
    assert made.table["name", "entered"].rows() == [("leeds", 1)]


def test_studio():
    with footfall.studio(
        "foreign.csv",
        out="work",
        scene=SCENE,
        model=MODEL,
        picture=SECOND / "video" / "views" / "1.jpg",
        start="2027-03-01 09:00",
        detector=None,
        blur=True,
        overwrite=True,
        port=0,
        browser=False,
        wait=False,
        progress=ignore,
        **FORMAT,
        **ZONE,
    ) as studio:
        assert (studio.url.startswith("http://127.0.0.1:"), studio.folder.name) == (True, "work")
        studio.close()
    assert footfall.load("work").totals().entered == 2


def test_track_and_watch(tmp_path):
    video, detector = as_video(tmp_path / "door.mp4", DEMO_ACTORS[:1]), {"detector": None, "every_frame": False}
    tracks = footfall.track(video=video, out="tracks.csv", fps=10, detections=None, progress=ignore, **detector)
    assert tracks["track_id"].n_unique() == 1
    messages = []
    footfall.watch(
        video,
        out="live",
        config=None,
        scene=SCENE,
        model=MODEL,
        staff_after_minutes=10,
        bin_minutes=5,
        blur=True,
        mqtt=None,
        mqtt_prefix="shop",
        webhook=None,
        listen=0,
        keep_days=30,
        on_message=messages.append,
        on_note=ignore,
        stop=Event(),
        **detector,
        **ZONE,
    )
    assert [one["activity"] for one in messages if one["type"] == "end"] == ["passing"]


def test_collector():
    collector = footfall.Collector(fps=10, name="door", size=(640, 360))
    for frame in range(40):
        boxes = np.array([[10.0 * frame, 200, 10 * frame + 30, 290]])
        collector.push(detections=sv.Detections(boxes, tracker_id=np.array([1])), time=None, frame=frame)
    assert footfall.analyze(collector, preset="paper").activities["source", "activity"].rows() == [("door", "passing")]


def test_optical_flow(tmp_path):
    picture = np.random.default_rng(0).integers(0, 256, (32, 48), np.uint8)
    flow = footfall.optical_flow(a=picture, b=picture, method="dis", foreground=picture > 0, out="still.flo")
    assert flow.shape == (32, 48, 2)
    assert (tmp_path / "still.flo").is_file()


def test_demo(tmp_path):
    """A refusal shows that the arguments were taken, with no wait for the video."""
    (tmp_path / "mine" / "result").mkdir(parents=True)
    with pytest.raises(footfall.FootfallError, match="not the demo's"):
        footfall.demo(out="mine", progress=ignore)


@pytest.mark.parametrize(
    ("verb", "arguments"),
    [
        ("analyze", {}),
        ("classify", {"model": MODEL}),
        ("discover", {}),
        ("evaluate", {"labels": LABELS}),
        ("export", {"out": "exported.csv"}),
        ("segment", {}),
        ("track_steps", {}),
        ("train", {"labels": LABELS}),
    ],
)
def test_a_misspelt_argument_is_refused(verb, arguments):
    """Or the calls above would show nothing."""
    with pytest.raises((TypeError, footfall.FootfallError), match="colums"):
        getattr(footfall, verb)(WALKS, colums={"x": "x"}, **arguments)
