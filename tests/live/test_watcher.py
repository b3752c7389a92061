"""`Watcher`, in someone else's loop."""

import gc
import sys
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from types import FunctionType, ModuleType

import cv2
import numpy as np
import pytest
import supervision as sv
from support.live_runs import boxes_at, value_of
from support.scripted_sources import as_video

import footfall
from footfall import FootfallError
from footfall.live.parameters import LIVE
from footfall.video.synthetic.actors import BACK, DEMO_ACTORS, LEFT, RIGHT, Actor
from footfall.video.synthetic.stage import SCENE

WALKER = Actor.at(0, LEFT, 290).pass_by()
SHOPPER = Actor.at(2, RIGHT, 250).walk(520, 228).walk(520, BACK)


def watched(frames, scene=SCENE, **options):
    watcher = footfall.Watcher(scene, **{"fps": 10} | options)
    return [message for frame in frames for message in watcher.push(frame)] + watcher.close()


def of_type(messages, kind, key="activity"):
    return [one[key] for one in messages if one["type"] == kind]


def as_supervision(boxes, **more):
    return sv.Detections(boxes[:, :4], tracker_id=boxes[:, 4].astype(int), **more)


@pytest.mark.parametrize("fps", [5, 25])
def test_detections_give_each_activity_once_under_one_id(fps):
    random = np.random.default_rng(0)
    messages = watched((as_supervision(boxes_at(DEMO_ACTORS, n / fps, random)) for n in range(60 * fps)), fps=fps)
    truth = sorted(row for actor in DEMO_ACTORS for row in actor.truth)
    ended = sorted(zip(of_type(messages, "end"), of_type(messages, "end", "time"), strict=True))
    assert [name for name, _ in ended] == [name for name, _ in truth]
    assert [time for _, time in ended] == pytest.approx([time for _, time in truth], abs=1)
    assert sorted(of_type(messages, "new", "id")) == sorted(of_type(messages, "end", "id"))
    assert of_type(messages, "camera", "state") == ["online", "ended"]


def test_pictures_give_the_messages_of_watch(tmp_path):
    video, sent = as_video(tmp_path / "door.mp4", [WALKER, SHOPPER]), []
    footfall.watch(f"door={video}", scene=SCENE, out=tmp_path / "out", listen=0, on_message=sent.append)

    def pictures():
        capture, picture = cv2.VideoCapture(str(video)), np.empty((216, 384, 3), np.uint8)
        while capture.read(picture)[0]:  # into one array, as many programs do
            yield picture

    messages = watched(pictures(), name="door")
    assert {(one["type"], one["source"], *one) for one in messages} == {(one["type"], "door", *one) for one in sent}
    assert of_type(messages, "end") == of_type(sent, "end")
    assert sorted(of_type(messages, "new")) == ["entering", "passing"]
    assert of_type(messages, "end", "time") == pytest.approx(of_type(sent, "end", "time"), abs=0.3)


