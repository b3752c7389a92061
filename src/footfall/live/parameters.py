"""The thresholds that decide what a live run publishes, and when."""

from dataclasses import dataclass

from footfall.samples import TRACK_BREAK_S
from footfall.tracking.parameters import TRACKING


@dataclass(frozen=True)
class LiveParameters:
    """The thresholds of a live run. A name that ends in `_s` is in seconds of footage."""

    # When an activity is first published.
    stable_s: float = 0.9  # every analysis for this long must have found it
    sure_confidence: float = 0.99  # a crossing that is less sure may yet be undone by going back,
    unsure_stable_s: float = 5.0  # so it must be stable for this long instead
    turn_back_s: float = 3.5  # after a crossing: whoever steps over and back is out again by then
    out_of_sight_s: float = 3.0  # since someone was last seen, until a crossing of theirs need wait no longer
    gone_s: float = TRACK_BREAK_S + 2.0  # the same, for an activity that depends on their whole stay

    # When a published activity is updated or withdrawn.
    max_shift_s: float = 1.5  # a crossing that moves by more gets an update
    max_growth_s: float = 30.0  # so does any other activity whose end moves by more
    withdraw_s: float = 5.0  # one that the analyses have not found for this long is withdrawn
    track_growth: float = 0.05  # share by which a track must have grown to be stored again, if nothing is published

    # Live numbers and alerts.
    count_after_s: float = 2.0  # after a crossing, until it is in the occupancy and the day's totals
    linger_s: float = 2.0  # someone who was in a zone or in view this recently is still there
    alert_lapse_s: float = 3.0  # a number may be within its limit for this long without restarting the wait to fire

    # Matching one analysis with the one before.
    max_distance: float = 0.7  # person heights between one person's feet in the two
    match_slack_s: float = 2.0  # between one activity's spans in the two
    sure_similarity: float = 0.8  # 0 to 1: above it, a person who has been published is preferred to any other
    remember_s: float = 10.0  # for which someone who drops out of the analysis may come back as the same person

    # The window of recent tracks.
    final_s: float = TRACKING.max_stay_gap_s + 5.0  # unseen for so long, nothing more can be linked to someone
    max_tracklet_s: float = 600.0  # the tracker cuts a longer tracklet
    max_stay_s: float = 2400.0  # a longer stay becomes final in parts
    context_people: int = 40  # final tracks that are kept to learn the pace of walking from,
    context_rows: int = 6000  # unless they have more observations than this in all
    relinked_people: int = 6  # the latest of those, which are also linked again with the open tracklets
    sides_known_people: int = 20  # after this many, the inside of a line is not worked out again


LIVE = LiveParameters()
