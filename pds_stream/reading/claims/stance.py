"""How a report stands to a figure: it states it, guesses it, or takes it back."""

import re

from pds_stream.reading.claims.figures import Count, Topic, topic_of
from pds_stream.reading.claims.sentences import PLACE, Sentence, wordset
from pds_stream.records.claims import Status

# "I can't believe 250 are dead" doubts nothing.
_BELIEVES = r"(?<!n't )(?<!not )(?<!cant )(?<!hard to )believ\w+"
# Beside a figure, these make it an estimate. "Fears for 300 missing" and "May 14" do not.
_HEDGE = re.compile(
    rf"\b(?:fear(?:s|ed|ing)?(?!(?: \w+)? for\b)|estimat\w+|est|{_BELIEVES}|thought|presum\w+"
    r"|(?<!than )(?<!as )expect\w*|likely|could|might|may(?= (?:have|be|well|[a-z]+ (?:to|\d)"
    r"|reach|exceed|top|hit|rise))|would|will|project(?:ed|s|ions?)|predict\w+|forecast\w*"
    r"|probabl[ey]|possibl[ey]|perhaps|maybe|potentially|suspect(?:ed)?|guess\w*|set to)\b"
)
# A verb of guessing covers every figure after it; "feared dead" covers only its own.
_GUESSES = re.compile(
    rf"\b(?:fears?(?!(?: \w+)? for\b)|estimates|{_BELIEVES}(?<!ed)|expects?|predicts?"
    r"|projects|suggests?|(?:feared|estimated|believed|thought|predicted|suggested) that"
    r"|(?:may|might|could) have|(?<!\ban )(?<!\bthe )estimate)\b"
)
# Where a verb of guessing stops: "estimates of damage", "fears grew after 12 died".
_CLOSES_GUESS = re.compile(r"^ of \D|\b(?:after|as(?! many)|which)\b| :")
# What is estimated may be a sum or a magnitude, and not the count that follows it.
_OTHER_SUBJECT = re.compile(r"^.*(?:\$|magnitude| and (?=\w+ed \d))")
# "2,000 died, aid groups fear"; "200 more are feared".
_TRAILING_GUESS = re.compile(
    r"^(?:[\w<>]+ ){0,5}(?:[,:(–-]|according to) (?:[a-z<>']+ ){0,5}"
    r"(?:fears?|feared|estimates?|estimated|believes?|projections?)(?: [^\w<]|$)"
    r"|^(?:(?:are|is|were|was|now|more|others) )*(?:feared|estimated|expected|likely|possible"
    r"|projected)(?: [^\w<]|$| in\b| after\b| from\b| as\b)"
)
_CERTAIN = re.compile(r"\b(?:confirm(?:s|ed)?|verified|counted|so far|current(?:ly)?)\b")
_OFFICIAL = re.compile(
    r"(?<!not )(?<!not been )(?<!not yet )(?<!not be )\b(?:confirm(?:s|ed)|verified|officially"
    r"|official(?= (?:[\w<>]+ ){0,2}(?:toll|count|tally|figures?|number|total|deaths?)))\b"
)
# A denial stands before its figure ("denied that 500"), after it ("500 was too high"), or between
# two ("50, not 500").
DENIES = re.compile(
    r"\b(?:den(?:y|ies|ied|ying)|refut\w+|dismiss\w+|reject\w+|retract\w+|withdr[ae]w\w*"
    r"|disput(?:es|ed|ing)|debunk\w*|disown\w*|discount(?:s|ed)|rul(?:es|ed) out|(?:played"
    r"|plays) down|downplay\w+|back(?:s|ed) (?:away|off)|contrary to|(?:never|not|n't) (?:said|say"
    r"|claim\w*)|no truth|(?:not|n't) true|untrue that|no evidence|(?:false|fake|erroneous"
    r"|incorrect|wrong|mistaken|unfounded|exaggerated|inflated) (?:reports?|claims?|figures?"
    r"|rumou?rs?|news|estimates?|death toll|toll|count)|(?:wrongly|mistakenly|erroneously"
    r"|incorrectly|falsely) \w+)\b"
)
IS_WRONG = re.compile(
    r"\b(?:(?:is|was|are|were|been|be|as|proved|seems|looks)(?: (?:\w+ly|later|since|now|far|much"
    r"|way|an?))* (?:too (?:high|much|many|large)|wrong|false|incorrect|untrue|withdrawn|retracted"
    r"|denied|refuted|dismissed|rejected|exaggerat\w+|overstated|overestimate\w*|inflated"
    r"|unfounded|baseless|inaccurate|erroneous|mistaken?|error|in error|hoax|fake|typo|debunked)"
    r"|(?:is|was|are|were)(?: not|n't) (?:true|correct|accurate|right))\b"
)
INSTEAD = re.compile(
    r"\b(?:not|rather than|instead of)(?: the)?(?: (?:\w+ly|earlier) \w+ed)?(?: figure of)?$"
)
# Ends the reach of a denial or a guess: "denied 500 deaths and put the toll at 37".
_NEW_STATEMENT = re.compile(
    r"\band (?:\w+ ){0,3}(?:sa(?:id|ys)|puts?|gave|gives|confirm\w+|report(?:s|ed))\b"
    r"|, (?:putting|giving|confirming|puts|says|said|with)\b|\b(?:actual|real|true|correct)\b"
)
_RATE = re.compile(
    r"\b(?:(?:every|each|per|a) year(?! ago| earlier| after)|annually|on average"
    r"|(?:in|over|during) the (?:\d+ th|\w+) (?:century|decade)|throughout history)\b"
)
_SUPPOSED = re.compile(r"\b(?:if|unless|suppose|imagine|drill|exercise|simulat\w+|scenario|mock)\b")
_ASKS = wordset("did do does is are was were has have can could will would")
_EXERCISE = re.compile(
    r"^\W*(?:EXERCISE|DRILL|TEST)(?:\W+(?:EXERCISE|DRILL|TEST|ONLY|MESSAGE)\b|\s*[]:*!.–-])"
    r"|\b(?i:this is (?:only |just )?an? (?:drill|exercise|test)(?: message| only)?\s*(?:[.!,*]|$))"
)
# An old figure beside a new one: "initially reported 120, later revised to 97".
_FORMERLY = re.compile(
    r"\b(?:initially|originally|previously|at first|earlier (?:\w+ed|said|put|gave)|had earlier"
    r"|(?:earlier|initial|previous|original) (?:\w+ ){0,2}(?:reports?|figures?|toll|count"
    r"|estimates?))\b"
)
_REVISED = re.compile(r"\b(?:revis|correct|lower|amend|reduc|downgrad)\w+|\bcut to\b")
_ASIDE = re.compile(r", [^,]*,(?= (?:is|was|are|were|ha[sd]|have)\b)")
_MORE = re.compile(r"\b(?:more(?! than)|additional|further|new|another|fresh|second|third)\b")
_RECENT = re.compile(r"\bin the (?:past|last) (?:\d+ )?(?:hours|day)\b")


