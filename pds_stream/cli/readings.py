"""A report's reading, for people."""

from pds_stream.cli.terminal import plain
from pds_stream.reading.reader import Reader
from pds_stream.records.claims import Claim
from pds_stream.records.places import PlaceMention
from pds_stream.records.readings import Report

_MOST_RELATIONS = 20
_BOUNDS = {"about": "about ", "at_least": "at least ", "at_most": "up to "}


def describe_report(report: Report, reader: Reader) -> str:
    reading = report.reading
    relations = [f"{source} -{kind}-> {target}" for source, kind, target in reading.relations]
    if (more := len(relations) - _MOST_RELATIONS) > 0:
        relations[_MOST_RELATIONS:] = [f"and {more:,} more; --json has them all"]
    sections = {
        "incident": [report.incident] if report.incident else [],
        "copy of": [reading.copy_of] if reading.copy_of else [],
        "places": list(dict.fromkeys(_place(mention, reader) for mention in reading.places)),
        "claims": [_claim(claim, reading.places) for claim in reading.claims],
        "topics": [
            f"{topic} ({share:.0%}): {', '.join(reader.topics.top_words(topic))}"
            for topic, share in reading.topics
        ],
        "features": [", ".join(reading.features)] if reading.features else [],
        "graph": relations,
    }
    lines = [
        f"  {'' if position else heading:<9} {plain(entry)}"
        for heading, entries in sections.items()
        for position, entry in enumerate(entries)
    ]
    return "\n".join([plain(report.id), *(lines or ["  nothing found"]), ""])


def _place(mention: PlaceMention, reader: Reader) -> str:
    place = mention.place

    def names(ids: tuple[str, ...]) -> str:
        return ", ".join(other.name for other in map(reader.place, ids) if other)

    return "".join(
        [
            place.name,
            f" [{place.code}]" if place.code else "",
            f": {'not in the gazetteer' if place.kind == 'unknown' else place.kind}",
            f" of {names(place.members)}" if place.members else "",
            f", in {names(place.within)}" if place.within else "",
            " (dateline)" if mention.dateline else "",
        ]
    )


def _claim(claim: Claim, mentions: tuple[PlaceMention, ...]) -> str:
    figure = claim.level or ""
    if claim.value is not None:
        figure = f"{_BOUNDS.get(claim.bound, '')}{claim.value:,.12g}"
        figure += f" to {claim.high:,.12g}" if claim.high is not None else ""
        figure += " more" if claim.increment else ""
        figure += f" {claim.unit}" if claim.unit else ""
    where = claim.place or " and ".join(mentions[position].name for position in claim.among)
    notes = [
        claim.status,
        "official" if claim.official else "",
        "from a vague word" if claim.vague else "",
        "only part of the toll" if claim.local else "",
        f"{claim.subgroup} only" if claim.subgroup else "",
        f"in a side event: {claim.side_event}" if claim.side_event else "",
        "a total of two measures" if claim.combined else "",
        f"by {claim.origin}" if claim.origin else "",
        f"as of {claim.as_of:%Y-%m-%d %H:%M}" if claim.as_of else "",
        f"about {claim.incident or 'another disaster'}" if claim.comparison else "",
    ]
    return (
        f"{claim.measure}: {figure}{f' in {where}' if where else ''}"
        f' ({", ".join(filter(None, notes))}) "{claim.words}"'
    )
