"""Encode pictures as H.264."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av

from footfall.types import Image

_TICK = Fraction(1, 1000)
# The last two make the same file on any machine.
_OPTIONS = {"preset": "veryfast", "crf": "23", "threads": "4", "x264-params": "cpu-independent=1"}


def write_video(path: Path, pictures: Iterable[tuple[float, Image]], rate: int) -> None:
    """Write pairs of a time in seconds and a BGR picture. The times are kept; `rate` only goes into the header."""
    index_first = {"movflags": "faststart"} if path.suffix == ".mp4" else {}  # so that a browser starts at once
    with av.open(f"file:{path}", "w", container_options=index_first) as container:
        stream = container.add_stream("libx264", rate, _OPTIONS)
        assert isinstance(stream, av.VideoStream)
        stream.cctx.time_base = _TICK
        for number, (time, picture) in enumerate(pictures):
            if number == 0:
                stream.cctx.height, stream.cctx.width = picture.shape[:2]
            frame = av.VideoFrame.from_ndarray(picture, "bgr24")
            frame.pts, frame.time_base = round(time / _TICK), _TICK
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
