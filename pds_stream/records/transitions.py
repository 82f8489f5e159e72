"""Recommended next steps."""

from typing import Literal

from msgspec import Struct

Basis = Literal["own", "team", "none"]


class Transition(Struct, frozen=True, kw_only=True, gc=False):
    """One next step. `similar` names past episodes in which it was taken in a like state.

    `probability` is that this commander takes it next, `value` comes from the learned rewards,
    and `support` counts the past decisions behind it.
    """

    action: str
    target: str | None
    next_state: str
    probability: float
    value: float
    support: int
    why: str
    similar: tuple[str, ...] = ()


class Plan(Struct, frozen=True, kw_only=True, gc=False):
    """Steps, best first; the likely `course` after the best one; and whose history they rest on."""

    transitions: tuple[Transition, ...] = ()
    course: tuple[str, ...] = ()
    basis: Basis = "none"
