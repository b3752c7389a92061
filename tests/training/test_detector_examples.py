"""What the person network is trained on. None of this needs torch."""

import subprocess
import sys
from random import Random

import cv2
import numpy as np
import pytest
from support.coco_folder import write_coco_folder

from footfall import FootfallError
from footfall.boxes import iou
from footfall.training.detector.batches import Batches
from footfall.training.detector.collages import Collages
from footfall.training.detector.example import TrainingImage
from footfall.training.detector.photos import PERSON, feet_of, load_photos
from footfall.training.detector.renders import Renders


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    return load_photos(write_coco_folder(folder / "coco"), folder / "cache", complete=True)


def red_mask(picture):
    return (picture[..., 0] > 170) & (picture[..., 1] < 70)


def test_outlines_are_found_whether_or_not_they_were_drawn(photos):
    for photo in photos:
        outline = photo.pixels[..., 3] == 1 + np.flatnonzero(photo.of_kind(PERSON))[0]
        assert photo.pixels.shape == (320, 512, 4)
        assert np.count_nonzero(outline & red_mask(photo.pixels)) > 0.85 * np.count_nonzero(
            outline | red_mask(photo.pixels)
        )


def test_boxes_follow_their_people_through_crops_and_pastes(photos):
    collages, shares = Collages(photos, Random(0)), []
    for number in range(40):
        if number % 2:
            example = collages.mosaic(moving=True)
        else:
            collages.crowd(example := TrainingImage(picture := collages.backdrop(), picture.copy()))
        boxed = np.zeros(example.picture.shape[:2], bool)
        for left, top, right, bottom in (box.round().astype(int) for box, _ in example.people):
            shares.append(red_mask(example.picture)[top:bottom, left:right].mean())
            boxed[max(top - 6, 0) : bottom + 6, max(left - 6, 0) : right + 6] = True
        penalised = np.kron(example.negative_weights == 1, np.ones((8, 8), bool))
        assert np.count_nonzero(red_mask(example.picture) & penalised & ~boxed) <= 0.1 * np.count_nonzero(
            red_mask(example.picture)
        )
    assert len(shares) > 60
    assert np.median(shares) > 0.8


def test_a_lone_rendered_person_is_what_differs_from_the_background(photos):
    renders, fits = Renders(Collages(photos, Random(0)), cast=20), []
    for example in (renders.scene() for _ in range(250)):
        if len(example.people) == 1 and (differs := (example.picture != example.background).any(2)).any():
            left, top, width, height = cv2.boundingRect(differs.view(np.uint8))
            fits.append(iou(np.array([[left, top, left + width, top + height]]), example.people[0][0][None]).item())
    # Shadows, props and ghosts differ too, but some scenes have none.
    assert max(fits) > 0.95


def test_a_step_has_the_same_pictures_whatever_came_before(photos):
    first, second = Batches(photos, 0, cast=10), Batches(photos, 0, cast=10)
    other = first.batch(1, 8)
    np.testing.assert_array_equal(first.batch(2, 8).pictures, (wanted := second.batch(2, 8)).pictures)
    assert not np.array_equal(other.pictures, wanted.pictures)


def test_the_feet_of_someone_behind_a_counter_are_below_their_box():
    keypoints = np.full((17, 2), np.nan)
    assert np.isnan(feet_of(np.array([0, 0, 40, 60]), keypoints)).all()
    keypoints[[5, 6, 11, 12]] = (10, 20), (30, 20), (12, 60), (28, 60)
    assert feet_of(np.array([0, 0, 40, 60]), keypoints).tolist() == [20, 132]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda folder: (folder / "images" / "0.png").unlink(), "0.png.*missing"),
        (lambda folder: (folder / "annotations.json").write_text("[]"), "cannot be read as COCO"),
        (
            lambda folder: (file := folder / "annotations.json").write_text(file.read_text().replace("person", "cat")),
            "person",
        ),
    ],
)
def test_a_bad_folder_is_refused(tmp_path, spoil, message):
    spoil(folder := write_coco_folder(tmp_path / "coco", 1))
    with pytest.raises(FootfallError, match=message):
        load_photos(folder, tmp_path / "cache", complete=True)


def test_without_torch_the_command_says_what_to_install(tmp_path):
    code = "import sys; sys.modules['torch'] = None; from footfall.cli.main import main; main()"
    run = subprocess.run(
        [sys.executable, "-c", code, "train-detector", tmp_path, "--out", tmp_path], capture_output=True, text=True
    )
    assert (run.returncode, "--extra train" in run.stderr) == (1, True)
