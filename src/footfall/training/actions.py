"""Examples of body actions: a folder of clips, or spans labelled in longer videos."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import count, tee
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import polars as pl

from footfall.action.fit import fit
from footfall.action.model import FORMAT, ActionModel
from footfall.action.motion import Motion, concatenate_motions
from footfall.action.options import ActionOptions, MotionOptions
from footfall.action.ordinary import PEOPLE, SECONDS, ordinary_motion
from footfall.detection.person_network import WEIGHTS
from footfall.errors import FootfallError
from footfall.formats.raw import check_file
from footfall.pipeline.actions import describe_clip, describe_people
from footfall.pipeline.camera_tracks import CameraTracks
from footfall.pipeline.models import Recogniser
from footfall.storage.atomic import new_file
from footfall.storage.cache import cache_folder
from footfall.threads import in_threads
from footfall.training.examples import Examples, lone_class_notes, number_classes
from footfall.types import Bools, Floats, Ints, Progress
from footfall.video.names import VIDEO_SUFFIXES
from footfall.video.reader import Video, whole


@dataclass(frozen=True)
class Clip:
    """A video of one actor doing one action."""

    path: Path
    action: str
    actor: str


def find_clips(folder: Path) -> list[Clip]:
    """Return the videos in or below each subfolder, which names their action. The actor is a file name up to `_`."""
    if not folder.is_dir():
        raise FootfallError(folder, "this is not a folder", "Give a folder with one subfolder of clips for each action")
    actions = sorted(path for path in folder.glob("[!.]*") if path.is_dir() and path.name != "__MACOSX")
    clips = [Clip(path, action.name, path.stem.partition("_")[0]) for action in actions for path in videos_in(action)]
    if len({clip.action for clip in clips}) < 2:
        cause = "fewer than two of its subfolders hold videos"
        raise FootfallError(folder, cause, "Put the clips of each action in a subfolder named after it")
    return clips


def videos_in(folder: Path) -> list[Path]:
    """Return the video files in or below a folder, in order, without hidden ones."""
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in VIDEO_SUFFIXES and path.is_file()
        if not any(part.startswith((".", "__MACOSX")) for part in path.relative_to(folder).parts)
    ]


def describe_all(
    paths: Sequence[Path], options: ActionOptions, fps: float | None = None, progress: Progress | None = None
) -> list[Motion]:
    """Return each video's features, from the user's cache where it has them. Worker threads call `progress`."""
    network = _digest(WEIGHTS)
    finished, tell = count(1), progress or (lambda *_: None)

    def work(path: Path) -> Motion:
        check_file(path)
        # An entry is named by the video's contents, so it outlives a move and not an edit.
        key = _digest(path), network, options.motion, fps
        motion = _cached(key, lambda: describe_video(path, options, fps))
        tell("clips", next(finished), len(paths))
        return motion

    tell("clips", 0, len(paths))
    return in_threads(work, paths)


def describe_video(path: Path, options: ActionOptions, fps: float | None = None) -> Motion:
    """Return the features of the one actor in a video, without the cache."""
    with closing(Video(whole(path, fps), options.motion.rate).frames()) as frames:
        pictures, times = tee(frames)
        return describe_clip((frame.luma for frame in pictures), (frame.time for frame in times), options, path)


def ordinary_people(options: MotionOptions) -> list[Motion]:
    """Return windows of rendered people who walk and stand, from the user's cache where it has them."""

    def render() -> Motion:
        each = in_threads(lambda seed: ordinary_motion(seed, options), range(PEOPLE))
        return concatenate_motions([replace(one, times=one.times + seed * SECONDS) for seed, one in enumerate(each)])

    in_turn = _cached(("ordinary", PEOPLE, options), render)
    return [in_turn.between(seed * SECONDS, (seed + 1) * SECONDS) for seed in range(PEOPLE)]


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _cached(key: object, make: Callable[[], Motion]) -> Motion:
    """Return the features that are kept under a key. A missing or bad entry is made again."""
    entry = cache_folder("motion") / f"{hashlib.sha256(repr((FORMAT, key)).encode()).hexdigest()[:32]}.npz"
    with suppress(OSError, ValueError, TypeError, EOFError, BadZipFile), entry.open("rb") as file:
        return Motion(**np.load(file))
    motion = make()
    with suppress(FootfallError), new_file(entry) as staged:  # a cache that cannot be written only costs time
        np.savez(staged, **vars(motion))
    return motion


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
    people = people.only(np.isin(np.arange(1, len(people) + 1), wanted))
    described = describe_people(tracked.footage.parts, people, options.motion)
    return dict(zip(sorted(wanted), map(concatenate_motions, described), strict=True))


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
        ordinary = ordinary_people(options.motion) if windows and options.contrast else []
        return fit(
            [motions[i] for i in chosen],
            [actions[i] for i in chosen],
            groups,
            options,
            windows=windows,
            ordinary=ordinary,
        )

    def predict(model: Recogniser, chosen: Ints) -> tuple[Floats, Bools]:
        assert isinstance(model, ActionModel)
        return model.judge([motions[i] for i in chosen])

    digest = hashlib.sha256(repr((ids, actions, actors)).encode() + b"".join(one.velocity.tobytes() for one in motions))
    groups = numbers if has_actors else None
    return Examples(ids, labels, classes, digest.hexdigest()[:16], notes, learn, predict, groups)
