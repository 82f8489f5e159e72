"""The synthetic commanders of the naval test bed. Both may give any order that is open."""

from math import exp
from random import Random

from pds_stream.study import naval
from pds_stream.study.naval import Battle, Order

TEMPERATURE = 0.15  # In points of health: options this close are near enough a toss-up.
PLANNER_LAPSE = 0.1
SIGHTING = 1.5  # What finding an enemy is worth, in points of health.
REPAIR = 0.3

# How readily each kind of order comes to the Novice's mind.
IMPULSES = {
    "battleship 1": 3.0,
    "battleship 2": 3.0,
    "both battleships": 3.0,
    "the fleet": 1.0,
    "scout": 2.0,
    "attack": 80.0,
    "repair": 4.0,
}
CURIOSITY = 6.0


def planner(battle: Battle, chance: Random) -> Order:
    """The rational style: weigh every order by its expected result, with an occasional lapse."""
    if chance.random() < PLANNER_LAPSE:
        return novice(battle, chance)
    orders = battle.orders()
    weights = [exp(merit(battle, order) / TEMPERATURE) for order in orders]
    return chance.choices(orders, weights)[0]


def novice(battle: Battle, chance: Random) -> Order:
    """The spontaneous style: one or two ships at whatever catches the eye, odds unweighed."""
    orders = battle.orders()
    weights = [
        IMPULSES[order.group or order.verb] * (CURIOSITY if _beckons(battle, order) else 1)
        for order in orders
    ]
    return chance.choices(orders, weights)[0]


def _beckons(battle: Battle, order: Order) -> bool:
    unexplored = order.area in naval.AREAS and order.area not in battle.explored
    return unexplored or (order.verb == "send" and bool(battle.sighted_in(order.area)))


def merit(battle: Battle, order: Order) -> float:
    """About how many hits an order deals less those it costs, plus the worth of what it finds."""
    if order.verb == "repair":
        return REPAIR * len(battle.damaged())
    if order.verb == "attack":
        return sum(
            _exchange(len(battle.ships_in(area)), len(battle.sighted_in(area)))
            for area in battle.contacts()
        )
    lurking = _lurking(battle, order.area)
    if order.verb == "scout":
        return naval.SPOT * SIGHTING * lurking
    ships = len(battle.ships_in(order.area)) + len(battle.sailing(order))
    # Ships that sail together can be brought to bear together; an ambush costs more than a hit.
    search = SIGHTING + _exchange(ships, 1) - 4 * naval.AMBUSH / ships
    return lurking * search + _exchange(ships, len(battle.sighted_in(order.area)))


def _exchange(ships: int, enemies: int) -> float:
    return ships * naval.HIT - enemies * naval.ENEMY_HIT if enemies else 0.0


def _lurking(battle: Battle, area: int) -> float:
    """The expected number of concealed enemies here, if any unexplored area is as likely."""
    if area in battle.explored:
        return 0.0
    concealed = [enemy for enemy in battle.afloat(naval.ENEMIES) if enemy not in battle.sighted]
    return len(concealed) / (len(naval.AREAS) - len(battle.explored))
