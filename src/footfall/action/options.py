"""Options of the action recogniser. The paper's method and the default are two sets of values for the same code."""

import math
from dataclasses import dataclass
from typing import Literal

PAPER_STATISTICS = ("max", "mean", "deviation", "first", "middle", "last")
UNKNOWN = "unknown"
MAX_STEP_S = 0.6  # limbs cannot be matched across a longer gap between frames


@dataclass(frozen=True)
class MotionOptions:
    """How frames become per-frame features. Lengths are in body heights."""

    rate: float = 10.0  # frames a second, at most
    flow: str = "brox-fast"  # the optical flow method
    path_s: float = 0.0  # how long particles are carried before they are seeded again; 0 is one step
    sharpest_turn: float = math.pi  # radians; a particle whose direction jumps by more has drifted
    shortest_path: float = 0.0  # a path whose ends are closer is noise
    locator: Literal["network", "background"] = "network"  # what finds the actor of a clip


@dataclass(frozen=True)
class ActionOptions:
    """How a model is trained, which is stored with it. Channels are named as `footfall.action.channels` describes."""

    motion: MotionOptions = MotionOptions()
    channels: tuple[str, ...] = (
        "moments", "grid.change", "grid.thirds", "words.boundaries", "words.edges", "words.limbs",
        "phrases.boundaries", "phrases.edges", "phrases.limbs",
    )  # fmt: skip
    basic_channels: tuple[str, ...] = ("moments",)  # for windows; among few actors, most of the weight
    cycle_channels: tuple[str, ...] = ("grid.max",)  # added for longer windows, which hold a whole repetition
    window_s: float = 1.0  # about a stride of each leg
    max_window_s: float = 2.0  # for long examples, whose actions may be slow to repeat
    contrast: bool = True  # with ordinary walking and standing, which are then `unknown`
    segments: int = 1  # a clip is cut in this many before its statistics are taken
    mirror: bool = True  # an action is the same to the left and to the right, unless cross-validation says otherwise
    select: bool = True  # remove channels greedily
    gamma: float | None = 0.4  # the kernel's exponent is this times the channels' mean; None is their sum


@dataclass(frozen=True)
class SpottingParameters:
    """Thresholds for naming what a tracked person does. A slot is a third of the model's window."""

    max_distance_ratio: float = 0.87
    """A window's distance from its action's examples, over that from ordinary people. At more it is `unknown`."""
    min_energy_share: float = 0.3
    """Of the motion energy of its action's quieter examples. A window with less is `unknown`."""
    min_window_steps: int = 3
    """Steps from one frame to the next. A window with fewer is not classified."""
    max_transition_slots: int = 3
    """Slots. An unfamiliar run no longer than this is taken for a change of action, and gets the best class."""
    max_gap_s: float = MAX_STEP_S
    """Seconds. If the person is unseen for longer than this and than a slot, their span ends."""


@dataclass(frozen=True)
class BodyParameters:
    """Thresholds for finding a body with the person network. Scores and shares run from 0 to 1."""

    start_score: float = 0.4  # for someone new in a clip
    follow_score: float = 0.2  # for someone who is expected there
    min_iou: float = 0.1  # with the box where they are expected
    search_s: float = 0.5  # between two searches of a clip's whole picture
    max_unseen_s: float = 0.6  # a shorter gap in a clip is bridged
    steady_s: float = 0.25  # to each side, for the median of a clip's actor's place
    max_followed: int = 4  # people in a clip at once
    alone_share: float = 0.7  # of someone's frames: if the actor is not seen in as many, they are the actor
    min_seen_share: float = 0.15  # of a clip's frames: with the actor in fewer, the network has not found them
    cropped_share: float = 0.7  # of an upright picture's height: a taller actor has been cropped, and it is taken whole
    hidden_feet: tuple[float, float] = (0.12, 0.24)  # box heights below the box: from a whole body to half of one
    hidden_sightings: int = 30  # of which that is the median
    half_body_gain: float = 1.35  # times the box's height, for half a body


DEFAULT, SPOTTING, BODIES = ActionOptions(), SpottingParameters(), BodyParameters()
_PAPER_CHANNELS = tuple(f"directions.{statistic}" for statistic in PAPER_STATISTICS)
PAPER = ActionOptions(
    MotionOptions(
        rate=25.0, flow="brox", path_s=0.2, sharpest_turn=math.pi / 2, shortest_path=0.02, locator="background"
    ),
    channels=_PAPER_CHANNELS,
    basic_channels=_PAPER_CHANNELS,
    cycle_channels=(),
    mirror=False,
    gamma=None,
    max_window_s=1.0,
    contrast=False,
)
PRESETS = {"default": DEFAULT, "paper": PAPER}
