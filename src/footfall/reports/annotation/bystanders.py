"""People in a video who are in no track, and must be blurred all the same."""

import math
from collections import deque

import cv2
import numpy as np

from footfall.detection.person_network import find_anyone
from footfall.types import Floats, Image

LOOK_S = 0.5  # whoever moves faster than this keeps up with is blurred as a change of the scene
REMEMBERED_LOOKS = 6  # the network overlooks someone now and then


class Bystanders:
    def __init__(self) -> None:
        self._looks: deque[Floats] = deque(maxlen=REMEMBERED_LOOKS)
        self._looked_at = -math.inf

    def boxes(self, time: float, picture: Image) -> Floats:
        """Wherever the network has lately seen anyone. The pictures are BGR, and in order of time."""
        if time - self._looked_at >= LOOK_S:
            self._looks.append(find_anyone(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)))
            self._looked_at = time
        return np.vstack(self._looks)
