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
from footfall.action.motion import Motion, joined
from footfall.action.options import Options
from footfall.errors import FootfallError
from footfall.pipeline.actions import shots_of
from footfall.pipeline.camera_tracks import CameraTracks
from footfall.pipeline.models import Recogniser
from footfall.training.clips import describe_clips, find_clips, usual_cache
from footfall.training.examples import Examples, lone_class_notes, number_classes
from footfall.types import Floats, Ints, Progress


def describe_all(paths: Sequence[Path], options: Options, fps: float | None, progress: Progress | None) -> list[Motion]:
    finished: list[Path] = []

    def done(path: Path) -> None:
        finished.append(path)
        if progress:
            progress("clips", len(finished), len(paths))

    if progress:
        progress("clips", 0, len(paths))
    return describe_clips(paths, options, fps=fps, cache=usual_cache(), done=done)


def clip_examples(
    folder: Path, options: Options, fps: float | None, windows: bool, progress: Progress | None
) -> Examples:
    clips = find_clips(folder)
    motions = describe_all([clip.path for clip in clips], options, fps, progress)
    ids, actions, actors = zip(
        *((clip.path.relative_to(folder).as_posix(), clip.action, clip.actor) for clip in clips), strict=True
    )
    return motion_examples(list(ids), motions, list(actions), actors, options, windows, folder)


def span_examples(
    videos: dict[str, Path],
    spans: pl.DataFrame,
    options: Options,
    fps: float | None,
    windows: bool,
    track: Callable[[Path], CameraTracks],
    progress: Progress | None,
) -> Examples:
    """Unlabelled time takes no part. A span with a person_id is of that tracked person, else of the one actor."""
    whole: dict[tuple[str, int | None], Motion] = {}
    for (source,), own in spans.group_by("source", maintain_order=True):
        if own["person_id"].has_nulls():
            (whole[source, None],) = describe_all([videos[source]], options, fps, progress)
        if wanted := own["person_id"].drop_nulls().unique().to_list():
            whole |= {
                (source, person): one
                for person, one in _of_people(videos[source], track(videos[source]), wanted, options).items()
            }
    ids, motions = [], []
    for source, person, start, end in spans["source", "person_id", "start", "end"].rows():
        ids.append(f"{source} {start:g}-{end:g}" + (f" person {person}" if person else ""))
        motions.append(whole[source, person].between(start, end))
        if not len(motions[-1]):
            raise FootfallError(
                ids[-1], "nobody is seen in this span", "Check its times, which are seconds into the video"
            )
    actors = spans.select(pl.coalesce("actor", pl.concat_str("source", "person_id", separator=" ", ignore_nulls=True)))
    return motion_examples(
        ids, motions, spans["label"].to_list(), actors.to_series().to_list(), options, windows, "the labels"
    )


def _of_people(path: Path, reading: CameraTracks, wanted: list[int], options: Options) -> dict[int, Motion]:
    people = reading.people
    if absent := [person for person in wanted if not 1 <= person <= len(people)]:
        raise FootfallError(path, f"it has no person {absent[0]}", "Use the ids that `footfall track` gives")
    wanted = sorted(wanted)
    parts: dict[int, list[Motion]] = defaultdict(list)
    people = people.only(np.isin(np.arange(1, len(people) + 1), wanted))
    describers = [FeatureExtractor(options.motion) for _ in wanted]
    for shots in shots_of(reading.footage.parts, options.motion.rate, people):
        for track, own in shots.items():
            for frame, box in own:
                parts[track] += describers[track].push(frame.time, frame.luma, box)
    return {person: joined(parts[track] + describers[track].flush()) for track, person in enumerate(wanted)}


def motion_examples(
    ids: list[str],
    motions: list[Motion],
    actions: list[str],
    actors: Sequence[str],
    options: Options,
    windows: bool,
    subject: object,
) -> Examples:
    labels, classes = number_classes(actions, subject)
    numbers = np.unique(np.array(actors, object), return_inverse=True)[1]
    # Names such as wave_01 give each class one "actor", and nothing could be both learnt and tested.
    apart = np.median([len(set(numbers[classes == one])) for one in range(len(labels))]) >= 2
    notes = lone_class_notes(labels, classes)
    notes += ["The examples do not show who is in them, so one person may be both trained and tested on."] * (not apart)

    def learn(chosen: Ints) -> Recogniser:
        picked = chosen.tolist()
        groups = [actors[i] for i in picked] if apart else None
        return fit([motions[i] for i in picked], [actions[i] for i in picked], groups, options, windows=windows)

    def predict(model: Recogniser, chosen: Ints) -> Floats:
        assert isinstance(model, ActionModel)
        return model.probabilities([motions[i] for i in chosen.tolist()])

    digest = hashlib.sha256(repr((ids, actions, actors)).encode() + b"".join(one.velocity.tobytes() for one in motions))
    return Examples(ids, labels, classes, digest.hexdigest()[:16], notes, learn, predict, numbers if apart else None)
