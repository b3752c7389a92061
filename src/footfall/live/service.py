"""Run the cameras and the couriers until told to stop."""

import gc
import math
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from threading import Event, Thread, current_thread, main_thread

import cv2

from footfall.live.activity_log import close_unfinished
from footfall.live.addresses import CameraAddress
from footfall.live.monitor import Monitor, serving
from footfall.live.plan import Note, Plan
from footfall.live.publisher import Publisher, Sink
from footfall.live.receiver import Receiver
from footfall.live.warm_up import rehearse
from footfall.live.watcher import Watcher
from footfall.storage.database import Database
from footfall.threads import cores, serial_algebra
from footfall.types import DAY_S

POLL_S, UPKEEP_S = 0.2, 30.0
LAST_DELIVERY_S, HANG_UP_S = 5.0, 0.5  # spent on the way out


@dataclass(frozen=True)
class LiveCamera:
    name: str
    address: CameraAddress
    plan: Plan


def serve(
    cameras: Sequence[LiveCamera],
    sinks: Sequence[Sink],
    database: Database,
    listen: str | None,
    keep_days: float | None,
    note: Note,
    stop: Event | None,
) -> None:
    """Raises the first error of any thread, once the others have stopped."""
    halt, errors = Event(), list[BaseException]()

    def start(name: str, work: Callable[[], None]) -> Thread:
        def guarded() -> None:
            try:
                work()
            except BaseException as error:
                errors.append(error)
                halt.set()

        (thread := Thread(target=guarded, name=f"footfall-{name}", daemon=True)).start()
        return thread

    def wake_couriers() -> None:
        for publisher in publishers:
            publisher.wake()

    def record_unseen() -> None:
        for camera, watcher in zip(cameras, watchers, strict=True):
            if watcher.feed.camera is None:
                database.record_unseen(camera.name, camera.plan.timezone.key, began, time.time())

    began = time.time()
    publishers = [Publisher(sink, database, note) for sink in sinks]
    database.enrol({publisher.key: publisher.sink.kind for publisher in publishers})
    close_unfinished(database)
    watchers = [
        Watcher(one.name, one.plan, Receiver(one.address, halt), database, note, wake_couriers) for one in cameras
    ]
    with (
        _signals() as signalled,
        _thread_for_each(len(cameras)),
        serving(Monitor(watchers, publishers), listen) as address,
    ):
        note(f"Health is at {address}/health and metrics are at {address}/metrics.")
        # Packets queue up from the first moment, and are analysed once the kernels are ready.
        receiving = [start("receiver", watcher.receiver.run) for watcher in watchers]
        delivering, watching = [start("courier", publisher.run) for publisher in publishers], []
        try:
            rehearse([camera.plan for camera in cameras])
            watching = [start("watcher", partial(watcher.run, halt)) for watcher in watchers]
            upkept = -math.inf
            while not (signalled or (stop and stop.is_set()) or halt.is_set()) and any(map(Thread.is_alive, watching)):
                if due := time.monotonic() - upkept > UPKEEP_S:
                    upkept = time.monotonic()
                    database.clear_outbox()
                    record_unseen()
                    if keep_days:
                        database.forget(time.time() - keep_days * DAY_S)
                # Few objects are made, but their cycles hold whole pictures, so counting objects is no guide.
                gc.collect(2 if due else 1)
                halt.wait(POLL_S)
        finally:
            halt.set()
            for thread in watching:
                thread.join()
            for publisher in publishers:
                publisher.finish()
            _join(delivering, LAST_DELIVERY_S)
            _join(receiving, HANG_UP_S)
    if errors:
        raise errors[0]
    record_unseen()
    database.clear_outbox()
    for publisher in publishers:
        if waiting := publisher.backlog:
            note(f"{publisher.sink.label}: {waiting} undelivered, and kept for the next run.")
        if refused := publisher.refused:
            note(f"{publisher.sink.label}: {refused} refused, and kept to be offered again in the next run.")


def _join(threads: Sequence[Thread], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    for thread in threads:
        thread.join(max(deadline - time.monotonic(), 0))


@contextmanager
def _thread_for_each(cameras: int) -> Iterator[None]:
    """With a camera for each core, the libraries' own threads only get in each other's way."""
    if cameras < cores():
        yield
        return
    earlier = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with serial_algebra():
            yield
    finally:
        cv2.setNumThreads(earlier)


@contextmanager
def _signals() -> Iterator[list[int]]:
    """Yields the signals so far. A handler cannot set an Event, as its own thread may be holding that one's lock."""
    received: list[int] = []
    numbers = (signal.SIGINT, signal.SIGTERM) if current_thread() is main_thread() else ()
    earlier = {number: signal.signal(number, lambda number, _: received.append(number)) for number in numbers}
    try:
        yield received
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
