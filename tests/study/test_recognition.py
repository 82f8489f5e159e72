import pytest
from msgspec import structs

from pds_stream.errors import PdsError
from pds_stream.records.events import Action
from pds_stream.study.recognition import Recogniser, recognise
from pds_stream.study.simulation import simulate
from pds_stream.study.statistics import Untestable


@pytest.fixture(scope="module")
def recogniser():
    return Recogniser(simulate(200, seed=1))


def test_one_unseen_battle_tells_the_planner_from_the_novice(recogniser):
    found = recogniser.identify(list(simulate(100, seed=2)))
    assert len(found) == 200
    assert sum(each.ranking[0].commander == each.commander for each in found) >= 0.9 * 200


def test_neither_the_label_nor_earlier_questions_change_a_verdict(recogniser):
    events = list(simulate(3, seed=3))
    relabelled = [structs.replace(event, commander="novice") for event in events]
    first, second = recogniser.identify(events), recogniser.identify(relabelled)
    assert [each.ranking for each in first] == [each.ranking for each in second]


def test_two_commanders_of_one_style_are_told_apart_only_by_chance():
    result = recognise(list(simulate(80, seed=4, planners=0, novices=2)))
    assert result.trials == 48 and 0.3 < result.accuracy < 0.7


def test_people_who_share_an_episode_are_judged_by_their_own_steps():
    events = [
        Action(commander=commander, episode=f"{number}", action=action)
        for number in range(60)
        for commander, action in (("ana", "fly"), ("ben", "sail"))[:: 1 if number % 2 else -1]
    ]
    result = recognise(events)
    assert result.confusion == {"ana": {"ana": 18}, "ben": {"ben": 18}}
    assert (result.accuracy, result.commonest, result.chance) == (1, 0.5, 0.5)


def test_too_little_data_cannot_be_tested():
    alone = list(simulate(3, novices=0))
    for events in ([], alone, list(simulate(3))):
        assert isinstance(recognise(events), Untestable)
    with pytest.raises(PdsError, match="two commanders"):
        Recogniser(alone).identify(alone)
