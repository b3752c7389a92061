"""Tell one video from another without reading all of it."""

import hashlib
from pathlib import Path

from footfall.video.names import frames_in

BLOCKS, BLOCK_BYTES = 32, 1 << 16  # how much of a video tells it from another


def digest_of(path: Path, fps: float | None) -> str:
    """Return 16 hex digits from a video's or a folder's size, its stated rate, and blocks sampled through it."""
    if path.is_dir():
        frames = frames_in(path)
        size: object = [(frame.name, frame.stat().st_size) for frame in frames]
        places = [(frame, 0) for frame in frames[:: len(frames) // BLOCKS + 1]]
    else:
        size = length = path.stat().st_size
        places = [(path, length * block // BLOCKS) for block in range(BLOCKS)]
    digest = hashlib.sha256(f"{size} {fps}".encode(errors="replace"))
    for file, place in places:
        with file.open("rb") as opened:
            opened.seek(place)
            digest.update(opened.read(BLOCK_BYTES))
    return digest.hexdigest()[:16]
