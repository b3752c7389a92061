"""One camera's thread: decode, track, analyse about once a second, and store."""

import math
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from functools import cache
from threading import Event, Semaphore

from footfall.errors import FootfallError
from footfall.live.board import NumberBoard
from footfall.live.camera_run import CameraRun
from footfall.live.messages import Message, camera_message
from footfall.live.plan import CameraPlan, Note
from footfall.live.publisher import Publisher
from footfall.live.stream_decoder import BREAK_S, DecoderOutput, FrozenSpan, StreamDecoder
from footfall.live.stream_reader import Disconnection, ReceivedPacket, StreamReader
from footfall.storage.database import Database
from footfall.storage.database_rows import Changes
from footfall.threads import cores
from footfall.types import Span
from footfall.video.file import UNREADABLE_FIX

UPDATE_S, BEHIND_UPDATE_S = 1.0, 2.0  # of footage between two analyses, and the same while frames are waiting
MAX_WAIT_S, MAX_WAIT_WITH_FRAMES_S = 20.0, 5.0  # action models need every frame since the last analysis
BEHIND_S = 2.0  # of lag, above which frames are waiting
REST = 3.0  # times as long as an analysis took, before the next
HEARTBEAT_S = 3.0  # between two writes where nothing has happened
STALLED_S, UNDECODED_S = 5.0, 30.0  # with no packet, and with no picture, until a camera is offline
FROZEN_RETRY_S = 60.0  # between reconnections to a camera whose picture is frozen
DRAIN_S = 3.0  # spent on what has arrived, when told to stop
SHED_NOTE_S = 600.0  # between two notes that frames are being dropped
# Analysis is many short calls that each let go of the GIL. Threads that fight over it spend more than they gain.
_ANALYSIS_SLOTS = Semaphore(max(cores() // 2, 1))


class CameraWorker:
    """Schedules one camera's work, and keeps its state: connecting, online, offline, frozen or ended."""

    def __init__(
        self,
        plan: CameraPlan,
        database: Database,
        board: NumberBoard,
        note: Note,
        publishers: Sequence[Publisher],
        stop: Event,
    ) -> None:
        self.name, self.reader = plan.camera.name, StreamReader(plan.address, stop)
        self.decoder = StreamDecoder(plan, database.cameras().get(self.name))
        self.state, self.cause = "connecting", ""
        self.frames, self.seconds_seen = 0, 0.0
        # From zero, or Prometheus would miss the first of each.
        self.activities = Counter(dict.fromkeys(plan.pipeline.activity_names([plan.camera]), 0))
        self._board, self._tally = board, board.tallies[self.name]
        if camera := self.decoder.camera:
            today = self._tally.day_at(camera.epoch + camera.end).start - camera.epoch
            stored, crossings = database.counted_since(self.name, today)
            self._tally.take(stored)
            self._tally.add_crossings(crossings)
        self._plan, self._database, self._note, self._publishers, self._stop = plan, database, note, publishers, stop
        self._slot = _ANALYSIS_SLOTS if plan.factory.built_in and not plan.action_models else nullcontext()
        self._run: CameraRun | None = None
        self._changes = Changes()
        self._seen: Span | None = None  # the latest unbroken span of footage
        self._updated = self._saved_at = self._shed_noted_at = self._retried = -math.inf
        self._rest_until, self._shed = 0.0, 0
        self._note_once = cache(note)

    def run(self) -> None:
        """Work until the stop event is set or a recording ends. The reader must run on another thread."""
        deadline, item = math.inf, None
        while time.monotonic() < deadline and not (isinstance(item, Disconnection) and item.final):
            if self._stop.is_set() and deadline == math.inf:
                deadline = 0.0 if self.decoder.recorded else time.monotonic() + DRAIN_S
            item = self.reader.get(0.25 if deadline == math.inf else 0)
            if isinstance(item, ReceivedPacket):
                self._take(self.decoder.decode(item))
                if self.decoder.undecoded_s > UNDECODED_S:
                    self._set_state("offline", "its video cannot be decoded")
                    self.reader.reconnect()
            elif item:
                self._flush()
                if item.cause and not item.final:
                    self._set_state("offline", item.cause)
            elif self._stop.is_set():
                break
            self._keep_up(idle=not isinstance(item, ReceivedPacket))
        self._flush()
        ended = isinstance(item, Disconnection) and item.final
        self._set_state("ended" if ended else "offline", "" if ended else "watch was stopped", quietly=True)
        self._close()
        if isinstance(item, Disconnection) and item.final and item.cause:
            raise FootfallError(self.name, f"it cannot be read ({item.cause})", UNREADABLE_FIX)

    def _take(self, frames: Iterable[DecoderOutput]) -> None:
        """Track the frames, and note the time that they cover."""
        for decoded in frames:
            camera = self.decoder.camera
            assert camera
            if (run := self._run) is None:
                run = self._run = CameraRun(self._plan, camera)
                run.update(camera.end, self._changes)  # a camera is never stored without its setup
            if isinstance(decoded, FrozenSpan):
                self._freeze(decoded)
                camera.end = max(camera.end, decoded.until)
                continue
            if decoded.after_break and run.tracking:
                self._close()
            if self._seen is None or decoded.after_gap:
                self._record_seen()
                self._seen = (decoded.time, decoded.time)
            self._set_state("online", "", decoded.time)
            self.seconds_seen += max(decoded.end - self._seen[1], 0)
            self._seen = (self._seen[0], max(decoded.end, self._seen[1]))
            camera.end = max(camera.end, decoded.end)
            run.analyser.queue_action_frames(decoded.for_actions)
            if decoded.frame:
                with self._slot:
                    run.push(decoded.frame)
                self.frames += 1

    def _flush(self) -> None:
        """Take the frames that are left in the decoder."""
        rest = list(self.decoder.finish())
        if self.state in ("connecting", "online"):  # or a silent camera would seem to be back
            self._take(rest)

    def _freeze(self, frozen: FrozenSpan) -> None:
        if self.state != "frozen":
            self._set_state("frozen", "it sends the same picture again and again", frozen.since)
            self._seen = self._seen and (self._seen[0], max(min(frozen.since, self._seen[1]), self._seen[0]))
            self._close()
        if frozen.until - max(frozen.since, self._retried) > FROZEN_RETRY_S:
            self._retried = frozen.until
            self.reader.reconnect()

    def _keep_up(self, idle: bool) -> None:
        """Analyse and store if that is due. `idle` means that no packet has just come."""
        quiet_s, run = self.decoder.quiet_s if idle else 0.0, self._run
        if quiet_s > STALLED_S and self.state == "online":
            self._set_state("offline", "it has stopped sending")
        if run and run.tracking and self._seen:
            if quiet_s + self.decoder.undecoded_s > BREAK_S:
                self._close()
            elif self._due(now := self._seen[1] + quiet_s):
                used = time.thread_time()
                with self._slot:
                    run.update(now, self._changes)
                self._updated, self._rest_until = now, time.monotonic() + REST * (time.thread_time() - used)
                self._save()
                self._show_numbers()
            elif self._changes.messages:
                self._save()
        else:
            self._save()
        if self.decoder.shed > self._shed and time.monotonic() - self._shed_noted_at > SHED_NOTE_S:
            self._shed, self._shed_noted_at = self.decoder.shed, time.monotonic()
            self._note(f"{self.name}: frames are being dropped to keep up. Use a smaller stream, or fewer cameras.")

    def _due(self, now: float) -> bool:
        waited = abs(now - self._updated)  # time steps back when a silent camera's frames do come
        if waited >= (MAX_WAIT_WITH_FRAMES_S if self._plan.action_models else MAX_WAIT_S):
            return True
        interval = BEHIND_UPDATE_S if self.decoder.lag > BEHIND_S else UPDATE_S
        return waited >= interval and time.monotonic() >= self._rest_until and not self.decoder.recorded

    def _close(self) -> None:
        if self._run:
            with self._slot:
                self._run.close(self._seen[1] if self._seen else 0.0, self._changes)
        self._save(force=True)
        self._show_numbers()

    def _show_numbers(self) -> None:
        """Give the board this camera's numbers, from what has been stored. A file that has ended keeps its last."""
        camera, run, numbers = self.decoder.camera, self._run, None
        if camera and run and self._seen and self.state in ("online", "ended"):
            numbers = self._tally.numbers(camera.epoch, self._seen[1], run.analyser.head_count)
        if self._board.update(self.name, numbers, self._save_alerts):
            for publisher in self._publishers:
                if publisher.sink.shows_numbers:
                    publisher.wake()

    def _save_alerts(self, messages: list[Message]) -> None:
        self._database.save_alerts(messages)
        for publisher in self._publishers:
            publisher.wake()

    def _record_seen(self) -> None:
        if self._seen:
            self._changes.seen.append(self._seen)

    def _save(self, force: bool = False) -> None:
        """Store the changes, if there are any or a heartbeat is due."""
        changes, camera = self._changes, self.decoder.camera
        changed = changes.messages or changes.activities or changes.tracks or changes.setup or changes.view
        if camera is None or not (force or changed or time.monotonic() - self._saved_at > HEARTBEAT_S):
            return
        if self.state in ("connecting", "offline") and not camera.recording:
            # Less a margin, as frames that are on their way were taken before now.
            camera.end = max(camera.end, round(time.time() - camera.epoch - self.decoder.lag - BEHIND_S, 3))
        self._record_seen()
        self._database.save(camera, changes)
        self._tally.take(changes, self._seen[1] if self._seen else camera.end)
        self._changes, self._saved_at = Changes(), time.monotonic()
        self.activities.update(str(one["activity"]) for one in changes.messages if one["type"] == "new")
        if changes.messages:
            for publisher in self._publishers:
                publisher.wake()
        for note in changes.setup.notes if changes.setup else ():
            self._note_once(f"{self.name}: {note}")

    def _set_state(self, state: str, cause: str, moment: float | None = None, quietly: bool = False) -> None:
        """Change state, with a message, and unless `quietly` with a note."""
        if (state, cause) == (self.state, self.cause):
            return
        if not quietly:
            text = f"{self.name} is {state}: {cause}" if cause else f"{self.name} is {state}"
            self._note(f"{text}. It will be tried again." if state == "offline" else f"{text}.")
        never_connected = (self.state, state) == ("connecting", "offline")
        if (camera := self.decoder.camera) and state != self.state and not never_connected:
            camera.online = state == "online"
            moment = (self._seen[1] if self._seen else camera.end) if moment is None else moment
            self._changes.messages.append(camera_message(state, cause, moment, camera))
        self.state, self.cause = state, cause
        if state in ("offline", "frozen"):
            self._show_numbers()
