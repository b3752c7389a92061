"""The HTTP routes that the page calls."""

import os
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, FastAPI, Header, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.applications import Starlette
from starlette.routing import Mount, Route
from starlette.types import ASGIApp

from footfall.activity.discovery.zones import suggest_zones
from footfall.api.studio import bodies, moments
from footfall.api.studio.analysis import Analysis
from footfall.api.studio.auditor import Auditor
from footfall.api.studio.backdrop import as_jpeg, empty_scene
from footfall.api.studio.corrector import Corrector
from footfall.api.studio.counts import counts_as_json
from footfall.api.studio.guards import Guard
from footfall.api.studio.review import Review
from footfall.api.studio.state import StudioState
from footfall.api.studio.store import revision_of
from footfall.api.studio.trainer import Trainer
from footfall.api.studio.workspace import Workspace
from footfall.errors import FootfallError
from footfall.measures.date_range import period_text
from footfall.reports.pages import render_report
from footfall.result import CAPTURE_RATE_FORMULA
from footfall.scene.files import scene_as_json
from footfall.storage.folder import REPORT
from footfall.storage.runs import as_csv_table

STATIC = Path(__file__).with_name("static")
MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
# The report is made from a result that may be someone else's, so it gets an origin of its own and no network.
REPORT_POLICY = (
    "sandbox allow-scripts allow-modals; default-src 'none'; img-src data:; "
    "style-src 'unsafe-inline'; script-src 'unsafe-inline'"
)


def _current_state(request: Request, footfall_analysis: Annotated[str | None, Header()] = None) -> StudioState:
    """Return the folder's state, and refuse a page whose people are those of an earlier analysis."""
    state: StudioState = (workspace := request.app.state.workspace).state()
    if footfall_analysis not in (None, state.analysis.token):
        cause = "it has been analysed again, with other footage, since this page was opened"
        raise FootfallError(workspace.folder, cause, "Save the zones if you have changed them, and reload the page")
    return state


Current = Annotated[StudioState, Depends(_current_state)]


def build_app(workspace: Workspace, key: str) -> ASGIApp:
    """Return the web app. Every route is under `/key`, which keeps out the computer's other users."""
    app = FastAPI(openapi_url=None)
    app.state.workspace = workspace
    app.exception_handler(FootfallError)(_explain)
    app.exception_handler(RequestValidationError)(_explain_invalid)
    for add_routes in (_zone_routes, _review_routes, _audit_routes, _training_routes, _picture_routes, _file_routes):
        add_routes(app, workspace)
    hint = PlainTextResponse("Open the whole address that `footfall studio` printed, with its key.")
    return Guard(Starlette(routes=[Route("/", lambda _: hint), Mount(f"/{key}", app)]))


def _explain(request: Request, error: FootfallError) -> Response:
    return JSONResponse({"error": _printable(error)}, 400)


