"""What each activity is, as steps."""

from dataclasses import dataclass

from footfall.scene.zones import Scene

OTHER = "other"
ALONG = ("left", "right")
WALKING = ("up", "down", *ALONG)
STOPPED = ("stopped",)


@dataclass(frozen=True)
class Step:
    """A stretch in any of some regimes, within some places and outside others. A place is a zone's name or kind."""

    regimes: tuple[str, ...]
    within: tuple[str, ...] = ()
    outside: tuple[str, ...] = ()
    least_s: float = 0.0
    clearance: float = 0.0  # how far off `outside` begins, in seconds' walk
    rent: float = 0.0  # nats for each sample


@dataclass(frozen=True)
class Pattern:
    activity: str
    steps: tuple[Step, ...]
    zone: str = "plain"  # the place whose nearest zone a row is named after
    extra_cost: float = 0.0  # nats
    least_s: float = 0.0  # a briefer fit is not reported
    merge_within_s: float = 0.0  # two fits this close are one row
    only_alone: bool = False  # reported only for someone who did nothing else

    @property
    def is_turn(self) -> bool:
        """Whether it has a moment of its own: the switch into its last step."""
        return len(self.steps) > 1


def built_in_patterns(scene: Scene) -> list[Pattern]:
    has_entrance, has_window = bool(scene.of_kind("entrance")), bool(scene.of_kind("window"))
    if not has_entrance and not has_window:
        return _by_motion_alone()
    walk_outside, walk_inside = Step(WALKING, outside=("entrance",)), Step(WALKING, within=("entrance",))
    patterns = [_passing(walk_outside), _browsing(Step(STOPPED, ("window",) if has_window else (), ("entrance",)))]
    if has_window:
        patterns.append(Pattern(OTHER, (Step(STOPPED, outside=("entrance", "window")),)))
    if has_entrance:
        patterns += [
            Pattern("entering", (walk_outside, walk_inside), "entrance"),
            Pattern("exiting", (walk_inside, walk_outside), "entrance"),
            Pattern(OTHER, (walk_inside,)),
            # The extra cost puts someone who stands on the threshold outside it, until they go in.
            Pattern(OTHER, (Step(STOPPED, within=("entrance",)),), extra_cost=9.0),
        ]
    return patterns


def _by_motion_alone() -> list[Pattern]:
    """The paper's patterns, for a shop at the top of the picture."""
    along, up, down = Step(ALONG, least_s=0.8), Step(("up",), least_s=1.2), Step(("down",), least_s=1.2)
    return [
        _passing(along),
        _browsing(Step(STOPPED)),
        Pattern("entering", (along, up)),
        Pattern("exiting", (down, along)),
        Pattern(OTHER, (up,)),
        Pattern(OTHER, (down,)),
    ]


def _passing(walk: Step) -> Pattern:
    return Pattern("passing", (walk,), least_s=1.5, merge_within_s=600.0, only_alone=True)


def _browsing(stop: Step) -> Pattern:
    # Smoothing takes a little off both ends of a stop: this is one of about two seconds.
    return Pattern("browsing", (stop,), "window", least_s=1.5, merge_within_s=4.0)
