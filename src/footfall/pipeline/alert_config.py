"""The settings of an alert, which a project file has under [[alerts]]."""

from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

_Finite = Annotated[float, Field(allow_inf_nan=False)]
_Seconds = Annotated[_Finite, Field(ge=0)]


class AlertConfig(BaseModel):
    """An alert on one live number, as docs/live-numbers.md describes it."""

    model_config = ConfigDict(extra="forbid", frozen=True)
    name: Annotated[str, Field(min_length=1, max_length=100)]
    number: str
    # These choose among the places that have such a number.
    site: str | None = None
    camera: str | None = None
    zone: str | None = None
    activity: str | None = None
    at_least: _Finite | None = None
    at_most: _Finite | None = None
    for_s: _Seconds = 10.0
    clear_at: _Finite | None = None
    clear_after_s: _Seconds = 30.0

    @model_validator(mode="after")
    def _check_limits(self) -> Self:
        if (self.at_least is None) == (self.at_most is None):
            raise ValueError("it needs either at_least or at_most")
        if self.clear_at is not None and self.is_breached(self.clear_at):
            raise ValueError("clear_at must be below at_least, or above at_most")
        return self

    @property
    def limit(self) -> float | None:
        return self.at_most if self.at_least is None else self.at_least

    def is_breached(self, value: float) -> bool:
        """Return whether the alert fires if its number stays at this value."""
        if self.at_least is not None:
            return value >= self.at_least
        return self.at_most is not None and value <= self.at_most

    def is_clear(self, value: float) -> bool:
        """Return whether the alert clears if its number stays at this value."""
        if self.clear_at is None:
            return not self.is_breached(value)
        return value >= self.clear_at if self.at_least is None else value <= self.clear_at
