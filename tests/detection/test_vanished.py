"""Whose place is searched again."""

import numpy as np

from footfall.detection.parameters import DETECTION
from footfall.detection.proposals import Proposals
from footfall.detection.vanished import Vanished

STANDER = [200, 100, 230, 200]


def test_someone_who_is_missed_is_looked_for_briefly_and_a_walkers_last_place_is_not():
    vanished, looked_for = Vanished(DETECTION), {}
    for step in range(10):
        walker = [20 * step, 160, 20 * step + 40, 290]
        vanished.update(
            step / 4, Proposals.upright(np.array([walker, STANDER], float), np.array([0.9, 0.9 if step < 3 else 0.2]))
        )
        looked_for[step] = vanished.boxes.tolist()
    assert {step: boxes for step, boxes in looked_for.items() if boxes} == {3: [STANDER], 4: [STANDER], 5: [STANDER]}
