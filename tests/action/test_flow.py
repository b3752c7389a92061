import itertools

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

import footfall
from footfall import FootfallError
from footfall.action.flow import brox, jets
from footfall.action.flow.methods import METHODS
from footfall.cli.main import app


def texture(height, width, seed=0):
    noise = np.random.default_rng(seed).normal(size=(height, width)).astype(np.float32)
    mixed = cv2.GaussianBlur(noise, (0, 0), 1.5) + 2 * cv2.GaussianBlur(noise, (0, 0), 5)
    return cv2.normalize(mixed, None, 20, 235, cv2.NORM_MINMAX)


def shifted(picture, across, down):
    move = np.array([[1, 0, across], [0, 1, down]], float)
    return cv2.warpAffine(picture, move, picture.shape[::-1], flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)


def naive_minimise(first, second, flow, alpha, gamma, warps, reweightings, sweeps):
    """The same iteration as `brox.minimise`, on ordinary pictures and one pixel at a time."""
    height, width = first.shape
    flow, (ys, xs) = flow.astype(float), np.mgrid[:height, :width]

    def at(picture, down, across):
        return picture[(ys + down).clip(0, height - 1), (xs + across).clip(0, width - 1)].astype(float)

    def slope(picture, down, across):
        near, far = (at(picture, k * down, k * across) - at(picture, -k * down, -k * across) for k in (1, 2))
        return (8 * near - far) / 12

    def curve(picture, down, across):
        return at(picture, down, across) + at(picture, -down, -across) - 2 * picture

    for _ in range(warps):
        x, y = (xs + flow[0]).clip(0, width - 1.001), (ys + flow[1]).clip(0, height - 1.001)
        seen = abs(xs + flow[0] - x) + abs(ys + flow[1] - y) < 0.5
        corners = itertools.product((y.astype(int), y.astype(int) + 1), (x.astype(int), x.astype(int) + 1))
        warped = sum(second[i, j] * (1 - abs(y - i)) * (1 - abs(x - j)) for i, j in corners)
        mean, change = (first + warped) / 2, warped - first
        mixed = (curve(mean, 1, 1) - curve(mean, 1, -1)) / 4
        rates = seen * np.array(
            [[slope(mean, 0, 1), slope(mean, 1, 0)], [curve(mean, 0, 1), mixed], [mixed, curve(mean, 1, 0)]]
        )
        constants = seen * np.array([change, slope(change, 0, 1), slope(change, 1, 0)]) - (rates * flow).sum(axis=1)
        for _ in range(reweightings):
            squares = ((rates * flow).sum(axis=1) + constants) ** 2
            gradient = gamma / np.sqrt(squares[1] + squares[2] + brox.GREY_EPSILON**2)
            weights = np.array([1 / np.sqrt(squares[0] + brox.GREY_EPSILON**2), gradient, gradient])
            rough = sum((at(part, 0, 1) - part) ** 2 + (at(part, 1, 0) - part) ** 2 for part in flow)
            smooth = alpha / np.sqrt(rough + brox.FLOW_EPSILON**2)
            for _, colour, i, j in itertools.product(range(sweeps), range(2), range(height), range(width)):
                if (i + j) % 2 == colour:
                    weighted = rates[..., i, j].T * weights[:, i, j]
                    matrix, target = weighted @ rates[..., i, j], -weighted @ constants[:, i, j]
                    for k, m in ((i, j - 1), (i, j + 1), (i - 1, j), (i + 1, j)):
                        if 0 <= k < height and 0 <= m < width:
                            matrix += smooth[min(i, k), min(j, m)] * np.eye(2)
                            target += smooth[min(i, k), min(j, m)] * flow[:, k, m]
                    flow[:, i, j] += brox.OVER_RELAXATION * (np.linalg.solve(matrix, target) - flow[:, i, j])
    return flow


@pytest.mark.parametrize("shape", [(10, 13), (11, 12), (9, 9), (12, 14)])
def test_the_solver_matches_its_naive_twin(shape):
    first = texture(*shape)
    second = shifted(first, 0.6, -0.4)
    start = np.random.default_rng(1).normal(0, 0.4, (2, *shape)).astype(np.float32)
    solved = brox.minimise(first, second, start, 0, shape[0], 7.0, 3.0, 2, 2, 2)
    assert solved == pytest.approx(naive_minimise(first, second, start, 7, 3, 2, 2, 2), abs=0.01)


