"""Tables on standard output; progress and notes on standard error."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from rich import box, progress
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from footfall.wording import NOTHING, duration, number, rate, ratio

if TYPE_CHECKING:
    import polars as pl

    from footfall.api.report import Report
    from footfall.measures.periods import Busiest
    from footfall.project import Camera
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
    from footfall.measures.site_summary import sites_table
    from footfall.reports.contents import Contents

    show_notes(result.notes)
    contents = Contents(result)
    _show_sites(sites_table(contents.sites))
    if shops := [one for one in contents.sections if one.timeline.is_shop_front]:
        _show_activities(result, [one.result.cameras[0] for one in shops])
    if others := [one for one in contents.sections if not one.timeline.is_shop_front]:
        names = others[0].activity_names
        figures = ([one.timeline.funnel.people, *map(one.timeline.counts.get, names)] for one in others)
        rows = ([one.name, *map(number, own)] for one, own in zip(others, figures, strict=True))
        show_table(["camera", "people", *names], rows)
    _show_zones(contents.zones)
    _show_busiest(contents.busiest)
    if result.action_names:
        budget = result.time_budget.filter(kind="action").drop("kind").rename({"name": "action"})
        show_frame(budget["action", "bouts", "seconds"].group_by("action").sum().sort("action"))
    if staff := result.totals().staff:
        print(f"Staff, left out of these counts: {staff}")


def _show_activities(result: Result, cameras: Sequence[Camera]) -> None:
    """Show the counts of shop fronts: by source where those are few, and by camera."""
    own = {source for camera in cameras for source in camera.sources}
    sources = [footage.name for footage in result.footage if footage.name in own]
    by_camera = len(result.cameras) > 1  # two cameras may see the same people, so their sum means nothing
    too_many = len(sources) > MAX_SOURCES or any(camera.site for camera in cameras)
    rows = [] if by_camera and too_many else [(Text(name), result.totals(name)) for name in sources[:MAX_SOURCES]]
    if by_camera:
        for camera in cameras:
            if len(camera.sources) > 1 or too_many:
                title = Text(f"{camera.name}: all {len(camera.sources)}" if camera.sources[1:] else camera.name, "bold")
                rows.append((title, result.totals(camera=camera.name)))
    else:
        overall, groups = result.totals(), result.totals(groups=True)
        if len(sources) > 1:
            rows.append((Text(f"all {len(sources)}", "bold"), overall))
        if groups != overall:
            rows.append((Text("as groups"), groups))

    show_table(["source", *result.activity_names, "capture"], ([name, *_cells(totals)] for name, totals in rows))


def _cells(totals: Totals) -> list[str]:
    return [*map(number, totals.counts.values()), "-" if totals.capture_rate is None else rate(totals.capture_rate)]


def show_report(report: Report) -> None:
    show_notes(report.notes)
    _show_sites(report.sites)
    table = report.table.to_dicts()
    rows = [
        {
            "name": row["name"],
            "seen": duration(3600 * row["hours_seen"]),
            "missing": duration(3600 * row["hours_missing"]),
            "people": number(row["people"] if row["entered"] is None else None),
            "entered": number(row["entered"]),
            "went by": number(row["went_by"]),
            "capture": rate(row["capture_rate"], 1),
            "entered/hour": number(row["entered"] and ratio(row["entered"], row["hours_seen"]), 1),
            "like for like": number(row["entered_per_hour"], 1),
            "conversion": rate(row["conversion"], 1),
        }
        for row in table
    ]
    if all(row["like for like"] == row["entered/hour"] for row in rows):
        rows = [row | {"like for like": NOTHING} for row in rows]
    _show_filled(rows)
    _show_zones(report.zones)
    _show_busiest(report.busiest)
    doors = {("camera", row["name"]) for row in table if row["site"] and row["entered"] is not None}
    changes = [
        [name, *change.cells]
        for (kind, name), own in report.changes.items()
        for change in own
        if change.zone or (kind, name) not in doors or report.sites.is_empty()  # a site speaks for its doors
    ]
    if changes:
        show_table(["name", "figure", "now", "before", "change"], changes)


def _show_sites(sites: pl.DataFrame) -> None:
    rows = [
        {
            "site": row["name"],
            "entries": number(row["entering"]),
            "exits": number(row["exiting"]),
            "conversion": rate(row["conversion"], 1),
            "most inside": number(row["max_occupancy"]),
            "mean visit": duration(row["mean_visit_s"]),
            "imbalance": number(row["imbalance"]),
            "whole days": f"{row['whole_days']} of {row['whole_days'] + row['days_down']}",
        }
        for row in sites.to_dicts()
    ]
    _show_filled(rows)
    show_notes(
        f"{name}: a door was down, so its counts are of its whole days. While all were seen, it had {seen:,} entries."
        for name, seen in sites.filter(sites["days_down"] > 0)["name", "entering_seen"].rows()
    )


def _show_zones(zones: pl.DataFrame) -> None:
    """Show the counting lines, with the entrances of a camera that has several; then the zones; then the queues."""
    rows = zones.to_dicts()
    doors = Counter(row["name"] for row in rows if row["kind"] == "entrance")
    several = len({row["name"] for row in rows}) > 1
    lines, places, queues = [], [], []
    for row in rows:
        name = f"{row['name']}: {row['zone']}" if several else row["zone"]
        stays = {"median": duration(row["median_stay_s"]), "90th percentile": duration(row["p90_stay_s"])}
        if row["kind"] == "line" or (row["kind"] == "entrance" and doors[row["name"]] > 1):
            lines.append({"line": name, "in": number(row["crossings_in"]), "out": number(row["crossings_out"])})
        elif row["kind"] == "queue":
            waited = {"waited": number(row["visits"]), "abandoned": number(row["abandoned"])}
            waited |= {"median wait": stays.pop("median")}
            queues.append({"queue": name, **waited, **stays, "longest queue": number(row["max_people"])})
        elif row["kind"] == "plain":
            places.append(
                {"zone": name, "visits": number(row["visits"]), **stays, "most at once": number(row["max_people"])}
            )
    for own in (lines, places, queues):
        _show_filled(own)


def _show_busiest(busiest: Mapping[str, Sequence[Busiest]]) -> None:
    empty = dict.fromkeys(("busiest hour", "busiest quarter hour"), NOTHING)
    cells = {name: {f"busiest {one.period}": str(one) for one in own} for name, own in busiest.items() if own}
    _show_filled([{"name": name} | empty | own for name, own in cells.items()])


def _show_filled(rows: Sequence[Mapping[str, str]]) -> None:
    """Show rows of text by their headings, without the columns that have nothing."""
    if rows:
        headings = [heading for heading in rows[0] if any(row[heading] != NOTHING for row in rows)]
        show_table(headings, ([row[heading] for heading in headings] for row in rows))


def show_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"Note: {note}", file=sys.stderr)


def show_evaluation(scored: Evaluation) -> None:
    show_notes(scored.notes)
    low, high = scored.interval
    print(f"Accuracy {scored.accuracy:.1%} (95% interval {low:.1%} to {high:.1%}), by {scored.method}.")
    print(f"Confidence is off by {scored.calibration_error:.1%} on average.")
    print(scored.refusals)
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


def _ranged(share: float | None, low: float, high: float) -> str:
    return "-" if share is None else f"{share:.0%} ({low:.0%} to {high:.0%})"


def show_table(headings: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> None:
    columns = (Column(heading, justify="right" if n else "left", overflow="fold") for n, heading in enumerate(headings))
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for row in rows:
        table.add_row(*row)
    Console(width=None if sys.stdout.isatty() else UNWRAPPED, markup=False, emoji=False).print(table)
