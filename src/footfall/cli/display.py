"""Tables on standard output; progress and notes on standard error."""

import sys
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from rich import box, progress
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from footfall.wording import duration, number, rate, ratio

if TYPE_CHECKING:
    import polars as pl

    from footfall.api.report import Report
    from footfall.result import Result, Totals
    from footfall.training.agreement import Agreement
    from footfall.training.count_check import CountCheck
    from footfall.training.evaluation import Evaluation

MAX_SOURCES = 40
MAX_PERIODS = 200
UNWRAPPED = 400  # columns, where the output is not a terminal


def with_progress[Outcome](verb: Callable[..., Outcome], *arguments: Any, **options: Any) -> Outcome:
    """Call a verb of the API with a progress bar."""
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
        return verb(*arguments, progress=advance, **options)


def show_summary(result: Result) -> None:
    show_notes(result.notes)
    overall, groups = result.totals(), result.totals(groups=True)
    rows = [(Text(footage.name), result.totals(footage.name)) for footage in result.footage[:MAX_SOURCES]]
    if len(result.cameras) > 1:  # two cameras may see the same people, so their sum means nothing
        for camera in result.cameras:
            if len(camera.sources) > 1 or len(result.footage) > MAX_SOURCES:
                title = Text(f"{camera.name}: all {len(camera.sources)}", "bold")
                rows.append((title, result.totals(camera=camera.name)))
    else:
        if len(result.footage) > 1:
            rows.append((Text(f"all {len(result.footage)}", "bold"), overall))
        if groups != overall:
            rows.append((Text("as groups"), groups))
    show_table(["source", *overall.counts, "capture"], ([name, *_cells(totals)] for name, totals in rows))
    if result.action_names:
        budget = result.time_budget.filter(kind="action").drop("kind").rename({"name": "action"})
        show_frame(budget["action", "bouts", "seconds"].group_by("action").sum().sort("action"))
    if overall.staff:
        print(f"Staff, left out of these counts: {overall.staff}")


def show_report(report: Report, with_sales: bool) -> None:
    show_notes(report.notes)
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
        for row in report.table.to_dicts()
    ]
    shown = {
        "like for like": any(row["like for like"] != row["entered/hour"] for row in rows),
        "conversion": with_sales,
    }
    headings = [heading for heading in rows[0] if shown.get(heading, True)]
    show_table(headings, ([row[heading] for heading in headings] for row in rows))


def show_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"Note: {note}", file=sys.stderr)


def show_evaluation(scored: Evaluation) -> None:
    show_notes(scored.notes)
    low, high = scored.interval
    print(f"Accuracy {scored.accuracy:.1%} (95% interval {low:.1%} to {high:.1%}), by {scored.method}.")
    print(f"Confidence is off by {scored.calibration_error:.1%} on average.")
    rows = ([row[0], str(row[1]), _ranged(*row[2:5]), _ranged(*row[5:])] for row in scored.classes.rows())
    show_table(["class", "examples", "recall", "precision"], rows)
    _show_confusion("true class \\ named as", scored.labels, scored.confusion.tolist())


def show_agreement(scored: Agreement) -> None:
    show_notes(scored.notes)
    print(*scored.sentences, sep="\n")
    show_frame(scored.classes)
    if scored.seconds:
        _show_confusion("seconds coded \\ found as", scored.labels, scored.confusion.round(1).tolist())


def show_count_check(scored: CountCheck) -> None:
    show_notes(scored.notes)
    periods, names = scored.comparison, [*scored.places, "activity"]
    sources = ["source"] if periods["source"].n_unique() > 1 and "camera" not in names else []
    remarks = ["not_scored"] if periods["not_scored"].count() else []
    for table, labels, last in (
        (periods.head(MAX_PERIODS), ["period", *sources, *names], remarks),
        (scored.totals, names, ["accuracy"]),
    ):
        rows = (
            [
                *(row[name] or "" for name in labels),
                *(number(row[name]) for name in ("manual", "counted")),
                "" if row["difference"] is None else f"{row['difference']:+,}" if row["difference"] else "0",
                *(rate(row[name], 1) if name == "accuracy" else row[name] or "" for name in last),
            ]
            for row in table.to_dicts()
        )
        if len(table):
            show_table([*labels, "manual", "counted", "difference", *(name.replace("_", " ") for name in last)], rows)
    if len(periods) > MAX_PERIODS:
        print(f"The first {MAX_PERIODS} of {len(periods):,} rows are shown, and --out writes them all.")
    print(scored.sentence)


def _show_confusion(corner: str, labels: Sequence[str], matrix: list[list[float]]) -> None:
    rows = (
        [f"{place:>2} {label}", *(str(cell or "·") for cell in cells)]
        for place, (label, cells) in enumerate(zip(labels, matrix, strict=True), 1)
    )
    show_table([corner, *(str(place + 1) for place in range(len(labels)))], rows)


def show_frame(frame: pl.DataFrame) -> None:
    cells = (
        ["-" if cell is None else f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in row]
        for row in frame.rows()
    )
    show_table(frame.columns, cells)


def show_comparison(comparison: pl.DataFrame) -> None:
    rows = (
        [name, "not in it" if due is None else f"{due:.1f} s", "missed" if time is None else f"{time:.1f} s"]
        for name, due, time in comparison.rows()
    )
    show_table(["activity", "in the script", "found"], rows)
    scripted, found = comparison["scripted"], comparison["found"]
    right = scripted.count() - found.null_count()
    print(
        f"Found {right} of the script's {scripted.count()} activities, and {scripted.null_count()} that are not in it."
    )


def _cells(totals: Totals) -> list[str]:
    share = totals.capture_rate
    return [*(f"{count:,}" for count in totals.counts.values()), "-" if share is None else f"{share:.0%}"]


def _ranged(share: float | None, low: float, high: float) -> str:
    return "-" if share is None else f"{share:.0%} ({low:.0%} to {high:.0%})"


def show_table(headings: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> None:
    columns = (Column(heading, justify="right" if n else "left", overflow="fold") for n, heading in enumerate(headings))
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for row in rows:
        table.add_row(*row)
    Console(width=None if sys.stdout.isatty() else UNWRAPPED, markup=False, emoji=False).print(table)
