"""The installed command, as a user runs it."""

import shutil
import subprocess
import sys
import wave
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from support.scripted_sources import as_tracks, as_video

from footfall.video.synthetic.actors import LEFT, Actor

COMMAND = Path(sys.executable).with_name("footfall")


@pytest.fixture
def footfall(tmp_path):
    return lambda *words: subprocess.run([COMMAND, *words], cwd=tmp_path, capture_output=True, encoding="utf-8")


def test_the_demo_finds_its_script_and_can_be_run_again(footfall, tmp_path):
    for _ in range(2):
        run = footfall("demo")
        assert "Found 21 of the script's 21 activities, and 0 that are not in it." in run.stdout, run.stderr
    written = {path.name for path in (tmp_path / "footfall-demo" / "result").iterdir()}
    assert written >= {"activities.csv", "segments.csv", "counts.csv", "tracks.parquet", "run.json", "report.html"}


def test_a_folder_with_nobody_in_it_gives_zero_counts(footfall, tmp_path):
    (tmp_path / "clips").mkdir()
    as_video(tmp_path / "clips" / "[bold]12:30.MP4", [], seconds=3)
    for stray in ("notes.txt", "._night.mp4"):
        (tmp_path / "clips" / stray).write_text("not a video")
    run = footfall("analyze", "clips", "--out", "out")
    assert run.returncode == 0, run.stderr
    assert "[bold]12:30.MP4" in run.stdout
    assert "Note:" in run.stderr
    counts = pl.read_csv(tmp_path / "out" / "counts.csv")
    assert counts.select("entering", "exiting", "passing", "browsing", "seconds_seen").rows() == [(0, 0, 0, 0, 3)]
    assert "Nobody was seen" in (tmp_path / "out" / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["absent.mp4"], "absent.mp4: it cannot be opened"),
        (["empty.mp4"], "empty.mp4: the file is empty"),
        (["noise.mp4"], "noise.mp4: this is not a video"),
        (["sound.wav"], "sound.wav: it holds no video"),
        (["bare"], "bare: the folder holds no video"),
        (["empty.mp4", "--scene", "noise.mp4"], "noise.mp4: the scene file is not JSON"),
        (["empty.mp4", "--scene", "absent.json"], "absent.json: the scene file cannot be opened"),
        (["empty.mp4", "--fps", "0"], "fps: 0 is not a positive number"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing_behind(footfall, tmp_path, words, message):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "noise.mp4").write_bytes(np.random.default_rng(0).bytes(50_000))
    (tmp_path / "bare").mkdir()
    with wave.open(str(tmp_path / "sound.wav"), "w") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16000))
    before = set(tmp_path.iterdir())
    run = footfall("analyze", *words, "--out", "out")
    assert (run.returncode, run.stdout) == (1, "")
    (line,) = run.stderr.splitlines()
    assert line.startswith(f"Error: {message}")
    assert set(tmp_path.iterdir()) == before


def test_help_loads_no_heavy_library():
    code = "import sys, footfall.cli.main; print({'numpy', 'numba', 'polars', 'cv2', 'av'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_learning_from_the_command(footfall, tmp_path):
    actors = [Actor.at(20 * i, LEFT, 280 + i).pass_by((0.8, 2.5)[i % 2]) for i in range(8)]
    as_tracks(actors, jitter=1).write_csv(tmp_path / "tracks.csv")
    (tmp_path / "labels.csv").write_text("Track ID;Label\n1;walk, slowly\n2;run\n3;walk, slowly\n4;run\n")
    data = ("tracks.csv", "--labels", "labels.csv")
    assert "Learnt: run, walk, slowly" in footfall("train", *data, "--out", "model").stdout
    named = pl.read_csv(footfall("classify", "tracks.csv", "--model", "model").stdout.encode())
    assert (named.columns, named["label"].to_list()) == (["id", "label", "confidence"], ["walk, slowly", "run"] * 4)
    assert "Accuracy 100.0% (95% interval 51.0% to 100.0%)" in footfall("evaluate", *data, "--out", "scores").stdout
    assert footfall("analyze", "tracks.csv", "--model", "model", "--out", "out").returncode == 0
    assert pl.read_csv(tmp_path / "out" / "counts.csv").select("run", "walk, slowly").rows() == [(4, 4)]
    assert "Report:" in footfall("discover", "tracks.csv", "--out", "found").stdout


def test_a_read_only_install_compiles_once_and_says_so(tmp_path):
    shutil.copytree(Path(find_spec("footfall").origin).parent, tmp_path / "footfall", ignore=lambda *_: ["__pycache__"])
    (tmp_path / "footfall" / "tracking" / "__pycache__").touch()  # unlike a mode, this stops root too
    code = "from footfall.tracking.postprocess import *; print(running_median(np.ones(3), np.ones(3), 1.0))"

    def run(cache):
        env = {"PYTHONPATH": str(tmp_path), "XDG_CACHE_HOME": str(cache)}
        done = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True, check=True)
        assert done.stdout == "[1. 1. 1.]\n"
        return done.stderr

    assert "Later runs start at once" in run(tmp_path / "cache")
    assert run(tmp_path / "cache") == ""
    assert "NUMBA_CACHE_DIR" in run(tmp_path / "footfall" / "py.typed")
