"""The verbs that count and report: `demo`, `analyze`, `track`, `studio`, `report` and `export`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import footfall
from footfall.cli import display
from footfall.cli.options import CAMERA, SOURCE, takes


def demo(out: Annotated[Path, Option(metavar="DIR", help="Where to write.")] = Path("footfall-demo")) -> None:
    """Render a shop front, analyse it, and compare with the script."""
    shown = display.with_progress(footfall.demo, out)
    display.show_comparison(shown.comparison)
    display.show_summary(shown.result)
    print(f"Video:  {shown.video}\nReport: {shown.report}")


@takes(*CAMERA, "start", "ran", *SOURCE, "video", "clips", "scheduler", "overwrite")
def analyze(
    sources: Annotated[
        list[Path], Argument(metavar="SOURCE...", help="Videos, folders of videos or frames, track files or results.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="The result folder.")],
    skip_idle: Annotated[bool, Option(hidden=True)] = False,
    **options: Any,
) -> None:
    """Find who entered, exited, passed and browsed."""
    if skip_idle:
        print("--skip-idle has no effect: empty stretches are analysed like any other.", file=sys.stderr)

    def show(result: "footfall.Result") -> None:
        told = set(map(str, result.failures))  # by the error
        display.show_summary(replace(result, notes=tuple(note for note in result.notes if note not in told)))
        print(f"Report: {out / 'report.html'}")
        if "video" in options:
            print(f"Videos: {out / 'videos'}")
        if "clips" in options:
            print(f"Clips:  {out / 'clips'}")

    try:
        show(display.with_progress(footfall.analyze, *sources, out=out, **options))
    except footfall.IncompleteError as error:
        show(error.result)
        raise


@takes("fps", "detector", "every_frame", "detections")
def track(
    video: Annotated[Path, Argument(metavar="VIDEO")],
    out: Annotated[Path, Option(metavar="FILE", help="MOTChallenge .txt, .csv or .parquet.")],
    **options: Any,
) -> None:
    """Write the tracks of the people in a video."""
    people = display.with_progress(footfall.track, video, out, **options)["track_id"].n_unique()
    print(f"{people} {'person' if people == 1 else 'people'}: {out}")


@takes("scene", "picture", "model", "blur", "browser", "port", "detector", "start", *SOURCE, "overwrite")
def studio(
    sources: Annotated[list[Path], Argument(metavar="SOURCE...", help="Videos or tracks of one view, or a result.")],
    out: Annotated[Path | None, Option(metavar="DIR", help="By default the result, or NAME-studio.")] = None,
    **options: Any,
) -> None:
    """Draw zones, check the counts and teach new activities, in your browser."""
    running = display.with_progress(footfall.studio, *sources, out=out, wait=False, **options)
    print(f"Studio: {running.url}", flush=True)
    print(f"Your work is saved in {running.folder}. Press Ctrl+C to stop.", file=sys.stderr)
    running.wait()


@takes("hours", "sales", "overwrite")
def report(
    results: Annotated[list[Path], Argument(metavar="RESULT...", help="Folders that analyze or watch wrote.")],
    out: Annotated[Path, Option(metavar="FILE", help="The HTML file to write.")],
    name: Annotated[list[str] | None, Option(metavar="TEXT", help="What to call a result; once for each.")] = None,
    **options: Any,
) -> None:
    """Compare weeks, cameras or shops, within opening hours and against sales."""
    display.show_report(footfall.report(results, out=out, names=name, **options), "sales" in options)
    print(f"Report: {out}")


@takes("format", "table", "only", *SOURCE, "overwrite")
def export(
    source: Annotated[Path, Argument(metavar="SOURCE", help="A result folder or a track file.")],
    out: Annotated[Path, Option(metavar="FILE", help=".txt (MOT), .xml or .zip (CVAT), .csv, .tsv, .parquet, .xlsx.")],
    **options: Any,
) -> None:
    """Write a result or tracks as MOT, CVAT, BORIS, CSV, Parquet or xlsx."""
    footfall.export(source, out, **options)
    print(f"Exported: {out}")


VERBS = (demo, analyze, track, studio, report, export)
