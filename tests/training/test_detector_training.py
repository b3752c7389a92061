"""Training the person network. It needs the `train` extra, and downloads the backbone's weights."""

import numpy as np
import pytest
from support.coco_folder import write_coco_folder

torch = pytest.importorskip("torch", reason="needs the train extra")

import footfall  # noqa: E402
from footfall.boxes import iou  # noqa: E402
from footfall.detection.person_network import find_people, is_person_network  # noqa: E402
from footfall.training.detector import recipe  # noqa: E402
from footfall.training.detector.batches import Batches  # noqa: E402
from footfall.training.detector.export import export_exact  # noqa: E402
from footfall.training.detector.loss import detection_loss  # noqa: E402
from footfall.training.detector.muon import orthogonalised  # noqa: E402
from footfall.training.detector.network import Conv, PersonNetwork, decode  # noqa: E402
from footfall.training.detector.photos import load_photos  # noqa: E402


@pytest.mark.parametrize("size", [3, 5])
def test_the_quick_gradient_of_a_strided_depthwise_convolution_is_the_true_one(size):
    layer, features = Conv(8, 8, size, 2, groups=8), torch.randn(2, 8, 12, 16, requires_grad=True)
    quick, plain = (
        torch.autograd.grad(result.square().sum(), features)[0]
        for result in (layer(features), layer.bn(layer.conv(features)).relu())
    )
    torch.testing.assert_close(quick, plain, atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize("shape", [(16, 64), (64, 16)])
def test_a_step_is_made_nearly_orthogonal(shape):
    values = torch.linalg.svdvals(orthogonalised(torch.randn(shape, generator=torch.manual_seed(0))).float())
    assert 0.6 < values.min() < values.max() < 1.25


def test_a_network_learns_one_picture_and_its_file_gives_the_same_boxes(tmp_path):
    batches = Batches(load_photos(write_coco_folder(tmp_path / "coco"), tmp_path / "cache", True), 0, cast=10)
    batch = next(one for step in range(99) if 1 <= len((one := batches.batch(step, 1)).boxes) <= 3)
    torch.manual_seed(0)
    network, pictures = PersonNetwork(), torch.from_numpy(batch.pictures).float().permute(0, 3, 1, 2)
    optimiser = torch.optim.Adam(network.parameters(), 2e-3)
    for _ in range(150):
        optimiser.zero_grad()
        detection_loss(network(pictures), batch).sum().backward()
        optimiser.step()
    export_exact(network.eval(), tmp_path / "exact.onnx")
    found = find_people(batch.pictures[0], tmp_path / "exact.onnx")
    assert iou(batch.boxes, found.boxes).max(axis=1).min() > 0.6
    assert iou(found.boxes, decode(network(pictures))[1][0].detach().numpy()).max(axis=1).min() > 0.999


def test_the_whole_recipe_gives_the_same_weights_when_it_is_interrupted(tmp_path, monkeypatch):
    monkeypatch.setattr(recipe, "SAVE_EVERY", 2)
    monkeypatch.setattr(recipe, "SCORE_BATCHES", 1)
    folder, batch = write_coco_folder(tmp_path / "coco"), Batches.batch
    straight = footfall.train_detector(folder, out=tmp_path / "straight", steps=4)
    assert is_person_network(straight)
    assert straight.stat().st_size < 2e6

    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Batches, "batch", lambda self, step, size: 1 / (step - 4) and batch(self, step, size))
        footfall.train_detector(folder, out=tmp_path / "resumed", steps=4)
    footfall.train_detector(folder, out=tmp_path / "resumed", steps=4)
    first, second = (torch.load(tmp_path / name / "checkpoint.pt")["network"] for name in ("straight", "resumed"))
    assert all(np.array_equal(first[name], second[name]) for name in first)
