"""Claims with no number: damage, access, utilities, needs and recovery."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from pds_stream.reading.claims.condition_cues import ACCESS, UTILITIES, Term, degree_level
from pds_stream.reading.claims.cues import Match
from pds_stream.reading.claims.figures import Count
from pds_stream.reading.claims.predicates import AUXILIARIES, NEGATIONS, continues_phrase
from pds_stream.reading.claims.sentences import PLACE, Sentence, wordset
from pds_stream.reading.claims.stance import DENIES, IS_WRONG
from pds_stream.records.claims import Status

NOT_YET = re.compile(
    r"\b(?:will|would|could|should|shall|won't|going to|expect\w*|forecast\w*|plan(?:s|ned|ning)?"
    r"|if|unless|until|once|whether|in case|risk of|capable of|threat\w*|brac\w+|hop\w+|pray\w*"
    r"|prepar\w+|may(?! have| \d)|might(?! have)|can|must|warn\w* of|drill|exercise|scenario"
    r"|prevent|avoid)\b"
)
_FEARED = re.compile(
    r"\b(?:fear\w*|believed|thought|likely|probably|possibly|(?:may|might) have)\b"
)
_STILL_TO = re.compile(r"\b(?:yet|unable|failed) to(?: be)?$|\bno longer$")
_PHRASE_BREAKS = wordset(", : as after because when where which so")
_JOINTS = wordset(", and or & nor / no the") | {"-"}
_PREPOSITIONS = wordset(
    "in to at of into from between on across for near linking leading around through out"
)
_BEFORE_STATE = (
    AUXILIARIES
    | NEGATIONS
    | wordset(
        "still now also all both again yet to longer no reported already partly only mostly since "
        "went stay stays stayed just finally : declared"
    )
)
_ONLY_AFTER = wordset(
    "out down off back available working operating closure outage outages failure"
)
_AT_SCALE = re.compile(
    r"<place>(?: (?:is|was|has|had|been|now|\w+ly))*$|^<place>|\b(?:towns?|city|cities|villages?"
    r"|communit\w+|islands?|areas?|provinces?|everything|homes|houses|buildings|coast\w*"
    r"|neighbou?rhoods?|districts?|regions?|infrastructure)\b"
)
_IS_SUBJECT = re.compile(r"(?:^|(?:,|that|said|says|but) )<place>(?: (?:is|has|have|been|now))+$")
_AFTER_THING = wordset("operations north south east west inland")
_BY_FLOODWATER = re.compile("wash|swe|destroy|block|clos|down|collaps|clear|cut off")
_NO_SIGN = re.compile(r"\bno (?:\w+ ){0,2}(?:reports?|signs?) of(?: \w+)?$")
_NONE_OF = re.compile(r"\b(?:no|none of|neither|hardly any|(?<!a )few)(?: the)?(?: main)?$")
_BARELY = re.compile(r"(?:to|in|for) (?:only|just|barely)\b")
_FRACTION = (
    r"(?:half|parts?|portions?|pockets|some(?! \d)|a few|several|(?:a|one|two) thirds?"
    r"|(?:a|one) (?:quarter|fifth|tenth|fraction)|(?:[1-6]?\d|7[0-4])(?:\.\d+)? (?:%|per ?cent)"
    r"|[\d,]+ (?:out )?of (?:the )?[\d,]+)(?!\w| (?:an? )?(?:hour|day|minute))"
)
_ROUGHLY = r"(?:(?:about|around|roughly|nearly|almost|over|under|some|\w+ than|at least) )?"
_TO_A_PART = re.compile(
    rf"(?:(?:in|to) <place> )?(?:(?:to|in|for|across) {_ROUGHLY}{_FRACTION}|partially|in part\b)"
)
_OF_A_PART = re.compile(
    rf"\b(?:partial(?:ly)?|partly|(?<![\d,.]){_FRACTION} of(?: (?!and )[\w<>']+){{1,4}})"
    r"(?: been)?$"
)
_OF_WATER = re.compile("unsafe|unfit|polluted|safe |fit |potable|(?:un)?drinkable")
_MOST_OF = re.compile(
    r"^(?:(?:nearly|almost) )?(?:much|most|all|half|(?:large|vast|huge|whole) \w+|swath\w+"
    r"|[5-9]\d (?:%|per ?cent)) (?:of )?+(?!<place> 's)"
)
_WHOLE_TOWN = re.compile(r"^(?:the )?(?:(?:historic|entire|whole|old|small|coastal) )*")
_AT_FIRST = r"(?:first|initially|originally|earlier|previously|once|wrongly|mistakenly)"
_ONCE_THOUGHT = re.compile(
    rf"\b(?:{_AT_FIRST}(?: \w+)?|had(?: been)?) (?:thought|believed|feared|assumed|supposed"
    r"|(?:took|taken)(?: [\w<>]+)? (?:to be|for))\b(?!.*(?<! to) (?:is|are|has|have|now)\b)"
)
_ONCE_SAID = re.compile(rf"\b{_AT_FIRST} (?:reported|said|described|listed)(?: as| to be| the)*$")
_CORRECTED = re.compile(r"(?:, |, but |but )(?:is|are|was|were|ha[sd]|have|turn\w+|prov\w+)\b")
_SINCE_UP = re.compile(
    r"(?:[\w<>]+ )*?(?:, )?(?:but|and) (?:(?:has|have|was|were|is|are|been|since|now|later) )*"
    r"(?:reopened|restored|resumed)\b"
)
_ESCAPED = re.compile(r"\b(?:escaped|spared|avoided|without)(?: any| from)?$")
_STARTS = r"(?:beg[aiu]ns?|start(?:s|ed)|under ?way|continu(?:es|ing)|ongoing)"
_DOING = re.compile(rf"\b(?:is|are|was|were|been|being|{_STARTS})(?: already| now| \w+ly)?$")
_BEGINS = re.compile(rf"(?:(?!to |not |will |yet )[\w<>]+ ){{0,6}}{_STARTS}\b")
_FEELING = re.compile(r"\b(?:i|i'm|im|we|we're|am|feel\w*|heart|those)(?: \w+){0,2}$")
_INTENSIFIERS = wordset("very relatively generally extremely near nearly almost")
_OF_ANYTHING = ("destroyed", "damaged", "flattened", "spared", "wiped out")
_REACH = 12  # words


@dataclass(frozen=True, slots=True)
class Condition:
    """Stated in words `first` to `stop`; `anchor` is the word for what it is about."""

    measure: str
    level: str
    first: int
    anchor: int
    stop: int
    status: Status = "reported"


def find_conditions(
    sentence: Sentence, terms: list[Match[Term]], counts: list[Count]
) -> list[Condition]:
    """Words that one of the `counts` has used state no condition as well."""
    if not terms or sentence.words[-1].low == "?":
        return []
    starts, stops = {t.first: t for t in terms}, {t.stop: t for t in terms}
    found: list[Condition] = []
    used = {i for c in counts if c.cue.houses or not c.total for i in range(c.first, c.stop)}
    for things in _lists(sentence, [term for term in terms if term.meaning.role == "thing"]):
        before = _term_before(sentence, things[0], stops)
        after = _term_after(sentence, things[-1], starts)
        for term in (
            (before, after) if before and before.meaning.role == "want" else (after, before)
        ):
            if term and term.first not in used and (stated := [*_states(sentence, things, term)]):
                found += stated
                used.add(term.first)
                break
    for term in terms:
        if term.meaning.role == "fact" and term.first not in used:
            found += _fact(sentence, term)
    judged = (_judged(sentence, condition) for condition in found)
    return sorted((c for c in judged if c), key=lambda condition: condition.anchor)


def _lists(sentence: Sentence, things: list[Match[Term]]) -> Iterator[list[Match[Term]]]:
    """ "Power, water and phone lines" share what is said of them."""
    run: list[Match[Term]] = []
    for thing in things:
        if run:
            joint = sentence.skip(run[-1].stop, _JOINTS)
            joint += joint < thing.first and sentence[joint].tag == "JJ"
            if joint != thing.first or sentence.has(("no",), run[-1].stop, thing.first):
                yield run
                run = []
        run.append(thing)
    if run:
        yield run


def _term_before(
    sentence: Sentence, thing: Match[Term], stops: dict[int, Match[Term]]
) -> Match[Term] | None:
    for index in range(thing.first, max(thing.first - 5, 0), -1):
        if term := stops.get(index):
            only_after = sentence.phrase(term.first, term.stop) in _ONLY_AFTER
            far = (
                term.meaning.level == "none"
                and index < thing.first - 1
                and not sentence.has(("access",), index, thing.first)
            )
            return None if only_after or far else term
        word = sentence[index - 1]
        describes = word.tag.startswith(("JJ", "DT", "CD", "POS", "PRP$")) or word.low == PLACE
        if not (
            describes or word.low in ("access", "to", "of", "for", ":", "include", "are", "main")
        ):
            break
    return None


def _term_after(
    sentence: Sentence, thing: Match[Term], starts: dict[int, Match[Term]]
) -> Match[Term] | None:
    """What is said of the thing, past its place: "roads to Palo are still blocked"."""
    in_phrase = False
    for index in range(thing.stop, thing.stop + _REACH):
        word, term = sentence[index], starts.get(index)
        if term and term.meaning.role not in ("thing", "idiom") and term.meaning.level != "none":
            return term
        also = index == thing.stop and word.low == "and" and sentence[index + 1].tag == "NNS"
        if also or (word.low in _PREPOSITIONS and not sentence.has(AUXILIARIES, thing.stop, index)):
            in_phrase = True
        elif word.low in _BEFORE_STATE or word.tag == "RB" or word.low in _AFTER_THING:
            in_phrase = False
        elif not (word.low == PLACE or (in_phrase and continues_phrase(sentence, index))):
            break
    return None


def _is_negated(sentence: Sentence, first: int) -> bool:
    start = sentence.skip(
        first - 1, _BEFORE_STATE | {"fully", "any", "cause", "suffer", "sustain"}, -1
    )
    return sentence.has(NEGATIONS, start + 1, first) or bool(
        _STILL_TO.search(sentence.phrase(first - 3, first))
    )


def _states(
    sentence: Sentence, things: list[Match[Term]], term: Match[Term]
) -> Iterator[Condition]:
    role, level = term.meaning.role, term.meaning.level
    leads = term.first < things[0].first
    first, stop = min(term.first, things[0].first), max(term.stop, things[-1].stop)
    before = sentence.phrase(first - 6, first)
    negated = bool(
        _is_negated(sentence, term.first)
        or _NO_SIGN.search(before)
        or (not leads and _NONE_OF.search(before))
    )
    said = sentence.phrase(term.first, term.stop)
    if role == "fact" and said in ("destroyed", "wiped out", "cut off"):
        role, level = "state", "down"
    if role == "state":
        intended = sentence.phrase(term.first - 2, term.first).removesuffix(" be").endswith("to")
        barely = level == "up" and _BARELY.match(sentence.phrase(stop, stop + 4))
        if level == "up" and not negated and _is_partial(sentence, things[0], term):
            return
        if barely or (intended and not negated):
            return  # "restored to only a tenth"; "crews are working to restore power"
    is_up = (level == "up") != negated or bool(
        _SINCE_UP.match(sentence.phrase(stop, stop + _REACH))
    )
    for thing in things:
        measure = thing.meaning.measure
        if role == "want" and level == "none" and measure in UTILITIES:
            yield Condition(measure, "off", first, thing.first, stop)
        elif role == "want" and measure not in (*ACCESS, "power", "communications"):
            wanted = (level == "after") != leads or said.startswith("shortage")
            is_met = "no longer" in sentence.phrase(term.first - 3, term.first)
            if wanted and (is_met or not negated):
                status: Status = "denied" if is_met else "reported"
                yield Condition("need", measure, first, thing.first, stop, status)
        elif role == "state" and measure in ACCESS + UTILITIES and _fits(sentence, thing, term):
            levels = ("closed", "open") if measure in ACCESS else ("off", "on")
            yield Condition(measure, levels[is_up], first, thing.first, stop)


def _is_partial(sentence: Sentence, thing: Match[Term], state: Match[Term]) -> bool:
    """A supply that is back in half of a town is neither on nor off there."""
    stop = max(thing.stop, state.stop)
    return thing.meaning.measure in UTILITIES and bool(
        _TO_A_PART.match(sentence.phrase(stop, stop + 10))
        or any(_OF_A_PART.search(sentence.phrase(t.first - 8, t.first)) for t in (thing, state))
    )


def _fits(sentence: Sentence, thing: Match[Term], state: Match[Term]) -> bool:
    """Whether the thing is in that state, and not its cause, its description or an order."""
    said = sentence.phrase(state.first, state.stop)
    if _OF_WATER.match(said):
        is_supply = not sentence.has(("swim", "swimming", "bathing"), state.stop, state.stop + 3)
        return thing.meaning.measure == "water" and is_supply and state.first > thing.first
    if state.first < thing.first:
        is_order = state.first == 0 or sentence[state.first].tag in ("VB", "JJ")
        return not (is_order and said in ("clear", "open", "close", "restore", "reopen", "resume"))
    acts = sentence[state.stop].tag in ("DT", "NNS", "CD") and state.first == thing.stop
    acts = acts and sentence[state.stop].low != "both"
    floods = sentence.phrase(thing.first, thing.stop) == "water"
    return not acts and not (floods and _BY_FLOODWATER.match(said))


def _fact(sentence: Sentence, term: Match[Term]) -> list[Condition]:
    measure, level, stop = term.meaning.measure, term.meaning.level, term.stop
    before = sentence.phrase(term.first - 5, term.first)
    negated = _is_negated(sentence, term.first) or bool(
        _NO_SIGN.search(before) or _ESCAPED.search(before)
    )
    if not level:
        level, stop = _stated_degree(sentence, term) or ("light" if negated else "", stop)
    elif negated:
        level = "light" if measure == "damage" and level in ("severe", "moderate") else ""
    elif measure == "damage" and not _is_of_a_place(sentence, term):
        return []
    if not level or (measure == "recovery" and not _has_begun(sentence, term)):
        return []
    return [Condition(measure, level, term.first, term.first, stop)]


def _has_begun(sentence: Sentence, term: Match[Term]) -> bool:
    """Rebuilding is far more often paid for, planned or discussed than under way."""
    before = sentence.phrase(term.first - 2, term.first)
    if sentence[term.first].low in ("rebuilding", "rebuilt", "reconstruction", "rehabilitation"):
        return bool(
            _DOING.search(before) or _BEGINS.match(sentence.phrase(term.stop, term.stop + 8))
        )
    return not before.endswith(" to")


def _stated_degree(sentence: Sentence, term: Match[Term]) -> tuple[str, int] | None:
    """The level in "the damage in Palo is severe", and where it ends."""
    verbs = (i for i in range(term.stop, term.stop + 8) if sentence[i].low in AUXILIARIES)
    if (verb := next(verbs, None)) is None:
        return None
    degree = sentence.skip(verb, _BEFORE_STATE | _INTENSIFIERS)
    level = degree_level(sentence[degree].low)
    if level and sentence.has(NEGATIONS, verb, degree):
        level = "light" if level == "severe" else None
    return (level, degree + 1) if level else None


def _is_of_a_place(sentence: Sentence, term: Match[Term]) -> bool:
    """A damaged car, a devastated reader and "the worst-hit areas" give no place's damage."""
    said = sentence.phrase(term.first, term.stop)
    if said.endswith(("damage", "destruction", "devastation")):
        return True
    first, stop = sentence.clause(term.first)
    after = sentence.phrase(term.stop, min(stop, term.stop + 5))
    before = sentence.phrase(max(first, term.first - 7), term.first)
    if said.endswith(("recovered", "rebuilt")):
        return bool(_IS_SUBJECT.search(before))
    if sentence[term.first - 1].low in ("the", "to", "in") and sentence[term.stop].tag == "NNS":
        return PLACE in after
    if _FEELING.search(before) or (
        said == "devastated" and after.startswith(("at ", "to ", "about "))
    ):
        return False
    struck = _WHOLE_TOWN.sub("", _MOST_OF.sub("", sentence.phrase(term.stop, stop)))
    return said not in _OF_ANYTHING or bool(_AT_SCALE.search(before) or _AT_SCALE.match(struck))


