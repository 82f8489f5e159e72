"""The thread that folds the log into teams and the projection, and the lock that views share."""

import logging
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from pds_stream.console.log import Log
from pds_stream.console.projection import Projection
from pds_stream.errors import PdsError
from pds_stream.records.events import EPOCH, Erasure
from pds_stream.records.validation import reject
from pds_stream.settings.engine import Settings
from pds_stream.stream.envelope import seal, unseal
from pds_stream.stream.fold import Teams
from pds_stream.stream.journal import Entry
from pds_stream.stream.subscriber import Placed
from pds_stream.team import Team

_SAVE_EVERY = 5_000
_RETRY_SECONDS = 3.0
_DRAINED_SECONDS = 10.0
_log = logging.getLogger(__name__)


class Station:
    """After a crash it restores the last snapshots and folds the log's tail again.

    Hold `lock` to read `team` or `projection`. `version` rises whenever they change.
    """

    def __init__(self, log: Log, folder: Path, settings: Settings) -> None:
        self.log = log
        self.settings = settings
        self.lock = threading.RLock()
        self.projection = Projection(folder / "views.sqlite")
        self.problem: str | None = None
        self.version = 0
        self._projected = self.projection.positions("projected")
        self._folded: dict[tuple[str, int], int] = {}
        self._teams = Teams()
        self._resume: dict[str, int] = {}
        self._skipped: set[tuple[int, int]] = set()
        self._unsaved: dict[str, int] = {}
        self._since_saved = 0
        self._last_fed = time.monotonic()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="fold", daemon=True)
        self.recovering = True

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stop.set()
        self._thread.join()
        with self.lock:
            self.projection.close()
        self.log.close()

    def team(self, name: str) -> Team:
        return self._teams.by_name.get(name) or Team(name, self.settings)

    def team_names(self) -> list[str]:
        return sorted(self._teams.by_name)

    def backlog(self) -> int:
        return self.log.backlog(self._projected)

    def _run(self) -> None:
        while not self._stop.is_set():
            try:
                self._recover()
                for batch in self.log.follow(dict(self._folded), self._stop):
                    with self.lock:
                        self._fold_whole(batch)
                    time.sleep(0.001)  # A lock is not fair: give waiting views their turn.
                with self.lock:
                    self._save()
            except _Poisoned:
                _log.exception("an event could not be processed, and is skipped")
            except Exception as error:
                known = isinstance(error, PdsError)
                self.problem = str(error) if known else f"{type(error).__name__}: {error}"
                self.version += 1
                _log.error("%s; trying again", self.problem, exc_info=not known)
                self._stop.wait(_RETRY_SECONDS)

    def _recover(self) -> None:
        self.recovering = True
        identity = self.log.identity()
        opening = None if self._projected else self.log.opening()
        with self.lock:
            projection = self.projection
            projection.roll_back()
            if projection.label("log", identity) != identity:
                raise PdsError(
                    "These views are of an earlier journal with the same prefix. "
                    "Remove views.sqlite, or give another --data."
                )
            if opening:
                for name, (payload, resume) in opening.teams.items():
                    projection.save(name, seal(payload), resume)
                projection.skip(opening.skipped)
            self._teams, self._unsaved, self._resume = Teams(), {}, {}
            for name, sealed, resume in projection.rows("SELECT * FROM snapshots"):
                if damage := self._teams.load(name, unseal(sealed, bytes)):
                    raise PdsError(f"{damage} Remove views.sqlite to rebuild it from the log.")
                self._resume[name] = resume
            self._skipped = set(projection.rows("SELECT * FROM skipped"))
            self._folded = projection.positions("saved")
            self._projected = projection.positions("projected")
            self._last_fed, self.recovering = time.monotonic(), self._is_behind()

    def _is_behind(self) -> bool:
        """Whether the teams have yet to reach what the views have already shown."""
        behind = any(self._folded.get(p, 0) < offset for p, offset in self._projected.items())
        # An erasure can remove the log's last entries, and then the rest never comes.
        return behind and time.monotonic() - self._last_fed < _DRAINED_SECONDS

    def _fold_whole(self, batch: Sequence[Placed[Entry]]) -> None:
        try:
            self._fold(batch)
        except Exception:
            self.recovering = True  # No view may see a team that was left half changed.
            raise

    def _fold(self, batch: Sequence[Placed[Entry]]) -> None:
        for placed in batch:
            partition, event = (placed.topic, placed.partition), placed.value.event
            settled = placed.offset < self._resume.get(event.team, 0)
            if not settled and (placed.partition, placed.offset) not in self._skipped:
                self._apply(placed, new=placed.offset >= self._projected.get(partition, 0))
            self._folded[partition] = placed.offset + 1
        if batch:
            self._last_fed = time.monotonic()
            reached = {p: max(o, self._projected.get(p, 0)) for p, o in self._folded.items()}
            self._projected = self._projected | reached
            self.projection.advance("projected", reached)
        self._since_saved += len(batch)
        erasures = [placed for placed in batch if isinstance(placed.value.event, Erasure)]
        if erasures or self._since_saved >= _SAVE_EVERY:
            self._save(erasures)
        if batch or self.problem or self.recovering:
            self.problem, self.recovering = None, self._is_behind()
            self.version += 1

    def _apply(self, placed: Placed[Entry], new: bool) -> None:
        event = placed.value.event
        try:
            step = self._teams.step(placed.value)
        except PdsError, OSError, MemoryError:
            raise  # The machine's trouble, not the event's.
        except Exception as error:
            self.projection.roll_back()
            reason, origin = f"it could not be processed: {error!r}", f"offset {placed.offset}"
            self.projection.record_message(reject(event, reason, origin, event.time or EPOCH))
            self.projection.skip([(placed.partition, placed.offset)])
            raise _Poisoned from error
        self._unsaved[event.team] = placed.offset + 1
        if new:
            self.projection.record(event, step)

    def _save(self, erasures: Sequence[Placed[Entry]] = ()) -> None:
        for name, resume in self._unsaved.items():
            self.projection.save(name, seal(self._teams.snapshot(name)), resume)
        # An erasure counts as saved only once it is carried out, so a crash repeats it.
        for placed in erasures:
            erasure = placed.value.event
            assert isinstance(erasure, Erasure)
            self.projection.scrub()
            self.log.forget(erasure.team, erasure.commander, placed.offset + 1)
        self.projection.advance("saved", self._folded)
        self._unsaved, self._since_saved = {}, 0


class _Poisoned(Exception):
    """An event broke its team half-way, so the state must be restored without it."""
