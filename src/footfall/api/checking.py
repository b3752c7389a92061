"""`evaluate` of a result: check it against what someone counted or coded."""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import Any

from footfall.api.arguments import PathName
from footfall.errors import FootfallError
from footfall.formats.hints import Hints
from footfall.formats.labels import read_spans
from footfall.formats.manual_counts import is_coding, read_manual_count
from footfall.reports.pages import render
from footfall.result import Result
from footfall.storage.runs import Destination, FolderLayout, spreadsheet_safe
from footfall.training.agreement import Agreement, agreement_with
from footfall.training.count_check import CountCheck, check_count
from footfall.training.count_periods import footage_days

COMPARISON = FolderLayout("evaluation", "evaluation.json", 1, ("comparison.csv", "evaluation.html"))


def check_result(
    result: Result, labels: Any, out: PathName | None, hints: Hints, overwrite: bool = False
) -> Agreement | CountCheck:
    """Score a result against the manual count or the coding in `labels`, and write the comparison to `out`."""
    if labels is None:
        cause = "a result is scored against a manual count or a coding"
        raise FootfallError("evaluate", cause, "Give it with --labels")
    # Whoever stood at the door wrote down the door's time, wherever this computer is.
    zone: Any = next((one.clock.tzinfo for one in result.footage if one.clock), None)
    hints = replace(hints, timezone=hints.timezone or zone)
    scored: Agreement | CountCheck
    if is_coding(labels, hints):
        coding = read_spans(labels, hints).of_sources([footage.name for footage in result.footage])
        scored, page = agreement_with(result, coding), "agreement.html"
    else:
        names = (*result.activity_names, *result.action_names)
        count = read_manual_count(labels, hints, names, footage_days(result.footage))
        scored, page = check_count(result, count, hints), "count_check.html"
    if out is not None:
        table = spreadsheet_safe(scored.comparison).write_csv().encode()
        destination = Destination(Path(out), COMPARISON, {"counts": hashlib.sha256(table).hexdigest()[:16]}, overwrite)
        with destination.writing({"notes": scored.notes}) as stage:
            (stage / "comparison.csv").write_bytes(table)
            html = render(page, title="Manual against counted", scored=scored)
            (stage / "evaluation.html").write_text(html, encoding="utf-8")
    return scored
