"""`export`."""

from pathlib import Path
from typing import Annotated

import typer

import footfall
from footfall.cli.options import Classes, Columns, Size, Timezone


def export(
    source: Annotated[Path, typer.Argument(metavar="SOURCE", help="A result folder or a track file.")],
    out: Annotated[
        Path, typer.Option(metavar="FILE", help=".txt (MOT), .xml or .zip (CVAT), .csv, .tsv, .parquet or .xlsx.")
    ],
    format: Annotated[
        str | None, typer.Option(metavar="NAME", help="boris; or mot, cvat and so on, whatever the suffix.")
    ] = None,
    table: Annotated[
        str | None, typer.Option(metavar="NAME", help="A result's activities, counts or another of its tables.")
    ] = None,
    only: Annotated[str | None, typer.Option(metavar="SOURCE", help="One source of a result that has several.")] = None,
    fps: Annotated[float | None, typer.Option(metavar="N", help="The video's frame rate, to count frames in.")] = None,
    columns: Columns = None,
    classes: Classes = None,
    size: Size = None,
    timezone: Timezone = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a different file.")] = False,
) -> None:
    """Write a result or tracks as MOT, CVAT, BORIS, CSV, Parquet or xlsx."""
    footfall.export(
        source,
        out,
        format=format,
        table=table,
        only=only,
        fps=fps,
        columns=columns,
        classes=classes,
        size=size,
        timezone=timezone,
        overwrite=overwrite,
    )
    print(f"Exported: {out}")


VERBS = (export,)
