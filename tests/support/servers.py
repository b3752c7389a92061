"""Real servers on loopback, and `footfall watch` as a process, for the tests and the trials of live cameras."""

import json
import os
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import time
from contextlib import AbstractContextManager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import cv2
import httpx
from prometheus_client.parser import text_string_to_metric_families

from footfall.video.synthetic.film import film

PROGRAMS = ("ffmpeg", "mediamtx", "mosquitto", "openssl")
PATIENCE_S = 240  # the first run compiles, perhaps on a busy machine
H264 = ("-c:v", "libx264", "-preset", "veryfast", "-pix_fmt", "yuv420p", "-bf", "0", "-an")


def missing_programs():
    return [name for name in PROGRAMS if not shutil.which(name)]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def until(condition, seconds=PATIENCE_S):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s in vain"
        time.sleep(0.05)
    return found


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-nostdin", "-y", "-v", "error", *map(str, arguments)], check=True)
    return arguments[-1]


def as_camera(video, path, *options):
    """The video as a camera would code it."""
    return ffmpeg("-i", video, *H264, "-force_key_frames", "expr:gte(t,n_forced)", *options, path)


def certificate(path, name, *options):
    """A new PEM file, which signs itself unless the options say otherwise, with its key beside it."""
    key = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", path.with_suffix(".key"))
    words = ("openssl", "req", "-x509", *key, "-subj", f"/CN={name}", "-out", path, *options)
    subprocess.run(words, check=True, capture_output=True)
    return path


class Process(AbstractContextManager):
    def __init__(self, *command, **options):
        quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self._command, self._options = list(map(str, command)), quiet | options
        self.start()

    def start(self):
        self.process = subprocess.Popen(self._command, **self._options)

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(PATIENCE_S)

    def __exit__(self, *_):
        self.stop(signal.SIGKILL)


class Server(Process):
    port: int

    def start(self):
        super().start()
        until(self._listens)

    def _listens(self):
        assert self.process.poll() is None, f"{self._command[0]} has ended"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class RtspServer(Server):
    def __init__(self, folder, password=None, certificate=None):
        """With a certificate it serves RTSPS and RTMPS too."""
        self.port, self.secure_ports = free_port(), {"rtsps": free_port(), "rtmps": free_port()}
        reader = {"user": "viewer", "pass": password} if password else {"user": "any"}
        users = [
            reader | {"permissions": [{"action": "read"}]},
            {"user": "any", "permissions": [{"action": "publish"}]},
        ]
        settings = {"rtspAddress": f"127.0.0.1:{self.port}", "rtspTransports": ["tcp"], "authInternalUsers": users}
        settings |= dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False) | {"readTimeout": "120s"}
        for scheme, port in self.secure_ports.items() if certificate else ():
            own = {"Encryption": "optional", "ServerCert": certificate, "ServerKey": certificate.with_suffix(".key")}
            settings |= {f"{scheme[:-1]}{key}": str(value) for key, value in own.items()}
            settings |= {f"{scheme}Address": f"127.0.0.1:{port}", "rtmp": True, "rtmpAddress": "127.0.0.1:0"}
        (config := folder / "mediamtx.yml").write_text(json.dumps(settings | {"paths": {"all_others": {}}}))
        super().__init__("mediamtx", config, cwd=folder)

    def url(self, path, password=None):
        return f"rtsp://{f'viewer:{password}@' if password else ''}127.0.0.1:{self.port}/{path}"

    def publish(self, video, *paths, loop=False):
        outputs = (
            word for path in paths for word in ("-c", "copy", "-rtsp_transport", "tcp", "-f", "rtsp", self.url(path))
        )
        return Process("ffmpeg", "-re", "-stream_loop", -1 if loop else 0, "-i", video, *outputs)


class Mosquitto(Server):
    """Its subscribers' sessions outlast a restart."""

    def __init__(self, folder, *settings):
        self.port = free_port()
        self.url = f"mqtt://127.0.0.1:{self.port}"
        lines = [f"listener {self.port} 127.0.0.1", "allow_anonymous true", "persistence true", "max_queued_messages 0"]
        lines += [*settings, f"persistence_location {folder}/"]
        if os.getuid() == 0:
            lines.append("user root")
        (config := folder / "mosquitto.conf").write_text("\n".join(lines) + "\n")
        super().__init__("mosquitto", "-c", config)


