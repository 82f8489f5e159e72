"""Measures and cue words from the configuration file."""

import pytest

from pds_stream.errors import PdsError
from pds_stream.reading.extraction import extract
from pds_stream.settings.configuration import load_settings

CONFIGURATION = """
[claims.counts]
cases = ["cases", "infected", "new infections"]
without_power = ["without power"]
dead = ["patay"]

[claims.conditions.hospital]
full = ["hospital is full", "no beds"]
"""


def claims_with(folder, configuration, text):
    (folder / "pds.toml").write_text(configuration)
    claims = extract(text, load_settings(folder / "pds.toml")).claims
    return [(claim.measure, claim.level or claim.value, claim.place) for claim in claims]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (
            "Lusaka has 310 cholera cases and 9 deaths.",
            [("cases", 310, "Lusaka"), ("dead", 9, "Lusaka")],
        ),
        ("The virus has infected 2,000 people.", [("cases", 2000, None)]),
        ("Cases in Lusaka rose to 450.", [("cases", 450, "Lusaka")]),
        ("Some 9,000 customers are still without power.", [("without_power", 9000, None)]),
        ("12 patay sa Tacloban", [("dead", 12, "Tacloban")]),
        ("There are no beds in Lusaka.", [("hospital", "full", "Lusaka")]),
    ],
)
def test_own_words_are_found(tmp_path, text, wanted):
    assert claims_with(tmp_path, CONFIGURATION, text) == wanted


@pytest.mark.parametrize("line", ['cases = [""]', "cases = []", '"Bad Name" = ["cases"]'])
def test_an_unusable_measure_is_refused(tmp_path, line):
    with pytest.raises(PdsError, match=r"claims\.counts"):
        claims_with(tmp_path, f"[claims.counts]\n{line}", "")
