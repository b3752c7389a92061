"""What the page may send."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, NonNegativeInt, StringConstraints

from footfall.api.studio.people import Person
from footfall.api.studio.workspace import Zones

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]


class Question(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class View(Question):
    zones: Zones
    source: str | None = None  # or all of them


class Saving(View):
    revision: str | None = None


class ListRequest(View):
    order: Literal["confidence", "time", "random"] = "confidence"
    activity: str | None = None
    first: NonNegativeInt | None = None


class OneRow(View):
    id: str


class CorrectionRequest(OneRow):
    label: Name | None


class Moment(Question):
    person: Person
    span: tuple[float, float] | None = None


class ClipRequest(View):
    person: Person
    span: tuple[float, float]


class Labelling(Moment):
    label: Name


class Removal(Question):
    id: str