def test_a_changed_id_is_one_person_and_a_reused_id_is_two():
    def frames(actors, id_at):
        for n in range(300):
            yield np.c_[(boxes := boxes_at(actors, n / 10))[:, :4], [id_at(n)] * len(boxes)]

    assert of_type(watched(frames([WALKER], lambda n: n // 25)), "new", "person_id") == [1]
    assert of_type(watched(frames([WALKER, Actor.at(9, LEFT, 300).pass_by()], lambda n: 7)), "new", "person_id") == [
        1,
        2,
    ]


@pytest.mark.parametrize(("classes", "expected"), [(None, ["entering"]), ("dog", ["passing"])])
def test_an_id_has_the_class_of_most_of_its_boxes(classes, expected):
    def frame(number):
        boxes = boxes_at([WALKER, SHOPPER], number / 10)
        names = np.where((boxes[:, 4] == 1) != (number % 7 == 6), "dog", "person")
        return as_supervision(boxes, data={"class_name": names})

    assert of_type(watched(map(frame, range(100)), classes=classes), "new") == expected


def test_clock_times_and_a_gap():
    watcher, start, messages = footfall.Watcher(SCENE, timezone="Asia/Tokyo"), datetime(2027, 3, 1, tzinfo=UTC), []
    for n in (*range(100), *range(700, 720)):
        messages += watcher.push(boxes_at([SHOPPER], n / 10), start + timedelta(seconds=n / 10))
    assert of_type(messages, "camera", "state") == ["online", "offline", "online"]
    assert of_type(messages, "end", "clock_time")[0].startswith("2027-03-01T09:00:0")
    assert value_of(watcher.numbers, "occupancy") == 1
    assert value_of(watcher.numbers, "missed_today_seconds") == 9 * 3600 + 60


def test_a_long_stay_becomes_final_in_parts_and_is_one_person(monkeypatch):
    monkeypatch.setattr("footfall.live.imported_window.LIVE", replace(LIVE, max_stay_s=45))
    actor = Actor.at(0, LEFT, 260).walk(180, 226).stand(140).walk(480, 240).walk(480, BACK)
    messages = watched((boxes_at([actor], n / 2) for n in range(320)), fps=2)
    assert set(of_type(messages, "end", "person_id")) == {1}
    assert of_type(messages, "end").count("browsing") > 2
    assert of_type(messages, "end").count("entering") == 1


def bytes_held(root):
    sizes, waiting = {}, [root]
    while waiting:
        if id(one := waiting.pop()) not in sizes and not isinstance(one, type | ModuleType | FunctionType):
            sizes[id(one)] = sys.getsizeof(one)
            waiting += [*gc.get_referents(one), *([one.base] if isinstance(one, np.ndarray) else [])]
    return sum(sizes.values())


def test_memory_is_flat():
    watcher, held, passers = footfall.Watcher(replace(SCENE, zones=SCENE.zones[:1]), fps=2), {}, 0
    walkers = [Actor.at(2 * n, LEFT, 260 + 25 * (n % 4)).pass_by() for n in range(128)]
    for n in range(512):
        passers += len(of_type(watcher.push(boxes_at(walkers, n / 2)), "end"))
        if n % 16 == 0:
            held[passers] = bytes_held(watcher)
    (early, was), (late, now) = next(one for one in held.items() if one[0] > LIVE.context_people), held.popitem()
    assert late - early > 50
    assert now - was < 30 * (late - early)  # the day's totals keep 8 bytes for each; a track has 900


@pytest.mark.parametrize(
    ("pushes", "message"),
    [
        ([(None, None)], "no time. Give the Watcher its fps"),
        ([(None, 5), (None, 4)], "1 s before the last frame's"),
        ([(None, 1.8e12)], "not a time"),
        ([(None, float("nan"))], "not a time"),
        ([("a.jpg", 0)], "given a str"),
        ([(np.zeros((9, 9, 3)), 0)], r"float64 with shape \(9, 9, 3\). Pass uint8"),
        ([(np.zeros((2, 6)), 0)], r"shape \(2, 6\).*left, top, right, bottom, id"),
        ([(np.zeros((90, 160), np.uint8), 0), (None, 1)], "no picture, after pictures"),
        ([(sv.Detections(np.array([[0.0, 0, 9, 9]])), n / 10) for n in range(100)], "no tracker ids"),
    ],
)
def test_what_cannot_work_says_why(pushes, message):
    watcher = footfall.Watcher(SCENE)
    for frame, time in pushes[:-1]:
        watcher.push(frame, time)
    with pytest.raises(FootfallError, match=message):
        watcher.push(*pushes[-1])


def test_polling_a_collector_points_to_the_watcher():
    collector, notes = footfall.Collector(10), []
    for n in range(60):
        collector.push(boxes_at([WALKER], n / 10))
        if n % 30 == 29:
            notes.append(" ".join(footfall.analyze(collector, scene=SCENE).notes))
    assert ["footfall.Watcher" in text for text in notes] == [False, True]
