"""What a report says of the audits in a result's folder."""

from dataclasses import replace
from pathlib import Path

from footfall.errors import FootfallError
from footfall.measures.audit.outcome import AuditOutcome, audit_outcomes, score_audit
from footfall.pipeline.stored import open_folder
from footfall.result import Result
from footfall.storage.audits import Audit, begun_audits
from footfall.storage.history import History

_SCORED_TABLES = ("activities", "crossings", "corrections", "found_activities", "found_crossings")


def audit_sentences(folder: Path, whole: Result | History | None = None) -> list[str]:
    """Return a sentence for each audit in a folder, or one that says why they cannot be read.

    They are scored against the `whole` result, whichever period is reported on. By default it is the stored one.
    """
    try:
        audits = begun_audits(folder)
    except FootfallError as error:  # which must not cost a long run its result
        return [f"The audit is left out: {error.args[1]}."]
    if not audits:
        return []
    whole = whole or open_folder(folder)
    if isinstance(whole, History):
        return [_score_in_history(whole, audit).sentence for audit in audits]
    return [outcome.sentence for outcome in audit_outcomes(whole, folder)]


def _score_in_history(history: History, audit: Audit) -> AuditOutcome:
    """Only the recordings that the audit was drawn from are read."""
    audited = [one for one in history.recordings if one.footage.name in audit.sources]
    outcome = score_audit(history.result(audited, _SCORED_TABLES), audit)
    seen = sum(one.seconds_seen for one in history.footage if one.camera == outcome.camera)
    return replace(outcome, seconds_uncovered=round(seen - outcome.seconds_covered, 3))
