"""What questions are understood to mean."""

from datetime import UTC, datetime

import pytest

from pds_stream.belief.moments import take_moments
from pds_stream.belief.questions import FORMS, question_shape

PHRASINGS = {
    "dead, ?, place=Tacloban": (
        "How many people died in Tacloban?",
        "how many dead in tacloban",
        "HOW MANY WERE KILLED IN TACLOBAN",
        "What’s Tacloban's death toll?",
        "Number of fatalities in Tacloban, Leyte",
        "Could you tell me how many lost their lives at Tacloban?",
        "Deaths in Tacloban according to the latest reports",
        "How many died in Tacloban in Friday's typhoon?",
        "[dead, ?, Tacloban]",
    ),
    "dead, ?, place=Tacloban, origin=police": (
        "Deaths in Tacloban according to the police",
        "According to police how many died in Tacloban?",
        "How many died according to the police in Tacloban?",
    ),
    "dead, ?": (
        "What is the national death toll from Haiyan?",
        "How many people did Typhoon Yolanda kill?",
        "What is the latest toll from the typhoon?",
        "What is the highest estimate of deaths?",
        "How many bodies were found?",
    ),
    "dead, ?, injured": ("How many dead and injured?",),
    "missing, ?": ("How many are still unaccounted for?",),
    "houses_destroyed, ?": ("How many homes were destroyed?", "Number of flattened houses"),
    "houses_damaged, ?": ("How many houses have been damaged or destroyed?",),
    "families_displaced, ?": ("How many households were evacuated?",),
    "affected, ?": ("How many people are affected?",),
    "worst damage, ?, place=Tacloban, place=Ormoc": (
        "Which region is more damaged, Tacloban or Ormoc?",
        "Is Tacloban or Ormoc worse affected?",
        "Is Tacloban worse than Ormoc?",
        "Compare Tacloban and Ormoc",
        "Who was hit harder: Tacloban or Ormoc?",
        "tacloban vs ormoc",
    ),
    "worst dead, ?, place=Tacloban, place=Ormoc": ("Did more people die in Tacloban or in Ormoc?",),
    "worst damage, ?": (
        "Which areas were worst affected?",
        "Where is the damage greatest?",
        "Is Ormoc the worst hit?",
    ),
    "worst dead, ?, kind=province": ("Rank the provinces by death toll",),
    "least damage, ?, within=Leyte": ("Which place in Leyte is least damaged?",),
    "worst damage, ?, dead>1000": (
        "Which region has more damage among those where more than 1,000 people were killed?",
        "Among places with over 1000 dead, which is worst?",
        "Which is the worst hit of those whose death toll is above 1k?",
        "Which area with more than a thousand deaths has the most damage?",
        "Where is the damage worst, given dead > 1,000?",
    ),
    "worst dead, ?, airport=closed": (
        "Which place has the most deaths where the airport is shut?",
    ),
    "damage=moderate|severe, ?, place=Tacloban": (
        "Is Tacloban still damaged from the typhoon?",
        "Was Tacloban hit?",
        "Is there any damage in Tacloban?",
        "Tacloban still damaged?",
    ),
    "damage=severe, ?, place=Tacloban": ("Was Tacloban badly damaged?",),
    "damage=light, ?, place=Tacloban": ("Has Tacloban recovered?",),
    "damage, ?, place=Tacloban": ("How bad is it in Tacloban?", "[X = Tacloban, ?]"),
    "airport=open, ?, place=Tacloban": (
        "Has the airport at Tacloban reopened?",
        "Can we land at Tacloban?",
        "Is Tacloban airport no longer closed?",
    ),
    "power=off, ?, place=Ormoc": ("Is Ormoc still without power?", "Isn't the power out in Ormoc?"),
    "dead>999, ?, place=Tacloban": ("Did at least 1,000 die in Tacloban?",),
    "dead>0, ?, place=Ormoc": ("Did anyone die in Ormoc?",),
    "dead<1, ?, place=Ormoc": ("Were there no deaths in Ormoc?", "Did nobody die in Ormoc?"),
    "dead>1999, ?, place=Ormoc": ("Did thousands die in Ormoc?",),
    "dead>23, ?": ("Did at least two dozen die?", "Have 24 or more died?"),
    "dead=50..100, ?": ("Did between 50 and 100 people die?", "Are 50-100 dead?"),
    "displaced=1000000..2000000, ?": ("Are 1 to 2 million displaced?",),
    "dead=100..100, ?": ("Have exactly 100 died?",),
    "which dead<1, ?": ("Which places have no deaths?",),
    "which dead<101, ?": (
        "Which places do not have more than 100 dead?",
        "Which places have 100 or fewer dead?",
    ),
    "change, ?, dead": ("Is the death toll rising?", "Has the toll doubled?"),
    "airport, ?, place=Ormoc": ("Is the airport in Ormoc open or closed?",),
    "worst dead, ?": ("Which 2 places have the most deaths?",),
    "worst damage, ?, within=Leyte": ("Is Ormoc the worst hit place in Leyte?",),
    "which road=closed, ?": ("Where are roads blocked?", "Which places are cut off?"),
    "which dead<100, ?, kind=town": ("Which towns have fewer than 100 dead?",),
    "which need=water, ?": ("Where is water needed?", "Who is short of water?"),
    "need, ?": ("What is needed where?",),
    "need, ?, place=Ormoc": (
        "What does Ormoc need?",
        "What are the most urgent needs in Ormoc?",
        "How many tents are needed in Ormoc?",
        "Does Ormoc need food or water?",
        "Does Ormoc not need water?",
    ),
    "need=food, ?, place=Ormoc": ("Does Ormoc need food?",),
    "change, ?": ("What's new?", "Any updates?"),
    "situation, ?, place=Ormoc": ("What do we know about Ormoc?", "Ormoc?"),
}


