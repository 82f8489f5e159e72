import spacy

from pds_stream.reading.claims.finder import find_claims
from pds_stream.settings.claims import ClaimSettings


def test_a_count_and_a_condition():
    text = "At least 1,000 were killed in Tacloban, police said. The airport is closed."
    toll, airport = find_claims(spacy.blank("en")(text), [(30, 38)], None, ClaimSettings())
    assert (toll.measure, toll.value, toll.bound, toll.mention) == ("dead", 1000, "at_least", 0)
    assert toll.origin == "police"
    assert (airport.measure, airport.level) == ("airport", "closed")
