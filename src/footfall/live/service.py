"""Start the threads of a live run, keep up its database, and stop them in order."""

import gc
import math
import signal
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from threading import Event, Thread, current_thread, main_thread

import cv2

from footfall.live.activity_log import close_unfinished
from footfall.live.board import NumberBoard
from footfall.live.camera_run import warm_up
from footfall.live.camera_worker import CameraWorker
from footfall.live.monitor import HealthMonitor, start_server
from footfall.live.plan import CameraPlan, Note
from footfall.live.publisher import Publisher
from footfall.live.sinks import Sink
from footfall.pipeline.config import ProjectConfig
from footfall.storage.database import Database
from footfall.threads import cores, serial_algebra
from footfall.types import DAY_S

POLL_S, UPKEEP_S = 0.2, 30.0
LAST_DELIVERY_S, HANG_UP_S = 5.0, 0.5  # spent on the way out


def serve(
    plans: list[CameraPlan],
    board: NumberBoard,
    sinks: list[Sink],
    database: Database,
    config: ProjectConfig,
    note: Note,
    stop: Event,
) -> None:
    """Run until `stop`, a signal, or the end of every camera. A thread's error is raised once the others stop."""
    halt, errors, began = Event(), list[BaseException](), time.time()

    def start(name: str, work: Callable[[], None]) -> Thread:
        def guarded() -> None:
            try:
                work()
            except BaseException as error:
                errors.append(error)
                halt.set()

        (thread := Thread(target=guarded, name=f"footfall-{name}", daemon=True)).start()
        return thread

    def update_database() -> None:
        database.clear_outbox()
        for plan, worker in zip(plans, workers, strict=True):
            if worker.decoder.camera is None:
                database.record_unseen(worker.name, plan.timezone.key, began, time.time())

    publishers = [Publisher(sink, database, note, lambda: board.readings) for sink in sinks]
    database.register_sinks({publisher.outbox.sink: publisher.sink.kind for publisher in publishers})
    close_unfinished(database)
    board.resume(database.firing_alerts([alert.settings.name for alert in board.alerts]))
    workers = [CameraWorker(plan, database, board, note, publishers, halt) for plan in plans]
    with ExitStack() as held:
        signals = _catch_signals(held)
        if len(plans) >= cores():  # the libraries' own threads would only get in each other's way
            held.callback(cv2.setNumThreads, cv2.getNumThreads())
            cv2.setNumThreads(1)
            held.enter_context(serial_algebra())
        address = start_server(HealthMonitor(workers, board, publishers), config.listen, held)
        note(f"Health is at {address}/health and metrics are at {address}/metrics.")
        note(f"The live numbers are at {address}/")
        # Packets queue up from the first moment, and are analysed once the kernels are ready.
        reading = [start("reader", worker.reader.run) for worker in workers]
        publishing, working = [start("publisher", publisher.run) for publisher in publishers], []
        try:
            warm_up(plans)
            working, last_upkeep = [start("camera", worker.run) for worker in workers], -math.inf
            while not (signals or stop.is_set() or halt.is_set()) and any(map(Thread.is_alive, working)):
                if due := time.monotonic() - last_upkeep > UPKEEP_S:
                    last_upkeep = time.monotonic()
                    update_database()
                    if config.keep_days:
                        database.delete_before(time.time() - config.keep_days * DAY_S)
                # Few objects are made, but their cycles hold whole pictures, so counting objects is no guide.
                gc.collect(2 if due else 1)
                halt.wait(POLL_S)
        finally:
            halt.set()
            for thread in working:
                thread.join()
            for publisher in publishers:
                publisher.finish()
            _join(publishing, LAST_DELIVERY_S)
            _join(reading, HANG_UP_S)
    if errors:
        raise errors[0]
    update_database()
    for publisher in publishers:
        if waiting := publisher.outbox.backlog:
            note(f"{publisher.sink.label}: {waiting} undelivered, and kept for the next run.")
        if refused := publisher.outbox.refused_count:
            note(f"{publisher.sink.label}: {refused} refused, and kept to be offered again in the next run.")


def _join(threads: Sequence[Thread], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    for thread in threads:
        thread.join(max(deadline - time.monotonic(), 0))


def _catch_signals(held: ExitStack) -> list[int]:
    """Return a list that gains each SIGINT and SIGTERM until `held` is closed.

    A handler cannot set an Event, as its own thread may be holding that one's lock.
    """
    received: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM) if current_thread() is main_thread() else ():
        earlier = signal.signal(number, lambda number, _: received.append(number))
        held.callback(signal.signal, number, earlier)
    return received
