"""Questions in plain English."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from pds_stream.belief import wording
from pds_stream.belief.measures import DAMAGE, NEED, SERVICES
from pds_stream.belief.questions import Form, Question, Test
from pds_stream.belief.thresholds import THRESHOLD
from pds_stream.belief.vocabulary import (
    KNOWN,
    NEEDING,
    NEGATION,
    Named,
    Vocabulary,
    needs_in,
    offers_both,
    words,
)
from pds_stream.errors import PdsError
from pds_stream.records.places import Place

PLACE = "§"  # Stands for each place in the text that is read here.
ASKS_FOR_GAPS = re.compile(
    r"\s*(?:what (?:(?:should|do|must) (?:we|i) (?:need to )?|to )(?:find out|check|verify)"
    r"(?: next)?|what (?:don['’]t we|do we not) know(?: yet)?"
    r"|what is (?:still )?unknown|\[unknowns, \?\])[\s?]*",
    re.IGNORECASE,
)

_COURTESY = re.compile(
    r"^(?:\W|(?:please|so|and|ok|now|(?:can|could|would) you|tell me|show me|give me|remind me"
    r"|do (?:we|you) know|i (?:want|need|would like|'d like) to know)\b)+"
)
_YES_NO = re.compile(
    rf"(?:(?:in |at )?{PLACE}\W+)?(?:is|are|was|were|has|have|had|does|do|did|can|will|if|whether"
    r"|any(?:one|body)?)\b"
)
_MORE = words(
    "more|most|worse|worst|higher|highest|harder|hardest|greater|greatest|larger|largest|bigger"
    "|biggest|heavier|heaviest|deadlier|deadliest|rank(?:ing)?|compare[ds]?|versus|vs|top"
    "|as (?:many|bad|badly|hard)(?=.* as )"
)
_LESS = words("less|least|fewer|fewest|lower|lowest|lighter|lightest|smaller|smallest|better|best")
_SUPERLATIVE = words(r"most|least|worst|best|(?:high|hard|great|larg|bigg|heavi|deadli|few|low)est")
_HOW_MANY_PLACES = re.compile(r"(?<=\btop )\d+ |(?<=^which )\d+ |\d+ (?=(?:worst|places|towns)\b)")
_RIVAL_FIGURES = re.compile(r"^what\b.*\b(?:estimates?|figures?|reported)\b")
_UNANSWERABLE = re.compile(r"^will\b|\b(?:costs?|worth)\b")
_HARM = words(r"wors[et]|rank\w*|help|aid|needs?")
_PRIORITY = re.compile(r"^(?:which|where|what)\b.*\b(?:should\b.*\bfirst|priorit\w+)\b")
_HOW_MANY = words("how (?:many|high|large|big)|number|count|total|figures?")
_NO_PLAIN_COUNT = re.compile(  # A toll is no answer to these.
    r"^(?:why|when)\b|\b(?:percent(?:age)?|proportion|rate|per|will|(?:did|do|were|are) not"
    r"|child(?:ren)?|kids|women|men|elderly|tourists|foreigners|first|initial|earliest"
    r"|(?:seriously|critically|badly) (?:injured|hurt|wounded))\b"
)
_CHANGE = words(
    r"chang(?:ed?|es)|new|news|updates?|happened|developments|doubled|tripled"
    r"|(?:gone|go|went|going) (?:up|down)|(?:risen|rising|increased|fallen|grown)(?=\W*$)"
)
_SITUATION = words(
    "situation|status|sitrep|summary|summari[sz]e|overview|picture|know|known|latest|about|brief"
    r"|happening|going on|things|how (?:is|are|was)"
)
_AREAS = "places?|areas?|regions?|locations?|islands?|ones?|those|communities|sectors?"
_KINDS = {
    "town": words("towns?|cit(?:y|ies)|municipalit(?:y|ies)|villages?"),
    "province": words("provinces?"),
    "country": words("countr(?:y|ies)"),
    "incident": re.compile(r"^(?:which|what) (?:disaster|incident)s?\b"),
}
_WHICH = re.compile(
    rf"^(?:in )?(?:which|where|who|list|name)\b|\banywhere\b|^(?:what|how many) (?:{_AREAS}|towns?"
    r"|cit(?:y|ies)|provinces?|airports|ports|roads)\b"
)
_CLAUSE = re.compile(
    r"(?<=\w)\W+(?=(?:among(?:st)?|where|with|without|whose|given|if|assuming|that|having"
    r"|in which|of (?:those|the places))\b)"
)
_OPENING_CLAUSE = re.compile(r"((?:among|of|given|if|for|in)\b.*?),? ((?:which|where|what|how).*)")
_COMMON = words(
    f"{_AREAS}|a|an|the|i|we|us|our|you|it|its|there|their|them|this|that|these|of|in|on|at|to|by"
    "|for|from|and|or|than|as|so|far|all|any|anyone|is|are|was|were|be|been|has|have|had|do|does"
    "|did|can|will|how|what|which|where|who|many|much|still|now|yet|currently|current|right|people"
    "|ppl|persons?|residents|victims|families|households|toll|official(?:ly)?|confirmed|reported"
    "|estimated|feared|national|nationwide|overall|among|with|over|under|about|fact|general|s"
    "|disaster|incident|super|tropical|after|during|due|because|got|left|remain|urgently|terms"
    "|list|name|tell|show|give|please|could|would|should|amongst|given|having|whose|not|else|some"
    "|anybody|anywhere|everywhere|moderate(?:ly)?|approximately|roughly|exactly|actually|really"
    "|anything|everything|between|never|recorded|counted|registered|announced|estimates?"
)
# A word right beside a place, as in "Barangay Zumbaro", is taken for a part of its name.
_CAPITALISED = re.compile(rf"(?<=[^{PLACE}] )[A-Z]\w+\b(?! {PLACE})")
_GRAMMAR = (KNOWN, _COMMON, _MORE, _LESS, _HOW_MANY, _CHANGE, _SITUATION, _HARM)


def read_english(text: str, places: Sequence[Place], vocabulary: Vocabulary) -> Question | None:
    """`text` is in lower case, with a mark for each of the `places` and without its times."""
    text = _COURTESY.sub("", text, count=1) if not text.startswith(PLACE) else text
    text = _HOW_MANY_PLACES.sub("", text)
    head, given = _split_off_conditions(text, vocabulary)
    plain = THRESHOLD.sub(" ", head)
    named = vocabulary.measures(head)
    counts = tuple(dict.fromkeys(n.measure for n in named if n.is_count))
    tests = list(vocabulary.tests(head))
    measure = counts[0] if counts else tests[0].measure if tests else DAMAGE
    form = _form(plain, len(places), counts, tests, bool(named or given))
    if form is None or _UNANSWERABLE.search(plain):
        return None
    if form == "count" and _NO_PLAIN_COUNT.search(plain):
        return None
    test = None
    if form in ("is", "which"):
        _refuse_several(head, named, tests if form == "which" else ())
        thresholds = [t.words for t in tests if not t.levels]
        if len(thresholds) > 1 and (form == "is" or " or " in plain):
            raise _one_at_a_time(thresholds)
        test = tests[0] if tests else Test(measure, low=1)
        measure, given = test.measure, (*given, *tests[1:] * (form == "which"))
    elif form in ("worst", "least"):
        given += tuple(t for t in tests if t.measure != DAMAGE)
        numbered = {t.measure for t in tests} if any(t.measure == DAMAGE for t in tests) else set()
        measure = next((m for m in counts if m not in numbered), DAMAGE)
    if form in ("worst", "least") and _YES_NO.match(head) and _SUPERLATIVE.search(plain):
        # "Is Palo the worst hit in Leyte?" is answered by ranking all of Leyte's places.
        holders = [place for place in places[1:] if place.id in places[0].within]
        places = holders if len(holders) == len(places) - 1 else places
    scoped = form in ("worst", "least", "which") and len(places) == 1
    return Question(
        form=form,
        measure=NEED if form == "needs" else measure,
        also=counts[1:] if form == "count" else counts if form == "change" else (),
        test=test,
        given=given,
        places=() if scoped else tuple(places),
        within=places[0] if scoped else None,
        kind=_kind(text) if form in ("worst", "least", "which") else None,
        yes_no=form in ("worst", "least") and bool(_YES_NO.match(head)) and " than " in plain,
    )


def unknown_words(text: str, vocabulary: Vocabulary) -> set[str]:
    rest = vocabulary.without_measures(text.lower())
    for pattern in (*_GRAMMAR, *_KINDS.values()):
        rest = pattern.sub(" ", rest)
    return set(re.findall(r"[^\W\d_]{3,}", THRESHOLD.sub(" ", rest)))


def strangers(text: str, vocabulary: Vocabulary, placed: bool) -> list[str]:
    """Words where a name or a thing counted belongs, but which mean nothing here.

    Passing over them would answer another question, such as the nation's toll for a village's.
    """
    lower, unknown = text.lower(), unknown_words(text, vocabulary)
    slots = r"many|or|than" if placed else r"many|or|than|in|at|near|^is|^does|^has"
    slotted = re.findall(rf"(?=\b(?:{slots}) (?:the )?(\w+))", lower)
    capitals = [] if text.isupper() or text.istitle() else _CAPITALISED.findall(text)
    slotted += re.findall(r"\b(?:died?|dead|deaths) (?:of|from) (?:the )?(\w+)", lower)
    # What is damaged or closed: "Is the hospital in Palo damaged?", "Is Palo hospital open?"
    slotted += re.findall(r"^(?:is|are|was|were|has|have) (?:the )?(\w+) (?:in|at|of|near) ", lower)
    slotted += re.findall(rf"{PLACE}(?:'s)? (\w+)(?<!ly) (?:\w+ )?(?:damaged|destroyed)\b", lower)
    # What became of those counted: "How many of the missing were found?"
    slotted += re.findall(rf"\bmany .* (?:are|were|been) (\w+)(?: (?:in|at) {PLACE})?\W*$", lower)
    suspects = {*slotted, *map(str.lower, capitals)} & unknown
    return [word for word in re.findall(r"\w+", text) if word.lower() in suspects]


def _refuse_several(text: str, named: Sequence[Named], joined: Sequence[Test]) -> None:
    """A verdict on the first of two matters would pass for one on both, unless it is `joined`."""
    if any(each.measure in SERVICES for each in named):  # "Is the port closed or damaged?"
        named = [each for each in named if each.measure != DAMAGE]
    for first, second in pairwise(named):
        between = THRESHOLD.sub(" ", text[first.start : second.start])
        joint = re.search(r"\b(and|or|than)\b", between)
        both = {first.measure, second.measure}
        if (
            joint
            and len(both) > 1
            and not (joint[1] == "and" and both <= {t.measure for t in joined})
        ):
            raise _one_at_a_time(wording.noun(each.measure) for each in (first, second))


def _one_at_a_time(matters: Iterable[str]) -> PdsError:
    return PdsError(f"This asks about {wording.listed(matters)} at once. Ask about one at a time.")


def _split_off_conditions(text: str, vocabulary: Vocabulary) -> tuple[str, tuple[Test, ...]]:
    """The question proper, and the tests in a clause such as "among those where ..."."""
    if opening := _OPENING_CLAUSE.fullmatch(text):
        if given := tuple(vocabulary.tests(opening[1])):
            return opening[2], given
        return opening[2], ()
    for cut in _CLAUSE.finditer(text):
        head, clause = text[: cut.start()], text[cut.end() :]
        asks = _MORE.search(head) or _LESS.search(head) or vocabulary.measures(head)
        ranks = _MORE.search(THRESHOLD.sub(" ", clause)) and not _MORE.search(head)
        if asks and not ranks and (given := tuple(vocabulary.tests(clause))):
            return head, given
    return text, ()


def _form(
    text: str, places: int, counts: Sequence[str], tests: Sequence[Test], measured: bool
) -> Form | None:
    yes_no = _YES_NO.match(text)
    if _PRIORITY.search(text) and not tests:
        return "worst"
    if NEEDING.search(text) and _lists_needs(text, bool(counts), bool(tests)):
        return "needs"
    counting = counts and _HOW_MANY.search(text) and not (places > 1 and " or " in text)
    if compared := _comparison(text, places, bool(counts), measured):
        return compared
    if text.startswith("who") and counts and not tests:  # Reports count people, and name none.
        return None
    if _WHICH.search(text) and (tests or counts):
        return "which" if tests else "worst"
    if _CHANGE.search(text) and not counting:
        return "change"
    if tests and tests[0].measure in SERVICES and offers_both(text):
        return "state"
    if yes_no and (tests or counts):
        return "is"
    if counts:
        return "count"
    if tests:
        elliptic = text.startswith(PLACE) and "still" in text
        return "is" if elliptic or tests[0].measure == NEED else "state"
    if re.search(r"\bhow bad", text):
        return "state"
    only_places = places and not re.search(r"\w", text)
    return "situation" if only_places or _SITUATION.search(text) else None


def _lists_needs(text: str, counted: bool, tested: bool) -> bool:
    """Whether a list of needs answers it better than a verdict on one, or a ranking."""
    which = _WHICH.search(text)
    amount = re.search(r"\bhow (?:many|much)\b", text) and not (counted or which)
    if amount or len(needs_in(text)) > 1 or NEGATION.search(text):
        return True
    return not (tested or (which and _MORE.search(text)))


def _comparison(text: str, places: int, counted: bool, measured: bool) -> Form | None:
    """The form of a question with a word such as "worse" or "fewest" in it."""
    if not (_LESS.search(text) or _MORE.search(text)):
        return None
    if counted and places < 2 and _RIVAL_FIGURES.search(text):
        return "count"
    yes_no = _YES_NO.match(text)
    chooses = places > 1 or _WHICH.search(text) or not (yes_no or text.startswith("how"))
    if yes_no and measured and not chooses and not _SUPERLATIVE.search(text):
        return None if " than " in text else "change"  # "Is it higher?" means than it was.
    if (chooses or (yes_no and measured)) and (measured or places or _HARM.search(text)):
        return "least" if _LESS.search(text) else "worst"
    return None


def _kind(text: str) -> str | None:
    return next((kind for kind, pattern in _KINDS.items() if pattern.search(text)), None)
