"""From one camera's packets to frames on one timeline, across every connection and restart."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import av

from footfall.live.clock import LiveClock
from footfall.live.freeze import Stillness
from footfall.live.load_shed import Shedder
from footfall.live.plan import Plan
from footfall.live.receiver import Arrival, Connection
from footfall.samples import TRACK_BREAK_S
from footfall.storage.database_rows import CameraRow
from footfall.types import Frame
from footfall.video.clock import HOLE_S, FrameSampler
from footfall.video.shaper import FrameConverter

BREAK_S = TRACK_BREAK_S  # nobody is followed across a longer gap, so the analysis starts afresh
KEYLESS_S = 10.0  # how long to wait for a first key frame
ADRIFT_S = 14.0  # beyond a connection's own bursts


@dataclass(frozen=True)
class Shot:
    time: float
    end: float
    frame: Frame | None  # None where it is not for analysis
    for_actions: dict[float, Frame]  # by the rates that take it
    after_gap: bool
    fresh: bool  # the first after a break, which may have another shape


class Frozen(NamedTuple):
    since: float
    until: float


class Feed:
    def __init__(self, name: str, plan: Plan, camera: CameraRow | None) -> None:
        self._name, self._plan = name, plan
        self.camera = camera  # None until the first frame ever
        self.lag, self.shed = 0.0, 0
        self._shedder, self._stillness, self._thinner = Shedder(), Stillness(), FrameSampler(plan.factory.rate)
        self._action_thinners = {
            rate: FrameSampler(rate) for rate in (one.options.motion.rate for one in plan.action_models)
        }
        self._last: Arrival | None = None
        self._clock: LiveClock | None = None  # None until a connection's first picture
        self._shapers: tuple[FrameConverter, FrameConverter] | None = None
        self._shown = self._key_at = -math.inf
        self._began = self._began_at = self._decoded_at = self._lead = self._resume = 0.0
        self._keyed = self._gap = False

    @property
    def recorded(self) -> bool:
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

    def decode(self, arrival: Arrival) -> Iterator[Shot | Frozen]:
        connection, packet = arrival.connection, arrival.packet
        if self._last is None or connection is not self._last.connection:
            self._clock, self._keyed, self._began_at, self._lead = None, False, arrival.monotonic, 0.0
            self._decoded_at = arrival.monotonic
        self._last = arrival
        self._keyed |= packet.is_keyframe or arrival.monotonic - self._began_at > KEYLESS_S
        now = time.monotonic()
        # What comes faster than it happened is not late until its own time.
        self.lag = 0.0 if connection.recording else max(now - arrival.monotonic - self._lead, 0.0)
        if not self._shedder.decodes(now, self.lag, packet.is_keyframe):
            self.shed, self._decoded_at = self.shed + 1, arrival.monotonic
        elif self._keyed or connection.recording:
            yield from self._pictures(packet)

    def finish(self) -> Iterator[Shot | Frozen]:
        """What the decoder of a lost connection still holds."""
        if self._last and self._clock:
            end = av.Packet()
            end.time_base = self._last.packet.time_base
            yield from self._pictures(end)
        self._clock, self.lag = None, 0.0

    def _pictures(self, packet: "av.Packet[Any]") -> Iterator[Shot | Frozen]:
        arrival = self._last
        assert arrival
        connection = arrival.connection
        try:
            pictures = connection.decoder.decode(packet)
        except av.FFmpegError:
            return  # if many are damaged, the hole counts as missing
        for picture in pictures:
            self._decoded_at = arrival.monotonic
            clock = self._clock = self._clock or self._start(arrival, picture)
            assert self.camera
            arrived = None if connection.recording else arrival.unix - self.camera.epoch
            moment = clock.tick(picture.time if connection.stamped else arrival.monotonic, arrived)
            self._lead = max(moment - self._began - (arrival.monotonic - self._began_at), 0.0)
            if moment >= self._resume:
                yield self._shot(picture, moment, round(moment + clock.interval, 6), connection)

    def _start(self, arrival: Arrival, picture: av.VideoFrame) -> LiveClock:
        connection, timezone = arrival.connection, self._plan.timezone.key
        size = FrameConverter(picture, pixel_aspect=connection.pixel_aspect).size
        camera = self.camera = self.camera or CameraRow(self._name, round(arrival.unix, 3), timezone, *size)
        camera.timezone, self._resume = timezone, 0.0
        if connection.recording and connection.recording == camera.recording:
            start, self._resume = camera.recording_start, camera.end - 1e-4
        else:
            # On a whole tenth, so that the same frames are picked as from a file.
            start = max(round(arrival.unix - camera.epoch, 1), math.ceil(camera.end * 10) / 10) + 0.0
            camera.recording, camera.recording_start = connection.recording, start
        self._began, self._began_at, self._gap = start, arrival.monotonic, True
        return LiveClock(start, connection.interval, ADRIFT_S + connection.burst_s)

    def _shot(self, picture: av.VideoFrame, moment: float, end: float, connection: Connection) -> Shot | Frozen:
        fresh, factory = moment - self._shown > BREAK_S, self._plan.factory
        if fresh or self._shapers is None:
            aspect = connection.pixel_aspect
            self._shapers = (
                FrameConverter(picture, factory.pixels, aspect),
                FrameConverter(picture, pixel_aspect=aspect),
            )
        due = self._thinner.keeps(moment)
        analysed = due and self._shedder.analyses(moment)
        self.shed += due and not analysed
        key = bool(picture.key_frame) and moment - self._key_at >= 0.9
        self._key_at = moment if key else self._key_at
        frame = self._shapers[0].frame(picture, moment) if analysed or key or fresh else None
        if frame and not connection.recording and self._stillness.frozen(frame, key):
            self._shown = -math.inf
            return Frozen(self._stillness.since, end)
        rates = [rate for rate, thinner in self._action_thinners.items() if thinner.keeps(moment)]
        for_actions = dict.fromkeys(rates, self._shapers[1].frame(picture, moment)) if rates else {}
        after_gap, self._gap, self._shown = self._gap or moment - self._shown > HOLE_S, False, moment
        return Shot(moment, end, frame if analysed else None, for_actions, after_gap, fresh)
