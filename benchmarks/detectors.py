"""Time a neural detector where it is needed, against the same network on every frame.

    uv run --extra transformers benchmarks/detectors.py [DETECTOR]

Every frame is slow, so that side is timed on the first 30. Neither side includes loading the network.
"""

import sys
import time
from itertools import islice

import av
from measure import SHARED

from footfall.detection.networks.loading import load_network
from footfall.engine.finders import choose_finder
from footfall.engine.watching import watch_video

VIDEOS = SHARED / "data" / "video"
SAMPLE = 30

name = sys.argv[1] if len(sys.argv) > 1 else "facebook/detr-resnet-50"
network, finder = load_network(name), choose_finder(name, every_frame=False)
for videos in ([VIDEOS / "adl_rundle_6" / "video.mp4"], sorted((VIDEOS / "caviar_shop").glob("*.mp*"))):
    with av.open(videos[0]) as video:
        pictures = [frame.to_ndarray(format="rgb24") for frame in islice(video.decode(video=0), SAMPLE)]
    network(pictures[0], False)
    start = time.perf_counter()
    for picture in pictures:
        network(picture, False)
    every_frame, start = SAMPLE / (time.perf_counter() - start), time.perf_counter()
    frames = sum(len(watch_video(path, path.name, None, finder, None)[2]) for path in videos)
    rate = frames / (time.perf_counter() - start)
    print(f"{videos[0].parent.name}: {rate:.1f} frames/s, against {every_frame:.2f}: {rate / every_frame:.0f}× as fast")
