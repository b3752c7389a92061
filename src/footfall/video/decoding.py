"""Decode no more of a stream than analysis will look at, and keep its clock all the same."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import Any

import av

from footfall.threads import cores
from footfall.video.clock import HOLE_S, Clock, Thinner, tick_of
from footfall.video.packets import Group, stamps_of
from footfall.video.sentry import LEAST_PIXELS, Sentry
from footfall.video.shaping import ANALYSIS_RATE, IDLE_RATE

THINNED_CODECS = ("h264", "mpeg1video", "mpeg2video")

Timed = tuple[float, av.VideoFrame]


@dataclass(frozen=True)
class Needs:
    rate: float = ANALYSIS_RATE
    skip_idle: bool = False
    offset: float = 0.0  # of the file in its recording, by whose time frames are picked


class Decoding:
    def __init__(self, stream: av.VideoStream, clock: Clock, needs: Needs, stamped: bool) -> None:
        """`stamped` is whether packets can be trusted to carry their frames' times."""
        self._stream, self._clock, self._needs, self._stamped = stream, clock, needs, stamped
        self._large = stream.width * stream.height >= LEAST_PIXELS
        self._sentry: Sentry | None = None
        self._due: deque[float] = deque()  # the timestamps still to come, whether or not their frames will
        self._stamp = -math.inf
        self._latest: av.VideoFrame | None = None

    def pictures(self, groups: Iterable[Group]) -> Iterator[Timed]:
        with ThreadPoolExecutor(cores()) as pool:
            self._sentry = Sentry(self._stream, pool) if self._needs.skip_idle and self._large else None
            yield from self._pictures(iter(groups))

    def _pictures(self, groups: Iterator[Group]) -> Iterator[Timed]:
        following = deque(islice(groups, 2 if self._sentry else 1))
        while following:
            following.extend(islice(groups, 1))
            group = following.popleft()
            regular = self._stamped and all(packet.pts is not None for packet in group)
            stamps = [stamp for stamp in stamps_of(group) if stamp is not None] if regular else []
            self._due.extend(stamps)
            unwanted, sentry = self._unwanted(group) if regular else set(), self._sentry if regular else None
            if sentry:
                sentry.new_group()
            for place, packet in enumerate(group):
                if sentry and sentry.calm and (key := sentry.next_key_frame(group[place:], following)):
                    yield from self._idle(key, stamps_of(group[place:])[0] or stamps[0], stamps[-1])
                    break
                # A frame that nothing refers to, and that would not be looked at, need not be made.
                spare = packet.pts in unwanted
                self._stream.codec_context.skip_frame = "NONREF" if spare else "DEFAULT"
                yield from self._decoded(packet)
        yield from self._drained()
        self._catch_up(self._stamp + HOLE_S)

    def _unwanted(self, group: Group) -> set[int]:
        if self._clock.origin is None or self._stream.codec_context.name not in THINNED_CODECS:
            return set()
        lead, tick_s = self._needs.offset - self._clock.origin, float(group[0].time_base or 0)
        # Where decoding is most of the work, take those that are stored first: the others refer to them anyway.
        order = [packet.pts or 0 for packet in group]
        wanted = {
            tick_of(pts * tick_s + lead, self._needs.rate): pts
            for pts in reversed(order if self._large else sorted(order))
        }
        return {*order} - {*wanted.values()}

    def _decoded(self, packet: "av.Packet[Any]") -> Iterator[Timed]:
        try:
            pictures = self._stream.decode(packet)
        except av.FFmpegError:
            return  # the clock reports the hole that damaged packets leave
        for picture in pictures:
            if (stamp := picture.time) is not None:
                self._catch_up(stamp)
                self._stamp = stamp
            time, self._latest = self._clock.tick(stamp), picture
            if self._sentry:
                self._sentry.see(time, picture)
            yield time, picture

    def _catch_up(self, stamp: float) -> None:
        """Count the frames before this one that were left out on purpose."""
        damaged = stamp - self._stamp > HOLE_S
        while self._due and (
            self._due[0] <= stamp + 1e-6 or stamp < self._stamp <= self._due[0] < self._stamp + HOLE_S
        ):
            if self._stamp < (due := self._due.popleft()) < stamp - 1e-6 and not damaged:
                self._clock.tick(due)

    def _drained(self) -> Iterator[Timed]:
        (end := av.Packet()).time_base = self._stream.time_base  # type: ignore[assignment]
        yield from self._decoded(end)
        self._stream.codec_context.flush_buffers()

    def _idle(self, key: av.VideoFrame, since: float, until: float) -> Iterator[Timed]:
        """The last picture stands in for those that are left out."""
        sentry, self._sentry = self._sentry, None  # it has seen further already
        yield from self._drained()
        self._catch_up(max(since - 1e-3, self._stamp))
        self._sentry, thinner = sentry, Thinner(IDLE_RATE)
        while self._due and self._due[0] <= until:
            if (stamp := self._due.popleft()) > self._stamp:
                self._stamp, time = stamp, self._clock.tick(stamp)
                if thinner.keeps(time):
                    yield time, self._latest or key
        self._latest = key
