"""The audit's routes, and its sentence in the reports."""

import json
from pathlib import Path

import polars as pl
import pytest
from support.chain import DOOR, MONDAY, Trade, door_tracks, write_tracks
from support.studio_tabs import opened, tap_stretch, words_of

import footfall
from footfall.video.synthetic.stage import SCENE

LINE = {"kind": "line", "name": "mat", "line": [[-2, 1], [2, 1]], "inside": [0, 3]}


@pytest.fixture
def shop():
    tracks = door_tracks(Trade.on("leeds", MONDAY, 1), 0, MONDAY)
    Path("door.json").write_text(json.dumps(DOOR | {"zones": [*DOOR["zones"], LINE]}))
    with opened(write_tracks(Path(), MONDAY, tracks), scene="door.json", out="shop") as tab:
        yield tab


def audit(tab, door=None, stretches=13):
    """Tap exactly what is in the folder's `crossings`, and return each answer."""
    answers = [tab.ask("begin-audit", door=door)]
    crossings = footfall.load("shop").crossings.filter(line=answers[0]["door"][1] or "door")
    for _ in range(stretches):
        answers.append(tap_stretch(tab, answers[-1], crossings))
    return answers


def test_nothing_found_is_sent_until_a_round_is_done(shop):
    *blind, done = audit(shop, stretches=13)
    for answer in blind:
        assert answer["audit"]["outcome"] is None
        assert answer["audit"]["next"].keys() == {"number", "source", "start", "end"}
    stretch = blind[0]["audit"]["next"]
    moving = shop.ask("bare-paths", source=stretch["source"], span=[0, 60])
    assert {key for one in moving for key in one} == {"from", "to", "points"}
    assert done["audit"]["outcome"]["percentages"][0] == 100
    assert (done["audit"]["watched"], done["audit"]["goal"]) == (13, 21)

    *blind, more = audit(shop, stretches=8)[1:]
    assert not any(answer["audit"]["outcome"] for answer in blind)
    assert more["audit"]["outcome"]["percentages"][1] > done["audit"]["outcome"]["percentages"][1]

    shop.ask("begin-audit", afresh=True)
    assert "begun again" in shop.post("taps", number=0, start=-1, taps=[]).text
    assert shop.ask("audit")["audit"]["watched"] == 0


@pytest.mark.parametrize("line", [None, "mat"])
def test_the_reports_score_what_was_found_before_corrections(shop, line):
    door = [shop.opening["camera"], line]
    answers = audit(shop, door)
    sentence, stretch = answers[-1]["audit"]["outcome"]["sentence"], answers[0]["audit"]["next"]
    assert not shop.ask("counts")["written"]
    inside = pl.col("time").is_between(stretch["start"] + 10, stretch["end"] - 10)
    before = footfall.load("shop")
    crossed = before.activities.filter(pl.col("activity").is_in(["entering", "exiting"]), inside)
    assert len(crossed)
    for row in crossed["id"]:
        shop.ask("correct", id=row, label="staff")
    shop.ask("update")
    assert len(footfall.load("shop").crossings) < len(before.crossings)
    assert shop.ask("counts")["written"]
    assert shop.ask("audit", door=door)["audit"]["outcome"]["sentence"] == sentence
    assert "zones have changed" not in sentence

    pages = [shop.report(), Path("shop/report.html").read_text(), footfall.report("shop", "shop").html]
    pages.append(footfall.report("shop", first_day=MONDAY).html)
    footfall.analyze(f"{MONDAY}.csv", scene="door.json", out="shop", overwrite=True)
    for page in (*pages, Path("shop/report.html").read_text()):
        assert sentence in words_of(page)
        assert "zones have changed" not in page

    shop.ask("update", zones=[DOOR["zones"][0] | {"line": [[-3, 0], [3, 0]]}, LINE])
    assert "The zones have changed since the audit" in Path("shop/report.html").read_text()


def test_no_door_and_a_damaged_file():
    with opened() as tab:
        assert tab.ask("audit") == {"doors": [], "door": None, "audit": None}
        assert "Draw one" in tab.post("begin-audit").text
    Path("day-studio/audit.json").write_text("{")
    footfall.analyze("day.csv", scene=SCENE, out="day-studio", overwrite=True)
    assert "The audit is left out" in Path("day-studio/report.html").read_text()
