"""Keep a connection to one camera, and queue its packets as they come. Nothing is decoded here, so it never lags."""

import ssl
import time
import warnings
import zlib
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from http.client import HTTPException
from queue import Empty, SimpleQueue
from threading import Event
from typing import Any, NamedTuple
from urllib.error import HTTPError, URLError

import av

from footfall.live import hls, tls
from footfall.live.addresses import CameraAddress
from footfall.live.backoff import BackOff
from footfall.video.converter import MAX_PIXELS
from footfall.video.file import FILE_OPTIONS

SILENCE_S = 10.0  # with no packet, until the connection is given up
SEGMENT_S = 20.0  # HLS comes in bursts, up to this far apart
STABLE_S = 5.0  # a connection that lasted this long ends an outage
LOCKOUT_S = 15.0  # after a wrong password: cameras lock out whoever keeps trying
MAX_BYTES, PACKET_BYTES = 32 << 20, 4096  # queued, and what is counted for a packet beside its data
THREADED_PIXELS = 2_500_000  # more threads cost time in all, and hold frames back
UNSTAMPED = ("mpjpeg", "mjpeg", "jpeg_pipe", "h264", "hevc")  # FFmpeg makes up their timestamps
_NETWORK = {
    "protocol_whitelist": "rtsp,rtsps,rtp,rtmp,rtmps,http,https,httpproxy,tcp,udp,tls,crypto",
    "rtsp_flags": "prefer_tcp",
    "allowed_media_types": "video",
    "analyzeduration": "500000",
    "fpsprobesize": "0",
}
# FFmpeg would fetch a playlist's segments without our options on their server's certificate.
_NO_PLAYLISTS = {"format_whitelist": ",".join(sorted(av.formats_available - {"hls", "dash"}))}
# Which of the options apply is known only once the camera has answered.
warnings.filterwarnings("ignore", category=av.error.UnusedOptionWarning, module=__name__)

# One set of options goes to every kind of address, as a redirect may change the kind.
warnings.filterwarnings("ignore", category=av.error.UnusedOptionWarning, module=__name__)


@dataclass(frozen=True, eq=False)
class Connection:
    """What is known of the video of one connection."""

    decoder: av.VideoCodecContext
    interval: float  # seconds between frames, by the header
    pixel_aspect: float
    stamped: bool  # whether its timestamps are real
    burst_s: float  # how far apart its packets may usually come
    recording: str  # the fingerprint of a file, which is read once and whole; empty for a live stream


class ReceivedPacket(NamedTuple):
    """A packet, and when it came by each of this computer's clocks."""

    connection: Connection
    packet: av.Packet[Any]
    monotonic: float
    unix: float


class Disconnection(NamedTuple):
    """The end of a connection. Its cause is safe to show, and empty if nothing went wrong."""

    cause: str
    final: bool = False  # a recording has ended


class StreamReader:
    """Reads one camera into a queue of bounded size, and connects again whenever it is lost."""

    def __init__(self, address: CameraAddress, stop: Event) -> None:
        self._address, self._stop, self._hang_up = address, stop, Event()
        self._queue: SimpleQueue[ReceivedPacket | Disconnection] = SimpleQueue()
        self._bytes_in = self._bytes_out = 0  # each is written by one thread
        self._back_off = BackOff()
        self.connections = 0

    def get(self, timeout: float) -> ReceivedPacket | Disconnection | None:
        """Return the next item of the queue, or None if none comes in `timeout` seconds."""
        with suppress(Empty):
            item = self._queue.get(timeout=timeout)
            if isinstance(item, ReceivedPacket):
                self._bytes_out += item.packet.size + PACKET_BYTES
            return item
        return None

    def reconnect(self) -> None:
        """Have `run` hang up and connect again."""
        self._hang_up.set()

    def run(self) -> None:
        """Read until the stop event is set or a recording ends."""
        while not self._stop.is_set():
            refused = False
            try:
                ending = self._receive()
            except (av.FFmpegError, OSError, ValueError, HTTPException) as error:
                refused = isinstance(error, av.error.HTTPUnauthorizedError | av.error.HTTPForbiddenError)
                refused |= isinstance(error, HTTPError) and error.code in (401, 403)
                ending = Disconnection("it refused the user name or password" if refused else _cause(error))
            ending = ending._replace(final=ending.final or self._address.scheme == "file")
            self._queue.put(ending)
            if ending.final:
                return
            self._stop.wait(max(self._back_off.next_wait(), LOCKOUT_S if refused else 0))

    def _receive(self) -> Disconnection:
        address, connection = self._address, None
        burst_s = SEGMENT_S if ".m3u8" in address.target else 0
        silence = None if address.scheme == "file" else SILENCE_S + burst_s
        with _open(address, silence) as container:
            stream = container.streams.best("video")
            if not isinstance(stream, av.VideoStream) or stream.cctx is None:
                return Disconnection("it holds no video that can be decoded")
            self._hang_up.clear()
            opened = heard = time.monotonic()
            for packet in container.demux():
                now = time.monotonic()
                if self._stop.is_set() or self._hang_up.is_set():
                    return Disconnection("")
                if silence and now - heard >= silence:  # on a timeout, FFmpeg hands over what it had left
                    return Disconnection("it has stopped sending")
                if packet.stream_index != stream.index or not packet.size:
                    continue
                if connection is None:
                    connection = _connection(container, stream, packet, address)
                    self.connections += 1
                if now - opened > STABLE_S:
                    self._back_off.reset()
                self._put(ReceivedPacket(connection, packet, now, time.time()))
                heard = time.monotonic()
        ended = bool(connection and connection.recording)
        return Disconnection("" if ended else "the stream ended", ended)

    def _put(self, received: ReceivedPacket) -> None:
        self._bytes_in += received.packet.size + PACKET_BYTES
        self._queue.put(received)
        while self._bytes_in - self._bytes_out > MAX_BYTES and not self._stop.wait(0.05):
            pass


