"""What has changed, and how things stand: beliefs in their own words, with no probabilities."""

from collections.abc import Iterator
from datetime import timedelta, tzinfo
from itertools import islice

from pds_stream.belief import wording
from pds_stream.belief.answers.candidates import searched
from pds_stream.belief.answers.verdicts import Verdict
from pds_stream.belief.archive import WHOLE
from pds_stream.belief.beliefs import aged, change_between, sum_up
from pds_stream.belief.hearings import Court
from pds_stream.belief.measures import DAMAGE, reading_order
from pds_stream.belief.network import Network
from pds_stream.belief.questions import Question
from pds_stream.records.findings import Belief
from pds_stream.records.places import Place

MAX_LINES = 12
MAX_SUBJECTS_COMPARED = 200
_DEFAULT_SPAN = timedelta(days=1)
_PLACES_SHOWN = 5

Subject = tuple[Place | None, str]


def what_changed(network: Network, question: Question, zone: tzinfo) -> Verdict:
    archive, incident = network.archive, network.incident
    since = question.since or network.now - _DEFAULT_SPAN
    moves = []
    for place, measure in islice(_lately_touched(network, question), MAX_SUBJECTS_COMPARED):
        before, after = (
            sum_up(
                Court(archive, incident, time).hear(place, measure), incident, place, measure, zone
            )
            for time in (since, network.as_of)
        )
        either = after or before
        vague = either and either.estimate is None and place and place.kind == "country"
        if _short(before) != _short(after) and not vague:
            change = change_between(before, after, False, False, archive.settings)
            moves.append((change.size if change else 0.0, before, after))
    moves.sort(key=lambda move: -move[0])
    when = wording.moment(since, zone)
    if not moves:
        about = f" about {wording.listed(map(wording.noun, question.also), 'or')}"
        return Verdict(f"No belief{about if question.also else ''} has changed since {when}.")
    lines = [_move(before, after) for _, before, after in moves[:MAX_LINES]]
    rest = f" And {len(moves) - MAX_LINES} smaller changes." if len(moves) > MAX_LINES else ""
    shown = [after for _, _, after in moves[:MAX_LINES] if after]
    return _digest(f"Since {when}: {' '.join(lines)}{rest}", shown)


def situation(network: Network, question: Question, zone: tzinfo) -> Verdict:
    archive, incident = network.archive, network.incident
    asked: list[Place | None] = [*question.places] or [archive.country(incident)]
    subjects: list[Subject] = []
    for place in asked:
        own = archive.dossier(incident, archive.subject_id(incident, place))
        subjects += ((place, m) for m in sorted(own, key=reading_order) if own[m].belief)
    for place in asked:
        for part, _ in archive.parts(incident, place, DAMAGE, _PLACES_SHOWN):
            measures = sorted(archive.dossier(incident, part.id), key=reading_order)
            subjects += ((part, measure) for measure in measures[:2])
    summed = (sum_up(network.hear(p, m), incident, p, m, zone) for p, m in dict.fromkeys(subjects))
    beliefs = list(islice(filter(None, summed), MAX_LINES))
    if not beliefs:
        return Verdict(f"Unknown: no report speaks of {searched(question)}.")
    return _digest(" ".join(aged(belief, network.now).text for belief in beliefs), beliefs)


def _lately_touched(network: Network, question: Question) -> Iterator[Subject]:
    archive, incident = network.archive, network.incident
    ids = {archive.subject_id(incident, place) for place in question.places} or {WHOLE}
    ids.update(member for place in question.places for member in place.members)
    own = (file for id_ in sorted(ids) for file in archive.dossier(incident, id_).values())
    latest = islice(reversed(archive.files.values()), 10 * MAX_SUBJECTS_COMPARED)
    seen = set()
    for file in (*own, *latest):
        place = file.place or archive.country(incident)
        key = (archive.subject_id(incident, place), file.measure)
        inside = WHOLE in ids or ids.intersection((key[0], *(place.within if place else ())))
        asked = not question.also or file.measure in question.also
        if file.incident == incident and inside and asked and key not in seen:
            seen.add(key)
            yield place, file.measure


def _short(belief: Belief | None) -> str | None:
    if belief is None:
        return None
    return belief.level if belief.estimate is None else wording.number(belief.estimate)


def _move(before: Belief | None, after: Belief | None) -> str:
    if after:
        return f"{after.text[:-1]}; was {_short(before)}." if before else after.text
    return f"No longer stands: {before.text}" if before else ""


def _digest(text: str, beliefs: list[Belief]) -> Verdict:
    return Verdict(
        text,
        sources=[source for belief in beliefs for source in belief.sources[:2]],
        places=[belief.place.name for belief in beliefs if belief.place],
    )
