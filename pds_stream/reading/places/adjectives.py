"""The countries that adjectives stand for: "the Italian quake", "the Libyan city of Derna"."""

from itertools import product

from pds_stream.reading.places.gazetteer import Gazetteer
from pds_stream.reading.places.wording import words

_ENDINGS = ("n", "an", "ian", "ese", "i")
_LOST_ENDINGS = ("", "a", "y", "o", "as", "ia")  # Chin-a, Ital-y, Mexic-o, Hondur-as, Somal-ia
_PAIRS = words(
    """afghan:afghanistan argentine:argentina belgian:belgium british:britain
    czech:czechia danish:denmark dutch:netherlands filipino:philippines french:france german:germany
    greek:greece irish:ireland lebanese:lebanon malagasy:madagascar mozambican:mozambique
    norwegian:norway peruvian:peru philippine:philippines polish:poland portuguese:portugal
    salvadoran:elsalvador spanish:spain swedish:sweden swiss:switzerland thai:thailand
    turkish:turkey"""
)
_IRREGULAR = dict(pair.split(":") for pair in _PAIRS)


def country_of(adjective: str, gazetteer: Gazetteer) -> tuple[str, str] | None:
    """The key and the id of the country, given the adjective's key."""
    stems = [adjective.removesuffix(end) for end in _ENDINGS if adjective.endswith(end)]
    keys = [_IRREGULAR[adjective]] if adjective in _IRREGULAR else []
    keys = keys or [stem + end for stem, end in product(stems, _LOST_ENDINGS)]
    found = ((key, place) for key in keys for place in gazetteer.named(key) if len(place) == 2)
    return next(found, None)
