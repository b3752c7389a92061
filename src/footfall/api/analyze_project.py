"""`analyze --config`: add a project's new recordings to its history, and report on them."""

from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from footfall import __version__
from footfall.api.project_file import ProjectFile
from footfall.batch.checkpoints import claim
from footfall.batch.history_update import update_history
from footfall.batch.runner import Batch, cluster
from footfall.batch.site_history import update_sites
from footfall.errors import FootfallError
from footfall.pipeline.run import parameters_as_json
from footfall.pipeline.stored import check_not_live
from footfall.pipeline.stored_audits import audit_sentences
from footfall.pipeline.stored_period import Days, days_of, open_period, usual_period
from footfall.reports.pages import render_report
from footfall.result import MEASURE_COLUMNS, Failure, Result
from footfall.storage.audits import audits_digest
from footfall.storage.folder import REPORT, RESULT
from footfall.storage.history import History, read_history
from footfall.storage.history_writer import writing_history
from footfall.storage.runs import Destination
from footfall.types import Progress


def analyze_project(
    project: ProjectFile,
    days: Days,
    scheduler: str | None,
    overwrite: bool,
    progress: Progress | None,
) -> tuple[Result, list[FootfallError]]:
    """Update the project's result folder. Return the result of the report's period, and the files that failed."""
    out, sites = project.out, project.sites()
    check_not_live(out)
    with ExitStack() as held:
        checkpoints = held.enter_context(claim(out, RESULT))
        history = read_history(out) or History(out)
        cameras = project.cameras(history.states)
        destination = Destination(out, RESULT, {"project": project.name, "version": __version__}, overwrite)
        batch = Batch(checkpoints, progress, held.enter_context(cluster(scheduler)) if scheduler else None)
        more: dict[str, Any] = {"parameters": parameters_as_json()}
        with writing_history(destination, history, more) as writer:
            changes = update_history(writer, cameras, sites, project.settings.bin_minutes * 60, batch)
            changes.notes += filter(None, (one.note for one in project.scenes()))
            if not history.recordings:
                nothing = FootfallError(project.file.path, "its cameras have no recordings yet", "Check their folders")
                raise next(iter(changes.errors), nothing)
            history.failures = tuple(map(Failure.of, changes.errors))
            update_sites(writer, changes.touched)
            if added := days_of(changes.added, history.project):
                history.index["added"] = [day.isoformat() for day in added]
            result, before = open_period(history, days if any(days) else usual_period(history), compared=True)
            result = replace(result, notes=(*changes.notes, *result.notes)) if changes.notes else result
            for name in MEASURE_COLUMNS:
                writer.write_table(name, getattr(result, name))
            more["audits"], audits = audits_digest(out), audit_sentences(out, history)
            (writer.stage / REPORT).write_text(render_report(result, before, audits), encoding="utf-8")
            more |= {"notes": result.notes, "failures": list(map(str, history.failures))}
        if not changes.errors:
            checkpoints.clear()
    return result, changes.errors
