from itertools import count

import pytest

from pds_stream.reading.parser import parse_documents
from pds_stream.reading.reader import Reader
from pds_stream.records.events import Document
from pds_stream.settings.engine import Settings
from pds_stream.settings.reading import ReadingSettings


class Desk:
    """One team's reader. Its reports are numbered d1, d2 and so on."""

    def __init__(self, **reading):
        self.settings = Settings(reading=ReadingSettings(**reading))
        self.reader = Reader(self.settings)
        self._numbers = count(1)

    def report(self, text, **fields):
        document = Document(id=f"d{next(self._numbers)}", text=text, **fields)
        return self.reader.read(document, parse_documents([document], self.settings)[0])

    def read(self, text, **fields):
        return self.report(text, **fields).reading

    def names(self, text, **fields):
        return [mention.name for mention in self.read(text, **fields).places]

    def around(self, place):
        return [self.reader.place(holder).name for holder in place.within]


@pytest.fixture
def new_desk():
    return Desk


@pytest.fixture
def desk():
    return Desk()
