"""When a period of a manual count is scored, and how near a person's mark must be to what footfall found."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CheckParameters:
    """Names that end in `_s` are seconds."""

    min_seen: float = 0.9
    """A period is scored if the footage shows this share of it."""
    quiet_gaps: float = 5.0
    """A track file begins and ends with a person. This many of its mean gaps beyond that may only have been quiet."""
    click_tolerance_s: float = 3.0
    """A click may be this far from the crossing that it is for."""
    whole_source_s: float = 3600.0
    """A log by the clock covers the whole of a source that is no longer than this."""
    break_s: float = 3600.0
    """In a longer source, this long without a click is a break in the count."""
    max_clock_error_s: float = 300.0
    """The user is told if a log's clock seems to differ from the footage's by up to this."""
    min_iou: float = 0.5
    """A coded span and a bout are one event if their intersection is over this share of their union."""
    point_tolerance_s: float = 1.0
    """A coded point event may lie this far outside its bout."""


CHECK = CheckParameters()
