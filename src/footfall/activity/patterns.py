"""Patterns: each activity written as a sequence of steps."""

from dataclasses import dataclass

from footfall.activity.parameters import ACTIVITY, ActivityParameters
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
    min_s: float = 0.0  # its shortest duration
    clearance: float = 0.0  # how far off `outside` begins, in seconds' walk
    state_penalty: float = 0.0  # nats added for each sample in this step


@dataclass(frozen=True)
class Pattern:
    """One way of doing an activity: the steps that it takes, in order, and how it is reported."""

    activity: str
    steps: tuple[Step, ...]
    zone: str = "plain"  # the place whose nearest zone a row is named after
    extra_cost: float = 0.0  # nats
    min_s: float = 0.0  # a briefer fit is not reported
    merge_within_s: float = 0.0  # two fits this close are one row
    only_alone: bool = False  # reported only for someone who did nothing else

    @property
    def is_turn(self) -> bool:
        """Whether the activity has a moment of its own, as a crossing does: the switch into its last step."""
        return len(self.steps) > 1


def built_in_patterns(scene: Scene, parameters: ActivityParameters = ACTIVITY) -> list[Pattern]:
    """Return the patterns of entering, exiting, passing, browsing and `other` that suit the scene's zones."""
    has_entrance, has_window = bool(scene.of_kind("entrance")), bool(scene.of_kind("window"))
    if not has_entrance and not has_window:
        return _by_motion_alone(parameters) if scene.by_motion_alone else [Pattern(OTHER, (Step(WALKING + STOPPED),))]
    walk_outside, walk_inside = Step(WALKING, outside=("entrance",)), Step(WALKING, within=("entrance",))
    stop = Step(STOPPED, ("window",) if has_window else (), ("entrance",))
    patterns = _passing_and_browsing(walk_outside, stop, parameters)
    if has_window:
        patterns.append(Pattern(OTHER, (Step(STOPPED, outside=("entrance", "window")),)))
    if has_entrance:
        patterns += [
            Pattern("entering", (walk_outside, walk_inside), "entrance"),
            Pattern("exiting", (walk_inside, walk_outside), "entrance"),
            Pattern(OTHER, (walk_inside,)),
            Pattern(OTHER, (Step(STOPPED, within=("entrance",)),), extra_cost=parameters.stopped_inside_cost),
        ]
    return patterns


def _by_motion_alone(parameters: ActivityParameters) -> list[Pattern]:
    """Return the first paper's patterns, for a shop at the top of the picture."""
    along = Step(ALONG, min_s=parameters.min_along_s)
    up, down = Step(("up",), min_s=parameters.min_vertical_s), Step(("down",), min_s=parameters.min_vertical_s)
    return [
        *_passing_and_browsing(along, Step(STOPPED), parameters),
        Pattern("entering", (along, up)),
        Pattern("exiting", (down, along)),
        Pattern(OTHER, (up,)),
        Pattern(OTHER, (down,)),
    ]


def _passing_and_browsing(walk: Step, stop: Step, given: ActivityParameters) -> list[Pattern]:
    return [
        Pattern("passing", (walk,), min_s=given.min_passing_s, merge_within_s=given.passing_merge_s, only_alone=True),
        Pattern("browsing", (stop,), "window", min_s=given.min_browsing_s, merge_within_s=given.browsing_merge_s),
    ]
