"""Online LDA over a vocabulary that changes as the stream does."""

import math
from collections.abc import Mapping
from typing import Any
from zlib import crc32

import numpy as np
from msgspec import Struct

from pds_stream.settings.reading import ReadingSettings

MEMORY = 5_000
_LARGEST_BATCH = 64
_TOPIC_PRIOR = 0.1
_WORD_PRIOR = 1.0
_FREE_SLOT_PRIOR = 1e-4
_SEED_WEIGHT = 0.7
_FULL_RARITY = 3.0
_ITERATIONS = 15
_SMALLEST_SHARE = 0.1
_FIRST_CAPACITY = 256

Bag = list[tuple[int, float]]


class TopicsState(Struct):
    """`counts` is (topics, words); `reports` is how many recent reports had each word."""

    words: list[str]
    counts: np.ndarray
    reports: np.ndarray
    waiting: list[dict[str, int]]
    learned: int


class _EvenStart:
    """Stands in for gensim's random state, so that inference depends on the document alone."""

    @staticmethod
    def gamma(_shape: float, _scale: float, size: tuple[int, int]) -> np.ndarray:
        return np.ones(size)


class Topics:
    """Streaming variational Bayes: each batch's expected counts are added to the faded old ones.

    Nothing is ever refitted, so a topic keeps its number. Counts fade over about MEMORY reports.
    """

    def __init__(self, settings: ReadingSettings, state: TopicsState | None = None) -> None:
        self._settings = settings
        self._slots: dict[str, int] = {}
        self._reports = np.zeros(0, np.float32)
        self._waiting: list[dict[str, int]] = []
        self._learned = 0
        self._model: Any = None
        if state and state.words:
            self._waiting, self._learned = list(state.waiting), state.learned
            self._restore(state)

    def snapshot(self) -> TopicsState:
        used = len(self._slots)
        counts = self._model.state.sstats[:, :used].copy() if used else np.zeros((0, 0))
        return TopicsState(
            list(self._slots), counts, self._reports[:used].copy(), [*self._waiting], self._learned
        )

    def learn(self, words: dict[str, int]) -> None:
        """Early reports are learned at once; later ones in batches, which costs less."""
        if not words:
            return
        self._waiting.append(words)
        if len(self._waiting) < min(self._learned // 32, _LARGEST_BATCH):
            return
        batch, self._waiting = self._waiting, []
        self._admit([word for words in batch for word in words])
        bags = [bag for words in batch if (bag := self._bag(words))]
        _, expected = self._model.inference(bags, collect_sstats=True)
        fading = np.float32(1 - len(batch) / MEMORY)
        self._model.state.sstats = fading * self._model.state.sstats + expected
        self._model.sync_state()
        self._reports *= fading
        np.add.at(self._reports, [slot for bag in bags for slot, _ in bag], 1)
        self._learned += len(batch)

    def shares(self, words: Mapping[str, int]) -> tuple[tuple[int, float], ...]:
        """The main topics, largest first. Changes nothing."""
        if not (bag := self._bag(words)):
            return ()
        weights = self._model.inference([bag])[0][0] - _TOPIC_PRIOR
        shares = (weights / weights.sum()).tolist()
        ranked = sorted(enumerate(shares), key=lambda topic: -topic[1])
        main = [topic for topic in ranked if topic[1] >= _SMALLEST_SHARE] or ranked[:1]
        return tuple((topic, round(share, 3)) for topic, share in main)

    def reports_with(self, word: str) -> float:
        slot = self._slots.get(word)
        return 0.0 if slot is None else self._reports.item(slot)

    def rarity(self, word: str) -> float:
        """The word's inverse document frequency among recent reports."""
        return math.log((min(self._learned, MEMORY) + 2) / (self.reports_with(word) + 1))

    def top_words(self, topic: int, count: int = 5) -> list[str]:
        words = list(self._slots)
        weights = self._model.state.sstats[topic, : len(words)]
        return [words[slot] for slot in np.argsort(-weights, kind="stable")[:count]]

    def _bag(self, words: Mapping[str, int]) -> Bag:
        """Words in most reports count for little, or one topic would take every short report."""
        bag = []
        for word, count in words.items():
            if word in self._slots:
                weight = min(max(self.rarity(word) / _FULL_RARITY, 0.05), 1) ** 2
                bag.append((self._slots[word], count * weight))
        return bag

    def _restore(self, state: TopicsState) -> None:
        """The settings may have changed since: the topics that remain keep their numbers."""
        kept = _commonest(state, self._settings.vocabulary)
        words = [state.words[slot] for slot in kept]
        counts = state.counts[: self._settings.topics, kept]
        added = self._seeds(words)[len(counts) :]
        self._rebuild(words, np.vstack([counts, added]), state.reports[kept])

    def _admit(self, words: list[str]) -> None:
        """Gives each new word a slot. When none is free, the rarest quarter of the old words go."""
        limit = self._settings.vocabulary
        new = [word for word in dict.fromkeys(words) if word not in self._slots][: limit // 4]
        used = len(self._slots)
        if used + len(new) > len(self._reports):
            state = self.snapshot()
            kept = _commonest(state, limit - limit // 4 if used + len(new) > limit else used)
            self._rebuild(
                [state.words[slot] for slot in kept] + new,
                np.hstack([state.counts[:, kept], self._seeds(new)]) if used else self._seeds(new),
                np.concatenate([state.reports[kept], np.zeros(len(new))]),
            )
        elif new:
            self._slots.update((word, used + at) for at, word in enumerate(new))
            self._model.state.sstats[:, used : used + len(new)] = self._seeds(new)
            self._model.state.eta[used : used + len(new)] = _WORD_PRIOR
            self._model.sync_state()

    def _seeds(self, words: list[str]) -> np.ndarray:
        """Faint counts fixed by each word's spelling, or all topics would stay alike."""
        checksums = np.array([crc32(word.encode()) for word in words], np.uint64)
        multipliers = np.arange(1, self._settings.topics + 1, dtype=np.uint64) ** 3 * 40_503 + 1
        return _SEED_WEIGHT * (np.outer(multipliers, checksums) % 1_009) / 1_009

    def _rebuild(self, words: list[str], counts: np.ndarray, reports: np.ndarray) -> None:
        from gensim.models import LdaModel

        limit, topics = self._settings.vocabulary, self._settings.topics
        capacity = min(limit, max(_FIRST_CAPACITY, 1 << (len(words) - 1).bit_length()))
        prior = np.where(np.arange(capacity) < len(words), _WORD_PRIOR, _FREE_SLOT_PRIOR)
        self._model = LdaModel(
            id2word=dict.fromkeys(range(capacity), ""),
            num_topics=topics,
            alpha=_TOPIC_PRIOR,
            eta=prior,
            iterations=_ITERATIONS,
            gamma_threshold=0.01,
            random_state=0,
        )
        self._model.random_state = _EvenStart
        self._model.state.sstats[:] = 0
        self._model.state.sstats[:, : len(words)] = counts
        self._model.sync_state()
        self._slots = {word: slot for slot, word in enumerate(words)}
        self._reports = np.zeros(capacity, np.float32)
        self._reports[: len(words)] = reports


def _commonest(state: TopicsState, count: int) -> np.ndarray:
    """The slots of the words in most reports, in their own order."""
    return np.sort(np.argsort(-state.reports, kind="stable")[:count])
