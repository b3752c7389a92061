"""`train`, `classify`, `evaluate` and `discover`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import footfall
from footfall.cli.options import Classes, Columns, Data, Fps, Labels, Overwrite, Preset, Size, Timezone


def train(
    data: Data,
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The model folder.")],
    labels: Labels = None,
    preset: Preset = None,
    fps: Fps = None,
    columns: Columns = None,
    classes: Classes = None,
    size: Size = None,
    timezone: Timezone = None,
    overwrite: Overwrite = False,
) -> None:
    """Learn activities or body actions from a few examples."""
    from footfall.cli import display

    with display.progress_bar() as progress:
        model = footfall.train(
            data,
            out,
            labels=labels,
            preset=preset,
            fps=fps,
            columns=columns,
            classes=classes,
            size=size,
            timezone=timezone,
            overwrite=overwrite,
            progress=progress,
        )
    display.show_notes(model.notes)
    print(f"Learnt: {', '.join(model.labels)}\nBy:     {model.recogniser.basis}\nModel:  {out}")


def classify(
    inputs: Annotated[list[str], typer.Argument(metavar="INPUT...", help="Track files, or clips.")],
    model: Annotated[Path, typer.Option("--model", metavar="MODEL", help="The model folder.")],
    min_confidence: Annotated[float, typer.Option(metavar="P", help='Call anything less sure "unknown".')] = 0.0,
    fps: Fps = None,
    columns: Columns = None,
    classes: Classes = None,
    size: Size = None,
    timezone: Timezone = None,
) -> None:
    """Print id,label,confidence for each track or clip, as CSV."""
    from footfall.cli import display
    from footfall.storage.runs import spreadsheet_safe

    with display.progress_bar() as progress:
        table = footfall.classify(
            *inputs,
            model=model,
            min_confidence=min_confidence,
            fps=fps,
            columns=columns,
            classes=classes,
            size=size,
            timezone=timezone,
            progress=progress,
        )
    sys.stdout.write(spreadsheet_safe(table).write_csv())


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
    columns: Columns = None,
    classes: Classes = None,
    size: Size = None,
    timezone: Timezone = None,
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
            columns=columns,
            classes=classes,
            size=size,
            timezone=timezone,
            overwrite=overwrite,
            progress=progress,
        )
    if isinstance(scored, footfall.Agreement):
        display.show_agreement(scored)
    else:
        display.show_evaluation(scored)
    if out:
        print(f"Report: {out / 'evaluation.html'}")


def discover(
    tracks: Annotated[Path, typer.Argument(metavar="TRACKS", help="A track file, a video or a result.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write.")],
    scene: Annotated[Path | None, typer.Option(metavar="FILE", help="A scene whose picture to draw on.")] = None,
    fps: Fps = None,
    columns: Columns = None,
    classes: Classes = None,
    size: Size = None,
    overwrite: Overwrite = False,
) -> None:
    """Find regimes, common routes and unusual tracks, without labels."""
    from footfall.cli import display

    with display.progress_bar() as progress:
        found = footfall.discover(
            tracks,
            out,
            scene=scene,
            fps=fps,
            columns=columns,
            classes=classes,
            size=size,
            overwrite=overwrite,
            progress=progress,
        )
    for table in (found.regimes[:, :5], found.routes, found.unusual[:10, :6]):
        display.show_frame(table)
    print(f"Report: {out / 'report.html'}")


def train_detector(
    folders: Annotated[list[Path], typer.Argument(metavar="FOLDER...", help="Photographs in COCO's format.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write. Running again goes on from there.")],
    partly_labelled: Annotated[
        list[Path] | None, typer.Option(metavar="FOLDER", help="Photographs in which some people have no box.")
    ] = None,
    steps: Annotated[int, typer.Option(help="Of 32 pictures each.")] = 10_000,
) -> None:
    """Train the network that finds people. It needs the train extra."""
    import logging

    logging.basicConfig(format="%(message)s")
    logging.getLogger("footfall").setLevel(logging.INFO)
    print(footfall.train_detector(*folders, out=out, partly_labelled=partly_labelled or (), steps=steps))


VERBS = (train, classify, evaluate, discover, train_detector)
