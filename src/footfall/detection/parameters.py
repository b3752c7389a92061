"""The thresholds of detection."""

from dataclasses import dataclass


@dataclass(frozen=True)
class DetectionParameters:
    """The thresholds of detection.

    A name that ends in `_s` is in seconds. Shares and scores run from 0 to 1, and grey levels from 0 to 255. A person's
    size is the longer side of their box.
    """

    # When to search.
    opening_s: float = 4.0  # of video, held back to learn the empty scene and people's size
    calm_rate: float = 5.0  # frames/s that are searched while nobody overlaps anyone
    full_search_s: float = 3.0  # between two searches of the whole picture, while anything moves
    idle_search_s: float = 15.0  # the same, while nothing moves
    min_changed_area: float = 0.035  # share of a person's size squared: a smaller change is not searched
    costly_pixels: int = 300_000  # pixels of input: after a larger search, a crowd gets no more than `calm_rate`

    # The background model.
    settle_s: float = 2.0  # a pixel that has not moved for this long, and shows nobody, is part of the scene
    settled_learning_s: float = 0.5  # the time constant with which such a pixel is learnt
    moving_learning_s: float = 20.0  # the same, for a pixel that has moved since
    person_learning_s: float = 600.0  # the same, for a pixel in someone's box
    min_pixel_motion: int = 9  # grey levels by which a pixel must differ from the last frame to have moved
    noise_multiple: float = 6.0  # times the picture's noise, by which it must differ too
    global_change: float = 0.6  # share of the picture: when more differs from the scene, the scene is learnt afresh
    foreground_change: float = 70.0  # grey levels of the change plane: a box with a higher mean is no part of the scene
    motion_window_s: float = 1.0  # over which the motion in a box is measured, as someone who stands sways little

    # Scores.
    min_score: float = 0.1  # the person network's fainter boxes are dropped
    logit_offset: float = 0.7  # comes off its logits, as people are rarer on camera than in its training pictures
    small_logit_offset: float = 2.0  # comes off as well for the smallest people, and less for larger ones
    fading: float = 0.8  # share of their score that someone still keeps, each time that a full search misses them
    usual_score: float = 0.76  # the median clear score of moving people, on a camera that needs no calibration
    calibration_gain: float = 0.6  # share of a camera's difference from that, in logits, which is corrected
    max_calibration: float = 0.4  # logits: the largest such correction

    # Non-maximum suppression.
    nms_iou: float = 0.4  # a box with a higher IoU with a surer one is the same person
    part_cover: float = 0.75  # so is one where this share of the smaller box lies in the other,
    part_score: float = 0.6  # if it also has less than this share of the other's score

    # The scale at which the person network searches. Sizes are in the pixels of its input.
    sure_score: float = 0.6  # boxes with this score show how large people are, and which way is up
    small_size: float = 36.0  # smaller people are searched for again at a larger scale
    fair_size: float = 84.0  # the usual person is shown at least this large
    best_size: float = 130.0  # and up to this large, if the input then stays within `cheap_pixels`
    large_size: float = 210.0  # larger people are searched for at a smaller scale
    cheap_pixels: int = 110_000  # pixels of input that are always worth their cost
    max_pixels: int = 480_000  # pixels of input that one scale never exceeds
    max_zoom: float = 2.8  # times: the most that a frame is enlarged

    # Camera motion, and views that are too hard to count on.
    shake_share: float = 0.03  # of the picture: when more moves, the camera's pose is measured at once
    pan_share: float = 0.03  # of the picture's longer side: a larger shift in `motion_window_s` is a moving camera
    dark_level: int = 45  # grey levels, where 16 is black: a picture is dark when nine tenths of it is below this
    max_frame_gap_s: float = 0.45  # frames that are further apart are a low frame rate
    unexplained_share: float = 0.012  # of the picture: more that moves outside everyone's box is unexplained motion


DETECTION = DetectionParameters()
