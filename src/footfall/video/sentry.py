"""Decide, without decoding it, that nothing moves in the rest of a group of frames."""

import math
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, Future
from itertools import takewhile
from typing import Any, NamedTuple

import av
import numpy as np

from footfall.types import Bools, Image
from footfall.video.packets import Group
from footfall.video.stirring import Traces, compare, persists, reduced, repeats_of, traces_in

LEAST_PIXELS = 900_000  # in a smaller picture, a distant person is too few blocks
BLIND_S = 1.05  # between two looks. Someone in view for less is a blip.
CALM_S = 1.0
APART_S, FRAMES = 0.14, 4  # of one look. An encoder carries stray vectors over from one frame to the next.
_ON_ITS_OWN = {"flags": "+output_corrupt", "flags2": "+showall"}
_FOR_TRACES = {"flags2": "+showall+export_mvs", "skip_loop_filter": "all"}


class _Check(NamedTuple):
    first: "av.Packet[Any]"  # of the frames in question
    key: Future[av.VideoFrame | None]  # that follows them
    looks: list[Future[bool]]


class Sentry:
    """It is shown the pictures that are decoded. Once they are `calm`, it can be asked what lies ahead."""

    def __init__(self, stream: av.VideoStream, pool: Executor) -> None:
        self._codec, self._extradata = stream.codec_context.name, stream.codec_context.extradata
        self._pool, self._decoders = pool, threading.local()
        self._ahead: _Check | None = None
        self._seen: list[Image] = []
        self._captions: Bools | None = None
        self._seen_at, self._unchanged, self._refused = -math.inf, False, False

    @property
    def calm(self) -> bool:
        return self._unchanged and not self._refused

    def see(self, time: float, picture: av.VideoFrame) -> None:
        if time >= self._seen_at + CALM_S:
            earlier, self._seen, self._seen_at = self._seen, reduced(picture), time
            self._unchanged = bool(earlier) and not self._differ(earlier, self._seen)
            self._refused &= self._unchanged  # what was ahead has come

    def new_group(self) -> None:
        self._refused = False

    def next_key_frame(self, rest: Group, following: Sequence[Group]) -> av.VideoFrame | None:
        """The picture that the first of the following groups begins with, if nothing stirs until then."""
        self._refused = True
        coming = list(takewhile(lambda group: group[0].is_keyframe, following))
        check = self._ahead if self._ahead and self._ahead.first is rest[0] else self._begin(rest, coming[:1])
        # While one group is being settled, a core is free for the next.
        self._ahead = self._begin(coming[0], coming[1:]) if check else None
        if not check:
            return None
        key = check.key.result()
        seen = reduced(key) if key and not key.is_corrupt else None
        if seen is None or self._differ(self._seen, seen) or any(look.result() for look in check.looks):
            for future in (*check.looks, *(self._ahead.looks if self._ahead else ())):
                future.cancel()
            self._ahead = None
            return None
        self._seen, self._refused = seen, False
        return key

    def _begin(self, rest: Group, following: Sequence[Group]) -> _Check | None:
        if not following or (looks := self._looks(rest, key := following[0][0])) is None:
            return None
        reach, submit = len(rest) / max(sum(1 for _ in _forward(rest)), 1), self._pool.submit
        return _Check(rest[0], submit(self._alone, key), [submit(self._stirs, look, reach) for look in looks])

    def _differ(self, one: list[Image], other: list[Image]) -> bool:
        differ, captions = compare(one, other)
        if captions.any() and not differ:
            self._captions = captions
        return differ

    def _looks(self, rest: Group, key: "av.Packet[Any]") -> list[Group] | None:
        """Evenly spread. Each starts at a frame that is predicted only from earlier ones."""
        if key.pts is None or not key.time_base or key.pts < (first := rest[0].pts or 0):
            return None
        count = math.ceil((key.pts - first) * key.time_base / BLIND_S) - 1
        if count > 0 and self._codec != "h264":
            return None  # FFmpeg gives the motion vectors of no other codec that cameras use
        forward, tick = list(_forward(rest)), float(key.time_base)
        times = [((packet.pts or 0) - first) * tick for packet in forward]
        due = (np.arange(min(count, len(rest))) + 1) * (key.pts - first) * tick / (count + 1)
        places = np.searchsorted(times, due[:, None] + APART_S * np.arange(-1, FRAMES - 1)).tolist()
        return [[forward[n] for n in dict.fromkeys(own) if n < len(forward)] for own in places]

    def _stirs(self, packets: Group, reach: float) -> bool:
        """When in doubt, yes."""
        seen: list[Traces] = []
        for tried, packet in enumerate(packets):
            if (picture := self._alone(packet)) is None or (
                traces := traces_in(picture, self._captions, reach)
            ) is None:
                # One frame in sixteen or so has a number that keeps it from being decoded on its own.
                if tried > len(seen):
                    return True
                continue
            if persists(traces, seen):
                return True
            unsettled = repeats_of(traces, seen).max(initial=0) == len(seen)
            seen.append(traces)
            if all(one.blank for one in seen) or (len(seen) >= FRAMES - 1 and not unsettled):
                return False
        return len(seen) < 2

    def _alone(self, packet: "av.Packet[Any]") -> av.VideoFrame | None:
        kind = "whole" if packet.is_keyframe else "traces"
        if (decoder := getattr(self._decoders, kind, None)) is None:
            setattr(self._decoders, kind, decoder := av.CodecContext.create(self._codec, "r"))
            assert isinstance(decoder, av.VideoCodecContext)
            decoder.extradata, decoder.thread_count = self._extradata, 1
            decoder.options = _ON_ITS_OWN | ({} if packet.is_keyframe else _FOR_TRACES)
        try:
            return next(iter(decoder.decode(packet) + decoder.decode()), None)
        except av.FFmpegError:
            return None
        finally:
            decoder.flush_buffers()


def _forward(packets: Group) -> Iterator["av.Packet[Any]"]:
    latest = -math.inf
    for packet in packets:
        if packet.pts is not None and packet.pts > latest:
            latest = packet.pts
            if not packet.is_keyframe:
                yield packet
