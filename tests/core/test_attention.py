"""What is put forward for reading, and when advice goes out unasked."""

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

    def act(self, action="survey", episode="relief", **fields):
        return self.send("action", commander="ops", episode=episode, action=action, **fields)[0]

    def judge(self, advice, verdict):
        self.send("feedback", commander="ops", recommendation=advice.id, verdict=verdict)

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


def test_following_accepted_advice_teaches_less_than_choosing_freely():
    def confidence(accepts):
        desk = Desk()
        for number in range(6):
            advice = desk.act("survey", f"e{number}")
            if accepts and number > 1:
                desk.judge(advice, "accepted")
            desk.act("airlift", f"e{number}")
        best = desk.act("survey", "last").transitions[0]
        assert best.action == "airlift"
        return best.probability

    assert confidence(accepts=True) < confidence(accepts=False)
