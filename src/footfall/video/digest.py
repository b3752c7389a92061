"""Tell one video from another without reading all of it."""

import hashlib
from pathlib import Path

from footfall.video.names import frames_in

DIGEST_PIECES, DIGEST_PIECE = 32, 1 << 16  # how much of a video tells it from another


def digest_of(path: Path, fps: float | None) -> str:
    if path.is_dir():
        frames = frames_in(path)
        digest = hashlib.sha256(
            f"{[(frame.name, frame.stat().st_size) for frame in frames]} {fps}".encode(errors="replace")
        )
        places = [(frame, 0) for frame in frames[:: len(frames) // DIGEST_PIECES + 1]]
    else:
        digest = hashlib.sha256(f"{(size := path.stat().st_size)} {fps}".encode())
        places = [(path, size * piece // DIGEST_PIECES) for piece in range(DIGEST_PIECES)]
    for file, place in places:
        with file.open("rb") as opened:
            opened.seek(place)
            digest.update(opened.read(DIGEST_PIECE))
    return digest.hexdigest()[:16]
