"""As much of spaCy's analysis as is needed, when it is needed.

Run on every word, the parser, the attribute rules and the lemmatizer cost more than all the rest
of reading. So every word is tagged, and the others are asked about single words and sentences.
"""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from pds_stream.reading.places.spotter import Lexicon

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

_ON_DEMAND = ("parser", "attribute_ruler", "lemmatizer")
_INFLECTED = {
    "NNS": "NOUN",
    **dict.fromkeys(("VBD", "VBG", "VBN", "VBZ"), "VERB"),
    **dict.fromkeys(("JJR", "JJS"), "ADJ"),
}


def tagged(nlp: Language, texts: Sequence[str]) -> Iterator[Doc]:
    for doc in nlp.pipe(texts, batch_size=len(texts), disable=_ON_DEMAND):
        doc.user_data["model"] = nlp
        yield doc


def dependencies(doc: Doc, start: int, stop: int) -> Doc:
    """Tokens `start` to `stop` as a document of their own, with its dependency parse."""
    from spacy.tokens import Doc

    span = doc[start:stop]
    if "model" not in doc.user_data:
        return span.as_doc()
    words, spaces = [token.text for token in span], [bool(token.whitespace_) for token in span]
    nlp: Language = doc.user_data["model"]
    return nlp(Doc(doc.vocab, words, spaces), disable=_ON_DEMAND[1:])


def lemma(nlp: Language, word: str, tag: str) -> str:
    """The dictionary form of a word in lower case."""
    return _lemma(nlp, word, _INFLECTED[tag]) if tag in _INFLECTED else word


def is_dictionary_word(doc: Doc, word: str) -> bool:
    """With no dictionary to hand, any word may be one."""
    if "model" not in doc.user_data:
        return True
    nlp: Language = doc.user_data["model"]
    forms = (word, lemma(nlp, word, "NNS"), lemma(nlp, word, "VBN"))
    return any(form in words for words in lexicon_of(nlp) for form in forms)


@cache
def lexicon_of(nlp: Language) -> Lexicon:
    """The dictionary that the model's lemmatizer carries."""
    index = _lemmatizer(nlp).lookups.get_table("lemma_index", {})
    others = (word for kind in ("verb", "adj", "adv") for word in index.get(kind, ()))
    return Lexicon(frozenset(index.get("noun", ())), frozenset(others))


@lru_cache(maxsize=32_768)
def _lemma(nlp: Language, word: str, part_of_speech: str) -> str:
    from spacy.tokens import Doc

    lemmatizer = _lemmatizer(nlp)
    lemmas: list[str] = lemmatizer.lemmatize(Doc(nlp.vocab, [word], pos=[part_of_speech])[0])
    lemmatizer.cache.clear()  # It has no bound.
    return lemmas[0] or word


def _lemmatizer(nlp: Language) -> Any:
    return nlp.get_pipe("lemmatizer")
