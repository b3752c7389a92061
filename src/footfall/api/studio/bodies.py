"""The bodies of the page's requests."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, NonNegativeInt, StringConstraints

from footfall.api.studio.people import PersonKey
from footfall.api.studio.state import StudioState
from footfall.storage.audits import Tap
from footfall.storage.corrections import Correction

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]


class RequestBody(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class ViewRequest(RequestBody):
    """What a tab is looking at, with the zones and activities that it may not have saved, as in a scene file."""

    camera: str | None = None  # or all of them, with the zones for the first
    source: str | None = None  # or all of the camera's
    zones: list[dict[str, Any]] | None = None
    activities: list[dict[str, Any]] | None = None

    @property
    def draft(self) -> dict[str, Any]:
        return self.model_dump(include={"zones", "activities"}, exclude_none=True)

    def of(self, state: StudioState) -> StudioState:
        """Return the state as this tab sees it."""
        return state.with_draft(self.camera, self.draft) if self.draft else state

    def sources(self, state: StudioState) -> list[str]:
        """Return the sources that are drawn."""
        return [self.source] if self.source else state.sources_of(state.camera_named(self.camera))


class SaveRequest(ViewRequest):
    revision: str | None = None


class ListRequest(ViewRequest):
    order: Literal["confidence", "time", "random"] = "confidence"
    activity: str | None = None
    first: NonNegativeInt | None = None


class CorrectionRequest(ViewRequest):
    id: str
    label: Name | None


class AdditionRequest(ViewRequest):
    source: str
    time: float
    label: Name
    door: str | None = None
    person_id: int | None = None  # or someone who has no track


class MergeRequest(ViewRequest):
    person: PersonKey
    other: int


class SplitRequest(ViewRequest):
    person: PersonKey
    time: float


class UndoRequest(ViewRequest):
    id: str
    restore: Correction | None = None


class AuditRequest(ViewRequest):
    door: tuple[str, str | None] | None = None
    afresh: bool = False


class TapsRequest(AuditRequest):
    number: NonNegativeInt
    start: float
    taps: list[Tap]


class FootageRequest(RequestBody):
    source: str
    span: tuple[float, float]


class MomentRequest(RequestBody):
    person: PersonKey
    span: tuple[float, float] | None = None


class ClipRequest(ViewRequest):
    person: PersonKey
    span: tuple[float, float]


class LabelRequest(MomentRequest):
    label: Name
    sure: bool = False


class UnlabelRequest(RequestBody):
    id: str
