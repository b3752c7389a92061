"""`watch` against real cameras, brokers and webhooks on loopback."""

import json
import logging
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing, contextmanager
from threading import Event, Thread

import cv2
import numpy as np
import pytest
from support.scripted_sources import as_video, assert_follows_script
from support.servers import (
    Mosquitto,
    RtspServer,
    Subscriber,
    Watch,
    WebServer,
    as_camera,
    ffmpeg,
    missing_programs,
    until,
)

import footfall
from footfall.live import freeze, stream_reader
from footfall.scene.files import scene_as_json
from footfall.video.synthetic.actors import BACK, DEMO_ACTORS, RIGHT, Actor
from footfall.video.synthetic.film import film
from footfall.video.synthetic.stage import SCENE

pytestmark = pytest.mark.skipif(bool(missing_programs()), reason=f"needs {missing_programs()} on the PATH")

SHOPPER = Actor.at(2, RIGHT, 250).walk(520, 228, 1.2).walk(520, BACK, 1.2)
SECRETS = ("s3cretPass", "t0kenInPath", "t0kenInQuery")


@pytest.fixture(scope="module")
def zones(tmp_path_factory):
    (path := tmp_path_factory.mktemp("zones") / "zones.json").write_text(json.dumps(scene_as_json(SCENE)))
    return path


