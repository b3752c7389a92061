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
from typing import Unpack

import uvicorn

from footfall.api.arguments import Models, PathName, SourceOptions, as_hints, as_models, flattened
from footfall.api.studio.folder import INPUT_OPTIONS, open_folder
from footfall.api.studio.guards import LOOPBACK
from footfall.api.studio.routes import build_app
from footfall.api.studio.store import FolderStore
from footfall.api.studio.workspace import Workspace
from footfall.detection.networks.function import DetectorFunction
from footfall.errors import FootfallError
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
    """Serve a page on this computer for drawing zones, checking rows and teaching.

    Args:
        sources: Videos, folders of them or track files, all of one view; or a result folder.
        out: The folder for the result and all that is saved. By default it is the result that was named, or else
            NAME-studio in the current folder.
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
    named = flattened(sources)
    if not named or not all(isinstance(one, str | os.PathLike) for one in named):
        raise FootfallError("studio", "it opens files and folders", "Name a video, a track file or a result folder")
    paths, zones = [Path(one) for one in named], None if scene is None else as_scene(scene)
    models, given = as_models(model), {**options, "start": start, "detector": detector}
    as_hints(**options)
    input_options = {name: given.get(name) for name in INPUT_OPTIONS}
    listener = _listen(port)  # first, so that a port in use shows before a long video is read
    try:
        into, backdrop = (Path(one) if one else None for one in (out, picture))
        folder, analysed = open_folder(paths, into, zones, models, input_options, backdrop, overwrite, progress)
        near = [*paths, *(path.resolve().parent for path in paths), Path()]
        store = FolderStore(folder, zones)
        store.check_replaceable()
        workspace = Workspace(store, models, backdrop, near, blur)
        state = workspace.state(progress)
        if analysed and not state.up_to_date:  # the saved zones and models have yet to be applied
            with suppress(FootfallError):  # the page then says what is wrong with them
                workspace.update_result()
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


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except (OSError, OverflowError) as error:
        cause = f"it cannot be used ({os.strerror(error.errno or 0) if isinstance(error, OSError) else error})"
        raise FootfallError(f"port {port}", cause, "Choose another, or leave --port out") from None
