"""Corrections reach the page, every table, the report and the exports."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest
from support.scripted_sources import as_tracks
from support.studio_tabs import opened, words_of

import footfall
from footfall.scene.files import scene_as_json
from footfall.video.synthetic.actors import DEMO_ACTORS, LEFT, RIGHT, Actor
from footfall.video.synthetic.stage import SCENE

KERB = footfall.Zone("kerb", "line", ((360, 205), (360, 359)), True, (500, 300))
DOOR = footfall.Zone("entrance", "entrance", ((390, 200), (570, 200)), True, (480, 150))
LINED = replace(SCENE, zones=(DOOR, SCENE.zones[1], KERB, replace(SCENE.zones[0], name="shop", kind="plain")))
FOUND = {"entering": 2, "exiting": 3, "passing": 5, "browsing": 2, "other": 0}


def sums(result):
    """Entries and exits by each table that has them."""
    door, ways = result.crossings.filter(line="entrance"), ("in", "out")
    zone = result.zone_counts.filter(zone="entrance")
    return {
        "activities": tuple(len(result.activities.filter(activity=name, staff=False)) for name in FOUND)[:2],
        "counts": result.counts["entering", "exiting"].sum().row(0),
        "crossings": tuple(len(door.filter(direction=way)) for way in ways),
        "zone_counts": zone["crossings_in", "crossings_out"].sum().row(0),
        "site_counts": result.site_counts["entering", "exiting"].sum().row(0),
    }


def test_verdicts_reach_every_table_and_keep_what_was_found():
    before = footfall.analyze("day.csv", scene=LINED, out="result")
    with opened("result") as tab:
        entry, passer = tab.row("entering", 6), tab.row("passing")
        tab.ask("correct", id=entry["id"], label=None)
        tab.ask("correct", id=passer["id"], label="Exiting")
        tab.ask("correct", id=tab.row("browsing")["id"], label="browsing")
        shown = tab.ask("counts")
        assert dict(shown["totals"]["counts"]) == FOUND | {"entering": 1, "exiting": 4, "passing": 4}
        assert (dict(shown["found"]["counts"]), shown["written"]) == (FOUND, False)

        assert footfall.load("result").totals() == before.totals()
        assert "lack the latest corrections" in footfall.load("result").notes[0]
        early = footfall.report("result")
        assert early.table["entered", "went_by"].row(0) == (1, 5)
        footfall.export("result", "early.csv", table="activities")
        tab.ask("update")
        assert tab.ask("counts")["written"]
    after = footfall.load("result")
    assert set(sums(after).values()) == {(1, 4)}
    assert pl.read_csv("early.csv")["id"].to_list() == after.activities["id"].to_list()
    assert 6 in before.visits["person_id"] and 6 not in after.visits["person_id"]
    relabelled = after.activities.filter(id=passer["id"])["activity", "found_as", "verdict", "origin", "zone"]
    assert relabelled.row(0) == ("exiting", "passing", "relabelled", "correction", "entrance")
    assert after.corrections.filter(verdict="removed")["row_id", "found_as"].row(0) == (entry["id"], "entering")
    assert after.found_activities.equals(before.activities)
    said = "3 rows were checked and 2 changed (1 relabelled, 1 removed)"
    assert said in words_of(early.html) and said in words_of(Path("result/report.html").read_text())

    assert footfall.analyze("day.csv", scene=LINED, out="result", overwrite=True).activities.equals(after.activities)
    assert footfall.analyze("result", scene=LINED, out="other").activities.equals(after.activities)
    with opened("other") as tab:
        for row in tab.ask("rows")["rows"]:
            tab.ask("undo", id=row["id"])
    assert footfall.report("other").table["entered", "went_by"].row(0) == (2, 6)


@pytest.mark.parametrize("label", ["staff", "Staff"])
def test_staff_are_whole_people_even_when_their_row_is_gone(label):
    with opened(scene=LINED) as tab:
        tab.ask("correct", id=tab.row("entering", 3)["id"], label=label)
        totals = tab.ask("counts")["totals"]
        assert dict(totals["counts"]) == FOUND | {"entering": 1, "browsing": 1}
        assert (totals["entered"], totals["went_by"], totals["staff"]) == (1, 6, 1)
        assert tab.ask("counts", zones=tab.zones[1:])["totals"]["staff"] == 1
        tab.ask("update")
    result = footfall.load("day-studio")
    assert 3 not in result.crossings["person_id"] and 3 not in result.visits["person_id"]


def test_missed_people_are_added_at_their_door():
    back = footfall.Zone("back", "entrance", ((5, 5), (60, 5), (60, 60), (5, 60)))
    with opened(scene=replace(SCENE, zones=(*SCENE.zones, back))) as tab:
        tab.ask("add", source="day.csv", time=30, label="Entering", door="back")
        tab.ask("add", source="day.csv", time=12, label="entering", person_id=4)
        tab.ask("add", source="day.csv", time=tab.row("entering", 6)["time"] + 1, label="entering", person_id=6)
        assert "Choose a time" in tab.post("add", source="day.csv", time=999, label="entering").json()["error"]
        assert "column" in tab.post("add", source="day.csv", time=9, label="site").json()["error"]
        assert tab.ask("moment", person=["day.csv", 12], span=[28, 32])["path"] == []
        tab.zones[2]["name"] = "yard"
        tab.ask("update")
    result = footfall.load("day-studio")
    added = result.activities.filter(verdict="added")["person_id", "time", "zone", "found_as"]
    assert added.rows() == [(4, 12, "entrance", None), (12, 30, "yard", None)]
    assert (result.totals().entered, result.site_counts["entering"].sum()) == (4, 4)
    assert "2 missed rows were added" in result.notes[0]
    footfall.export("day-studio", "all.xlsx")
    footfall.export("day-studio", "events.csv", format="boris")

    as_tracks([Actor.at(start, RIGHT, 340).pass_by() for start in (0, 20, 40)]).write_csv("day.csv")
    another_day = footfall.analyze("day.csv", scene=SCENE, out="day-studio", overwrite=True)
    assert another_day.totals().counts["entering"] == 0
    assert "3 corrections fit nothing" in another_day.notes[0]


def test_two_are_merged_and_it_can_be_undone_after_an_update():
    # One passer is lost for too long to be linked, and another is tracked twice at once.
    lost = [Actor.at(0, LEFT, 290).walk(330, 290), Actor.at(30, 300, 330).walk(RIGHT, 330)]
    twice = [Actor.at(50, LEFT, 300).pass_by(), Actor.at(50.05, LEFT, 345).pass_by()]
    as_tracks([*lost, *twice, Actor.at(70, RIGHT, 300).pass_by()]).write_csv("day.csv")
    before = footfall.analyze("day.csv", scene=LINED, out="result")
    assert before.totals().went_by == 5
    with opened("result") as tab:
        tab.ask("correct", id=tab.row("passing", 4)["id"], label=None)
        tab.ask("correct", id=tab.row("passing", 5)["id"], label="other")
        merges = [tab.ask("merge", person=["day.csv", 3], other=4), tab.ask("merge", person=["day.csv", 2], other=1)]
        assert "themselves" in tab.post("merge", person=["day.csv", 1], other=1).json()["error"]
        unwritten = footfall.report("result").table
        tab.ask("update")
    merged = footfall.load("result")
    assert footfall.report("result").table.equals(unwritten)
    assert merged.totals().went_by == 2
    assert merged.activities["person_id", "track_ids"].unique(maintain_order=True).rows()[::2] == [(1, "1 2"), (3, "5")]
    assert merged.activities.filter(person_id=3)["activity"].item() == "other"
    assert merged.tracks.group_by("person_id").agg(pl.col("time").diff().min())["time"].min() > 0
    assert len(merged.crossings.filter(person_id=2)) == 1
    assert footfall.explain(merged, 3).activities["reason"].item() == "Someone who checked the result said so."
    with opened("result") as tab:
        for reversal in merges:
            tab.ask("undo", **reversal)
        tab.ask("update")
    assert footfall.load("result").tracks.equals(before.tracks)
    assert footfall.load("result").totals().went_by == 3


def test_one_is_split():
    as_tracks([Actor.at(0, LEFT, 290).walk(620, 290).walk(LEFT, 300), *DEMO_ACTORS[1:3]]).write_csv("day.csv")
    with opened(scene=SCENE) as tab:
        went_by, (first, last) = (
            tab.ask("counts")["totals"]["went_by"],
            tab.ask("moment", person=["day.csv", 1])["stay"],
        )
        assert "Pause well inside" in tab.post("split", person=["day.csv", 1], time=last).json()["error"]
        tab.ask("split", person=["day.csv", 1], time=(first + last) / 2)
        assert tab.ask("counts")["totals"]["went_by"] == went_by + 1
        assert tab.ask("moment", person=["day.csv", 4])["stay"] == pytest.approx([(first + last) / 2, last], abs=0.3)
        tab.ask("update")
    assert footfall.load("day-studio").activities.filter(person_id=4)["activity"].to_list() == ["passing"]


def test_a_scenes_own_activities_follow_the_corrected_rows():
    scene = scene_as_json(SCENE) | {"activities": [{"name": "won over", "steps": ["browsing", "entering"]}]}
    with opened(scene=scene) as tab:
        assert tab.counts()["won over"] == 1
        reversal = tab.ask("correct", id=tab.row("entering", 3)["id"], label=None)
        assert tab.counts()["won over"] == 0
        tab.ask("undo", **reversal)
        tab.ask("add", source="day.csv", time=45, label="entering", person_id=7)
        assert tab.counts()["won over"] == 2
        tab.ask("correct", id=tab.row("won over", 7)["id"], label=None)
        assert tab.counts()["won over"] == 1


def test_labels_that_an_earlier_release_stored_take_the_known_names():
    with opened(scene=SCENE) as tab:
        for person in (1, 2, 5):
            tab.ask("correct", id=tab.row("passing", person)["id"], label="other")
    stored = json.loads((path := Path("day-studio/corrections.json")).read_text())
    for one, label in zip(stored["corrections"], ("Entering", "STAFF", "site"), strict=True):
        one["label"] = label
    path.write_text(json.dumps(stored))
    totals = footfall.analyze("day-studio", scene=SCENE).totals()
    assert (totals.counts, totals.staff) == (FOUND | {"entering": 3, "passing": 2, "site (activity)": 1}, 1)


def test_the_shop_clips(shared):
    Path("clips").mkdir()
    for clip in (shared / "video/caviar_shop").glob("*Shop[R2]*front.mpg"):
        shutil.copy(clip, "clips")
    with opened("clips", scene=shared / "video/caviar_shop/zones.json") as tab:
        before = tab.counts()
        tab.ask("correct", id=tab.row("entering")["id"], label=None)
        row = tab.row("exiting")
        tab.ask("split", person=[row["source"], row["person_id"]], time=row["end"] - 0.5)
        tab.ask("add", source=row["source"], time=3, label="passing")
        shown = tab.counts()
        assert shown["entering"] == before["entering"] - 1
        tab.ask("update")
        assert words_of(tab.report()) == words_of(Path("clips-studio/report.html").read_text())
    assert (
        footfall.analyze("clips-studio", scene="clips-studio/studio-scene.json", clips=True, out="b").totals().counts
        == shown
    )


def test_conversion_follows_a_correction_when_the_sales_file_is_gone():
    Path("sales.csv").write_text("time,amount\n2027-03-01 09:00:30,5\n")
    project = footfall.Project(
        [footfall.Camera("door", "day.csv", SCENE, site="a")], [footfall.Site("a", None, "sales.csv")]
    )
    before = footfall.analyze(project, start="2027-03-01 09:00", out="result")
    assert before.site_days["conversion"].to_list() == [0.5]
    Path("sales.csv").unlink()
    with opened("result") as tab:
        tab.ask("correct", id=tab.row("entering")["id"], label=None)
        footfall.export("result", "days.csv", table="site_days")
        tab.ask("update")
    assert pl.read_csv("days.csv")["conversion"].item() == footfall.load("result").site_days["conversion"].item() == 1
