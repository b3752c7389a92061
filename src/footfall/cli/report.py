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
        list[Path] | None, typer.Option(metavar="FILE", help="A table of sales, for all the results or once for each.")
    ] = None,
    name: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="What to call a result. Give it once for each.")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a file that is not a report.")] = False,
) -> None:
    """Compare weeks, cameras or shops, within opening hours and against sales."""
    from rich.text import Text

    from footfall.cli import display
    from footfall.reports.wording import duration, number, rate, ratio

    made = footfall.report(results, out=out, hours=hours, sales=sales, names=name, overwrite=overwrite)
    display.show_notes(made.notes)
    rows: list[dict[str, str | Text]] = [
        {
            "name": Text(row["name"]),
            "seen": duration(3600 * row["hours_seen"]),
            "missing": duration(3600 * row["hours_missing"]),
            "entered": number(row["entered"]),
            "went by": number(row["went_by"]),
            "capture": rate(row["capture_rate"], 1),
            "entered/hour": number(ratio(row["entered"], row["hours_seen"]), 1),
            "like for like": number(row["entered_per_hour"], 1),
            "conversion": rate(row["conversion"], 1),
        }
        for row in made.table.to_dicts()
    ]
    shown = {"like for like": any(row["like for like"] != row["entered/hour"] for row in rows), "conversion": sales}
    headings = [heading for heading in rows[0] if shown.get(heading, True)]
    display.show_table(headings, ([row[heading] for heading in headings] for row in rows))
    print(f"Report: {out}")


VERBS = (report,)
