"""The verbs that learn: `train`, `classify`, `evaluate`, `discover`, `train-detector` and `flow`."""

import logging
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import footfall
from footfall.cli import display
from footfall.cli.options import SOURCE, takes

Data = Annotated[Path, Argument(metavar="DATA", help="A track file, a folder of class folders of clips, or video.")]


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
    data: Data,
    out: Annotated[Path | None, Option(metavar="DIR", help="Also write tables and a page here.")] = None,
    **options: Any,
) -> None:
    """Measure how well the examples can be learnt, or how well a result agrees with a coding."""
    scored = display.with_progress(footfall.evaluate, data, out=out, **options)
    if isinstance(scored, footfall.Agreement):
        display.show_agreement(scored)
    else:
        display.show_evaluation(scored)
    if out:
        print(f"Report: {out / 'evaluation.html'}")


@takes(*SOURCE, "overwrite")
def discover(
    tracks: Annotated[Path, Argument(metavar="TRACKS", help="A track file, a video or a result.")],
    out: Annotated[Path, Option(metavar="DIR", help="Where to write.")],
    scene: Annotated[Path | None, Option(metavar="FILE", help="A scene whose picture to draw on.")] = None,
    **options: Any,
) -> None:
    """Find regimes, common routes and unusual tracks, without labels."""
    found = display.with_progress(footfall.discover, tracks, out, scene=scene, **options)
    display.show_frame(found.regimes.drop("var_x", "var_y", "cov_xy"))
    display.show_frame(found.routes)
    display.show_frame(found.unusual.head(10).drop("route_nats", "motion_nats"))
    print(f"Report: {out / 'report.html'}")


@takes("partly_labelled", "steps")
def train_detector(
    folders: Annotated[list[Path], Argument(metavar="FOLDER...", help="Photographs in COCO's format.")],
    out: Annotated[Path, Option(metavar="DIR", help="Where to write. Running again goes on from there.")],
    **options: Any,
) -> None:
    """Train the network that finds people. It needs the train extra."""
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


VERBS = (train, classify, evaluate, discover, train_detector, flow)
