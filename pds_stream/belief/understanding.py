"""From a question's text to its meaning: its times, incident, places and form."""

import re
from collections.abc import Collection
from datetime import UTC, datetime
from itertools import islice

from msgspec import structs

from pds_stream.belief import wording
from pds_stream.belief.archive import Archive
from pds_stream.belief.english import PLACE, read_english, strangers, unknown_words
from pds_stream.belief.incidents import HAZARD, aliases, hazards_in
from pds_stream.belief.measures import DAMAGE
from pds_stream.belief.moments import take_moments
from pds_stream.belief.origins import is_anybody
from pds_stream.belief.questions import FORMS, Question
from pds_stream.belief.vectors import read_vector
from pds_stream.belief.vocabulary import Vocabulary
from pds_stream.errors import PdsError
from pds_stream.records.places import Place, PlaceMention

MAX_QUESTION_CHARACTERS = 2_000
MAX_PLACES = 6
_INCIDENTS_NAMED = 50  # The latest ones can be named in words, and any by its id in a vector.
_ORIGIN = re.compile(
    r"\b(?:according to |origin ?= ?)(?:the )?([^,?\]]+?)"
    r"(?=[,?\]]|\.?$| (?:in|at|on|as|since|how|what|which|where|is|are|has|have|did|does)\b)",
    re.IGNORECASE,
)
_ANY_ORIGIN = re.compile(r"\b(latest|reports?|figures|data|you|official)\b", re.IGNORECASE)
_EXCLUDING = re.compile(
    r"\b(outside|except|excluding|besides|other than|apart from|not counting|not in)"
    rf"(?: of| for| in)?(?: the)? {PLACE}",
    re.IGNORECASE,
)
_LEADING = re.compile(r"^(is|are|was|were|has|have|does|do|did)n't\b")  # "Isn't it?" asks "Is it?"
_YEAR = re.compile(r"\b(?:in|the) ((?:19|20)\d\d)\b", re.IGNORECASE)
_CONTRACTIONS = (
    ("n't", " not"),
    ("what's", "what is"),
    ("how's", "how is"),
    ("where's", "where is"),
)


def understand(
    text: str, now: datetime, archive: Archive, vocabulary: Vocabulary, current: str | None
) -> Question:
    """Places are looked for near the `current` incident. Raises PdsError with the forms known."""
    if len(text) > MAX_QUESTION_CHARACTERS:
        raise PdsError(f"A question can have up to {MAX_QUESTION_CHARACTERS:,} characters.")
    tidy = " ".join(text.replace("’", "'").replace(PLACE, " ").split())
    since, as_of, rest = take_moments(_ORIGIN.sub(" ", tidy), now)
    named = (name for name in _ORIGIN.findall(tidy) if not _ANY_ORIGIN.search(name))
    origin = next((name for name in named if not is_anybody(name)), None)
    hazards = hazards_in(rest)
    incident, rest = _take_incident(rest, archive, unknown_words(rest, vocabulary))
    is_vector = rest.lstrip().startswith("[")
    rest = " ".join((rest if is_vector else HAZARD.sub(" ", rest)).split())
    places, rest = _take_places(rest, archive, vocabulary, incident or current)
    if is_vector:
        unknown = re.findall(rf"\b(?:place|within|incident) ?= ?([^,\]{PLACE} ][^,\]]*)", rest)
    else:
        unknown = strangers(rest, vocabulary, bool(places)) + _other_years(rest, archive, now)
    if excluded := _EXCLUDING.search(rest):
        raise PdsError(
            f'A question cannot leave a place out with "{excluded[1]}". Name the places that '
            'you mean, or ask "Which places are worst hit?"'
        )
    lower = _LEADING.sub(r"\1", rest.lower())
    for short, full in _CONTRACTIONS:
        lower = lower.replace(short, full)
    question = (read_vector if is_vector else read_english)(lower, places, vocabulary)
    if question is None:
        examples = " ".join(f'"{form}"' for form in FORMS)
        raise PdsError(
            f"The question was not understood. These forms are: {examples} "
            'Any can end with a time, such as "as of 10 November 06:00".'
        )
    if len(places) > MAX_PLACES:
        listed = wording.listed(place.name for place in places)
        raise PdsError(f"A question can name up to {MAX_PLACES} places, and this has {listed}.")
    if question.form in ("worst", "least") and len(hazards) > 1 and not places:
        question = structs.replace(question, kind="incident")
    return structs.replace(
        question,
        incident=incident,
        hazard=next(iter(hazards), None),
        origin=origin,
        since=since.astimezone(UTC) if since and question.form in ("change", "count") else None,
        as_of=as_of.astimezone(UTC) if as_of else None,
        strangers=tuple(unknown),
    )


