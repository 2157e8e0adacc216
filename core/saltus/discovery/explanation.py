"""Puts an option into words, beside what it and each of its steps were measured to add."""

from typing import NamedTuple

import attrs

from saltus.moves.agenda import Agenda
from saltus.moves.binding import Actions
from saltus.moves.option import Option, Step
from saltus.summaries import with_margin


class Effect(NamedTuple):
    """A mean gain in score, and its 95% margin, over the `runs` that broke no constraint.

    Those are compared in pairs, with and without. In `mended` more, only the one with broke none.
    """

    gain: float | None
    margin: float | None
    runs: int
    mended: int

    def __str__(self) -> str:
        words = []
        if self.gain is not None:
            words.append(with_margin(self.gain, self.margin, "+"))
        if self.mended:
            words.append(f"feasible in {self.mended} more of the runs")
        return ", and ".join(words) or "no feasible run to compare"


@attrs.frozen
class Explanation:
    """`steps` has a clause for each step, and what the option loses without it, if measured."""

    option: Option
    steps: tuple[tuple[str, Effect | None], ...]
    effect: Effect | None = None

    @property
    def sentence(self) -> str:
        text = "; then ".join(clause for clause, _ in self.steps)
        return f"{text[0].upper()}{text[1:]}."

    def __str__(self) -> str:
        lines = [str(self.option), f"  {self.sentence}"]
        lines += [f"  It adds to the score: {self.effect}"] * bool(self.effect)
        for number, (_, effect) in enumerate(self.steps, 1):
            lines += [f"    step {number} adds: {effect}"] * bool(effect)
        return "\n".join(lines)


def clauses(option: Option, actions: Actions) -> list[str]:
    """Return one for each step."""
    first, kinds = option.steps[0], [each._kind for each in actions.kinds(option)]
    if len(kinds) == 2 and kinds[0] == kinds[1]:
        kinds = [f"pair of {kinds[0]} variables"]
    found = [f"`{first}`" + f" on a random {' and '.join(kinds)}" * bool(kinds)]
    found = (
        [f"try {found[0]}"] if isinstance(first, str) else ["; then ".join(clauses(first, actions))]
    )
    for link, step in zip(option.mappings, option.steps[1:], strict=True):
        found.append(_clause(link, _named(step, actions), actions))
    found[-1] += ", and undo whatever followed the best state" * option.best_prefix
    return found


def _named(step: Step, actions: Actions) -> str:
    return f"`{step}`" if isinstance(step, str) else f"[{'; then '.join(clauses(step, actions))}]"


def _clause(link: str | Agenda, step: str, actions: Actions) -> str:
    name = link if isinstance(link, str) else link.mapping
    among = "the neighbours of what has changed"
    if name:
        among = actions.mapping(name).phrase or f"what `{name}` finds"
    if isinstance(link, str):
        return f"{step} on {among}"
    if link.kind == "best":
        text = f"take the best {step} among {among}"
    elif link.kind == "spread":
        text = f"{step} up to {link.reach} times, whatever it costs, on {among}"
    elif link.kind == "follow":
        text = f"chain the best {step} among {among}, {_length(link)}, and keep the best part"
    elif link.kind == "repeat":
        text = f"{link.reach} times over, {step}{f' on {among}' * bool(name)}, keeping each gain"
    elif isinstance(link.over, Agenda):
        text = (
            f"from everything that changes, and while it gains, {_clause(link.over, step, actions)}"
        )
    elif name:
        text = f"give each changed item its best {step} among {among}, if that gains"
    else:
        text = f"{step} wherever it gains among {among}, until it gains nowhere"
    return text + ", by a learned rule for what is next and when to give up" * bool(link.policy)


def _length(link: Agenda) -> str:
    if not link.over:
        return f"until up to {link.reach} steps bring nothing"
    tried = " and ".join(map(str, link.breadth))
    return f"up to {link.reach} long" + f", with {tried} tries at the first steps" * bool(tried)
