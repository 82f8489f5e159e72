"""The English words that tell a place's name from other names."""

import re
from typing import Literal

Stated = Literal["quarter", "town", "division", "feature"]


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FUNCTION_WORDS = words(
    """a about above across after again against ago all almost along already also although always
    am amid among an and another any anyone anything are around as at away be because been before
    behind being below between beyond both but by can cannot could did do does dont down due during
    each either else even ever every everyone everything few for from further had has have he her
    here hers him his how however i if im in inside into is it its just last least less like many
    may me meanwhile might more most much must my near nearly next no none nor not nothing now of
    off on once one only onto or other others our ours out outside over own per please rt same
    several shall she should since so some someone something still such than thank thanks that the
    their them then there these they this those though through throughout to today tomorrow tonight
    too toward towards under until up upon us very via vs was we were what when where whether which
    while who whom whose why will with within without would yes yesterday yet you your amp
    heres theres men women children people police"""
)
CALENDAR = words(
    """monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thur thurs fri
    sat sun january february march april may june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec christmas easter ramadan"""
)
# Some town somewhere has each of these names, but a report hardly ever means it.
SELDOM_PLACES = frozenset(
    """red cross,white house,god,jesus,christ,allah,lord,trump,obama,google,twitter,facebook,
    youtube,instagram,amazon,apple,reuters,xinhua,international,hurricane,tornado,cyclone,typhoon,storm,earthquake,
    flood,relief,rescue,aid,help,power,hope,love,union,university,college,airport,hospital,church,
    university hospital,the valley,the bottom,the hills,the city,the village,city,town,county,
    island,islands,river,lake,bay,beach,coast,port,harbor,valley,mountain,forest,park,street,
    downtown,state,states,national,federal,republic,president,saint,san,santa,los,las,new,
    american,english,federal way,mission,media,army,navy,english wikipedia,total,date,time,
    los angeles times,new york times,washington post,wall street,red crescent,save the children
    """.replace("\n    ", "").split(",")
)
# Large places whose names, in lower case, are everyday words.
EVERYDAY = words(
    "turkey china chad jersey guinea jordan reunion wales java phoenix buffalo rivers plateau"
)
SAINTS = words("saint san santa santo sao")
LOCATING = words("in near across throughout around outside inside within downtown")
# Places follow these, but so do firms, days and much else.
OFTEN_LOCATING = words("on at off along struck hit hits strikes")
# What may stand between such a word and a name: "in nearby Palo".
SITUATED = words("nearby neighbouring neighboring coastal rural suburban remote")
# "The outskirts of Palo", "the Palo area".
PARTS = words(
    """area areas suburb suburbs outskirts neighbourhood neighborhood community communities hamlet
    settlement parts coast"""
)
MOVING = words("to into from toward towards")
LEADING = MOVING | words(
    """at of for on over through off between hit hits struck strikes
    reached reaches devastated devastates ravaged battered batters lashes slams rocks shakes"""
)
REPORTING = words("reported reports counted counts recorded records confirmed confirms suffered")
STORM_WORDS = words("hurricane typhoon cyclone storm depression supertyphoon bagyong ts")
STORM = re.compile("hurricane|typhoon|cyclone|storm|bagyong", re.IGNORECASE)
HAZARDS = words(
    """earthquake quake flood flooding fire wildfire bushfire landslide mudslide tsunami eruption
    storm typhoon cyclone heatwave"""
)
# Storms whose names were retired, so that reports use them bare: "the toll from Mitch".
HURRICANES = words(
    """agnes allen allison andrew beryl camille charley dean dennis dorian emily eta felix fiona
    florence floyd frances georges gilbert gustav harvey helene hugo ian ida idalia ike ingrid iota
    irene irma isabel ivan jeanne joaquin katrina laura maria matthew melissa michael milton mitch
    nate otis otto patricia rita sandy stan wilma"""
)
STORM_NAMES = HURRICANES | words(
    """bopha haiyan ketsana mangkhut morakot rai yagi ondoy odette pablo sendong yolanda amphan fani
    idai kenneth mocha nargis pam sidr winston yasi"""
)
# The Philippines gives each typhoon a name of its own.
LOCAL_STORM_NAMES = {
    "enteng": "yagi",
    "kiko": "morakot",
    "odette": "rai",
    "ompong": "mangkhut",
    "ondoy": "ketsana",
    "pablo": "bopha",
    "sendong": "washi",
    "yolanda": "haiyan",
}
PERSON_TITLES = words(
    """mr mrs ms dr prof gov governor mayor president pres senator sen rep secretary sec minister
    gen general col lt capt adm chief director spokesman spokeswoman spokesperson pope king queen
    prince princess sir uss hms"""
)
DIRECTIONS = words(
    """north south east west northern southern eastern western central northeast northwest
    southeast southwest northeastern northwestern southeastern southwestern"""
)
TOWN_WORDS = words("city town municipality village township")
QUARTER_WORDS = words("barangay brgy sitio barrio")
DIVISION_WORDS = words(
    "province county district region state prefecture parish department governorate island islands"
)
FEATURE_WORDS = words(
    """river bay gulf lake valley beach creek canyon peninsula strait sea mountains mountain hills
    keys park airport bridge dam highway road street avenue ave rd blvd harbor harbour volcano"""
)
KIND_WORDS: dict[str, Stated] = {
    **dict.fromkeys(QUARTER_WORDS, "quarter"),
    **dict.fromkeys(TOWN_WORDS, "town"),
    **dict.fromkeys(DIVISION_WORDS, "division"),
    **dict.fromkeys(FEATURE_WORDS, "feature"),
}
# These make a name even of everyday words: "Orange County", "Rift Valley".
TELLING_KINDS = words("county parish township province river creek island islands valley peninsula")
RESERVES = (" National Park", " National Forest", " State Park", " Air Base")
FEATURE_OPENINGS = words("mount lake river cape fort port camp")
NAME_LINKS = words("de del della di da do dos la las los le el al bin upon")
# Codes that are also words, or better known as something else, when written in capitals.
UNSAFE_CODES = words(
    """AM PM RT TV IN OR ME OK HI OH ID IT IS TO AT BY BE DO NO SO AS MY ON ACT AND ARE CAN PER MS
    MT ST CO AL DE PA MA AP AI HR MM KM CM GMT EST MAR SUN NT TS TD"""
)


def international(storm: str) -> str:
    """A storm's name in lower case: "Yolanda" is "haiyan"."""
    return LOCAL_STORM_NAMES.get(storm.lower(), storm.lower())
