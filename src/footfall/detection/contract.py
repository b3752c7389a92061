"""What the person network takes and gives. Its training and its use both follow this file.

The input is a picture of red, green, blue and change, in bytes, with sides that are multiples of the last stride. The
output is a map for each stride. Its channels are the logit of the score, the distances from the cell's centre to the
left, top, right and bottom of the box, and the feet's offset from the box's centre, as a share of its longer side.
"""

import numpy as np

MARK = "footfall_person_network"  # in the metadata of its ONNX file, with the version of this contract
STRIDES = (8, 16, 32)
OUTPUTS = 7
MIN_SIZE = 18  # pixels along a box's longer side: it is not trained on anyone smaller
BOX_UNIT = 3  # the distances are in so many strides
NOISE_FLOOR, HALF_SCALE = 3, 24  # grey levels
_excess = (np.arange(256) - NOISE_FLOOR).clip(0)
CHANGE_CURVE = (255 * _excess / (_excess + HALF_SCALE)).round().astype(np.uint8)
"""From a pixel's difference from the empty scene, summed over Y, U and V, to change. It favours faint differences."""
