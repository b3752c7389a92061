"""The `report` verb, and what it returns."""

import html
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from footfall.api.arguments import Day, PathName, as_days, flattened
from footfall.api.project_file import ProjectFile
from footfall.batch.site_history import is_current
from footfall.errors import FootfallError
from footfall.measures.changes import Change
from footfall.measures.date_range import period_before, period_text
from footfall.measures.hours import parse_hours
from footfall.measures.periods import Busiest
from footfall.measures.site_sales import reading_once
from footfall.measures.site_summary import sites_table
from footfall.measures.tables import with_hours, with_site_tables
from footfall.pipeline.stored import Amend
from footfall.pipeline.stored_audits import audit_sentences
from footfall.pipeline.stored_period import open_corrected, open_period, usual_period
from footfall.reports.contents import Contents, add_sales
from footfall.reports.pages import MARK, compare, render_comparison, render_full_report
from footfall.result import Result
from footfall.storage.atomic import new_file, writing_to
from footfall.storage.history import History


@dataclass(frozen=True)
class Report:
    """A report's figures, its page, and the file that the page was written to, if any."""

    table: pl.DataFrame
    """A row for each result, or each camera of one. The rates per hour and `matched_capture_rate` are like for like."""
    html: str = field(repr=False)
    path: Path | None
    notes: tuple[str, ...] = ()
    """What the figures rest on: the hours as they were read, the time in common, and how sales were counted."""

    sites: pl.DataFrame = field(default_factory=pl.DataFrame, repr=False)
    """A row for each site, summed over its doors. docs/sites.md lists the columns."""
    zones: pl.DataFrame = field(default_factory=pl.DataFrame, repr=False)
    """A row for each line, entrance, zone and queue of each camera."""
    busiest: Mapping[str, list[Busiest]] = field(default_factory=dict, repr=False)
    """The busiest hour and quarter of an hour of each site, and of each camera that is not at one of those."""
    changes: Mapping[tuple[str, str], list[Change]] = field(default_factory=dict, repr=False)
    """For a period of one result: each figure against the period before, by "site" or "camera" and its name."""

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 80vh; border: 0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'


def report(
    *results: Result | PathName | Sequence[Result | PathName],
    out: PathName | None = None,
    hours: str | Sequence[str] | None = None,
    sales: PathName | Sequence[PathName] | None = None,
    names: str | Sequence[str] | None = None,
    config: PathName | None = None,
    first_day: Day | None = None,
    last_day: Day | None = None,
    overwrite: bool = False,
) -> Report:
    """Report on one result, or compare several weeks, cameras or shops.

    Args:
        results: Results, or their folders.
        out: An HTML file to write. An earlier report there is replaced.
        hours: Count only within these, such as "9:00-18:00" or "Mon-Fri 9-18, Sat 10-16". They override a site's.
        sales: A CSV file or workbook of receipts or of totals, or one for each site or result. It adds conversion.
        names: What to call each result. By default, its folder's name.
        config: A project file, whose sites' hours and sales apply. Its `out` is the result, unless one is given.
        first_day: The first day to report on, as "2027-03-08". With no period, a project's long history is reported
            on as `analyze` last did.
        last_day: The last day, which is included. One result's period is compared with that of the same length before.
        overwrite: Let `out` replace a file that is not a report.

    Example:
        >>> result = footfall.demo("demo").result
        >>> footfall.report(result, out="demo.html").table["entered", "went_by"].row(0)
        (4, 7)
    """
    given, labels = flattened(results), flattened([names])
    project = None if config is None else ProjectFile.open(config, {})
    given = given or ([project.out] if project else [])
    if not given:
        raise FootfallError("report", "there is no result to report on", "Name a folder that analyze has written")
    if labels and len(labels) != len(given):
        cause = f"there are {len(labels)} for {len(given)} results"
        raise FootfallError("names", cause, "Give one name for each result, in the same order")
    path = None if out is None else _checked(Path(out), overwrite)
    text = None if hours is None else ", ".join(flattened([hours]))
    opening, days = None if text is None else parse_hours(text), as_days(first_day, last_day)
    shown, notes = [], []

    def within_hours(result: Result) -> Result:
        changed = with_hours(result, text or "")
        if changed.site_days["matched_visitors"].count() < result.site_days["matched_visitors"].count() and not sales:
            notes.append("The stored sales are of other hours, and are left out. Give --sales to have conversion.")
        return changed

    for one in given:
        source, folder = (one, None) if isinstance(one, Result) else (open_corrected(Path(one)), Path(one))
        period = usual_period(source) if isinstance(source, History) and not any(days) else days
        amendments = [*_present_sites(project, source), *([within_hours] if text else [])]
        result, before = open_period(source, period, len(given) == 1, amendments, folder)
        whole = source if isinstance(source, History) else None if any(days) else result
        audits = audit_sentences(folder, whole) if folder else []
        shown.append(Contents(result, opening, before, audits))
    _name_apart(shown, labels or _folder_names(given), chosen=bool(labels))
    if sales:
        add_sales(shown, [Path(file) for file in flattened([sales])])
    comparison = compare([section for one in shown for section in one.sections])
    page = render_comparison(shown, comparison) if len(shown) > 1 else render_full_report(shown[0], comparison, True)
    if path:
        with new_file(path) as file:
            file.write_text(page, encoding="utf-8")
    notes += [note for one in shown for note in one.notes]
    if len(shown) == 1 and (own := shown[0].result.period):
        against = "is compared with" if shown[0].before else "cannot be compared, as there is no footage of"
        notes.insert(0, f"{period_text(own)} {against} {period_text(period_before(*own))}.")
    return Report(
        comparison.table,
        page,
        path,
        tuple(dict.fromkeys([*comparison.notes, *notes])),
        sites_table([site for one in shown for site in one.sites]),
        pl.concat(one.zones for one in shown),
        {name: periods for one in shown for name, periods in one.busiest.items()},
        shown[0].changes,
    )


def _present_sites(project: ProjectFile | None, source: Result | History) -> list[Amend]:
    """Return what gives a result the project file's hours and sales, unless it is known to have them."""
    if not project or not (sites := project.sites()) or (isinstance(source, History) and is_current(source, sites)):
        return []
    read = reading_once()

    def amended(result: Result) -> Result:
        own = {site.name: site for site in result.project.sites}
        own |= {site.name: replace(site, doors=result.project.site(site.name).doors) for site in sites}
        changed = replace(result, project=replace(result.project, sites=tuple(own.values())))
        return with_site_tables(changed, read)

    return [amended]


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


def _name_apart(results: Sequence[Contents], names: Sequence[str], chosen: bool) -> None:
    """Name each camera and site after its result, as far as that tells them apart or the names were `chosen`."""
    for one, name in zip(results, names, strict=True):
        keeps_own = len(results) == 1 and one.sites and not chosen
        for section in one.sections if name and not keeps_own else ():
            section.name = f"{name}: {section.name}" if len(one.sections) > 1 else name
    sections = [section for one in results for section in one.sections]
    uses = Counter(section.name for section in sections)
    for number, section in enumerate(sections, 1):
        if uses[section.name] > 1:
            section.name += f" ({number})"
    uses = Counter(site.name for one in results for site in one.sites)
    for number, (one, name) in enumerate(zip(results, names, strict=True), 1):
        label = name if name and names.count(name) == 1 else f"result {number}"
        for place, site in enumerate(one.sites):
            if uses[site.name] > 1 or (chosen and name != site.name):
                one.sites[place] = replace(site, name=f"{label}: {site.name}")
