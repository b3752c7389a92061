"""The user's own activities, as a scene file writes them."""

import math
from collections.abc import Collection, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from footfall.errors import FootfallError
from footfall.types import ACTIVITIES, REGIMES

REGIME_WORDS = {name: (name,) for name in REGIMES} | {"walking": REGIMES[:-1]}
RESERVED = ("source", "start", "end", "staff")  # columns of counts.csv, as are names with the endings below
RESERVED_ENDINGS = ("_groups", "_entered", "_went_by", "_rate", "_seen", "_unreliable")

_Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
_Names = Annotated[tuple[_Name, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]
_Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class DefinitionStep(BaseModel):
    """One step of a definition: a way of moving in a place, a body action, or another activity."""

    model_config = ConfigDict(extra="forbid", frozen=True, populate_by_name=True)
    regime: _Names = ()
    within: _Names = Field((), alias="in")
    not_in: _Names = ()
    activity: _Name | None = None
    action: _Name | None = None
    at_least_s: _Seconds = 0
    at_most_s: _Seconds | None = None

    @property
    def regimes(self) -> tuple[str, ...]:
        """The regimes that the step allows, with "walking" spelt out."""
        return tuple(name for word in self.regime for name in REGIME_WORDS[word]) or REGIMES

    def lasts(self, seconds: float) -> bool:
        """Return whether the step may last this long."""
        return self.at_least_s <= seconds <= (math.inf if self.at_most_s is None else self.at_most_s)


_StageOrActivity = Annotated[
    DefinitionStep, BeforeValidator(lambda given: {"activity": given} if isinstance(given, str) else given)
]


class Definition(BaseModel):
    """An activity that the user defines: steps that one person takes in order."""

    model_config = ConfigDict(extra="forbid", frozen=True)
    name: _Name
    steps: Annotated[tuple[_StageOrActivity, ...], Field(min_length=1, max_length=20)]
    within_s: _Seconds | None = None  # the longest wait between two steps


def check_name(name: str, subject: object, where: str) -> None:
    """Raise if an activity's name would clash with a column of counts.csv. `where` is its place in `subject`."""
    if name in RESERVED or name.endswith(RESERVED_ENDINGS):
        cause = f'{where}: "{name}" would clash with a column of counts.csv'
        raise FootfallError(subject, cause, "Choose another name")


def check_definitions(definitions: Sequence[Definition], places: Collection[str], path: Path) -> None:
    """Raise for a definition that cannot work. `places` are the names and kinds of the scene's zones.

    The activities and actions that steps name are left to `check_references`, as a model may supply them.
    """
    taken = set(ACTIVITIES)
    for number, definition in enumerate(definitions):
        check_name(definition.name, path, f"activities[{number}]")
        if definition.name in taken:
            cause = f'activities[{number}]: there is already an activity called "{definition.name}"'
            raise FootfallError(path, cause, "Choose another name")
        taken.add(definition.name)
        for position, stage in enumerate(definition.steps):
            where = _where(number, definition, position)
            if sum(map(bool, (stage.regime + stage.within + stage.not_in, stage.activity, stage.action))) != 1:
                fix = 'Give it an "activity", or an "action", or else any of "regime", "in" and "not_in"'
                raise FootfallError(path, f"{where} must be one kind of step", fix)
            if not stage.lasts(stage.at_least_s):
                raise FootfallError(path, f"{where} has at_most_s below at_least_s", "Swap them")
            if both := set(stage.within) & set(stage.not_in):
                raise FootfallError(path, f'{where} is both in and not in "{both.pop()}"', "Remove one of them")
            _check_known(stage.regime, REGIME_WORDS, "regime", where, path)
            _check_known(stage.within + stage.not_in, places, "zone", where, path)


def check_references(
    definitions: Sequence[Definition], learnt: Collection[str], actions: Collection[str], subject: object
) -> None:
    """Raise if a step names an activity or action that is not built in, defined earlier or known to a model."""
    known = [*ACTIVITIES, *learnt]
    for number, definition in enumerate(definitions):
        if definition.name in learnt:
            cause = f'activities[{number}]: the model also has an activity called "{definition.name}"'
            raise FootfallError(subject, cause, "Choose another name")
        for position, stage in enumerate(definition.steps):
            where = _where(number, definition, position)
            _check_known([stage.activity] if stage.activity else [], known, "earlier activity", where, subject)
            _check_known([stage.action] if stage.action else [], actions, "action in the models given", where, subject)
        known.append(definition.name)


def _where(number: int, definition: Definition, position: int) -> str:
    return f'activities[{number}].steps[{position}] of "{definition.name}"'


def _check_known(names: Sequence[str], known: Collection[str], what: str, where: str, subject: object) -> None:
    for name in names:
        if name not in known:
            choices = get_close_matches(name, list(known), 1) or sorted(known)
            fix = "Use " + " or ".join(f'"{choice}"' for choice in choices[:20]) if choices else "Add it first"
            raise FootfallError(subject, f'{where}: there is no {what} called "{name}"', fix)
