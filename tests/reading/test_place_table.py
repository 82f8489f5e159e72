import pytest

from pds_stream.errors import PdsError
from pds_stream.reading.places.table import read_table

TABLE = """pcode,name,level,parent,aliases,lat,lon
PH08,Region VIII (Eastern Visayas),region,,,,
PH0837,Leyte,province,PH08,,,
PH083739,Palo,municipality,PH0837,,11.16,124.99
PH083748,Tanauan,municipality,PH0837,,11.11,125.02
X1,Camp Wendeline,camp,PH083739,Wendeline|Site Four,11.15,124.98
"""


def saved(tmp_path, text):
    (path := tmp_path / "places.csv").write_text(text, encoding="utf-8")
    return path


def test_the_table_lies_on_top_of_the_world(new_desk, tmp_path):
    desk = new_desk(place_table=str(saved(tmp_path, TABLE)))

    (town,) = desk.read("Water is short in Tanauan.").places
    camp, abroad = desk.read("Tents went to Site Four from Japan.").places

    assert (town.place.code, desk.around(town.place)[0]) == ("PH083748", "Leyte")
    assert (camp.name, camp.place.code) == ("Camp Wendeline", "X1")
    assert desk.around(camp.place) == ["Palo", "Leyte", "Eastern Visayas", "Visayas", "Philippines"]
    assert (abroad.name, abroad.place.code) == ("Japan", None)


def test_a_national_table(new_desk, data):
    desk = new_desk(place_table=str(data / "haiyan/gazetteer/ph_admin.csv"))

    tacloban, tubigon = desk.read("Teams reached Tacloban and Tubigon.").places

    assert (tacloban.place.code, desk.around(tacloban.place)[0]) == ("0831600000", "Leyte")
    assert desk.around(tubigon.place)[0] == "Bohol"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace(",", ";").replace(".", ","),
        "Our places\n\n" + TABLE.replace("pcode,name", "P-Code , Name") + ",,,\n",
    ],
)
def test_a_table_as_a_spreadsheet_saves_it(tmp_path, text):
    assert read_table(saved(tmp_path, text)) == read_table(saved(tmp_path, TABLE))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("place,size\nPalo,3\n", "header row"),
        ("code,name\n", "no places"),
        ("code,name\n1,Palo\n1,Loon\n", "line 3: the code 1 is used twice"),
        ("code,name,parent\n1,Palo,9\n", "Palo has the parent 9"),
        ("code,name,parent\n1,Palo,2\n2,Loon,1\n", "its own parents"),
        ("code,name,lat,lon\n1,Palo,125,11\n", "line 2: latitude '125'"),
    ],
)
def test_a_bad_table_is_explained(tmp_path, text, complaint):
    with pytest.raises(PdsError, match=complaint):
        read_table(saved(tmp_path, text))
