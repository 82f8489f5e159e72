"""All that can be read from one document with no knowledge of any other."""

from msgspec import Struct

from pds_stream.reading.copies import Fingerprint
from pds_stream.reading.places.spotter import Spot
from pds_stream.records.claims import Claim

VERSION = 1


class Parse(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A claim's `mention` and `among` are positions in `spots`.

    `tag_spots` are places inside hashtags. `scenes` are the spots where a short report's unplaced
    count may belong. `storms` has the names of each storm that is named. `words` counts the
    commonest content words, and `predicates` holds those that say what happened, which the graph
    leaves out.
    """

    version: int
    spots: tuple[Spot, ...] = ()
    title_spots: tuple[Spot, ...] = ()
    tag_spots: tuple[Spot, ...] = ()
    scenes: tuple[int, ...] = ()
    storms: tuple[tuple[str, ...], ...] = ()
    claims: tuple[Claim, ...] = ()
    concepts: tuple[str, ...] = ()
    relations: tuple[tuple[str, str, str], ...] = ()
    words: dict[str, int] = {}
    predicates: tuple[str, ...] = ()
    fingerprint: Fingerprint | None = None
