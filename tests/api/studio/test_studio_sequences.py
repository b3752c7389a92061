"""Random sequences of all that a user can do. After each step everything agrees, and nothing of theirs is lost."""

import random
import shutil
import tempfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import polars as pl
import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from support.scripted_sources import as_tracks
from support.studio_tabs import opened, words_of

import footfall
from footfall.scene.files import scene_as_json
from footfall.video.synthetic.actors import DEMO_ACTORS
from footfall.video.synthetic.stage import SCENE

DOOR, WINDOW = scene_as_json(SCENE)["zones"]
DEEP_DOOR = DOOR | {"polygon": [[390, 100], [570, 100], [570, 185], [390, 185]]}
LINE = {"name": "kerb", "kind": "line", "line": [[360, 205], [360, 359]], "inside": [500, 300]}
QUEUE = WINDOW | {"name": "till", "kind": "queue"}
DRAWINGS = ([DOOR, WINDOW], [DEEP_DOOR, WINDOW, LINE], [DOOR, QUEUE], [WINDOW], [LINE, QUEUE])
FIRST = "door_20270301_090000.csv"
LABELS = (None, "entering", "Exiting", "passing", "staff", "waiting")
ANY = st.integers(0, 1000)


class StudioSessions(RuleBasedStateMachine):
    """The model is what the user would remember: the zones that they saved, and the corrections and examples."""

    def __init__(self):
        super().__init__()
        self.root, self.running = Path(tempfile.mkdtemp(dir=".")).resolve(), ExitStack()
        self.clips, self.out = self.root / "clips", self.root / "out"
        self.saved, self.verdicts, self.edits, self.examples, self.trained = [DOOR, WINDOW], {}, set(), {}, False
        self.undoable = []

    def teardown(self):
        self.running.close()
        shutil.rmtree(self.root)

    @initialize()
    def begin(self):
        self.clips.mkdir()
        as_tracks(DEMO_ACTORS[:7]).write_csv(self.clips / FIRST)
        self.restart()

    @rule()
    def restart(self):
        self.running.close()
        self.tab = self.running.enter_context(opened(self.clips, scene=SCENE, out=self.out))
        assert self.tab.zones == self.saved

    @rule(zones=st.sampled_from(DRAWINGS))
    def draw(self, zones):
        self.tab.zones = zones

    @rule()
    def save(self):
        assert self.tab.ask("save")["kept"] is None
        self.saved = self.tab.zones

    @rule()
    def update(self):
        assert self.tab.ask("update")["kept"] is None
        self.saved = self.tab.zones
        assert self.tab.ask("counts")["written"]

    @rule(by_studio=st.booleans())
    def analyse_one_more_clip(self, by_studio):
        number = len(list(self.clips.iterdir()))
        as_tracks(DEMO_ACTORS[number % 8 :][:3]).write_csv(self.clips / f"door_202703{number + 1:02}_090000.csv")
        if by_studio:
            self.restart()
        else:
            footfall.analyze(self.clips, scene=SCENE, out=self.out, overwrite=True)
            assert "reload the page" in self.tab.post("update").json()["error"]
            self.tab.reload()
        assert (len(self.tab.opening["sources"]), self.tab.zones) == (number + 1, self.saved)

    @rule(pick=ANY, label=st.sampled_from(LABELS))
    def judge(self, pick, label):
        rows = [row for row in self.tab.ask("rows")["rows"] if row["verdict"] != "added"]
        row = rows[pick % len(rows)]
        self.remember()
        reversal = self.tab.ask("correct", id=row["id"], label=label)
        self.undoable[-1].append(reversal)
        self.verdicts.pop(row["correction"], None)
        self.edits.discard(row["correction"])
        self.verdicts[reversal["id"]] = label and label.lower()
        (now,) = (one for one in self.tab.ask("rows")["rows"] if one["id"] == row["id"])
        assert (now["activity"], now["label"]) == (row["activity"], label and label.lower())

    @rule(time=st.integers(2, 30), label=st.sampled_from(["entering", "passing"]))
    def add(self, time, label):
        before = self.tab.counts()
        self.edit("add", source=FIRST, time=time, label=label)
        assert self.tab.counts() == before | {label: before[label] + 1}

    @precondition(lambda self: self.people() > 4)
    @rule(pick=ANY)
    def merge(self, pick):
        people = self.people()
        self.edit("merge", person=[FIRST, pick % people + 1], other=(pick + 2) % people + 1)
        assert self.people() == people - 1

    @rule(pick=ANY)
    def split(self, pick):
        person = [FIRST, pick % (people := self.people()) + 1]
        if self.edit("split", person=person, time=sum(self.tab.ask("moment", person=person)["stay"]) / 2):
            assert self.people() == people + 1

    @precondition(lambda self: self.undoable)
    @rule()
    def undo(self):
        self.verdicts, self.edits, reversal = self.undoable.pop()
        self.tab.ask("undo", **reversal)

    @rule(name=st.sampled_from(["through", "strolling"]))
    def teach(self, name):
        for example in self.tab.ask("lessons")["examples"]:
            self.tab.ask("unlabel", id=example["id"])
        self.examples = {name: 2, "something else": 2}
        for person, label in enumerate([name, name, "something else", "something else"], 1):
            self.tab.ask("label", person=[FIRST, person], label=label)
        self.tab.train()
        self.trained = name

    @precondition(lambda self: self.trained)
    @rule()
    def forget(self):
        self.tab.ask("forget")
        self.trained = False

    def people(self):
        return self.tab.ask("counts")["tracked"][FIRST]

    def remember(self):
        self.undoable.append([dict(self.verdicts), set(self.edits)])

    def edit(self, name, **question):
        answer = self.tab.post(name, **question)
        if name == "split" and "Pause well inside" in answer.text:
            return False
        self.remember()
        self.undoable[-1].append(answer.raise_for_status().json())
        self.edits.add(answer.json()["id"])
        return True

    @invariant()
    def nothing_is_lost(self):
        listing = self.tab.ask("rows")
        listed = {row["correction"] for row in listing["rows"]} - {None}
        listed |= {one["id"] for one in (*listing["edits"], *listing["unmatched"])}
        assert listed == self.verdicts.keys() | self.edits
        assert Counter(one["label"] for one in self.tab.ask("lessons")["examples"]) == self.examples
        labelled = set(self.verdicts.values())
        assert {"through", "strolling"} & self.tab.counts().keys() - labelled == {self.trained} - {False}

    @invariant()
    def the_page_the_tables_and_the_report_agree(self):
        shown, rows = self.tab.ask("counts"), self.tab.ask("rows")["rows"]
        cards = {name: count for name, count in shown["totals"]["counts"] if count}
        counted = (row for row in rows if row["verdict"] != "removed" and not row["staff"])
        assert Counter(row["label"] or row["activity"] for row in counted) == cards
        download = pl.read_csv(self.tab.post("corrected").content)
        assert Counter(download.filter(~pl.col("staff"))["activity"]) == cards
        report = words_of(self.tab.report())
        assert all(note in report for note in shown["notes"] if note.startswith("These counts are corrected"))
        if shown["written"]:
            stored = footfall.load(self.out)
            assert stored.totals().counts == dict(shown["totals"]["counts"])
            assert stored.activities["id"].to_list() == download["id"].to_list()
            assert words_of((self.out / "report.html").read_text()) == report
            for zone in (zone for zone in shown["zones"] if zone["kind"] == "line"):
                assert stored.zone_counts.filter(zone=zone["name"])["crossings_in"].sum() == zone["crossings"]["in"]


