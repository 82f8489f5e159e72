"""A text as short runs of words, cut by punctuation.

The parser's own sentences are unreliable on headlines and tweets, and have no bound on length.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

LONGEST_SENTENCE = 700  # characters; a longer run, such as a pasted table, is cut into pieces

_ABBREVIATIONS = (
    "mr mrs ms dr st sta sto mt ft gov gen sec sen rep pres supt insp lt col maj capt sgt brig "
    "brgy bgy usec dir approx est no nos vs jr sr jan feb aug sep sept oct nov dec"
)
_BREAK = re.compile(r"""[.!?…]+["'”’)\]]*(?:\[\d+\])*(?:\s+|(?<=[a-z]{2}\.)(?=[A-Z][a-z]))|\n\s*""")
_ABBREVIATED = re.compile(rf"\b(?:[a-z]|{'|'.join(_ABBREVIATIONS.split())})$", re.IGNORECASE)
_UNFINISHED = re.compile(
    r"(?:,|\b(?:of|to|in|at|the|a|an|and|or|were|was|are|is|have|has|been|least|than))\s*$"
)
_NOISE = re.compile(r"https?:\S*|www\.\S+|\[\d{1,3}\]|&(?:amp|gt|lt|quot);")
_WORD = re.compile(
    r"\d+(?:[.,:/]\d+)*|@\w+|[^\W\d_]+(?:['’](?!s\b)[^\W\d_]+)?|['’]s\b|\.{2,}|[^\s#]"
)


@dataclass(frozen=True, slots=True)
class Word:
    """A word, number or mark. A place's whole name is one word, with its `mention`."""

    text: str
    low: str
    start: int
    end: int
    mention: int | None = None


EDGE = Word("", "", -1, -1)


@dataclass(frozen=True, slots=True)
class Sentence:
    """`text` starts at offset `start` of the report, and words' offsets are the report's."""

    text: str
    start: int
    words: tuple[Word, ...]

    def __getitem__(self, index: int) -> Word:
        return self.words[index] if 0 <= index < len(self.words) else EDGE

    def __len__(self) -> int:
        return len(self.words)

    def phrase(self, first: int, stop: int) -> str:
        """The words in a range, in lower case, with one space between them."""
        return " ".join(word.low for word in self.words[max(first, 0) : max(stop, 0)])

    def quote(self, first: int, stop: int) -> str:
        return self.text[self[first].start - self.start : self[stop - 1].end - self.start]


def without_noise(text: str) -> str:
    """Blank out links, footnote marks and HTML entities, keeping every offset."""
    return _NOISE.sub(lambda m: ("&" if m[0] == "&amp;" else "").ljust(len(m[0])), text)


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for gap in _BREAK.finditer(text):
        if _ends_sentence(text, gap):
            yield from _pieces(text, start, gap.end())
            start = gap.end()
    yield from _pieces(text, start, len(text))


def _ends_sentence(text: str, gap: re.Match[str]) -> bool:
    before = text[max(gap.start() - 12, 0) : gap.start()]
    following = text[gap.end() : gap.end() + 1]
    if gap[0][0] == "\n":
        wrapped = following.islower() or _UNFINISHED.search(before)
        return gap[0].count("\n") > 1 or not wrapped
    return not (gap[0].rstrip() == "." and _ABBREVIATED.search(before))


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while end - start > LONGEST_SENTENCE:
        window = (start + LONGEST_SENTENCE // 2, start + LONGEST_SENTENCE)
        cuts = (text.rfind(mark, *window) for mark in ("; ", ", ", " "))
        cut = next((cut + 1 for cut in cuts if cut > 0), window[1])
        yield start, cut
        start = cut
    if start < end:
        yield start, end


class Splitter:
    """Cuts spans of one text into words."""

    def __init__(self, text: str, mentions: Sequence[tuple[int, int]] = ()) -> None:
        self._text = text
        self._mentions = sorted((start, end, i) for i, (start, end) in enumerate(mentions))

    def sentence(self, start: int, end: int) -> Sentence:
        words: list[Word] = []
        position = start
        first, stop = (bisect_left(self._mentions, (offset,)) for offset in (start, end))
        for left, right, mention in self._mentions[first:stop]:
            if left >= position:
                words += self._words(position, left)
                name = self._text[left:right]
                words.append(Word(name, "<place>", left, right, mention))
                position = right
        words += self._words(position, end)
        return Sentence(self._text[start : max(end, position)], start, tuple(words))

    def _words(self, start: int, end: int) -> list[Word]:
        return [
            Word(match[0], match[0].lower().replace("’", "'"), match.start(), match.end())
            for match in _WORD.finditer(self._text, start, end)
        ]
