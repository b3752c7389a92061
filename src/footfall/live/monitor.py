"""Health and Prometheus metrics, over HTTP."""

import json
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from threading import Thread
from typing import Any
from urllib.parse import urlsplit

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from footfall.errors import FootfallError
from footfall.live.publisher import Publisher
from footfall.live.watcher import Watcher

LOOPBACK, USUAL_PORT = "127.0.0.1", 9747
_OF_CAMERAS: dict[str, tuple[Any, str, Any]] = {
    "camera_up": (GaugeMetricFamily, "Whether live pictures are coming", lambda one: one.state == "online"),
    "lag_seconds": (GaugeMetricFamily, "How long the latest frame waited", lambda one: one.feed.lag),
    "frames_analysed": (CounterMetricFamily, "Frames analysed", lambda one: one.frames),
    "frames_shed": (CounterMetricFamily, "Frames dropped to keep up", lambda one: one.feed.shed),
    "seen_seconds": (CounterMetricFamily, "Footage received", lambda one: one.seconds_seen),
    "connections": (CounterMetricFamily, "Connections that gave video", lambda one: one.receiver.connections),
}
_OF_RECEIVERS: dict[str, tuple[Any, str, Any]] = {
    "outbox_messages": (GaugeMetricFamily, "Messages waiting", lambda one: one.backlog),
    "messages_delivered": (CounterMetricFamily, "Messages delivered", lambda one: one.delivered),
    "refused_messages": (GaugeMetricFamily, "Messages that were refused, and are kept", lambda one: one.refused),
}


class Monitor(Collector):
    def __init__(self, watchers: Sequence[Watcher], publishers: Sequence[Publisher]) -> None:
        self._watchers, self._couriers = watchers, publishers
        self._registry = CollectorRegistry()
        self._registry.register(self)
        ProcessCollector(registry=self._registry)

    def collect(self) -> Iterator[Metric]:
        cameras = {watcher.name: watcher for watcher in self._watchers}
        receivers = {publisher.sink.label: publisher for publisher in self._couriers}
        for label, subjects, metrics in (("camera", cameras, _OF_CAMERAS), ("receiver", receivers, _OF_RECEIVERS)):
            for name, (kind, meaning, measure) in metrics.items():
                family = kind(f"footfall_{name}", meaning, labels=[label])
                for key, subject in subjects.items():
                    family.add_metric([key], float(measure(subject)))
                yield family
        family = CounterMetricFamily("footfall_activities", "Activities published", labels=["camera", "activity"])
        for watcher in self._watchers:
            for activity, count in dict(watcher.activities).items():
                family.add_metric([watcher.name, activity], count)
        yield family

    def answer(self, path: str) -> tuple[int, str, bytes]:
        """A status, a type and a body."""
        if path == "/metrics":
            return 200, "text/plain; version=0.0.4; charset=utf-8", generate_latest(self._registry)
        if path not in ("/", "/health", "/healthz"):
            return 404, "text/plain", b"See /health and /metrics.\n"
        well = all(one.state in ("online", "ended") for one in self._watchers)
        well &= not any(one.cause for one in self._couriers)
        health = {
            "status": "ok" if well else "degraded",
            "cameras": {
                one.name: {"state": one.state, "cause": one.cause or None, "lag_s": round(one.feed.lag, 1)}
                for one in self._watchers
            },
            "receivers": {
                one.sink.label: {
                    "waiting": one.backlog,
                    "cause": one.cause or None,
                    "refused": one.refused,
                    "latest_refused": one.latest_refused(),
                }
                for one in self._couriers
            },
        }
        return 200 if well else 503, "application/json", json.dumps(health).encode()


@contextmanager
def serving(monitor: Monitor, listen: str | None) -> Iterator[str]:
    """Yields the address. Where none is given and the usual port is taken, any free one will do."""

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            status, kind, body = monitor.answer(self.path.partition("?")[0])
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: Any) -> None:
            pass

    host, port = (LOOPBACK, USUAL_PORT) if listen is None else parse_listen(listen)

    class Server(ThreadingTCPServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        allow_reuse_address = daemon_threads = True

        def handle_error(self, *_: Any) -> None:
            pass  # a client that hangs up is no news

    try:
        server = Server((host, port), Handler)
    except OSError as error:
        if listen is not None:
            raise FootfallError(
                "listen", f"{listen} cannot be used ({error.strerror})", "Choose another port"
            ) from None
        server = Server((host, 0), Handler)
    with server:
        Thread(target=server.serve_forever, args=(0.2,), name="footfall-monitor", daemon=True).start()
        try:
            yield f"http://{f'[{host}]' if ':' in host else host}:{server.server_address[1]}"
        finally:
            server.shutdown()


def parse_listen(listen: str) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//:{listen}" if listen.isdecimal() else f"//{listen}")
        if parts.port is not None:
            return parts.hostname or LOOPBACK, parts.port
    except ValueError:
        pass
    raise FootfallError("listen", "this is not a port, or a host and a port", f"Write it as {LOOPBACK}:{USUAL_PORT}")
