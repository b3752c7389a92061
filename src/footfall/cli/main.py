"""The command's verbs."""

import atexit
import gc
import sys
from pathlib import Path
from typing import Annotated

import typer

import footfall

app = typer.Typer(
    help="Tell who entered, left, passed by or stopped at the window, from a fixed camera's video or from tracks.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Fps = Annotated[
    float | None, typer.Option(metavar="N", help="The true frame rate, where the file has none or a wrong one.")
]


def _show_version(asked: bool) -> None:
    if asked:
        print(f"footfall {footfall.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


@app.command()
def demo(out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write.")] = Path("footfall-demo")) -> None:
    """Render a shop front, analyse it, and compare with the script."""
    from footfall.cli import display

    with display.progress_bar() as progress:
        shown = footfall.demo(out, progress=progress)
    display.show_comparison(shown.comparison)
    display.show_summary(shown.result)
    print(f"Video:  {shown.video}\nReport: {shown.report}")


@app.command()
def analyze(
    sources: Annotated[
        list[Path],
        typer.Argument(metavar="SOURCE...", help="Videos, folders of videos, track files or earlier results."),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The result folder.")],
    scene: Annotated[Path | None, typer.Option(metavar="FILE", help="Zones, as LabelMe or footfall JSON.")] = None,
    fps: Fps = None,
    bin_minutes: Annotated[float, typer.Option(metavar="N", help="The length of the bins in counts.csv.")] = 15,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the result of a different run.")] = False,
) -> None:
    """Find who entered, exited, passed and browsed."""
    from footfall.cli import display

    with display.progress_bar() as progress:
        result = footfall.analyze(
            *sources, out=out, scene=scene, fps=fps, bin_minutes=bin_minutes, overwrite=overwrite, progress=progress
        )
    display.show_summary(result)
    print(f"Report: {out / 'report.html'}")


@app.command()
def track(
    video: Annotated[Path, typer.Argument(metavar="VIDEO")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="MOTChallenge .txt, .csv or .parquet.")],
    fps: Fps = None,
) -> None:
    """Write the tracks of the people in a video."""
    from footfall.cli import display

    with display.progress_bar() as progress:
        people = footfall.track(video, out, fps=fps, progress=progress)["track_id"].n_unique()
    print(f"{people} {'person' if people == 1 else 'people'}: {out}")


@app.command()
def flow(
    first: Annotated[Path, typer.Argument(metavar="IMAGE")],
    second: Annotated[Path, typer.Argument(metavar="IMAGE")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Middlebury .flo, or a colour-wheel .png.")],
    method: Annotated[str, typer.Option(metavar="NAME", help="brox, brox-fast, jet or dis.")] = "brox",
) -> None:
    """Write the optical flow from one picture to another."""
    footfall.optical_flow(first, second, method=method, out=out)
    print(f"Flow: {out}")


def main() -> None:
    # The libraries make a great many objects that never die. Searching them for cycles, at every few hundred more
    # and again on the way out, took a quarter of a short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    try:
        app(prog_name="footfall")
    except footfall.FootfallError as error:
        sys.exit(f"Error: {error}")
