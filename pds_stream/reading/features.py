"""The feature-value pairs that the DTM learns from."""

import math
from collections.abc import Sequence

from pds_stream.reading.parse import Parse
from pds_stream.reading.topics import Topics
from pds_stream.settings.reading import ReadingSettings

_MAIN_SHARE = 0.3


def features_of(
    parse: Parse, shares: Sequence[tuple[int, float]], topics: Topics, settings: ReadingSettings
) -> tuple[str, ...]:
    """The main topics, then the report's concepts and what it says of them, most telling first."""
    features: list[str] = []
    if settings.topic_features:
        main = [topic for topic, share in shares[1:2] if share >= _MAIN_SHARE]
        features += [f"topic={topic}" for topic in [*(topic for topic, _ in shares[:1]), *main]]
    if settings.graph_features:
        features += _wording(parse, topics)
    return tuple(features[: settings.features])


def _wording(parse: Parse, topics: Topics) -> list[str]:
    worth = {word: _worth(word, count, topics) for word, count in parse.words.items()}
    concepts, predicates = set(parse.concepts), set(parse.predicates)
    scores = {
        f"{'says' if word in predicates and word not in concepts else 'concept'}={word}": score
        for word, score in worth.items()
    }
    for concept in parse.concepts:
        first, _, second = concept.partition(" ")
        # The second word may be a mere label, as in "zone b" or "alarm 17".
        if first in worth and second and " " not in second:
            scores[f"concept={concept}"] = min(worth[first], worth.get(second, math.inf)) / 2
    return sorted(scores, key=lambda feature: -scores[feature])


def _worth(word: str, count: int, topics: Topics) -> float:
    """Tf-idf, discounted for a word so rare that nothing can have been learned about it."""
    seen = topics.reports_with(word)
    return (1 + math.log(count)) * max(topics.rarity(word), 0.01) * (seen + 0.5) / (seen + 10)
