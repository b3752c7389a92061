"""`evaluate` of a result: what it prints, and the folder that it writes."""

import polars as pl
import pytest
from support.report_pages import cells, opened
from support.scripted_sources import as_tracks
from typer.testing import CliRunner

import footfall
from footfall.cli.main import app
from footfall.errors import FootfallError
from footfall.video.synthetic.actors import DEMO_ACTORS
from footfall.video.synthetic.stage import SCENE

ENTRIES = sorted(time for actor in DEMO_ACTORS for name, time in actor.truth if name == "entering")
TALLY = {"start": [0, 600], "end": [60, 660], "in": [len(ENTRIES) + 1, 4]}


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checked") / "result"
    footfall.analyze(as_tracks(DEMO_ACTORS), scene=SCENE, out=folder)
    return folder


def test_the_command_prints_and_writes_the_comparison(result, tmp_path, browser):
    pl.DataFrame(TALLY).write_csv(tally := tmp_path / "tally.csv")
    run = CliRunner().invoke(
        app, ["evaluate", str(result), "--labels", str(tally), "--out", str(out := tmp_path / "o")]
    )
    manual, counted = len(ENTRIES) + 1, len(ENTRIES)
    assert f"0:00 to 1:00 entering {manual} {counted} -1" in " ".join(run.stdout.split())
    assert "Not scored (no footage)" in run.stderr
    assert pl.read_csv(out / "comparison.csv")[:, :5].rows() == [
        (0, 60, "entering", manual, counted), (600, 660, "entering", 4, None)
    ]  # fmt: skip
    page = opened(browser, out / "evaluation.html")
    assert cells(page, "#totals") == [["entering", str(manual), str(counted), "-1", f"{counted / manual:.1%}"]]
    assert cells(page, ".periods")[1][-1] == "Not scored: no footage"
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_another_comparison_is_replaced_only_on_request(result, tmp_path):
    other = {"time": ENTRIES, "label": "in"}
    for _ in range(2):
        footfall.evaluate(result, labels=TALLY, out=tmp_path / "o")
    with pytest.raises(FootfallError, match="--overwrite"):
        footfall.evaluate(result, labels=other, out=tmp_path / "o")
    assert footfall.evaluate(result, labels=other, out=tmp_path / "o", overwrite=True).accuracy == 1


def test_a_line_across_the_door_agrees_with_the_script():
    line = {"kind": "line", "name": "door", "line": [[390, 200], [570, 200]], "inside": [480, 150]}
    result = footfall.analyze(as_tracks(DEMO_ACTORS), scene={"format_version": 1, "zones": [line]})
    scored = footfall.evaluate(result, labels={"time": ENTRIES, "label": "in"})
    assert scored.totals["line", "activity", "counted", "accuracy"].rows() == [("door", "in", len(ENTRIES), 1)]


def test_the_page_of_a_coding(result, tmp_path, browser):
    coding = {"start": [ENTRIES[0], 0.5], "end": [ENTRIES[0], 1.0], "label": ["entering", "<b>skating"]}
    footfall.evaluate(result, labels=coding, out=tmp_path / "o")
    page = opened(browser, tmp_path / "o" / "evaluation.html")
    rows = {row[0]: row[1:4] for row in cells(page, "#totals")}
    assert (rows["entering"], rows["<b>skating"]) == (["1", str(len(ENTRIES)), "1"], ["1", "0", "0"])
    assert "no such labels, so these count as missed: <b>skating" in page.inner_text("body")
