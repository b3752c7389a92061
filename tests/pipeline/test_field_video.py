"""Footage on which users of other tools report wrong counts."""

from collections import Counter
from itertools import islice

import av
import pytest
from support.scripted_sources import names

import footfall
from footfall.batch import videos
from footfall.video.synthetic.actors import BACK, LEFT, Actor
from footfall.video.synthetic.film import film
from footfall.video.synthetic.stage import SCENE
from footfall.video.writer import write_video


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("sliding_door", {"entering": 1, "exiting": 1}),
        ("sliding_door_nobody", {}),
        ("moth", {"entering": 1, "exiting": 1, "passing": 2}),
        ("infrared_switch", {"browsing": 1, "entering": 1, "exiting": 1}),
        ("short_clip", {"browsing": 1}),
    ],
)
def test_a_field_case(shared, name, expected):
    video = shared.parent / "cases" / "video" / f"{name}.mp4"
    assert Counter(names(footfall.analyze(video, scene=shared / "video" / "caviar_shop" / "zones.json"))) == expected


@pytest.mark.parametrize("rate", [1, 2])
def test_the_shop_clips_with_too_few_frames_are_marked_unreliable(shared, tmp_path, rate):
    for clip in (shop := shared / "video" / "caviar_shop").glob("*.mp*"):
        with av.open(clip) as video:
            chosen = islice(enumerate(video.decode(video=0)), 0, None, 25 // rate)
            write_video(
                tmp_path / f"{clip.stem}.mp4", ((n / 25, f.to_ndarray(format="bgr24")) for n, f in chosen), rate
            )
    counts = footfall.analyze(tmp_path, scene=shop / "zones.json").counts
    assert (counts["seconds_unreliable"] > 0.9 * counts["seconds_seen"]).to_list() == [True] * 5


def test_a_long_stay_is_one_person_across_files_and_stretches(tmp_path, monkeypatch):
    reader = Actor.at(10, LEFT, 260).walk(180, 226).browse(420).walk(480, 225).walk(480, BACK)
    pictures = film([reader], 460, 2)
    for name in ("door_20270102_090000.mp4", "door_20270102_090350.mp4"):
        write_video(tmp_path / name, ((n / 2, next(pictures)[1][::2, ::2].copy()) for n in range(460)), 2)
    monkeypatch.setattr(videos, "STRETCH_S", 150.0)
    result = footfall.analyze(tmp_path, scene=SCENE)
    assert result.activities["person_id", "activity"].rows() == [(1, "browsing"), (1, "entering")]
    assert result.activities["end"][0] - result.activities["start"][0] == pytest.approx(420, abs=3)