def _other_years(text: str, archive: Archive, now: datetime) -> list[str]:
    """Years well before any report, as in "the 1985 earthquake"."""
    years = _YEAR.findall(text)
    first = (
        min((known.first for known in archive.incidents.values()), default=now) if years else now
    )
    return [year for year in years if int(year) < first.year - 1]


def _take_incident(text: str, archive: Archive, unknown: set[str]) -> tuple[str | None, str]:
    """The incident that the text names, by id, alias or "the Bohol quake", and the rest."""
    stated = re.search(r"\bincident ?= ?([^,\]]+)", text)
    if stated and stated[1].strip() in archive.incidents:
        return stated[1].strip(), text.replace(stated[0], " ")
    best: tuple[int, str | None, str] = (0, None, text)
    lower, hazards = text.lower(), hazards_in(text)
    for name in islice(reversed(archive.incidents), _INCIDENTS_NAMED):
        if len(name) > 2 and not name.isalpha() and name.lower() in lower:
            return name, re.sub(re.escape(name), " ", text, flags=re.IGNORECASE)
        own = hazards_in(name.replace("_", " "))
        rest, found = text, 0
        for word in aliases(name, archive.incidents[name], unknown):
            if word not in lower:
                continue
            pattern = rf"\b{word}\b(?:'s)?"
            if _is_place_of(word, name, archive):
                # A place in an id names the incident only beside its hazard.
                if own and hazards and not {*own} & {*hazards}:
                    continue
                pattern += rf"(?= {HAZARD.pattern})"
            rest, times = re.subn(pattern, " ", rest, flags=re.IGNORECASE)
            found += bool(times)
        if found > best[0]:
            best = (found, name, rest)
    return best[1], best[2]


def _is_place_of(word: str, incident: str, archive: Archive) -> bool:
    """Whether the word is where the incident struck. A storm may share its name with a town."""
    mentions = archive.places.find_places(f"in {word.title()}", incident)
    if set(hazards_in(incident.replace("_", " "))) - {"storm"}:
        return any(map(_is_listed, mentions))
    return any(
        mention.place == archive.country(incident)
        or archive.dossier(incident, mention.place.id)
        or archive.parts(incident, mention.place, DAMAGE, 1)
        for mention in mentions
        if _is_listed(mention)
    )


def _take_places(
    text: str, archive: Archive, vocabulary: Vocabulary, incident: str | None
) -> tuple[list[Place], str]:
    """The places that the text names, and the text with a mark for each."""
    # Capitals guide the search for places, and people type them or not as they please.
    unknown = unknown_words(text, vocabulary)
    typed = text.istitle() or text.isupper()

    def cased(word: re.Match[str]) -> str:
        if word[0].lower() in unknown:
            return word[0].title() if word[0].islower() or typed else word[0]
        opens = not word.start() and word[0].lower() not in ("port", "new")
        return word[0].lower() if opens or typed else word[0]

    recased = re.sub(r"[A-Za-z]+", cased, text)
    found = archive.places.find_places(text, incident or None)
    mentions = [m for m in archive.places.find_places(recased, incident or None) if _is_listed(m)]
    for mention in sorted(found, key=lambda m: not _is_listed(m)):
        name = _is_listed(mention) or _is_name(mention, text, unknown)
        clashes = [m for m in mentions if m.start < mention.end and mention.start < m.end]
        if name and (
            not clashes or (_is_listed(mention) and len(mention.text) > len(clashes[0].text))
        ):
            mentions = [*(m for m in mentions if m not in clashes), mention]
    places: list[Place] = []
    pieces, end = [], 0
    qualified = set()
    for mention in sorted(mentions, key=lambda m: m.start):
        between = text[end : mention.start]
        joined = between.strip() in (",", "(") and not re.match(
            r",? (or|and) ", text[mention.end :]
        )
        if places and joined and mention.place.id in places[-1].within:  # "Palo, Leyte"
            qualified.add(places[-1].id)
        else:
            pieces.append(between + PLACE)
            if all(mention.place.id != place.id for place in places):
                places.append(mention.place)
        end = mention.end
    if all(place.kind == "town" for place in places):
        places = [p if p.id in qualified else archive.namesake(p) for p in places]
    return list({place.id: place for place in places}.values()), "".join(pieces) + text[end:]


def _is_listed(mention: PlaceMention) -> bool:
    return not mention.place.id.startswith("?")


def _is_name(guess: PlaceMention, text: str, unknown: Collection[str]) -> bool:
    """Whether words that only look like a place are neither vocabulary nor a vector's variable."""
    strange = any(word in unknown for word in re.findall(r"\w+", guess.text.lower()))
    return strange and not text[guess.end :].lstrip().startswith(("=", "<", ">"))
