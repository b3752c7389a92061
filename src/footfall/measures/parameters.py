"""The thresholds that decide groups, staff, visits, queues, crossings and outages."""

from dataclasses import dataclass


@dataclass(frozen=True)
class MeasureParameters:
    """The measures' thresholds. Every value is a plain number.

    Names that end in `_s` are seconds. Distances are in seconds of the scene's typical walk, and speeds are multiples
    of its typical walking speed.
    """

    # Groups
    tick_s: float = 0.6
    """People's positions are compared this often."""
    near: float = 0.95
    """Companions walk within this distance, which is about 1.3 m."""
    crowd_radius: float = 1.9
    """Whoever is in step with someone within this distance, but not near, is part of the crowd round them."""
    in_step: float = 0.4
    """Two people whose velocities differ by less than this are in step."""
    min_speed: float = 0.3
    """A pair that is slower than this is not walking."""
    min_walk_s: float = 2.0
    """Companions walk together for this long, as strangers also stand side by side."""
    min_near_share: float = 0.55
    """Companions are near each other for this share of the shorter one's stay."""
    ahead_weight: float = 3.0
    """Companions walk abreast, so distance along their way counts this many times as much as distance across it."""
    max_group_size: int = 6
    """More people than this who are all near each other are a crowd."""
    crowd_window: int = 41
    """The crowd's density is averaged over this many people, in order of arrival."""
    min_drift: float = 0.01
    """The least mean difference in velocity that tracks are exact enough to show."""
    max_chance: float = 0.025
    """A pair are companions if no more strangers than this would be expected to keep as close by accident."""
    group_lag_s: float = 10.0
    """Members of a group who do the same thing this close in time count once."""

    # Staff. The length of stay that marks them is the scene's `staff_after_minutes`.
    staff_arrival_s: float = 1.0
    """Someone who is in a staff zone this soon after being first seen came from it."""
    max_customer_entries: int = 2
    """Someone who stays long and enters more often than this is staff. A customer may step out and come back once."""

    # Visits to zones
    return_s: float = 1.0
    """Someone who is back in a zone this soon never left it."""
    min_visit_s: float = 0.5
    """A shorter time in a zone is no visit, unless the track begins or ends there."""
    min_stop_s: float = 1.5
    """Someone who stands in a zone for this long in all has stopped there."""

    # Queues
    waiting_speed: float = 0.3
    """Someone slower than this is standing, or shuffling forward."""
    min_wait_s: float = 2.0
    """Whoever is that slow in a queue for less time only walks through it."""
    min_walk_m_per_s: float = 1.0
    """Where there are metres, a walk is taken to be at least this fast, as a view may show nothing but the queue."""
    max_hidden_s: float = 120.0
    """Someone who is hidden in a queue for up to this long, and is seen in it again, was waiting all the while."""
    head_radius: float = 0.4
    """Someone who last stands this close to where others were served has been served too."""
    max_overtaken: int = 10
    """Someone who is still there when this many later arrivals in a row have left is no part of the queue's order."""

    # Counting lines, and the edges of zones
    edge_margin: float = 0.25
    """Someone who crosses a line and comes back has not crossed, unless they got this far from it."""
    edge_jitters: float = 3.0
    """That margin grows by this many deviations of the track's jitter."""
    drift_jitters: float = 20.0
    """A point drifts by no more than this many deviations of its jitter, so an exact track needs no margin."""
    max_exact_crossings: int = 4
    sway_s: float = 30.0
    """Whoever crosses a line more often in this time sways on it, and has the margin however exact their track."""

    # Density
    speed_window_s: float = 0.4
    """A person's speed is their displacement over this long."""
    max_speed_noise: float = 0.05
    max_speed_window_s: float = 2.0
    """That window grows, up to this long, until a track's jitter passes for no more than so many m/s."""
    density_bands: int = 10
    """The fundamental diagram has a mean for each of this many equal bands, up to the highest density."""

    # Sites
    max_down_share: float = 0.02
    """A site has no figure for a bin or a day if one of its doors is down for more of it than this."""
    max_down_s: float = 30.0
    """And for longer than this, as recorders do not start and stop at the same moment."""

    # Outages of a tracker
    min_outage_s: float = 120.0
    """A shorter silence is never an outage."""
    max_late_s: float = 1800.0
    """A shop may open this late, or shut this early, without its night being an outage."""
    same_arrival_s: float = 10.0
    """People who come this close in time are one arrival."""
    silence_cells: int = 24
    """A silence is cut into this many cells, and compared with cells of that length on either side."""
    min_occupied_cells: int = 8
    """With arrivals in fewer of those cells, the traffic is too light to show an outage."""
    false_alarms_per_day: float = 0.001
    """The rate of false outages that is allowed where people come at random."""
    max_rhythm_s: float = 3600.0
    """Timetables, as of trains or lessons, leave recurring silences up to this long."""
    min_rhythm_share: float = 0.3
    """Recurring silences fill at least this share of the time round them."""
    nearest_arrivals: int = 20
    """This many arrivals show the traffic beside a silence."""
    min_arrivals: int = 4
    """No outages are looked for in a recording with fewer arrivals."""
    min_recording_s: float = 600.0
    """Nor in a shorter recording."""
    min_skipped_frames: int = 10
    """In a file that lists its empty frames, a silence is an outage if it skips more of them than this."""
    long_gap: float = 8.0
    """The place is empty in a wait for an arrival of this many times the median. Chance gives one such in 250."""


MEASURES = MeasureParameters()
