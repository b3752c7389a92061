"""Mistakes in a project file."""

import pytest
from support.chain import PROJECT, write_chain

import footfall
from footfall.batch import file_listing

MISTAKES = [
    (
        'timezone = "Europe/Lisbon"',
        'timezone = "Lisboa"',
        'line 2: camera 1 timezone: there is no zone called "Lisboa"',
    ),
    ('"Mon-Sat 9-18"', '"Mon-Sot 9-18"', "line 7: site 1 hours: "),
    ('"leeds.csv"', '"leds.csv"', "line 8: site 1 sales: .*leds.csv does not exist. Check the path"),
    ('name = "leeds"', 'name = "leed"', 'line 6: site 1 name: no camera is at "leed". Spell it .* "leeds"'),
    ('name = "york"', 'name = "leeds"', 'line 11: site 2 name: another site is called "leeds"'),
    ('name = "york"', 'nmae = "york"', "line 11: site 2 nmae: there is no such setting here. Write name"),
    ('site = "york"', 'site = "York"', 'line 29: camera 3 site: "York" is also spelt "york"'),
    ('name = "back"', 'name = "Front"', 'line 22: camera 2 name: camera 1 is also called "Front"'),
    ('recordings = "back"', 'recording = "back"', "line 24: camera 2 recording: .* Write recordings"),
    ('recordings = "back"', 'recordings = "bakc"', "line 24: camera 2 recordings: .*bakc does not exist"),
    ('recordings = "back"', 'recordings = "."', "line 24: camera 2 recordings: it shares files with camera 1"),
    ('recordings = "back"', 'recordings = "C:\\Users"', "not valid TOML .at line 24, .* 'single quotes'"),
    ('recordings = "back"', "", "line 21: camera 2: it has no recordings and no url"),
    ('recordings = "back"', 'recordings = "back"\nhours = "9-18"', r"line 25: .* Move it under \[\[sites"),
    ('recordings = "back"', 'recordings = "back"\nfps = -1', "line 25: camera 2 fps: .* greater than 0"),
    ('recordings = "back"', 'recordings = "back"\nmodel = "none"', "line 25: camera 2 model: "),
    ('recordings = "back"', 'recordings = "back"\ndetector = "a.onnx"', "line 25: camera 2 detector: "),
    ('"till.json"', '"tll.json"', "line 37: camera 4 scene: .*tll.json: "),
    ('"till.json"', "3", "line 37: camera 4 scene: it must be a path in quotes"),
    ('out = "results"', "", "does not say where its results are"),
]


@pytest.fixture
def project(tmp_path):
    write_chain(tmp_path, [])
    for camera in ("front", "back", "street", "till"):
        (tmp_path / camera).mkdir()
    return tmp_path / "chain.toml"


@pytest.mark.parametrize(("right", "wrong", "message"), MISTAKES)
def test_a_mistake_is_named_with_its_line_before_any_footage_is_read(project, monkeypatch, right, wrong, message):
    monkeypatch.delattr(file_listing, "find_sources")
    project.write_text(PROJECT.replace(right, wrong, 1))
    with pytest.raises(footfall.FootfallError, match=message):
        footfall.analyze(config=project)
    assert not (project.parent / "results").exists()


def test_recordings_need_no_password_of_a_live_camera(project):
    text = PROJECT.replace('recordings = "back"', 'recordings = "back"\nurl = "rtsp://a:${NOT_SET}@localhost"')
    project.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    with pytest.raises(footfall.FootfallError, match="no recordings yet"):
        footfall.analyze(config=project)
