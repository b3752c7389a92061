"""The index that places corrections, as sources come and go."""

from footfall.pipeline.locators import SourceIndex
from footfall.storage.corrections import PersonLocator
from footfall.types import Footage, Part


def test_a_locator_follows_its_file_into_the_recording_that_replaces_it():
    place = {"track_ids": "1", "x": 0, "y": 0, "reach": 1, "time": 5, "clock": None}
    who = PersonLocator(source="b.mp4", digest="b", camera="door", **place)
    index = SourceIndex([Footage("b.mp4", 0, 60, digest="b", camera="door")])
    assert index.place(who) == who
    index.remove(["b.mp4"])
    assert index.place(who) is None
    parts = Part("a.mp4", 0, "a"), Part("b.mp4", 60, "b")
    index.add([Footage("a.mp4", 0, 120, digest="ab", parts=parts, camera="door")])
    assert (index.place(who).source, index.place(who).time) == ("a.mp4", 65)
