"""Places, and where a text names them."""

from typing import Literal

from msgspec import Struct

PlaceKind = Literal["country", "region", "province", "town", "feature", "group", "unknown"]


class Place(Struct, frozen=True, kw_only=True):
    """`within` holds the ids of all that contains it, nearest first; `members` a group's ids.

    `code` is the place's code in the user's own table, such as a P-code.
    """

    id: str
    name: str
    kind: PlaceKind
    within: tuple[str, ...] = ()
    members: tuple[str, ...] = ()
    latitude: float | None = None
    longitude: float | None = None
    code: str | None = None


class PlaceMention(Struct, frozen=True, kw_only=True):
    """`text` is the report's own wording, at character offsets `start` to `end`.

    A `dateline` says where the report was filed, not where anything happened.
    """

    text: str
    start: int
    end: int
    name: str
    place: Place
    dateline: bool = False
