"""A tiny folder in COCO's format: red figures and blue crates on green noise."""

import json

import cv2
import numpy as np


def write_coco_folder(folder, count=6):
    random, images, annotations = np.random.default_rng(0), [], []
    (folder / "images").mkdir(parents=True)
    for number in range(count):
        picture = random.integers((20, 100, 20), (60, 160, 60), (400, 640, 3), np.uint8)
        x, y = random.integers(20, 120, 2).tolist()
        for category, (left, top, width, height), colour in (
            (1, (x, y, 60, 180), (0, 0, 255)),
            (2, (400, 300, 90, 70), (255, 0, 0)),
        ):
            picture[top : top + height, left : left + width] = colour
            outline = [left, top, left + width, top, left + width, top + height, left, top + height]
            annotation = {"image_id": number, "category_id": category, "bbox": [left, top, width, height]}
            annotations.append(annotation | ({"segmentation": [outline]} if number % 2 or category == 2 else {}))
        cv2.imwrite(str(folder / "images" / f"{number}.png"), picture)
        images.append({"id": number, "file_name": f"{number}.png"})
    categories = [{"id": 1, "name": "person"}, {"id": 2, "name": "crate"}]
    (folder / "annotations.json").write_text(
        json.dumps({"images": images, "annotations": annotations, "categories": categories})
    )
    return folder
