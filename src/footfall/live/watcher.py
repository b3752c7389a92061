"""One camera's thread: decode, follow, review every second or so, and store."""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from threading import Event, Semaphore

from footfall.errors import FootfallError
from footfall.live.camera_run import CameraRun
from footfall.live.feed import BREAK_S, Feed, Frozen, Shot
from footfall.live.messages import camera_message
from footfall.live.plan import Note, Plan
from footfall.live.receiver import Arrival, Loss, Receiver
from footfall.storage.database import Database
from footfall.storage.database_rows import Changes
from footfall.threads import cores
from footfall.types import Span
from footfall.video.file import UNREADABLE_FIX

REVIEW_S, BEHIND_REVIEW_S = 1.0, 2.0  # of footage between two reviews, and the same while frames are waiting
MAX_WAIT_S, MAX_WAIT_WITH_FRAMES_S = 20.0, 5.0  # action models need every frame since the last review
BEHIND_S = 2.0
REST = 3.0  # times as long as a review took, before the next
HEARTBEAT_S = 3.0  # between two writes where nothing has happened
STALLED_S, UNDECODED_S = 5.0, 30.0
THAW_S = 60.0  # between reconnections to a camera whose picture is frozen
DRAIN_S = 3.0  # spent on what has arrived, when told to stop
SHED_NOTE_S = 600.0
# Analysis is many short calls that each let go of the GIL. Threads that fight over it spend more than they gain.
_TURNS = Semaphore(max(cores() // 2, 1))


class Watcher:
    def __init__(
        self, name: str, plan: Plan, receiver: Receiver, database: Database, note: Note, stored: Callable[[], None]
    ) -> None:
        self.name, self.receiver, self.feed = name, receiver, Feed(name, plan, database.cameras().get(name))
        self.state, self.cause = "connecting", ""
        self.frames, self.seconds_seen, self.activities = 0, 0.0, Counter[str]()
        self._plan, self._database, self._note, self._stored = plan, database, note, stored
        self._turn = _TURNS if plan.factory.own and not plan.action_models else nullcontext()
        self._reviewer: CameraRun | None = None
        self._changes = Changes()
        self._seen: Span | None = None  # the latest unbroken span
        self._reviewed = self._saved_at = self._shed_noted_at = self._thawed = -math.inf
        self._rested_at, self._shed = 0.0, 0
        self._noted: set[str] = set()

    def run(self, stop: Event) -> None:
        deadline, item = math.inf, None
        while time.monotonic() < deadline and not (isinstance(item, Loss) and item.final):
            if stop.is_set() and deadline == math.inf:
                deadline = 0.0 if self.feed.recorded else time.monotonic() + DRAIN_S
            item = self.receiver.get(0.25 if deadline == math.inf else 0)
            if isinstance(item, Arrival):
                self._take(self.feed.decode(item))
                if self.feed.undecoded_s > UNDECODED_S:
                    self._become("offline", "its video cannot be decoded")
                    self.receiver.reconnect()
            elif item:
                self._take_the_rest()
                if item.cause and not item.final:
                    self._become("offline", item.cause)
            elif stop.is_set():
                break
            self._keep_up(idle=not isinstance(item, Arrival))
        self._take_the_rest()
        ended = isinstance(item, Loss) and item.final
        self._become("ended" if ended else "offline", "" if ended else "watch was stopped", quietly=True)
        self._close()
        if isinstance(item, Loss) and item.final and item.cause:
            raise FootfallError(self.name, f"it cannot be read ({item.cause})", UNREADABLE_FIX)

    def _take(self, shots: Iterable[Shot | Frozen]) -> None:
        for shot in shots:
            camera = self.feed.camera
            assert camera
            if (reviewer := self._reviewer) is None:
                reviewer = self._reviewer = CameraRun(self._plan, camera)
                reviewer.review(camera.end, self._changes)  # a camera is never stored without its setup
            if isinstance(shot, Frozen):
                self._freeze(shot)
                camera.end = max(camera.end, shot.until)
                continue
            if shot.fresh and reviewer.tracking:
                self._close()
            if self._seen is None or shot.after_gap:
                self._changes.seen += [self._seen] if self._seen else []
                self._seen = (shot.time, shot.time)
            self._become("online", "", shot.time)
            self.seconds_seen += max(shot.end - self._seen[1], 0)
            self._seen = (self._seen[0], max(shot.end, self._seen[1]))
            camera.end = max(camera.end, shot.end)
            reviewer.analyser.actions.push(shot.for_actions)
            if shot.frame:
                with self._turn:
                    reviewer.push(shot.frame)
                self.frames += 1

    def _take_the_rest(self) -> None:
        rest = list(self.feed.finish())
        if self.state in ("connecting", "online"):  # or a silent camera would seem to be back
            self._take(rest)

    def _freeze(self, frozen: Frozen) -> None:
        if self.state != "frozen":
            self._become("frozen", "it sends the same picture again and again", frozen.since)
            self._seen = self._seen and (self._seen[0], max(min(frozen.since, self._seen[1]), self._seen[0]))
            self._close()
        if frozen.until - max(frozen.since, self._thawed) > THAW_S:
            self._thawed = frozen.until
            self.receiver.reconnect()

    def _keep_up(self, idle: bool) -> None:
        quiet_s, reviewer = self.feed.quiet_s if idle else 0.0, self._reviewer
        if quiet_s > STALLED_S and self.state == "online":
            self._become("offline", "it has stopped sending")
        if reviewer and reviewer.tracking and self._seen:
            if quiet_s + self.feed.undecoded_s > BREAK_S:
                self._close()
            elif self._due(now := self._seen[1] + quiet_s):
                used = time.thread_time()
                with self._turn:
                    reviewer.review(now, self._changes)
                self._reviewed, self._rested_at = now, time.monotonic() + REST * (time.thread_time() - used)
                self._save(hurry=False)
            elif self._changes.messages:
                self._save(hurry=True)
        else:
            self._save(hurry=False)
        if self.feed.shed > self._shed and time.monotonic() - self._shed_noted_at > SHED_NOTE_S:
            self._shed, self._shed_noted_at = self.feed.shed, time.monotonic()
            self._note(f"{self.name}: frames are being dropped to keep up. Use a smaller stream, or fewer cameras.")

    def _due(self, now: float) -> bool:
        waited = abs(now - self._reviewed)  # time steps back when a silent camera's frames do come
        if waited >= (MAX_WAIT_WITH_FRAMES_S if self._plan.action_models else MAX_WAIT_S):
            return True
        least = BEHIND_REVIEW_S if self.feed.lag > BEHIND_S else REVIEW_S
        return waited >= least and time.monotonic() >= self._rested_at and not self.feed.recorded

    def _close(self) -> None:
        if self._reviewer:
            with self._turn:
                self._reviewer.close(self._seen[1] if self._seen else 0.0, self._changes)
        self._save(hurry=True)

    def _save(self, hurry: bool) -> None:
        changes, camera = self._changes, self.feed.camera
        news = changes.messages or changes.activities or changes.tracks or changes.setup or changes.view
        if camera is None or not (hurry or news or time.monotonic() - self._saved_at > HEARTBEAT_S):
            return
        if self.state in ("connecting", "offline") and not camera.recording:
            # Less a margin, as frames that are on their way were taken before now.
            camera.end = max(camera.end, round(time.time() - camera.epoch - self.feed.lag - BEHIND_S, 3))
        changes.seen += [self._seen] if self._seen else []
        self._database.save(camera, changes)
        self._changes, self._saved_at = Changes(), time.monotonic()
        self.activities.update(str(one["activity"]) for one in changes.messages if one["type"] == "new")
        if changes.messages:
            self._stored()
        for note in changes.setup.notes if changes.setup else ():
            if note not in self._noted:
                self._noted.add(note)
                self._note(f"{self.name}: {note}")

    def _become(self, state: str, cause: str, moment: float | None = None, quietly: bool = False) -> None:
        if (state, cause) == (self.state, self.cause):
            return
        if not quietly:
            told = f"{self.name} is {state}" + f": {cause}" * bool(cause)
            self._note(f"{told}. It will be tried again." if state == "offline" else f"{told}.")
        if (camera := self.feed.camera) and state != self.state and (state != "offline" or self.state != "connecting"):
            camera.online = state == "online"
            moment = (self._seen[1] if self._seen else camera.end) if moment is None else moment
            self._changes.messages.append(camera_message(state, cause, moment, camera))
        self.state, self.cause = state, cause
