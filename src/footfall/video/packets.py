"""A stream's packets in groups that can be decoded, or left out, as one."""

from collections.abc import Iterable, Iterator
from typing import Any

import av

MAX_PACKETS, MAX_BYTES = 1000, 64 << 20  # held at once; a longer group comes in pieces

Group = list["av.Packet[Any]"]


def groups_of(packets: Iterable["av.Packet[Any]"]) -> Iterator[Group]:
    """Each group begins with a key frame, where the stream has one to offer. An unreadable rest ends the stream."""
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
    """The timestamps of the frames that a group would give, in the order in which they are shown."""
    shown = [packet for packet in group if not packet.is_discard]
    if not (ticks := sorted(packet.pts for packet in shown if packet.pts is not None)) or len(ticks) < len(shown):
        ticks = [packet.dts for packet in shown]  # type: ignore[misc]
    tick_s = float(group[0].time_base or 0)
    return [None if tick is None else tick * tick_s for tick in ticks]
