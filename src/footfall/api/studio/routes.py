"""The addresses that the page calls."""

import os
from functools import cache
from pathlib import Path
from typing import Any

from fastapi import FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.applications import Starlette
from starlette.routing import Mount, Route
from starlette.types import ASGIApp

from footfall.activity.discovery.zones import suggest_zones
from footfall.api.studio import moments
from footfall.api.studio import requests as ask
from footfall.api.studio.backdrop import as_jpeg, empty_scene
from footfall.api.studio.counts import counts_as_json
from footfall.api.studio.guards import Guard
from footfall.api.studio.review import Review
from footfall.api.studio.scenes import SCENE
from footfall.api.studio.teacher import Teacher
from footfall.api.studio.workspace import Workspace
from footfall.errors import FootfallError
from footfall.pipeline.calibrate import in_units_of
from footfall.result import CAPTURE_RATE_FORMULA
from footfall.scene.files import scene_as_json
from footfall.storage.folder import REPORT

STATIC = Path(__file__).with_name("static")
MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
# The report may have come with someone else's result, so it gets an origin of its own and no network.
REPORT_POLICY = (
    "sandbox allow-scripts allow-modals; default-src 'none'; img-src data:; "
    "style-src 'unsafe-inline'; script-src 'unsafe-inline'"
)


def build_app(workspace: Workspace, key: str) -> ASGIApp:
    """Everything is under the key, which keeps out the computer's other users."""
    app = FastAPI(openapi_url=None)
    app.exception_handler(FootfallError)(_explain)
    app.exception_handler(RequestValidationError)(_explain_invalid)
    for add_routes in (_zones, _review, _teaching, _pictures, _files):
        add_routes(app, workspace)
    hint = PlainTextResponse("Open the whole address that `footfall studio` printed, with its key.")
    return Guard(Starlette(routes=[Route("/", lambda _: hint), Mount(f"/{key}", app)]))


def _explain(request: Request, error: FootfallError) -> Response:
    return JSONResponse({"error": _printable(error)}, 400)


def _explain_invalid(request: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    return JSONResponse({"error": f"{first['loc'][-1]}: {first['msg']}."}, 422)


def _printable(thing: object) -> str:
    """A path need not be UTF-8."""
    return os.fsencode(str(thing)).decode(errors="replace")


def _zones(app: FastAPI, workspace: Workspace) -> None:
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
            "frame": moments.frame_of(workspace),
            "folder": _printable(workspace.result_folder),
            "notes": list(map(_printable, workspace.notes)),
            "formula": CAPTURE_RATE_FORMULA,
        }

    @app.post("/api/counts")
    def counts(view: ask.View) -> Response:
        return JSONResponse(counts_as_json(workspace.counter, workspace.result_for(view.zones), view.source))

    @app.post("/api/suggestions")
    def suggestions(view: ask.View) -> Any:
        recordings = [one for one in workspace.recordings if view.source in (None, one.footage.name)]
        found = suggest_zones([in_units_of(workspace.scene.size, one) for one in recordings])
        return [{"kind": one.zone.kind, "polygon": one.zone.points, "people": one.people} for one in found]

    @app.post("/api/save")
    def save(saving: ask.Saving) -> Any:
        revision, kept = workspace.save(saving.zones, saving.revision)
        return {"revision": revision, "path": _printable(workspace.folder / SCENE), "kept": kept and kept.name}

    @app.post("/api/update")
    def update(view: ask.View) -> None:
        workspace.update_result(view.zones)


def _review(app: FastAPI, workspace: Workspace) -> None:
    def review(view: ask.View) -> Review:
        return Review(workspace, workspace.result_for(view.zones))

    @app.post("/api/rows")
    def rows(listing: ask.ListRequest) -> Response:
        return JSONResponse(review(listing).as_json(listing.order, listing.source, listing.activity, listing.first))

    @app.post("/api/correct")
    def correct(verdict: ask.CorrectionRequest) -> None:
        review(verdict).correct(verdict.id, verdict.label)

    @app.post("/api/undo")
    def undo(row: ask.OneRow) -> None:
        review(row).undo(row.id)

    @app.post("/api/bring")
    def bring(view: ask.View) -> None:
        review(view).bring()

    @app.post("/api/corrected")
    def corrected(view: ask.View) -> Response:
        return Response(review(view).as_csv(), media_type="text/csv")


def _teaching(app: FastAPI, workspace: Workspace) -> None:
    teacher = Teacher(workspace)
    app.post("/api/train")(teacher.train)
    app.get("/api/training")(teacher.progress)
    app.post("/api/forget")(teacher.forget)

    @app.post("/api/lessons")
    def lessons(view: ask.View) -> Any:
        return teacher.as_json(workspace.result_for(view.zones))

    @app.post("/api/label")
    def label(labelling: ask.Labelling) -> None:
        teacher.add(labelling.person, labelling.label, labelling.span)

    @app.post("/api/unlabel")
    def unlabel(removal: ask.Removal) -> None:
        teacher.remove(removal.id)


def _pictures(app: FastAPI, workspace: Workspace) -> None:
    @cache
    def backdrop_of(source: str) -> bytes:
        picture = workspace.picture
        for recording in workspace.recordings:
            if picture is None and recording.footage.name == source:
                picture = empty_scene(recording, workspace.videos.get(source))
        if picture is None:
            raise HTTPException(404)
        return as_jpeg(picture)

    @app.get("/api/backdrop")
    def backdrop(source: str) -> Response:
        return Response(backdrop_of(source), media_type="image/jpeg")

    @app.post("/api/paths")
    def paths(view: ask.View) -> Response:
        return JSONResponse(moments.all_paths(workspace, view.source))

    @app.post("/api/moment")
    def moment(asked: ask.Moment) -> Response:
        return JSONResponse(moments.moment(workspace, asked.person, asked.span))

    @app.post("/api/clip")
    def clip(asked: ask.ClipRequest) -> Response:
        video = moments.clip(workspace, workspace.result_for(asked.zones, whole=True), asked.person, asked.span)
        return Response(video, media_type="video/mp4")


def _files(app: FastAPI, workspace: Workspace) -> None:
    """No path is ever made from an address."""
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
