import pytest
from support.scripted_sources import as_tracks

from footfall.video.synthetic.actors import DEMO_ACTORS


@pytest.fixture(autouse=True)
def day(tmp_path, monkeypatch):
    """Work in an empty folder that has the demo's tracks as day.csv."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    as_tracks(DEMO_ACTORS).write_csv("day.csv")
