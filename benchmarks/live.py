"""The trials of `footfall watch`, against real servers on loopback. Needs ffmpeg, mediamtx and mosquitto on the PATH.

python benchmarks/live.py latency|occupancy|streams|kills|outage|full-disk|day|people [--length N]
"""

import argparse
import csv
import gc
import json
import random
import resource
import signal
import sqlite3
import sys
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from statistics import mean

from measure import SHARED

import footfall
from footfall.scene.files import scene_as_json
from footfall.storage.database import writing_database
from footfall.types import CROSSINGS
from footfall.video.synthetic.actors import BACK, RIGHT, Actor
from footfall.video.synthetic.stage import SCENE

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.live_runs import ScriptedRun, crowd
from support.servers import (
    H264,
    Mosquitto,
    RtspServer,
    StagedCamera,
    Subscriber,
    Watch,
    WebServer,
    as_camera,
    ffmpeg,
    until,
)

SHOP = SHARED / "data" / "video" / "caviar_shop"
CLIPS, ZONES = sorted(SHOP.glob("*.mp*")), SHOP / "zones.json"


def shop_reel(folder, size="640x360", rate=10):
    """The five clips end to end."""
    inputs = [word for clip in CLIPS for word in ("-i", clip)]
    graph = "".join(f"[{n}:v]setsar=1[v{n}];" for n in range(len(CLIPS))) + "".join(
        f"[v{n}]" for n in range(len(CLIPS))
    )
    graph += f"concat=n={len(CLIPS)},fps={rate},scale={size},setsar=1"
    return ffmpeg(*inputs, "-filter_complex", graph, *H264, "-g", 2 * rate, folder / "reel.mp4")


@contextmanager
def watching_reel(folder, *options):
    with (
        RtspServer(folder) as server,
        server.publish(shop_reel(folder), "cam", loop=True),
        Watch(server.url("cam"), "--scene", ZONES, "--out", folder / "out", *options) as watch,
    ):
        yield watch


def stored_ids(out):
    return footfall.load(out).activities["id"].to_list()


def published_ids(messages):
    """Those that stand: announced, and not withdrawn."""
    latest = {one["id"]: one["type"] for one in sorted(messages, key=lambda one: one.get("revision", 0)) if "id" in one}
    return {key for key, kind in latest.items() if kind != "withdraw"}


def latency(folder, clips):
    """Each shop clip is streamed once to a watch that is waiting for it. The length is the number of clips."""
    with (SHOP / "events.csv").open() as file:
        required = sum(row["required"] == "yes" and row["activity"] in CROSSINGS for row in csv.DictReader(file))
    delays, same = [], True
    with RtspServer(folder) as server:
        for clip in CLIPS[:clips]:
            # A reader joins a moment after the stream begins, so the first frame is held for two seconds.
            video = as_camera(clip, folder / f"{clip.stem}.mp4", "-vf", "tpad=start_duration=2:start_mode=clone")
            with Watch(server.url(clip.stem), "--scene", ZONES, "--out", folder / clip.stem) as watch:
                watch.until(lambda: any("offline" in note for note in watch.notes))
                time.sleep(2)
                began = time.time()
                with server.publish(video, clip.stem) as publisher:
                    publisher.process.wait()
                time.sleep(12)
                watch.stop()
            live, filed = footfall.load(folder / clip.stem), footfall.analyze(clip, scene=ZONES).activities
            shift = live.footage[0].clock.timestamp() - began - 2
            same &= sorted(live.activities["activity"]) == sorted(filed["activity"])
            print(f"{clip.stem}\n  file: {[(name, round(at, 1)) for name, at in filed['activity', 'time'].rows()]}")
            print(
                f"  live: {[(name, round(at + shift, 1)) for name, at in live.activities['activity', 'time'].rows()]}"
            )
            for name in CROSSINGS:
                published = sorted(one["read_at"] for one in watch.of_type("new") if one["activity"] == name)
                delays += [
                    at - (began + 2 + due)
                    for at, due in zip(published, filed.filter(activity=name)["time"], strict=False)
                ]
            print(f"  withdrawn: {len(watch.of_type('withdraw'))}")
    print(f"Same activities: {same}. {len(delays)} entries and exits ({required} are required of all five clips),")
    print(f"published {min(delays):.1f} to {max(delays):.1f} s after the crossing, {mean(delays):.1f} on average.")
    return same and max(delays) <= 10