@pytest.fixture(scope="module")
def informed(new_desk):
    desk = new_desk()
    quake = {"incident": "bohol-earthquake"}
    desk.hear(-500, 200, "Bohol", "NDRRMC", **quake)
    desk.hear(-499, 222, None, "NDRRMC", **quake)
    desk.hear(-499, "severe", "Bohol", "Courier", **quake)
    storm = {"concepts": ("typhoon yolanda", "typhoon")}
    desk.hear(0, 1, "Bohol", "NDRRMC", **storm)
    desk.hear(1, "light", "Bohol", "Courier", **storm)
    desk.hear(2, 1725, "Tacloban", "NDRRMC", **storm)
    desk.hear(3, 37, "Ormoc", "NDRRMC", **storm)
    desk.hear(50, 5209, None, "NDRRMC", **storm)
    return desk


@pytest.mark.parametrize(
    ("text", "meaning"), [(text, meaning) for meaning, texts in PHRASINGS.items() for text in texts]
)
def test_a_phrasing_is_understood_and_so_is_its_vector(informed, text, meaning):
    understood = informed.ask(text).understood
    assert understood == f"[{meaning}, incident=haiyan]"
    assert informed.ask(understood).understood == understood


@pytest.mark.parametrize(
    ("text", "incident", "estimate"),
    [
        ("How many died in the earthquake?", "bohol-earthquake", 222),
        ("How many died in the Bohol quake?", "bohol-earthquake", 222),
        ("How many died in bohol-earthquake?", "bohol-earthquake", 222),
        ("How many did the quake kill in Bohol?", "bohol-earthquake", 200),
        ("How many died in Bohol in the typhoon?", "haiyan", 1),
        ("How many died in Haiyan?", "haiyan", 5209),
        ("How many died?", "haiyan", 5209),
        ("How many had died as of 1 November?", "bohol-earthquake", 222),
        ("How many died in Bohol?", "haiyan", 1),
    ],
)
def test_the_incident_is_the_one_named_or_the_most_apt(informed, text, incident, estimate):
    answer = informed.ask(text)
    assert (answer.incident, answer.estimate) == (incident, estimate)
    assert incident in answer.text


def test_damage_from_one_incident_is_not_damage_from_another(informed):
    assert informed.odds("Is Bohol still damaged from the Earthquake?")["yes"] > 0.8
    assert informed.odds("Is Bohol damaged from the typhoon?")["no"] > 0.5
    answer = informed.ask("Is Bohol still damaged?")
    assert answer.ranking[0].label == "yes" and "haiyan: light damage" in answer.text