def _is_superseded(sentence: Sentence, opening: int, condition: Condition) -> bool:
    """ "Palo, which we first took to be the worst hit" says what was thought, and not what is."""
    opening -= 3 * (sentence[opening].low == "as")
    leads = [sentence.phrase(opening, end) for end in (condition.first, condition.stop - 1)]
    is_corrected = _CORRECTED.match(sentence.phrase(condition.stop, condition.stop + 3))
    return any(
        _ONCE_THOUGHT.search(lead) or (is_corrected and _ONCE_SAID.search(lead)) for lead in leads
    )


def _judged(sentence: Sentence, condition: Condition) -> Condition | None:
    """With its status; None if it is only foreseen, wished for or supposed."""
    first, stop = sentence.clause(condition.anchor)
    opening = max(
        (i for i in range(first, condition.first) if sentence[i].low in _PHRASE_BREAKS),
        default=first,
    )
    words = sentence.phrase(max(opening, condition.first - 7), condition.stop)
    after = sentence.phrase(condition.stop, stop)
    awaited = condition.measure == "recovery" and re.match(
        r"(?:[\w<>]+ ){0,3}(?:will|could|would|may|costs?|plans?|funds?)\b", after
    )
    if NOT_YET.search(words) or awaited or _is_superseded(sentence, opening, condition):
        return None
    status: Status = (
        "estimated" if _FEARED.search(words) or after.startswith("feared") else condition.status
    )
    if DENIES.search(sentence.phrase(opening, condition.first)) or IS_WRONG.search(after):
        status = "denied"
    return replace(condition, status=status)
