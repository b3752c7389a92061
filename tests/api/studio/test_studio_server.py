"""What the studio keeps, and whom it answers."""

import json
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import polars as pl
import pytest
from support.scripted_sources import as_tracks, as_video
from support.studio_tabs import opened

import footfall
from footfall.activity.discovery.zones import suggest_zones
from footfall.api.studio.guards import MAX_BYTES
from footfall.pipeline.camera_tracks import recordings_of
from footfall.scene.files import read_scene, scene_as_json
from footfall.scene.geometry import depths
from footfall.statistics import wilson
from footfall.video.synthetic.actors import DEMO_ACTORS, Actor
from footfall.video.synthetic.stage import SCENE

ZONES = scene_as_json(SCENE)["zones"]
MOVED = replace(SCENE, zones=(SCENE.zones[0].scaled(1, 0.9), SCENE.zones[1]))


def verdicts(listing):
    return sorted((row["activity"], round(row["time"]), row["verdict"]) for row in listing["rows"] if row["verdict"])


def test_only_its_own_page_is_answered():
    with opened() as tab:
        address, get = urlsplit(tab.studio.url), tab.client.get
        assert address.hostname == "127.0.0.1"
        with socket.create_server(("127.0.0.2", address.port)):  # which would be taken, were it on every address
            pass
        assert get("api/opening", headers={"Host": f"localhost:{address.port}"}).status_code == 200
        for headers in (
            {"Host": f"shop.example:{address.port}"},
            {"Host": "127.0.0.1.shop.example"},
            {"Origin": "http://shop.example"},
            {"Origin": f"http://127.0.0.1:{address.port + 1}"},
            {"Origin": "null"},
            {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"},
        ):
            assert get("api/opening", headers=headers).status_code == 403
            assert tab.client.post("api/save", json={"zones": ZONES}, headers=headers).status_code == 403
        assert not Path("day-studio/studio-scene.json").exists()
        assert get(f"http://{address.netloc}/api/opening").status_code == 404
        assert address.path not in get(f"http://{address.netloc}/").text


def test_no_other_file_is_served_and_requests_are_bounded():
    Path("private.js").write_text("private")
    with opened() as tab:
        address = urlsplit(tab.studio.url)

        def status(path, method="GET", headers=()):
            connection = HTTPConnection(address.netloc)
            connection.request(method, address.path + path, headers=dict(headers))
            with connection.getresponse() as response:
                connection.close()
                return response.status

        assert status("main.js") == status("report.html") == 200
        private = Path("private.js").resolve()
        for path in (
            "../routes.py",
            "..%2froutes.py",
            "run.json",
            f"?name={private}",
            f"api/backdrop?source={private}",
        ):
            assert status(path) == 404
        Path("day-studio/report.html").unlink()
        Path("day-studio/report.html").symlink_to(private)
        assert tab.client.get("report.html").text.startswith("<!doctype html>")
        assert status("api/counts", "POST", {"Content-Length": MAX_BYTES + 1}) == 413
        assert status("api/counts", "POST", {"Transfer-Encoding": "chunked"}) == 413


def test_bad_questions_get_a_cause_and_a_fix():
    with opened() as tab:
        flat = [{"kind": "window", "polygon": [[0, 0], [1, 1], [2, 2]]}]
        assert "encloses no area" in tab.post("counts", zones=flat).json()["error"]
        assert "no person 99" in tab.post("moment", person=["day.csv", 99]).json()["error"]
        assert "none yet" in tab.post("train").json()["error"]
        assert "needs the video" in tab.post("label", person=["day.csv", 1], label="a", span=[1, 3]).json()["error"]
        tab.ask("label", person=["day.csv", 1], label="slow")
        tab.ask("label", person=["day.csv", 2], label="Slow")
        assert '"slow" is their only name' in tab.post("train").json()["error"]
        with pytest.raises(footfall.FootfallError, match="Choose another"):
            footfall.studio("day.csv", port=urlsplit(tab.studio.url).port)


@pytest.mark.parametrize("kind", ["ignore", "staff", "plain"])
def test_the_rows_are_those_of_analyze_as_zones_change(kind):
    with opened(scene=SCENE) as tab:
        for left in (0, 500):
            zones = [
                *ZONES,
                {"kind": kind, "polygon": [[left, 210], [left + 140, 210], [left + 140, 360], [left, 360]]},
            ]
            result = footfall.analyze("day.csv", scene=tab.opening["scene"] | {"zones": zones})
            rows = pl.DataFrame(tab.ask("rows", zones=zones, order="time")["rows"], result.activities.schema)
            assert rows.sort("id").equals(result.activities.sort("id"))
            assert dict(tab.ask("counts", zones=zones)["totals"]["counts"]) == result.totals().counts


def test_corrections_follow_their_rows_through_a_new_analysis():
    footfall.analyze("day.csv", scene=SCENE, out="result")
    with opened("result") as tab:
        rows = tab.ask("rows")["rows"]
        assert [row["confidence"] for row in rows] == sorted(row["confidence"] for row in rows)
        entering, browsing = (next(row for row in rows if row["activity"] == name) for name in ("entering", "browsing"))
        tab.ask("correct", id=entering["id"], label=None)
        tab.ask("correct", id=browsing["id"], label="browsing")
        passing = next(row["id"] for row in rows if row["activity"] == "passing")
        tab.ask("correct", id=passing, label="staff")
        corrected = tab.ask("rows")["corrected"]
        assert (corrected["entered"], dict(corrected["counts"])["passing"], corrected["staff"]) == (1, 4, 1)
        tab.ask("undo", id=passing)

    footfall.analyze("day.csv", scene=MOVED, out="result", overwrite=True)
    with opened("result") as tab:
        listing = tab.ask("rows")
        (removed,) = [row for row in listing["rows"] if row["verdict"] == "removed"]
        assert removed["id"] != entering["id"]
        assert (removed["person_id"], removed["activity"]) == (entering["person_id"], "entering")
        assert listing["checked"] == {"rows": 2, "wrong": 1, "rate": 0.5, "interval": list(wilson(0.5, 2))}

        without_door = tab.ask("rows", zones=ZONES[1:])
        assert [one["id"] for one in without_door["unmatched"]] == [entering["id"]]
        assert without_door["checked"]["rows"] == 1
        tab.ask("correct", id=removed["id"], label="entering")
        assert (tab.ask("rows")["checked"]["wrong"], tab.ask("rows")["unmatched"]) == (0, [])


def test_corrections_are_offered_in_another_folder_of_the_same_footage():
    with opened(scene=SCENE) as tab:
        tab.ask("correct", id=tab.ask("rows")["rows"][0]["id"], label="other")
        made = verdicts(tab.ask("rows"))
    footfall.analyze("day.csv", scene=SCENE, out="later")
    with opened("later") as tab:
        assert tab.ask("rows")["elsewhere"] == [[str(Path("day-studio").resolve()), 1]]
        tab.ask("bring")
        assert (verdicts(tab.ask("rows")), tab.ask("rows")["elsewhere"]) == (made, [])


def test_only_a_run_of_random_rows_speaks_for_all():
    with opened(scene=SCENE) as tab:
        shuffled = tab.ask("rows", order="random")["rows"]
        for row in shuffled[1:6] + shuffled[-2:]:
            tab.ask("correct", id=row["id"], label=None)
        assert tab.ask("rows")["sample"] is None
        tab.ask("correct", id=shuffled[0]["id"], label=shuffled[0]["activity"])
        sample = tab.ask("rows")["sample"]
        assert (sample["rows"], sample["wrong"]) == (6, 5)


def test_two_studios_lose_nothing():
    with opened(scene=SCENE) as one, opened(scene=SCENE) as other, ThreadPoolExecutor(4) as pool:
        ids = [row["id"] for row in one.ask("rows")["rows"]]
        list(pool.map(lambda n: (one, other)[n % 2].ask("correct", id=ids[n], label=None), range(len(ids))))
        assert other.ask("rows")["checked"]["rows"] == len(ids)

        first = one.ask("save", zones=ZONES[:1], revision=one.opening["revision"])
        assert one.ask("save", zones=ZONES[1:], revision=first["revision"])["kept"] is None
        kept = other.ask("save", zones=scene_as_json(MOVED)["zones"], revision=other.opening["revision"])["kept"]
        assert read_scene(Path("day-studio", kept)).zones == SCENE.zones[1:]
        assert read_scene(Path("day-studio/studio-scene.json")) == MOVED


def test_a_full_disk_and_a_damaged_file_lose_no_correction(monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    with opened(scene=SCENE) as tab:
        first, second = (row["id"] for row in tab.ask("rows")["rows"][:2])
        tab.ask("correct", id=first, label=None)
        stored = (path := Path("day-studio/corrections.json")).read_text()
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", full)
            assert "No space left" in tab.post("correct", id=second, label=None).json()["error"]
        assert path.read_text() == stored
        path.write_text(stored[:-5])
        assert "cannot be read" in tab.post("correct", id=second, label=None).json()["error"]
        assert path.read_text() == stored[:-5]


def test_a_labelme_scene_is_left_alone_and_its_settings_are_kept():
    settings = {
        "activities": [{"name": "looked, went in", "steps": ["browsing", "entering"]}],
        "staff_after_minutes": 9,
    }
    shapes = [{"label": zone["kind"], "points": zone["polygon"]} for zone in ZONES]
    Path("zones.json").write_text(text := json.dumps({"shapes": shapes, **settings}))
    with opened(scene="zones.json") as tab:
        assert dict(tab.ask("counts")["totals"]["counts"])["looked, went in"] == 1
        saved = read_scene(Path(tab.ask("save")["path"]))
    assert (Path("zones.json").read_text(), saved) == (text, read_scene(Path("zones.json")))
    with opened() as tab:
        assert tab.opening["scene"] == scene_as_json(saved)


def test_another_run_is_not_replaced():
    with opened():
        pass
    as_tracks(DEMO_ACTORS[:3]).write_csv("day.csv")
    with opened() as tab:
        assert (tab.studio.folder.name, tab.opening["sources"][0]["people"]) == ("day-studio-2", 3)
    with pytest.raises(footfall.FootfallError, match="different run"):
        footfall.studio("day.csv", out="day-studio")
    assert footfall.load("day-studio").tracks["person_id"].n_unique() == len(DEMO_ACTORS)


def test_what_a_model_found_is_shown_without_it():
    model = footfall.train("day.csv", labels={1: "through", 2: "through", 4: "out", 9: "out"})
    result = footfall.analyze("day.csv", scene=SCENE, model=model, out="result")
    with opened("result") as tab:
        assert dict(tab.ask("counts")["totals"]["counts"]) == result.totals().counts
        assert "--model" in tab.ask("counts")["notes"][-1]
    with opened("result", model=model) as tab:
        tab.ask("update", zones=scene_as_json(MOVED)["zones"])
    assert footfall.load("result").activities.equals(footfall.analyze("day.csv", scene=MOVED, model=model).activities)


def test_a_live_run_opens_with_the_rows_that_it_published():
    messages = []
    footfall.watch(
        as_video(Path("door.mp4"), DEMO_ACTORS[:3]), out="live", scene=SCENE, listen=0, on_message=messages.append
    )
    with opened("live") as tab:
        rows = tab.ask("rows")["rows"]
        assert {row["id"] for row in rows} <= {message.get("id") for message in messages}
        tab.ask("correct", id=rows[0]["id"], label=None)
        assert tab.ask("rows", zones=[*tab.opening["scene"]["zones"], ZONES[1]])["checked"]["rows"] == 1
        tab.ask("update")
    assert set(footfall.load("live/result").activities["id"]) == {row["id"] for row in rows[1:]}
    assert footfall.report("live").table.drop("name").equals(footfall.report("live/result").table.drop("name"))


def test_spans_teach_a_body_action():
    actors = [Actor.at(9 * n, -25, 280).walk(200, 280).stand(3).walk(450, 280, 1.6).walk(665, 280, 2) for n in range(2)]
    as_video(Path("shop.mp4"), actors)

    def teach(tab, still):
        for person, actor in enumerate(actors, 1):
            stop, go = actor.waypoints[1][0], actor.waypoints[2][0]
            tab.ask("label", person=["shop.mp4", person], label=still, span=[stop + 0.5, go - 0.5])
            tab.ask("label", person=["shop.mp4", person], label="stride", span=[go + 0.3, go + 2])
        tab.train()

    with opened("shop.mp4") as tab:
        tab.ask("label", person=["shop.mp4", 2], label="stray")
        teach(tab, "stand")
        lessons = tab.ask("lessons")
        (model,), (unused,) = lessons["models"], lessons["unused"]
        assert (model["kind"], model["score"]["accuracy"]) == ("actions", 1)
        assert 'whole tracks (person 2): "stray"' in unused
        bouts = dict(tab.ask("counts")["actions"])
        assert bouts == dict(model["counts"])
        tab.ask("correct", id=tab.row("stride", 1)["id"], label=None)
        assert dict(tab.ask("counts")["actions"]) == bouts | {"stride": bouts["stride"] - 1}
        tab.ask("update")
    stands = footfall.load("shop-studio").actions.filter(action="stand", person_id=2)
    assert any(start < actors[1].waypoints[1][0] + 1.5 < end for start, end in stands["start", "end"].rows())
    assert len(footfall.load("shop-studio").actions.filter(action="stride")) == bouts["stride"] - 1

    with opened("shop.mp4") as tab:
        teach(tab, "wait")
        assert tab.post("clip", person=["shop.mp4", 0], span=[1, 2]).headers["content-type"] == "video/mp4"
        tab.ask("update")
    result = footfall.load("shop-studio")
    assert set(result.action_names) == set(result.actions["action"]) - {"unknown"} == {"wait", "stride"}
    with opened("shop.mp4") as tab:
        tab.ask("forget")
        tab.ask("update")
    assert (footfall.load("shop-studio").action_names, len(footfall.load("shop-studio").actions)) == ((), 0)


@pytest.mark.parametrize("place", ["zara01", "zara02"])
def test_the_first_suggested_entrance_is_the_shop_door(shared, place):
    result = footfall.analyze(shared / f"tracks/{place}/as_tracked.csv", scene=shared / f"tracks/{place}/zones.json")
    (people,) = (recording.people for recording in recordings_of(result))
    door = suggest_zones([people])[0].zone
    ends_there = depths([door], people.points, people.offsets, None)[0][people.offsets[1:] - 1] > 0
    entered = result.activities.filter(activity="entering")["person_id"].to_numpy() - 1
    assert ends_there[entered].mean() > 0.7
    assert ends_there.sum() < 1.5 * len(entered)
