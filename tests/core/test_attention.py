"""What is put forward for reading, and when advice goes out unasked."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from pds_stream import Engine, Settings
from pds_stream.settings.attention import AttentionSettings

START = datetime(2013, 11, 9, tzinfo=UTC)
TOWNS = ["Ormoc", "Guiuan", "Palo", "Baybay", "Iloilo", "Tacloban"]


class Desk:
    """An engine whose events come a minute apart."""

    def __init__(self, **attention):
        self.engine = Engine(Settings(attention=AttentionSettings(**attention)))
        self.time = START

    def send(self, kind, minutes=1, **fields):
        self.time += timedelta(minutes=minutes)
        messages = self.engine.process({"type": kind, "time": self.time, **fields})
        return [message for message in messages if message.type == "recommendation"]

    def report(self, id_, text, source="Provincial police", **fields):
        return self.send("document", id=id_, text=text, source=source, **fields)

    def act(self, action="survey", episode="relief", commander="ops", **fields):
        [advice] = self.send(
            "action", commander=commander, episode=episode, action=action, **fields
        )
        return advice

    def judge(self, advice, verdict, commander="ops"):
        self.send("feedback", commander=commander, recommendation=advice.id, verdict=verdict)

    def to_read(self, commander="ops", episode="relief"):
        return [document.id for document in self.engine.recommend(commander, episode).documents]


@pytest.fixture
def desk():
    return Desk()


def test_with_no_history_news_is_put_forward_but_not_chatter_or_copies(desk):
    desk.report("chatter", "good morning everyone, what a day", source=None)
    desk.report("news", "At least 40 people were killed in Ormoc when the river broke its banks.")
    copy = "RT @desk: At least 40 people were killed in Ormoc when the river broke its banks."
    assert desk.report("copy", copy, source=None) == []
    assert desk.to_read() == ["news"]


def test_a_cited_or_overtaken_report_is_not_put_forward(desk):
    desk.report("old", "Ormoc counts 12 dead.")
    desk.report("new", "The death toll in Ormoc has risen to 60.")
    assert desk.to_read() == ["new"]
    desk.act(documents=["new"])
    assert desk.to_read() == []
    assert desk.to_read("deputy") == ["new"]


def test_an_echo_of_an_old_toll_is_not_put_forward_once_the_toll_has_moved(desk):
    desk.report("old", "Ormoc counts 12 dead.")
    desk.report("echo", "Twelve people were killed in Ormoc, we hear.", source="Town radio")
    assert "echo" in desk.to_read()
    desk.report("new", "The death toll in Ormoc has risen to 60.", minutes=300)
    assert desk.to_read() == ["new"]


def test_what_a_commander_cites_decides_what_comes_first(desk):
    desk.report("cited", "The database cluster lost a replica during the backup window.")
    desk.act(documents=["cited"])
    desk.report("alike", "Another replica of the database cluster is lagging behind the backup.")
    desk.report("other", "The catering contract for the canteen is due for renewal in spring.")
    assert desk.to_read() == ["alike", "other"]
    assert "asked about and cited" in desk.engine.recommend("ops", "relief").documents[0].why
    # A newcomer has no interests yet, but their likely first step has needs.
    reasons = {each.id: each.why for each in desk.engine.recommend("deputy", "new").documents}
    assert "before “survey”" in reasons["alike"]
    assert "survey" not in reasons["other"]


def test_alerts_keep_to_the_budget_and_what_is_held_back_is_kept():
    desk = Desk(alerts_per_hour=2, suggestions=10)
    sent = [desk.report(town, f"The road to {town} is blocked.") for town in TOWNS]
    assert [len(alerts) for alerts in sent] == [1, 1, 0, 0, 0, 0]
    assert set(desk.to_read()) == set(TOWNS)
    assert desk.report("later", "The road to Dulag is blocked.", minutes=60)


def test_grave_news_ignores_budget_and_snooze():
    desk = Desk(alerts_per_hour=1)
    desk.judge(desk.report("road", "The road to Palo is blocked.")[0], "snoozed")
    assert desk.report("minor", "The road to Ormoc is blocked.", minutes=90) == []
    [alert] = desk.report("grave", "At least 2,000 people were killed in Tacloban.")
    assert (alert.commander, alert.episode) == (None, None)
    assert "2,000" in alert.headline


def test_evidence_against_the_course_gets_through_with_no_budget():
    desk = Desk(alerts_per_hour=0)
    desk.report("open", "The airport in Tacloban is open.")
    desk.act("airlift", target="Tacloban", documents=["open"])
    alerts = desk.report("shut", "Tacloban airport has been closed again.", minutes=600)
    assert ("ops", "relief") in [(alert.commander, alert.episode) for alert in alerts]
    assert desk.to_read()[0] == "shut"


def test_dismissed_kinds_of_news_fall_silent(desk):
    heard = []
    for town in TOWNS:
        alerts = desk.report(town, f"The road to {town} is blocked.", minutes=120)
        heard.append(len(alerts))
        for alert in alerts:
            desk.judge(alert, "dismissed")
    assert (heard[0], heard[-1]) == (1, 0)


def test_a_retraction_withdraws_the_figure_and_the_advice_built_on_it(desk):
    [alert] = desk.report("board", "4,000 people are dead in Tacloban.")
    advice = desk.act(target="Tacloban", documents=["board"])
    notices = desk.send("retraction", document="board")
    assert {id_ for notice in notices for id_ in notice.withdraws} == {alert.id, advice.id}
    assert desk.engine.ask("How many died in Tacloban?").estimate is None
    assert desk.to_read("deputy") == []


def test_a_retraction_that_arrives_first_still_counts(desk):
    desk.send("retraction", document="board")
    assert desk.report("board", "4,000 people are dead in Tacloban.") == []
    assert desk.engine.ask("How many died in Tacloban?").estimate is None


def test_an_update_supersedes_and_an_exercise_never_counts(desk):
    desk.report("first", "300 people are dead in Palo.", source="Mayor")
    desk.report("update", "30 people are dead in Palo.", supersedes=["first"])
    assert desk.report("drill", "9,000 people are dead in Palo.", exercise=True) == []
    answer = desk.engine.ask("How many died in Palo?")
    assert (answer.estimate, answer.sources) == (30, ("update",))


def test_a_report_cited_before_it_arrives_is_linked_then(desk):
    desk.act(documents=["late"])
    desk.report("late", "The bridge to Ormoc has collapsed.")
    assert desk.engine.team().desk.cues("ops", "relief").read
    assert desk.to_read() == []


@pytest.mark.parametrize("advice_is", ["sent", "looked at"])
def test_following_accepted_advice_teaches_less_than_choosing_freely(advice_is):
    def confidence(accepts):
        desk = Desk()
        for number in range(6):
            advice = desk.act("survey", f"e{number}")
            if advice_is == "looked at":
                desk.send("outcome", commander="ops", episode="another")
                advice = desk.engine.recommend("ops", f"e{number}")
            if accepts and number > 1:
                desk.judge(advice, "accepted")
            desk.act("airlift", f"e{number}")
        best = desk.act("survey", "last").transitions[0]
        assert best.action == "airlift"
        return best.probability

    assert confidence(accepts=True) < confidence(accepts=False)


def test_the_team_falls_silent_only_once_every_commander_has_snoozed(desk):
    desk.act(commander="deputy", episode="stores")
    desk.judge(desk.report("first", "The road to Palo is blocked.")[0], "snoozed")
    [alert] = desk.report("second", "The road to Ormoc is blocked.", minutes=70)
    desk.judge(alert, "snoozed", "deputy")
    assert desk.report("third", "The road to Guiuan is blocked.", minutes=70) == []


def test_news_of_one_commanders_place_also_reaches_the_others(desk):
    desk.report("start", "The airport in Ormoc is open.")
    desk.act(target="Palo")
    [alone] = desk.report("toll", "40 people were killed in Palo.", minutes=120)
    assert alone.commander == "ops"
    desk.act(commander="deputy", episode="stores")
    alerts = desk.report("more", "The toll in Palo has risen to 90 dead.", minutes=120)
    assert [alert.commander for alert in alerts] == [None, "ops"]


def test_every_commander_whose_way_in_has_closed_is_warned(desk):
    desk.report("open", "The airport in Tacloban is open.")
    for name in "abcde":
        desk.act("airlift", f"flight {name}", name, target="Tacloban")
    alerts = desk.report("shut", "Tacloban airport has been closed again.", minutes=600)
    assert {alert.commander for alert in alerts} == set("abcde")


def test_an_amendment_that_changes_nothing_is_silent_and_carries_the_advice(desk):
    [alert] = desk.report("first", "300 people are dead in Palo.")
    amended = "300 people are dead in Palo. The next bulletin is at noon."
    assert desk.report("amended", amended, supersedes=["first"]) == []
    [notice] = desk.send("retraction", document="amended")
    assert notice.withdraws == (alert.id,)


def test_taking_a_step_leaves_the_reading_unread_and_a_verdict_on_a_report_ends_it(desk):
    desk.report("news", "At least 40 people were killed in Ormoc.")
    desk.judge(desk.act(), "accepted")
    assert desk.to_read() == ["news"]
    desk.judge(desk.engine.recommend("ops", "relief").documents[0], "dismissed")
    assert desk.to_read() == []


def test_a_vague_figure_is_not_recalled_as_a_number(desk):
    desk.report("vague", "Thousands of people are displaced in Palo.")
    [alert] = desk.report("count", "90,000 people are displaced in Palo.", minutes=600)
    assert alert.headline.startswith("Up from thousands: 90,000 displaced")


@pytest.mark.parametrize("seed", range(3))
def test_restarts_change_no_message(seed):
    small = {"report_window": 6, "advice_window": 8, "episode_window": 2}
    steady, restarted, chance = Desk(**small), Desk(**small), random.Random(seed)
    forms = ["{n} people were killed in {town}.", "The road to {town} is blocked."]
    sent = ["none"]
    for number in range(80):
        who, town = chance.choice("abc"), chance.choice(TOWNS[:3])
        earlier, verdicts = f"d{chance.randint(0, number)}", ["accepted", "dismissed", "snoozed"]
        text = chance.choice(forms).format(n=chance.randint(2, 900), town=town)
        report = {"id": f"d{number}", "text": text, "source": "Police"}
        step = {"commander": who, "episode": who + town, "action": chance.choice("xyz")}
        verdict = {"recommendation": chance.choice(sent[-4:]), "verdict": chance.choice(verdicts)}
        kind, fields = chance.choice(
            [
                *[("document", report)] * 3,
                *[("action", {**step, "target": town, "documents": [earlier]})] * 3,
                *[("feedback", {"commander": who, **verdict})] * 2,
                ("document", {**report, "supersedes": [earlier]}),
                ("retraction", {"document": earlier}),
                ("erasure", {"commander": who}),
            ]
        )
        if number % 3 == 0:
            restarted.engine = Engine.restore(restarted.engine.snapshot())
        messages = steady.send(kind, 25, **fields)
        assert restarted.send(kind, 25, **fields) == messages
        sent += [message.id for message in messages]


def test_one_more_need_is_not_evidence_against_the_course():
    desk = Desk(alerts_per_hour=0)
    desk.report("fuel", "Tacloban urgently needs fuel.")
    desk.act("airlift", target="Tacloban", documents=["fuel"])
    assert desk.report("more", "Medicine is urgently needed in Tacloban.", source="Clinic") == []