def status_of(sentence: Sentence, count: Count, others: list[Count]) -> Status:
    number = count.number
    first, stop = sentence.clause(number.first)
    earlier = [c for c in others if c.number.first < number.first]
    stop = min([stop, *(c.number.lead for c in others if c.number.first > number.first)])
    if any(c.number.value < number.value for c in _successors(sentence, count, others)):
        return "denied"
    if _is_denied(sentence, count, (first, earlier[-1].number.stop if earlier else 0), stop):
        return "denied"
    ended = min(earlier[-1].stop, number.lead) if earlier else 0
    own = _OTHER_SUBJECT.sub("", sentence.phrase(max(first, ended, count.first - 4), count.stop))
    hedge = _HEDGE.search(own)
    if _CERTAIN.search(own, hedge.end() if hedge else 0):
        return "reported"
    after = sentence.phrase(count.stop, stop)
    if hedge or _TRAILING_GUESS.match(after) or after.startswith("?"):
        return "estimated"
    *guessed, since = _GUESSES.split(sentence.phrase(first, number.lead))
    governed = guessed and not (_NEW_STATEMENT.search(since) or _CLOSES_GUESS.search(since))
    return "estimated" if governed and number.value else "reported"


def _successors(sentence: Sentence, count: Count, others: list[Count]) -> list[Count]:
    """The figures that replace this one, as in "first reported 120 dead, but now say 97"."""
    first, stop = sentence.clause(count.number.first)
    rivals = [c for c in others if c is not count and c.cue.measure == count.cue.measure]
    later = [c for c in rivals if c.number.first > count.number.first][:1]
    start = max([first, *(c.stop for c in others if c.number.first < count.number.first)])
    if _FORMERLY.search(sentence.phrase(start, count.number.lead)):
        # In the same clause, a borrowed cue is a further item of the old report.
        return [c for c in later if not c.borrowed or c.first >= stop] if later else rivals
    return [
        c
        for c in later
        if (c.borrowed or c.total) and _REVISED.search(sentence.phrase(count.stop, c.number.lead))
    ]


