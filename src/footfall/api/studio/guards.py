"""Refuse requests that do not come from the studio's own page, and add security headers to the responses."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "127.0.0.1"
MAX_BYTES = 8 << 20  # room for the largest scene
RESPONSE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; media-src blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",  # pictures of people stay out of the browser's cache
}


class Guard:
    """ASGI middleware that checks each request's host, origin and length."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in RESPONSE_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await (_refusal(Headers(scope=scope)) or self._app)(scope, receive, send_guarded)


def _refusal(headers: Headers) -> JSONResponse | None:
    host = headers.get("host", "")
    name, _, port = host.partition(":")  # any port, as a tunnel may have another
    if name not in (LOOPBACK, "localhost") or not (port or "80").isdecimal():
        return JSONResponse({"error": f"The studio answers only as {LOOPBACK} or localhost."}, 403)
    embedded = headers.get("sec-fetch-site", "none") not in ("same-origin", "none")
    if headers.get("origin", f"http://{host}") != f"http://{host}" or (
        embedded and headers.get("sec-fetch-dest") != "document"
    ):
        return JSONResponse({"error": "The studio answers only its own page."}, 403)
    if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MAX_BYTES:
        return JSONResponse({"error": f"A request must state its length, of at most {MAX_BYTES >> 20} MB."}, 413)
    return None
