"""Train an action model."""

from collections.abc import Sequence

import numpy as np

from footfall.action.channels import distances, embed, learn_channel
from footfall.action.classifier import Channel, Classifier, with_mirrored
from footfall.action.model import ActionModel
from footfall.action.motion import Motion
from footfall.action.options import DEFAULT, ActionOptions
from footfall.action.svm import GreedySearch
from footfall.errors import FootfallError
from footfall.threads import in_threads, serial_algebra
from footfall.types import Floats, Ints

ENOUGH_ACTORS = 4  # of each action, for cross-validation to tell good channels from lucky ones
MAX_WINDOWS = 500  # shared among the clips, as each costs time whenever the model is used
IDLE = 0.25  # a window with less of the motion energy of its clip's busiest one is a pause, not the action


def fit(
    motions: Sequence[Motion],
    labels: Sequence[str],
    groups: Sequence[str] | None = None,
    options: ActionOptions = DEFAULT,
    *,
    windows: bool = True,
) -> ActionModel:
    """Learn from one label for each clip, which must have been described with the same options.

    Args:
        groups: Each clip's actor. Cross-validation keeps an actor on one side.
        windows: Also learn from short windows of the clips, for `Spotter`. Scoring whole clips does not need that.
    """
    names, classes = np.unique(np.array(labels, str), return_inverse=True)
    if len(names) < 2:
        raise FootfallError("the examples", "they show fewer than two actions", "Add clips of another action")
    clips = np.arange(len(motions))
    actors = clips if groups is None else np.unique(np.array(groups, str), return_inverse=True)[1]
    sources = actors if actors.any() else clips
    enough = np.median([len(np.unique(sources[classes == action])) for action in range(len(names))]) >= ENOUGH_ACTORS
    channels = options.channels if enough else options.basic_channels
    of_clips = _fit_classifier(motions, classes, actors, clips, channels, options)
    of_windows = None
    if windows:
        cuts = [_windows(motion, options.window_s, max(MAX_WINDOWS // len(motions), 1)) for motion in motions]
        owners = np.repeat(clips, [len(cut) for cut in cuts])
        examples = [window for cut in cuts for window in cut]
        of_windows = _fit_classifier(examples, classes[owners], actors[owners], owners, options.basic_channels, options)
    return ActionModel(tuple(names.tolist()), options, of_clips, of_windows)


def _windows(motion: Motion, length: float, max_windows: int) -> list[Motion]:
    """Cut a clip into overlapping windows of `length` seconds, and return an even spread of the busy ones."""
    first, last = motion.times[0], motion.times[-1] + 1e-6
    starts = np.linspace(first, max(last - length, first), 1 + round(max(last - first - length, 0) / (length / 3)))
    cuts = [motion.between(start, start + length) for start in starts]
    energies = np.array([cut.energy.sum() for cut in cuts])
    busy = [cut for cut, energy in zip(cuts, energies, strict=True) if len(cut) and energy >= IDLE * energies.max()]
    count = min(len(busy), max_windows)
    return [busy[(2 * i + 1) * len(busy) // (2 * count)] for i in range(count)]


def _fit_classifier(
    motions: Sequence[Motion], classes: Ints, actors: Ints, clips: Ints, names: Sequence[str], options: ActionOptions
) -> Classifier:
    views, count = with_mirrored(motions) if options.mirror else motions, len(motions)

    def measure(name: str) -> tuple[Channel, Floats]:
        learnt = learn_channel(name, views)
        points = embed(name, learnt, views, options.segments)
        distance = distances(points, points[:count]).reshape(-1, count, count)
        scale = float(distance.min(axis=0).sum()) / (count * (count - 1)) + 1e-6
        return Channel(name, scale, learnt, points[:count].copy()), distance / scale

    with serial_algebra():
        channels, distance = zip(*in_threads(measure, names), strict=True)
        search = GreedySearch(np.array(distance), classes, actors, clips, options)
        setting = search.choose()
    return Classifier(
        channels=tuple(channels[i] for i in setting.channels),
        segments=options.segments,
        mirror=setting.mirror,
        gamma=options.gamma,
        cost=setting.cost,
        weights=search.weights(setting),
        classes=classes,
        inverse_temperature=search.inverse_temperature(setting),
        novelty_threshold=search.novelty_threshold(setting),
    )
