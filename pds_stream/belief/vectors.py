"""Questions in the paper's form, [X, ?, c1, ...]: a target, then what is taken as given."""

import re
from collections.abc import Sequence

from msgspec import structs

from pds_stream.belief.english import PLACE, read_english
from pds_stream.belief.measures import DAMAGE, GRADES, NEED, SERVICES
from pds_stream.belief.questions import Form, Question, Test
from pds_stream.belief.vocabulary import Vocabulary
from pds_stream.records.places import Place

_PART = re.compile(r"(?P<name>[^=<>]*?) ?(?:(?P<sign>[<>]=?|=) ?(?P<value>.*))?", re.DOTALL)
_VERBS: dict[str, Form] = {"worst": "worst", "least": "least", "which": "which"}
_DIGESTS: dict[str, Form] = {"change": "change", "situation": "situation", NEED: "needs"}
_ELSEWHERE = ("", "?", "x", "place", "within", "incident", "kind")  # Read before this, or empty.


def read_vector(text: str, places: Sequence[Place], vocabulary: Vocabulary) -> Question | None:
    """`text` is in lower case, with a mark for each of the `places` and without its times."""
    parts = [part.strip() for part in re.split(r",(?!\d{3})", text.strip().strip("[]"))]
    parts[0] = re.sub(rf"^x ?= ?(?!{PLACE})", "", parts[0])
    verb, _, rest = parts[0].partition(" ")
    if verb in _VERBS:
        parts[0] = rest
    targets, tests, unused = [], [], []
    for index, part in enumerate(parts):
        match = _PART.fullmatch(part.replace(PLACE, "").strip())
        name = match["name"].replace(" ", "_") if match else ""
        if match is None or name in _ELSEWHERE:
            continue
        if not match["sign"] and (name in _DIGESTS or vocabulary.knows(name)):
            targets.append(name)
        elif test := _test(name, match["sign"], match["value"], vocabulary):
            tests.append((index, test))
        else:
            unused.append(part)
    asked = tests.pop(0)[1] if tests and tests[0][0] == 0 else None
    if (
        not (asked or targets) and unused[:1] == parts[:1]
    ):  # A target in words: "most damaged area".
        worded = read_english(parts[0], places, vocabulary)
        given = tuple(test for _, test in tests)
        if worded and worded.form in ("worst", "least", "count"):
            return structs.replace(worded, given=(*worded.given, *given), unused=tuple(unused[1:]))
    if not (asked or targets or places):
        return None
    measure = asked.measure if asked else targets[0] if targets else DAMAGE
    plain: Form = "count" if vocabulary.is_count(measure) else _DIGESTS.get(measure, "state")
    form = _VERBS.get(verb, "is" if asked else plain)
    kind = re.search(r"\bkind ?= ?(\w+)", text)
    question = Question(
        form=form,
        measure=measure,
        also=tuple(filter(vocabulary.is_count, targets[1:])) if form in ("count", "change") else (),
        test=asked,
        given=tuple(test for _, test in tests),
        places=tuple(places),
        kind=kind[1] if kind else None,
        unused=tuple(unused),
    )
    if verb in _VERBS and len(places) == 1:
        question = structs.replace(question, places=(), within=places[0])
    rankable = measure == DAMAGE or vocabulary.is_count(measure)
    sound = bool(asked) if form == "which" else rankable and not asked if verb in _VERBS else True
    return question if sound else None


def _test(name: str, sign: str | None, value: str, vocabulary: Vocabulary) -> Test | None:
    if not sign or not vocabulary.knows(name):
        return None
    if not vocabulary.is_count(name):
        levels = tuple(dict.fromkeys(re.findall(r"\w+", value)))
        possible = GRADES if name == DAMAGE else SERVICES.get(name, levels)
        return Test(name, levels) if levels and sign == "=" and {*levels} <= {*possible} else None
    if not (span := re.fullmatch(r"(\d{1,12})(?:\.\.(\d{1,12}))?", value.replace(",", ""))):
        return None
    number = int(span[1])
    if sign == "=":
        return Test(name, low=number, high=max(number, int(span[2] or 0)))
    if sign.startswith(">"):
        return Test(name, low=max(1, number + (sign == ">")))
    return Test(name, high=max(0, number - (sign == "<")))
