"""The rules for when an activity is sure enough to publish.

A track that is cut off at the present looks like one that ended there: a step over the threshold looks like an entry,
and someone on their way to the door like a passer-by.
"""

from footfall.live.parameters import LIVE
from footfall.live.plan import CameraPlan
from footfall.storage.database_rows import ActivityRow
from footfall.types import CROSSINGS


class PublishRules:
    """Sorts one camera's activities by what they must wait for. A scene's own wait for what their steps do."""

    def __init__(self, plan: CameraPlan) -> None:
        self._learnt = {label for model in plan.pipeline.models for label in model.labels}
        self.of_whole_stay = {"passing", "other", *self._learnt} - set(CROSSINGS)
        self._crossings, self._time_limited = set(CROSSINGS), set[str]()
        for definition in plan.camera.scene.activities:
            used = {step.activity for step in definition.steps}
            for kind in (self.of_whole_stay, self._crossings, self._time_limited):
                if used & kind:
                    kind.add(definition.name)
            if definition.steps[-1].at_most_s is not None:
                self._time_limited.add(definition.name)

    def decided(self, row: ActivityRow, now: float, stable_s: float, unseen_s: float) -> bool:
        """Return whether to publish a row that has been found for `stable_s`, of someone last seen `unseen_s` ago."""
        name = row.activity
        if stable_s < LIVE.stable_s:
            return False
        if name in self.of_whole_stay:
            return unseen_s >= LIVE.gone_s
        if name in self._time_limited and now - row.end < LIVE.out_of_sight_s:
            return False
        if name not in self._crossings or unseen_s >= LIVE.out_of_sight_s:
            return True
        sure = row.confidence >= LIVE.sure_confidence or stable_s >= LIVE.unsure_stable_s
        return name not in self._learnt and now - row.time >= LIVE.turn_back_s and sure