def test_the_papers_own_vector_says_what_it_leaves_out(informed):
    answer = informed.ask("[X = Bohol, Earthquake Magnitude = 5.2, ?]")
    assert (answer.incident, answer.ranking[0].label) == ("bohol-earthquake", "severe")
    assert "earthquake magnitude = 5.2" in answer.text


@pytest.mark.parametrize(
    "text",
    [
        "How many died in Zembla?",
        "how many died in zembla",
        "How many died in Hurricane Katrina?",
        "How many died in the wildfire?",
        "How many horses died in Tacloban?",
        "Is Guiuan damaged?",
        "Which is worse, Guiuan or Palo?",
        "Is the port in Tacloban open?",
        "Does Tacloban need fuel?",
        "How many lives were saved?",
        "Is the hospital in Tacloban damaged?",
        "Which is worse, the earthquake or the typhoon?",
        "[dead, ?, incident=other]",
    ],
)
def test_no_evidence_gives_unknown(informed, text):
    answer = informed.ask(text)
    assert answer.text.startswith("Unknown")
    assert (answer.ranking, answer.estimate, answer.sources) == ((), None, ())


@pytest.mark.parametrize(
    "text",
    [
        "Should I send the helicopters?",
        "Will the port in Ormoc open?",
        "What was the first toll?",
        "?",
        "[]",
        "42",
    ],
)
def test_a_question_that_is_not_understood_gets_the_forms(informed, text):
    answer = informed.ask(text)
    assert answer.understood is None and all(form in answer.text for form in FORMS)


@pytest.mark.parametrize(
    "text",
    [
        "Does Ormoc have power and water?",
        "Are there more dead than injured?",
        "Are fewer than 5 or more than 50 dead?",
        "Are over 100 dead and over 100 missing in Tacloban?",
        "Which places have no power or water?",
    ],
)
def test_two_matters_get_no_verdict_on_the_first_alone(informed, text):
    answer = informed.ask(text)
    assert not answer.ranking and "one at a time" in answer.text


def test_every_form_that_is_offered_is_understood(informed, new_desk):
    assert all(desk.ask(form).understood for form in FORMS for desk in (informed, new_desk()))


@pytest.mark.parametrize(
    ("words", "since", "as_of"),
    [
        ("as of 10 November", None, "2013-11-10 23:59"),
        ("on Nov 10th, 2012 at 6pm", None, "2012-11-10 18:00"),
        ("at 10:00", None, "2013-11-13 10:00"),
        ("at 06:30 on 9 Nov", None, "2013-11-09 06:30"),
        ("as of 2013-11-10T08:00+08:00", None, "2013-11-10 00:00"),
        ("before Monday", None, "2013-11-11 00:00"),
        ("two days ago", None, "2013-11-12 09:00"),
        ("since yesterday", "2013-11-13 00:00", None),
        ("in the last 6 hours", "2013-11-14 03:00", None),
        ("since 9 November until 2013-11-11", "2013-11-09 00:00", "2013-11-11 23:59"),
        ("ten days ago", None, "2013-11-04 09:00"),
        ("more than yesterday", "2013-11-13 00:00", None),
        ("yesterday", "2013-11-13 00:00", "2013-11-13 23:59"),
        ("between 9 Nov and 10 Nov", "2013-11-09 00:00", "2013-11-10 23:59"),
        ("in yesterday's earthquake", None, None),
        ("if 10 may have died", None, None),
    ],
)
def test_times_in_words(words, since, as_of):
    moments = take_moments(f"What changed {words}?", datetime(2013, 11, 14, 9, tzinfo=UTC))
    shown = [time and f"{time.astimezone(UTC):%Y-%m-%d %H:%M}" for time in moments[:2]]
    assert shown == [since, as_of]


def test_a_time_that_does_not_exist_is_named(informed):
    assert "31 February" in informed.ask("How many had died by 31 February?").text


def test_a_shape_leaves_out_the_particulars(informed):
    shapes = {
        question_shape(informed.ask(f"Is {place} damaged from the {cause}?").understood)
        for place, cause in (("Bohol", "quake"), ("Ormoc", "typhoon"))
    }
    assert shapes == {"[damage=moderate|severe, ?]"}
