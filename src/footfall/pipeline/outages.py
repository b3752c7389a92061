"""Mark the gaps in a track file in which its tracker must have been down."""

from dataclasses import replace

from footfall.formats.names import listed
from footfall.measures.outages import with_outages
from footfall.pipeline.camera_tracks import CameraTracks
from footfall.types import Footage, Span


def with_inferred_outages(recording: CameraTracks) -> CameraTracks:
    """Return the recording with those gaps as missing time, and a note on them. Video is returned as it is."""
    if recording.log is None:
        return recording
    rows, empty = (seconds[seconds >= recording.footage.start - 1] for seconds in recording.log)
    footage = with_outages(recording.footage, recording.people.starts, rows, empty)
    notes = list(recording.notes)
    if footage.missing:
        when = listed([_when(footage, span) for span in footage.missing], 3)
        notes.append(
            f"{footage.name}: its tracker seems to have been down, as it has no rows from {when}. "
            "If the place was only empty, say when the tracker ran with --ran."
        )
    return replace(recording, footage=footage, notes=notes, log=None)


def _when(footage: Footage, span: Span) -> str:
    if footage.clock is None:
        return f"{span[0]:.0f} to {span[1]:.0f} s"
    start, end = map(footage.clock_at, span)
    return f"{start:%Y-%m-%d %H:%M} to {end:{'%H:%M' if end.date() == start.date() else '%Y-%m-%d %H:%M'}}"