def _open(address: CameraAddress, timeout: float | None) -> av.container.InputContainer:
    opened, trust = partial(av.open, mode="r", timeout=timeout), address.trust
    if address.scheme in ("file", "device"):
        options = FILE_OPTIONS if address.scheme == "file" else {}
        return opened(address.target, format=address.format, container_options=options)
    pinned_name = trust.verify(address.target) if trust and address.scheme in tls.PORTS else None
    # A plain address may redirect to a secure one.
    options = _NETWORK | (trust.ffmpeg_options(pinned_name) if trust else tls.UNCHECKED_OPTIONS)
    if address.scheme != "https":
        return opened(address.target, container_options=options)
    if trust:
        with suppress(av.error.ArgumentError):  # which a playlist gives
            return opened(address.target, container_options=options | _NO_PLAYLISTS)
    else:
        with suppress(av.error.InvalidDataError):  # which a playlist gives if FFmpeg does not trust its segments
            return opened(address.target, container_options=options)
    context = trust.context(check_hostname=not pinned_name) if trust else tls.unchecked_context()
    fetcher = hls.HlsFetcher(address.target, context, SILENCE_S)
    try:
        return opened(fetcher.url, format="hls", container_options=options | hls.OPTIONS, io_open=fetcher)
    except av.FFmpegError as error:
        raise fetcher.failure or error from None


def _connection(
    container: av.container.InputContainer, stream: av.VideoStream, first: av.Packet[Any], address: CameraAddress
) -> Connection:
    decoder, form = stream.cctx, container.format.name
    decoder.options = {"max_pixels": str(MAX_PIXELS)}
    decoder.thread_type = "AUTO"
    decoder.thread_count = 0 if decoder.width * decoder.height > THREADED_PIXELS else 1
    whole = address.scheme == "file" or (
        address.scheme.startswith("http")
        and form not in UNSTAMPED
        and (bool(container.duration) if form == "hls" else (container.size or 0) > 0)
    )
    rate = float(stream.guessed_rate or stream.average_rate or 25)
    return Connection(
        decoder,
        interval=1 / (rate if 1 <= rate <= 240 else 25),
        pixel_aspect=float(stream.sample_aspect_ratio or 1),
        stamped=whole or form not in UNSTAMPED,
        burst_s=SEGMENT_S if form == "hls" else 1.0,
        recording=f"{container.size} {zlib.crc32(bytes(first)):x}" if whole else "",
    )


def _cause(error: Exception) -> str:
    """Return the cause of an error without its own text, which has the address in it."""
    if isinstance(error, URLError) and isinstance(error.reason, Exception):
        error = error.reason
    if isinstance(error, ssl.SSLCertVerificationError):
        # Its text names the host where that is what is wrong.
        why = "it is for another name" if "mismatch" in error.verify_message else error.verify_message
        return f"its certificate is not trusted ({why}). If it is the camera's own, name its file with --certificate"
    if isinstance(error, ssl.SSLError):
        return "no secure connection can be made with it"
    if isinstance(error, av.error.ExitError | TimeoutError):
        return "it does not answer"
    if isinstance(error, av.error.InvalidDataError):
        return "what it sent is not video, or broke off"
    return str(getattr(error, "strerror", None) or "it cannot be opened")
