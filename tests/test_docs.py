"""The manual's examples run, and its links lead somewhere."""

import json
import re
from pathlib import Path

import pytest
from staging import as_tracks

import footfall
from footfall.synthetic.scripts import DEMO_ACTORS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize(
    ("page", "printed"), [("python.md", "through"), ("results.md", "cost_without"), ("report.md", "capture_rate")]
)
def test_python_examples(page, printed, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for block in blocks(page, "python"):
        exec(block, {})
    assert printed in capsys.readouterr().out


def test_the_example_scene():
    result = footfall.analyze(as_tracks(DEMO_ACTORS), scene=json.loads(blocks("scenes.md", "json")[0]))
    assert result.totals().counts["browsed, then entered"] == 1


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
