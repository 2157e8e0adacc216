"""Small changes to an option's tree: its numbers, and a step or a link more, less or other."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import attrs

from saltus.discovery.entries import Entry
from saltus.discovery.grammar import TRIES, Grammar
from saltus.errors import InputError
from saltus.moves.agenda import MAX_REACH, Agenda
from saltus.moves.option import MANNER, Option, manner_of, nested, parts_of, primitives, shape

FACTOR = 2.5  # by which a number changes
WEIGHTS = 4.0  # the same for an option's weight
BREADTHS = ((), (4, 2), (6, 4, 2))
MAX_STEPS = 8
MAX_DEPTH = 64  # of a chain over a mapping


def _rebuilt(like: Option, parts: Sequence[Any], **manner: Any) -> Iterator[Option]:
    """Yield the option of these parts, unless they make none."""
    with contextlib.suppress(InputError):
        yield Option(*parts, **manner_of(like) | manner)


def _retuned(agenda: Agenda) -> Iterator[Agenda]:
    most = MAX_DEPTH if agenda.kind == "follow" and agenda.over else MAX_REACH
    # Settling over a mapping seldom needs a step beyond its seeds, so there 1 stays 1.
    if agenda.kind != "best" and (agenda.kind, agenda.reach) != ("settle", 1):
        for factor in (FACTOR, 1 / FACTOR):
            yield attrs.evolve(agenda, reach=min(max(round(agenda.reach * factor), 1), most))
    if agenda.kind == "follow" and agenda.over:
        yield from (attrs.evolve(agenda, breadth=each) for each in BREADTHS)
    if isinstance(agenda.over, Agenda):
        yield from (attrs.evolve(agenda, over=each) for each in _retuned(agenda.over))


def tunings(option: Option) -> list[Option]:
    """Return the options that differ in one number, at any depth."""
    parts, found = parts_of(option), list[Option]()
    for at, part in enumerate(parts):
        others: list[Any] = list(_retuned(part)) if isinstance(part, Agenda) else []
        for other in tunings(part) if isinstance(part, Option) else others:
            found += _rebuilt(option, [*parts[:at], other, *parts[at + 1 :]])
    return [each for each in dict.fromkeys(found) if each != option]


def reweighted(option: Option) -> list[Option]:
    weights = (option.weight * WEIGHTS, option.weight / WEIGHTS)
    return [each for w in weights for each in _rebuilt(option, parts_of(option), weight=w)]


def without_step(option: Option, at: int) -> Option | None:
    """Drop a later step with its link, or the first with the next link. None is no option."""
    parts = parts_of(option)
    del parts[max(2 * at - 1, 0) : max(2 * at + 1, 2)]
    if len(parts) == 1 and isinstance(parts[0], Option):
        return parts[0]
    return next(_rebuilt(option, parts), None)


def simplified(entry: Entry, among: Iterable[Option]) -> list[Entry]:
    """Return the entries with an option or a step less, or an option that starts as it goes on."""
    found = []
    for option in among:
        others = [without_step(option, at) for at in range(len(option.steps))]
        if isinstance(second := option.steps[1], str) and second != option.steps[0]:
            others += _rebuilt(option, [second, *parts_of(option)[1:]])
        found += [entry.swapping(option, each) for each in dict.fromkeys([None, *others])]
    return [each for each in found if each.options]


def complexity(entry: Entry) -> float:
    """Count the steps, and a little for whatever else a reader would have to be told."""
    count = 0.5 * (entry.heat != 1) + 0.5 * bool(entry.left_out)
    for option in (each for whole in entry.options for each in nested(whole)):
        count += len(option.steps) + 0.5 * len(set(option.steps)) + 0.5 * option.best_prefix
        count += 0.5 * sum(bool(getattr(link, "policy", None)) for link in option.mappings)
    return count


def mutants(option: Option, grammar: Grammar, others: Sequence[Option]) -> list[Option]:
    """Return the options that differ in their tree. The `others` may become its leaves."""
    parts, found = parts_of(option), list[Option]()
    found += _rebuilt(option, parts, best_prefix=not option.best_prefix)
    for first in grammar.proposers:
        found += _rebuilt(option, [first, *parts[1:]])
    for at in range(1, len(parts) + 1, 2):
        for mapping, step in grammar.after(primitives(parts[at - 1])[-1]):
            ways = dict.fromkeys([*grammar.links(mapping), *grammar.kicks(mapping)[:2]])
            for link in ways:
                if at < len(parts) and parts[at + 1] == step:
                    found += _rebuilt(option, [*parts[:at], link, *parts[at + 1 :]])
                # In the middle only a kick adds anything that the steps after it would not.
                if at == len(parts) or link in grammar.kicks(mapping):
                    found += _rebuilt(option, [*parts[:at], link, step, *parts[at:]])
    if not repeats(option):
        for leaf in (each for each in others if not repeats(each)):
            found += _rebuilt(option, [*parts, Agenda("repeat", TRIES), leaf])
    usable = filter(grammar.fits, dict.fromkeys(found))
    return [each for each in usable if each != option and len(each) <= MAX_STEPS]


def repeats(option: Option) -> bool:
    """A repeat inside a repeat could make one sample outlast the whole budget."""
    inner = (link for each in nested(option) for link in each.mappings)
    return any(isinstance(link, Agenda) and link.kind == "repeat" for link in inner)


def merged(base: Any, one: Any, other: Any) -> Any:
    """Return `one`, with the changes from `base` to `other` wherever it has none of its own.

    This is the crossover of two entries, or of two parts of them.
    """
    if one == base or other == base:
        return other if one == base else one
    three = base, one, other
    if all(isinstance(each, Entry) for each in three):
        options = map(merged, *(each.options for each in three))
        return Entry(tuple(dict.fromkeys(options)), *map(merged, base[1:], one[1:], other[1:]))
    if all(isinstance(each, Option) and shape(each) == shape(base) for each in three):
        manner = {name: merged(*(getattr(each, name) for each in three)) for name in MANNER}
        return Option(*map(merged, *map(parts_of, three)), **manner)
    if all(isinstance(each, Agenda) for each in three):
        fields = attrs.fields_dict(Agenda)
        return Agenda(**{name: merged(*(getattr(each, name) for each in three)) for name in fields})
    return one
