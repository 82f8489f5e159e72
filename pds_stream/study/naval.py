"""The naval test bed of the chapter's section 12.4.1.1.

The chapter names the ships and the variables (table 12.1) but gives no rules, so the odds here are
this project's own. docs/study.md lists them.
"""

from random import Random
from typing import Literal, NamedTuple

from pds_stream.records.events import Scalar

BASE = 0
AREAS = (1, 2, 3, 4)
SHIPS = ("battleship_1", "battleship_2", "carrier")
PLANES = "scout_planes"
SUBMARINE, BATTLESHIP = ENEMIES = ("enemy_submarine", "enemy_battleship")
FULL_HEALTH = {**dict.fromkeys(SHIPS, 2), PLANES: 2, SUBMARINE: 2, BATTLESHIP: 4}
GROUPS = {
    "battleship 1": SHIPS[:1],
    "battleship 2": SHIPS[1:2],
    "both battleships": SHIPS[:2],
    "the fleet": SHIPS,
}
TURNS = 20

HIT = 0.6
ENEMY_HIT = 0.65
AMBUSH = 0.9  # Divided by the number of ships that sail in: they screen one another.
SPOT = 0.8
FLAK = 0.3
SLIP = 0.2


class Order(NamedTuple):
    """One action. `group` is a key of GROUPS; `attack` and `repair` have no area."""

    verb: Literal["scout", "send", "attack", "repair"]
    area: int = BASE
    group: str = ""

    def __str__(self) -> str:
        if self.verb == "send":
            return f"send {self.group} to fog {self.area}"
        return f"scout fog {self.area}" if self.verb == "scout" else self.verb


class Battle:
    """One game. A commander may read `context`, `orders` and what they derive from: not `lairs`."""

    def __init__(self, chance: Random) -> None:
        self.health = dict(FULL_HEALTH)
        self.stations = dict.fromkeys(SHIPS, BASE)
        self.lairs = {enemy: chance.choice(AREAS) for enemy in ENEMIES}
        self.sighted: dict[str, int] = {}
        self.explored: set[int] = set()
        self.turn = 0
        self._chance = chance

    def afloat(self, names: tuple[str, ...]) -> list[str]:
        return [name for name in names if self.health[name]]

    def ships_in(self, area: int) -> list[str]:
        return [ship for ship in self.afloat(SHIPS) if self.stations[ship] == area]

    def sighted_in(self, area: int) -> list[str]:
        return [enemy for enemy in self.afloat(ENEMIES) if self.sighted.get(enemy) == area]

    def contacts(self) -> list[int]:
        return [area for area in AREAS if self.ships_in(area) and self.sighted_in(area)]

    def sailing(self, order: Order) -> list[str]:
        """The ships that a `send` would move."""
        ships = self.afloat(GROUPS[order.group])
        return [ship for ship in ships if self.stations[ship] != order.area]

    def damaged(self) -> list[str]:
        return [ship for ship in self.afloat(SHIPS) if self.health[ship] < FULL_HEALTH[ship]]

    @property
    def won(self) -> bool:
        return not self.afloat(ENEMIES)

    @property
    def over(self) -> bool:
        return self.won or not self.afloat(SHIPS) or self.turn >= TURNS

    @property
    def score(self) -> int:
        """100 for a win and 10 a hit on the enemy, less 5 a point of health and 2 a turn."""
        lost = {name: full - self.health[name] for name, full in FULL_HEALTH.items()}
        dealt = sum(lost[enemy] for enemy in ENEMIES)
        return 100 * self.won + 10 * dealt - 5 * (sum(lost.values()) - dealt) - 2 * self.turn

    def context(self) -> dict[str, Scalar]:
        """Every variable of table 12.1, as the commander knows it."""
        context: dict[str, Scalar] = {
            f"fog_{area}": "explored" if area in self.explored else "unexplored" for area in AREAS
        }
        known = self.stations | self.sighted
        for name in (*ENEMIES, *SHIPS):
            where = f"fog {known[name]}" if known.get(name) else "base"
            where = where if name in known else "unknown"
            context[f"{name}_location"] = where if self.health[name] else "sunk"
        return context | {f"{name}_health": health for name, health in self.health.items()}

    def orders(self) -> list[Order]:
        """What can be ordered now."""
        orders = []
        if self.health[PLANES] and self.health["carrier"]:
            orders += [Order("scout", area) for area in AREAS]
        for group, ships in GROUPS.items():
            # The fleet is the carrier and whatever escort is left; other groups sail whole.
            if self.health["carrier"] if ships == SHIPS else self.afloat(ships) == list(ships):
                sends = (Order("send", area, group) for area in AREAS)
                orders += [order for order in sends if self.sailing(order)]
        if self.contacts():
            orders.append(Order("attack"))
        if self.damaged():
            orders.append(Order("repair"))
        return orders

    def play(self, order: Order) -> None:
        self.turn += 1
        if order.verb == "scout":
            self._scout(order.area)
        elif order.verb == "send":
            self._send(order)
        elif order.verb == "attack":
            for area in self.contacts():
                self._fight(area)
        else:
            for ship in self.damaged():
                self.stations[ship] = BASE
                self.health[ship] += 1

    def _scout(self, area: int) -> None:
        if self.health[BATTLESHIP] and self.lairs[BATTLESHIP] == area and self._roll(FLAK):
            self.health[PLANES] -= 1
        if self._roll(SPOT):
            self._explore(area)

    def _send(self, order: Order) -> None:
        for ship in self.sailing(order):
            self.stations[ship] = order.area
        odds = AMBUSH / len(self.ships_in(order.area))
        for _ in self._explore(order.area):
            self._enemy_fires(order.area, odds)
        self._fight(order.area)

    def _explore(self, area: int) -> list[str]:
        """Lift the fog, and return the enemies that it had concealed."""
        self.explored.add(area)
        found = [e for e in self.afloat(ENEMIES) if self.lairs[e] == area and e not in self.sighted]
        self.sighted |= dict.fromkeys(found, area)
        return found

    def _fight(self, area: int) -> None:
        for _ in self.ships_in(area):
            if (enemies := self.sighted_in(area)) and self._roll(HIT):
                self.health[min(enemies, key=self.health.__getitem__)] -= 1
        for _ in self.sighted_in(area):
            self._enemy_fires(area, ENEMY_HIT)
        if SUBMARINE in self.sighted_in(area) and self._roll(SLIP):
            self._slip_away(area)

    def _enemy_fires(self, area: int, odds: float) -> None:
        if (ships := self.ships_in(area)) and self._roll(odds):
            self.health[self._chance.choice(ships)] -= 1

    def _slip_away(self, area: int) -> None:
        """The submarine hides next door, if no ship is there; fog covers where it could be."""
        beside = [other for other in AREAS if (other - area) % 2 and not self.ships_in(other)]
        if beside:
            self.lairs[SUBMARINE] = self._chance.choice(beside)
            del self.sighted[SUBMARINE]
            self.explored -= set(beside)

    def _roll(self, odds: float) -> bool:
        return self._chance.random() < odds
