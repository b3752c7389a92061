"""Train an action model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from footfall.action.channels import distances, embed, learn_channel
from footfall.action.classifier import Channel, Classifier
from footfall.action.contrast import Contrast
from footfall.action.model import ActionModel
from footfall.action.motion import Motion, with_mirrored
from footfall.action.options import DEFAULT, ActionOptions
from footfall.action.svm import GreedySearch
from footfall.errors import FootfallError
from footfall.threads import in_threads, serial_algebra
from footfall.types import Floats, Ints

ENOUGH_ACTORS = 4  # of each action, for cross-validation to tell good channels from lucky ones
BASIC_SHARE = 0.7  # of the weight, with fewer actors than that: the other channels need more examples to settle
MAX_WINDOWS = 500  # shared among the clips, as each costs time whenever the model is used
WINDOWS_IN_CLIP = 3  # a window is this many times shorter than the usual clip, within the options' bounds
LONGER = 1.5  # times the usual window: it is not lengthened by less
ONE_ACTOR_MARGIN = 1.5  # times the windows' novelty threshold, where one actor cannot show how people differ


def fit(
    motions: Sequence[Motion],
    labels: Sequence[str],
    groups: Sequence[str] | None = None,
    options: ActionOptions = DEFAULT,
    *,
    windows: bool = True,
    ordinary: Sequence[Motion] = (),
) -> ActionModel:
    """Learn from one label for each clip, which must have been described with the same options.

    Args:
        groups: Each clip's actor. Cross-validation keeps an actor on one side.
        windows: Also learn from short windows of the clips, for `Spotter`. Scoring whole clips does not need that.
        ordinary: Windows of people who do none of the actions, for spotting to refuse.
    """
    names, classes = np.unique(np.array(labels, str), return_inverse=True)
    if len(names) < 2:
        raise FootfallError("the examples", "they show fewer than two actions", "Add clips of another action")
    clips = np.arange(len(motions))
    actors = clips if groups is None else np.unique(np.array(groups, str), return_inverse=True)[1]
    sources = actors if actors.any() else clips
    enough = np.median([len(np.unique(sources[classes == action])) for action in range(len(names))]) >= ENOUGH_ACTORS
    if enough or options.channels == options.basic_channels:
        of_clips = _fit_classifier(motions, classes, actors, clips, dict.fromkeys(options.channels, 1.0), options)
    else:
        weights = _mostly_basic(options)
        of_clips = _fit_classifier(motions, classes, actors, clips, weights, replace(options, select=False))
    if not windows:
        return ActionModel(tuple(names.tolist()), options, of_clips, None)
    window_s = min(float(np.median([motion.seconds for motion in motions])) / WINDOWS_IN_CLIP, options.max_window_s)
    channels = options.basic_channels
    if window_s >= LONGER * options.window_s:
        options, channels = replace(options, window_s=round(window_s, 1)), channels + options.cycle_channels
    cuts = [motion.busy_windows(options.window_s, max(MAX_WINDOWS // len(motions), 1)) for motion in motions]
    owners, examples = np.repeat(clips, [len(cut) for cut in cuts]), [window for cut in cuts for window in cut]
    of_windows = _fit_classifier(
        examples, classes[owners], actors[owners], owners, dict.fromkeys(channels, 1.0), options
    )
    if ordinary and all(len(set(actors[classes == action])) == 1 for action in range(len(names))):
        of_windows = replace(of_windows, novelty_threshold=ONE_ACTOR_MARGIN * of_windows.novelty_threshold)
    with serial_algebra():
        contrast = Contrast.fit(examples, classes[owners], ordinary) if ordinary else None
    return ActionModel(tuple(names.tolist()), options, of_clips, of_windows, contrast)


def _mostly_basic(options: ActionOptions) -> dict[str, float]:
    """Return a weight for each channel, of mean 1, of which the basic ones have BASIC_SHARE."""
    basic = np.isin(options.channels, options.basic_channels)
    weights = np.where(basic, BASIC_SHARE / basic.sum(), (1 - BASIC_SHARE) / (~basic).sum())
    return dict(zip(options.channels, (weights / weights.mean()).tolist(), strict=True))


def _fit_classifier(
    motions: Sequence[Motion],
    classes: Ints,
    actors: Ints,
    clips: Ints,
    weights: dict[str, float],
    options: ActionOptions,
) -> Classifier:
    views, count = with_mirrored(motions) if options.mirror else motions, len(motions)

    def measure(name: str) -> tuple[Channel, Floats]:
        learnt = learn_channel(name, views)
        points = embed(name, learnt, views, options.segments)
        distance = distances(points, points[:count]).reshape(-1, count, count)
        scale = float(distance.min(axis=0).sum()) / (count * (count - 1) * weights[name]) + 1e-6
        return Channel(name, scale, learnt, points[:count].copy()), distance / scale

    with serial_algebra():
        channels, distance = zip(*in_threads(measure, list(weights)), strict=True)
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
