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
Detector = Annotated[
    str | None, typer.Option(metavar="NAME", help="A neural detector: an ONNX file or a Hugging Face model.")
]
EveryFrame = Annotated[bool, typer.Option("--every-frame", help="Run the network on every frame; for a GPU.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the output of a different run.")]
Data = Annotated[
    Path, typer.Argument(metavar="DATA", help="A track file, a folder of class folders of clips, or video.")
]
Labels = Annotated[
    Path | None, typer.Option(metavar="FILE", help="CSV of track_id,label, or of start,end,label for video.")
]
Preset = Annotated[str | None, typer.Option(metavar="paper", help="Use the method just as it was published.")]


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
    model: Annotated[list[Path] | None, typer.Option(metavar="DIR", help="A trained model. May be repeated.")] = None,
    fps: Fps = None,
    detector: Detector = None,
    every_frame: EveryFrame = False,
    bin_minutes: Annotated[float, typer.Option(metavar="N", help="The length of the bins in counts.csv.")] = 15,
    staff_after_minutes: Annotated[
        float | None, typer.Option(metavar="N", help="Whoever stays longer is staff.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Find who entered, exited, passed and browsed."""
    from footfall.cli import display

    with display.progress_bar() as progress:
        result = footfall.analyze(
            *sources,
            out=out,
            scene=scene,
            model=model,
            fps=fps,
            detector=detector,
            every_frame=every_frame,
            bin_minutes=bin_minutes,
            staff_after_minutes=staff_after_minutes,
            overwrite=overwrite,
            progress=progress,
        )
    display.show_summary(result)
    print(f"Report: {out / 'report.html'}")


@app.command()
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


@app.command()
def train(
    data: Data,
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The model folder.")],
    labels: Labels = None,
    preset: Preset = None,
    fps: Fps = None,
    overwrite: Overwrite = False,
) -> None:
    """Learn activities or body actions from a few examples."""
    from footfall.cli import display

    with display.progress_bar() as progress:
        model = footfall.train(data, out, labels=labels, preset=preset, fps=fps, overwrite=overwrite, progress=progress)
    display.show_notes(model.notes)
    print(f"Learnt: {', '.join(model.labels)}\nBy:     {model.recogniser.basis}\nModel:  {out}")


@app.command()
def classify(
    inputs: Annotated[list[str], typer.Argument(metavar="INPUT...", help="Track files, or clips.")],
    model: Annotated[Path, typer.Option("--model", metavar="MODEL", help="The model folder.")],
    min_confidence: Annotated[float, typer.Option(metavar="P", help='Call anything less sure "unknown".')] = 0.0,
    fps: Fps = None,
) -> None:
    """Print id,label,confidence for each track or clip, as CSV."""
    from footfall.cli import display
    from footfall.storage.runs import spreadsheet_safe

    with display.progress_bar() as progress:
        table = footfall.classify(*inputs, model=model, min_confidence=min_confidence, fps=fps, progress=progress)
    sys.stdout.write(spreadsheet_safe(table).write_csv())


@app.command()
def evaluate(
    data: Data,
    labels: Labels = None,
    preset: Preset = None,
    folds: Annotated[int | None, typer.Option(metavar="N", help="Folds of the cross-validation.")] = None,
    examples_per_class: Annotated[
        int | None, typer.Option(metavar="N", help="Train on N of each, test on the rest.")
    ] = None,
    draws: Annotated[int, typer.Option(metavar="N", help="How often to draw those examples.")] = 10,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Also write tables and a page here.")] = None,
    fps: Fps = None,
    overwrite: Overwrite = False,
) -> None:
    """Measure how well the examples can be learnt, or how well a result agrees with a coding."""
    from footfall.cli import display

    with display.progress_bar() as progress:
        scored = footfall.evaluate(
            data,
            labels=labels,
            preset=preset,
            folds=folds,
            examples_per_class=examples_per_class,
            draws=draws,
            out=out,
            fps=fps,
            overwrite=overwrite,
            progress=progress,
        )
    if isinstance(scored, footfall.Agreement):
        display.show_agreement(scored)
    else:
        display.show_evaluation(scored)
    if out:
        print(f"Report: {out / 'evaluation.html'}")


@app.command()
def discover(
    tracks: Annotated[Path, typer.Argument(metavar="TRACKS", help="A track file, a video or a result.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write.")],
    scene: Annotated[Path | None, typer.Option(metavar="FILE", help="A scene whose picture to draw on.")] = None,
    fps: Fps = None,
    overwrite: Overwrite = False,
) -> None:
    """Find regimes, common routes and unusual tracks, without labels."""
    from footfall.cli import display

    with display.progress_bar() as progress:
        found = footfall.discover(tracks, out, scene=scene, fps=fps, overwrite=overwrite, progress=progress)
    for table in (found.regimes[:, :5], found.routes, found.unusual[:10, :6]):
        display.show_frame(table)
    print(f"Report: {out / 'report.html'}")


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
