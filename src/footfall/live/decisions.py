"""When an activity is sure enough to publish.

A track that is cut off at the present looks like one that ended there: a step over the threshold looks like an entry,
and someone on their way to the door like a passer-by.
"""

from footfall.live.plan import Plan
from footfall.samples import TRACK_BREAK_S
from footfall.storage.database_rows import ActivityRow
from footfall.types import CROSSINGS

TURNED_BACK_S = 3.5  # whoever steps over and back is out again by then
SURE = 0.99  # a margin that pays for the switches of going back out
HELD_S, HELD_IN_DOUBT_S = 0.9, 5.0  # for which every analysis must have found it
OUT_OF_SIGHT_S, GONE_S = 3.0, TRACK_BREAK_S + 2.0


class Rules:
    def __init__(self, plan: Plan) -> None:
        self._taught = {label for model in plan.pipeline.models for label in model.labels}
        self.of_whole_stay = {"passing", "other", *self._taught} - set(CROSSINGS)
        self._crossings, self._brief = set(CROSSINGS), set[str]()
        for definition in plan.camera.scene.activities:
            used = {step.activity for step in definition.steps}
            for kind in (self.of_whole_stay, self._crossings, self._brief):
                if used & kind:
                    kind.add(definition.name)
            if definition.steps[-1].at_most_s is not None:
                self._brief.add(definition.name)

    def decided(self, row: ActivityRow, now: float, held_s: float, unseen_s: float) -> bool:
        """`held_s` is how long it has been found for, and `unseen_s` how long ago its person was last seen."""
        name = row.activity
        if name in self.of_whole_stay:
            return unseen_s >= GONE_S and held_s >= HELD_S
        if held_s < HELD_S or (name in self._brief and now - row.end < OUT_OF_SIGHT_S):
            return False
        if name not in self._crossings or unseen_s >= OUT_OF_SIGHT_S:
            return True
        settled = row.confidence >= SURE or held_s >= HELD_IN_DOUBT_S
        return name not in self._taught and now - row.time >= TURNED_BACK_S and settled
