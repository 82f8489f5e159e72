"""Who stands behind a claim, and how far they are trusted."""

import re
from functools import lru_cache
from typing import NamedTuple

from pds_stream.records.claims import Claim
from pds_stream.settings.belief import BeliefSettings

HEARSAY = 0.8  # What is left of an origin's reliability when nobody known passes its words on.

_OFFICIAL = re.compile(
    r"\b(officials?|authorit\w+|police|government|govt|gov|governor|mayor|president|minist\w+"
    r"|secretary|council|department|bureau|(city|town) hall|civil (defen[cs]e|protection)"
    r"|(disaster|emergency)( \w+){0,2} (agency|office|management|services?)|military|army|navy"
    r"|armed forces|coast ?guard|fire (service|brigade)|sheriff|coroner|\w*drrm[co]|ndcc|[nsp]dma"
    r"|bnpb|fema|dswd|noaa|nws|usgs|afad|nema|nadma|ndrrma|ingd|dodma|ddpm|emercom|conred"
    r"|indeci|onemi|senapred|ungrd|odpem|cdema)\b"
)
_AGENCY = re.compile(
    r"^who\b|\b(red cross|red crescent|ifrc|icrc|un|united nations|ocha|unicef|unhcr|wfp|iom|usaid"
    r"|oxfam|msf|caritas|hospital|clinic|(field|medical|assessment|survey) team|survey)\b"
)
_CROWD = re.compile(
    r"^@|\b(social|twitter|tweets?|facebook|instagram|reddit|telegram|whatsapp|tiktok|bluesky"
    r"|mastodon|sms|anonymous|unknown|unverified|rumou?rs?|blog|residents?|witness\w*)\b"
)
# Such words name a kind of speaker: two reports that use them may quote different people.
_NOBODY_IN_PARTICULAR = re.compile(
    r"((local|senior|government|disaster|provincial|regional) )*"
    r"(officials?|authorities|reports?|sources?|media|rescuers|aid workers)"
)
_RED_CROSS = re.compile(r"\b(red cross|red crescent|ifrc|icrc)\b")
_ACRONYM_GIVEN = re.compile(r"(.+) \((\w{3,8})\)")
_BODIES = frozenset(
    ("administration", "agency", "authority", "council", "organization", "program", "service")
)
_LINKS = frozenset(("of", "the", "and", "for", "s"))
_SPELLINGS = {
    "defense": "defence",
    "department": "ministry",
    "minister": "ministry",
    "organisation": "organization",
    "programme": "program",
}


class Origin(NamedTuple):
    """`speaker` tells one origin from another, and is None when the words could be anybody's."""

    name: str | None
    speaker: str | None
    trust: float
    firsthand: bool


def origin_of(claim: Claim, source: str | None, settings: BeliefSettings) -> Origin:
    """The claim's own origin, else its report's source, else nobody."""
    carrier, quoted = _key(source, settings), _key(claim.origin, settings)
    carried = _trust(carrier, settings)
    known = bool(carrier) and (not _CROWD.search(carrier) or _rated(carrier, settings) is not None)
    if quoted and not (known and _holds(carrier, quoted)):
        trust = _trust(quoted, settings) * (1 if known else HEARSAY)
        if carried < settings.unnamed:  # A distrusted source gains nothing by quoting others.
            trust = min(trust, carried)
        name = _as_written(_tidy(claim.origin), claim.words)
        # An outlet that somebody quotes keeps no count of its own: it passed the figure on too.
        counts = _trust(quoted, settings) > settings.named or _rated(quoted, settings) is not None
        if counts and not is_anybody(quoted):
            return Origin(name, _speaker(quoted), trust, firsthand=False)
        if known:
            return Origin(
                f"{name}, via {source}", _speaker(carrier), max(trust * HEARSAY, carried), False
            )
        return Origin(name, None, trust, firsthand=False)
    if claim.official and _rated(carrier, settings) is None:
        carried = max(carried, settings.official * HEARSAY if known else settings.named)
    return Origin(source, _speaker(carrier) if known else None, carried, firsthand=known)


def names(name: str, speaker: str | None, settings: BeliefSettings) -> bool:
    """Whether a name in a question, such as "the police", fits this speaker."""
    return speaker is not None and _holds(speaker, _key(name, settings))


def is_anybody(name: str) -> bool:
    return bool(_NOBODY_IN_PARTICULAR.fullmatch(_tidy(name)))


def _key(name: str | None, settings: BeliefSettings) -> str:
    key = _tidy(name)
    meant = (
        own for other, own in settings.aliases.items() if _speaker(_tidy(other)) == _speaker(key)
    )
    return _tidy(next(meant, key))


def _tidy(name: str | None) -> str:
    return " ".join((name or "")[:200].casefold().replace(".", "").split()).removeprefix("the ")


def _holds(name: str, part: str) -> bool:
    return f" {part} " in f" {name} " or _speaker(part) == _speaker(name)


@lru_cache(maxsize=4096)
def _speaker(key: str) -> str:
    """One form for a body's initials, its full name, and that name's words in another order."""
    if _RED_CROSS.search(key):
        return "red cross"
    given = _ACRONYM_GIVEN.fullmatch(key)
    if given and given[2][0] == key[0] and len(given[2]) <= len(given[1].split()):
        return given[2]
    words = [_SPELLINGS.get(word, word) for word in re.findall(r"\w+", key) if word not in _LINKS]
    if len(words) > 2 and words[-1] in _BODIES:
        return "".join(word[0] for word in words)
    return " ".join(sorted(words)) or key


def _rated(key: str, settings: BeliefSettings) -> float | None:
    """The configured reliability under the longest name that this one holds."""
    rated = [name for name in settings.reliability if _holds(key, _key(name, settings))]
    return settings.reliability[max(rated, key=len)] if rated else None


def _trust(key: str, settings: BeliefSettings) -> float:
    if (rated := _rated(key, settings)) is not None:
        return rated
    if not key or _CROWD.search(key):
        return settings.unnamed
    forms = key, _speaker(key)
    if any(map(_AGENCY.search, forms)):
        return settings.agency
    return settings.official if any(map(_OFFICIAL.search, forms)) else settings.named


def _as_written(key: str, words: str) -> str:
    if found := re.search(rf"\b{re.escape(key)}\b", words, re.IGNORECASE):
        return found[0]
    if key.startswith("red c"):
        return key.title()
    return key.upper() if re.fullmatch(r"[a-z]{2,3}|\w*drrm[co]|ocha", key) else key
