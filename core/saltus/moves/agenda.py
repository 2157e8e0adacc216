"""Agendas as plain data: how an option repeats a step."""

import math
from typing import Any

import attrs

from saltus.errors import InputError, unknown

KINDS = ("best", "follow", "spread", "settle", "repeat")
REACH, MAX_REACH = 32, 4096
# The weights of a policy. The first two order the agenda, and the rest decide when to stop.
FEATURES = ("offered", "newest", "stop", "drawdown", "recovered", "stale", "waiting", "pace")
PLAIN = (0.0, 0.0, -1.0, 0.0, 0.0, 0.0, 0.0, 0.0)  # first come, first served, to the end


def _policy(given: Any) -> tuple[float, ...] | None:
    if given is None:
        return None
    try:
        weights = tuple(float(each) for each in given)
    except (TypeError, ValueError, OverflowError):
        weights = ()
    if len(weights) != len(FEATURES) or not all(map(math.isfinite, weights)):
        raise InputError(f"an agenda's policy must be {len(FEATURES)} finite numbers")
    return weights


def _breadth(given: Any) -> tuple[int, ...]:
    if not isinstance(given, list | tuple) or not all(type(e) is int and e > 0 for e in given):
        raise InputError("an agenda's breadth must be a list of whole numbers from 1 up")
    return tuple(given)


@attrs.frozen(repr=False)
class Agenda:
    """In an option, in place of a mapping: the next step repeats, around all that has changed.

    "follow" takes the step of best gain, even a loss, on each variable once, and keeps the best
    prefix. It gives up after at most `reach` steps without a new best. "spread" takes the step on
    at most `reach` of the nearest variables, whatever it scores. "settle" takes only gains, until
    none is left, and passes over groups of more than `reach` items.

    Its arguments come from the factor neighbours, unless it is `over` a mapping's choices. Then
    "best" takes the best of those, and "follow" backtracks through `breadth[n]` of them at its
    nth step. "settle" may also be over another agenda, which it starts from each variable.

    "repeat" tries the step `reach` times, and keeps each gain. The step draws its own arguments,
    or those that the mapping finds from all that has changed. A `policy` says when "repeat" stops
    early, and the same and the order for "settle" over a mapping.
    """

    kind: str
    reach: int = REACH
    policy: tuple[float, ...] | None = attrs.field(default=None, kw_only=True, converter=_policy)
    over: "str | Agenda | None" = attrs.field(default=None, kw_only=True)
    breadth: tuple[int, ...] = attrs.field(default=(), kw_only=True, converter=_breadth)

    def __attrs_post_init__(self) -> None:
        if self.kind not in KINDS:
            raise unknown("agenda", str(self.kind), KINDS)
        if type(self.reach) is not int or not 1 <= self.reach <= MAX_REACH:
            raise InputError(f"an agenda's reach must be a whole number from 1 to {MAX_REACH}")
        if self.policy and not self._takes_policy:
            raise InputError("only 'repeat' takes a policy, and 'settle' over a mapping")
        if self.breadth and (self.kind != "follow" or not self.over):
            raise InputError("only the agenda 'follow' takes a breadth, and only over a mapping")
        if self.kind == "best" and not self.over:
            raise InputError("the agenda 'best' must be over a mapping")
        inner = self.over if isinstance(self.over, Agenda) else None
        is_nested = self.kind == "settle" and inner and inner.over and inner.kind != "repeat"
        if not (is_nested or isinstance(self.over, str | None)):
            raise InputError("an agenda is over a mapping's name, or 'settle' over such an agenda")

    @property
    def _takes_policy(self) -> bool:
        return self.kind == "repeat" or (self.kind == "settle" and self.over is not None)

    @property
    def mapping(self) -> str | None:
        """The name of the mapping that it is over, however deep."""
        return self.over.mapping if isinstance(self.over, Agenda) else self.over

    def __repr__(self) -> str:
        given = {name: getattr(self, name) for name in ("policy", "over", "breadth")}
        more = "".join(f", {name}={value!r}" for name, value in given.items() if value)
        return f"Agenda({self.kind!r}, {self.reach}{more})"

    def __str__(self) -> str:
        words = [self.kind] if self.kind == "best" else [self.kind, str(self.reach)]
        if self.over:
            words.append(f"<{self.over}>" if isinstance(self.over, Agenda) else f"({self.over})")
        if self.breadth:
            words.append("x".join(map(str, self.breadth)))
        return " ".join(words) + (", learned" if self.policy else "")
