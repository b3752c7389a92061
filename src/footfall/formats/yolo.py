"""The label folders of Ultralytics' `save_txt`: a file for each frame, with places as shares of the picture."""

import os
import re
from contextlib import suppress
from pathlib import Path

import polars as pl

from footfall.errors import FootfallError
from footfall.formats.hints import picture_size
from footfall.formats.limits import MAX_BYTES, check_bytes
from footfall.formats.names import BOX, listed
from footfall.formats.raw import RawTable, TableFile, read_text

_NAME = re.compile(r"(?!\.)(.*?)(\d{1,9})\.txt", re.IGNORECASE)
_LINE = re.compile(r"\s*\d+( +-?[01](\.\d+)?(e-\d+)?| +\d(\.\d+)?e-\d+){4}(\s|$)")
_BOXED = (5, 39, 56)  # a class and a box, alone or before a pose's 17 points of two or three numbers


def holds_labels(folder: Path) -> bool:
    """Return whether a folder has such files, and not the pictures that a data set keeps beside them."""
    names = os.listdir(folder)  # noqa: PTH208
    frames = sorted(filter(_NAME.fullmatch, names))
    return len(frames) > 0.6 * len(names) - 2 and any(_LINE.match(read_text(folder / n, 200)) for n in frames[:50])


def read_label_folder(file: TableFile) -> RawTable:
    """Return a row for each box in one video's folder of labels, in pixels."""
    folder, subject, hints = file.path, file.subject, file.hints
    files = {path: name for path in sorted(folder.iterdir()) if (name := _NAME.fullmatch(path.name))}
    videos = sorted({name[1] for name in files.values()})
    if len(videos) > 1:
        cause = f"it holds the labels of several videos ({listed([video.rstrip('_') for video in videos], 3)})"
        raise FootfallError(subject, cause, "Give each video's files a folder of their own")
    size = hints.size or _saved_size(folder.absolute().parent, videos[0].removesuffix("_"))
    if not size:
        cause = "its boxes are shares of a picture whose size it does not give"
        fix = "Add --size 1920x1080 or the like, or a --scene that was drawn on the video"
        raise FootfallError(subject, cause, fix if hints.fps else f"{fix}, and --fps")
    check_bytes(subject, sum(path.stat().st_size for path in files), MAX_BYTES, "a folder of labels")
    lines = [(path.name, int(name[2]), line) for path, name in files.items() for line in read_text(path).splitlines()]
    table = pl.DataFrame(lines, {"file": pl.String, "frame": pl.Int64, "line": pl.String}, orient="row")
    numbers = pl.col("line").str.extract_all(r"\S+").cast(pl.List(pl.Float64), strict=False)
    table = table.with_columns(numbers=numbers, count=numbers.list.len().cast(pl.Int64)).filter(pl.col("count") > 0)
    usable = pl.col("numbers").list.eval(pl.element().abs() < 1e9).list.sum() == pl.col("count")
    if len(wrong := table.filter(~usable | (pl.col("count") < 5))):
        cause = f"{wrong['file'][0]} has the line {wrong['line'][0][:60]!r}"
        raise FootfallError(subject, cause, "Write each as class, centre x, centre y, width, height and id")
    boxes = _tracked_boxes(table, subject).with_columns(pl.col(side) * size[n % 2] for n, side in enumerate(BOX))
    frames = [int(name[2]) for name in files.values()]
    first = int(min(frames) > 0)
    return RawTable(boxes, subject, first_frame=first, frames=(0, max(frames) + 1 - first), size=size)


def _tracked_boxes(table: pl.DataFrame, subject: object) -> pl.DataFrame:
    """Return each line's box and id. A line ends with a score if one was asked for, and then any id."""
    numbers, count = pl.col("numbers"), pl.col("count")
    last = numbers.list.last()
    plain = next((length for length in _BOXED if table["count"].is_between(length, length + 2).all()), None)
    ends_in_id = (last % 1 == 0) & (count > plain if plain else last >= 1)
    tail = count - plain if plain else 2 - (count - 1) % 2  # an outline has pairs of numbers
    tails = table.filter(ends_in_id).select(tail).to_series()
    if len(tails) < len(table) / 10 or tails.is_empty():
        fix = "Make them with model.track(..., save_txt=True), not predict"
        raise FootfallError(subject, "its labels have no track ids", fix)
    usual = tails.mode().max()
    if plain:
        x, y, width, height = (numbers.list.get(place) for place in range(1, 5))
        sides = [x - width / 2, y - height / 2, x + width / 2, y + height / 2]
    else:
        xs, ys = (numbers.list.slice(1, count - 1 - usual).list.gather_every(2, offset) for offset in (0, 1))
        sides = [xs.list.min(), ys.list.min(), xs.list.max(), ys.list.max()]
    track = pl.when(ends_in_id & (tail == usual)).then(last).otherwise(-1).cast(pl.Int64)
    return table.select("frame", track_id=track, class_id=numbers.list.first(), **dict(zip(BOX, sides, strict=True)))


def _saved_size(run: Path, video: str) -> tuple[int, int] | None:
    """Return the size of the annotated copy that Ultralytics saves beside the labels. Its rounded rate is no use."""
    for copy in (run / f"{video}.avi", run / f"{video}.mp4"):
        if copy.is_file():
            import av

            with suppress(av.FFmpegError, IndexError), av.open(copy) as container:
                return picture_size(container.streams.video[0].cctx.width, container.streams.video[0].cctx.height)
    return None
