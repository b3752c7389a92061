"""Which of a network's classes are people."""

import ast
import json
from collections.abc import Mapping

from footfall.errors import FootfallError

# COCO has one class of people, VisDrone two and Open Images five.
PEOPLE = {"person", "persons", "people", "pedestrian", "pedestrians", "human", "man", "woman", "boy", "girl", "child"}
RF_DETR_KEY = "rfdetr_inference"


def class_names(metadata: Mapping[str, str]) -> dict[int, str]:
    """Return the names by class number that Ultralytics or RF-DETR wrote into an ONNX file. Others write none."""
    if RF_DETR_KEY in metadata:
        stated = json.loads(metadata[RF_DETR_KEY])
        names = stated.get("class_id_to_name") or stated.get("class_names", [])
    else:
        names = ast.literal_eval(metadata.get("names", "[]"))
    return {int(number): str(name) for number, name in (names.items() if isinstance(names, dict) else enumerate(names))}


def person_classes(names: Mapping[int, str], detector: object) -> list[int]:
    """Return the numbers of the classes that are people. A detector's only class counts, whatever its name."""
    people = [number for number, name in names.items() if name.strip().lower() in PEOPLE or len(names) == 1]
    if names and not people:
        some = ", ".join(list(names.values())[:5])
        raise FootfallError(detector, f'none of its classes ({some}) is "person"', "Use a detector of people")
    return people
