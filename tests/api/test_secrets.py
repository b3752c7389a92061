"""An address that is given in place of a file is never shown or stored, whatever the verb."""

import sys

import pytest
from support.scripted_sources import as_tracks

import footfall
from footfall.cli.main import main
from footfall.errors import redact
from footfall.video.synthetic.actors import DEMO_ACTORS

ADDRESSES = [
    "rtsp://admin:s3cret@127.0.0.1:554/stream2",
    "RTSPS://admin:s3cret@127.0.0.1",
    "http://127.0.0.1/video.cgi?user=admin&pwd=s3cret",
    "rtsp://127.0.0.1/user=admin_password=s3cret_channel=1.sdp",
    "rtsp://admin:s3cret/s3cret s3cret#s3cret@127.0.0.1/a.mp4",
    "door=rtsp://admin:p@s3cret@127.0.0.1/s3cret.csv",
    "admin:s3cret@127.0.0.1",
]
COMMANDS = [
    "analyze {} --out out",
    "analyze tracks.csv {} --out out",
    "analyze tracks.csv --scene {} --out out",
    "analyze tracks.csv --model {} --out out",
    "analyze tracks.csv --detector {} --out out",
    "analyze tracks.csv --fps {} --out out",
    "studio {} --no-browser",
    "track {} --out a.csv",
    "track tracks.csv {} --out a.csv",
    "train {} --out model",
    "train tracks.csv --labels {} --out model",
    "evaluate {}",
    "discover {} --out out",
    "report {} --out a.html",
    "export {} --out a.csv",
    "flow {} {} --out a.flo",
    "watch --config {}",
    "{}",
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    as_tracks(DEMO_ACTORS[:2]).write_csv("tracks.csv")


def stored(folder):
    paths = list(folder.rglob("*"))
    return "".join([*map(str, paths), *(path.read_bytes().decode("latin-1") for path in paths if path.is_file())])


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("address", ADDRESSES)
def test_no_verb_shows_or_stores_an_address(command, address, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["footfall", *(word.format(address) for word in command.split())])
    with pytest.raises(SystemExit) as ended:
        main()
    assert "s3cret" not in "".join([str(ended.value), *capsys.readouterr(), stored(tmp_path)])


@pytest.mark.parametrize("address", ADDRESSES)
def test_nor_does_the_studio_name_its_folder_after_one(address, tmp_path):
    with footfall.studio(address, "tracks.csv", browser=False, wait=False) as studio:
        assert studio.folder.name == "tracks-studio"
    assert "s3cret" not in stored(tmp_path)


def test_the_error_says_what_to_do():
    with pytest.raises(footfall.FootfallError, match=r"^rtsp://\.\.\.: this is a network address.*footfall watch"):
        footfall.analyze(ADDRESSES[0])


@pytest.mark.parametrize("text", ["tcp://10.0.0.1:8786", r"C:\Users\me@shop\a.mp4", "door 09:30:05.mp4", "a@2x.png"])
def test_what_holds_no_secret_is_left_readable(text):
    assert redact(text) == text
