"""A text as short runs of words, cut by punctuation.

The parser's own sentences are unreliable on headlines and tweets, and have no bound on length.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from pds_stream.reading.claims.stamps import find_stamps

if TYPE_CHECKING:
    from spacy.tokens import Doc

LONGEST_SENTENCE = 700  # characters; a longer run is cut into pieces, which keeps time linear
PLACE = "<place>"
_FULL_LINE = 60  # characters

_BREAK = re.compile(
    r"""(?<![.!?…])[.!?…]++["'”’)\]]*+(?:\s+|(?<=[a-z]{2}\.)(?=[A-Z][a-z]))|[\n•▪●\uf0b7]\s*"""
)
_ABBREVIATED = re.compile(
    r"(?:(?<![\w'’])(?<!\d )[a-z]|[ap]\.m|\b(?:mrs?|ms|dr|st[ao]?|mt|gov|govt|gen|sec|sen|rep|pres"
    r"|supt|insp|lt|col|maj|capt|sgt|brig|brgy|bgy|usec|dir|approx|est|(?-i:Nos?)|vs|jr|sr|dept"
    r"|incl|jan|feb|aug|sept?|oct|nov|dec|mag|fla|calif))$",
    re.IGNORECASE,
)
_UNFINISHED = re.compile(
    r"(?:,|\b(?:of|to|in|at|on|by|the|an?|and|or|were|was|are|is|have|has|been|least|than))\s*$"
)
_EMPTY_CELL = re.compile(r"(?:,|[a-z],[\d,]+),\r?$")
_FOOTNOTE = r"\[(?:(?:[a-z]+ )?\d{1,3}|[a-z]{1,2}|[a-z]+ needed)\]"
_NOISE = re.compile(rf"https?:\S*|www\.\S+|{_FOOTNOTE}|&(?:amp|gt|lt|quot);")
_WORD = re.compile(
    r"\d+(?:[.,:/]\d+)*|@\w+|(?:[A-Za-z]\.){2,}|[^\W\d_]+(?:['’](?![sS]\b)[^\W\d_]+)?|['’][sS]\b"
    r"|\.{2,}|(?<=\d)-(?=\d)|(?<!\w)-|-(?!\w)|[^\s#-]"
)


def wordset(words: str) -> frozenset[str]:
    return frozenset(words.split())


def any_of(patterns: str) -> str:
    """One pattern for a list of them, parted by a comma and a space or a new line."""
    listed = re.split(r",\s+", re.sub(r"\s+(?=\|)", "", patterns))
    return f"(?:{'|'.join(listed)})"


_CLAUSE_OPENERS = wordset("; but while whilst whereas although though saying adding insisting")


def _fold(word: str) -> str:
    low = word.lower().replace("’", "'")
    if low.startswith("."):
        return "." if low == "." else "…"
    return low.replace(".", "") if low.endswith(".") else low


def folded_words(text: str) -> tuple[str, ...]:
    """The words of `text` as a sentence's `low` would hold them."""
    return tuple(_fold(word) for word in _WORD.findall(text))


@dataclass(slots=True)
class Word:
    """A word, number or mark. A place's whole name is one word, with its `mention`.

    `tag` is the tagger's, and `token` the word's position in the parse. Hyphens inside a word and
    the signs of hashtags are left out.
    """

    text: str
    low: str
    start: int
    end: int
    tag: str = ""
    token: int = -1
    mention: int | None = None


EDGE = Word("", "", -1, -1)


@dataclass(slots=True)
class Sentence:
    """Words of `report`, at its offsets. Past either end there is only `EDGE`."""

    report: str
    doc: Doc
    words: list[Word]

    def __getitem__(self, index: int) -> Word:
        return self.words[index] if 0 <= index < len(self.words) else EDGE

    def __len__(self) -> int:
        return len(self.words)

    def phrase(self, first: int, stop: int) -> str:
        """The words in a range, in lower case, with one space between them."""
        return " ".join([word.low for word in self.words[max(first, 0) : max(stop, 0)]])

    def gap(self, index: int) -> str:
        """What stands between this word and the one before."""
        inside = 0 < index < len(self.words)
        return self.report[self[index - 1].end : self[index].start] if inside else "\n"

    def has(self, wanted: Container[str], first: int, stop: int) -> bool:
        return any(word.low in wanted for word in self.words[max(first, 0) : max(stop, 0)])

    def clause(self, index: int) -> tuple[int, int]:
        """The words around `index` that no "but", "while" or semicolon parts from it."""
        first = stop = index
        while first > 0 and self[first].low not in _CLAUSE_OPENERS:
            first -= 1
        while stop < len(self.words) and (stop == index or self[stop].low not in _CLAUSE_OPENERS):
            stop += 1
        return first, stop

    def skip(self, index: int, skipped: Container[str], step: int = 1) -> int:
        """The first position from `index` on, in the direction of `step`, with another word."""
        while self[index].low in skipped:
            index += step
        return index