def _explain_invalid(request: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    return JSONResponse({"error": f"{first['loc'][-1]}: {first['msg']}."}, 422)


def _printable(thing: object) -> str:
    """Return it as text that JSON can hold, since a path need not be UTF-8."""
    return os.fsencode(str(thing)).decode(errors="replace")


def _zone_routes(app: FastAPI, workspace: Workspace) -> None:
    @app.get("/api/opening")
    def opening(state: Current, camera: str | None = None) -> Any:
        name = state.camera_named(camera if camera in state.scenes else None)
        analysis, view = state.analysis, state.analysis.cameras[name][0].calibration.view
        sources = [
            {"name": source, "people": len(state.recording(source).people), "filmed": bool(footage.parts)}
            | {"playable": source in analysis.videos, "start": footage.start, "end": footage.end}
            | {"pictured": state.has_picture(name) or bool(footage.view or view)}
            for source in state.sources_of(name)
            for footage in [analysis.recordings[source].footage]
        ]
        return {
            "analysis": analysis.token,
            "camera": name,
            "cameras": list(state.scenes),
            "sources": sources,
            "scene": scene_as_json(state.scenes[name]),
            "revision": revision_of(state.saved[name].scene),
            "frame": moments.drawing_bounds(state, name),
            "folder": _printable(workspace.store.result_folder),
            "period": analysis.stored.period and period_text(analysis.stored.period),
            "formula": CAPTURE_RATE_FORMULA,
        }

    @app.post("/api/counts")
    def counts(view: bodies.ViewRequest, state: Current) -> Response:
        state = view.of(state)
        answer = counts_as_json(state, view.camera, view.source)
        notes = list(map(_printable, [*answer["notes"], *workspace.advice(state).values()]))
        return JSONResponse(answer | {"notes": notes, "written": workspace.is_written(state)})

    @app.post("/api/suggestions")
    def suggestions(view: bodies.ViewRequest, state: Current) -> Any:
        found = suggest_zones([state.people(source) for source in view.sources(state)])
        return [{"kind": one.zone.kind, "polygon": one.zone.points, "people": one.people} for one in found]

    @app.post("/api/save")
    def save(body: bodies.SaveRequest) -> Any:
        with workspace.lock:
            kept = workspace.save(body.camera, body.draft, body.revision)
            saved = (state := workspace.state()).saved[state.camera_named(body.camera)]
        return {"revision": revision_of(saved.scene), "path": _printable(saved.path), "kept": kept and kept.name}

    @app.post("/api/update")
    def update(body: bodies.SaveRequest, _: Current) -> Any:
        with workspace.lock:
            answer = save(body)
            workspace.update_result()
            advice = workspace.advice(workspace.state())
        return answer | {"advice": _printable(" ".join(advice.values()))}


def _review_routes(app: FastAPI, workspace: Workspace) -> None:
    def corrector(view: bodies.ViewRequest, state: StudioState) -> Corrector:
        return Corrector(workspace, view.of(state), view.camera)

    @app.post("/api/rows")
    def rows(listing: bodies.ListRequest, state: Current) -> Response:
        review = Review(listing.of(state), state.sources_of(listing.camera))
        elsewhere = [(_printable(folder), len(own)) for folder, own in corrector(listing, state).elsewhere().items()]
        answer = review.as_json(listing.order, listing.source, listing.activity, listing.first)
        return JSONResponse(answer | {"elsewhere": elsewhere})

    @app.post("/api/correct")
    def correct(body: bodies.CorrectionRequest, state: Current) -> Any:
        return corrector(body, state).judge(body.id, body.label)._asdict()

    @app.post("/api/add")
    def add(body: bodies.AdditionRequest, state: Current) -> Any:
        return corrector(body, state).add(body.source, body.time, body.label, body.door, body.person_id)._asdict()

    @app.post("/api/merge")
    def merge(body: bodies.MergeRequest, state: Current) -> Any:
        return corrector(body, state).merge(body.person, body.other)._asdict()

    @app.post("/api/split")
    def split(body: bodies.SplitRequest, state: Current) -> Any:
        return corrector(body, state).split(body.person, body.time)._asdict()

    @app.post("/api/undo")
    def undo(body: bodies.UndoRequest, state: Current) -> None:
        corrector(body, state).undo(body.id, body.restore)

    @app.post("/api/bring")
    def bring(view: bodies.ViewRequest, state: Current) -> None:
        corrector(view, state).copy_from_elsewhere()

    @app.post("/api/corrected")
    def corrected(view: bodies.ViewRequest, state: Current) -> Response:
        table = view.of(state).result(state.sources_of(None)).activities
        return Response(as_csv_table(table).write_csv(), media_type="text/csv")


def _audit_routes(app: FastAPI, workspace: Workspace) -> None:
    def auditor(body: bodies.AuditRequest, state: StudioState) -> Auditor:
        return Auditor(workspace.folder, body.of(state), body.camera, body.door)

    @app.post("/api/audit")
    def audit(body: bodies.AuditRequest, state: Current) -> Any:
        return auditor(body, state).as_json()

    @app.post("/api/begin-audit")
    def begin_audit(body: bodies.AuditRequest, state: Current) -> Any:
        with workspace.lock:
            auditor(body, state).begin(body.afresh)
        return audit(body, state)

    @app.post("/api/taps")
    def taps(body: bodies.TapsRequest, state: Current) -> Any:
        with workspace.lock:
            auditor(body, state).save(body.number, body.start, body.taps)
        return audit(body, state)

    @app.post("/api/bare-paths")
    def bare_paths(asked: bodies.FootageRequest, state: Current) -> Response:
        return JSONResponse(moments.bare_paths(state, asked.source, asked.span))

    @app.post("/api/bare-clip")
    def bare_clip(asked: bodies.FootageRequest, state: Current) -> Response:
        return Response(moments.bare_clip(state, asked.source, asked.span, workspace.blur), media_type="video/mp4")


def _training_routes(app: FastAPI, workspace: Workspace) -> None:
    trainer = Trainer(workspace)
    app.get("/api/training")(trainer.progress)
    app.post("/api/forget")(trainer.forget)

    @app.post("/api/train")
    def train(state: Current) -> None:
        trainer.train(state)

    @app.post("/api/lessons")
    def lessons(view: bodies.ViewRequest, state: Current) -> Any:
        return trainer.as_json(state, view.of(state).result(state.sources_of(view.camera)))

    @app.post("/api/label")
    def label(body: bodies.LabelRequest, state: Current) -> Any:
        return {"question": trainer.add(state, body.person, body.label, body.span, body.sure)}

    @app.post("/api/unlabel")
    def unlabel(body: bodies.UnlabelRequest) -> None:
        trainer.remove(body.id)


def _picture_routes(app: FastAPI, workspace: Workspace) -> None:
    @lru_cache(1)
    def views_of(_: Analysis) -> dict[str, bytes | None]:
        return {}

    @app.get("/api/backdrop")
    def backdrop(source: str, state: Current) -> Response:
        analysis, views = state.analysis, views_of(state.analysis)
        if not (name := next((name for name in state.scenes if source in state.sources_of(name)), None)):
            raise HTTPException(404)
        if source not in views:
            view = empty_scene(analysis.recordings[source], analysis.videos.get(source))
            views[source] = analysis.cameras[name][0].calibration.view if view is None else as_jpeg(view)
        if not (picture := state.picture if state.has_picture(name) else views[source]):
            raise HTTPException(404)
        return Response(picture, media_type="image/jpeg")

    @app.post("/api/paths")
    def paths(view: bodies.ViewRequest, state: Current) -> Response:
        return JSONResponse(moments.all_paths(state, view.sources(state)))

    @app.post("/api/moment")
    def moment(asked: bodies.MomentRequest, state: Current) -> Response:
        return JSONResponse(moments.moment(state, asked.person, asked.span))

    @app.post("/api/clip")
    def clip(asked: bodies.ClipRequest, state: Current) -> Response:
        return Response(moments.clip(asked.of(state), asked.person, asked.span, workspace.blur), media_type="video/mp4")


def _file_routes(app: FastAPI, workspace: Workspace) -> None:
    """Serve the report and the page's own files. No path is ever made from a URL."""
    files = {path.name: path for path in STATIC.iterdir() if path.suffix in MEDIA_TYPES}

    @app.get(f"/{REPORT}")
    def report(state: Current, view: str = "{}") -> Response:
        """The report of the present state, with a tab's zones if it gives its `view`."""
        headers = {"Content-Security-Policy": REPORT_POLICY, "Referrer-Policy": "no-referrer"}
        try:
            state = bodies.ViewRequest.model_validate_json(view).of(state)
        except ValueError:
            raise FootfallError("The report", "its address is damaged", "Open it from the studio's page") from None
        result = state.whole_result()
        return HTMLResponse(render_report(result, audits=workspace.store.audit_sentences(result)), headers=headers)

    @app.get("/")
    @app.get("/{name}")
    def static(name: str = "index.html") -> Response:
        if name not in files:
            raise HTTPException(404)
        return Response(files[name].read_bytes(), media_type=MEDIA_TYPES[files[name].suffix])
