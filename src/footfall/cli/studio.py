"""`studio`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import footfall
from footfall.cli.options import Classes, Columns, Detector, Fps, Overwrite, Size, Timezone


def studio(
    sources: Annotated[
        list[Path], typer.Argument(metavar="SOURCE...", help="Videos or track files of one view, or a result.")
    ],
    scene: Annotated[Path | None, typer.Option(metavar="FILE", help="Zones to begin from.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to save. By default the result, or NAME-studio.")
    ] = None,
    picture: Annotated[Path | None, typer.Option(metavar="FILE", help="A picture to go beneath tracks.")] = None,
    model: Annotated[list[Path] | None, typer.Option(metavar="DIR", help="A model to count with as well.")] = None,
    blur: Annotated[bool, typer.Option(help="Make people unrecognisable in clips.")] = True,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
    port: Annotated[int, typer.Option(metavar="N", help="By default, any that is free.", show_default=False)] = 0,
    fps: Fps = None,
    detector: Detector = None,
    start: Annotated[str | None, typer.Option(metavar="TIME", help="When the recording begins.")] = None,
    timezone: Timezone = None,
    columns: Columns = None,
    classes: Classes = None,
    size: Size = None,
    overwrite: Overwrite = False,
) -> None:
    """Draw zones, check the counts and teach new activities, in your browser."""
    from footfall.cli import display

    with display.progress_bar() as progress:
        running = footfall.studio(
            *sources,
            scene=scene,
            out=out,
            picture=picture,
            model=model,
            blur=blur,
            browser=browser,
            port=port,
            fps=fps,
            detector=detector,
            start=start,
            timezone=timezone,
            columns=columns,
            classes=classes,
            size=size,
            overwrite=overwrite,
            wait=False,
            progress=progress,
        )
    print(f"Studio: {running.url}", flush=True)
    print(f"Your work is saved in {running.folder}. Press Ctrl+C to stop.", file=sys.stderr)
    running.wait()


VERBS = (studio,)
