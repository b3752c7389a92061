"""The studio as its user meets it: a real server, and Chromium."""

import json
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager

import polars as pl
import pytest
from playwright.sync_api import expect
from support.scripted_sources import as_tracks, as_video

import footfall
from footfall.api.studio import trainer
from footfall.scene.files import scene_as_json
from footfall.video.synthetic.actors import DEMO_ACTORS
from footfall.video.synthetic.stage import HEIGHT, SCENE, WIDTH

PATIENCE_MS = 120_000  # the first count may compile kernels
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture
def page(browser):
    page, faults = browser.new_page(viewport={"width": 1366, "height": 800}), []
    page.set_default_timeout(PATIENCE_MS)
    page.on("pageerror", lambda error: faults.append(str(error)))
    yield page
    page.close()
    assert faults == []


@contextmanager
def command(*arguments):
    with subprocess.Popen(
        [sys.executable, "-m", "footfall", "studio", *arguments, "--no-browser"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.send_signal(signal.SIGINT)
            notes = process.communicate()[1]
    assert process.returncode == 0, notes
    assert "Traceback" not in notes


@contextmanager
def tracks_in(page, **options):
    as_tracks(DEMO_ACTORS).write_csv(name := options.pop("name", "day.csv"))
    with footfall.studio(name, browser=False, wait=False, **options) as studio:
        page.goto(studio.url)
        settled(page)
        yield studio


def settled(page):
    expect(page.locator("#counts")).to_have_attribute("aria-busy", "false")


def counts(page):
    settled(page)
    return {one.get_attribute("data-count"): one.inner_text() for one in page.locator("[data-count]").all()}


def as_shown(result):
    totals = result.totals()
    return {name: str(count) for name, count in totals.counts.items()} | {"capture rate": f"{totals.capture_rate:.0%}"}


def on_page(page, point, scale=1.0):
    left, top, right, _ = page.evaluate("import('./state.js').then(({ opening }) => opening.frame)")
    box = page.locator("#zones-stage").bounding_box()
    zoom = box["width"] / (right - left)
    return box["x"] + (point[0] * scale - left) * zoom, box["y"] + (point[1] * scale - top) * zoom


def drag(page, start, end, scale=1.0):
    page.mouse.move(*on_page(page, start, scale))
    page.mouse.down()
    page.mouse.move(*on_page(page, end, scale), steps=3)
    page.mouse.up()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def go_to(page, view):
    page.get_by_role("link", name=view).click()
    expect(page.locator(f"#{view.lower()}-view")).to_be_visible()


def name_person(page, person, name):
    examples = page.locator(".chip").count()
    page.locator("#person").fill(str(person))
    page.locator("#name").fill(name)
    press(page, "Add example")
    expect(page.locator(".chip")).to_have_count(examples + 1)


def test_from_a_video_to_a_trained_model(page, tmp_path):
    as_video(tmp_path / "shop.mp4", DEMO_ACTORS[:6], scale=0.6)
    with command("shop.mp4") as url:
        page.goto(url)
        press(page, "Entrance")
        drag(page, (390, 100), (570, 200), 0.6)
        press(page, "Window")
        for corner in (*SCENE.zones[1].points, SCENE.zones[1].points[0]):
            page.mouse.click(*on_page(page, corner, 0.6))
        shown = counts(page)
        assert [shown[name] for name in ("entering", "exiting", "passing", "browsing")] == ["2", "1", "3", "1"]
        press(page, "Save zones")
        expect(page.locator("#saved")).to_contain_text("studio-scene.json")
        assert shown == as_shown(footfall.analyze("shop-studio", scene="shop-studio/studio-scene.json"))

        go_to(page, "Review")
        expect(page.locator("#review-player video")).to_be_visible()
        expect(page.locator("#review-player video")).to_have_js_property("readyState", 4)
        removed = page.locator("#rows tr").first.get_attribute("data-id")
        page.keyboard.press("x")
        page.keyboard.press("c")
        expect(page.locator("#error-rate")).to_contain_text("50% (95% interval 9% to 91%): 1 wrong of 2 checked rows")
        expect(page.locator("#counts small")).not_to_have_count(0)
        assert shown != (shown := counts(page))

    analysed = (tmp_path / "shop-studio/run.json").stat().st_mtime_ns
    with command("shop.mp4") as url:
        assert (tmp_path / "shop-studio/run.json").stat().st_mtime_ns == analysed
        page.goto(url + "#review")
        assert counts(page) == shown
        expect(page.locator(f"#rows tr[data-id={removed}]")).to_contain_text("removed")

        go_to(page, "Teach")
        for person, name in ((1, "through"), (2, "through"), (3, "visitor"), (6, "visitor")):
            name_person(page, person, name)
        press(page, "Train")
        expect(page.locator(".score")).to_contain_text("95% interval")
        learnt = footfall.analyze(
            "shop-studio", scene="shop-studio/studio-scene.json", model="shop-studio/studio-model"
        )
        assert counts(page) == as_shown(learnt)
        assert learnt.activities.filter(activity="through")["person_id"].sort().to_list()[:2] == [1, 2]

        page.once("dialog", lambda dialog: dialog.accept())
        press(page, "Update the result")
        expect(page.locator("#messages")).to_contain_text("up to date")
        assert footfall.load("shop-studio").activities.equals(learnt.activities)
        (notes := tmp_path / "shop-studio/studio-model/notes.txt").write_text("mine")
        press(page, "Stop using the model")
        expect(page.locator("[data-count=through]")).to_have_count(0)
        assert list(notes.parent.iterdir()) == [notes]


def test_counts_follow_a_zone_as_it_is_dragged_and_undone(page):
    with tracks_in(page, scene=SCENE):
        before = counts(page)
        page.mouse.move(*on_page(page, (100, 225)))
        page.mouse.down()
        page.mouse.move(*on_page(page, (100, 60)), steps=3)
        expect(page.locator("[data-count=browsing]")).to_have_text("0")
        page.mouse.up()
        page.keyboard.press("Control+z")
        assert counts(page) == before
        assert before["browsing"] == "2"

        drag(page, (480, 150), (480, 150))
        drag(page, (390, 200), (40, 355))
        press(page, "Save zones")
        expect(page.locator("#saved")).to_contain_text("Saved in")
        moved = footfall.analyze("day.csv", scene="day-studio/studio-scene.json")
        assert moved.scene.zones[0].points[3] == pytest.approx((40, 355), abs=1)
        assert counts(page) == as_shown(moved) != before


def test_a_line_finds_its_inside_and_can_be_flipped(page):
    with tracks_in(page, scene={"format_version": 1, "size": [WIDTH, HEIGHT]}):
        press(page, "Entrance line")
        drag(page, (390, 200), (570, 200))
        assert [counts(page)[name] for name in ("entering", "exiting")] == ["2", "3"]
        press(page, "Flip inside")
        assert [counts(page)[name] for name in ("entering", "exiting")] == ["3", "2"]


def test_suggested_zones_give_the_scripted_counts(page):
    with tracks_in(page):
        press(page, "Suggest zones")
        for kind in ("entrance", "window"):
            page.locator("#suggestions li", has_text=kind).first.get_by_role("button", name="Use").click()
        assert counts(page) == as_shown(footfall.analyze("day.csv", scene=SCENE))


def test_names_stay_text(page):
    markup, formula = "<img src=x onerror=alert(1)><script>", "=cmd()"
    with tracks_in(page, scene=SCENE, name=f"{markup}.csv"):
        page.get_by_label("Zone name").first.fill(formula)
        page.get_by_label("Zone name").last.fill(markup)
        go_to(page, "Teach")
        name_person(page, 1, markup)
        go_to(page, "Review")
        page.locator("#only").select_option("browsing")
        expect(page.locator("#claim")).to_contain_text(f"browsing ({markup})")
        page.locator("#new-label").fill(formula)
        page.keyboard.press("Enter")
        expect(page.locator("#rows")).to_contain_text(f"→ {formula}")
        expect(page.locator("h1")).to_contain_text(markup)
        assert page.locator("img[onerror], script:not([src])").count() == 0

        with page.expect_download() as download:
            press(page, "Download corrected CSV")
        table = pl.read_csv(download.value.path())
        assert f"'{formula}" in table["activity"] and f"'{formula}" in table["zone"]
        assert formula not in table["activity"] and formula not in table["zone"]


def test_a_failed_save_loses_nothing(page):
    with tracks_in(page, scene=SCENE) as studio:
        go_to(page, "Review")
        expect(page.locator("#claim")).to_contain_text("Is that right?")
        page.keyboard.press("c")
        expect(page.locator("#error-rate")).to_contain_text("1 checked row")
        away = studio.folder.rename("away")
        studio.folder.write_text("in the way")
        go_to(page, "Zones")
        page.get_by_label("Zone name").first.fill("front door")
        press(page, "Save zones")
        expect(page.get_by_role("alert")).to_contain_text("cannot be written")
        expect(page.locator("#saved")).to_have_text("Not saved yet.")

        studio.folder.unlink()
        away.rename(studio.folder)
        press(page, "Save zones")
        expect(page.locator("#saved")).to_contain_text("Saved in")
        assert json.loads((studio.folder / "studio-scene.json").read_text())["zones"][0]["name"] == "front door"
        assert len(json.loads((studio.folder / "corrections.json").read_text())["corrections"]) == 1


def test_lines_and_queues_are_drawn_and_counted_for_each_camera(page):
    as_tracks(DEMO_ACTORS[:3]).write_csv("back.csv")
    door = footfall.Zone("door", "entrance", ((390, 200), (570, 200)), True, (400, 120))
    lined = footfall.Scene((door,), (WIDTH, HEIGHT))
    blank = footfall.Scene(size=(WIDTH, HEIGHT))
    cameras = [footfall.Camera("front", "day.csv", lined), footfall.Camera("back", "back.csv", blank)]
    footfall.analyze(footfall.Project(cameras), out="result")
    with footfall.studio("result", browser=False, wait=False) as studio:
        page.goto(studio.url)
        assert counts(page)["entering"] == "2"
        expect(page.locator("#written")).to_be_empty()
        page.get_by_label("Camera").select_option("back")
        expect(page.locator("h1")).to_contain_text("back")
        settled(page)
        press(page, "Counting line")
        drag(page, (360, 355), (360, 205))
        press(page, "Queue")
        drag(page, (100, 205), (460, 250))
        shown = counts(page)
        page.once("dialog", lambda dialog: dialog.accept())
        press(page, "Update the result")
        expect(page.locator("#messages")).to_contain_text("up to date")
        expect(page.locator("#written")).to_be_empty()
    result = footfall.load("result")
    waited = len(result.visits.filter(camera="back", zone="queue"))
    assert shown == {"other": "3", "line: in": "2", "line: out": "1", "queue: waited": str(waited)}
    assert (waited, result.cameras[0].scene) == (1, lined)


def test_people_are_merged_split_and_added(page):
    with tracks_in(page, scene=SCENE):
        go_to(page, "Review")
        page.locator("#order").select_option("time")
        expect(page.locator("#claim")).to_contain_text("Person 1: passing")
        slider = page.locator("#review-player").get_by_label("Time")
        expect(slider).not_to_have_attribute("max", "0")
        expect(page.locator("#neighbours option").first).to_be_attached()
        alone = slider.get_attribute("max")
        page.get_by_label("Same as person").fill("5")
        press(page, "Merge")
        expect(page.locator("#edits")).to_contain_text("Person 1: merged")
        expect(slider).not_to_have_attribute("max", alone)
        press(page, "Undo this")
        expect(page.locator("#edits li")).to_have_count(0)

        expect(page.locator("#claim")).to_contain_text("Person 1: passing")
        expect(slider).to_have_attribute("max", alone)
        slider.fill("5")
        press(page, "Split here")
        expect(page.locator("[data-count=passing]")).to_have_text("6")

        page.get_by_text("Add someone who was missed").click()
        page.locator("#seek-time").fill("0:30")
        press(page, "Watch")
        expect(page.locator("#review-player .bar")).to_contain_text("0:3")
        page.get_by_label("What was missed").select_option("exiting")
        page.keyboard.press("a")
        expect(page.locator("#edits")).to_contain_text("Person 13: added as exiting at 0:3")
        with page.context.expect_page() as report:
            page.get_by_role("link", name="Report").click()
        expect(report.value.locator("body")).to_contain_text("1 missed row was added; 1 person was split")


def test_the_player_drops_one_person_before_the_next_has_loaded(page):
    with tracks_in(page, scene=SCENE):
        go_to(page, "Review")
        slider = page.locator("#review-player").get_by_label("Time")
        expect(page.locator("#neighbours option").first).to_be_attached()
        expect(slider).not_to_have_attribute("max", "0")
        shown = page.inner_text("#claim").split(":")[0]
        page.route("**/moment", lambda route: None)  # never answered
        while page.inner_text("#claim").startswith(f"{shown}:"):
            page.keyboard.press("ArrowDown")
        assert slider.get_attribute("max") == "0"


def test_a_second_tab_is_warned_when_it_updates(page, browser):
    with tracks_in(page, scene=SCENE) as studio, browser.new_page() as other:
        other.goto(studio.url)
        other.get_by_label("Zone name").first.fill("theirs")
        press(other, "Save zones")
        expect(other.locator("#saved")).to_contain_text("Saved in")
        page.get_by_label("Zone name").first.fill("mine")
        page.once("dialog", lambda dialog: dialog.accept())
        press(page, "Update the result")
        expect(page.get_by_role("alert")).to_contain_text("kept in studio-scene-earlier-1.json")


def test_an_activity_follows_its_zone_to_a_new_name(page):
    scene = scene_as_json(SCENE) | {"activities": [{"name": "looked", "steps": [{"regime": "stopped", "in": "shoes"}]}]}
    scene["zones"][1]["name"] = "shoes"
    with tracks_in(page, scene=scene):
        before = counts(page)
        page.get_by_label("Zone name").last.fill("boots")
        press(page, "Save zones")
        expect(page.locator("#saved")).to_contain_text("Saved in")
        assert counts(page) == before
        assert before["looked"] == "2"


def test_training_is_followed_after_a_reload(page, monkeypatch):
    go_on, evaluate = threading.Event(), trainer.evaluate_examples
    monkeypatch.setattr(trainer, "evaluate_examples", lambda *given: go_on.wait(120) and evaluate(*given))
    with tracks_in(page, scene=SCENE):
        go_to(page, "Teach")
        for person, name in ((1, "through"), (2, "through"), (4, "out"), (9, "out")):
            name_person(page, person, name)
        press(page, "Train")
        expect(page.locator("#training")).to_contain_text("Cross-validating")
        page.reload()
        expect(page.locator("#training")).to_contain_text("Cross-validating")
        go_on.set()
        expect(page.locator(".found tbody tr").first).to_be_visible()
        page.once("dialog", lambda dialog: dialog.accept())
        name_person(page, 5, "passing")
        expect(page.locator("#models")).to_contain_text("the examples have changed")
