"""Decode a stream's packets, skipping the frames that analysis will not use but keeping their times."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

import av

from footfall.video.clock import MAX_FRAME_GAP_S, Clock, tick_of

SKIPPING_CODECS = ("h264", "mpeg1video", "mpeg2video")
MAX_PACKETS, MAX_BYTES = 1000, 64 << 20  # held at once; a longer group comes in parts

Group = list["av.Packet[Any]"]  # packets that can be decoded, or left out, as one
Timed = tuple[float, av.VideoFrame]


def groups_of(packets: Iterable[av.Packet[Any]]) -> Iterator[Group]:
    """Yield the packets in groups that begin with a key frame, where there is one. An unreadable rest is left out."""
    group: Group = []
    size = 0
    try:
        for packet in packets:
            if group and (packet.is_keyframe or len(group) >= MAX_PACKETS or size > MAX_BYTES):
                yield group
                group, size = [], 0
            if packet.size:
                group.append(packet)
                size += packet.size
    except av.FFmpegError:
        pass
    if group:
        yield group


def stamps_of(group: Group) -> list[float | None]:
    """Return the timestamps in seconds of the frames that a group would give, in the order in which they are shown."""
    shown = [packet for packet in group if not packet.is_discard]
    if not (ticks := sorted(packet.pts for packet in shown if packet.pts is not None)) or len(ticks) < len(shown):
        ticks = [packet.dts for packet in shown]  # type: ignore[misc]
    tick_s = float(group[0].time_base or 0)
    return [None if tick is None else tick * tick_s for tick in ticks]


class Decoder:
    """Decodes a stream that will be sampled at `rate` frames a second, and ticks its clock for every frame.

    `offset` is the file's start in its recording, by whose seconds frames are sampled. `stamped` is whether packets can
    be trusted to carry their frames' times.
    """

    def __init__(self, stream: av.VideoStream, clock: Clock, rate: float, offset: float, stamped: bool) -> None:
        self._stream, self._clock, self._rate, self._offset, self._stamped = stream, clock, rate, offset, stamped
        self._due: deque[float] = deque()  # the timestamps still to come, whether or not their frames will
        self._stamp = -math.inf

    def pictures(self, groups: Iterable[Group]) -> Iterator[Timed]:
        """Yield each decoded picture with its time in the file's seconds."""
        for group in groups:
            unwanted: set[int] = set()
            if self._stamped and all(packet.pts is not None for packet in group):
                self._due.extend(stamp for stamp in stamps_of(group) if stamp is not None)
                unwanted = self._unwanted(group)
            for packet in group:
                # A frame that nothing refers to, and that would not be looked at, need not be made.
                self._stream.cctx.skip_frame = "NONREF" if packet.pts in unwanted else "DEFAULT"
                yield from self._decoded(packet)
        (end := av.Packet()).time_base = self._stream.time_base
        yield from self._decoded(end)  # an empty packet drains the decoder
        self._catch_up(self._stamp + MAX_FRAME_GAP_S)

    def _unwanted(self, group: Group) -> set[int]:
        """Return the presentation timestamps of the group's frames that sampling will drop."""
        if self._clock.origin is None or self._stream.cctx.name not in SKIPPING_CODECS:
            return set()
        lead, tick_s = self._offset - self._clock.origin, float(group[0].time_base or 0)
        # The first frame of each tick is the one that would be analysed if all were decoded.
        stamps = sorted((packet.pts or 0 for packet in group if not packet.is_discard), reverse=True)
        wanted = {tick_of(pts * tick_s + lead, self._rate): pts for pts in stamps}
        return {*stamps} - {*wanted.values()}

    def _decoded(self, packet: av.Packet[Any]) -> Iterator[Timed]:
        try:
            pictures = self._stream.decode(packet)
        except av.FFmpegError:
            return  # the clock reports the gap that damaged packets leave
        for picture in pictures:
            if (stamp := picture.time) is not None:
                self._catch_up(stamp)
                self._stamp = stamp
            yield self._clock.tick(stamp), picture

    def _catch_up(self, stamp: float) -> None:
        """Count the frames before this one that were left out on purpose."""
        damaged = stamp - self._stamp > MAX_FRAME_GAP_S
        while self._due and (
            self._due[0] <= stamp + 1e-6 or stamp < self._stamp <= self._due[0] < self._stamp + MAX_FRAME_GAP_S
        ):
            if self._stamp < (due := self._due.popleft()) < stamp - 1e-6 and not damaged:
                self._clock.tick(due)
