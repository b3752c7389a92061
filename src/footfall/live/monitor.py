"""The live page, its numbers, health and Prometheus metrics, over HTTP."""

import json
import socket
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler
from importlib.resources import files
from socketserver import ThreadingTCPServer
from threading import Thread
from typing import Any
from urllib.parse import urlsplit

from prometheus_client import PROCESS_COLLECTOR, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from footfall.errors import FootfallError
from footfall.live.board import NumberBoard
from footfall.live.camera_worker import CameraWorker
from footfall.live.numbers import KINDS, as_rows
from footfall.live.publisher import Publisher

LOOPBACK, DEFAULT_PORT = "127.0.0.1", 9747
_PAGE = {"/": ("index.html", "html"), "/live.css": ("live.css", "css"), "/live.js": ("live.js", "javascript")}
_HEADERS = {"Cache-Control": "no-store", "Content-Security-Policy": "default-src 'self'; img-src data:"}
# Each metric's kind, its help text, and how it is read from a camera's worker or a sink's publisher.
_OF_CAMERAS: dict[str, tuple[Any, str, Any]] = {
    "camera_up": (GaugeMetricFamily, "Whether live pictures are coming", lambda one: one.state == "online"),
    "lag_seconds": (GaugeMetricFamily, "How long the latest frame waited", lambda one: one.decoder.lag),
    "frames_analysed": (CounterMetricFamily, "Frames analysed", lambda one: one.frames),
    "frames_shed": (CounterMetricFamily, "Frames dropped to keep up", lambda one: one.decoder.shed),
    "seen_seconds": (CounterMetricFamily, "Footage received", lambda one: one.seconds_seen),
    "connections": (CounterMetricFamily, "Connections that gave video", lambda one: one.reader.connections),
}
_OF_SINKS: dict[str, tuple[Any, str, Any]] = {
    "outbox_messages": (GaugeMetricFamily, "Messages waiting", lambda one: one.outbox.backlog),
    "messages_delivered": (CounterMetricFamily, "Messages delivered", lambda one: one.delivered),
    "refused_messages": (GaugeMetricFamily, "Messages refused, and kept", lambda one: one.outbox.refused_count),
}


class HealthMonitor:
    """Reads the state of the cameras, the numbers and the sinks. What it serves calls a sink a receiver."""

    def __init__(self, workers: Sequence[CameraWorker], board: NumberBoard, publishers: Sequence[Publisher]) -> None:
        self._board = board
        self._cameras = {worker.name: worker for worker in workers}
        self._sinks = {publisher.sink.label: publisher for publisher in publishers}

    def collect(self) -> Iterator[Metric]:
        """Yield the metrics, as a Prometheus collector does."""
        for label, subjects, metrics in (("camera", self._cameras, _OF_CAMERAS), ("receiver", self._sinks, _OF_SINKS)):
            for name, (kind, meaning, measure) in metrics.items():
                family = kind(f"footfall_{name}", meaning, labels=[label])
                for key, subject in subjects.items():
                    family.add_metric([key], float(measure(subject)))
                yield family
        family = CounterMetricFamily("footfall_activities", "Activities published", labels=["camera", "activity"])
        for name, worker in self._cameras.items():
            for activity, count in dict(worker.activities).items():
                family.add_metric([name, activity], count)
        yield family
        yield from self._gauges()
        yield from PROCESS_COLLECTOR.collect()

    def _gauges(self) -> Iterator[Metric]:
        """Yield the live numbers. One that is not known has no sample, and so is never taken for zero."""
        families = {name: GaugeMetricFamily(f"footfall_{name}", kind.meaning) for name, kind in KINDS.items()}
        for key, reading in self._board.readings.items():
            if reading.value is not None:
                families[key.number].add_sample(families[key.number].name, key.labels, reading.value)
        yield from families.values()

    def answer(self, path: str) -> tuple[int, str, bytes]:
        """Return the status, the content type and the body of the answer to a GET."""
        if path == "/metrics":
            return 200, "text/plain; version=0.0.4; charset=utf-8", generate_latest(self)
        if path in _PAGE:
            name, kind = _PAGE[path]
            return 200, f"text/{kind}; charset=utf-8", (files("footfall.live") / "static" / name).read_bytes()
        cameras = {name: _camera_health(worker) for name, worker in self._cameras.items()}
        if path == "/numbers":
            numbers = {"numbers": as_rows(self._board.readings), "cameras": cameras}
            return 200, "application/json", json.dumps(numbers).encode()
        if path not in ("/health", "/healthz"):
            return 404, "text/plain", b"See /, /numbers, /health and /metrics.\n"
        well = all(worker.state in ("online", "ended") for worker in self._cameras.values())
        well &= not any(publisher.cause for publisher in self._sinks.values())
        health = {
            "status": "ok" if well else "degraded",
            "cameras": cameras,
            "receivers": {label: _sink_health(publisher) for label, publisher in self._sinks.items()},
        }
        return 200 if well else 503, "application/json", json.dumps(health).encode()


def _camera_health(worker: CameraWorker) -> dict[str, object]:
    return {"state": worker.state, "cause": worker.cause or None, "lag_s": round(worker.decoder.lag, 1)}


def _sink_health(publisher: Publisher) -> dict[str, object]:
    outbox = publisher.outbox
    refusals = {"refused": outbox.refused_count, "latest_refused": outbox.latest_refused()}
    return {"waiting": outbox.backlog, "cause": publisher.cause or None, **refusals}


def start_server(monitor: HealthMonitor, listen: str | None, held: ExitStack) -> str:
    """Serve the monitor until `held` is closed, and return its URL. Without `listen`, any free port may be used."""

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            status, kind, body = monitor.answer(self.path.partition("?")[0])
            self.send_response(status)
            for header in (_HEADERS | {"Content-Type": kind, "Content-Length": str(len(body))}).items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: Any) -> None:
            pass

    host, port = (LOOPBACK, DEFAULT_PORT) if listen is None else parse_listen(listen)

    class Server(ThreadingTCPServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        allow_reuse_address = daemon_threads = True

        def handle_error(self, *_: Any) -> None:
            pass  # a client that hangs up is no error

    try:
        server = Server((host, port), Handler)
    except OSError as error:
        if listen is not None:
            cause = f"{listen} cannot be used ({error.strerror})"
            raise FootfallError("listen", cause, "Choose another port") from None
        server = Server((host, 0), Handler)
    held.enter_context(server)
    Thread(target=server.serve_forever, args=(0.2,), name="footfall-monitor", daemon=True).start()
    held.callback(server.shutdown)
    return f"http://{f'[{host}]' if ':' in host else host}:{server.server_address[1]}"


def parse_listen(listen: str) -> tuple[str, int]:
    """Return the host and the port of PORT or HOST:PORT."""
    with suppress(ValueError):
        parts = urlsplit(f"//:{listen}" if listen.isdecimal() else f"//{listen}")
        if parts.port is not None:
            return parts.hostname or LOOPBACK, parts.port
    raise FootfallError("listen", "this is not a port, or a host and a port", f"Write it as {LOOPBACK}:{DEFAULT_PORT}")
