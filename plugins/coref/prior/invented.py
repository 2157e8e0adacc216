"""Invented tables with known duplicates. Each draws its own columns, sources and kinds of error."""

import random
import string
from typing import NamedTuple

from fields import THEMES, Field, Values, Words

from saltus_formats import Table


class Habits(NamedTuple):
    """How often one source gets one column wrong, in each way."""

    blank: float
    typo: float
    changed: float
    shortened: float
    dropped: float
    shuffled: float
    padded: float
    dialect: str  # if not empty, the source has its own words for the values


def _habits(rng: random.Random, field: Field, care: float, sparse: bool) -> Habits:
    def rate(usual: float, chance: float = 1.0) -> float:
        return min(usual * care * rng.lognormvariate(0, 0.8), 0.9) * (rng.random() < chance)

    blank = 1.0 if sparse and not field.needed and rng.random() < 0.4 else rate(0.1, 0.7)
    renamed = field.name in ("venue", "journal", "trade", "kind", "sex") and rng.random() < 0.3
    return Habits(
        blank * (0.3 if field.needed else 1),
        rate(0.08, 0.8),
        rate(field.changes),
        rate(0.12, 0.3),
        rate(0.12, 0.4),
        rate(0.2, 0.2),
        rate(0.2, 0.3),
        rng.choice(string.ascii_lowercase) if renamed else "",
    )


def _typo(rng: random.Random, text: str) -> str:
    at = rng.randrange(len(text))
    new = rng.choice(string.digits if text[at].isdigit() else string.ascii_lowercase)
    middle = rng.choice(("", new, new, new + text[at], text[at + 1 : at + 2] + text[at]))
    return text[:at] + middle + text[at + 1 + (len(middle) == 2 and middle[0] != new) :]


def _spoiled(rng: random.Random, text: str, habits: Habits, filler: Words) -> str:
    words = text.split()
    if not words or rng.random() < habits.blank:
        return ""
    if habits.dialect:
        words = [habits.dialect + word[::-1] for word in words]
    if rng.random() < habits.shortened:
        size = rng.choice((1, 3, 4))
        words = [w[:size] if w.isalpha() and rng.random() < 0.5 else w for w in words]
    if len(words) > 1 and rng.random() < habits.dropped:
        at = rng.choice((rng.randrange(len(words)), len(words) // 2 + 1))
        words[at : at + rng.choice((1, len(words) // 3 + 1))] = []
    if rng.random() < habits.shuffled:
        at = rng.randrange(len(words))
        words = words[at:] + words[:at]
    if rng.random() < habits.padded and not words[0].isdigit():
        words.insert(rng.choice((0, len(words), len(words))), filler(rng.randint(1, 3)))
    text = " ".join(words)
    while text and rng.random() < min(habits.typo, 0.5):
        text = _typo(rng, text)
    return text


def _relative(rng: random.Random, fields: list[Field], first: Values) -> Values:
    """Make an entity. If `first` has values, the two are related, but not the same."""
    values: Values = {}
    for field in fields:
        values[field.name] = field.make(values)
        if first and rng.random() < field.shared:
            values[field.name] = first[field.name]
        elif first and rng.random() < field.varied:
            old, new = first[field.name].split(), values[field.name].split()
            if len(old) > 1 and not old[-1].isdigit():
                at = rng.randint(1, len(old))
                old[at : at + len(old) // 3 + 1] = new[: rng.randint(1, len(old) // 3 + 1)]
            else:
                old[-1] = old[-1][:-2] + new[-1][-2:]
            values[field.name] = " ".join(old)
    return values


def invent(seed: int) -> Table:
    """Return a table with the columns `cluster`, maybe `source`, and some fields."""
    rng = random.Random(seed)
    fields, filler = THEMES[seed % len(THEMES)](rng), Words(rng, 40, 2)
    share, care = rng.uniform(0.2, 0.9), rng.choice((0.3, 0.6, 1, 1, 2))
    shown = [each for each in fields if each.needed or rng.random() < share]
    sources, sparse = rng.choice((1, 1, 2, 2, 3, 6)), rng.random() < 0.4
    clean, again = sources > 1 and rng.random() < 0.6, rng.choice((0.03, 0.15, 0.4, 0.6, 0.85))
    habits = [
        [_habits(rng, f, care, sparse and sources > 2) for f in shown] for _ in range(sources)
    ]
    size, related = rng.choice((150, 600, 1500, 1500, 7000)), rng.choice((0.05, 0.3, 0.6))
    swapped, rows, first = rng.choice((0, 0, 0.03)), list[list[str]](), Values()
    while len(rows) < size:
        first = first if rng.random() < related else {}
        values, cluster, count = _relative(rng, fields, first), str(len(rows)), 1
        first = first or values
        while rng.random() < (again**0.3 if clean else again) and count < (
            sources if clean else 60
        ):
            count += 1
        origins = (
            rng.sample(range(sources), count) if clean else rng.choices(range(sources), k=count)
        )
        for source in origins:
            cells = [
                _spoiled(
                    rng, f.make(values) if rng.random() < h.changed else values[f.name], h, filler
                )
                for f, h in zip(shown, habits[source], strict=True)
            ]
            if rng.random() < swapped:
                cells[:2] = cells[1::-1]
            rows.append([cluster, *[str(source)] * (sources > 1), *cells])
    rng.shuffle(rows)
    return Table(["cluster", *["source"] * (sources > 1), *(each.name for each in shown)], rows)
