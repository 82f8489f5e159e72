"""A document's concepts, relations and content words, taken from its parse."""

import re
from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span, Token

MAX_CONCEPTS = 2_000
MAX_RELATIONS = 4_000
_LONGEST_PHRASE = 5
_WORD = re.compile(r"[^\W_][\w.,'’-]{0,39}")
_NOT_IN_PHRASES = {"DET", "PRON", "PART", "CCONJ", "ADP", "AUX", "ADV", "SCONJ"}
_PREDICATES = {"VERB", "ADJ", "ADV", "ADP"}
_NEGATIONS = {"no", "not", "n't", "n’t", "never", "without"}
_NOISE = {"rt", "amp", "via", "http", "https"}
# Stop words to spaCy, but all the news in "the line is down" or "the tank is empty".
_TELLING = {"down", "up", "off", "out", "empty", "full", "back", "over", "under", "above", "below"}


class _Phrase(NamedTuple):
    start: int
    end: int
    label: str


class Concepts:
    """Gathers one document, a passage at a time. Dicts serve as sets that keep their order."""

    def __init__(self) -> None:
        self.concepts: dict[str, None] = {}
        self.relations: dict[tuple[str, str, str], None] = {}
        self.words: Counter[str] = Counter()
        self.predicates: dict[str, None] = {}

    def add(self, doc: "Doc") -> None:
        self._add_words(doc)
        previous = None
        for chunk in doc.noun_chunks:
            words = [_stem(token) for token in chunk if _belongs_in_phrase(token)]
            if label := self._add_phrase(words[-_LONGEST_PHRASE:]):
                phrase = _Phrase(chunk.start, chunk.end, label)
                if previous and _links(doc[previous.end : phrase.start + 1]):
                    self._relate(previous.label, "related_to", label)
                previous = phrase

    def _add_words(self, doc: "Doc") -> None:
        negated = False
        for token in doc:
            lower = token.lower_
            if lower in _NEGATIONS or token.is_punct:
                negated = not token.is_punct
            elif (lower in _TELLING or not token.is_stop) and _is_content(lower):
                word = f"not_{_stem(token)}" if negated else _stem(token)
                self.words[word] += 1
                if negated or token.pos_ in _PREDICATES:
                    self.predicates[word] = None
                negated = False

    def _add_phrase(self, words: list[str]) -> str | None:
        """A phrase `isa` its head, never a number, and is `related_to` the words before that."""
        heads = [at for at, word in enumerate(words) if not word[0].isdigit()]
        label = " ".join(words)
        if not heads or (label not in self.concepts and len(self.concepts) >= MAX_CONCEPTS):
            return None
        self.concepts[label] = None
        if len(words) > 1:
            self._relate(label, "isa", self._add_phrase([words[heads[-1]]]))
            self._relate(label, "related_to", self._add_phrase(words[: heads[-1]]))
        return label

    def _relate(self, source: str, relation: str, target: str | None) -> None:
        if target and target != source and len(self.relations) < MAX_RELATIONS:
            self.relations[source, relation, target] = None


def _links(between: "Span") -> bool:
    """Whether a verb or a preposition joins two phrases of one sentence. It ends on the second."""
    tokens = list(between)
    if any(token.is_sent_start for token in tokens):
        return False
    return any(token.pos_ in {"VERB", "AUX", "ADP"} for token in tokens[:-1])


def _belongs_in_phrase(token: "Token") -> bool:
    lower = token.lower_
    return (
        token.pos_ not in _NOT_IN_PHRASES and lower not in _NOISE and bool(_WORD.fullmatch(lower))
    )


def _is_content(word: str) -> bool:
    return (
        len(word) > 1 and word[0].isalpha() and word not in _NOISE and bool(_WORD.fullmatch(word))
    )


def _stem(token: "Token") -> str:
    return token.lemma_.lower() or token.lower_
