"""Tracks from Python: arrays, supervision and Ultralytics."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import supervision as sv
from polars.testing import assert_frame_equal
from support.paths import ROOT
from support.track_files import BOXES, FPS, POINTS, SIZE, as_mot, assert_the_walks, read

import footfall
from footfall import FootfallError


def detections(frame):
    """The people in one frame, and a dog."""
    rows = BOXES.filter(frame=frame)
    if rows.is_empty():
        return sv.Detections.empty()
    return sv.Detections(
        xyxy=np.vstack([rows["left", "top", "right", "bottom"].to_numpy(), [frame, 5, frame + 9, 9]]),
        class_id=np.array([0] * len(rows) + [16]),
        confidence=np.full(len(rows) + 1, 0.9),
        tracker_id=np.append(rows["id"], 3),
        data={"class_name": np.array(["person"] * len(rows) + ["dog"])},
    )


class Boxes:
    """As in Ultralytics: on a device, with a row of box, perhaps id, score and class for each."""

    def __init__(self, data):
        self._data = data

    def cpu(self):
        data = self._data
        found = SimpleNamespace(xyxy=data[:, :4], id=data[:, -3] if data.shape[1] == 7 else None, cls=data[:, -1])
        return SimpleNamespace(numpy=lambda: found)


def result(frame):
    found = detections(frame)
    data = np.c_[found.xyxy, found.tracker_id, found.confidence, found.class_id] if len(found) else np.empty((0, 6))
    return SimpleNamespace(boxes=Boxes(data.astype("f4")), names={0: "person", 16: "dog"}, orig_shape=SIZE[::-1])


FRAMES = range(70)


@pytest.mark.parametrize("of_frame", [detections, result, lambda frame: [result(frame)]])
def test_pushed_frames(of_frame):
    collector = footfall.Collector(fps=FPS, name="door")
    for frame in FRAMES:
        collector.push(of_frame(frame))
    assert_the_walks(file := read(collector))
    assert (file.name, file.span, file.size) == ("door", (0, 7), None if of_frame is detections else SIZE)
    assert read(collector, classes="dog").tracks.ids == ["3"]


def test_pushed_with_clock_times_or_frame_numbers():
    start, timed, numbered = datetime(2026, 5, 1, tzinfo=UTC), footfall.Collector(), footfall.Collector(FPS)
    for frame in reversed(FRAMES):
        timed.push(detections(frame), start + timedelta(seconds=frame / FPS))
        numbered.push(detections(frame), frame=frame)
    assert_the_walks(read(numbered))
    assert_the_walks(file := read(timed))
    assert file.clock == start
    with pytest.raises(FootfallError, match="only some frames have a time"):
        timed.push(detections(0))


def test_analyze_takes_a_list_or_a_stream_of_frames():
    expected = footfall.analyze(BOXES["id", "time", "left", "top", "right", "bottom"]).activities
    assert len(expected) == 2
    for given in ([detections(frame) for frame in FRAMES], map(result, FRAMES)):
        assert_frame_equal(footfall.analyze(given, fps=FPS).activities, expected)


def test_a_list_of_rows_is_one_source():
    expected = footfall.analyze(POINTS).activities
    for rows in (POINTS.to_dicts(), POINTS.rows()):
        assert_frame_equal(footfall.analyze(rows).activities, expected)


def test_merged_detections_with_their_frames():
    frames = [detections(frame) for frame in range(65)]
    for number, frame in enumerate(frames):
        frame["frame_index"] = np.full(len(frame), number)
    assert_the_walks(read(sv.Detections.merge(frames), fps=FPS))


@pytest.mark.parametrize(
    ("given", "fps", "message"),
    [
        (detections(0), FPS, "one frame.*a list"),
        ([detections(0), detections(1)], None, "fps"),
        ([sv.Detections(np.array([[0.0, 0, 9, 9]]))] * 2, FPS, "no tracker ids"),
        ([detections(0), "a.csv"], FPS, "given a str"),
        (np.zeros((2, 3, 4)), FPS, r"shape \(2, 3, 4\)"),
    ],
)
def test_what_cannot_work_says_why(given, fps, message):
    with pytest.raises(FootfallError, match=message):
        footfall.analyze(given, fps=fps)


@pytest.mark.parametrize(("sink", "name"), [(sv.CSVSink, "a.csv"), (sv.JSONSink, "a.json")])
def test_supervisions_files_and_those_with_no_frame(tmp_path, sink, name):
    def written(more):
        with sink(str(tmp_path / name)) as opened:
            for frame in FRAMES:
                opened.append(detections(frame), more(frame))
        return tmp_path / name

    assert_the_walks(read(written(lambda frame: {"frame_index": frame}), fps=FPS))
    with pytest.raises(FootfallError, match=r'no frame or time column.*sink\.append\(detections, \{"frame"'):
        footfall.analyze(written(lambda frame: {}), fps=FPS)


def test_arrays():
    by_frame = BOXES["frame", "id", "x", "y"].sort("frame").to_numpy()
    for given in (POINTS.to_numpy(), POINTS.to_numpy(structured=True), by_frame, pd.DataFrame(by_frame), POINTS.lazy()):
        assert_the_walks(read(given, fps=FPS), boxed=False)
    assert_the_walks(read(np.loadtxt(as_mot().splitlines(), delimiter=","), fps=FPS))
    assert_the_walks(read(BOXES["x", "y", "w", "time", "id"].to_numpy(), columns=["x", "y", "", "time", "id"]), False)


def test_the_manuals_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "your-tracker.md").read_text("utf-8")
    Path("zones.json").write_text('{"format_version": 1, "zones": []}')
    model = SimpleNamespace(track=lambda *_, **__: map(result, FRAMES))
    blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert len(blocks) == 3
    for block in blocks:
        names = {"footfall": footfall, "frames": FRAMES, "detect_and_track": detections, "model": model}
        exec(block, names := names | {"table": BOXES.select(who="id", time="time", foot_x="x", foot_y="y")})
        assert names["result"].activities["activity"].to_list() == ["other", "other"]  # there are no zones
