"""The audit, in Chromium and in Firefox."""

import html
from pathlib import Path

import pytest
from support.browsers import eventually
from support.scripted_sources import as_video
from support.studio_tabs import opened

from footfall.storage.audits import audits_in
from footfall.video.synthetic.actors import DEMO_ACTORS
from footfall.video.synthetic.stage import SCENE

STATUS, ENDED = "#audit-status", ["That is the end of this stretch. Press Enter."]


def begin(window, tab):
    window.go(f"{tab.studio.url}#audit")
    eventually(lambda: window.run("document.querySelector('#audit-no-door').hidden"))
    window.click("#audit-begin")
    window.shows(STATUS, ["Press Space to play."])
    window.run("Object.assign(document.querySelector('#audit-speed'), {value: 8}).dispatchEvent(new Event('change'))")


def played(window):
    return window.run("document.querySelector('#audit-played').value")


def is_drawn(window):
    pixels = "(c => c.getContext('2d').getImageData(0, 0, c.width, c.height).data)"
    return window.run(f"{pixels}(document.querySelector('#audit-stage canvas')).some(Boolean)")


def directions(window):
    return [text.split()[0] for text in window.texts("#taps .chip")]


def test_taps_undo_a_reload_and_the_outcome(window):
    with opened(scene=SCENE) as tab:
        begin(window, tab)
        (audit,) = audits_in(tab.studio.folder).read()
        assert window.texts("#audit-progress") == [f"Stretch 1 of {len(audit.stretches)}"]
        window.press("i", "o", "o", "u", "i", "Control+z", "Enter")
        assert directions(window) == ["in", "out"]
        assert "entering" not in window.run("document.body.innerText")

        window.press("Space")
        eventually(lambda: played(window) > 0.1 and is_drawn(window))
        window.press("Space", "o")
        window.go("about:blank")
        window.go(f"{tab.studio.url}#audit")
        eventually(lambda: directions(window), ["in", "out", "out"])
        eventually(lambda: played(window) > 0.1)

        window.press("Space")
        for number in range(len(audit.stretches)):
            window.shows("#audit-progress", [f"Stretch {number + 1} of {len(audit.stretches)}"])
            window.shows(STATUS, ENDED)
            window.press("Enter")
        _, sentence = eventually(lambda: window.texts("#audit-outcome p"))
        first = audits_in(tab.studio.folder).read()[0].stretches[0]
        assert [(tap.direction, tap.speed) for tap in first.taps] == [("in", 8), ("out", 8), ("out", 8)]
        assert first.play_start == first.taps[0].time < first.taps[2].time

        window.shows("#written", ["The folder's tables and report are behind."])
        tab.ask("update")
        assert sentence in html.unescape(Path("day-studio/report.html").read_text())
        window.go("about:blank")


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("filmed")
    return as_video(folder / "shop.mp4", DEMO_ACTORS[:3], seconds=24, rate=5, scale=0.4), folder / "out"


def test_video_plays_through_its_pieces(window, filmed):
    video, out = filmed
    (out / "audit.json").unlink(missing_ok=True)
    with opened(video, out=out, scene=SCENE) as tab:
        begin(window, tab)
        eventually(lambda: is_drawn(window))
        window.press("Space")
        window.shows(STATUS, ENDED)
        window.press("i", "Enter")
        eventually(lambda: window.texts("#audit-outcome p"))
        assert audits_in(out).read()[0].stretches[0].taps[0].time == pytest.approx(24, abs=0.3)
        window.go("about:blank")