def test_the_jet_search_matches_its_naive_twin():
    random = np.random.default_rng(2)
    first, second = random.normal(0, 3, (2, 9, 10, 4)).astype(np.float32)
    flow = random.normal(0, 1, (2, 9, 10)).astype(np.float32)
    found, offsets = jets.nearest_jets(first, second, flow), np.arange(-jets.RADIUS, jets.RADIUS + 1)
    for y, x in np.ndindex(9, 10):
        us, vs = (round(part) + offsets for part in flow[:, y, x])
        costs = ((second[np.ix_((y + vs).clip(0, 8), (x + us).clip(0, 9))] - first[y, x]) ** 2).sum(axis=-1)
        costs += jets.INERTIA * ((us - flow[0, y, x]) ** 2 + (vs[:, None] - flow[1, y, x]) ** 2)
        row, column = np.unravel_index(costs.argmin(), costs.shape)
        for part, (steps, line, best) in enumerate([(us, costs[row], column), (vs, costs[:, column], row)]):
            expected = steps[best]
            if 0 < best < len(steps) - 1:
                a, b, _ = np.polyfit(steps[best - 1 : best + 2], line[best - 1 : best + 2], 2)
                expected = -b / (2 * a)
            assert found[part, y, x] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("method", METHODS)
def test_each_method_finds_a_shift(method):
    first = texture(90, 120)
    flow = footfall.optical_flow(first, shifted(first, 4.4, -2.3), method=method)
    assert flow.shape == (90, 120, 2)
    assert np.linalg.norm(flow[10:-10, 10:-10] - (4.4, -2.3), axis=-1).mean() < (0.3 if method == "jet" else 0.1)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(1, 1), (3, 200), (200, 3), (20, 300), (40, 40)])
def test_blank_pictures_of_any_shape_have_no_flow(method, shape):
    blank = np.full(shape, 90, np.uint8)
    assert footfall.optical_flow(blank, blank, method=method) == pytest.approx(np.zeros((*shape, 2)), abs=1e-2)


def test_bands_leave_no_seam(monkeypatch):
    first = texture(200, 160)
    second = cv2.warpAffine(first, cv2.getRotationMatrix2D((80, 100), 2, 1), (160, 200), borderMode=cv2.BORDER_REFLECT)
    banded = footfall.optical_flow(first, second)
    monkeypatch.setattr(brox, "BAND_PIXELS", np.inf)
    assert np.abs(banded - footfall.optical_flow(first, second))[90:110, 10:-10].max() < 0.05


def test_only_the_foreground_gets_flow():
    first, mask = texture(90, 120), np.zeros((90, 120), bool)
    mask[30:60, 40:70] = True
    flow = footfall.optical_flow(first, shifted(first, 2, 1), foreground=mask)
    assert not flow[~mask].any()
    assert flow[mask].mean(axis=0) == pytest.approx((2, 1), abs=0.05)
    assert not footfall.optical_flow(first, shifted(first, 2, 1), foreground=~np.ones_like(mask)).any()


@pytest.mark.parametrize(
    "convert", [lambda p: p.astype(np.uint8), lambda p: p / 255, lambda p: (p * 256).astype(np.uint16)]
)
def test_the_range_of_grey_values_does_not_matter(convert):
    first = texture(60, 80)
    flow = footfall.optical_flow(convert(first), convert(shifted(first, 1.5, 0)))
    assert np.median(flow, axis=(0, 1)) == pytest.approx((1.5, 0), abs=0.05)


@pytest.mark.parametrize(
    ("second", "options", "words"),
    [
        (np.zeros((20, 21)), {}, "same size"),
        (np.zeros((20, 20, 3)), {}, "not a greyscale"),
        (np.full((20, 20), np.nan), {}, "not finite"),
        ("absent.png", {}, "cannot be opened"),
        (__file__, {}, "not a picture"),
        (np.zeros((20, 20)), {"method": "magic"}, "Choose one of brox"),
        (np.zeros((20, 20)), {"out": "flow.txt"}, "End the name"),
    ],
)
def test_bad_input_is_explained(second, options, words):
    with pytest.raises(FootfallError, match=words):
        footfall.optical_flow(np.zeros((20, 20)), second, **options)


def test_the_command_writes_flo_and_png(tmp_path):
    first, names = texture(60, 80), [str(tmp_path / name) for name in ("a.png", "b.png")]
    for name, picture in zip(names, (first, shifted(first, 2, 0)), strict=True):
        cv2.imwrite(name, picture.astype(np.uint8))
    for out in ("flow.flo", "flow.png"):
        assert CliRunner().invoke(app, ["flow", *names, "--out", str(tmp_path / out)]).exit_code == 0
    assert np.array_equal(cv2.readOpticalFlow(str(tmp_path / "flow.flo")), footfall.optical_flow(*names))
    blue, green, red = cv2.imread(str(tmp_path / "flow.png"))[30, 40]
    assert red > 200 > 60 > max(blue, green)


def test_the_error_on_middlebury_pairs_is_below_deepflows(shared):
    errors = []
    for pair in sorted((shared / "flow").iterdir()):
        truth = cv2.readOpticalFlow(str(pair / "flow10.flo"))
        known = (np.abs(truth) < 1e9).all(axis=-1)
        flow = footfall.optical_flow(pair / "frame10.png", pair / "frame11.png")
        errors.append(np.linalg.norm(flow[known] - truth[known], axis=-1).mean())
    assert np.mean(errors) < 0.235
