"""The HTTP routes that the page calls, and the bodies that they take."""

import os
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from pydantic import BaseModel, ConfigDict, NonNegativeInt, StringConstraints
from starlette.applications import Starlette
from starlette.routing import Mount, Route
from starlette.types import ASGIApp

from footfall.activity.discovery.zones import suggest_zones
from footfall.api.studio import moments
from footfall.api.studio.backdrop import as_jpeg, empty_scene
from footfall.api.studio.counts import counts_as_json
from footfall.api.studio.folder import SCENE_FILE
from footfall.api.studio.guards import Guard
from footfall.api.studio.people import PersonKey
from footfall.api.studio.review import Review
from footfall.api.studio.trainer import Trainer
from footfall.api.studio.workspace import Workspace, Zones
from footfall.errors import FootfallError
from footfall.result import CAPTURE_RATE_FORMULA
from footfall.scene.files import scene_as_json
from footfall.storage.folder import REPORT
from footfall.storage.runs import spreadsheet_safe

STATIC = Path(__file__).with_name("static")
MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
# The report may have come with someone else's result, so it gets an origin of its own and no network.
REPORT_POLICY = (
    "sandbox allow-scripts allow-modals; default-src 'none'; img-src data:; "
    "style-src 'unsafe-inline'; script-src 'unsafe-inline'"
)

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]


class RequestBody(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class ViewRequest(RequestBody):
    zones: Zones
    source: str | None = None  # or all of them


class SaveRequest(ViewRequest):
    revision: str | None = None


class ListRequest(ViewRequest):
    order: Literal["confidence", "time", "random"] = "confidence"
    activity: str | None = None
    first: NonNegativeInt | None = None


class RowRequest(ViewRequest):
    id: str


class CorrectionRequest(RowRequest):
    label: Name | None


class MomentRequest(RequestBody):
    person: PersonKey
    span: tuple[float, float] | None = None


class ClipRequest(ViewRequest):
    person: PersonKey
    span: tuple[float, float]


class LabelRequest(MomentRequest):
    label: Name


class UnlabelRequest(RequestBody):
    id: str


def build_app(workspace: Workspace, key: str) -> ASGIApp:
    """Return the web app. Every route is under `/key`, which keeps out the computer's other users."""
    app = FastAPI(openapi_url=None)
    app.exception_handler(FootfallError)(_explain)
    app.exception_handler(RequestValidationError)(_explain_invalid)
    for add_routes in (_zone_routes, _review_routes, _training_routes, _picture_routes, _file_routes):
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
    def opening() -> Any:
        sources = [
            {"name": one.footage.name, "people": len(one.people), "filmed": bool(one.footage.parts)}
            | {"playable": one.footage.name in workspace.videos}
            | {"pictured": workspace.picture is not None or bool(one.footage.view)}
            for one in workspace.recordings
        ]
        return {
            "sources": sources,
            "scene": scene_as_json(workspace.scene),
            "revision": workspace.revision,
            "frame": moments.drawing_bounds(workspace),
            "folder": _printable(workspace.result_folder),
            "notes": list(map(_printable, workspace.notes)),
            "formula": CAPTURE_RATE_FORMULA,
        }

    @app.post("/api/counts")
    def counts(view: ViewRequest) -> Response:
        return JSONResponse(counts_as_json(workspace.recounter, workspace.result_for(view.zones), view.source))

    @app.post("/api/suggestions")
    def suggestions(view: ViewRequest) -> Any:
        found = suggest_zones(list(workspace.people(view.source).values()))
        return [{"kind": one.zone.kind, "polygon": one.zone.points, "people": one.people} for one in found]

    @app.post("/api/save")
    def save(body: SaveRequest) -> Any:
        revision, kept = workspace.save(body.zones, body.revision)
        return {"revision": revision, "path": _printable(workspace.folder / SCENE_FILE), "kept": kept and kept.name}

    @app.post("/api/update")
    def update(view: ViewRequest) -> None:
        workspace.update_result(view.zones)


def _review_routes(app: FastAPI, workspace: Workspace) -> None:
    def review(view: ViewRequest) -> Review:
        return Review(workspace, workspace.result_for(view.zones))

    @app.post("/api/rows")
    def rows(listing: ListRequest) -> Response:
        return JSONResponse(review(listing).as_json(listing.order, listing.source, listing.activity, listing.first))

    @app.post("/api/correct")
    def correct(body: CorrectionRequest) -> None:
        review(body).correct(body.id, body.label)

    @app.post("/api/undo")
    def undo(row: RowRequest) -> None:
        review(row).undo(row.id)

    @app.post("/api/bring")
    def bring(view: ViewRequest) -> None:
        review(view).copy_from_elsewhere()

    @app.post("/api/corrected")
    def corrected(view: ViewRequest) -> Response:
        return Response(spreadsheet_safe(review(view).corrected()).write_csv(), media_type="text/csv")


def _training_routes(app: FastAPI, workspace: Workspace) -> None:
    trainer = Trainer(workspace)
    app.post("/api/train")(trainer.train)
    app.get("/api/training")(trainer.progress)
    app.post("/api/forget")(trainer.forget)

    @app.post("/api/lessons")
    def lessons(view: ViewRequest) -> Any:
        return trainer.as_json(workspace.result_for(view.zones))

    @app.post("/api/label")
    def label(body: LabelRequest) -> None:
        trainer.add(body.person, body.label, body.span)

    @app.post("/api/unlabel")
    def unlabel(body: UnlabelRequest) -> None:
        trainer.remove(body.id)


def _picture_routes(app: FastAPI, workspace: Workspace) -> None:
    @app.get("/api/backdrop")
    @cache
    def backdrop(source: str) -> Response:
        picture = workspace.picture
        for recording in workspace.recordings:
            if picture is None and recording.footage.name == source:
                picture = empty_scene(recording, workspace.videos.get(source))
        if picture is None:
            raise HTTPException(404)
        return Response(as_jpeg(picture), media_type="image/jpeg")

    @app.post("/api/paths")
    def paths(view: ViewRequest) -> Response:
        return JSONResponse(moments.all_paths(workspace, view.source))

    @app.post("/api/moment")
    def moment(asked: MomentRequest) -> Response:
        return JSONResponse(moments.moment(workspace, asked.person, asked.span))

    @app.post("/api/clip")
    def clip(asked: ClipRequest) -> Response:
        video = moments.clip(workspace, workspace.result_for(asked.zones, whole=True), asked.person, asked.span)
        return Response(video, media_type="video/mp4")


def _file_routes(app: FastAPI, workspace: Workspace) -> None:
    """Serve the report and the page's own files. No path is ever made from a URL."""
    files = {path.name: path for path in STATIC.iterdir() if path.suffix in MEDIA_TYPES}

    @app.get(f"/{REPORT}")
    def report() -> Response:
        if (path := workspace.result_folder / REPORT).is_symlink() or not path.is_file():
            raise FootfallError(workspace.result_folder, "it has no report", 'Press "Update the result"')
        headers = {"Content-Security-Policy": REPORT_POLICY, "Referrer-Policy": "no-referrer"}
        return HTMLResponse(path.read_bytes(), headers=headers)

    @app.get("/")
    @app.get("/{name}")
    def static(name: str = "index.html") -> Response:
        if name not in files:
            raise HTTPException(404)
        return Response(files[name].read_bytes(), media_type=MEDIA_TYPES[files[name].suffix])
