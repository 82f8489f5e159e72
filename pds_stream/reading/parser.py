"""The stateless stage: documents to parses."""

import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

from msgspec.structs import replace

from pds_stream.reading.claims.finder import find_claims, find_scenes
from pds_stream.reading.concepts import Concepts
from pds_stream.reading.copies import fingerprint
from pds_stream.reading.incidents import named_storms
from pds_stream.reading.model import load_model
from pds_stream.reading.parse import VERSION, Parse
from pds_stream.reading.places.gazetteer import open_gazetteer
from pds_stream.reading.places.groups import find_groups
from pds_stream.reading.places.spotter import Doubt, Spot, spot_places
from pds_stream.reading.places.surroundings import hashtag_places, mark_datelines
from pds_stream.reading.places.wording import STORM, STORM_NAMES
from pds_stream.reading.syntax import lexicon_of, tagged
from pds_stream.records.claims import Claim
from pds_stream.records.events import Document
from pds_stream.settings.engine import Settings

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

MAX_WORDS = 300
# spaCy's memory goes with the text in hand, so a long report is read a passage at a time.
PASSAGE_CHARACTERS = 12_000
# spaCy's tokenizer takes quadratic time over a long run with no space in it.
_UNBROKEN = re.compile(r"(?<!\S)\S{200,}")
_SHORT_REPORT = 400  # characters
_KEPT_WORDS = 20_000
_MODEL_LOCK = threading.Lock()
_SURROGATE = re.compile("[\ud800-\udfff]")


def parse_documents(documents: Sequence[Document], settings: Settings) -> list[Parse]:
    """One parse for each document, whatever it is batched with."""
    if not documents:
        return []
    nlp = load_model(settings.reading.model)
    drafts = [_Draft(document, settings, nlp) for document in documents]
    for batch in _batches(drafts):
        with _borrowed(nlp):
            docs = tagged(nlp, [text for _, _, text in batch])
            for (draft, offset, _), doc in zip(batch, docs, strict=True):
                draft.add(doc, offset)
    return [draft.finish() for draft in drafts]


@contextmanager
def _borrowed(nlp: Language) -> Iterator[None]:
    """The first words seen, mostly the common ones, are kept for speed. Later ones are freed."""
    with _MODEL_LOCK, nlp.memory_zone() if len(nlp.vocab) > _KEPT_WORDS else nullcontext():
        yield


class _Draft:
    def __init__(self, document: Document, settings: Settings, nlp: Language) -> None:
        self._document = document
        self._settings = settings
        self._text, self._title = _readable(document.text), _readable(document.title or "")
        gazetteer, lexicon = open_gazetteer(settings.reading.place_table), lexicon_of(nlp)
        groups = (*settings.reading.groups, *document.groups)
        self._spots = _with_groups(spot_places(self._text, gazetteer, lexicon), self._text, groups)
        mark_datelines(self._text, self._spots)
        self._title_spots = spot_places(self._title, gazetteer, lexicon)
        self._tag_spots = tuple(hashtag_places(self._text, gazetteer))
        self._storms = named_storms(f"{self._title}\n{self._text}", gazetteer)
        self._concepts = Concepts(nlp)
        self._claims: list[Claim] = []
        self._scenes: tuple[int, ...] = ()
        self._next_spot = 0

    def passages(self) -> Iterator[tuple[int | None, str]]:
        """Each with its offset in the text; the title has none."""
        if self._title:
            yield None, self._title
        start, text = 0, self._text
        while start < len(text):
            end = start + PASSAGE_CHARACTERS
            if end < len(text):
                earliest = start + PASSAGE_CHARACTERS // 2
                cuts = (text.rfind(gap, earliest, end) for gap in ("\n\n", ".\n", ". ", "\n", " "))
                end = next((cut + 1 for cut in cuts if cut > 0), end)
            yield start, text[start:end]
            start = end

    def add(self, doc: Doc, offset: int | None) -> None:
        self._concepts.add(doc)
        if offset is None:
            return
        end = offset + doc[-1].idx + len(doc[-1])
        positions = []
        while self._next_spot < len(self._spots) and self._spots[self._next_spot].start < end:
            spot = self._spots[self._next_spot]
            if spot.end <= end and not spot.dateline and not self._is_storm(spot):
                positions.append(self._next_spot)
            self._next_spot += 1
        spans = [(self._spots[at].start - offset, self._spots[at].end - offset) for at in positions]
        self._claims += [
            replace(
                claim,
                start=claim.start + offset,
                end=claim.end + offset,
                mention=None if claim.mention is None else positions[claim.mention],
                among=tuple(positions[at] for at in claim.among),
            )
            for claim in find_claims(doc, spans, self._document.time, self._settings.claims)
        ]
        if spans and self._may_share_a_scene():
            scenes = find_scenes(doc, spans, self._settings.claims)
            self._scenes = tuple(positions[at] for at in scenes)

    def _may_share_a_scene(self) -> bool:
        """A short report tells of one event, which stays in one country unless it is a storm."""
        if len(self._text) > _SHORT_REPORT:
            return False
        unplaced = any(c.value is not None and c.mention is None for c in self._claims)
        return unplaced and not self._storms and not STORM.search(self._text)

    def _is_storm(self, spot: Spot) -> bool:
        named = spot.key in STORM_NAMES or any(spot.key in names for names in self._storms)
        return named and not spot.located and not spot.stated

    def finish(self) -> Parse:
        words = dict(self._concepts.words.most_common(MAX_WORDS))
        return Parse(
            version=VERSION,
            spots=tuple(self._spots),
            title_spots=tuple(self._title_spots),
            tag_spots=self._tag_spots,
            scenes=self._scenes,
            storms=self._storms,
            claims=tuple(self._claims),
            concepts=tuple(self._concepts.concepts),
            relations=tuple(self._concepts.relations),
            words=words,
            predicates=tuple(word for word in self._concepts.predicates if word in words),
            fingerprint=fingerprint(self._text, self._title, self._spots, self._claims),
        )


def _with_groups(spots: list[Spot], text: str, groups: tuple[str, ...]) -> list[Spot]:
    named = [Spot(*match.span(), "", Doubt.PLACE) for match in find_groups(text, groups)]
    covered = {at for group in named for at in range(group.start, group.end)}
    others = (spot for spot in spots if covered.isdisjoint(range(spot.start, spot.end)))
    return sorted([*named, *others], key=lambda spot: spot.start)


def _readable(text: str) -> str:
    """The text, at the same offsets, with what spaCy cannot take blanked out."""
    return _UNBROKEN.sub(lambda run: " " * len(run[0]), _SURROGATE.sub("\ufffd", text))


def _batches(drafts: list[_Draft]) -> Iterator[list[tuple[_Draft, int | None, str]]]:
    batch: list[tuple[_Draft, int | None, str]] = []
    size = 0
    for draft in drafts:
        for offset, text in draft.passages():
            if batch and size + len(text) > PASSAGE_CHARACTERS:
                yield batch
                batch, size = [], 0
            batch.append((draft, offset, text))
            size += len(text)
    if batch:
        yield batch