def occupancy(folder, people):
    """So many go in one by one, the watch is killed, and they come out. Each crossing is timed to the subscriber."""
    (zones := folder / "zones.json").write_text(json.dumps(scene_as_json(SCENE)))
    going_in = Actor.at(0, RIGHT, 250).walk(520, 228).walk(520, BACK)
    going_out = Actor.at(0, 440, BACK).walk(440, 240).walk(RIGHT, 280)
    with (
        Mosquitto(folder) as broker,
        Subscriber(broker) as subscriber,
        StagedCamera() as camera,
        Watch(f"door={camera.url}", "--scene", zones, "--out", folder / "out", "--mqtt", broker.url) as watch,
    ):

        def reaches(value, topic="footfall/sites/door/occupancy"):
            watch.until(lambda: subscriber.values(topic)[-1:] == [value])
            return time.time()

        delays = []
        for actor, levels in ((going_in, range(1, people + 1)), (going_out, range(people - 1, -1, -1))):
            reaches(0, "footfall/cameras/door/people_in_view")
            for level in levels:
                began = camera.play(actor)
                delays.append(reaches(level) - began - actor.truth[0][1])
                time.sleep(max(began + actor.waypoints[-1][0] + 1 - time.time(), 0))
            watch.stop(signal.SIGKILL)
            subscriber.received.clear()
            watch.start()
            reaches(levels[-1])
    print(f"{len(delays)} crossings: occupancy was right {min(delays):.1f} to {max(delays):.1f} s after each,")
    print("and again after each of two kills.")
    return max(delays) <= 5


def streams(folder, seconds, counts=(16, 24, 32, 40, 48, 56, 64)):
    """More and more 640x360 streams at 10 frames/s, until frames are shed. The server shares the cores."""
    reel, most = shop_reel(folder), 0
    with RtspServer(folder) as server, ExitStack() as publishers:
        for number in range(4):  # at four points of the reel, so that the cameras are not busy all at once
            publishers.enter_context(server.publish(reel, f"cam{number}", loop=True))
            time.sleep(5)
        for count in counts:
            cameras = [f"c{n}={server.url(f'cam{n % 4}')}" for n in range(count)]
            with Watch(*cameras, "--scene", ZONES, "--out", folder / f"out{count}") as watch:
                watch.until(lambda: all(watch.metric("footfall_camera_up")))
                names, lags = ("footfall_frames_analysed_total", "process_cpu_seconds_total"), []
                began, before = time.monotonic(), [sum(watch.metric(name)) for name in names]
                while time.monotonic() - began < seconds:
                    time.sleep(1)
                    lags.append(max(watch.metric("footfall_lag_seconds")))
                frames, cpu = (sum(watch.metric(name)) - was for name, was in zip(names, before, strict=True))
                took, shed = time.monotonic() - began, sum(watch.metric("footfall_frames_shed_total"))
                memory = watch.metric("process_resident_memory_bytes")[0] / 2**20
                watch.stop()
            print(
                f"{count} streams: {frames / took / count:.1f} frames/s each, {shed:.0f} shed, lag at most "
                f"{max(lags):.1f} s and {lags[-1]:.1f} s at the end, {cpu / took:.2f} cores, {memory:.0f} MB"
            )
            if shed:
                break
            most = count
    print(f"The most with no frame shed: {most}")
    return most >= 16


def kills(folder, times):
    """kill -9 at random moments. All that was stored or published must be there at the end, once."""
    out, stored, chance = folder / "out", set(), random.Random(0)
    with WebServer() as hook, watching_reel(folder, "--webhook", hook.url) as watch:
        watch.until(lambda: watch.messages)
        for _ in range(times):
            time.sleep(chance.uniform(1, 25))
            watch.stop(signal.SIGKILL)
            stored |= set(stored_ids(out))
            watch.start()
        watch.until(lambda: all(watch.metric("footfall_camera_up")))
        watch.stop()
    result, withdrawn = footfall.load(out), {one["id"] for one in watch.of_type("withdraw")}
    ids = set(result.activities["id"])
    lost, wrong = (
        stored - ids - withdrawn,
        (ids ^ published_ids(watch.messages)) | (ids ^ published_ids(hook.messages)),
    )
    doubled = len(result.activities) - result.activities.n_unique(["activity", "time"])
    print(f"{times} kills, {len(ids)} activities: {len(lost)} lost, {doubled} doubled, {len(wrong)} not as published.")
    print(f"{len(withdrawn)} were withdrawn, and {len(result.footage[0].missing)} gaps recorded.")
    return bool(ids) and not (lost or doubled or wrong)


