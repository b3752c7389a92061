"""Each verb of the command: its arguments, its call of the API, and what it shows."""

import json
import logging
import os
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

import footfall
from footfall.cli import display
from footfall.cli.options import CAMERA, PERIOD, SOURCE, takes

Data = Annotated[
    Path, Argument(metavar="DATA", help="A track file, a folder with a subfolder of clips for each action, or video.")
]

_DELIVERY = ("mqtt", "mqtt_prefix", "discovery_prefix", "webhook", "listen")


def demo(out: Annotated[Path, Option(metavar="DIR", help="Where to write.")] = Path("footfall-demo")) -> None:
    """Try footfall on a rendered shop front. The counts are compared with what really happened."""
    shown = display.with_progress(footfall.demo, out)
    display.show_comparison(shown.comparison)
    display.show_summary(shown.result)
    print(f"Video:  {shown.video}\nReport: {shown.report}")


@takes("config", *PERIOD, *CAMERA, "start", "ran", "preset", *SOURCE, "video", "clips", "scheduler", "overwrite")
def analyze(
    sources: Annotated[
        list[Path] | None,
        Argument(metavar="SOURCE...", help="Videos, folders of videos or frames, track files or results."),
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="The result folder.")] = None,
    skip_idle: Annotated[bool, Option(hidden=True)] = False,
    **options: Any,
) -> None:
    """Count who entered, exited, passed, browsed or queued. This writes tables and a report."""
    out = out or _folder_of(options)
    if skip_idle:
        print("--skip-idle has no effect: empty stretches are analysed like any other.", file=sys.stderr)

    def show(result: footfall.Result) -> None:
        told = set(map(str, result.failures))  # by the error
        display.show_summary(replace(result, notes=tuple(note for note in result.notes if note not in told)))
        print(f"Report: {out / 'report.html'}")
        if "video" in options:
            print(f"Videos: {out / 'videos'}")
        if "clips" in options:
            print(f"Clips:  {out / 'clips'}")

    try:
        show(display.with_progress(footfall.analyze, *sources or (), out=out, **options))
    except footfall.IncompleteError as error:
        show(error.result)
        raise


@takes("fps", "detector", "every_frame", "detections")
def track(
    video: Annotated[Path, Argument(metavar="VIDEO")],
    out: Annotated[Path, Option(metavar="FILE", help="The track file: .txt (MOTChallenge), .csv or .parquet.")],
    **options: Any,
) -> None:
    """Write the tracks of the people in a video."""
    people = display.with_progress(footfall.track, video, out, **options)["track_id"].n_unique()
    print(f"{people} {'person' if people == 1 else 'people'}: {out}")


@takes(
    "config", *PERIOD, "scene", "picture", "model", "blur", "browser", "port", "detector", "start", *SOURCE, "overwrite"
)
def studio(
    sources: Annotated[
        list[Path] | None, Argument(metavar="SOURCE...", help="Videos or tracks from one camera, or a result folder.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Where to save. By default, the result folder or NAME-studio.")
    ] = None,
    **options: Any,
) -> None:
    """Draw zones, check counts and teach new activities. This opens a page in your browser."""
    running = display.with_progress(footfall.studio, *sources or (), out=out, wait=False, **options)
    print(f"Studio: {running.url}", flush=True)
    print(f"Your work is saved in {running.folder}. Press Ctrl+C to stop.", file=sys.stderr)
    running.wait()


@takes("config", *PERIOD, "hours", "sales", "overwrite")
def report(
    out: Annotated[Path, Option(metavar="FILE", help="The HTML file to write.")],
    results: Annotated[
        list[Path] | None, Argument(metavar="RESULT...", help="Folders that analyze or watch wrote.")
    ] = None,
    name: Annotated[
        list[str] | None, Option(metavar="TEXT", help="A result's name in the report. Give it once for each result.")
    ] = None,
    **options: Any,
) -> None:
    """Compare weeks, cameras or shops. The report can keep to opening hours, and include sales."""
    display.show_report(footfall.report(results or [], out=out, names=name, **options))
    print(f"Report: {out}")


@takes("overwrite")
def figures(
    result: Annotated[Path, Argument(metavar="RESULT", help="A folder that analyze or watch wrote.")],
    out: Annotated[Path, Option(metavar="DIR", help="Where to write.")],
    format: Annotated[str, Option(metavar="NAME", help="svg, pdf or png.")] = "svg",
    **options: Any,
) -> None:
    """Save a result's charts and maps as SVG, PDF or PNG files."""
    made = footfall.figures(result, out, format=format, **options)
    display.show_notes(made.notes)
    for file in made.files:
        print(file)


@takes("format", "table", "only", *PERIOD, *SOURCE, "overwrite")
def export(
    source: Annotated[Path, Argument(metavar="SOURCE", help="A result folder or a track file.")],
    out: Annotated[Path, Option(metavar="FILE", help=".txt (MOT), .xml or .zip (CVAT), .csv, .tsv, .parquet, .xlsx.")],
    **options: Any,
) -> None:
    """Convert a result or tracks to another format. It writes MOT, CVAT, BORIS, CSV, Parquet or xlsx."""
    footfall.export(source, out, **options)
    print(f"Exported: {out}")


