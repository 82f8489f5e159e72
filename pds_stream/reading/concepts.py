"""A document's concepts, relations and content words, taken from its tagged words."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from pds_stream.reading.syntax import lemma

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

MAX_CONCEPTS = 2_000
MAX_RELATIONS = 4_000
_LONGEST_PHRASE = 5
_WORD = re.compile(r"[^\W_][\w.,'’-]{0,39}")
_NEGATIONS = {"no", "not", "n't", "n’t", "never", "without"}
_NOISE = {"rt", "amp", "via", "http", "https"}
# Stop words to spaCy, but all the news in "the line is down" or "the tank is empty".
_TELLING = {"down", "up", "off", "out", "empty", "full", "back", "over", "under", "above", "below"}

# Each word's part in a phrase, as one letter, by the start of its tag: noun, adjective, count,
# participle, verb, preposition, determiner, hyphen or possessive, and full stop.
_PARTS = {
    "NN": "n",
    "JJ": "a",
    "CD": "c",
    "VBN": "g",
    "VBG": "g",
    "VB": "v",
    "IN": "p",
    "TO": "p",
    "DT": "d",
    "PRP$": "d",
    "HYP": "h",
    "POS": "h",
    ".": ".",
}
# A participle belongs to a phrase only inside it: "the damaged roads", not "winds damaged roads".
_NOUN_PHRASE = re.compile(
    r"(?:(?<=[dpah])g|[ac]|(?<=\w)h|n(?=h)|nc(?=n)|n(?=n)){0,12}n(?:c(?![nac]))?"
)


class _Word(NamedTuple):
    stem: str
    part: str
    content: bool
    negation: bool


class Concepts:
    """Gathers one document, a passage at a time. Dicts serve as sets that keep their order."""

    def __init__(self, nlp: Language) -> None:
        self._nlp = nlp
        self.concepts: dict[str, None] = {}
        self.relations: dict[tuple[str, str, str], None] = {}
        self.words: Counter[str] = Counter()
        self.predicates: dict[str, None] = {}

    def add(self, doc: Doc) -> None:
        words = [_word(self._nlp, token.lower_, token.tag_) for token in doc]
        self._add_words(words)
        parts = "".join(word.part for word in words)
        previous, previous_end = None, 0
        for phrase in _NOUN_PHRASE.finditer(parts):
            stems = [word.stem for word in words[phrase.start() : phrase.end()] if word.part != "h"]
            label = self._add_phrase(stems[-_LONGEST_PHRASE:])
            between = parts[previous_end : phrase.start()]
            if previous and "." not in between and not set(between).isdisjoint("vgp"):
                self._relate(previous, "related_to", label)
            previous, previous_end = label, phrase.end()

    def _add_words(self, words: Sequence[_Word]) -> None:
        negated = False
        for word in words:
            if word.content:
                stem = f"not_{word.stem}" if negated else word.stem
                self.words[stem] += 1
                if negated or word.part != "n":
                    self.predicates[stem] = None
            negated = word.negation or (negated and not word.content and word.part not in ".,")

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


@lru_cache(maxsize=32_768)
def _word(nlp: Language, text: str, tag: str) -> _Word:
    part = next((part for start, part in _PARTS.items() if tag.startswith(start)), "x")
    if text in _NOISE or not _WORD.fullmatch(text):
        part = "." if "\n\n" in text or part == "." else "h" if part == "h" else ","
        return _Word(text, part, False, False)
    negation = text in _NEGATIONS
    telling = text in _TELLING or text not in nlp.Defaults.stop_words
    content = telling and not negation and len(text) > 1 and text[0].isalpha()
    return _Word(lemma(nlp, text, tag), part, content, negation)
