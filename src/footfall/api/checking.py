"""`evaluate` of a result: check it against what someone coded."""

from typing import Any

from footfall.api.arguments import PathName
from footfall.errors import FootfallError
from footfall.formats.hints import Hints
from footfall.formats.labels import read_spans
from footfall.result import Result
from footfall.training.agreement import Agreement, agreement_with


def check_result(result: Result, labels: Any, out: PathName | None, hints: Hints) -> Agreement:
    """Score a result against the coding in `labels`."""
    if labels is None or out is not None:
        raise FootfallError(
            "evaluate", "a result is scored against a coding, and only printed", "Give --labels, and no --out"
        )
    return agreement_with(result, read_spans(labels, hints).of_sources([footage.name for footage in result.footage]))
