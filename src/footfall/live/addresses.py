"""The addresses of cameras and sinks. Any part of one may be a secret, so none is ever shown."""

import re
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

from footfall.errors import FootfallError
from footfall.live.tls import TrustStore

STREAM_SCHEMES = ("rtsp", "rtsps", "http", "https", "rtmp", "rtmps")
_CAPTURE = {"linux": ("v4l2", "/dev/video{}"), "darwin": ("avfoundation", "{}:none")}


@dataclass(frozen=True)
class CameraAddress:
    """Where a stream, a local camera or a video file is, and how to open it."""

    target: str = field(repr=False)  # as FFmpeg takes it
    scheme: str  # or "file", or "device"
    format: str | None = None
    name: str | None = None  # only what is on this computer has one that is safe to show
    trust: TrustStore | None = None  # None where no certificate is checked

    @property
    def identity(self) -> str:
        """The address without its user and password, which may change."""
        return re.sub(r"(?<=://)[^/?#]*@", "", self.target, count=1)


def camera_address(given: str, subject: str) -> CameraAddress:
    """Parse what the user gave for a camera. An error names `subject` in place of the address."""
    if "://" in given:
        scheme = split_url(given, STREAM_SCHEMES, subject).scheme
        return CameraAddress(scheme + given.strip()[len(scheme) :], scheme)
    if sys.platform == "win32" and given.startswith("video="):
        return CameraAddress(given, "device", "dshow", _as_name(given.removeprefix("video=")))
    if sys.platform in _CAPTURE and (given.isdecimal() or given.startswith(("/dev/video", "/dev/v4l/"))):
        form, pattern = _CAPTURE[sys.platform]
        target, name = (pattern.format(given), f"video{given}") if given.isdecimal() else (given, Path(given).name)
        return CameraAddress(target, "device", form, _as_name(name))
    with suppress(OSError, ValueError):
        if (path := Path(given)).is_file():
            return CameraAddress(f"file:{path.resolve()}", "file", None, _as_name(path.name))
    fix = "Write it as rtsp://user:password@host/path, as http://host/path, or as a local camera's number"
    raise FootfallError(subject, "this is not a stream's address, a local camera or a video file", fix)


def split_url(url: str, schemes: tuple[str, ...], subject: str) -> SplitResult:
    """Return the parts of a URL that has a host and one of `schemes`. An error names `subject` in its place."""
    try:
        parts = urlsplit(url.strip())
        valid = parts.hostname and parts.port != 0 and url.isprintable() and parts.hostname.encode("idna")
    except ValueError:
        valid = False
    if not valid:
        fix = "Check its host and port. In a password, write # as %23, / as %2F and ? as %3F"
        raise FootfallError(subject, "its address cannot be understood", fix)
    if parts.scheme not in schemes:
        kinds = ", ".join(f"{scheme}://" for scheme in schemes)
        raise FootfallError(subject, "its address is of a kind that cannot be used", f"Begin it with one of {kinds}")
    return parts


def _as_name(text: str) -> str:
    return re.sub(r"^\W|[^\w .\-]", "_", text)[-63:]
