"""The studio on a project file."""

import json
import re
import shutil
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest
from support.chain import DOOR, MONDAY, trading_days, write_chain
from support.scripted_sources import as_tracks, as_video
from support.studio_tabs import Tab, opened, tap_stretch, words_of

import footfall
from footfall import FootfallError
from footfall.pipeline import stored_period
from footfall.project import as_scene
from footfall.scene.files import scene_as_json
from footfall.video.synthetic.actors import DEMO_ACTORS
from footfall.video.synthetic.stage import SCENE

CONFIG, RESULTS, DAYS = Path("chain/chain.toml"), Path("chain/results"), trading_days(0, 2)
FLIPPED = [DOOR["zones"][0] | {"inside": [0, -3]}]
SMALL = 'out = "results"\n' + "".join(
    f'[[cameras]]\nname = "{name}"\nrecordings = "{name}-files"\n' for name in ("front", "back")
)


def entering(camera):
    return footfall.load(RESULTS).totals(camera=camera).counts["entering"]


def write_small(more="", top=""):
    """Two cameras with the demo's tracks. `more` goes under the second."""
    for name in ("front", "back"):
        Path(f"chain/{name}-files").mkdir(parents=True, exist_ok=True)
    as_tracks(DEMO_ACTORS).write_csv("chain/front-files/day.csv")
    as_tracks(DEMO_ACTORS[:-1]).write_csv("chain/back-files/day.csv")
    CONFIG.write_text(top + SMALL + more)


def test_saved_zones_are_one_cameras_until_its_own_scene_changes():
    write_chain(Path("chain"), DAYS[:1])
    users = {file: file.read_bytes() for file in (CONFIG, Path("chain/door.json"))}
    with opened(config=CONFIG) as tab, closing((back := Tab(tab.studio, "back")).client):
        assert tab.opening["cameras"] == ["front", "back", "street", "till"]
        before = {name: entering(name) for name in ("front", "back")}
        assert tab.ask("counts")["written"]
        tab.ask("update")
        assert not Path("chain/chain-scenes").exists()

        saved, flipped = Path(back.ask("save", zones=FLIPPED)["path"]), back.counts()["entering"]
        assert flipped != before["back"]
        assert not back.ask("counts")["written"]
        assert any(saved.name in note for note in back.ask("counts")["notes"])
        notes = footfall.analyze(config=CONFIG).notes
        assert any(saved.name in note and "in place of door.json" in note for note in notes)
        assert (entering("front"), entering("back")) == (before["front"], flipped)
        assert back.ask("counts")["written"]
        assert footfall.analyze(config=CONFIG, out="elsewhere").totals(camera="back").counts["entering"] == flipped

        kept = back.ask("save", zones=[], revision="of another tab")["kept"]
        assert json.loads(saved.with_name(kept).read_text())["zones"][0]["inside"] == [0, -3]
        assert {file: file.read_bytes() for file in users} == users
        Path("chain/door.json").write_text(json.dumps(DOOR, indent=3))
        back.reload()
        assert back.zones == []

        Path("chain/door.json").write_text(json.dumps(DOOR | {"staff_after_minutes": 45}))
        back.reload()
        assert any("are not used" in note for note in back.ask("counts")["notes"])
        back.ask("update")
        assert (entering("back"), saved.exists()) == (before["back"], True)
        shutil.copy(saved, "chain/door.json")
        assert not any("are not used" in note for note in back.ask("counts")["notes"])


def test_only_the_period_is_open_and_work_on_others_stays(monkeypatch):
    write_chain(Path("chain"), DAYS)
    with opened(config=CONFIG, last_day=MONDAY) as tab:
        assert [one["name"] for one in tab.opening["sources"]] == [f"front/{MONDAY}.csv"]
        before, crossings = entering("front"), footfall.load(RESULTS).crossings
        tab.ask("correct", id=tab.row("entering")["id"], label=None)
        answer = tab.ask("begin-audit")
        while not answer["audit"]["outcome"]:
            answer = tap_stretch(tab, answer, crossings)
        tab.ask("update")
        assert entering("front") == before - 1
        assert tab.ask("counts")["written"]
        sentence = answer["audit"]["outcome"]["sentence"]
        assert "at 100%" in sentence

    monkeypatch.setattr(stored_period, "MAX_REPORT_DAYS", 1)
    with opened(config=CONFIG) as tab:
        assert [one["name"] for one in tab.opening["sources"]] == [f"front/{DAYS[1]}.csv"]
        assert tab.ask("rows")["unmatched"] == []
        assert tab.ask("counts")["written"]
        assert "not open here" in tab.ask("audit")["audit"]["outcome"]["sentence"]
        for page in (tab.report(), (RESULTS / "report.html").read_text(), footfall.report(config=CONFIG).html):
            assert f"{sentence} It does not cover the camera's other" in words_of(page)


