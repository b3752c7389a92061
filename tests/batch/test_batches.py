"""Many files and long ones: on every core or a cluster, resumed, and with nothing lost."""

import os
import resource
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import av
import pytest
from polars.testing import assert_frame_equal
from support.scripted_sources import as_tracks, as_video, assert_follows_script

import footfall
from footfall.batch import videos
from footfall.storage.atomic_folder import UNFINISHED
from footfall.video.synthetic.actors import DEMO_ACTORS, LEFT, RIGHT, Actor
from footfall.video.synthetic.stage import SCENE

COMMAND, DASK = (Path(sys.executable).with_name(name) for name in ("footfall", "dask"))


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return as_video(tmp_path_factory.mktemp("clip") / "clip.ts", DEMO_ACTORS)


@pytest.fixture(scope="module")
def disk(clip, tmp_path_factory):
    """Enough work to be given to processes. MPEG-TS files can be put end to end."""
    folder = tmp_path_factory.mktemp("disk")
    for camera in "abcde":
        (folder / f"{camera}_20270102_090000.ts").write_bytes(clip.read_bytes() * 2)
    return folder


@pytest.fixture(scope="module")
def undisturbed(disk, tmp_path_factory):
    out = tmp_path_factory.mktemp("undisturbed") / "out"
    subprocess.run([COMMAND, "analyze", disk, "--out", out], check=True, capture_output=True)
    return contents(out)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


