from datetime import UTC, datetime, timedelta

import pytest

from pds_stream.belief.memory import Memory, MemoryState
from pds_stream.reading.reader import Reader
from pds_stream.records.claims import Claim
from pds_stream.records.packing import pack, unpack
from pds_stream.records.readings import Reading, Report
from pds_stream.settings.belief import BeliefSettings
from pds_stream.settings.engine import Settings

START = datetime(2013, 11, 8, tzinfo=UTC)


class Desk:
    """A memory that is handed claims directly, so that no test depends on the extractor."""

    def __init__(self, **settings):
        self.settings = Settings(belief=BeliefSettings(**settings))
        self.reader = Reader(self.settings)
        self.memory = Memory(self.settings, self.reader)
        self.now = START
        self.reports = 0

    @staticmethod
    def at(hours):
        return START + timedelta(hours=hours)

    def place(self, name):
        return self.reader.find_places(f"in {name}")[0].place if isinstance(name, str) else name

    def hear(
        self,
        hours,
        figure,
        place=None,
        source=None,
        *,
        measure=None,
        incident="haiyan",
        id=None,
        copy_of=None,
        concepts=(),
        **claim,
    ):
        """One report of one claim: a number of dead, or a grade of damage, unless told which."""
        stated = {"level": figure} if isinstance(figure, str) else {"value": figure}
        measure = measure or ("damage" if isinstance(figure, str) else "dead")
        location = place and self.place(place)
        claims = (Claim(measure=measure, location=location, **stated, **claim),)
        self.reports += 1
        self.now = max(self.now, self.at(hours))
        reading = Reading(claims=claims, copy_of=copy_of, concepts=concepts)
        report = Report(
            id=id or f"d{self.reports}",
            time=self.at(hours),
            source=source,
            incident=incident,
            reading=reading,
        )
        return self.memory.absorb(report)

    def ask(self, text, **options):
        return self.memory.ask(text, self.now, **options)

    def toll(self, place=None, **options):
        return self.ask(f"How many died{f' in {place}' if place else ''}?", **options).estimate

    def odds(self, text):
        return {entry.label: entry.probability for entry in self.ask(text).ranking}

    def saved(self):
        return pack(self.memory.snapshot())

    def restart(self):
        self.memory = Memory.restore(unpack(self.saved(), MemoryState), self.settings, self.reader)


@pytest.fixture(scope="session")
def new_desk():
    return Desk


@pytest.fixture
def desk():
    return Desk()
