"""`demo`, `analyze`, `track` and `flow`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

import footfall
from footfall.cli.options import Classes, Columns, Detector, EveryFrame, Fps, Overwrite, Size, Timezone


def demo(out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write.")] = Path("footfall-demo")) -> None:
    """Render a shop front, analyse it, and compare with the script."""
    from footfall.cli import display

    with display.progress_bar() as progress:
        shown = footfall.demo(out, progress=progress)
    display.show_comparison(shown.comparison)
    display.show_summary(shown.result)
    print(f"Video:  {shown.video}\nReport: {shown.report}")


def analyze(
    sources: Annotated[
        list[Path],
        typer.Argument(
            metavar="SOURCE...", help="Videos, folders of videos or frames, track files or earlier results."
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The result folder.")],
    scene: Annotated[Path | None, typer.Option(metavar="FILE", help="Zones, as LabelMe or footfall JSON.")] = None,
    model: Annotated[list[Path] | None, typer.Option(metavar="DIR", help="A trained model. May be repeated.")] = None,
    fps: Fps = None,
    start: Annotated[
        str | None, typer.Option(metavar="TIME", help='When the recording begins, as "2027-01-02 09:30".')
    ] = None,
    timezone: Timezone = None,
    ran: Annotated[
        list[str] | None,
        typer.Option(metavar="WHEN", help='When a tracker ran: "Mon-Sat 9-18", or START/END. May be repeated.'),
    ] = None,
    columns: Columns = None,
    classes: Classes = None,
    size: Size = None,
    detector: Detector = None,
    every_frame: EveryFrame = False,
    bin_minutes: Annotated[float, typer.Option(metavar="N", help="The length of the bins in counts.csv.")] = 15,
    staff_after_minutes: Annotated[
        float | None,
        typer.Option(metavar="N", help="Whoever stays longer is staff, unless they come and go like a customer."),
    ] = None,
    skip_idle: Annotated[bool, typer.Option(hidden=True)] = False,
    video: Annotated[bool, typer.Option("--video", help="Also write an annotated video of each source.")] = False,
    clips: Annotated[bool, typer.Option("--clips", help="Also write a short clip of each activity.")] = False,
    blur: Annotated[bool, typer.Option(help="Make people unrecognisable in thumbnails and video.")] = True,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Find who entered, exited, passed and browsed."""
    from footfall.cli import display

    if skip_idle:
        typer.echo("--skip-idle has no effect: empty stretches are analysed like any other.", err=True)

    def show(result: "footfall.Result") -> None:
        display.show_summary(result)
        print(f"Report: {out / 'report.html'}")
        print(f"Videos: {out / 'videos'}\n" * video + f"Clips:  {out / 'clips'}\n" * clips, end="")

    try:
        with display.progress_bar() as progress:
            result = footfall.analyze(
                *sources,
                out=out,
                scene=scene,
                model=model,
                fps=fps,
                start=start,
                timezone=timezone,
                ran=ran,
                columns=columns,
                classes=classes,
                size=size,
                detector=detector,
                every_frame=every_frame,
                bin_minutes=bin_minutes,
                staff_after_minutes=staff_after_minutes,
                video=video,
                clips=clips,
                blur=blur,
                scheduler=scheduler,
                overwrite=overwrite,
                progress=progress,
            )
    except footfall.IncompleteError as error:
        show(replace(error.result, notes=error.result.notes[len(error.failures) :]))
        raise
    show(result)


def track(
    video: Annotated[Path, typer.Argument(metavar="VIDEO")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="MOTChallenge .txt, .csv or .parquet.")],
    fps: Fps = None,
    detector: Detector = None,
    every_frame: EveryFrame = False,
    detections: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Another detector's boxes, as MOT text.")
    ] = None,
) -> None:
    """Write the tracks of the people in a video."""
    from footfall.cli import display

    with display.progress_bar() as progress:
        tracks = footfall.track(
            video, out, fps=fps, detector=detector, every_frame=every_frame, detections=detections, progress=progress
        )
    people = tracks["track_id"].n_unique()
    print(f"{people} {'person' if people == 1 else 'people'}: {out}")


def flow(
    first: Annotated[Path, typer.Argument(metavar="IMAGE")],
    second: Annotated[Path, typer.Argument(metavar="IMAGE")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Middlebury .flo, or a colour-wheel .png.")],
    method: Annotated[str, typer.Option(metavar="NAME", help="brox, brox-fast, jet or dis.")] = "brox",
) -> None:
    """Write the optical flow from one picture to another."""
    footfall.optical_flow(first, second, method=method, out=out)
    print(f"Flow: {out}")


VERBS = (demo, analyze, track, flow)
