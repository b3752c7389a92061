"""An output folder is written from the inside, so it may be a mount point or the current folder."""

import errno
import json
import os
import shutil
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
from support.chain import trading_days, write_chain
from support.scripted_sources import as_tracks

import footfall
from footfall import FootfallError
from footfall.storage.atomic import new_file
from footfall.storage.atomic_folder import UNFINISHED, is_unused, lock_folder
from footfall.storage.runs import Destination, FolderLayout
from footfall.video.synthetic.actors import DEMO_ACTORS
from footfall.video.synthetic.stage import SCENE

TRACKS = as_tracks(DEMO_ACTORS, jitter=1)
LAYOUT = FolderLayout("set", "set.json", 1, ("table.csv",))
MINE = {"mine.txt": "mine", "views/mine.jpg": "my view"}
EARLIER = {"table.csv": "1", "views/1.jpg": "1", "clips/a/1.mp4": "1", "tracks": "1"}
NEWER = {"table.csv": "2", "views/1.jpg": "2", "views/2.jpg": "2", "tracks/2": "2"}


def fill(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def write(folder, number, files):
    with Destination(folder, LAYOUT, {"number": number}, overwrite=True).writing({}) as stage:
        fill(stage, files)


def visible(folder):
    files = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    return {name: path.read_text() for name, path in files.items() if name != "set.json" and UNFINISHED not in name}


@pytest.fixture
def out(tmp_path):
    write(out := tmp_path / "out", 1, EARLIER)
    fill(out, MINE | {"views/2.jpg": "in the way"})
    return out


WHOLE = {
    1: EARLIER | MINE | {"views/2.jpg": "in the way"},
    2: NEWER | MINE | {"views/2-earlier-1.jpg": "in the way"},
}


@contextmanager
def before_each(steps, action):
    """Call `action` before each of these functions of `os`, but for those that it calls itself."""
    busy = threading.Lock()

    def preceded(step):
        def call(*words, **options):
            if busy.acquire(blocking=False):
                try:
                    action()
                finally:
                    busy.release()
            return step(*words, **options)

        return call

    with pytest.MonkeyPatch.context() as patch:
        for name in steps:
            patch.setattr(os, name, preceded(getattr(os, name)))
        yield


def as_if_killed(folder, work, steps=("rename", "replace", "unlink", "rmdir")):
    """Do the work, and return copies of the folder as a kill before each step would have left it."""
    copies = []

    def copy():
        copies.append(shutil.copytree(folder, folder.with_name(f"{folder.name}-{len(copies)}")))

    with before_each(steps, copy):
        work()
    return copies


def test_a_kill_at_any_step_leaves_one_whole_set_or_the_other(out):
    numbers = []
    for copy in as_if_killed(out, lambda: write(out, 2, NEWER)):
        if (copy / "set.json").exists():  # as another program sees it, before any repair
            assert visible(copy) == WHOLE[json.loads((copy / "set.json").read_text())["request"]["number"]]
        # The repair may itself be killed.
        for one in (copy, *as_if_killed(copy, lambda copy=copy: LAYOUT.read_manifest(copy), ["rename"])):
            numbers.append(LAYOUT.read_manifest(one)["request"]["number"])
            assert visible(one) == WHOLE[numbers[-1]]
        write(copy, 2, NEWER)
        assert visible(copy) == WHOLE[2]
        assert {path.name for path in copy.iterdir()} == {"set.json", "table.csv", "views", "tracks", "mine.txt"}
    assert numbers == sorted(numbers)
    assert (numbers.count(1) > 20, numbers.count(2) > 5) == (True, True)


@pytest.mark.parametrize("step", range(11))
def test_a_rename_that_fails_undoes_the_others(out, step):
    steps = iter(range(100))

    def fail():
        if next(steps) == step:
            raise OSError(errno.EACCES, "The file is open in another program")

    with before_each(["rename"], fail), pytest.raises(FootfallError, match="open in another program"):
        write(out, 2, NEWER)
    assert (visible(out), (out / "set.json").exists(), (out / UNFINISHED).exists()) == (WHOLE[1], True, False)


def test_a_history_whose_footage_is_gone_outlasts_a_kill(tmp_path):
    write_chain(tmp_path, trading_days(0, 1))
    first = len(footfall.analyze(config=tmp_path / "chain.toml").activities)
    for camera in ("front", "back", "street", "till"):
        shutil.rmtree(tmp_path / camera)
    write_chain(tmp_path, trading_days(1, 1))
    out = tmp_path / "results"
    copies = as_if_killed(out, lambda: footfall.analyze(config=tmp_path / "chain.toml"), ["rename"])
    whole = (out / "activities.csv").read_bytes()
    shutil.rmtree(out)
    copies.pop(len(copies) * 3 // 4).rename(out)
    assert not (out / "run.json").exists()
    footfall.analyze(config=tmp_path / "chain.toml")
    assert (out / "activities.csv").read_bytes() == whole
    assert {len(footfall.load(copy).activities) for copy in copies[::6]} == {first}


def test_a_second_writer_is_refused_and_a_reader_waits(out):
    read, paused, resume = [], threading.Event(), threading.Event()

    def pause():
        if not (out / "set.json").exists():
            paused.set()
            resume.wait()

    with before_each(["rename"], pause):
        (writer := threading.Thread(target=write, args=(out, 2, NEWER))).start()
        try:
            assert paused.wait(60)
            with pytest.raises(FootfallError, match="another run is writing to it"):
                write(out, 3, NEWER)
            threading.Timer(0.1, resume.set).start()
            read.append(LAYOUT.read_manifest(out)["request"])
        finally:
            resume.set()
            writer.join()
    assert read == [{"number": 2}]


@pytest.mark.parametrize("journal", ['[[["gone"], ["..", "mine.txt"]], [["views"], ["a"]]]', "[]", "{", "[[1, 2]]"])
def test_a_damaged_journal_moves_nothing(out, journal):
    fill(out, {f"{UNFINISHED}/change/journal.json": journal, "../mine.txt": "mine"})
    with pytest.raises(FootfallError, match="it is damaged"), lock_folder(out):
        pass
    assert (visible(out), (out.parent / "mine.txt").exists()) == (WHOLE[1], True)


def test_a_run_that_fails_leaves_no_folder(tmp_path):
    with pytest.raises(FootfallError, match="Give at least"):
        footfall.discover(as_tracks(DEMO_ACTORS[:1]), out=tmp_path / "out")
    assert not list(tmp_path.iterdir())


def write_everything(out):
    footfall.analyze(TRACKS, out=out)
    result = footfall.analyze(TRACKS, out=out, scene=SCENE, overwrite=True)
    footfall.export(out, out=out / "people.csv")
    assert footfall.load(out).activities.equals(result.activities)
    assert not [path for path in out.iterdir() if path.name.startswith(".")]


def test_the_current_folder(tmp_path, monkeypatch):
    (out := tmp_path / "out").mkdir()
    monkeypatch.chdir(out)
    before = tmp_path.stat().st_mtime_ns
    write_everything(Path())
    assert (Path.cwd(), tmp_path.stat().st_mtime_ns) == (out, before)


@contextmanager
def mounted(*words):
    if not shutil.which("mount") or subprocess.run(["mount", *words], capture_output=True).returncode:
        pytest.skip("needs the right to mount")
    try:
        yield
    finally:
        subprocess.run(["umount", words[-1]], check=True)


@contextmanager
def read_only(folder):
    with mounted("--bind", "-o", "ro", folder, folder):
        yield


def test_a_mount_point_in_a_read_only_folder(tmp_path):
    (out := tmp_path / "out").mkdir()
    with read_only(tmp_path), mounted("-t", "tmpfs", "tmpfs", out):
        write_everything(out)


@pytest.mark.parametrize("parent", ["writable", "read-only"])
def test_a_file_that_is_a_mount_point(tmp_path, parent):
    fill(tmp_path, {"host/a.csv": "a longer, earlier one", "container/a.csv": "", "other/a": ""})
    inside = tmp_path / "container" / "a.csv"
    frozen = inside.parent if parent == "read-only" else tmp_path / "other"
    with read_only(frozen), mounted("--bind", tmp_path / "host" / "a.csv", inside), new_file(inside) as file:
        file.write_text("new")
    assert ((tmp_path / "host" / "a.csv").read_text(), list(inside.parent.iterdir())) == ("new", [inside])


def test_the_folder_of_a_first_run_that_was_killed_is_still_free(out, tmp_path):
    fill(killed := tmp_path / "killed", {f"{UNFINISHED}/tasks/a.npz": ""})
    assert [is_unused(one) for one in (tmp_path / "none", killed, out, out / "mine.txt")] == [True, True, False, False]


def test_a_note_when_the_folder_of_recordings_becomes_the_result(tmp_path, caplog):
    TRACKS.write_csv(tmp_path / "monday.csv")
    for _ in range(2):
        footfall.analyze(tmp_path, out=tmp_path, overwrite=True)
    assert caplog.text.count("is both the source and --out") == 1