def is_outgrown(sentence: Sentence, count: Count, others: list[Count]) -> bool:
    """Whether it is only the old figure, given beside a higher new one."""
    return any(c.number.value > count.number.value for c in _successors(sentence, count, others))


def _is_denied(sentence: Sentence, count: Count, starts: tuple[int, int], stop: int) -> bool:
    first, previous = starts
    number = count.number
    if INSTEAD.search(sentence.phrase(number.lead - 7, number.lead)):
        return True
    if IS_WRONG.search(after := _ASIDE.sub("", sentence.phrase(number.stop, stop))):
        return not re.search(
            r"\b(?:and|earlier|previous|rumou?rs?)\b|, (?!which)", IS_WRONG.split(after)[0]
        )
    before = sentence.phrase(first, number.first)
    denial = [*DENIES.finditer(before)][-1:]
    if not denial:
        return False
    since = before[denial[0].end() :]
    passive = re.search(
        r"\b(?:was|were|been|is|are)(?: \w+)? \w+(?:ed|wn)$", before[: denial[0].end()]
    )
    if passive or _NEW_STATEMENT.search(since) or re.search(r"\b(?:after|as(?! many))\b|: ", since):
        return False
    if previous <= first and " ," in since and not re.search(r"\bthat\b|, of\b", since):
        return False  # "Contrary to rumours, the toll is 26"
    # After the denied figure, only an "and" carries the denial on to the next.
    return previous <= first or not re.search(r"\d.*[,:–-]", since.replace(",000", ""))


def is_official(sentence: Sentence, count: Count, others: list[Count]) -> bool:
    ended = max((c.stop for c in others if c.number.first < count.number.first), default=0)
    first = max(sentence.clause(count.number.first)[0], min(ended, count.number.lead))
    return bool(_OFFICIAL.search(sentence.phrase(first, count.stop + 2)))


def is_increment(
    sentence: Sentence, count: Count, others: list[Count], earlier: Topic | None
) -> bool:
    """ "12 more died"; but not "67 dead and 164 more injured", nor "12 more died in Palo"."""
    number = count.number
    if sentence[number.lead - 1].low == "by":
        return True
    if count.total:
        return False
    if _RECENT.search(sentence.phrase(count.first - 6, count.stop + 8)):
        return True
    if not _MORE.search(sentence.phrase(number.lead, max(count.stop, number.stop + 1))):
        return False
    before = topic_of([c for c in others if c.number.first < number.first], []) or earlier
    elsewhere = sentence.has((PLACE,), count.stop, count.stop + 4)
    return before is None or (before.cue.measure == count.cue.measure and not elsewhere)


def is_exercise(text: str) -> bool:
    """Whether the whole report declares itself a drill."""
    return bool(_EXERCISE.search(text))


def is_supposed(sentence: Sentence, count: Count) -> bool:
    """A figure from an exercise, an "if", a question or a yearly average is no claim."""
    first, stop = sentence.clause(count.number.first)
    asks = sentence.words[-1].low == "?" and sentence[0].low in _ASKS
    return asks or bool(
        _SUPPOSED.search(re.sub(r"\bif confirmed\b", "", sentence.phrase(first, count.first)))
        or _RATE.search(sentence.phrase(max(first, count.first - 6), min(stop, count.stop + 6)))
    )
