"""Place names reduced to keys, so that different spellings meet."""

import re
import unicodedata
from functools import lru_cache

_MARKS = re.compile(r"[\u0300-\u036f'’ʻ‘`.]")
_WORDS = re.compile(r"[^\W_]+|&")
_LETTERS = str.maketrans({"ı": "i", "ł": "l", "ø": "o", "đ": "d", "ð": "d", "æ": "ae"})
_SHORT_FORMS = {
    "st": "saint",
    "sta": "santa",
    "sto": "santo",
    "ft": "fort",
    "mt": "mount",
    "&": "and",
}
_TITLE = re.compile(
    r"^(?:(?:Province|City|Commune|Municipality|State|District|Department) of(?! Columbia)"
    r"|(?:Provincia|Province|Departamento|Département|Municipio|Partido|Distrito|Arrondissement"
    r"|Daïra|Città metropolitana|Estado|Región|Cantón)(?: (?:de|del|di|du|des))?"
    r"|Politischer Bezirk|Landkreis|Comuna|Amphoe|Huyện|Kabupaten|Powiat|Gemeente|Obshtina|Okres"
    r"|Nomós) (?=[^a-z\d])"
    r"|(?<=.) (?:Province|Region|Department|District|Municipality|State|Oblast|Governorate|Division"
    r"|Prefecture|Sheng|Shi|İlçesi|Kommun|Kommune|Rayon|Raion|Barrio|Barrio-Pueblo|Gun)$"
)
_NO_NAME = re.compile(
    r"(?:(?:north|south|east|west)(?:ern)?|central|centre|capital|national|federal|upper|lower"
    r"|far|free|mountain|coast(?:al)?|mid|middle|[ -])+",
    re.IGNORECASE,
)


@lru_cache(maxsize=16_384)
def name_key(name: str) -> str:
    """Lower-case words with no accents or punctuation: "St. John's" is "saint johns"."""
    folded = name.casefold()
    if len(folded) > 3 and folded.isascii() and folded.isalpha():
        return folded
    if not folded.isascii():
        folded = unicodedata.normalize("NFKD", folded.translate(_LETTERS))
    return " ".join(_SHORT_FORMS.get(word, word) for word in _WORDS.findall(_MARKS.sub("", folded)))


def plain_name(official: str) -> str:
    """The name as people say it: "Province of Leyte" is "Leyte"; "Western Province" stays."""
    plain = _TITLE.sub("", official.strip()) if " " in official else official
    return official.strip() if says_only_where(plain) else plain


def says_only_where(name: str) -> bool:
    """Whether it is made only of words such as "North" or "Central"."""
    return _NO_NAME.fullmatch(name) is not None


def spellings(official: str) -> list[str]:
    """The plain name first, then the others in "Region VIII (Eastern Visayas)" and the like."""
    if official.isalpha():
        return [official]
    parts = [part.strip() for part in re.split(r"[()\[\]]| / ", official) if part.strip()]
    parts = [part for part in parts if part.lower() not in {"capital", "not a province", "pob."}]
    parts.sort(key=lambda part: re.fullmatch(r"Region [IVX\d]+(?:-[AB])?", part) is not None)
    return list(dict.fromkeys([*map(plain_name, parts), *parts]))