def test_a_recording_that_the_period_cuts_is_opened_whole():
    write_chain(Path("chain"), DAYS)
    files = sorted(Path("chain/front").iterdir())
    days = (pl.read_csv(file).with_columns(pl.col("track_id") + 10_000 * n) for n, file in enumerate(files))
    pl.concat(days).write_csv(files[0])
    files[1].unlink()
    with opened(config=CONFIG, first_day=DAYS[1]) as tab:
        assert tab.counts()["entering"] == entering("front")


def test_a_camera_with_no_scene_is_watched_with_its_saved_zones():
    write_small('url = "back.mp4"\n', top="staff_after_minutes = 7\n")
    with opened(config=CONFIG) as tab, closing((back := Tab(tab.studio, "back")).client):
        saved = Path(back.ask("update", zones=scene_as_json(as_scene(SCENE))["zones"])["path"])
        assert (entering("front"), entering("back")) == (0, 2)
        assert back.ask("counts")["written"]
        assert json.loads(saved.read_text()).get("staff_after_minutes") != 7
    as_video(Path("chain/back.mp4"), DEMO_ACTORS[:1], seconds=1)
    footfall.watch(config=CONFIG, out="live", listen=0)
    assert footfall.load("live").project.camera("back").scene.of_kind("entrance")


def test_a_taught_model_counts_where_the_project_file_names_it():
    write_small()
    with opened(config=CONFIG) as tab, closing((back := Tab(tab.studio, "back")).client):
        for person, label in enumerate(["brisk", "slow"] * 2, 1):
            tab.ask("label", person=["front/day.csv", person], label=label)
        tab.train()
        advice = tab.ask("update")["advice"]
        assert tab.ask("lessons")["models"][0]["advice"] == advice
        assert not tab.ask("counts")["written"]

        CONFIG.write_text(SMALL + re.search(r'model = ".*?"', advice)[0])
        assert not tab.ask("update")["advice"]
        stored = footfall.load(RESULTS)
        assert back.counts() == stored.totals(camera="back").counts
        assert tab.counts() == stored.totals(camera="front").counts
        assert back.counts()["brisk"] > tab.counts()["brisk"] == 0
        assert tab.ask("counts")["written"]
        assert "Take that model out" in tab.post("forget").text


def test_video_is_found_in_a_cameras_folders_after_the_project_has_moved():
    write_small()
    Path("chain/front-files/day.csv").unlink()
    Path("chain/front-files/march").mkdir()
    as_video(Path("chain/front-files/march/a.mp4"), DEMO_ACTORS[:2], seconds=5, rate=5, scale=0.4)
    footfall.analyze(config=CONFIG, scene=SCENE)
    shutil.move("chain", "moved")
    with opened(config="moved/chain.toml") as tab:
        assert [(one["name"], one["playable"]) for one in tab.opening["sources"]] == [("front/march/a.mp4", True)]
        assert tab.post("bare-clip", source="front/march/a.mp4", span=[0, 1]).content[4:8] == b"ftyp"
    shutil.rmtree("moved/front-files")
    with opened(config="moved/chain.toml") as tab:
        assert "video cannot be found" in tab.post("begin-audit", zones=DOOR["zones"]).text


def test_what_is_refused_at_the_start():
    write_small()
    footfall.analyze(config=CONFIG)
    for sources, options, words in [
        ([RESULTS], {}, "studio --config chain.toml"),
        (["day.csv"], {"config": CONFIG}, "takes no sources"),
        ([], {"config": CONFIG, "fps": 10}, "takes no --fps"),
        (["day.csv"], {"first_day": MONDAY}, "a period is for"),
    ]:
        with pytest.raises(FootfallError, match=words):
            footfall.studio(*sources, browser=False, wait=False, **options)
