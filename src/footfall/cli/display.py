"""Tables on standard output; progress and notes on standard error."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich import box, progress
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

if TYPE_CHECKING:
    import polars as pl

    from footfall.result import Result, Totals
    from footfall.types import Progress

MOST_SOURCES = 40
UNWRAPPED = 400  # columns, where the output is not a terminal


@contextmanager
def progress_bar() -> Iterator[Progress]:
    console = Console(stderr=True)
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
    )
    bar = progress.Progress(
        *columns, progress.TimeRemainingColumn(), console=console, transient=True, disable=not console.is_terminal
    )
    task, shown = bar.add_task("starting", total=None), ""

    def advance(name: str, done: float, total: float | None) -> None:
        nonlocal shown, task
        if name != shown:
            bar.remove_task(task)
            task, shown = bar.add_task(name, total=total), name
            if bar.disable:
                print(f"{name}...", file=sys.stderr)
        bar.update(task, completed=done)

    with bar:
        yield advance


def show_summary(result: Result) -> None:
    for note in result.notes:
        print(f"Note: {note}", file=sys.stderr)
    overall = result.totals()
    headings = (*overall.counts, "capture")
    table = Table(Column("source", overflow="fold"), *(Column(h, justify="right", no_wrap=True) for h in headings))
    if len(result.footage) <= MOST_SOURCES:
        for footage in result.footage:
            table.add_row(Text(footage.name), *_cells(result.totals(footage.name)))
    if len(result.footage) > 1:
        table.add_section()
        table.add_row(f"all {len(result.footage)}", *_cells(overall), style="bold")
    _show(table)


def show_comparison(comparison: pl.DataFrame) -> None:
    table = Table("activity", Column("in the script", justify="right"), Column("found", justify="right"))
    for activity, scripted, found in comparison.rows():
        times = (
            "not in it" if scripted is None else f"{scripted:.1f} s",
            "missed" if found is None else f"{found:.1f} s",
        )
        table.add_row(activity, *times)
    _show(table)
    scripted, found = comparison["scripted"], comparison["found"]
    right = scripted.count() - found.null_count()
    print(
        f"Found {right} of the script's {scripted.count()} activities, and {scripted.null_count()} that are not in it."
    )


def _cells(totals: Totals) -> list[str]:
    rate = totals.capture_rate
    return [*(f"{count:,}" for count in totals.counts.values()), "-" if rate is None else f"{rate:.0%}"]


def _show(table: Table) -> None:
    table.box, table.pad_edge, table.collapse_padding = box.SIMPLE_HEAD, False, True
    Console(width=None if sys.stdout.isatty() else UNWRAPPED).print(table)
