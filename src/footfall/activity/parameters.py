"""The thresholds that decide which activities are found."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class ActivityParameters:
    """Thresholds of the activity stage.

    Costs are in nats, and a sample is 0.2 s. Distances are in seconds' walk: how far the scene's people usually go in
    a second. Every value is a float, so `dataclasses.asdict` gives plain JSON.
    """

    # Regimes.
    stopped_spread: float = 0.08
    """Walking speeds. The deviation of `stopped`, which then wins below about a quarter of walking speed."""
    walking_spread: float = 0.5
    """Walking speeds. The deviation of each walking regime: wide enough for the four to cover the diagonals."""

    # The search.
    switch_cost: float = math.log(5 * 100)
    """Nats for each change of step. The paper's log cn with n fixed, so a longer track changes nothing earlier."""
    max_misfit: float = 6.0
    """Nats a sample. The most that the wrong regime can cost, so that a fidget does not end a stop."""
    wrong_place_cost: float = 1.8
    """Nats a sample in the wrong place. It pays for the three switches of going in and out in about two seconds."""
    boundary_margin: float = 0.08
    """Seconds' walk. Half the width of the band along a zone's edge that suits either side, before jitter is added."""
    boundary_ramp: float = 0.2
    """Seconds' walk. How far past that band the cost of the wrong place reaches its full value."""
    unseen_samples: float = 10.0
    """Samples. A track's first and last places count for this many, as they stand for the time beyond its ends."""
    unseen_walk_s: float = 0.4
    """Seconds. Someone who is last seen heading through an entrance is taken to walk on for this long."""
    stopped_inside_cost: float = 9.0
    """Nats for each stop inside an entrance. It keeps someone who stands on the threshold outside until they go in."""
    min_along_s: float = 0.8
    """Seconds. With no zones, the shortest walk to the left or right that is a step of a pattern."""
    min_vertical_s: float = 1.2
    """Seconds. With no zones, the shortest walk up or down the picture that is a step of a pattern."""

    # What is reported.
    min_presence_s: float = 1.0
    """Seconds. Someone who is seen for less gets no row, unless they enter or exit."""
    min_passing_s: float = 1.5
    """Seconds. The shortest walk that is reported as passing."""
    passing_merge_s: float = 600.0
    """Seconds. One person's walks that are less far apart are one row."""
    min_browsing_s: float = 1.5
    """Seconds, after smoothing. The shortest stop that is browsing: a real one of about two seconds."""
    browsing_merge_s: float = 4.0
    """Seconds. One person's stops at one window that are less far apart are one row."""
    min_other_s: float = 30.0
    """Seconds. The shortest unexplained time between someone's activities that gets a row of `other`."""
    confidence_scale: float = 3.0
    """Nats of margin for each unit of log odds. Smoothed samples overlap, so a margin overstates the odds."""

    # Activities that the scene file defines.
    defined_min_s: float = 0.4
    """Seconds. The shortest span that can be a step."""
    defined_switch_cost: float = 2.0
    """Nats to begin or end a step. A step then shows after about a second, and outlasts a lapse as long."""

    # Crossings just before a track begins.
    missed_lookback_s: float = 0.8
    """Seconds. How far back a track is extrapolated to look for an entrance line."""
    missed_heading_s: float = 2.0
    """Seconds. How much of the track's start gives the velocity for that."""
    missed_min_speed: float = 0.25
    """Body lengths a second. Someone slower is not taken to have just crossed."""
    missed_confidence: float = 0.6
    """From 0 to 1. The confidence that such a crossing is given."""


ACTIVITY = ActivityParameters()
