"""The sizes of an audit, and how late and loose a tap may be."""

from dataclasses import dataclass


@dataclass(frozen=True)
class AuditParameters:
    """Names that end in `_s` are seconds: the user's own for reactions, and otherwise the footage's."""

    stretches: int = 13
    """The user is asked to watch this many. The draws are most evenly spread at a Fibonacci number."""
    max_stretches: int = 55
    """This many are drawn, for whoever wants a narrower interval."""
    steps: tuple[int, ...] = (21, 34)
    """They may stop on the way at these."""
    min_stretches: int = 5
    """Fewer give no figure, unless they are all the footage."""
    crossings_per_stretch: float = 10.0
    """A stretch is as long as this many crossings take on average."""
    min_stretch_s: float = 30.0
    """But no shorter than this."""
    max_stretch_s: float = 600.0
    """And no longer than this."""
    margin_s: float = 10.0
    """This much more is played before a stretch and after it."""
    reaction_s: float = 0.4
    """The usual delay of a tap. The user's own is measured from there."""
    looseness_s: float = 0.5
    """A tap may be this much earlier or later than the user's own delay."""
    threshold_s: float = 1.0
    """The user and footfall may differ by this much on when someone is across."""

    @property
    def rounds(self) -> tuple[int, ...]:
        """The numbers of stretches after which the user is shown the outcome."""
        return self.stretches, *self.steps, self.max_stretches


AUDIT = AuditParameters()
