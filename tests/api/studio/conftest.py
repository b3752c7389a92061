import shutil

import pytest
from support.browsers import ChromiumWindow, firefox_window
from support.scripted_sources import as_tracks

from footfall.video.synthetic.actors import DEMO_ACTORS


@pytest.fixture(autouse=True)
def day(tmp_path, monkeypatch):
    """Work in an empty folder that has the demo's tracks as day.csv."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    as_tracks(DEMO_ACTORS).write_csv("day.csv")


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def window(request, tmp_path_factory):
    if request.param == "chromium":
        with request.getfixturevalue("browser").new_page(viewport={"width": 1366, "height": 800}) as page:
            page.on("dialog", lambda dialog: dialog.accept())
            yield ChromiumWindow(page)
    elif program := shutil.which("firefox-esr") or shutil.which("firefox"):
        with firefox_window(program, tmp_path_factory.mktemp("firefox")) as firefox:
            yield firefox
    else:
        pytest.skip("needs Firefox on the PATH")
