"""The studio finds the user's work again, whatever happens to its folder and its sources."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from support.scripted_sources import as_tracks
from support.studio_tabs import Tab, opened, words_of

import footfall
from footfall.scene.files import read_scene, scene_as_json
from footfall.video.synthetic.actors import DEMO_ACTORS
from footfall.video.synthetic.stage import SCENE

MOVED = replace(SCENE, zones=(SCENE.zones[0].scaled(1, 0.9), SCENE.zones[1]))
ZONES, MOVED_ZONES = (scene_as_json(scene)["zones"] for scene in (SCENE, MOVED))


def add_clip(clock, actors=DEMO_ACTORS, seed=0):
    Path("clips").mkdir(exist_ok=True)
    as_tracks(actors, seed=seed, jitter=0.3).write_csv(f"clips/door_20270301_{clock}.csv")


def draw_and_correct(**options):
    with opened("clips", **options) as tab:
        tab.ask("save", zones=ZONES)
        tab.ask("correct", id=tab.row("entering")["id"], label=None)
        tab.ask("add", source=tab.row("exiting")["source"], time=20, label="exiting")


@pytest.mark.parametrize("clock", ["140000", "090048", "085912"], ids=["later", "follows on", "leads in"])
def test_a_clip_is_added(clock):
    add_clip("090000")
    draw_and_correct()
    add_clip(clock, seed=1)
    with opened("clips") as tab:
        assert (tab.studio.folder.name, tab.zones, tab.ask("rows")["unmatched"]) == ("clips-studio", ZONES, [])
        assert [tab.counts()[name] for name in ("entering", "exiting")] == [3, 7]
        assert footfall.load("clips-studio").totals().counts == tab.counts()


def test_an_option_is_added():
    add_clip("090000")
    draw_and_correct()
    with opened("clips", start="2027-05-05 10:00") as tab:
        assert (tab.studio.folder.name, tab.zones, tab.counts()["entering"]) == ("clips-studio", ZONES, 1)
    assert footfall.load("clips-studio").footage[0].clock.month == 5


def test_a_clip_is_taken_away_and_its_counts_are_not():
    add_clip("090000")
    add_clip("140000", seed=1)
    draw_and_correct()
    Path("clips/door_20270301_140000.csv").unlink()
    for _ in range(2):
        with opened("clips") as tab:
            assert (tab.studio.folder.name, tab.zones, tab.counts()["entering"]) == ("clips-studio-2", ZONES, 1)
    assert len(footfall.load("clips-studio").footage) == 2


def test_the_zones_last_saved_come_back_until_new_ones_are_given():
    with opened(scene=SCENE) as tab:
        tab.ask("update", zones=MOVED_ZONES)
        tab.ask("save", zones=MOVED_ZONES[:1])
    with opened(scene=SCENE) as tab:
        assert tab.zones == MOVED_ZONES[:1]
        assert "zones last saved" in tab.ask("counts")["notes"][-1]
    shutil.copytree("day-studio", "copy")
    os.utime("copy/studio-scene.json", (0, 0))
    with opened("copy") as tab:
        assert tab.zones == MOVED_ZONES[:1]

    window = replace(SCENE, zones=SCENE.zones[1:])
    footfall.analyze("day.csv", scene=window, out="copy", overwrite=True)
    for source, options in (("day.csv", {"scene": window}), ("copy", {})):
        with opened(source, **options) as tab:
            assert tab.zones == ZONES[1:]
            kept = tab.ask("save")["kept"]
            assert read_scene(tab.studio.folder / kept).zones == MOVED.zones[:1]


def test_the_report_has_the_pages_counts_before_any_update():
    footfall.analyze("day.csv", scene=SCENE, out="expected")
    with opened() as tab:
        tab.zones = ZONES
        assert words_of(tab.report()) == words_of(Path("expected/report.html").read_text())
        tab.ask("save")
        assert words_of(tab.client.get("report.html").text) == words_of(tab.report())


def test_a_newer_analysis_is_not_lost():
    as_tracks(DEMO_ACTORS[:3]).write_csv("next.csv")
    with opened(scene=SCENE) as tab:
        footfall.analyze("day.csv", "next.csv", scene=SCENE, out="day-studio", overwrite=True)
        assert "reload the page" in tab.post("update").json()["error"]
        tab.ask("save", zones=MOVED_ZONES)
        tab.reload()
        tab.ask("update")
    assert [camera.scene for camera in footfall.load("day-studio").cameras] == [MOVED]
    assert len(footfall.load("day-studio").footage) == 2
    with opened(scene=SCENE) as tab:
        assert (tab.studio.folder.name, len(tab.opening["sources"])) == ("day-studio", 2)


def test_notes_on_reading_are_shown_and_kept():
    with Path("day.csv").open("a") as file:
        file.write("3,12.01,,\n")
    (note,) = (note for note in footfall.analyze("day.csv", scene=SCENE).notes if note.startswith("day.csv"))
    for _ in range(2):
        with opened(scene=SCENE) as tab:
            assert note in tab.ask("counts")["notes"]
            tab.ask("update")
    assert note in footfall.load("day-studio").notes


def test_a_picture_of_the_wrong_size_does_not_stick():
    for name, shape in (("wrong.png", (300, 400, 3)), ("right.png", (360, 640, 3))):
        cv2.imwrite(name, np.zeros(shape, np.uint8))
    with opened(picture="wrong.png") as tab:
        tab.ask("update", zones=ZONES)
    for options in ({"picture": "right.png"}, {}):
        with opened(**options) as tab:
            assert (tab.opening["scene"]["size"], tab.zones) == ([640, 360], ZONES)
            assert "data:image/jpeg" in tab.report()


def test_the_current_folder_is_updated(monkeypatch):
    footfall.analyze("day.csv", out="result")
    monkeypatch.chdir("result")
    with opened(".", scene=SCENE) as tab:
        tab.ask("update")
        assert footfall.load(".").totals().counts == tab.counts()
        assert tab.counts()["entering"] > 0


def test_each_camera_has_its_own_scene():
    as_tracks(DEMO_ACTORS[:3]).write_csv("back.csv")
    cameras = [footfall.Camera("front", "day.csv", SCENE), footfall.Camera("Back door", "back.csv", SCENE)]
    footfall.analyze(footfall.Project(cameras), out="result")
    with opened("result") as tab:
        back = Tab(tab.studio, "Back door")
        assert tab.opening["cameras"] == ["front", "Back door"]
        assert [source["name"] for source in back.opening["sources"]] == ["back.csv"]
        assert {row["source"] for row in back.ask("rows")["rows"]} == {"back.csv"}
        back.ask("save", zones=ZONES[1:])
        back.client.close()
    with opened("result") as tab:
        tab.ask("update", zones=MOVED_ZONES)
    assert [camera.scene.zones for camera in footfall.load("result").cameras] == [MOVED.zones, SCENE.zones[1:]]


def test_teaching_asks_before_it_replaces_a_count_and_marks_an_old_score():
    def label(person, name, **more):
        return tab.ask("label", person=["day.csv", person], label=name, **more)["question"]

    with opened(scene=SCENE) as tab:
        before = tab.counts()
        assert "replaces their count" in label(1, "Passing")
        assert tab.ask("lessons")["examples"] == []
        for person, name in ((1, "through"), (2, "through"), (4, "Something else"), (9, "something else")):
            assert label(person, name) is None
        tab.train()
        counts, (model,) = tab.counts(), tab.ask("lessons")["models"]
        assert counts == before | {"through": dict(model["counts"])["through"]}
        assert (model["old"], model["score"]["method"]) == (False, "4-fold cross-validation")
        assert label(5, "Passing", sure=True) is None
        assert tab.ask("lessons")["models"][0]["old"]
        tab.train()
        assert "A model counts passing" in tab.ask("counts")["notes"][-1]
