"""The model folder: JSON and plain arrays, so that opening a model never runs code."""

import dataclasses
import hashlib
import io
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_type_hints

import numpy as np
from pydantic import TypeAdapter

from footfall.errors import FootfallError
from footfall.storage.runs import Destination, FolderLayout

ARRAYS = "arrays.npz"
MODEL = FolderLayout("model", "model.json", 1, (ARRAYS,))
# Fields that format 1 stores under another key.
STORED_KEYS = {"inverse_temperature": "sharpness", "novelty_threshold": "strange"}


def split_fields(model: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return a dataclass's fields by their stored keys: those that JSON can hold, and its arrays."""
    values = {STORED_KEYS.get(name, name): value for name, value in dataclasses.asdict(model).items()}
    return values, {name: values.pop(name) for name in list(values) if isinstance(values[name], np.ndarray)}


def from_fields[Model](form: type[Model], values: dict[str, Any], arrays: dict[str, Any]) -> Model:
    """Build the dataclass `form` from what `split_fields` returned, checking the type of each value."""
    types = get_type_hints(form)
    names = {STORED_KEYS.get(name, name): name for name in types}
    fields = {names[key]: TypeAdapter(types[names[key]]).validate_python(value) for key, value in values.items()}
    return form(**fields, **arrays)


def write_model(destination: Destination, kind: str, values: dict[str, Any], arrays: dict[str, Any]) -> None:
    """Write the model folder: `values` to model.json, with a checksum of `arrays`, which go to arrays.npz."""
    np.savez_compressed(packed := io.BytesIO(), **arrays)
    manifest = {"kind": kind, "values": values, "arrays_sha256": hashlib.sha256(packed.getvalue()).hexdigest()}
    with destination.writing(manifest) as stage:
        (stage / ARRAYS).write_bytes(packed.getvalue())


def read_model[Model](folder: Path, build: Callable[[str, dict[str, Any], dict[str, Any]], Model]) -> tuple[Model, str]:
    """Return the model that `build(kind, values, arrays)` makes of the folder, and a digest of all that is stored."""
    manifest = MODEL.read_manifest(folder)
    try:
        packed = (folder / ARRAYS).read_bytes()
        if hashlib.sha256(packed).hexdigest() != manifest["arrays_sha256"]:
            raise ValueError(f"{ARRAYS} has changed")
        digest = hashlib.sha256(repr(manifest).encode()).hexdigest()[:16]
        with np.load(io.BytesIO(packed)) as arrays:
            return build(manifest["kind"], manifest["values"], dict(arrays)), digest
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise FootfallError(folder, f"the model is damaged ({str(error).splitlines()[0]})", "Train it again") from None
