"""Ranked actions as a plan: each with its target, its reason and its precedents."""

from pds_stream.advice.reasons import habit_reason, setting, untried_reason
from pds_stream.advice.roster import Standing
from pds_stream.dtm.episodes import Episode
from pds_stream.dtm.evidence import strongest_evidence
from pds_stream.dtm.habit import Forecast
from pds_stream.dtm.junctions import Junction, Junctions
from pds_stream.dtm.levels import ALWAYS
from pds_stream.dtm.state import Cues
from pds_stream.dtm.table import TEAM, TOTAL
from pds_stream.irl.learner import Appraisal
from pds_stream.records.transitions import Plan, Transition

UNTRIED, UNTRIED_REPEAT = 0.5, 0.25  # Ceilings for a step never yet taken after the last one.


def make_plan(
    ranked: list[tuple[str, Appraisal]],
    found: dict[str, float],
    forecast: Forecast,
    junctions: Junctions,
    standing: Standing,
    episode: Episode,
    cues: Cues,
) -> Plan:
    if not ranked:
        return Plan()
    last, sole, best = forecast.last, standing == "sole", ranked[0][0]
    junction = junctions.at.get(last)
    passages = junction.passages if junction else {}
    columns = _columns(junctions, junction, ranked)
    evidence = None
    if columns[0]:
        evidence = strongest_evidence(forecast, columns[0], junctions.crowded)
    if evidence:
        counts, (owner, after) = evidence.counts, evidence.scope
        own, total, where = (
            sole or owner != TEAM,
            round(counts[TOTAL]),
            setting(after, evidence.level),
        )
    transitions = []
    for (action, appraisal), column in zip(ranked, columns, strict=True):
        passage, usage = passages.get(action), junctions.usage.get(action)
        telling = evidence and (passage or evidence.level != ALWAYS)
        if telling and column and (support := round(counts[column])):
            why = habit_reason(own, support, total, where)
        elif junction and passage:
            support = passage.times
            why = habit_reason(sole, support, junction.times, setting(last, None))
        else:
            support = round(usage.times) if usage else 0
            why = untried_reason(sole, last, support, round(junctions.total))
        # Never surer than the decisions cited can warrant, by Laplace's rule of succession.
        probability, warranted = found.get(action, 0.0), (support + 1) / (support + 2)
        if probability > warranted:
            probability = warranted
        if passage is None:
            probability = min(probability, UNTRIED_REPEAT if action == last else UNTRIED)
        if standing == "new":
            why = f"you have no history yet; {why}"
        transitions.append(
            Transition(
                action=action,
                target=junctions.target(passage, action, episode, cues),
                next_state=appraisal.next_state,
                probability=int(probability * 1e6) / 1e6,
                value=appraisal.value,
                support=support,
                why=f"{appraisal.reason}; {why}" if appraisal.reason else why,
                similar=_others(passage.precedents, episode.name) if passage else (),
            )
        )
    return Plan(
        transitions=tuple(transitions),
        course=junctions.course(passages.get(best), best),
        basis="own" if sole or standing == "known" else "team",
    )


def _columns(
    junctions: Junctions, junction: Junction | None, ranked: list[tuple[str, Appraisal]]
) -> list[int | None]:
    if junctions.crowded:
        passages = junction.passages if junction else {}
        return [passages[action].column if action in passages else None for action, _ in ranked]
    usage = junctions.usage
    return [usage[action].home if action in usage else None for action, _ in ranked]


def _others(precedents: dict[str, str], name: str) -> tuple[str, ...]:
    if name in precedents:
        precedents = precedents.copy()
        del precedents[name]
    return tuple(reversed(precedents))
