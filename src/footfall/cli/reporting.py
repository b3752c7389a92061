"""`report`."""

from pathlib import Path
from typing import Annotated

import typer

import footfall


def report(
    results: Annotated[list[Path], typer.Argument(metavar="RESULT...", help="Folders that analyze or watch wrote.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The HTML file to write.")],
    hours: Annotated[
        list[str] | None, typer.Option(metavar="TIMES", help='Opening hours, as "9-18" or "Mon-Fri 9-18, Sat 10-16".')
    ] = None,
    sales: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A CSV of sales, for all the results or once for each.")
    ] = None,
    name: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="What to call a result. Give it once for each.")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a file that is not a report.")] = False,
) -> None:
    """Compare weeks, cameras or shops, within opening hours and against sales."""
    from rich.text import Text

    from footfall.cli import display
    from footfall.reporting.wording import duration, number, rate

    made = footfall.report(results, out=out, hours=hours, sales=sales, names=name, overwrite=overwrite)
    headings = ["name", "seen", "missing", "entered", "went by", "capture", "entered/hour"]
    rows: list[list[str | Text]] = [
        [
            Text(row["name"]),
            *(duration(3600 * row[column]) for column in ("hours_seen", "hours_missing")),
            *(number(row[column]) for column in ("entered", "went_by")),
            rate(row["capture_rate"], 1),
            number(row["entered_per_hour"], 1),
            *[rate(row["conversion"], 1)] * bool(sales),
        ]
        for row in made.table.to_dicts()
    ]
    display.show_table(headings + ["conversion"] * bool(sales), rows)
    print(f"Report: {out}")


VERBS = (report,)
