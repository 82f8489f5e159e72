import re
from datetime import UTC, datetime

import pytest

from pds_stream.reading.claims.finder import find_claims
from pds_stream.reading.model import load_model
from pds_stream.reading.syntax import tagged
from pds_stream.settings.claims import ClaimSettings

# Fixed names, so that these tests say nothing about the gazetteer.
PLACES = re.compile(
    r"\b(?:Tacloban|Palo|Ormoc|Guiuan|Leyte|Samar|Cebu|Bohol|Manila|Philippines|Vietnam|Beira|Sofala"
    r"|Mozambique|Nepal|Gorkha|Kathmandu|Japan|Haiti|Texas|Houston|Kerala|Derna|Libya|Mindanao)\b",
    re.IGNORECASE,
)
NOW = datetime(2013, 11, 15, 12, tzinfo=UTC)


@pytest.fixture(scope="session")
def read():
    """The claims of a text, each paired with the words of its place."""

    def claims(text, time=NOW, **settings):
        places = list(PLACES.finditer(text))
        found = find_claims(
            next(tagged(load_model(), [text])),
            [p.span() for p in places],
            time,
            ClaimSettings(**settings),
        )
        return [(c, None if c.mention is None else places[c.mention][0]) for c in found]

    return claims


@pytest.fixture(scope="session")
def summary(read):
    """Counts, or else conditions, as "dead 12 Palo; ~dead 40; !dead 90".

    "~" is estimated and "!" denied.
    """

    def summarise(text, counts=True, **settings):
        marks = {"reported": "", "estimated": "~", "denied": "!"}
        return "; ".join(
            f"{marks[c.status]}{c.measure} {c.level or int(c.value)} {place or ''}".strip()
            for c, place in read(text, **settings)
            if (c.value is not None) == counts
        )

    return summarise


def pytest_generate_tests(metafunc):
    """A test that takes `case` runs on each "text => summary" line of its module's text file."""
    if "case" in metafunc.fixturenames:
        name = metafunc.definition.path.stem.removeprefix("test_")
        lines = metafunc.definition.path.with_name(f"{name}.txt").read_text("utf-8").splitlines()
        cases = [line.replace("\\n", "\n").split("=>") for line in lines if "=>" in line]
        metafunc.parametrize(
            "case",
            [(text.strip(), wanted.strip()) for text, wanted in cases],
            ids=[text[:50] for text, _ in cases],
        )
