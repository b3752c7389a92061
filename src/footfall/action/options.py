"""Options of the action recogniser. The paper's method and the default are two sets of values for the same code."""

import math
from dataclasses import dataclass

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


@dataclass(frozen=True)
class ActionOptions:
    """How a model is trained, which is stored with it. Channels are named as `footfall.action.channels` describes."""

    motion: MotionOptions = MotionOptions()
    channels: tuple[str, ...] = (
        "moments", "grid.change", "grid.thirds", "words.boundaries", "words.edges", "words.limbs",
        "phrases.boundaries", "phrases.edges", "phrases.limbs",
    )  # fmt: skip
    basic_channels: tuple[str, ...] = ("moments",)  # for windows, and where there are too few examples to choose
    window_s: float = 1.0  # about a stride of each leg
    segments: int = 1  # a clip is cut in this many before its statistics are taken
    mirror: bool = True  # an action is the same to the left and to the right, unless cross-validation says otherwise
    select: bool = True  # remove channels greedily
    gamma: float | None = 0.4  # the kernel's exponent is this times the channels' mean; None is their sum


@dataclass(frozen=True)
class SpottingParameters:
    """Thresholds for naming what a tracked person does. A slot is a third of the model's window."""

    min_window_steps: int = 3
    """Steps from one frame to the next. A window with fewer is not classified."""
    max_transition_slots: int = 3
    """Slots. An unfamiliar run no longer than this is taken for a change of action, and gets the best class."""
    max_gap_s: float = MAX_STEP_S
    """Seconds. If the person is unseen for longer than this and than a slot, their span ends."""


DEFAULT, SPOTTING = ActionOptions(), SpottingParameters()
_PAPER_CHANNELS = tuple(f"directions.{statistic}" for statistic in PAPER_STATISTICS)
PAPER = ActionOptions(
    MotionOptions(rate=25.0, flow="brox", path_s=0.2, sharpest_turn=math.pi / 2, shortest_path=0.02),
    channels=_PAPER_CHANNELS,
    basic_channels=_PAPER_CHANNELS,
    mirror=False,
    gamma=None,
)
PRESETS = {"default": DEFAULT, "paper": PAPER}
