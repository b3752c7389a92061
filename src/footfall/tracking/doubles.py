"""Find tracks that are a second copy of someone, at another size: most often with their reflection on the floor."""

import numpy as np

from footfall.compiled import kernel
from footfall.tracking.match_costs import share_a_head
from footfall.types import Bools, Floats, Ints

SAMPLES = 12  # times at which two tracks are compared


@kernel
def doubles(time: Floats, boxes: Floats, offsets: Ints, max_share: float) -> Bools:
    """Return whether each track shares a head with a longer one, for more than `max_share` of its own time.

    The tracks must be in order of appearance.
    """
    starts, ends, found = time[offsets[:-1]], time[offsets[1:] - 1], np.zeros(len(offsets) - 1, np.bool_)
    for earlier in range(len(found)):
        for later in range(earlier + 1, len(found)):
            if starts[later] >= ends[earlier]:
                break
            first_lasts = ends[earlier] - starts[earlier] >= ends[later] - starts[later]
            short, long = (later, earlier) if first_lasts else (earlier, later)
            shared = 0
            for sample in range(SAMPLES):
                moment = starts[short] + (ends[short] - starts[short]) * (sample + 0.5) / SAMPLES
                if starts[long] < moment < ends[long]:
                    ours, theirs = (
                        _box_at(time, boxes, offsets, short, moment),
                        _box_at(time, boxes, offsets, long, moment),
                    )
                    shared += share_a_head(ours, theirs)[0, 0]
            found[short] |= shared > max_share * SAMPLES
    return found


@kernel
def _box_at(time: Floats, boxes: Floats, offsets: Ints, track: int, moment: float) -> Floats:
    """Return a track's box (1, 4) at a moment within it."""
    first = offsets[track] + 1
    after = first + np.searchsorted(time[first : offsets[track + 1] - 1], moment)
    share, box = (moment - time[after - 1]) / (time[after] - time[after - 1]), np.empty((1, 4))
    for side in range(4):
        box[0, side] = boxes[after - 1, side] + share * (boxes[after, side] - boxes[after - 1, side])
    return box
