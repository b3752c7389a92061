"""Ask a running studio what its page would."""

import html
import json
import re
import time
from contextlib import closing, contextmanager

import httpx

import footfall


class Tab:
    def __init__(self, studio, camera=None):
        self.studio, self.client = studio, httpx.Client(base_url=studio.url, trust_env=False, timeout=300)
        self.camera = camera
        self.reload()

    def reload(self):
        self.client.headers.pop("Footfall-Analysis", None)
        self.opening = self.client.get("api/opening", params={"camera": self.camera}).raise_for_status().json()
        self.client.headers["Footfall-Analysis"] = self.opening["analysis"]
        self.zones, self.revision = self.opening["scene"]["zones"], self.opening["revision"]

    def post(self, name, **question):
        view = {"camera": self.camera, "zones": self.zones, "revision": self.revision}
        return self.client.post(f"api/{name}", json=view | question)

    def ask(self, name, **question):
        answer = self.post(name, **question)
        assert answer.status_code == 200, answer.text
        if name in ("save", "update"):
            self.zones, self.revision = question.get("zones", self.zones), answer.json()["revision"]
        return answer.json()

    def counts(self):
        return dict(self.ask("counts")["totals"]["counts"])

    def row(self, activity, person_id=None):
        rows = self.ask("rows", order="time")["rows"]
        return next(row for row in rows if row["activity"] == activity and person_id in (None, row["person_id"]))

    def train(self):
        self.ask("train")
        while (job := self.client.get("api/training").json())["busy"]:
            time.sleep(0.05)
        assert job["error"] is None

    def report(self):
        view = json.dumps({"camera": self.camera, "zones": self.zones})
        return self.client.get("report.html", params={"view": view}).raise_for_status().text


@contextmanager
def opened(source="day.csv", **options):
    with footfall.studio([] if "config" in options else source, browser=False, wait=False, **options) as studio:
        tab = Tab(studio, "front" if "config" in options else None)
        with closing(tab.client):
            yield tab


def words_of(page):
    """Return all that a report says, without its pictures, style and script."""
    bare = re.sub(r"<(script|style)\b.*?</\1>|<[^>]+>", " ", page, flags=re.DOTALL)
    return " ".join(html.unescape(bare).split())


def tap_stretch(tab, answer, crossings):
    """Tap, a little late, the rows of `crossings` in an audit's next stretch. Return the next answer."""
    stretch = answer["audit"]["next"]
    taps = [
        {"direction": direction, "time": at + 0.4}
        for source, direction, at in crossings["source", "direction", "time"].iter_rows()
        if source == stretch["source"] and stretch["start"] <= at <= stretch["end"]
    ]
    return tab.ask("taps", door=answer["door"], number=stretch["number"], start=stretch["start"], taps=taps)
