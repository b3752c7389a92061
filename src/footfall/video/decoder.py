"""Decode no more of a stream than analysis will look at, and keep its clock all the same."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import av

from footfall.video.clock import HOLE_S, Clock, tick_of
from footfall.video.packets import Group, stamps_of
from footfall.video.shaper import ANALYSIS_RATE

THINNED_CODECS = ("h264", "mpeg1video", "mpeg2video")

Timed = tuple[float, av.VideoFrame]


@dataclass(frozen=True)
class Needs:
    rate: float = ANALYSIS_RATE
    offset: float = 0.0  # of the file in its recording, by whose time frames are picked


class Decoding:
    def __init__(self, stream: av.VideoStream, clock: Clock, needs: Needs, stamped: bool) -> None:
        """`stamped` is whether packets can be trusted to carry their frames' times."""
        self._stream, self._clock, self._needs, self._stamped = stream, clock, needs, stamped
        self._due: deque[float] = deque()  # the timestamps still to come, whether or not their frames will
        self._stamp = -math.inf

    def pictures(self, groups: Iterable[Group]) -> Iterator[Timed]:
        for group in groups:
            unwanted: set[int] = set()
            if self._stamped and all(packet.pts is not None for packet in group):
                self._due.extend(stamp for stamp in stamps_of(group) if stamp is not None)
                unwanted = self._unwanted(group)
            for packet in group:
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
        # The first frame of each tick is the one that would be analysed if all were decoded.
        stamps = sorted((packet.pts or 0 for packet in group if not packet.is_discard), reverse=True)
        wanted = {tick_of(pts * tick_s + lead, self._needs.rate): pts for pts in stamps}
        return {*stamps} - {*wanted.values()}

    def _decoded(self, packet: "av.Packet[Any]") -> Iterator[Timed]:
        try:
            pictures = self._stream.decode(packet)
        except av.FFmpegError:
            return  # the clock reports the hole that damaged packets leave
        for picture in pictures:
            if (stamp := picture.time) is not None:
                self._catch_up(stamp)
                self._stamp = stamp
            yield self._clock.tick(stamp), picture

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
