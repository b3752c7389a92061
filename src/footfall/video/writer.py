"""Encode pictures as H.264."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import cv2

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
            planes: Image = cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420)  # several times quicker than FFmpeg
            frame = av.VideoFrame.from_ndarray(planes, "yuv420p")
            frame.pts, frame.time_base = round(time / _TICK), _TICK
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
