"""The `report` verb, and what it returns."""

import html
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from footfall.api.arguments import PathName, flattened
from footfall.errors import FootfallError
from footfall.measures.hours import parse_hours
from footfall.measures.sales import read_sales
from footfall.pipeline.stored import open_result
from footfall.reports.pages import MARK, compare, render_comparison, render_full_report, sections_of
from footfall.reports.sections import Section
from footfall.result import Result
from footfall.storage.atomic import new_file, writing_to


@dataclass(frozen=True)
class Report:
    """A report's figures, its page, and the file that the page was written to, if any."""

    table: pl.DataFrame
    """A row for each result, or each camera of one. The rates per hour and `matched_capture_rate` are like for like."""
    html: str = field(repr=False)
    path: Path | None
    notes: tuple[str, ...] = ()
    """What the figures rest on: the hours as they were read, the time in common, and how sales were counted."""

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 80vh; border: 0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'


def report(
    *results: Result | PathName | Sequence[Result | PathName],
    out: PathName | None = None,
    hours: str | Sequence[str] | None = None,
    sales: PathName | Sequence[PathName] | None = None,
    names: str | Sequence[str] | None = None,
    overwrite: bool = False,
) -> Report:
    """Report on one result, or compare several weeks, cameras or shops.

    Args:
        results: Results, or their folders.
        out: An HTML file to write. An earlier report there is replaced.
        hours: Count only within these, such as "9:00-18:00" or "Mon-Fri 9-18, Sat 10-16". They override a site's.
        sales: A CSV file or workbook of receipts or of totals, or one for each result. It adds conversion.
        names: What to call each result. By default, its folder's name.
        overwrite: Let `out` replace a file that is not a report.

    Example:
        >>> result = footfall.demo("demo").result
        >>> footfall.report(result, out="demo.html").table["entered", "went_by"].row(0)
        (2, 6)
    """
    given, labels = flattened(results), flattened([names])
    if not given:
        raise FootfallError("report", "there is no result to report on", "Name a folder that analyze has written")
    if labels and len(labels) != len(given):
        cause = f"there are {len(labels)} for {len(given)} results"
        raise FootfallError("names", cause, "Give one name for each result, in the same order")
    path = None if out is None else _checked(Path(out), overwrite)
    opening = None if hours is None else parse_hours(", ".join(flattened([hours])))
    opened = [one if isinstance(one, Result) else open_result(Path(one)) for one in given]
    sections = _named([sections_of(result, opening) for result in opened], labels or _folder_names(given))
    days = {day for section in sections for day in section.timeline.days}
    comparison = compare(sections, [read_sales(Path(file), days) for file in flattened([sales])])
    if len(opened) > 1:
        page = render_comparison(sections, comparison)
    else:
        page = render_full_report(opened[0], sections, comparison, matched=True)
    if path:
        with new_file(path) as file:
            file.write_text(page, encoding="utf-8")
    return Report(comparison.table, page, path, comparison.notes)


def _checked(out: Path, overwrite: bool) -> Path:
    if out.suffix.lower() not in (".html", ".htm") or out.is_dir():
        raise FootfallError(out, "a report is one HTML file", "Give a file name that ends in .html")
    if out.exists() and not overwrite:
        with writing_to(out), out.open("rb") as file:
            if MARK.encode() not in file.read(1024):
                raise FootfallError(out, "it exists, and is not a report", "Choose another name, or add --overwrite")
    return out


def _folder_names(given: Sequence[Result | PathName]) -> list[str]:
    """Return the name of each result's folder, with as many parents as it takes to tell them apart."""
    paths = [None if isinstance(one, Result) else Path(one).resolve() for one in given]
    folders = {path for path in paths if path}
    depth = 1
    while len({path.parts[-depth:] for path in folders}) < len(folders):
        depth += 1
    return ["/".join(path.parts[-depth:]) if path else "" for path in paths]


def _named(by_result: Sequence[Sequence[Section]], names: Sequence[str]) -> list[Section]:
    """Name each section after its result, and its camera if that has several. Return them all, named apart."""
    for own, name in zip(by_result, names, strict=True):
        for section in own:
            section.name = f"{name}: {section.name}" if name and len(own) > 1 else name or section.name
    sections = [section for own in by_result for section in own]
    uses = Counter(section.name for section in sections)
    for number, section in enumerate(sections, 1):
        if uses[section.name] > 1:
            section.name += f" ({number})"
    return sections
