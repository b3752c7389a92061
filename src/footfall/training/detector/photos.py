"""Photographs from folders in COCO's format, decoded once into a cache that is read as it is needed."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from footfall.errors import FootfallError
from footfall.training.detector.silhouettes import ANKLES, SHOULDERS, drawn_mask, feet_of, guessed_mask, keypoints_of
from footfall.types import Bools, Floats, Image

MAX_SIDE = 512
MAX_OUTLINES = 255  # in one photograph
MIN_CUTOUT = 48  # pixels
PERSON, CROWD, THING = range(3)
# An object has its kind, whether it can be cut out and pasted elsewhere, its box, and its feet.
OBJECT = np.dtype([("kind", "u1"), ("whole", "?"), ("box", "f4", 4), ("feet", "f4", 2)])


@dataclass(frozen=True)
class Photo:
    """A photograph and its annotated objects."""

    pixels: Image  # (height, width, 4): red, green, blue, and the number from 1 of the object that each pixel shows
    objects: Image  # of OBJECT
    complete: bool  # whether everyone in it has a box

    def of_kind(self, kind: int) -> Bools:
        return self.objects["kind"] == kind


def load_photos(folder: Path, cache: Path, complete: bool) -> list[Photo]:
    """Return the photographs of `folder`, which holds `annotations.json` and pictures beside it or under `images`.

    `cache` is the stem of the two files that keep them decoded. `complete` says that everyone in them has a box.
    """
    pixels_file, index_file = cache.with_suffix(".pixels"), cache.with_suffix(".npz")
    if not index_file.exists():
        shapes, tables = [], []
        with pixels_file.open("wb") as file:
            for pixels, objects in _read(folder):
                file.write(pixels.tobytes())
                shapes.append((*pixels.shape[:2], len(objects)))
                tables.append(objects)
        np.savez(index_file, shapes=shapes, objects=np.concatenate(tables))
    with np.load(index_file) as index:
        shapes, objects = index["shapes"], index["objects"]
    heights, widths, counts = np.transpose(shapes)
    pictures = np.split(np.asarray(np.memmap(pixels_file, np.uint8, "r")), np.cumsum(4 * heights * widths)[:-1])
    return [
        Photo(picture.reshape(height, -1, 4), own, complete)
        for picture, height, own in zip(pictures, heights, np.split(objects, np.cumsum(counts)[:-1]), strict=True)
    ]


def _read(folder: Path) -> Iterator[tuple[Image, Image]]:
    file, annotations = folder / "annotations.json", defaultdict(list)
    try:
        coco = json.loads(file.read_bytes())
        people = {one["id"] for one in coco["categories"] if one["name"].lower() in ("person", "people", "pedestrian")}
        for annotation in coco["annotations"]:
            if min(annotation["bbox"][2:]) >= 2:
                annotations[annotation["image_id"]].append(annotation)
        names = {image["id"]: image["file_name"] for image in coco["images"]}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise FootfallError(file, f"it cannot be read as COCO annotations ({error})", "Check the folder") from None
    if not (people and names):
        raise FootfallError(file, "it has no pictures, or no category named person", "Check the folder")
    for image, name in names.items():
        path = folder / name if (folder / name).exists() else folder / "images" / name
        picture = cv2.imread(str(path), cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION) if path.exists() else None
        if picture is None:
            raise FootfallError(path, "this picture is missing or cannot be read", f"Restore it, or mend {file.name}")
        yield _outlined(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB), annotations[image], people)


def _outlined(picture: Image, annotations: Sequence[dict[str, Any]], people: set[int]) -> tuple[Image, Image]:
    scale = min(MAX_SIDE / max(picture.shape), 1.0)
    picture = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    owners, objects = np.zeros(picture.shape[:2], np.uint8), list[tuple[int, bool, Floats, Floats]]()
    corner = np.tile(picture.shape[1::-1], 2)
    # Small things are drawn last, so that they show in front of large ones.
    for annotation in sorted(annotations, key=lambda one: -one["bbox"][2] * one["bbox"][3]):
        x, y, width, height = annotation["bbox"]
        box = (scale * np.array([x, y, x + width, y + height])).clip(0, corner)
        is_person, polygons = annotation["category_id"] in people, annotation.get("segmentation", [])
        kind = THING if not is_person else CROWD if annotation.get("iscrowd") else PERSON
        keypoints = keypoints_of(annotation if is_person else {}, scale)
        drawn = isinstance(polygons, list) and bool(polygons)
        if (box[2:] - box[:2]).min() < 1 or (kind == THING and not drawn):
            continue
        if kind != CROWD and len(objects) < MAX_OUTLINES:
            mask = drawn_mask(polygons, scale, picture.shape) if drawn else guessed_mask(picture, box, keypoints)
            owners[mask > 0] = len(objects) + 1
        whole = (box[2:] - box[:2]).max() >= MIN_CUTOUT and (kind == THING or _stands_whole(box, keypoints, drawn))
        objects.append((kind, whole and kind != CROWD, box, feet_of(box, keypoints)))
    return np.dstack([picture, owners]), np.array(objects, OBJECT)


def _stands_whole(box: Floats, keypoints: Floats, drawn: bool) -> bool:
    aspect = (box[3] - box[1]) / (box[2] - box[0])
    return bool(aspect > 2.3 if drawn else aspect > 1.7 and not np.isnan(keypoints[SHOULDERS + ANKLES]).any())
