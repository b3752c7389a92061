"""Whatever the user keeps in an output folder outlasts every rerun, and footfall's own outdated files do not."""

import json
import shutil

import pytest
from support.paths import RELEASED
from support.scripted_sources import as_tracks

import footfall
from footfall.video.synthetic.actors import DEMO_ACTORS
from footfall.video.synthetic.stage import SCENE

FIRST = RELEASED / "1"
TRACKS = as_tracks(DEMO_ACTORS[:1])
MINE = {"clips/best of.mp4", "clips/march/a.mp4", "videos/mine_annotated.mp4", "views/7.jpg", "views/.plan", "a/b.txt"}


def files(folder):
    return {path.relative_to(folder).as_posix() for path in folder.glob("*/**/*") if path.is_file()}


@pytest.fixture(scope="module")
def annotated(tmp_path_factory):
    out = tmp_path_factory.mktemp("annotated") / "out"
    footfall.analyze(TRACKS, out=out, clips=True, video=True)
    return out


@pytest.fixture
def out(annotated, tmp_path):
    out = shutil.copytree(annotated, tmp_path / "out")
    for name in MINE:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_text(name)
    return out


def assert_only(out, others=()):
    assert files(out) == {*MINE, *others}
    assert all((out / name).read_text() == name for name in MINE)
    assert [path.name for path in out.parent.iterdir()] == ["out"]


def test_reruns_with_and_without_clips(out, annotated):
    footfall.analyze(TRACKS, out=out, clips=True)
    assert_only(out, files(annotated))
    footfall.analyze(TRACKS, out=out)
    assert_only(out, files(annotated))
    footfall.analyze(TRACKS, out=out, scene=SCENE, overwrite=True)
    assert_only(out)
    footfall.analyze(TRACKS, out=out, clips=True, video=True, overwrite=True)
    assert_only(out, files(annotated))


def test_a_result_from_before_its_files_were_listed(out):
    run = json.loads((out / "run.json").read_text())
    del run["files"]
    (out / "run.json").write_text(json.dumps(run))
    footfall.analyze(TRACKS, out=out, scene=SCENE, overwrite=True)
    assert_only(out)


def test_a_file_under_a_name_that_footfall_now_needs_is_moved_aside(out):
    (out / "views" / "1.jpg").write_text("my photograph")
    footfall.analyze(FIRST / "result", out=out, overwrite=True)
    assert (out / "views" / "1-earlier-1.jpg").read_text() == "my photograph"
    assert footfall.load(out).footage[0].view[:2] == b"\xff\xd8"


def test_a_link_is_kept_and_what_it_leads_to_is_not_touched(out, tmp_path_factory):
    (elsewhere := tmp_path_factory.mktemp("elsewhere")).joinpath("a.mp4").write_text("mine")
    (out / "clips" / "archive").symlink_to(elsewhere)
    footfall.analyze(TRACKS, out=out, scene=SCENE, overwrite=True)
    assert ((out / "clips" / "archive").readlink(), (elsewhere / "a.mp4").read_text()) == (elsewhere, "mine")
