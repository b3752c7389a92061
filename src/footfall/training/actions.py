"""Examples of body actions: a folder of clips, or spans labelled in longer videos."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from footfall.action.features import FeatureExtractor
from footfall.action.fit import fit
from footfall.action.model import ActionModel
from footfall.action.motion import Motion, concatenate_motions
from footfall.action.options import ActionOptions
from footfall.errors import FootfallError
from footfall.pipeline.actions import shots_of
from footfall.pipeline.camera_tracks import CameraTracks
from footfall.pipeline.models import Recogniser
from footfall.training.clips import describe_all, find_clips
from footfall.training.examples import Examples, lone_class_notes, number_classes
from footfall.types import Floats, Ints, Progress


def clip_examples(
    folder: Path, options: ActionOptions, fps: float | None, windows: bool, progress: Progress | None
) -> Examples:
    """Return the examples in a folder that has a subfolder of clips for each action."""
    clips = find_clips(folder)
    motions = describe_all([clip.path for clip in clips], options, fps, progress)
    ids, actors = [clip.path.relative_to(folder).as_posix() for clip in clips], tuple(clip.actor for clip in clips)
    return motion_examples(ids, motions, [clip.action for clip in clips], actors, options, windows, folder)


def span_examples(
    videos: dict[str, Path],
    spans: pl.DataFrame,
    options: ActionOptions,
    fps: float | None,
    windows: bool,
    track: Callable[[Path], CameraTracks],
    progress: Progress | None,
) -> Examples:
    """Return an example for each labelled span of the videos, which are keyed by the spans' `source`.

    A span with a person_id is of that person, as `track` finds them. Any other is of the video's one actor.
    """
    whole: dict[tuple[str, int | None], Motion] = {}
    for (source,), own in spans.group_by("source", maintain_order=True):
        if own["person_id"].has_nulls():
            (whole[source, None],) = describe_all([videos[source]], options, fps, progress)
        if wanted := own["person_id"].drop_nulls().unique().to_list():
            described = _of_people(videos[source], track(videos[source]), wanted, options)
            whole |= {(source, person): motion for person, motion in described.items()}
    ids, motions = [], []
    for source, person, start, end in spans["source", "person_id", "start", "end"].rows():
        ids.append(f"{source} {start:g}-{end:g}" + (f" person {person}" if person else ""))
        motions.append(whole[source, person].between(start, end))
        if not len(motions[-1]):
            fix = "Check its times, which are seconds into the video"
            raise FootfallError(ids[-1], "nobody is seen in this span", fix)
    who = pl.coalesce("actor", pl.concat_str("source", "person_id", separator=" ", ignore_nulls=True))
    actors = spans.select(who).to_series().to_list()
    return motion_examples(ids, motions, spans["label"].to_list(), actors, options, windows, "the labels")


def _of_people(path: Path, tracked: CameraTracks, wanted: list[int], options: ActionOptions) -> dict[int, Motion]:
    """Return the features of each of the `wanted` people, by person_id."""
    people = tracked.people
    if absent := [person for person in wanted if not 1 <= person <= len(people)]:
        raise FootfallError(path, f"it has no person {absent[0]}", "Use the ids that `footfall track` gives")
    wanted = sorted(wanted)
    parts: dict[int, list[Motion]] = defaultdict(list)
    people = people.only(np.isin(np.arange(1, len(people) + 1), wanted))
    extractors = [FeatureExtractor(options.motion) for _ in wanted]
    for shots in shots_of(tracked.footage.parts, options.motion.rate, people):
        for track, own in shots.items():
            for frame, box in own:
                parts[track] += extractors[track].push(frame.time, frame.luma, box)
    return {
        person: concatenate_motions(parts[track] + extractors[track].flush()) for track, person in enumerate(wanted)
    }


def motion_examples(
    ids: list[str],
    motions: list[Motion],
    actions: list[str],
    actors: Sequence[str],
    options: ActionOptions,
    windows: bool,
    subject: object,
) -> Examples:
    """Return examples from clips that are already described.

    `windows` says whether their models must also spot actions in tracks. `subject` is what an error names.
    """
    labels, classes = number_classes(actions, subject)
    numbers = np.unique(np.array(actors, object), return_inverse=True)[1]
    # Names such as wave_01 give each class one "actor", and nothing could be both learnt and tested.
    has_actors = np.median([len(set(numbers[classes == one])) for one in range(len(labels))]) >= 2
    notes = lone_class_notes(labels, classes)
    if not has_actors:
        notes.append("The examples do not show who is in them, so one person may be both trained and tested on.")

    def learn(chosen: Ints) -> Recogniser:
        groups = [actors[i] for i in chosen] if has_actors else None
        return fit([motions[i] for i in chosen], [actions[i] for i in chosen], groups, options, windows=windows)

    def predict(model: Recogniser, chosen: Ints) -> Floats:
        assert isinstance(model, ActionModel)
        return model.probabilities([motions[i] for i in chosen])

    digest = hashlib.sha256(repr((ids, actions, actors)).encode() + b"".join(one.velocity.tobytes() for one in motions))
    groups = numbers if has_actors else None
    return Examples(ids, labels, classes, digest.hexdigest()[:16], notes, learn, predict, groups)
