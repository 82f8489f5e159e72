"""Messages as a person reads them."""

import shutil
import textwrap
from collections.abc import Iterator

import click

from pds_stream.cli.terminal import plain
from pds_stream.records.events import DEFAULT_TEAM, EPOCH
from pds_stream.records.messages import Answer, Message, Recommendation, Rejected

_MARGIN = " " * 4
_WIDEST = 110
_SOURCES_SHOWN = 5


def describe(message: Message, occasion: str | None = None) -> str:
    """A heading and indented lines, styled for `click.echo`. `occasion` is what was just done."""
    match message:
        case Recommendation():
            kind, colour = ("NEWS", "yellow") if message.headline else ("ADVICE", "cyan")
            title, lines = _audience(message, occasion), _advice(message)
        case Answer():
            kind, colour = "ANSWER CHANGED" if message.revised else "ANSWER", "green"
            title, lines = message.question, _answer(message)
        case Rejected():
            kind, colour = "REJECTED", "red"
            title, lines = message.origin, iter([wrap(message.reason)])
    when = "" if message.time == EPOCH else f"{message.time:%Y-%m-%d %H:%M}Z  "
    team = "" if message.team == DEFAULT_TEAM else f"[{message.team}] "
    heading = f"{when}{click.style(kind, fg=colour, bold=True)}  {plain(team + title)}"
    return "\n".join([heading, *lines])


def wrap(text: str, label: str = "") -> str:
    """One indented paragraph, hanging from its label."""
    return textwrap.fill(
        plain(text),
        width=min(_WIDEST, max(60, shutil.get_terminal_size((100, 24)).columns)),
        initial_indent=_MARGIN + label,
        subsequent_indent=_MARGIN + " " * len(label),
        break_on_hyphens=False,
        break_long_words=False,
    )


def _audience(advice: Recommendation, occasion: str | None) -> str:
    who = "the whole team" if advice.commander is None else f"{advice.commander}, {advice.episode}"
    return f"for {who}" + (f", after {occasion}" if occasion else "")


def _advice(advice: Recommendation) -> Iterator[str]:
    if advice.headline:
        yield wrap(advice.headline)
    if advice.withdraws:
        yield wrap(", ".join(advice.withdraws), "Withdrawn advice: ")
    # News is the point of an alert, so it shows the best step alone.
    for rank, step in enumerate(advice.transitions[: 1 if advice.headline else None], 1):
        target = f" → {step.target}" if step.target else ""
        figures = f"{step.probability:.0%} likely, value {step.value:+.2f}, support {step.support}"
        yield wrap(f"{step.action}{target}  ({figures})", f"{rank}. ")
        yield wrap(step.why, "   ")
    if not advice.transitions and not advice.headline:
        yield wrap("No past decisions to go on yet, so no step is advised.")
    if advice.course:
        yield wrap(", ".join(advice.course), "Likely course: ")
    for document in advice.documents:
        yield wrap(f"{document.id}: {document.why}", "Read ")
    if advice.find_out:
        yield wrap(advice.find_out, "Find out: ")


def _answer(answer: Answer) -> Iterator[str]:
    yield wrap(answer.text)
    if answer.ranking:
        label = "Odds: " if answer.estimate is None else "Weight of the reports: "
        yield wrap(", ".join(f"{r.label} ({r.probability:.0%})" for r in answer.ranking), label)
    if answer.sources:
        hidden = len(answer.sources) - _SOURCES_SHOWN
        more = f" and {hidden} more" if hidden > 0 else ""
        yield wrap(", ".join(answer.sources[:_SOURCES_SHOWN]) + more, "Sources: ")