@contextmanager
def running(*words, **options):
    with subprocess.Popen(
        words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True, **options
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def finished_stretches(out):
    return [entry for entry in out.glob(".footfall-unfinished/tasks/*.npz") if entry.stat().st_size > 10_000]


@pytest.mark.parametrize("suffix", ["mp4", "ts"])
def test_a_long_file_is_cut_without_losing_or_doubling_anyone(tmp_path, monkeypatch, suffix):
    stander = Actor.at(50, LEFT, 260).walk(180, 226).browse(55).walk(RIGHT, 260)
    video = as_video(tmp_path / f"a.{suffix}", actors := [*DEMO_ACTORS, stander], seconds=120)
    monkeypatch.setattr(videos, "STRETCH_S", 30)
    result = footfall.analyze(video, scene=SCENE)
    assert_follows_script(result, actors, tolerance=1.5)
    assert (result.tracks["person_id"].n_unique(), result.totals().seconds_seen) == (len(actors), 120)


def test_the_stretches_past_the_end_of_a_file_that_was_cut_short_are_missing(tmp_path, monkeypatch):
    video = as_video(tmp_path / "a.mkv", [], seconds=150, rate=2, scale=0.3)
    with av.open(video) as container:
        cut = next(packet.pos for packet in container.demux() if packet.pts * packet.time_base >= 20)
    os.truncate(video, cut)
    monkeypatch.setattr(videos, "STRETCH_S", 30)
    (footage,) = footfall.analyze(video).footage
    assert (footage.end, *footage.missing) == (pytest.approx(150, abs=1), pytest.approx((20, 150), abs=2.5))


def test_a_file_that_claims_to_last_for_years_is_refused(tmp_path):
    with pytest.raises(footfall.FootfallError, match="a file may last 100"):
        footfall.analyze(as_video(tmp_path / "a.mp4", [], seconds=1), fps=1e-9)


def test_a_killed_run_is_resumed_and_a_second_one_meanwhile_refused(disk, undisturbed, tmp_path):
    words = [COMMAND, "analyze", disk, "--out", out := tmp_path / "out"]
    with running(*words) as first:
        done = {entry: entry.stat().st_ino for entry in wait_for(lambda: finished_stretches(out))}
        os.killpg(first.pid, signal.SIGSTOP)
        second = subprocess.run(words, capture_output=True, text=True)
        assert (second.returncode, "another run is writing to it" in second.stderr) == (1, True)
    assert [path.name for path in out.iterdir()] == [".footfall-unfinished"]
    with running(*words) as third:
        wait_for(lambda: len(finished_stretches(out)) > len(done) + 1)
        os.killpg(third.pid, signal.SIGSTOP)
        assert {entry: entry.stat().st_ino for entry in done} == done
    finished_stretches(out)[0].write_bytes(b"damaged")
    subprocess.run(words, check=True, capture_output=True)
    assert contents(out) == undisturbed
    assert list(tmp_path.iterdir()) == [out]


def test_one_bad_file_is_reported_and_stops_nothing(clip, tmp_path):
    (tmp_path / "bad.mp4").write_bytes(bytes(range(256)) * 9)
    words = [COMMAND, "analyze", "bad.mp4", clip, "--out", "out"]
    run = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 1
    assert (run.stderr.count("bad.mp4"), "1 source was left out" in run.stderr, "clip.ts" in run.stdout) == (
        1,
        True,
        True,
    )
    partial = footfall.load(tmp_path / "out")
    assert partial.notes[0].startswith("bad.mp4 is left out")
    with pytest.raises(footfall.IncompleteError) as caught:
        footfall.analyze(tmp_path / "bad.mp4", clip)
    assert_frame_equal(caught.value.result.activities, partial.activities)

    as_video(tmp_path / "bad.mp4", DEMO_ACTORS[:1])
    subprocess.run(words, cwd=tmp_path, check=True, capture_output=True)
    assert len(footfall.load(tmp_path / "out").activities) == len(partial.activities) + 1


@pytest.mark.parametrize("room", [300, 8000, 30_000])
def test_with_no_room_the_error_is_clear_and_the_earlier_result_whole(clip, tmp_path, room):
    footfall.analyze(as_tracks(DEMO_ACTORS), out=tmp_path / "out")
    footfall.analyze(clip)  # so that nothing is left to compile
    before = contents(tmp_path / "out")
    run = subprocess.run(
        [COMMAND, "analyze", clip, "--out", tmp_path / "out", "--overwrite"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
    )
    assert (run.returncode, "Check the free space" in run.stderr, "Traceback" in run.stderr) == (1, True, False)
    shutil.rmtree(tmp_path / "out" / UNFINISHED, ignore_errors=True)  # the stretches that were finished
    assert contents(tmp_path / "out") == before


@pytest.mark.parametrize(
    ("victim", "allocation"),
    [
        ("footfall.pipeline.run.tabulate", "numpy.empty(1 << 50)"),
        ("footfall.pipeline.run.tabulate", "cv2.resize(numpy.zeros((2, 2)), (1 << 24, 1 << 24))"),
        ("av.open", "bytearray(1 << 50)"),
    ],
)
def test_running_out_of_memory_is_one_message(clip, tmp_path, victim, allocation):
    code = f"import av, cv2, numpy, footfall.api.analyze, footfall.cli.main; {victim} = lambda *a, **k: {allocation}"
    words = [sys.executable, "-c", f"{code}; footfall.cli.main.main()", "analyze", clip, "--out", tmp_path / "out"]
    run = subprocess.run(words, capture_output=True, text=True)
    assert (run.returncode, "ran out of memory" in run.stderr, "Traceback" in run.stderr) == (1, True, False)


def test_workers_end_with_a_killed_parent_where_its_id_never_changes(tmp_path):
    """As on Windows. A worker holds standard output open for as long as it lives."""
    (tmp_path / "sitecustomize.py").write_text("import os; parent = os.getppid(); os.getppid = lambda: parent")
    code = """if True:
        import os, time
        from footfall.batch.runner import local_pool
        with local_pool(1) as pool:
            print(pool.submit(time.sleep, 1).result(), flush=True)
            pool.submit(time.sleep, 40)
            os._exit(0)
    """
    paths = os.pathsep.join([str(tmp_path), *sys.path])
    words, settings = [sys.executable, "-c", code], os.environ | {"PYTHONPATH": paths}
    assert subprocess.run(words, env=settings, capture_output=True, timeout=30).stdout == b"None\n"


def test_annotated_video_never_replaces_a_users_own_folder(clip, tmp_path):
    tracks, out = as_tracks(DEMO_ACTORS[:1]), tmp_path / "out"
    (out / "videos").mkdir(parents=True)
    with pytest.raises(footfall.FootfallError, match="videos, which footfall did not make"):
        footfall.analyze(tracks, out=out, video=True, overwrite=True)
    footfall.analyze(tracks, out=out, clips=True)
    footfall.analyze(tracks, out=out)
    assert len(list((out / "clips").iterdir())) == 1
    footfall.analyze(tracks, out=out, scene=SCENE, overwrite=True)
    assert ((out / "clips").exists(), (out / "videos").exists()) == (False, True)


def test_a_cluster_that_loses_a_worker_gives_the_local_result(disk, undisturbed, tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address, loopback = (
        f"tcp://127.0.0.1:{port}",
        ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"],
    )
    worker = [
        DASK,
        "worker",
        address,
        *loopback,
        "--nthreads",
        "1",
        "--no-nanny",
        "--local-directory",
        tmp_path / "dask",
    ]
    words = [COMMAND, "analyze", disk.name, "--out", out := tmp_path / "out", "--scheduler", address]
    with (
        running(DASK, "scheduler", *loopback, "--port", str(port)),
        running(*worker) as doomed,
        running(*worker),
        running(*words, cwd=disk.parent) as run,
    ):
        wait_for(lambda: finished_stretches(out) or run.poll() is not None)
        doomed.kill()
        assert run.wait(240) == 0
    assert contents(out) == undisturbed
