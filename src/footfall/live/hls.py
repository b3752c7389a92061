"""Fetch an HLS playlist and its segments for FFmpeg, whose options on certificates do not reach the segments."""

import io
import ssl
import urllib.request
from http.client import HTTPException
from typing import Any
from urllib.parse import unquote, urlsplit, urlunsplit

MAX_BYTES = 256 << 20  # of one segment
OPTIONS = {"http_persistent": "0", "http_multiple": "0"}  # both would reach past `io_open`


class HlsFetcher:
    """A function for PyAV's `io_open` that fetches over https alone, and checks every certificate as `context` says."""

    def __init__(self, url: str, context: ssl.SSLContext, timeout: float) -> None:
        parts, passwords = urlsplit(url), urllib.request.HTTPPasswordMgrWithDefaultRealm()
        host = parts.netloc.rpartition("@")[2]
        if parts.username:  # for this host and port alone
            site = f"https://{host}" if parts.port else f"https://{host}:443"
            passwords.add_password(None, site, unquote(parts.username), unquote(parts.password or ""))
        self.failure: Exception | None = None  # the latest
        self._timeout, self._opener = timeout, urllib.request.OpenerDirector()
        for handler in (  # not the default ones, with which a playlist could name a local file
            urllib.request.HTTPSHandler(context=context),
            urllib.request.HTTPDigestAuthHandler(passwords),
            urllib.request.HTTPBasicAuthHandler(passwords),
            urllib.request.HTTPCookieProcessor(),
            urllib.request.HTTPRedirectHandler(),
            urllib.request.HTTPErrorProcessor(),
            urllib.request.HTTPDefaultErrorHandler(),
            urllib.request.UnknownHandler(),
        ):
            self._opener.add_handler(handler)
        # Segments are named from where the playlist is after any redirect, which FFmpeg would not know.
        with self._opener.open(urlunsplit(parts._replace(netloc=host)), timeout=timeout) as answer:
            self.url: str = answer.url

    def __call__(self, url: str, flags: int, options: dict[str, Any]) -> io.BytesIO:
        """Return a playlist or a segment. PyAV would print an error's traceback, so a failure gives no bytes."""
        headers = {}
        if "end_offset" in options:
            headers["Range"] = f"bytes={options['offset']}-{int(options['end_offset']) - 1}"
        try:
            with self._opener.open(urllib.request.Request(url, headers=headers), timeout=self._timeout) as answer:
                return io.BytesIO(answer.read(MAX_BYTES))
        except (OSError, ValueError, HTTPException) as error:
            self.failure = error
            return io.BytesIO()
