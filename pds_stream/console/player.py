"""Playing a timeline into the console, with pause and a time slider."""

import shutil
import tempfile
import threading
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from msgspec import Struct

from pds_stream.console.embedded_log import EmbeddedLog
from pds_stream.console.station import Station
from pds_stream.formats.inputs import time_of
from pds_stream.records.events import Event
from pds_stream.settings.engine import Settings

_TICK_SECONDS = 0.5
_TICKS_AT_MOST = 400  # A long timeline plays several events a tick.


class Playback(Struct):
    """`position` counts the events played, of `length`."""

    position: int
    length: int
    playing: bool
    time: datetime
    notice: str


class Player:
    """Its station is in a scratch folder. Going back starts a new one, less what was added."""

    def __init__(self, timeline: Sequence[Event], settings: Settings, notice: str) -> None:
        self._timeline, self._settings, self._notice = timeline, settings, notice
        self._turn = threading.Lock()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="player", daemon=True)
        self._playing = True
        self._open()

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stop.set()
        self._thread.join()
        _discard(self.station, self._folder)

    def state(self) -> Playback:
        time = time_of(self._timeline[max(0, self._position - 1)])
        return Playback(self._position, len(self._timeline), self._playing, time, self._notice)

    def steer(self, playing: bool | None = None, position: int | None = None) -> None:
        with self._turn:
            if playing and position is None and self._position == len(self._timeline):
                position = 0
            if position is not None and position < self._position:
                past = self.station, self._folder
                self._open()
                _discard(*past)
            if playing is not None:
                self._playing = playing
            self._advance(self._position if position is None else position)

    def _open(self) -> None:
        self._folder, self._position = Path(tempfile.mkdtemp(prefix="pds-replay-")), 0
        log = EmbeddedLog(self._folder / "log.sqlite", self._settings)
        station = Station(log, self._folder, self._settings)
        station.start()
        self.station = station

    def _advance(self, position: int) -> None:
        position = min(position, len(self._timeline))
        self.station.log.append(self._timeline[self._position : position])
        self._position = position
        self._playing = self._playing and position < len(self._timeline)

    def _run(self) -> None:
        stride = len(self._timeline) // _TICKS_AT_MOST + 1
        while not self._stop.wait(_TICK_SECONDS):
            with self._turn:
                if self._playing and not self.station.backlog():
                    self._advance(self._position + stride)


def _discard(station: Station, folder: Path) -> None:
    station.stop()
    shutil.rmtree(folder)