TestStudioSessions = StudioSessions.TestCase
TestStudioSessions.settings = settings(
    max_examples=4, stateful_step_count=10, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
)


@pytest.mark.parametrize("seed", range(2))
def test_every_step_twice_in_a_random_order(seed):
    """Hypothesis leaves out some kinds of step in each sequence, and there is time for only a few."""
    draw, user = random.Random(seed), StudioSessions()
    steps = [
        user.restart,
        user.save,
        user.update,
        lambda: user.draw(zones=draw.choice(DRAWINGS)),
        lambda: user.analyse_one_more_clip(by_studio=draw.random() < 0.5),
        lambda: user.judge(pick=draw.randrange(1000), label=draw.choice(LABELS)),
        lambda: user.add(time=draw.randint(2, 30), label="entering"),
        lambda: user.merge(pick=draw.randrange(1000)),
        lambda: user.split(pick=draw.randrange(1000)),
        lambda: user.undoable and user.undo(),
        lambda: user.teach(name=draw.choice(["through", "strolling"])),
        user.forget,
    ]
    try:
        for step in (user.begin, *draw.sample(steps * 2, 2 * len(steps)), user.update):
            step()
            user.nothing_is_lost()
            user.the_page_the_tables_and_the_report_agree()
    finally:
        user.teardown()
