"""The published figures of Santos et al., "A Contextual Decision-Making Framework".

scout.csv joins that chapter's tables 12.3 and 12.5, which come from the US Naval Research
Laboratory's SCOUT test bed. The other figures are from the tables that each test names.
"""

import csv
from math import log
from pathlib import Path

import pytest

from pds_stream.dtm.measures import Measures
from pds_stream.study.shares import Shape, Share
from pds_stream.study.statistics import Summary, anova
from pds_stream.study.traits import Trait, study_traits

TRAITS = ("action", "event", "msgIn", "msgOut", "ROZ", "score")
TABLE_12_6 = {
    "tp": (-0.085, -0.154, -0.170, -0.153, -0.118, -0.062),
    "rs": (0.158, -0.155, -0.056, 0.248, -0.292, 0.072),
    "exrw": (0.134, -0.221, 0.066, 0.188, -0.293, 0.089),
    "tprs": (0.085, 0.154, 0.170, 0.153, 0.118, 0.062),
}
TABLE_12_7 = {
    "tp": ((-0.529, -0.959, -1.061, -0.955, -0.729), (0.600, 0.344, 0.295, 0.345, 0.470)),
    "rs": ((0.986, -0.969, -0.349, 1.579, -1.883), (0.331, 0.339, 0.729, 0.123, 0.067)),
    "exrw": ((0.837, -1.397, 0.406, 1.181, -1.892), (0.408, 0.171, 0.687, 0.245, 0.066)),
    "tprs": ((0.529, 0.959, 1.061, 0.955, 0.729), (0.600, 0.344, 0.295, 0.345, 0.470)),
}


@pytest.fixture(scope="module")
def studies():
    with Path(__file__).with_name("scout.csv").open() as file:
        rows = {(row["commander"], row["episode"]): row for row in csv.DictReader(file)}
    shares = [
        Share(
            *key,
            mix={"fly": 1},
            shape=Shape(2, 1, 1, 0.5),
            measures=Measures(log(float(row["TP"])), float(row["RS"]), float(row["EXRW"])),
            score=None,
        )
        for key, row in rows.items()
    ]
    traits = [Trait(name, {key: float(row[name]) for key, row in rows.items()}) for name in TRAITS]
    return study_traits(traits, shares)


@pytest.mark.parametrize("measure", TABLE_12_6)
def test_table_12_6_follows_from_tables_12_3_and_12_5(studies, measure):
    found = [study.links[measure].test.r for study in studies]
    assert found == pytest.approx(TABLE_12_6[measure], abs=0.003)


@pytest.mark.parametrize("measure", TABLE_12_7)
def test_table_12_7_has_the_same_t_tests(studies, measure):
    tests = [study.links[measure].test for study in studies[:5]]
    ts, ps = TABLE_12_7[measure]
    assert [test.t for test in tests] == pytest.approx(ts, abs=0.02)
    assert [test.p for test in tests] == pytest.approx(ps, abs=0.015)


def test_table_12_8_finds_the_same_columns_normal(studies):
    normal = [study.trait for study in studies if study.normality.p > 0.05]
    assert normal == ["event", "msgOut", "score"]
    measures = [studies[0].measure_normality[name].p for name in ("tp", "rs", "exrw", "tprs")]
    assert measures == pytest.approx([6.64e-14, 0.937, 0.768, 6.64e-14], rel=0.01, abs=0)


@pytest.mark.parametrize(
    ("means", "sds", "between", "within", "f", "p"),
    [
        ((20.56, 19.00, 15.25), (8.422, 6.141, 4.743), 150.781, 1485.438, 1.472, 0.246),
        ((15.75, 13.00, 11.00), (7.197, 4.567, 4.342), 128.500, 1055.000, 1.766, 0.189),
        (
            (0.045035, 0.042585, 0.054629),
            (0.0177797, 0.0219408, 0.0208191),
            0.001,
            0.011,
            0.888,
            0.423,
        ),
        (
            (506.25, 512.5, 462.5),
            (766.3495721, 372.0119046, 726.9063606),
            12812.5,
            13476875,
            0.014,
            0.986,
        ),
    ],
    ids=["states", "actions", "density", "reward sum"],
)
def test_tables_12_11_and_12_13_follow_from_12_10_and_12_12(means, sds, between, within, f, p):
    result = anova(list(map(Summary, (16, 8, 8), means, sds, strict=False)))
    assert (result.df_between, result.df_within) == (2, 29)
    assert (result.between, result.within) == pytest.approx((between, within), rel=1e-3, abs=5e-4)
    assert (result.f, result.p) == pytest.approx((f, p), abs=0.002)
