"""Numbers as questions put them: "more than 1,000", "between 50 and 100", "hundreds", "none"."""

import re

from pds_stream.belief.questions import Test
from pds_stream.belief.wording import VAGUE

_SMALL = "one two three four five six seven eight nine ten eleven twelve"
NUMBER_WORDS = {word: value for value, word in enumerate(_SMALL.split(), 1)} | {
    "fifteen": 15,
    "twenty": 20,
    "thirty": 30,
    "forty": 40,
    "fifty": 50,
}
_SCALES = {"dozen": 12, "hundred": 100, "k": 1000, "thousand": 1000, "m": 10**6, "million": 10**6}
_LEAST_MEANT = {words: least for least, words in VAGUE if least}
_DIGITS = (
    r"\d{1,12}(?:[, ]\d{3}){0,3}(?:\.\d+)?|an?(?= (?:dozen|hundred|thousand|million))"
    rf"|(?:{'|'.join(NUMBER_WORDS)})\b"
)
_SCALE = rf"(?:{'|'.join(_SCALES)})\b"
THRESHOLD = re.compile(
    r"(?P<none>\b(?:nobody|no[ -]one|none|zero)\b)"
    rf"|\b(?P<vague>{'|'.join(_LEAST_MEANT)})\b"
    r"|(?:(?P<least>\bat least|\bno (?:fewer|less) than|\breach(?:ed)?|>=)"
    r"|(?P<most>\bat most|\bno more than|\bup to|<=)"
    r"|(?P<above>\b(?:more|greater|higher) than|\bover|\babove|\bexceed\w*|\b(?:sur)?pass\w*"
    r"|\btop(?:ped|s)|>)"
    r"|(?P<below>\b(?:fewer|less|lower) than|\bunder|\bbelow|<)"
    r"|(?P<exactly>\bexactly)|(?P<between>\bbetween))?"
    rf" ?\b(?P<digits>{_DIGITS})(?: ?(?P<scale>{_SCALE}))?"
    rf"(?:(?(between) and | ?(?:to|-) ?)(?P<upper>{_DIGITS})(?: ?(?P<upper_scale>{_SCALE}))?)?"
    r"(?:(?P<plus>\+| or more(?! than))|(?P<minus> or (?:fewer|less)(?! than)))?(?!\w|\.\w)"
)


def is_figure(match: re.Match[str]) -> bool:
    """A bare "one", as in "which one", is not."""
    return match[0].strip() != match["digits"] or match["digits"][0].isdigit()


def count_test(measure: str, match: re.Match[str]) -> Test:
    if match["none"]:
        return Test(measure, high=0)
    if match["vague"]:
        return Test(measure, low=round(_LEAST_MEANT[match["vague"]]))
    value = _value(match["digits"], match["scale"])
    if match["upper"]:
        upper = _value(match["upper"], match["upper_scale"])
        shared = _value(match["digits"], match["scale"] or match["upper_scale"])  # "1 to 2 million"
        low, high = sorted((shared if shared <= upper else value, upper))
        return Test(measure, low=low, high=high)
    if match["above"] or match["least"] or match["plus"]:
        return Test(measure, low=max(1, value + bool(match["above"])))
    if match["below"] or match["most"] or match["minus"]:
        return Test(measure, high=max(0, value - bool(match["below"])))
    leeway = 0 if match["exactly"] else value // 20
    return Test(measure, low=value - leeway, high=value + leeway)


def opposite(test: Test) -> Test | None:
    """None for a range, whose opposite is two."""
    if test.high is None:
        return Test(test.measure, high=test.low - 1)
    return None if test.low else Test(test.measure, low=test.high + 1)


def _value(digits: str, scale: str | None) -> int:
    base = float(re.sub("[, ]", "", digits)) if digits[0].isdigit() else NUMBER_WORDS.get(digits, 1)
    return round(base * _SCALES.get(scale or "", 1))
