"""`Collector`, which gathers another tracker's output frame by frame."""

from collections.abc import Iterable
from datetime import datetime
from itertools import chain, islice
from typing import Any

import numpy as np
import polars as pl

from footfall.errors import FootfallError
from footfall.formats.hints import picture_size
from footfall.formats.names import BOX
from footfall.formats.raw import RawTable

_ROW = np.dtype([(name, float) for name in ("frame", "time", "track_id", "class_id", "class_name", *BOX)])
POLLED = (
    "This Collector has grown since it was last read, so whoever was in view then may now have another row and id. "
    "For each activity once, as it happens, push the frames to a footfall.Watcher."
)


class Collector:
    """Takes `supervision.Detections` or Ultralytics results, one frame at a time, and stands in for a track file.

    Args:
        fps: The rate of the frames that are pushed. Without it, give each push its `time`.
        name: What results call this source.
        size: The picture's width and height, so that zones which were drawn at another size are rescaled.
    """

    def __init__(self, fps: float | None = None, *, name: str = "tracks", size: tuple[int, int] | None = None) -> None:
        self.fps, self.name, self.size = fps, name, size
        self._rows, self._names = bytearray(), dict[str, int]()
        self._next_frame, self._timed = 0, set[bool]()
        self._last_empty: float | None = None
        self._read = 0  # the bytes of rows that it had when it was last read

    def push(self, detections: Any, time: float | datetime | None = None, *, frame: int | None = None) -> None:
        """Add one frame, even if nobody is in it.

        Args:
            detections: With tracker ids. Ultralytics' list of one result will do, and so will None, or an array with a
                row of left, top, right, bottom and id for each person.
            time: Seconds, Unix time or a datetime, in place of a frame rate.
            frame: The frame's number from 0, where some frames are skipped. By default, the next.
        """
        columns, size = frame_columns(detections, "Collector.push")
        if self._timed - {time is not None}:
            raise FootfallError("Collector.push", "only some frames have a time", "Give it for all of them, or none")
        self._timed.add(time is not None)
        frame = self._next_frame if frame is None else int(frame)
        self._next_frame = frame + 1
        self.size = self.size or size
        seconds = time.timestamp() if isinstance(time, datetime) else time
        rows = np.full(len(columns.get("left", ())), np.nan, _ROW)
        if seconds is not None and not len(rows) and seconds // 1 != self._last_empty:
            # One row a second shows that the tracker ran, as frame numbers would.
            rows, columns, self._last_empty = np.full(1, np.nan, _ROW), {}, seconds // 1
        if (names := columns.get("class_name")) is not None:
            columns["class_name"] = [self._names.setdefault(str(name), len(self._names)) for name in names]
        for name, values in (columns | {"frame": frame, "time": seconds}).items():
            rows[name] = values  # None becomes NaN
        self._rows += rows.tobytes()

    def _as_raw(self) -> RawTable:
        table = pl.DataFrame(np.frombuffer(bytes(self._rows), _ROW)).fill_nan(None)
        names = pl.Series(list(self._names), dtype=pl.String).gather(table["class_name"].cast(pl.Int64))
        table = table.with_columns(pl.col("track_id", "class_id").cast(pl.Int64, strict=False), class_name=names)
        if table["track_id"].count() and (table["track_id"] == -1).all():
            fix = "Pass them through a tracker first, or call model.track with persist=True"
            raise FootfallError(self.name, "the detections have no tracker ids", fix)
        table = table.drop("frame" if True in self._timed else "time")
        notes, self._read = (POLLED,) if 0 < self._read < len(self._rows) else (), len(self._rows)
        return RawTable(table, self.name, fps=self.fps, frames=(0, self._next_frame), size=self.size, notes=notes)


def is_detections(given: Any) -> bool:
    """Return whether `given` is supervision's or Ultralytics' detections. Neither library is a dependency."""
    shapes = (("xyxy", "tracker_id"), ("boxes", "orig_shape"))
    return any(all(hasattr(given, name) for name in names) for names in shapes) and not hasattr(given, "iloc")


def collect_frames(items: Iterable[Any]) -> Collector | list[Any]:
    """Return a Collector of `items` if they are frames' detections, and else a list of them.

    Frames are never listed, as each may hold its whole picture.
    """
    rest = iter(items)
    head = list(islice(rest, 1))
    if not head or not is_detections(_unlisted(head[0])):
        return head + list(rest)
    collector = Collector()
    for frame in chain(head, rest):
        collector.push(frame)
    return collector


def _unlisted(given: Any) -> Any:
    """Take one frame's result out of the list that Ultralytics returns it in."""
    return next(iter(given), None) if isinstance(given, list | tuple) and len(given) <= 1 else given


def from_detections(given: Any) -> RawTable:
    """Convert a Collector, or one Detections into which many frames were merged, with their times in `data`."""
    if isinstance(given, Collector):
        return given._as_raw()
    data = {name: values for name, values in getattr(given, "data", {}).items() if np.ndim(values) == 1}
    if not any(word in name.lower() for name in data for word in ("frame", "time")):
        fix = "Pass a list with one for each frame, or push each into a footfall.Collector"
        raise FootfallError("the detections", "they are of one frame, and activities take time", fix)
    collector = Collector()
    collector.push(given)
    own = pl.DataFrame({name: np.asarray(values) for name, values in data.items() if name != "class_name"})
    return RawTable(own.with_columns(collector._as_raw().table.drop("frame")), collector.name)


def frame_columns(detections: Any, subject: str) -> tuple[dict[str, Any], tuple[int, int] | None]:
    """Return one frame's `track_id`, box sides and classes, and the picture's size if the detections give it."""
    detections = _unlisted(detections)
    if isinstance(detections, np.ndarray) and detections.dtype.kind in "fiu" and detections.shape[1:] == (5,):
        return dict(zip((*BOX, "track_id"), detections.T, strict=True)), None
    if detections is not None and not is_detections(detections):
        shaped = f" of shape {detections.shape}" if isinstance(detections, np.ndarray) else ""
        cause = f"it was given a {type(detections).__name__}{shaped}, not one frame's detections"
        fix = (
            "Pass supervision.Detections, an Ultralytics result, or an array with rows of left, top, right, bottom, id"
        )
        raise FootfallError(subject, cause, fix)
    shape = getattr(detections, "orig_shape", None)
    return _columns(detections), picture_size(shape[1], shape[0]) if shape else None


def _columns(detections: Any) -> dict[str, Any]:
    """Return one frame's values for the fields of `_ROW`. Classes that it lacks are None."""
    if hasattr(detections, "tracker_id"):
        boxes, ids = detections, detections.tracker_id
        classes = {"class_id": detections.class_id, "class_name": detections.data.get("class_name")}
    else:
        boxes = getattr(detections, "boxes", None)
        if boxes is None and (boxes := getattr(detections, "obb", None)) is None:
            return {}
        boxes = boxes.cpu().numpy()
        ids, classes = boxes.id, {"class_id": boxes.cls, "class_name": [detections.names[int(n)] for n in boxes.cls]}
    return dict(zip(BOX, np.transpose(boxes.xyxy), strict=True), track_id=-1 if ids is None else ids, **classes)
