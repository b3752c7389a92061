import json
import re

import numpy as np
import pytest
from support.scripted_sources import as_tracks, names

import footfall
from footfall import FootfallError, Scene, Zone
from footfall.scene.files import read_scene, scene_as_json
from footfall.video.synthetic.actors import Actor
from footfall.video.synthetic.stage import SCENE

SQUARE = [[0, 0], [9, 0], [9, 9], [0, 9]]


def read(tmp_path, content, encoding="utf-8"):
    (tmp_path / "scene.json").write_text(content if isinstance(content, str) else json.dumps(content), encoding)
    return read_scene(tmp_path / "scene.json")


def labelme(*shapes):
    return {"shapes": [{"label": label, "shape_type": form, "points": points} for label, form, points in shapes]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_own_files_round_trip(tmp_path, encoding):
    scene = Scene((*SCENE.zones, Zone("côté", "entrance", ((0, 0), (5, 5)), True, (5, 0))), SCENE.size)
    assert read(tmp_path, scene_as_json(scene), encoding) == scene


def test_labelme_shapes_and_labels(tmp_path):
    shapes = labelme(
        (" Entrance", "rectangle", [[9, 9], [0, 0]]),
        ("entrance", "line", [[0, 0], [5, 0]]),
        ("window", "circle", [[10, 10], [13, 14]]),
        ("Till", None, SQUARE),
        ("camera", "point", [[1, 1]]),
    )
    zones = read(tmp_path, shapes).zones
    assert [(zone.name, zone.kind, zone.line) for zone in zones] == [
        ("entrance", "entrance", False),
        ("entrance 2", "entrance", True),
        ("window", "window", False),
        ("Till", "plain", False),
    ]
    assert sorted(zones[0].points) == sorted(map(tuple, SQUARE))
    np.testing.assert_allclose(np.hypot(*(np.array(zones[2].points) - 10).T), 5)


def test_a_scene_cannot_pull_in_a_picture_from_elsewhere(tmp_path):
    (tmp_path / "sent").mkdir()
    (tmp_path / "private.png").write_bytes(b"private")
    assert read(tmp_path, {"shapes": [], "imagePath": "private.png"}).picture == b"private"
    assert read(tmp_path / "sent", {"shapes": [], "imagePath": "../private.png"}).picture is None


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "not valid JSON"),
        ('{"shapes": [\n{"label": }]}', "line 2, column 11"),
        ("[" * 100_000, "not JSON text"),
        ([], 'neither "shapes"'),
        ({"shapes": [{"label": "window"}]}, "shapes[0].points: Field required"),
        (labelme(("window", "polygon", [[0, 0], [1, "a"], [2, 0]])), "shapes[0].points[1][1]"),
        (labelme(("window", "polygon", [[0, 0], [1, float("nan")], [2, 0]])), "finite"),
        (labelme(("window", "polygon", [[0, 0], [1, 1], [2, 2]])), '"window" encloses no area'),
        (labelme(("window", "polygon", [])), '"window" encloses no area'),
        (labelme(("window", "line", [[0, 0], [1, 1]])), "only an entrance"),
        (labelme(("entrance", "line", [[1, 1], [1, 1]])), "no length"),
        (labelme(("entrance", "point", [[1, 1]])), "drawn as a point"),
        ({"format_version": 2, "zones": []}, "Upgrade footfall"),
        ({"format_version": 1, "zones": [{"kind": "door", "polygon": SQUARE}]}, "zones[0].kind"),
        ({"format_version": 1, "zones": [{"kind": "window"}]}, 'either "polygon" or "line"'),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_broken_scene_gets_a_message_with_its_name_and_the_cause(tmp_path, content, message):
    with pytest.raises(FootfallError, match=rf"scene\.json.*{re.escape(message)}"):
        read(tmp_path, content)


def test_a_line_with_nothing_to_tell_its_sides_apart_is_refused_until_told():
    tracks = as_tracks([Actor.at(0, 100, 200).walk(500, 200)])
    line = ((300, 150), (300, 250))
    with pytest.raises(FootfallError, match="which side"):
        footfall.analyze(tracks, scene=Scene((Zone("door", "entrance", line, True),)))
    for inside, expected in (((400, 200), "entering"), ((200, 200), "exiting")):
        assert names(footfall.analyze(tracks, scene=Scene((Zone("door", "entrance", line, True, inside),)))) == [
            expected
        ]
