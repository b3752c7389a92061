"""The `studio` verb, and the server that it starts."""

import atexit
import os
import secrets
import socket
import threading
import webbrowser
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, Unpack

import uvicorn

from footfall.api.arguments import Day, Models, PathName, SourceOptions, as_days, as_hints, as_models, flattened
from footfall.api.studio.folder import INPUT_OPTIONS, open_folder
from footfall.api.studio.guards import LOOPBACK
from footfall.api.studio.project_store import ProjectStore
from footfall.api.studio.routes import build_app
from footfall.api.studio.store import FolderStore
from footfall.api.studio.workspace import Workspace
from footfall.detection.networks.function import DetectorFunction
from footfall.errors import FootfallError
from footfall.pipeline.stored_period import Days
from footfall.project import as_scene
from footfall.types import Progress


class Studio(AbstractContextManager["Studio"]):
    """A studio that is running. `url` is its page, and `folder` holds its result and all that is saved."""

    def __init__(self, workspace: Workspace, listener: socket.socket) -> None:
        key = secrets.token_hex(16)
        self.url, self.folder = f"http://{LOOPBACK}:{listener.getsockname()[1]}/{key}/", workspace.folder
        app = build_app(workspace, key)
        config = uvicorn.Config(app, log_config=None, ws="none", lifespan="off", proxy_headers=False)
        self._server, self._closing = uvicorn.Server(config), workspace.closing
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()
        atexit.register(self.close)  # a thread that is still in native code at exit aborts the process

    def wait(self) -> None:
        """Serve until Ctrl+C."""
        with self, suppress(KeyboardInterrupt):
            while self._thread.is_alive():
                self._thread.join(0.5)  # on Windows, Ctrl+C does not end an endless wait

    def close(self) -> None:
        """Stop serving, and wait for the requests that are under way."""
        atexit.unregister(self.close)
        self._closing.set()
        self._server.should_exit = True
        self._thread.join()

    def __exit__(self, *_: object) -> None:
        self.close()


def studio(
    *sources: PathName | Sequence[PathName],
    out: PathName | None = None,
    config: PathName | None = None,
    first_day: Day | None = None,
    last_day: Day | None = None,
    scene: PathName | None = None,
    model: Models | None = None,
    picture: PathName | None = None,
    start: str | datetime | None = None,
    detector: PathName | DetectorFunction | None = None,
    blur: bool = True,
    overwrite: bool = False,
    port: int = 0,
    browser: bool = True,
    wait: bool = True,
    progress: Progress | None = None,
    **options: Unpack[SourceOptions],
) -> Studio:
    """Serve a page on this computer for drawing zones, checking the counts and teaching.

    Args:
        sources: Videos, folders of them or track files, all of one view; or a result folder.
        out: The folder for the result and all that is saved. By default it is the result that was named, or else
            NAME-studio in the current folder.
        config: A project file, in place of sources. Its history in `out` is first brought up to date.
        first_day: With `config`, the first day to open, such as "2027-01-04". By default, that of the report.
        last_day: The last, which is included.
        scene: Zones to begin from. The file is never written to, and zones that were made from it are kept.
        picture: A picture of the place, to draw a track file's zones on.
        blur: Make people unrecognisable in clips.
        port: By default, any that is free.
        browser: Open the page.
        wait: Print the address and serve until Ctrl+C. Otherwise it serves in the background until it is closed.

    The other arguments are those of `analyze`.

    Example:
        >>> demo = footfall.demo("demo")
        >>> with footfall.studio("demo/result", browser=False, wait=False) as running:
        ...     print(running.url)
        http://127.0.0.1:...
    """
    named, days = flattened(sources), as_days(first_day, last_day)
    given = {**options, "start": start, "detector": detector, "scene": scene, "model": model, "picture": picture}
    as_hints(**options)
    _check_arguments(named, config, days, given)
    listener, into = _listen(port), Path(out) if out else None  # first, so that a port in use shows at once
    try:
        if config is None:
            workspace = _open_sources([Path(one) for one in named], into, given, blur, overwrite, progress)
        else:
            store = ProjectStore(Path(config), into, days, overwrite, progress)
            workspace = Workspace(store, (), None, store.recordings, blur)
            workspace.state(progress)
        running = Studio(workspace, listener)
    except BaseException:
        listener.close()
        raise
    if browser:
        threading.Thread(target=webbrowser.open, args=(running.url,), daemon=True).start()
    if wait:
        print(running.url, flush=True)
        running.wait()
    return running


def _check_arguments(sources: Sequence[object], config: PathName | None, days: Days, given: dict[str, Any]) -> None:
    if config is not None:
        if extra := ["sources"] if sources else [f"--{name}" for name, value in given.items() if value is not None]:
            cause = f"it names its own recordings and settings, so the studio takes no {extra[0]} with it"
            raise FootfallError(config, cause, "Leave that out, or put it in the project file")
    elif not sources or not all(isinstance(one, str | os.PathLike) for one in sources):
        fix = "Name a video, a track file or a result folder, or give --config"
        raise FootfallError("studio", "it opens files and folders", fix)
    elif any(days):
        raise FootfallError("studio", "a period is for a project's history", "Give --config, or no --from and --to")


def _open_sources(
    paths: Sequence[Path],
    out: Path | None,
    given: dict[str, Any],
    blur: bool,
    overwrite: bool,
    progress: Progress | None,
) -> Workspace:
    """Return the workspace of some sources, which are analysed if need be. `given` has the arguments of `studio`."""
    scene, models = None if given["scene"] is None else as_scene(given["scene"]), as_models(given["model"])
    picture, options = (
        Path(given["picture"]) if given["picture"] else None,
        {key: given.get(key) for key in INPUT_OPTIONS},
    )
    folder, analysed = open_folder(paths, out, scene, models, options, picture, overwrite, progress)
    near = [*paths, *(path.resolve().parent for path in paths), Path()]
    store = FolderStore(folder, scene)
    workspace = Workspace(store, models, picture, near, blur)
    state = workspace.state(progress)
    if analysed and not state.up_to_date:  # the saved zones and models have yet to be applied
        with suppress(FootfallError):  # the page then says what is wrong with them
            workspace.update_result()
    return workspace


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except (OSError, OverflowError) as error:
        cause = f"it cannot be used ({os.strerror(error.errno or 0) if isinstance(error, OSError) else error})"
        raise FootfallError(f"port {port}", cause, "Choose another, or leave --port out") from None