@pytest.fixture(scope="module")
def shopper_video(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shopper")
    return as_camera(as_video(folder / "raw.mp4", [SHOPPER]), folder / "shopper.mp4")


@pytest.fixture(scope="module")
def day(tmp_path_factory):
    return as_video(tmp_path_factory.mktemp("day") / "day.mp4", DEMO_ACTORS, 50)


@contextmanager
def watching(*cameras, **options):
    """In this process. Yields the messages so far."""
    messages, stop = [], Event()
    options |= {"on_message": messages.append, "stop": stop, "listen": 0}
    (thread := Thread(target=footfall.watch, args=cameras, kwargs=options)).start()
    try:
        yield messages
    finally:
        stop.set()
        thread.join()


def states(messages):
    return [message["state"] for message in messages if message["type"] == "camera"]


def begin(handler, kind="video/mp2t", **headers):
    handler.send_response(200)
    for name, value in {"Content-Type": kind, **headers}.items():
        handler.send_header(name, value)
    handler.end_headers()


def test_a_camera_comes_back_at_another_size_and_its_password_goes_nowhere(shopper_video, zones, tmp_path):
    larger, out = as_camera(shopper_video, tmp_path / "larger.mp4", "-s", "640x480", "-aspect", "4:3"), tmp_path / "out"
    with RtspServer(tmp_path, SECRETS[0]) as server, WebServer() as hook:
        hook.status = 500
        camera, refused = f"{server.url(SECRETS[1], SECRETS[0])}?key={SECRETS[2]}", server.url("other", SECRETS[1])
        sinks = ("--webhook", f"{hook.url}/{SECRETS[1]}", "--mqtt", f"mqtt://me:{SECRETS[0]}@127.0.0.1:{hook.port}")
        with Watch(camera, refused, "--scene", zones, "--out", out, *sinks) as watch:
            watch.until(lambda: any("camera-1 is offline" in note for note in watch.notes))
            for entries, video in enumerate((shopper_video, larger), 1):
                with server.publish(video, SECRETS[1]) as publisher:
                    publisher.process.wait()
                watch.until(lambda entries=entries: len(watch.of_type("new")) == entries)
            health, metrics = watch.get("/health"), watch.get("/metrics")
            meanwhile = footfall.load(out).activities["id"]
            assert watch.stop() == 0
    result = footfall.load(out)
    assert result.activities["activity", "zone"].rows() == [("entering", "entrance")] * 2
    assert result.activities["id"].to_list() == meanwhile.to_list() == [one["id"] for one in watch.of_type("new")]
    assert result.footage[0].size == (384, 216)
    first, second = result.activities["time"]
    assert any(first < start < end < second for start, end in result.footage[0].missing)
    assert states(watch.messages)[:4] == ["online", "offline"] * 2
    assert health.status_code == 503
    assert health.json()["cameras"]["camera-2"]["cause"] == "it refused the user name or password"
    assert 'footfall_activities_total{activity="entering",camera="camera-1"} 2.0' in metrics.text
    footfall.analyze(out, scene=zones, out=out / "again")
    shown = [health.text, metrics.text, *watch.notes, *map(str, watch.messages), *map(str, out.rglob("*"))]
    shown += [file.read_bytes().decode("latin-1") for file in out.rglob("*") if file.is_file()]
    assert [secret for secret in SECRETS if secret in "".join(shown)] == []


def test_sixteen_cameras_in_one_process_and_a_report_meanwhile(shopper_video, zones, tmp_path):
    names, out = {f"cam{number}" for number in range(16)}, tmp_path / "out"
    with (
        RtspServer(tmp_path) as server,
        server.publish(shopper_video, "cam", loop=True),
        Watch(*(f"{name}={server.url('cam')}" for name in names), "--scene", zones, "--out", out) as watch,
    ):
        watch.until(lambda: {one["source"] for one in watch.of_type("new") if one["activity"] == "entering"} == names)
        footfall.report(out, out=tmp_path / "report.html")
        assert watch.stop() == 0
    assert set(footfall.load(out).activities.filter(activity="entering")["source"]) == names
    assert all(name in (tmp_path / "report.html").read_text("utf-8") for name in names)


def test_kills_lose_and_double_nothing(day, zones, tmp_path):
    """A file stands in for the camera, so that it takes seconds."""
    video, out = ffmpeg("-stream_loop", 5, "-i", day, "-c", "copy", tmp_path / "long.mp4"), tmp_path / "out"
    stored = set()
    with WebServer() as hook, Watch(video, "--scene", zones, "--out", out, "--webhook", hook.url) as watch:
        for seconds in (0.0, 0.13, 0.29):
            published = len(watch.of_type("new"))
            watch.until(
                lambda published=published: (
                    len(watch.of_type("new")) > published + 5 or "ended" in states(watch.messages)
                )
            )
            time.sleep(seconds)
            watch.stop(signal.SIGKILL)
            stored |= set(footfall.load(out).activities["id"])
            watch.start()
        assert watch.wait() == 0
    result, withdrawn = footfall.load(out), {message["id"] for message in watch.of_type("withdraw")}
    for messages in (watch.messages, hook.messages):
        ended = {message["id"] for message in messages if message["type"] == "end"}
        assert {message["id"] for message in messages if message["type"] == "new"} ^ ended <= withdrawn
        assert stored - withdrawn <= ended == set(result.activities["id"])
    assert result.activities.n_unique(["activity", "time"]) == len(result.activities) > 55
    assert result.totals().counts["entering"] <= 12
    assert (result.footage[0].end, result.footage[0].missing) == (pytest.approx(300), ())


def test_everything_arrives_after_an_outage(day, zones, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    stream, go_on = ffmpeg("-i", day, "-c", "copy", tmp_path / "day.ts").read_bytes(), Event()

    def camera(handler):
        go_on.wait()
        begin(handler, **{"Content-Length": len(stream)})
        handler.wfile.write(stream)

    with ExitStack() as held:
        broker, hook = held.enter_context(Mosquitto(tmp_path)), held.enter_context(WebServer())
        subscriber, web = held.enter_context(Subscriber(broker)), held.enter_context(WebServer(camera))
        sinks = {"mqtt": broker.url, "mqtt_prefix": "shop/1", "webhook": f"{hook.url}/{SECRETS[1]}"}
        # The second camera never answers, which keeps the watch going.
        cameras = (f"door={web.url}", f"dead={hook.url}")
        with watching(*cameras, scene=zones, out=tmp_path / "out", **sinks) as messages:
            until(lambda: ("shop/1/available", "online") in subscriber.received)
            broker.stop(), hook.stop(), go_on.set()
            until(lambda: len([one for one in messages if one["type"] == "end"]) == 12)
            assert not hook.messages
            broker.start(), hook.start()
            until(lambda: len(hook.messages) >= len(messages) <= len(subscriber.messages))
        until(lambda: subscriber.received[-1] == ("shop/1/available", "offline"))
    assert hook.messages == messages
    assert list({one["message_id"]: one for one in subscriber.messages}.values()) == messages
    others = {topic for topic, _ in subscriber.received if not topic.startswith(("homeassistant/", "shop/1/cameras/"))}
    assert others == {"shop/1/available", "shop/1/events", "shop/1/door/status"}
    assert "webhook 1: it cannot be reached" in caplog.text
    assert SECRETS[1] not in caplog.text
    assert_follows_script(footfall.load(tmp_path / "out"), DEMO_ACTORS)


def test_a_kill_leaves_the_last_will_and_a_restart_a_gap(shopper_video, tmp_path):
    with ExitStack() as held:
        broker, server = held.enter_context(Mosquitto(tmp_path)), held.enter_context(RtspServer(tmp_path))
        subscriber = held.enter_context(Subscriber(broker))
        held.enter_context(server.publish(shopper_video, "cam", loop=True))
        watch = held.enter_context(Watch(server.url("cam"), "--out", tmp_path / "out", "--mqtt", broker.url))
        watch.until(lambda: states(subscriber.messages))
        assert watch.get("/health").json()["status"] == "ok"
        second = subprocess.run(
            [sys.executable, "-m", "footfall", "watch", shopper_video, "--out", tmp_path / "out"], capture_output=True
        )
        assert b"another watch is writing to it" in second.stderr
        watch.stop(signal.SIGKILL)
        until(lambda: ("footfall/available", "offline") in subscriber.received)
        watch.start()
        watch.until(lambda: states(watch.messages)[-2:] == ["offline", "online"])
        assert watch.stop(signal.SIGINT) == 0
    (footage,) = footfall.load(tmp_path / "out").footage
    lost, back = watch.of_type("camera")[-3:-1]
    assert lost["cause"] == "watch was cut off"
    assert pytest.approx((lost["time"], back["time"]), abs=0.01) in footage.missing


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's files")
def test_a_full_disk_is_a_clear_error_and_leaves_the_results_whole(day, zones, tmp_path):
    video, out = ffmpeg("-stream_loop", 40, "-i", day, "-c", "copy", tmp_path / "long.mp4"), tmp_path / "out"
    with Watch(video, "--scene", zones, "--out", out) as watch:
        watch.until(lambda: watch.of_type("end"))
        size = (out / "footfall.sqlite-wal").stat().st_size
        resource.prlimit(watch.process.pid, resource.RLIMIT_FSIZE, (size, size))
        assert watch.wait() == 1
    assert "footfall.sqlite: it cannot be written" in watch.notes[-1]
    assert "Traceback" not in "".join(watch.notes)
    assert {message["id"] for message in watch.of_type("end")} <= set(footfall.load(out).activities["id"])
    with closing(sqlite3.connect(out / "footfall.sqlite")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_motion_jpeg_is_timed_by_its_arrival_and_may_freeze_or_fall_silent(tmp_path, monkeypatch):
    monkeypatch.setattr(freeze, "FROZEN_S", 2.0)
    monkeypatch.setattr(stream_reader, "SILENCE_S", 3.0)
    jpegs = [cv2.imencode(".jpg", picture[::2, ::2])[1].tobytes() for _, picture in film([], 30, 5)]
    mode = ["live"]

    def camera(handler):
        begin(handler, "multipart/x-mixed-replace; boundary=frame")
        for number in range(10**6):
            jpeg = jpegs[number % len(jpegs) if mode[0] == "live" else 0]
            if mode[0] != "silent":
                handler.wfile.write(
                    b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n" % (len(jpeg), jpeg)
                )
            time.sleep(0.2)

    with WebServer(camera) as web, watching(web.url, out=tmp_path) as messages:
        changed = []
        for awaited, then in (
            ("online", "frozen"),
            ("frozen", "live"),
            ("online", "silent"),
            ("offline", "live"),
            ("online", "live"),
        ):
            until(lambda awaited=awaited: states(messages)[-1:] == [awaited])
            time.sleep(1.2)
            mode[0] = then
            changed.append(time.time())
    (footage,) = footfall.load(tmp_path).footage
    gaps = np.add(footage.missing, footage.clock.timestamp())
    for began, ended in (changed[:2], changed[2:4]):
        assert ((gaps[:, 0] < began + 2.5) & (gaps[:, 1] > ended - 0.5)).any(), (gaps - began, ended - began)
    assert footage.seconds_seen > 2
