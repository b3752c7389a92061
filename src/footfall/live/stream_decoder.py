"""Decode one camera's packets into frames on one timeline, across every connection and restart."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import av

from footfall.live.clock import LiveClock
from footfall.live.freeze import FreezeDetector
from footfall.live.load_shedder import LoadShedder
from footfall.live.plan import CameraPlan
from footfall.live.stream_reader import Connection, ReceivedPacket
from footfall.pipeline.actions import by_rate
from footfall.samples import TRACK_BREAK_S
from footfall.storage.database_rows import CameraRow
from footfall.types import Frame
from footfall.video.clock import MAX_FRAME_GAP_S, FrameSampler
from footfall.video.converter import FrameConverter

BREAK_S = TRACK_BREAK_S  # nobody is tracked across a longer gap, so the analysis starts afresh
KEY_FRAME_WAIT_S = 10.0  # how long to wait for a first key frame
MAX_DELAY_S = 14.0  # beyond a connection's own bursts: a stream that is later has lost that time


@dataclass(frozen=True)
class DecodedFrame:
    """One picture, and the span of the camera's time that it covers."""

    time: float
    end: float
    frame: Frame | None  # None where it is not for analysis
    for_actions: dict[float, Frame]  # by the rates that take it
    after_gap: bool  # whether the time before it is missing
    after_break: bool  # whether tracking starts afresh, perhaps at another size


class FrozenSpan(NamedTuple):
    """A span in which the camera repeated one picture."""

    since: float
    until: float


DecoderOutput = DecodedFrame | FrozenSpan


class StreamDecoder:
    """Decodes, times, samples and sheds one camera's frames."""

    def __init__(self, plan: CameraPlan, camera: CameraRow | None) -> None:
        self._plan, self.camera = plan, camera  # the camera is None until its first frame ever
        self.lag, self.shed = 0.0, 0  # the seconds that the last packet waited, and the frames dropped so far
        self._shedder, self._freeze, self._sampler = LoadShedder(), FreezeDetector(), FrameSampler(plan.factory.rate)
        self._action_samplers = {rate: FrameSampler(rate) for rate in by_rate(plan.action_models)}
        self._last: ReceivedPacket | None = None
        self._clock: LiveClock | None = None  # None until a connection's first picture
        self._converters: tuple[FrameConverter, FrameConverter] | None = None
        self._last_time = self._key_at = -math.inf
        self._began = self._began_at = self._decoded_at = self._lead = self._resume = 0.0
        self._has_key_frame = self._gap = False

    @property
    def recorded(self) -> bool:
        """Whether a file stands in for the camera."""
        return bool(self._last and self._last.connection.recording)

    @property
    def quiet_s(self) -> float:
        """How long the camera has been silent for, beyond what is usual."""
        if self._last is None or self.recorded:
            return 0.0
        return max(time.monotonic() - self._last.monotonic - self._last.connection.burst_s, 0.0)

    @property
    def undecoded_s(self) -> float:
        """How long packets have been coming for, without giving a picture."""
        return self._last.monotonic - self._decoded_at if self._last and not self.recorded else 0.0

    def decode(self, received: ReceivedPacket) -> Iterator[DecoderOutput]:
        """Yield the frames that a packet completes, unless it is dropped to keep up."""
        connection, packet = received.connection, received.packet
        if self._last is None or connection is not self._last.connection:
            self._clock, self._has_key_frame, self._began_at, self._lead = None, False, received.monotonic, 0.0
            self._decoded_at = received.monotonic
        self._last = received
        self._has_key_frame |= packet.is_keyframe or received.monotonic - self._began_at > KEY_FRAME_WAIT_S
        now = time.monotonic()
        # What comes faster than it happened is not late until its own time.
        self.lag = 0.0 if connection.recording else max(now - received.monotonic - self._lead, 0.0)
        if not self._shedder.decodes(now, self.lag, packet.is_keyframe):
            self.shed, self._decoded_at = self.shed + 1, received.monotonic
        elif self._has_key_frame or connection.recording:
            yield from self._frames(received)

    def finish(self) -> Iterator[DecoderOutput]:
        """Yield the frames that the decoder of a lost connection still holds."""
        if self._last and self._clock:
            end = av.Packet()
            end.time_base = self._last.packet.time_base
            yield from self._frames(self._last._replace(packet=end))
        self._clock, self.lag = None, 0.0

    def _frames(self, received: ReceivedPacket) -> Iterator[DecoderOutput]:
        connection = received.connection
        try:
            pictures = connection.decoder.decode(received.packet)
        except av.FFmpegError:
            return  # if many are damaged, the hole counts as missing
        for picture in pictures:
            self._decoded_at = received.monotonic
            clock = self._clock = self._clock or self._start(received, picture)
            assert self.camera
            arrived = None if connection.recording else received.unix - self.camera.epoch
            moment = clock.tick(picture.time if connection.stamped else received.monotonic, arrived)
            self._lead = max(moment - self._began - (received.monotonic - self._began_at), 0.0)
            if moment >= self._resume:
                yield self._convert(picture, moment, round(moment + clock.interval, 6), connection)

    def _start(self, received: ReceivedPacket, picture: av.VideoFrame) -> LiveClock:
        """Place a new connection on the camera's timeline, and return its clock."""
        connection, name, timezone = received.connection, self._plan.camera.name, self._plan.timezone.key
        size = FrameConverter(picture, pixel_aspect=connection.pixel_aspect).size
        camera = self.camera = self.camera or CameraRow(name, round(received.unix, 3), timezone, *size)
        camera.timezone, self._resume = timezone, 0.0
        if connection.recording and connection.recording == camera.recording:
            start, self._resume = camera.recording_start, camera.end - 1e-4
        else:
            # On a whole tenth, so that the same frames are picked as from a file.
            start = max(round(received.unix - camera.epoch, 1), math.ceil(camera.end * 10) / 10) + 0.0
            camera.recording, camera.recording_start = connection.recording, start
        self._began, self._began_at, self._gap = start, received.monotonic, True
        return LiveClock(start, connection.interval, MAX_DELAY_S + connection.burst_s)

    def _convert(self, picture: av.VideoFrame, moment: float, end: float, connection: Connection) -> DecoderOutput:
        after_break, factory = moment - self._last_time > BREAK_S, self._plan.factory
        if after_break or self._converters is None:
            small = FrameConverter(picture, factory.pixels, connection.pixel_aspect)
            self._converters = small, FrameConverter(picture, pixel_aspect=connection.pixel_aspect)
        for_detector, full_size = self._converters
        due = self._sampler.keeps(moment)
        analysed = due and self._shedder.analyses(moment)
        if due and not analysed:
            self.shed += 1
        key = bool(picture.key_frame) and moment - self._key_at >= 0.9
        self._key_at = moment if key else self._key_at
        frame = for_detector.frame(picture, moment) if analysed or key or after_break else None
        if frame and not connection.recording and self._freeze.frozen(frame, key):
            self._last_time = -math.inf
            return FrozenSpan(self._freeze.since, end)
        rates = [rate for rate, sampler in self._action_samplers.items() if sampler.keeps(moment)]
        for_actions = dict.fromkeys(rates, full_size.frame(picture, moment)) if rates else {}
        after_gap, self._gap, self._last_time = self._gap or moment - self._last_time > MAX_FRAME_GAP_S, False, moment
        return DecodedFrame(moment, end, frame if analysed else None, for_actions, after_gap, after_break)