@takes("labels", "preset", *SOURCE, "overwrite")
def train(data: Data, out: Annotated[Path, Option(metavar="MODEL", help="The model folder.")], **options: Any) -> None:
    """Learn activities or body actions from a few examples."""
    model = display.with_progress(footfall.train, data, out, **options)
    display.show_notes(model.notes)
    print(f"Learnt: {', '.join(model.labels)}\nBy:     {model.recogniser.basis}\nModel:  {out}")


@takes("min_confidence", *SOURCE)
def classify(
    inputs: Annotated[list[str], Argument(metavar="INPUT...", help="Track files, or clips.")],
    model: Annotated[Path, Option("--model", metavar="MODEL", help="The model folder.")],
    **options: Any,
) -> None:
    """Print id,label,confidence for each track or clip, as CSV."""
    from footfall.storage.runs import spreadsheet_safe

    table = display.with_progress(footfall.classify, *inputs, model=model, **options)
    sys.stdout.write(spreadsheet_safe(table).write_csv())


@takes("labels", "preset", "folds", "examples_per_class", "draws", *SOURCE, "overwrite")
def evaluate(
    data: Annotated[Path, Argument(metavar="DATA", help="Examples, as for train; or a result folder to check.")],
    out: Annotated[Path | None, Option(metavar="DIR", help="Also write tables and a page here.")] = None,
    **options: Any,
) -> None:
    """Check a count, or test how well examples can be learnt. A result is compared with a manual count or a coding."""
    scored = display.with_progress(footfall.evaluate, data, out=out, **options)
    if isinstance(scored, footfall.Agreement):
        display.show_agreement(scored)
    elif isinstance(scored, footfall.CountCheck):
        display.show_count_check(scored)
    else:
        display.show_evaluation(scored)
    if out:
        print(f"Report: {out / 'evaluation.html'}")


@takes(*SOURCE, "overwrite")
def discover(
    tracks: Annotated[Path, Argument(metavar="TRACKS", help="A track file, a video or a result.")],
    out: Annotated[Path, Option(metavar="DIR", help="Where to write.")],
    scene: Annotated[
        Path | None, Option(metavar="FILE", help="A scene file, for its picture and its ground plane.")
    ] = None,
    **options: Any,
) -> None:
    """Find common routes and unusual tracks, without labels. It also finds the usual ways of moving."""
    found = display.with_progress(footfall.discover, tracks, out, scene=scene, **options)
    if found.in_metres:
        display.show_notes(["Places are in metres, and speeds in m/s."])
    display.show_frame(found.regimes.drop("var_x", "var_y", "cov_xy"))
    display.show_frame(found.routes)
    display.show_frame(found.unusual.head(10).drop("route_nats", "motion_nats"))
    print(f"Report: {out / 'report.html'}")


@takes("partly_labelled", "steps")
def train_detector(
    folders: Annotated[list[Path], Argument(metavar="FOLDER...", help="Labelled photographs, in COCO's format.")],
    out: Annotated[Path, Option(metavar="DIR", help="Where to write. A stopped run resumes from here.")],
    **options: Any,
) -> None:
    """Train the network that finds people. This needs footfall[train]."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("footfall").setLevel(logging.INFO)
    print(footfall.train_detector(*folders, out=out, **options))


@takes("method")
def flow(
    first: Annotated[Path, Argument(metavar="IMAGE")],
    second: Annotated[Path, Argument(metavar="IMAGE")],
    out: Annotated[Path, Option(metavar="FILE", help="Middlebury .flo, or a colour-wheel .png.")],
    **options: Any,
) -> None:
    """Write the optical flow from one picture to another."""
    footfall.optical_flow(first, second, out=out, **options)
    print(f"Flow: {out}")


@takes("config", *CAMERA, "preset", "timezone", *_DELIVERY, "keep_days", "certificate", "verify_certificate")
def watch(
    cameras: Annotated[
        list[str] | None,
        Argument(metavar="URL...", help="RTSP or HTTP addresses, or local cameras' numbers. NAME=URL names a camera."),
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Where to store the counts. Later runs add to it.")] = None,
    **options: Any,
) -> None:
    """Count from live cameras. What people do is stored, and printed as JSON Lines."""
    footfall.watch(*cameras or (), out=out, on_message=_print_message, on_note=_print_note, **options)


def _folder_of(options: dict[str, Any]) -> Path:
    """Return the result folder that the project file names."""
    if "config" not in options:
        raise BadParameter("name the result folder", param_hint="--out")
    from footfall.api.project_file import ProjectFile

    return ProjectFile.open(options["config"], {}).out


def _print_message(message: dict[str, Any]) -> None:
    # Unbuffered: a kill leaves no half of a line, and a reader who has stalled cannot hold up the exit.
    line = f"{json.dumps(message)}\n".encode()
    try:
        while line:
            line = line[os.write(sys.stdout.fileno(), line) :]
    except OSError as error:
        fix = "Check what it goes to, and start again. The messages are kept"
        raise footfall.FootfallError("standard output", f"it cannot be written ({error.strerror})", fix) from None


def _print_note(note: str) -> None:
    with suppress(OSError):
        sys.stderr.write(f"{note}\n")


VERBS = (
    demo,
    analyze,
    track,
    studio,
    report,
    figures,
    watch,
    export,
    train,
    classify,
    evaluate,
    discover,
    train_detector,
    flow,
)
