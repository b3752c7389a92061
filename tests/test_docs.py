"""The examples in the manual and in the docstrings run and print what they show, and the links lead somewhere."""

import contextlib
import doctest
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
import typer
from support.example_inputs import ExampleInputs, python_stand_ins
from support.paths import ROOT
from support.scripted_sources import as_tracks
from typer.testing import CliRunner

import footfall
from footfall.cli.main import app
from footfall.video.synthetic.actors import DEMO_ACTORS

README = ROOT / "README.md"
PAGES = [README, ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
VERBS = typer.main.get_command(app).commands

# Shell examples that are not run, and why. Those that call footfall are still parsed.
NOT_RUN = {
    r"^footfall studio ": "it serves until it is stopped",
    r"^footfall watch ": "it needs a camera, and perhaps a broker",
    r"^footfall train-detector ": "it needs photographs, PyTorch and hours",
    r"^footfall .* --detector (yolox_nano\.onnx|facebook/)": "it needs a model to be downloaded",
    r"^footfall .* --scheduler |^dask ": "it needs a cluster",
    r"^uv sync ": "it downloads packages",
    r"^(uv tool|pip) (un)?install ": "it installs packages",
    r"^docker ": "it needs a Docker engine",
    r"^uv run pytest": "it runs these tests",
    r"^uv run examples/": "it reproduces a paper, which takes minutes or public data",
}


@dataclass
class Block:
    """A fenced block of a page."""

    language: str
    text: str
    follows_block: bool  # with no prose between


def blocks(page):
    text = page.read_text("utf-8")
    matches = re.finditer(r"^```(\w*)\n(.*?)^```$", text, re.DOTALL | re.MULTILINE)
    return [Block(match[1], match[2], text[: match.start()].rstrip().endswith("```")) for match in matches]


def texts(page, language):
    return [block.text for block in blocks(page) if block.language == language]


def python_examples(page):
    """Yield each Python block with its output, which is the `text` block straight after it, or else nothing."""
    found = blocks(page)
    for block, after in zip(found, [*found[1:], None], strict=False):
        if block.language == "python":
            shown = after and after.language == "text" and after.follows_block
            yield block.text, after.text if shown else ""


def commands(page):
    """Return a page's shell commands, without their comments, and with `footfall` for `uv run footfall`."""
    lines = "".join(texts(page, "sh")).splitlines()
    lines += [line for line in "".join(texts(page, "")).splitlines() if line.startswith(("footfall ", "uv "))]
    lines = [re.sub(r"^uv run (?=footfall )|(^|\s+)#.*", "", line) for line in lines]
    return [line for line in lines if line]


def why_not_run(command):
    return next((why for pattern, why in NOT_RUN.items() if re.search(pattern, command)), None)


def runnable_commands(page):
    return [command for command in commands(page) if not why_not_run(command)]


def pages_with(examples):
    return pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name)


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    return ExampleInputs(tmp_path_factory.mktemp("inputs"))


@pytest.fixture(scope="module")
def finished_demos():
    return []


@pytest.fixture
def shared_demo(finished_demos, tmp_path_factory, monkeypatch):
    """Run the demo once for all the examples. Later calls for its usual folder get a copy, with the same paths."""
    run_demo = footfall.demo

    def demo(out="footfall-demo", **options):
        if out != "footfall-demo" or options:
            return run_demo(out, **options)
        if not finished_demos:
            with contextlib.chdir(tmp_path_factory.mktemp("demo")):
                finished_demos.append((run_demo(), Path(out).resolve()))
        made, folder = finished_demos[0]
        shutil.copytree(folder, out, dirs_exist_ok=True)
        return made

    monkeypatch.setattr(footfall, "demo", demo)


@pages_with(python_examples)
def test_python_examples_print_what_the_page_shows(page, inputs, shared_demo, capsys):
    for code, shown in python_examples(page):
        inputs.provide(re.findall(r'"([^"]+)"', code))
        names = python_stand_ins()
        exec(code, names)
        assert capsys.readouterr().out == shown
        if not shown:
            assert len(names["result"].activities) > 0, "An example that prints nothing must leave a `result`."


def docstring_examples(name):
    found = doctest.DocTestFinder().find(getattr(footfall, name), name, globs={"footfall": footfall})
    return [test for test in found if test.examples]


@pytest.mark.parametrize("name", [name for name in footfall.__all__ if docstring_examples(name)])
def test_docstring_examples_print_what_they_show(name, shared_demo):
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    failures = []
    for test in docstring_examples(name):
        runner.run(test, out=failures.append)
    assert not failures, "".join(failures)


def test_every_verb_has_an_example_in_its_docstring():
    names = ["optical_flow" if verb == "flow" else verb.replace("-", "_") for verb in VERBS]
    assert [name for name in names if not docstring_examples(name)] == []


def run_installed(command):
    """Run a command line in a shell, with the installed `footfall`."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    run = subprocess.run(command, shell=True, env=os.environ | {"PATH": path}, capture_output=True, encoding="utf-8")
    assert run.returncode == 0, f"{command}\n{run.stderr}"
    return run.stdout


def run_in_process(command):
    """Run the same entry point without the second or two that a new process takes to start."""
    run = CliRunner().invoke(app, shlex.split(command)[1:], catch_exceptions=False)
    assert run.exit_code == 0, f"{command}\n{run.output}"
    return run.stdout


@pages_with(runnable_commands)
def test_shell_examples_run(page, inputs):
    """A page's commands run in order in one folder, so that each can read what an earlier one wrote.

    The README's go through a shell and the installed command. For a new file name, add a maker to `example_inputs`.
    """
    written = set()
    for command in runnable_commands(page):
        assert command.startswith("footfall "), f"Say in NOT_RUN why this is not run: {command}"
        command = re.sub(r"(?<=[ =])[~/]+", "", command)  # an absolute path is taken from the test's folder
        words = shlex.split(command)
        out = words[words.index("--out") + 1] if "--out" in words else None
        if out in written and Path(out).is_dir():
            shutil.rmtree(out)  # the page gives alternatives, of which a reader would run one
        inputs.provide([word for word in words[2:] if word != out], tables=texts(page, "csv"))
        needs_shell = page == README or re.search(r"[$*|<>;&]", command)
        printed = run_installed(command) if needs_shell else run_in_process(command)
        assert printed.strip(), command
        if out:
            assert Path(out).exists(), command
            written.add(out)


def test_the_commands_that_are_not_run_still_parse():
    skipped = [command for page in PAGES for command in commands(page) if why_not_run(command)]
    assert [pattern for pattern in NOT_RUN if not any(re.search(pattern, command) for command in skipped)] == []
    for program, verb, *words in map(shlex.split, skipped):
        if program == "footfall":
            VERBS[verb].make_context(verb, words)


def test_the_example_scene():
    result = footfall.analyze(as_tracks(DEMO_ACTORS), scene=json.loads(texts(ROOT / "docs" / "scenes.md", "json")[0]))
    assert result.totals().counts["browsed, then entered"] == 1


def test_every_verb_and_option_is_in_the_reference():
    page = (ROOT / "docs" / "commands.md").read_text("utf-8")
    for verb, command in VERBS.items():
        options = [(one.secondary_opts or one.opts)[0] for one in command.params if one.param_type_name == "option"]
        assert [word for word in (verb, *options) if not re.search(f"`{word}[` ]", page)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", page.read_text("utf-8")):
        headings = re.findall(r"^#+ (.*)", (page.parent / target if target else page).read_text("utf-8"), re.MULTILINE)
        assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
