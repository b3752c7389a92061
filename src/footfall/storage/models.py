"""The model folder: JSON and plain arrays, so that opening a model never runs code."""

import dataclasses
import hashlib
import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

import numpy as np
from pydantic import TypeAdapter

from footfall.errors import FootfallError
from footfall.storage.runs import Destination, Layout

ARRAYS = "arrays.npz"
MODEL = Layout("model", "model.json", 1, (ARRAYS,))
_Model = TypeVar("_Model")


def write_model(destination: Destination, kind: str, model: Any) -> None:
    """`model` is a dataclass whose fields are arrays, or values that JSON can hold."""
    fields = dataclasses.asdict(model)
    arrays = {name: fields.pop(name) for name in list(fields) if isinstance(fields[name], np.ndarray)}
    np.savez_compressed(packed := io.BytesIO(), **arrays)
    manifest = {"kind": kind, "values": fields, "arrays_sha256": hashlib.sha256(packed.getvalue()).hexdigest()}
    with destination.writing(manifest) as stage:
        (stage / ARRAYS).write_bytes(packed.getvalue())


def read_model(folder: Path, kinds: Mapping[str, type[_Model]]) -> tuple[_Model, str]:
    """The model, and a digest of all that is stored."""
    manifest = MODEL.read_manifest(folder)
    try:
        packed = (folder / ARRAYS).read_bytes()
        if hashlib.sha256(packed).hexdigest() != manifest["arrays_sha256"]:
            raise ValueError(f"{ARRAYS} has changed")
        form = kinds[manifest["kind"]]
        types = get_type_hints(form)
        values = {name: TypeAdapter(types[name]).validate_python(value) for name, value in manifest["values"].items()}
        with np.load(io.BytesIO(packed)) as arrays:
            return form(**values, **arrays), hashlib.sha256(repr(manifest).encode()).hexdigest()[:16]
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise FootfallError(folder, f"the model is damaged ({str(error).splitlines()[0]})", "Train it again") from None
