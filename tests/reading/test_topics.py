import random
from collections import Counter

import pytest

from pds_stream.reading.topics import Topics, TopicsState
from pds_stream.records.packing import pack, unpack
from pds_stream.settings.reading import ReadingSettings

SETTINGS = ReadingSettings(vocabulary=1_024)


def report(subject, chance, strangers=0):
    words = [f"{subject}{number}" for number in chance.sample(range(6), 3)]
    words += [f"filler{number}" for number in chance.sample(range(15), 5)]
    return dict.fromkeys(words + [f"rare{chance.random()}" for _ in range(strangers)], 1)


def teach(topics, subjects, reports, chance, strangers=0):
    for _ in range(reports):
        topics.learn(report(chance.choice(subjects), chance, strangers))


def topic_of(topics, subject, chance):
    votes = Counter(topics.shares(report(subject, chance))[0][0] for _ in range(20))
    topic, count = votes.most_common(1)[0]
    assert count >= 16
    return topic


def test_the_first_report_has_a_topic():
    topics = Topics(SETTINGS)
    assert topics.shares({"pump": 1}) == ()

    topics.learn({"pump": 1, "leak": 1})

    assert topics.shares({"pump": 1})


def test_topics_keep_their_numbers_while_words_and_subjects_come_and_go():
    topics, chance = Topics(SETTINGS), random.Random(1)
    old = ["grid", "virus", "port", "road"]
    teach(topics, old, 300, chance)
    before = [topic_of(topics, subject, chance) for subject in old]

    teach(topics, [*old, "fire"], 1_500, chance, strangers=1)

    assert [topic_of(topics, subject, chance) for subject in old] == before
    assert len({*before, topic_of(topics, "fire", chance)}) == 5
    assert len(topics.snapshot().words) <= SETTINGS.vocabulary


def test_neither_reading_nor_a_restart_changes_what_follows():
    steady, disturbed, chance = Topics(SETTINGS), Topics(SETTINGS), random.Random(2)
    for number in range(400):
        words = report(chance.choice(["grid", "virus"]), chance, strangers=4)
        if number % 37 == 0:
            disturbed.shares(words)
            disturbed = Topics(SETTINGS, unpack(pack(disturbed.snapshot()), TopicsState))
        steady.learn(words)
        disturbed.learn(words)
        assert steady.shares(words) == disturbed.shares(words)

    assert pack(steady.snapshot()) == pack(disturbed.snapshot())


@pytest.mark.parametrize("count", [12, 30])
def test_topics_outlast_a_change_of_their_number_and_a_smaller_vocabulary(count):
    topics, chance = Topics(ReadingSettings()), random.Random(3)
    subjects, remaining = ["grid", "virus", "port", "road"], range(min(count, 20))
    teach(topics, subjects, 1_200, chance, strangers=1)
    before = [topics.top_words(topic, 1) for topic in remaining]
    telling = {n: words for n, words in enumerate(before) if not words[0].startswith("rare")}
    assert len(telling) >= 3 and len(topics.snapshot().words) > 1_024

    topics = Topics(ReadingSettings(topics=count, vocabulary=1_024), topics.snapshot())
    assert {topic: topics.top_words(topic, 1) for topic in telling} == telling

    teach(topics, subjects, 100, chance, strangers=1)
    assert topics.snapshot().counts.shape[0] == count
    assert len(topics.snapshot().words) <= 1_024


def test_the_wording_of_one_report_shows_in_its_features(desk):
    assert {"concept=valve", "says=fail"} <= set(desk.read("The coolant valve failed.").features)
    assert "says=not_fail" in desk.read("The coolant valve did not fail.").features
    assert "concept=alarm 17" in desk.read("The panel shows alarm 17.").features
    assert "says=down" in desk.read("The billing server is down.").features
    assert "concept=cholera" in desk.read("See the annex.", title="Cholera").features


def test_graphs_and_topics_are_switched_off_apart(new_desk):
    def kinds(**switches):
        features = new_desk(**switches).read("The coolant valve failed.").features
        return {feature.partition("=")[0] for feature in features}

    assert kinds(graph_features=False) == {"topic"}
    assert kinds(topic_features=False) == {"concept", "says"}
