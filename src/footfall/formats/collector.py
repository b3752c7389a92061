"""Gather another tracker's output frame by frame."""

from array import array
from collections.abc import Iterable
from datetime import datetime
from itertools import chain, islice
from typing import Any

import numpy as np
import polars as pl

from footfall.errors import FootfallError
from footfall.formats.hints import picture_size
from footfall.formats.places import BOX
from footfall.formats.raw import RawTable

_COLUMNS = ("frame", "time", "track_id", "class_id", "name", *BOX)
_NOTHING = (np.empty((0, 4)), None, None, None)


class Collector:
    """Takes `supervision.Detections` or Ultralytics results, one frame at a time, and stands in for a track file.

    Args:
        fps: The rate of the frames that are pushed. Without it, give each push its `time`.
        name: What results call this source.
        size: The picture's width and height, so that zones which were drawn at another size are rescaled.
    """

    def __init__(self, fps: float | None = None, *, name: str = "tracks", size: tuple[int, int] | None = None) -> None:
        self.fps, self.name, self.size = fps, name, size
        self._rows, self._names = array("d"), dict[str, int]()
        self._next_frame, self._timed = 0, set[bool]()
        self._last_empty: float | None = None

    def push(self, detections: Any, time: float | datetime | None = None, *, frame: int | None = None) -> None:
        """Add one frame, even if nobody is in it.

        Args:
            detections: With tracker ids. Ultralytics' list of one result will do, and so will None.
            time: Seconds, Unix time or a datetime, in place of a frame rate.
            frame: The frame's number from 0, where some frames are skipped. By default, the next.
        """
        if isinstance(detections, list | tuple) and len(detections) <= 1:
            detections = detections[0] if detections else None
        if detections is not None and not is_detections(detections):
            cause = f"it was given a {type(detections).__name__}, not one frame's detections"
            raise FootfallError("Collector.push", cause, "Pass supervision.Detections or an Ultralytics result")
        if self._timed - {time is not None}:
            raise FootfallError("Collector.push", "only some frames have a time", "Give it for all of them, or none")
        self._timed.add(time is not None)
        frame = self._next_frame if frame is None else int(frame)
        self._next_frame = frame + 1
        if shape := getattr(detections, "orig_shape", None):
            self.size = self.size or picture_size(shape[1], shape[0])
        boxes, ids, classes, names = _NOTHING if detections is None else _objects(detections)
        seconds = time.timestamp() if isinstance(time, datetime) else time
        if seconds is not None and not len(boxes) and seconds // 1 != self._last_empty:
            # One row a second shows that the tracker ran, as frame numbers would.
            self._rows.extend([frame, seconds, *[np.nan] * (len(_COLUMNS) - 2)])
            self._last_empty = seconds // 1
        rows = np.empty((len(boxes), len(_COLUMNS)))
        rows[:, :2], rows[:, 5:] = (frame, np.nan if seconds is None else seconds), boxes
        rows[:, 2], rows[:, 3] = -1 if ids is None else ids, np.nan if classes is None else classes
        rows[:, 4] = np.nan if names is None else [self._names.setdefault(str(n), len(self._names)) for n in names]
        self._rows.frombytes(rows.tobytes())

    def _as_raw(self) -> RawTable:
        rows = np.array(self._rows).reshape(-1, len(_COLUMNS))
        table = pl.DataFrame(dict(zip(_COLUMNS, rows.T, strict=True)), nan_to_null=True)
        names = pl.Series(list(self._names), dtype=pl.String).gather(table["name"].cast(pl.Int64))
        table = table.with_columns(pl.col("track_id", "class_id").cast(pl.Int64, strict=False), name=names)
        if table["track_id"].count() and (table["track_id"] == -1).all():
            fix = "Pass them through a tracker first, or call model.track with persist=True"
            raise FootfallError(self.name, "the detections have no tracker ids", fix)
        table = table.drop("frame" if True in self._timed else "time").rename({"name": "class_name"})
        return RawTable(table, self.name, fps=self.fps, frames=(0, self._next_frame), size=self.size)


def is_detections(given: Any) -> bool:
    """By its shape, as neither library is a dependency."""
    shapes = (("xyxy", "tracker_id"), ("boxes", "orig_shape"))
    return any(all(hasattr(given, name) for name in names) for names in shapes) and not hasattr(given, "iloc")


def _is_frame(given: Any) -> bool:
    """Ultralytics returns one frame's result in a list."""
    return is_detections(given[0] if isinstance(given, list) and len(given) == 1 else given)


def gathered(items: Iterable[Any]) -> Collector | list[Any]:
    """A Collector if they are frames, which are never listed, as each may hold its whole picture."""
    rest = iter(items)
    first = list(islice(rest, 1))
    return collected(chain(first, rest)) if first and _is_frame(first[0]) else [*first, *rest]


def collected(frames: Iterable[Any]) -> Collector:
    collector = Collector()
    for frame in frames:
        collector.push(frame)
    return collector


def from_detections(given: Any) -> RawTable:
    """From a Collector, or from one Detections into which many frames were merged, with their times in `data`."""
    if isinstance(given, Collector):
        return given._as_raw()
    data = {name: values for name, values in getattr(given, "data", {}).items() if np.ndim(values) == 1}
    if not any(word in name.lower() for name in data for word in ("frame", "time")):
        fix = "Pass a list with one for each frame, or push each into a footfall.Collector"
        raise FootfallError("the detections", "they are of one frame, and activities take time", fix)
    raw = collected([given])._as_raw()
    own = pl.DataFrame({name: np.asarray(values) for name, values in data.items() if name != "class_name"})
    return RawTable(own.with_columns(raw.table.drop("frame")), raw.subject)


def _objects(detections: Any) -> tuple[Any, Any, Any, Any]:
    """Boxes, and ids, class numbers and class names where there are any."""
    if hasattr(detections, "tracker_id"):
        return detections.xyxy, detections.tracker_id, detections.class_id, detections.data.get("class_name")
    boxes = detections.boxes if detections.boxes is not None else getattr(detections, "obb", None)
    if boxes is None:
        return _NOTHING
    boxes = boxes.cpu().numpy()
    return boxes.xyxy, boxes.id, boxes.cls, [detections.names[int(number)] for number in boxes.cls]
