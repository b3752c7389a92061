"""The thresholds of tracking, and of repairing another tracker's ids.

A name that ends in `_s` is in seconds. A cost is a negative log likelihood, in nats. A share runs from 0 to 1, and so
does a score, which is a detection's.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class TrackingParameters:
    """The thresholds of the frame-to-frame tracker and its post-processing.

    A body is the length of the person (`boxes.body_lengths`). An appearance distance is the squared distance between
    two sets of appearance features, and is about 1 for two detections of one person.
    """

    # The Kalman filter. Each is a standard deviation.
    position_noise: float = 0.06  # bodies: the error of a detection's centre
    flow_noise: float = 0.15  # bodies/s: the error of a velocity that optical flow has measured
    acceleration: float = 0.28  # bodies/s: how much velocity changes in one second
    initial_speed: float = 0.7  # bodies/s: the velocity of a new track

    # Matching detections to tracks.
    max_match_cost: float = 7.0  # a detection that costs more is not matched to the track
    size_noise: float = 0.25  # the error of the logarithm of a box's height; that of its width is twice this
    score_weight: float = 2.0  # the cost of each factor of e by which a score is below a clear one
    max_appearance_cost: float = 5.0  # caps the cost of other colours, as light changes from place to place
    appearance_memory_s: float = 3.0  # the time constant of a track's mean appearance

    # Starting and ending tracks.
    birth_cover: float = 0.7  # share of a box inside a surer one, above which it needs a clear score to start a track
    min_hits: int = 3  # detections: a shorter track ends when it is first missed, and gives no tracklet
    max_lost_s: float = 0.6  # a track ends when it has been missed in open view for this long
    max_occluded_s: float = 1.2  # or for this long behind someone else
    leaving_speed: float = 0.3  # box diagonals/s: a track that crosses the picture's edge faster ends at once
    duplicate_cover: float = 0.7  # share of the smaller of two boxes in the other, at which the fainter is a duplicate
    max_duplicate_share: float = 0.6  # of its frames: a track that is a duplicate more often gives no tracklet

    # Following people whom the detector misses.
    min_speed: float = 0.15  # bodies/s: anyone slower is standing, and is not followed without detections
    flow_score: float = 0.8  # the mean score below which optical flow helps to measure velocity in a crowd
    flow_forward_s: float = 3.0  # how long optical flow follows someone after their last detection
    flow_back_s: float = 1.5  # and how far it traces them back before their first
    companion_s: float = 0.5  # how long someone hidden by a companion is moved along with them

    # Smoothing tracklets, by running medians.
    short_median_s: float = 0.3  # to each side, for the position across the body
    long_median_s: float = 1.0  # to each side, for the position along the body and for the width

    # Linking the tracklets of a walker across an occlusion.
    max_gap_s: float = 5.0  # between the two tracklets
    max_overlap_s: float = 1.0  # by which the later one may start before the earlier one ends
    max_link_cost: float = 3.0  # a dearer link is less likely than one person leaving as another arrives
    neutral_appearance: float = 2.0  # the appearance distance that speaks neither for a link nor against it
    appearance_weight: float = 1.5  # the cost of each unit of appearance distance beyond that

    # Linking the tracklets of someone who stays in one place.
    max_stay_gap_s: float = 30.0  # between the two tracklets
    max_stay_drift: float = 0.25  # share of the box's longer side: someone who moves less near the gap is at rest
    min_stay_iou: float = 0.45  # of the boxes on the two sides of the gap
    max_stay_appearance: float = 4.0  # the appearance distance between the two tracklets

    # Telling people from mannequins and posters.
    min_duration_s: float = 0.6  # anything that is tracked for less is dropped
    min_travel: float = 0.5  # bodies: whatever goes less far is dropped unless it meets the next two
    min_stay_s: float = 1.5  # the time for which it is tracked
    min_motion_share: float = 0.15  # of its detections, in which the pixels in the box moved
    still_score: float = 0.78  # what the best quarter of its detections must reach, if it neither walks nor moves
    moving_score: float = 0.6  # the same, if it moves on the spot all the time
    walking_score: float = 0.38  # the same, if it travels `full_travel`
    full_travel: float = 1.2  # bodies


@dataclass(frozen=True)
class LinkingParameters:
    """The thresholds for repairing another tracker's ids.

    A walk is the distance that people in the scene usually cover in one second, so no value depends on the units.
    """

    # Linking tracks that are one person.
    max_link_cost: float = 4.5  # a dearer link is less likely than one person leaving as another arrives
    max_overlap_s: float = 0.3  # a tracker may start the new id this long before it drops the old one
    link_slack: float = 0.3  # walks: how far a link may reach beyond where the person could have walked to

    # Splitting an id that passes from one person to another.
    min_gap: float = 1.5  # usual intervals between rows: a longer wait is examined for a change of person
    box_slip: float = 0.6  # walks: how far a position may jump with no time passing
    max_speed: float = 2.5  # walks/s: a faster step, beyond that slip, is a leap to something else
    max_stray_s: float = 1.0  # an id that leaps away and is back this soon keeps its person, and loses those rows
    id_trust: float = 11.0  # how much more a link may cost for having the same id at both ends
    trusted_gap_s: float = 0.5  # across a shorter gap, an id is trusted unless it leaps
    rare_reuse: float = 6.0  # log odds: changes of person that are rarer than this are no sign that ids are reused
    same_place: float = 1.5  # walks: someone who is found again this near may have stood there meanwhile
    max_stand_s: float = 600.0  # for at most this long

    # Undoing swaps of two ids.
    min_turn: float = 0.4  # walks/s: the change of velocity that is examined for a swap
    swap_distance: float = 1.2  # walks: how far apart the two turns may be
    swap_interval_s: float = 1.0  # and how long apart
    max_swap_leap: float = 0.15  # walks: how much longer undoing a swap may make each track's step
    min_swap_gain: float = 8.0  # the cost that undoing a swap must save, as people do meet and turn back

    # Restoring hidden feet.
    min_height_change: float = 0.18  # share of a box's height that must vanish for the legs to count as hidden
    max_height_change_s: float = 1.5  # a slower change is someone walking away
    steady_head: float = 4.0  # times further that the bottom edge must jump than the top
    max_aspect_kept: float = 0.8  # share of its height for its width: a box that keeps more is a smaller person


TRACKING = TrackingParameters()
LINKING = LinkingParameters()
