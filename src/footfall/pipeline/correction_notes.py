"""What a result says of its corrections."""

from collections import Counter

import polars as pl

from footfall.result import Result


def correction_notes(result: Result) -> list[str]:
    """Return a note on how many rows were checked and changed, and one on corrections that fit nothing."""
    applied, notes = result.corrections.filter("applied"), []
    if len(applied):
        verdicts, found = Counter(applied["verdict"]), applied.drop_nulls("row_id").filter(pl.col("verdict") != "added")
        changed = len(found.filter(pl.col("verdict") != "confirmed"))
        parts = [f"{verdicts[verdict]:,} {verdict}" for verdict in ("relabelled", "removed") if verdicts[verdict]]
        if staff := len(applied.filter(verdict="staff").unique(["source", "person_id"])):
            parts.append(f"{staff:,} marked as staff")
        checked = f"{_several(len(found), 'row was', 'rows were')} checked and {changed:,} changed"
        clauses = [f"{checked} ({', '.join(parts)})" if parts else checked]
        for verdict, one, many in (
            ("added", "missed row was", "missed rows were"),
            ("merged", "pair of people was", "pairs of people were"),
            ("split", "person was", "people were"),
        ):
            if verdicts[verdict]:
                clauses.append(f"{_several(verdicts[verdict], one, many)} {verdict}")
        notes.append(f"These counts are corrected: {'; '.join(clauses)}.")
    if unused := len(result.corrections) - len(applied):
        notes.append(f"{_several(unused, 'correction fits', 'corrections fit')} nothing here. The studio lists them.")
    return notes


def _several(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"
