import pytest

from pds_stream.errors import PdsError
from pds_stream.study.trait_files import read_traits


@pytest.fixture
def read(tmp_path):
    def run(text):
        path = tmp_path / "traits.csv"
        path.write_text(text, encoding="utf-8")
        return {trait.name: trait.values for trait in read_traits(path)}

    return run


@pytest.mark.parametrize(
    "text",
    [
        "commander,risk,trained,rank\n007,0.5,yes,major\n12,NA,no,captain\n",
        "\ufeffStaff survey\n\nActor;Risk;Trained;Rank\n007;0,5;TRUE;major\n12;;FALSE;captain\n",
    ],
)
def test_names_stay_text_and_gaps_stay_gaps(read, text):
    assert read(text) == {
        "risk": {("007", None): 0.5},
        "trained": {("007", None): 1.0, ("12", None): 0.0},
        "rank": {},
    }


def test_traits_by_episode_or_by_both(read):
    assert read("Case ID,load\ne1,3\n") == {"load": {(None, "e1"): 3.0}}
    assert read("commander,episode,load\nana,e1,3\n") == {"load": {("ana", "e1"): 3.0}}


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("who,age\nana,30\n", "column named `commander` or `episode`"),
        ("commander,age\nana,30\nben,3O\n", "line 3: age is '3O'"),
        ("commander,age\nana,30\nana,31\n", "line 3: a second, different age for ana"),
        ("commander,age\nana,30\n,31\n", "line 3: the row names no commander"),
        ("commander,episode,age\nana,e1,30\nben,,31\n", "line 3: the row names no episode"),
        ("commander,rank\nana,major\n", "no column holds numbers"),
    ],
)
def test_a_faulty_table_is_explained(read, text, complaint):
    with pytest.raises(PdsError, match=complaint):
        read(text)