class Subscriber(AbstractContextManager):
    def __init__(self, broker, name="subscriber"):
        from paho.mqtt.client import CallbackAPIVersion, Client

        self.received, subscribed = [], []
        client = self._client = Client(CallbackAPIVersion.VERSION2, name, clean_session=False)
        client.on_connect = lambda *_: client.subscribe("#", 1)
        client.on_subscribe = lambda *_: subscribed.append(True)
        client.on_message = lambda _, __, message: self.received.append((message.topic, message.payload.decode()))
        client.reconnect_delay_set(1, 2)
        client.connect("127.0.0.1", broker.port)
        client.loop_start()
        until(lambda: subscribed)

    @property
    def messages(self):
        """Those that go through the outbox."""
        ends = ("/events", "/actions", "/status", "/alerts")
        return [json.loads(text) for topic, text in self.received if topic.endswith(ends)]

    def values(self, topic):
        """Those that a live number has had, in order."""
        return [json.loads(text)["value"] for own, text in self.received if own == topic and text]

    def __exit__(self, *_):
        self._client.disconnect()
        self._client.loop_stop()


class WebServer(AbstractContextManager):
    """Keeps what is posted to it. `get` is given the handler of each GET.

    `status` may be a function of the path and the message, which returns a status and headers.
    """

    def __init__(self, get=lambda handler: handler.send_error(404), certificate=None):
        self.port, self.messages, self.status, self._get = free_port(), [], 200, get
        self.url, self._certificate = f"{'https' if certificate else 'http'}://127.0.0.1:{self.port}", certificate
        self.start()

    def start(self):
        server = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                message, status = json.loads(self.rfile.read(int(self.headers["Content-Length"]))), server.status
                status, headers = status(self.path, message) if callable(status) else (status, {})
                if status == 200:
                    server.messages.append(message)
                self.send_response(status)
                for header in headers.items():
                    self.send_header(*header)
                self.end_headers()

            def do_GET(self):
                server._get(self)

            def handle(self):
                with suppress(ConnectionError, ssl.SSLEOFError):  # a client may only shake hands
                    super().handle()

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", self.port), Handler)
        if self._certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(self._certificate, self._certificate.with_suffix(".key"))
            self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
        Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    def __exit__(self, *_):
        self.stop()


class StagedCamera(WebServer):
    """An MJPEG camera on the empty stage, where an actor plays whenever asked. While it is not `up`, it hangs up."""

    RATE = 10

    def __init__(self):
        self.up, self._empty, self._script = True, self._jpegs([], 3), (0.0, [])
        super().__init__(self._stream)

    def play(self, actor):
        """Return the Unix time at which the actor's own time is 0, which is now."""
        jpegs = self._jpegs([actor], actor.waypoints[-1][0])
        self._script = time.time(), jpegs
        return self._script[0]

    def _jpegs(self, actors, seconds):
        smaller = (
            cv2.resize(picture, (384, 216), interpolation=cv2.INTER_AREA)
            for _, picture in film(actors, seconds, self.RATE)
        )
        return [cv2.imencode(".jpg", picture)[1].tobytes() for picture in smaller]

    def _stream(self, handler):
        handler.send_response(200 if self.up else 503)
        handler.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        handler.end_headers()
        while self.up:
            began, jpegs = self._script
            number = int((time.time() - began) * self.RATE)
            jpeg = jpegs[number] if number < len(jpegs) else self._empty[number % len(self._empty)]
            handler.wfile.write(
                b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n" % (len(jpeg), jpeg)
            )
            time.sleep((began - time.time()) % (1 / self.RATE))


class Watch(Process):
    """The command. Each of `messages` has the Unix time at which it was read added as "read_at"."""

    def __init__(self, *arguments):
        self.messages, self.notes = [], []
        command = (sys.executable, "-m", "footfall", "watch", *arguments, "--listen", "0")
        super().__init__(*command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def start(self):
        super().start()
        self._earlier_notes = len(self.notes)
        messages = (json.loads(line) | {"read_at": time.time()} for line in self.process.stdout)
        pipes = ((self.messages, messages), (self.notes, self.process.stderr))
        self._readers = [Thread(target=kept.extend, args=(lines,), daemon=True) for kept, lines in pipes]
        for reader in self._readers:
            reader.start()

    def wait(self):
        status = self.process.wait(PATIENCE_S)
        for reader in self._readers:
            reader.join()
        return status

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.wait()

    def until(self, condition):
        def met():
            running, found = self.process.poll() is None, condition()
            assert found or running, "".join(self.notes)
            return found

        return until(met)

    def of_type(self, kind):
        return [message for message in self.messages if message["type"] == kind]

    @property
    def url(self):
        note = self.until(lambda: [note for note in self.notes[self._earlier_notes :] if "/health" in note])[0]
        return note.split()[3].removesuffix("/health")

    def get(self, path):
        return httpx.get(self.url + path, timeout=PATIENCE_S, trust_env=False)

    def metric(self, name):
        families = text_string_to_metric_families(self.get("/metrics").text)
        return [sample.value for family in families for sample in family.samples if sample.name == name]