class Text:
    """A parsed report. `plain` is its text with links and footnote marks blanked out in place."""

    def __init__(
        self,
        doc: Doc,
        mentions: Sequence[tuple[int, int]] = (),
        never_places: Container[str] = (),
    ) -> None:
        self._doc = doc
        self.original: str = doc.text
        # Somewhere there is a town called Nine.
        self._mentions = sorted(
            (start, end, i)
            for i, (start, end) in enumerate(mentions)
            if self.original[start:end].lower() not in never_places
        )
        self.plain = _NOISE.sub(
            lambda noise: ("&" if noise[0] == "&amp;" else "").ljust(len(noise[0])), self.original
        )
        self.stamps = find_stamps(self.plain)

    def spans(self) -> Iterator[tuple[int, int]]:
        """Where each sentence starts and ends."""
        start = 0
        for gap in _BREAK.finditer(self.plain):
            if self._ends_sentence(gap):
                yield from self._pieces(start, gap.end())
                start = gap.end()
        yield from self._pieces(start, len(self.plain))

    def sentence(self, start: int, end: int) -> Sentence:
        """Its words, without the clock time that may open it."""
        words: list[Word] = []
        start = self.stamps.get(self.opening(start, end), start)
        first, stop = (bisect_left(self._mentions, (offset,)) for offset in (start, end))
        for left, right, mention in self._mentions[first:stop]:
            if left >= start and self._may_be_place(left, right):
                words += self._words(start, left)
                name = self.plain[left:right]
                words.append(Word(name, PLACE, left, right, "NNP", self._token(left), mention))
                start = right
        return Sentence(self.plain, self._doc, words + self._words(start, end))

    def opening(self, start: int, end: int) -> int:
        """Where the first character that is no space stands."""
        return end - len(self.plain[start:end].lstrip())

    def is_stamped(self, start: int, end: int) -> bool:
        return self.opening(start, end) in self.stamps

    def _may_be_place(self, start: int, end: int) -> bool:
        """A name in lower case needs a "#" or an "in", unless the writer uses no capitals."""
        if not self.plain[start:end].islower():
            return True
        if self.plain.endswith(("#", " in ", " at ", " hit ", " hits "), 0, start):
            return True
        is_noun = self._doc[self._token(start)].tag_.startswith(("NN", "JJ", "FW"))
        return is_noun and not self._capitalises

    @cached_property
    def _capitalises(self) -> bool:
        return any(self.plain[start:end].istitle() for start, end, _ in self._mentions)

    @cached_property
    def _token_starts(self) -> list[int]:
        return [token.idx for token in self._doc]

    def _token(self, offset: int) -> int:
        return bisect_right(self._token_starts, offset) - 1

    def _words(self, start: int, end: int) -> list[Word]:
        words = []
        for match in _WORD.finditer(self.plain, start, end):
            token = self._token(match.start())
            tag = self._doc[token].tag_ if match[0][-1].isalnum() or len(match[0]) > 1 else ""
            words.append(Word(match[0], _fold(match[0]), *match.span(), tag, token))
        return words

    def _ends_sentence(self, gap: re.Match[str]) -> bool:
        before = self.plain[max(gap.start() - 12, 0) : gap.start()]
        following = self.plain[gap.end() : gap.end() + 4]
        if gap[0][0] == "\n":
            wrapped = following[:1].islower() or _UNFINISHED.search(before) or self._flows_on(gap)
            return gap[0].count("\n") > 1 or not wrapped or bool(_EMPTY_CELL.search(before))
        if gap[0].strip(" ") == "." and _ABBREVIATED.search(before):
            return following in ("The ", "At l")
        return not (following[:1].islower() and gap[0].startswith(("..", "…")))

    def _flows_on(self, gap: re.Match[str]) -> bool:
        """A PDF's full line that breaks inside a sentence keeps the space after its last word."""
        line = self.plain[max(gap.start() - _FULL_LINE, 0) : gap.start()].removesuffix("\r")
        return "\n" not in line and gap.start() >= _FULL_LINE and bool(re.search(r"[a-z] $", line))

    def _pieces(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        while end - start > LONGEST_SENTENCE:
            window = (start + LONGEST_SENTENCE // 2, start + LONGEST_SENTENCE)
            cuts = (self.plain.rfind(mark, *window) for mark in ("; ", ", ", " "))
            cut = next((cut + 1 for cut in cuts if cut > 0), window[1])
            yield start, cut
            start = cut
        if start < end:
            yield start, end
