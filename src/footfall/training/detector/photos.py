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
from footfall.types import Bools, Floats, Image

SHOULDERS, HIPS, ANKLES = [5, 6], [11, 12], [15, 16]  # among COCO's 17 keypoints
BONES = [(5, 7), (7, 9), (6, 8), (8, 10), (11, 13), (13, 15), (12, 14), (14, 16), (5, 11), (6, 12), (5, 6), (3, 4)]
LEG = 1.8  # torsos from the hips to the ground
STANDING_ASPECT = 2.3  # a box this much taller than wide holds a whole person
POSED_SIDE, UNPOSED_SIDE = 128, 40  # pixels at which an outline is cut; with no pose it is a rough blob at any size

MAX_SIDE = 512
MAX_OUTLINES = 255  # in one photograph
MIN_CUTOUT = 48  # pixels
PERSON, CROWD, THING = range(3)
# An object has its kind, whether it can be cut out and pasted elsewhere, its box, and its feet.
OBJECT = np.dtype([("kind", "u1"), ("whole", "?"), ("box", "f4", 4), ("feet", "f4", 2)])


def keypoints_of(annotation: dict[str, Any], scale: float) -> Floats:
    """Return the annotation's scaled keypoints as (17, 2), with NaN for those that are not marked."""
    marked = np.array(annotation.get("keypoints") or [0] * 51, float).reshape(-1, 3)
    return np.where(marked[:, 2:] > 0, marked[:, :2] * scale, np.nan)


def feet_of(box: Floats, keypoints: Floats) -> Floats:
    """Return where the person stands, even if that is hidden, or NaN where there is no telling."""
    left, top, right, bottom = box
    shoulders, hips, ankles = (keypoints[pair] for pair in (SHOULDERS, HIPS, ANKLES))
    if not np.isnan(ankles).all():
        x, y = np.nanmean(ankles, axis=0)
        return np.array([(2 * x + left + right) / 4, bottom if y > top + 0.75 * (bottom - top) else y])
    if not np.isnan([shoulders, hips]).any():
        waist, torso = hips.mean(0), hips.mean(0) - shoulders.mean(0)
        return np.array([waist[0], max(waist[1] + LEG * np.hypot(*torso), bottom)])
    if np.isnan(keypoints).all() and bottom - top > STANDING_ASPECT * (right - left):
        return np.array([(left + right) / 2, bottom])
    return np.full(2, np.nan)


def drawn_mask(polygons: list[list[float]], scale: float, shape: tuple[int, ...]) -> Image:
    """Return the mask of an annotation's polygons."""
    points = [(np.reshape(polygon, (-1, 2)) * scale).round().astype(np.int32) for polygon in polygons]
    return cv2.fillPoly(np.zeros(shape[:2], np.uint8), points, 1)


def guessed_mask(picture: Image, box: Floats, keypoints: Floats) -> Image:
    """Return a mask from GrabCut, seeded with the skeleton, or with an ellipse where there is none."""
    mask, posed, size = np.zeros(picture.shape[:2], np.uint8), not np.isnan(keypoints).all(), box[2:] - box[:2]
    near = (box[:2] - 0.12 * size.max() - 2).clip(0).astype(int)
    far = (box[2:] + 0.12 * size.max() + 2).astype(int)
    window = np.s_[near[1] : far[1], near[0] : far[0]]
    scale = min((POSED_SIDE if posed else UNPOSED_SIDE) / size.max(), 1.0)
    crop = cv2.resize(picture[window], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    labels = _seeds(crop.shape[:2], (box - np.tile(near, 2)) * scale, (keypoints - near) * scale)
    if min(np.count_nonzero(labels & 1), np.count_nonzero(~labels & 1)) > 20:
        cv2.setRNGSeed(0)
        cv2.grabCut(crop, labels, (0, 0, 1, 1), np.zeros((1, 65)), np.zeros((1, 65)), 2, cv2.GC_INIT_WITH_MASK)
    mask[window] = cv2.resize((labels & 1) * np.uint8(255), mask[window].shape[::-1]) > 127
    return mask


def _seeds(shape: tuple[int, ...], box: Floats, keypoints: Floats) -> Image:
    labels = np.full(shape, cv2.GC_PR_BGD, np.uint8)
    left, top, right, bottom = box.round().astype(int).tolist()
    known = ~np.isnan(keypoints[:, 0])
    points = np.nan_to_num(keypoints).round().astype(np.int32)
    if not known.any():
        for share, label in ((0.95, cv2.GC_PR_FGD), (0.4, cv2.GC_FGD)):
            axes = (share * (right - left), (0.5 + share / 2) * (bottom - top))
            cv2.ellipse(labels, (((left + right) / 2, (top + bottom) / 2), axes, 0), label, -1)
    else:
        trunk = [i for i in (0, 1, 2, 3, 4, *SHOULDERS, *HIPS) if known[i]]
        for share, label in ((0.13, cv2.GC_PR_FGD), (0.02, cv2.GC_FGD)):
            thickness = max(round(share * max(right - left, bottom - top)), 1)
            for first, second in BONES:
                if known[first] and known[second]:
                    cv2.line(labels, points[first].tolist(), points[second].tolist(), label, thickness)
            if trunk:
                neck = points[trunk][points[trunk, 1].argsort()[:2]].mean(0).astype(int).tolist()
                cv2.line(labels, neck, (neck[0], min(top + 3, neck[1])), label, thickness)
                cv2.fillConvexPoly(labels, cv2.convexHull(points[trunk]), label)
    inside = np.zeros(shape, bool)
    inside[top : bottom + 1, left : right + 1] = True
    return labels * inside  # 0 is certain background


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
