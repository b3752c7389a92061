"""The studio's keys and double clicks, in Chromium and in Firefox."""

import pytest
from support.browsers import eventually
from support.studio_tabs import opened

from footfall.video.synthetic.stage import SCENE

VERDICTS, SELECTED, NAMES = "#rows td:last-child", "#rows tr[aria-selected=true]", "#zone-list input"


@pytest.fixture
def tab(window):
    with opened(scene=SCENE) as tab:
        yield tab
        window.go("about:blank")


def show(window, tab, view):
    window.go(f"{tab.studio.url}#{view}")
    window.shows("[data-count=entering]", ["2"])
    eventually(lambda: window.texts(SELECTED if view == "review" else NAMES))


def verdicts(*first):
    return [*first, *[""] * (12 - len(first))]


def place(window):
    return window.run(f"document.querySelector({SELECTED!r}).sectionRowIndex")


def test_review_keys(window, tab):
    show(window, tab, "review")
    window.press("c", "x", "5")
    window.shows(VERDICTS, verdicts("confirmed", "removed", "→ other"))
    window.press("u", "Control+z")
    window.shows(VERDICTS, verdicts("confirmed"))
    eventually(lambda: place(window), 1)

    # With the next row checked, U still takes back the removal, and puts back the verdict that it replaced.
    window.press("c", "ArrowUp", "ArrowUp", "x")
    window.shows(VERDICTS, verdicts("removed", "confirmed"))
    window.press("u")
    window.shows(VERDICTS, verdicts("confirmed", "confirmed"))
    window.press("ArrowDown", "u")
    window.shows(VERDICTS, verdicts("confirmed"))

    window.press("Space")
    eventually(lambda: window.run("document.querySelector('#review-player button').textContent"), "Play")
    window.press("a", "a")
    window.shows("[data-count=entering]", ["3"])
    window.shows("#counts div:first-child small", ["found 2"])
    window.press("u")
    window.shows("[data-count=entering]", ["2"])


def test_a_double_click_removes_one(window, tab):
    show(window, tab, "review")
    window.click("#remove", times=2)
    window.press("Space", "c")  # which pauses, and does not press the button again
    window.shows(VERDICTS, verdicts("removed", "confirmed"))
    window.click("nav a")
    eventually(lambda: window.run("!document.getElementById('zones-view').hidden"))
    window.click("#zone-list button.plain", times=2)
    assert window.texts(NAMES) == ["window"]


def test_zone_keys(window, tab):
    show(window, tab, "zones")
    window.click(NAMES)
    window.press("Control+a", *"door", "Enter")
    window.run("document.querySelector('#zone-list li:last-child select').focus()")
    window.press("ArrowDown")
    window.shows(NAMES, ["door", "queue"])
    window.press("Control+z")
    window.shows(NAMES, ["door", "window"])
    window.press("Control+z")
    window.shows(NAMES, ["entrance", "window"])
    window.press("Control+Shift+z", "Control+y")
    window.shows("#zone-list select", ["entrance", "queue"])

    def corners():
        return window.run("[...document.querySelectorAll('polygon.zone[data-zone=\"2\"]')].map(e => e.points.length)")

    window.click("#tools button:last-child")
    for corner in ((0.1, 0.1), (0.3, 0.1), (0.3, 0.3), (0.2, 0.4), (0.1, 0.3)):
        window.click("#zones-stage", corner)
    window.press("Control+z", "Control+z", "Control+y", "Enter")
    assert (window.texts(NAMES), corners()) == (["door", "queue", "staff"], [4])
    left = "document.querySelector('polygon.zone.selected').points[0].x"
    before = window.run(left)
    window.press("Shift+ArrowRight")
    assert window.run(left) == pytest.approx(before + 10, abs=0.5)
    window.press("Delete")
    assert window.texts(NAMES) == ["door", "queue"]
