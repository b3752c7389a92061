"""A result folder's audits: the stretches that were drawn, and the user's taps in them."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from footfall.errors import FootfallError
from footfall.storage.corrections import Entry, EntryFile, locked
from footfall.storage.runs import digest_of_settings

_CHECKED = ConfigDict(frozen=True, allow_inf_nan=False)


class Tap(BaseModel):
    """One press of a key for someone who went in or out."""

    model_config = _CHECKED
    direction: Literal["in", "out"]
    time: float  # where the player was, in the source's seconds
    speed: float = Field(1.0, gt=0)  # of the playback at that moment


class AuditStretch(BaseModel):
    """A stretch of one source that was drawn at random. Times are the source's seconds."""

    model_config = _CHECKED
    source: str
    start: float
    end: float
    play_start: float  # more is played than is scored, so that a late tap at either edge finds its crossing
    play_end: float
    share: float = Field(gt=0, le=1)  # its chance at each draw
    draw: int = Field(ge=0)  # the number of the first draw that fell on it
    taps: tuple[Tap, ...] | None = None  # None until it has been watched to its end


class AuditedSource(BaseModel):
    """What a source was, and how far it went, when the stretches were drawn."""

    model_config = _CHECKED
    digest: str
    start: float
    end: float


class Audit(Entry):
    """The audit of one camera's entrances, or of one of its counting lines."""

    camera: str
    line: str | None
    zones: str  # a digest of the camera's, when the stretches were drawn
    sources: dict[str, AuditedSource]
    stretches: tuple[AuditStretch, ...]  # in the order in which to watch them


def audits_in(folder: Path) -> EntryFile[Audit]:
    """Return the folder's file of audits. An audit that is put there replaces the one of the same camera and line."""
    return EntryFile(folder / "audit.json", "audits", Audit)


def begun_audits(folder: Path) -> list[Audit]:
    """Return the folder's audits of which at least one stretch has been watched."""
    begun = (audit for audit in audits_in(folder).read() if any(one.taps is not None for one in audit.stretches))
    return sorted(begun, key=lambda audit: audit.id)


def audits_digest(folder: Path) -> str:
    """Return a digest of those audits, by which a report is known to tell of them. With none to be read, it is ""."""
    with suppress(FootfallError):
        if audits := begun_audits(folder):
            return digest_of_settings([audit.model_dump() for audit in audits])
    return ""


def locked_audits(folder: Path) -> AbstractContextManager[None]:
    """Hold a lock from reading an audit until it is written, so that two tabs cannot undo each other's work."""
    return locked(folder / "audit-update")


def save_taps(folder: Path, audit_id: str, stretch: int, taps: Sequence[Tap] | None) -> Audit:
    """Store all the taps of an audit's stretch, numbered from 0, and return the audit. None marks it as not watched."""
    file = audits_in(folder)
    with locked_audits(folder):
        audit = next((one for one in file.read() if one.id == audit_id), None)
        if audit is None or not 0 <= stretch < len(audit.stretches):
            raise FootfallError(file.path, "it has no such audit or stretch", "Open the audit again")
        stretches = list(audit.stretches)
        stretches[stretch] = stretches[stretch].model_copy(update={"taps": None if taps is None else tuple(taps)})
        audit = audit.model_copy(update={"stretches": tuple(stretches)})
        file.change(put=[audit])
    return audit
