"""The manual's examples run, and its links lead somewhere."""

import json
import re
import shlex

import pytest
import typer
from support.paths import ROOT
from support.scripted_sources import as_tracks

import footfall
from footfall.cli.main import app
from footfall.video.synthetic.scripts import DEMO_ACTORS

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize(
    ("page", "printed"), [("python.md", "through"), ("results.md", "cost_without"), ("report.md", "demo-shop")]
)
def test_python_examples(page, printed, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for block in blocks(page, "python"):
        exec(block, {})
    assert printed in capsys.readouterr().out


def test_the_commands_in_the_manual_parse():
    """They name the reader's own files, so they are checked and not run."""
    group, pages = typer.main.get_command(app), "".join(page.read_text("utf-8") for page in PAGES)
    lines = re.findall(
        r"^(?:uv run )?footfall (.*)", "".join(re.findall(r"```sh\n(.*?)```", pages, re.DOTALL)), re.MULTILINE
    )
    assert len(lines) > 30
    for verb, *words in (shlex.split(line, comments=True) for line in lines):
        group.commands[verb].make_context(verb, words)


def test_the_example_scene():
    result = footfall.analyze(as_tracks(DEMO_ACTORS), scene=json.loads(blocks("scenes.md", "json")[0]))
    assert result.totals().counts["browsed, then entered"] == 1


def test_every_verb_and_option_is_in_the_reference():
    page = (ROOT / "docs" / "commands.md").read_text("utf-8")
    for verb, command in typer.main.get_command(app).commands.items():
        options = [(one.secondary_opts or one.opts)[0] for one in command.params if one.param_type_name == "option"]
        assert [word for word in (verb, *options) if not re.search(f"`{word}[` ]", page)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", page.read_text("utf-8")):
        headings = re.findall(r"^#+ (.*)", (page.parent / target if target else page).read_text("utf-8"), re.MULTILINE)
        assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