def outage(folder, seconds):
    """The broker and the webhook are both stopped for so many seconds."""
    with (
        Mosquitto(folder) as broker,
        WebServer() as hook,
        Subscriber(broker) as subscriber,
        watching_reel(folder, "--mqtt", broker.url, "--webhook", hook.url) as watch,
    ):
        watch.until(lambda: hook.messages and subscriber.messages)
        broker.stop(), hook.stop()
        time.sleep(seconds)
        waiting = max(watch.metric("footfall_outbox_messages"))
        broker.start(), hook.start()
        back = time.monotonic()
        watch.until(lambda: not any(watch.metric("footfall_outbox_messages")))
        took = time.monotonic() - back
        watch.stop()
        time.sleep(3)
    sent, by_mqtt, by_hook = ({m["message_id"] for m in one.messages} for one in (watch, subscriber, hook))
    print(f"{waiting:.0f} messages waited out {seconds} s, and were delivered {took:.1f} s after it.")
    print(f"Of {len(sent)} in all, MQTT lacks {len(sent - by_mqtt)} and the webhook {len(sent - by_hook)}.")
    return waiting > 0 and sent == by_mqtt == by_hook


def full_disk(folder, activities):
    """After so many activities, the system lets none of the process's files grow."""
    out = folder / "out"
    with watching_reel(folder) as watch:
        watch.until(lambda: len(watch.of_type("new")) >= activities)
        size = (out / "footfall.sqlite-wal").stat().st_size
        resource.prlimit(watch.process.pid, resource.RLIMIT_FSIZE, (size, size))
        status = watch.wait()
    kept = published_ids(watch.messages) <= set(stored_ids(out))
    with closing(sqlite3.connect(out / "footfall.sqlite")) as database:
        (check,) = database.execute("PRAGMA integrity_check").fetchone()
    print(f"Exit status {status}. {watch.notes[-1]}All that was published is stored: {kept}. Integrity: {check}.")
    return status == 1 and kept and check == "ok" and "Traceback" not in "".join(watch.notes)


def day(folder, hours):
    """The shop clips at 192x144 and 5 frames/s, looped for so many hours and fed as fast as they go."""
    reel, memory = shop_reel(folder, "192x144", 5), {}
    video = ffmpeg("-stream_loop", -1, "-i", reel, "-t", hours * 3600 + 300, "-c", "copy", folder / "day.ts")
    began = time.monotonic()
    with Watch(video, "--scene", ZONES, "--out", folder / "out") as watch:
        for quarter in range(1, round(4 * hours) + 1):
            while watch.metric("footfall_seen_seconds_total")[0] < quarter * 900:
                time.sleep(0.2)
            memory[quarter / 4] = watch.metric("process_resident_memory_bytes")[0] / 2**20
        cpu = watch.metric("process_cpu_seconds_total")[0]
        until(lambda: watch.process.poll() is not None)
    print("MB by hour:", ", ".join(f"{hour:g}: {mb:.0f}" for hour, mb in memory.items() if hour % 1 == 0 or hours < 3))
    first = memory[min(1, hours)]
    growth = max(mb for hour, mb in memory.items() if hour >= min(1, hours)) - first
    print(
        f"{hours:g} h in {time.monotonic() - began:.0f} s ({cpu:.0f} s of CPU), {len(watch.of_type('end'))} activities."
    )
    print(f"Memory peaked {growth:.0f} MB above the {first:.0f} MB of the first hour.")
    return growth < 0.1 * first


def people(folder, count):
    """Scripted tracks, one passer-by a second, through everything that follows the tracker."""
    passers, memory = 0, []
    with writing_database(folder / "out") as database:
        run = ScriptedRun(database=database)
        for _ in range(10):
            run.play(crowd(count // 10, run.camera.end), step=30)
            passers += run.published("end", "activity").count("passing")
            run.messages.clear()
            gc.collect()
            memory.append(int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 2**20)
    print(f"{passers} of {count} counted. MB after each tenth: {', '.join(f'{mb:.0f}' for mb in memory)}")
    print(f"The database takes {(folder / 'out' / 'footfall.sqlite').stat().st_size / count:.0f} bytes a person.")
    return passers > 0.95 * count and max(memory) < 1.1 * memory[0]


TRIALS = {
    "latency": (latency, len(CLIPS)),
    "occupancy": (occupancy, 5),
    "streams": (streams, 90),
    "kills": (kills, 20),
    "outage": (outage, 60),
    "full-disk": (full_disk, 3),
    "day": (day, 24),
    "people": (people, 100_000),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trial", choices=TRIALS)
    parser.add_argument("--length", type=int, help="clips, seconds a step, kills, seconds, activities, hours, people")
    parser.add_argument("--streams", type=int, nargs="+", help="the numbers of streams to try")
    arguments = parser.parse_args()
    trial, length = TRIALS[arguments.trial]
    options = {"counts": arguments.streams} if trial is streams and arguments.streams else {}
    with tempfile.TemporaryDirectory() as scratch:
        met = trial(Path(scratch), arguments.length or length, **options)
    sys.exit(0 if met else "The requirement was not met.")
