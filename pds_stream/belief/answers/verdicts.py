"""What every answer has: a verdict, the reports for and against it, and what is left open."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, tzinfo

import numpy as np

from pds_stream.belief import wording
from pds_stream.belief.bkb.fusion import source_of
from pds_stream.belief.bkb.reasoning import NO_EVIDENCE, Evidence
from pds_stream.belief.measures import SERVICES
from pds_stream.belief.network import BACKGROUND, Heard, Network
from pds_stream.belief.voices import DENIED, WITHDRAWN
from pds_stream.records.findings import Citation, Ranked
from pds_stream.records.places import Place

MAX_SET_ASIDE = 4
SILENCE = "nothing is reported"
SETTLED = 0.85  # An answer this likely leaves nothing worth finding out.
_WORTH_ASKING = 0.1
_OLD_NEWS_DAYS = 3


@dataclass(slots=True)
class Verdict:
    """`gaps` maps each unknown to how far learning it would move the answer, from 0 to 1."""

    text: str
    ranking: Sequence[Ranked] = ()
    estimate: float | None = None
    low: float | None = None
    high: float | None = None
    evidence: Sequence[Citation] = ()
    sources: Sequence[str] = ()
    places: Sequence[str] = ()
    gaps: dict[str, float] = field(default_factory=dict)


def ranked(probabilities: Mapping[str, float]) -> list[Ranked]:
    order = sorted(probabilities.items(), key=lambda item: -round(item[1], 12))
    return [Ranked(label, min(1.0, round(probability, 6))) for label, probability in order]


def unknown(network: Network, place: Place | None, measure: str, zone: tzinfo) -> Verdict:
    """Nothing stands on this subject. Says what is known next to it, but estimates nothing."""
    subject = wording.subject(measure, place)
    struck = set_aside(network, place, measure)
    text = f"Unknown: no report {'still stands on' if struck else 'speaks of'} {subject}."
    for citation in struck[:1]:
        text += f" The report of {citation.says} was {citation.note}."
    holder = network.archive.places.place(place.within[0]) if place and place.within else None
    total = network.hear(holder, measure).lead if holder and holder.kind != "country" else None
    if holder and total and not total.via:
        text += f" For all of {holder.name}: {wording.quoted(total, measure, zone)}."
    gaps = {wording.asking(measure, place, "no report stands" if struck else SILENCE): 1.0}
    return Verdict(text, evidence=struck, gaps=gaps)


def days_old(network: Network, time: datetime) -> int:
    """The age of the newest report behind an answer, or 0 if that is too little to mention."""
    days = (network.now - time).days
    return days if days >= _OLD_NEWS_DAYS else 0


def cite(heard: Heard, supports: bool, share: float) -> Citation:
    voice = heard.voice
    return Citation(
        documents=voice.documents,
        claim=voice.said.position,
        origin=voice.said.origin,
        time=voice.time,
        subject=wording.subject(heard.measure, heard.place),
        says=wording.says(voice, heard.measure),
        words=voice.said.words,
        stance="for" if supports else "against",
        share=round(share, 6),
        note=voice.note,
    )


def set_aside(network: Network, place: Place | None, measure: str) -> list[Citation]:
    """The latest claims that count for nothing, each with the reason."""
    voices = [voice for voice in network.hear(place, measure).voices if not voice.weight]
    voices.sort(key=lambda voice: voice.note in (DENIED, WITHDRAWN))
    latest = reversed(voices[-MAX_SET_ASIDE:])
    return [cite(Heard(voice, measure, place), False, 0.0) for voice in latest]


def weigh_in(
    network: Network, variable: str, answer: str, state: str, given: Evidence = NO_EVIDENCE
) -> tuple[list[Citation], float]:
    """Each source's contribution to the answer, and how far knowing the variable would move it."""
    reasoner = network.reasoner
    names = reasoner.bkb.states
    axes = tuple(dict.fromkeys((source_of(variable), variable, answer)))
    joint = reasoner.joint(axes, given)
    joint /= joint.sum()
    both = joint[:, :, None] * np.eye(joint.shape[1]) if variable == answer else joint
    by_source, by_state = both.sum(axis=1), both.sum(axis=0)
    independent = np.outer(by_state.sum(axis=1), by_state.sum(axis=0))
    sway = float(np.abs(by_state - independent).sum() / 2)
    chosen = by_source[:, names[answer][state]]
    total = float(chosen.sum())
    # A source is for an answer if that is likelier with it than with no report at all.
    likelihoods = chosen / np.maximum(by_source.sum(axis=1), 1e-300)
    neutral = likelihoods[names[source_of(variable)][BACKGROUND]]
    citations = []
    for name, heard in network.sources.get(variable, {}).items():
        position = names[source_of(variable)][name]
        supports = likelihoods[position] >= neutral - 1e-9
        citations.append(cite(heard, bool(supports), float(chosen[position]) / (total or 1)))
    return sorted(citations, key=lambda citation: -citation.share), sway


def gap(
    measure: str, place: Place | None, citations: Sequence[Citation], sway: float
) -> dict[str, float]:
    if sway < _WORTH_ASKING:
        return {}
    if not citations:
        return {wording.asking(measure, place, SILENCE): min(1.0, 2 * sway)}
    weighty = {citation.stance for citation in citations if citation.share > 0.05}
    reason = (
        "there is one report only" if len(citations) == 1 else "the reports leave room for doubt"
    )
    return {
        wording.asking(measure, place, "reports disagree" if len(weighty) > 1 else reason): sway
    }


def grounds(citations: Sequence[Citation], zone: tzinfo) -> str:
    """The weightiest report on each subject, for and against, in a sentence or two."""
    direct = [c for c in citations if c.subject.partition(" ")[0] not in SERVICES]
    sides: dict[str, dict[str, str]] = {"for": {}, "against": {}}
    for c in direct or citations:
        if c.share >= 0.02 and not c.note:
            who = wording.signed(c.origin or "unattributed", c.time, zone)
            said = f"{c.says}{''.join(c.subject.partition(' in ')[1:])} ({who})"
            sides[c.stance].setdefault(c.subject, said)
    return "".join(
        f" {heading}: {'; '.join(list(said.values())[:3])}."
        for heading, said in zip(("Grounds", "Against"), sides.values(), strict=True)
        if said
    )
