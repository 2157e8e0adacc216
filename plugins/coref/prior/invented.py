"""Invented tables with known duplicates. Each draws its own columns, sources and kinds of error."""

import random
import re
import string
from collections.abc import Iterator
from typing import NamedTuple

from firms import Firms, Institutions, Mentions, Sites
from goods import Products, Readings
from persons import Addresses, Colleagues, People
from theme import Theme, Values
from vocabulary import Words
from works import Media, Papers

from saltus_formats import Table

THEMES = (
    *(People, People, People, People, People, Addresses, Readings, Firms, Firms, Mentions),
    *(Sites, Sites, Papers, Papers, Papers, Media, Media, Products, Products, Products),
    *(Institutions, Products, Papers, Colleagues),
)
SIZES = (150, 300, 300, 600, 600, 1200, 1200, 2500, 7000)


class Invented(NamedTuple):
    table: Table  # with `cluster`, `family` for related entities, and `source`
    clean: list[str]  # the sources that hold no duplicates


class Habits(NamedTuple):
    """How often one source gets one column wrong, in each way."""

    blank: float
    typo: float
    changed: float
    shortened: float
    dropped: float
    shuffled: float
    padded: float
    spilled: float  # words of the next column come along
    joined: float  # spaces are lost


def _habits(theme: Theme, name: str, care: float, sparse: bool) -> Habits:
    rng, is_first, worded = theme.rng, name == theme.columns[0], name in theme.worded

    def rate(usual: float, chance: float) -> float:
        return min(usual * care * rng.lognormvariate(0, 0.8), 0.6) * (rng.random() < chance)

    lacked = sparse and name not in theme.columns[:2] and rng.random() < 0.4
    exact = name in ("doi", "isbn", "model", "product", "ean", "volume", "pages", "year", "gender")
    return Habits(
        1.0 if lacked else rate(0.1, 0.7) * (0.2 * (len(theme.columns) > 2) if is_first else 1),
        rate(0.08, 0.85) * (0.2 if exact else 1),
        rate(0.004 if is_first or exact else 0.015, 0.5) * (len(theme.columns) > 3),
        *(rate(usual, 0.3 * worded) for usual in (0.06, 0.08, 0.06, 0.1, 0.05, 0.02)),
    )


def _typo(rng: random.Random, text: str) -> str:
    at = rng.randrange(len(text))
    if text[at].isdigit():
        return text[:at] + rng.choice(string.digits) + text[at + 1 :]
    new = rng.choice(string.ascii_lowercase)
    middle = rng.choice(("", new, new, new + text[at], text[at + 1 : at + 2] + text[at]))
    return text[:at] + middle + text[at + 1 + (len(middle) == 2 and middle[0] != new) :]


def _spoiled(rng: random.Random, text: str, beside: str, habits: Habits, filler: Words) -> str:
    words = text.split()
    if not words or rng.random() < habits.blank:
        return ""
    if rng.random() < habits.shortened:
        size = rng.choice((1, 3, 4))
        words = [w[:size] if w.isalpha() and rng.random() < 0.4 else w for w in words]
    if len(words) > 2 and rng.random() < habits.dropped:
        at = rng.choice((rng.randrange(len(words)), len(words) // 2 + 1))
        words[at : at + rng.choice((1, len(words) // 3 + 1))] = []
    if rng.random() < habits.shuffled:
        at = rng.randrange(len(words))
        words = words[at:] + words[:at]
    if rng.random() < habits.padded and not words[0].isdigit():
        words.insert(rng.choice((0, len(words), len(words))), filler(rng.randint(1, 3)))
    if rng.random() < habits.spilled:
        more = beside.split()[: rng.randint(1, 5)]
        words = rng.choice((more + words, words + more))
    lost = 0.7 * (rng.random() < habits.joined)
    text = "".join(word + " " * (rng.random() >= lost) for word in words).strip()
    while text and rng.random() < min(habits.typo, 0.4):
        text = _typo(rng, text)
    return text


def _garbled(text: str) -> str:
    """What a wrong encoding leaves of another script: every text looks like every other."""
    signs = {"q": "aa ", "v": "a2 ", "f": "as", "g": "ay ", "p": "az"}
    return "".join(signs.get(letter, "a ") if letter.isalpha() else letter for letter in text)


def _families(theme: Theme) -> Iterator[list[Values]]:
    related = theme.rng.choice(theme.related)
    while True:
        family = [theme.entity()]
        while theme.maybe(related):
            family.append(theme.relative(family[0]))
        yield family


def _origins(
    rng: random.Random, sources: int, clean: int, again: float, overlap: float
) -> list[int]:
    """Return the source of each of an entity's records. The first `clean` give one at most."""
    present = [at for at in range(sources) if rng.random() < overlap] or [rng.randrange(sources)]
    origins = []
    for source in present if clean else present[:1]:
        origins.append(source)
        while source >= clean and rng.random() < again and len(origins) < 150:
            origins.append(source if clean else rng.randrange(sources))
    return origins


def invent(seed: int) -> Invented:
    rng = random.Random(seed)
    theme, filler = THEMES[seed % len(THEMES)](rng), Words(rng, 40, 2)
    sources, sparse = rng.choice(theme.sources), rng.random() < 0.3
    clean = rng.choice((0, 1, sources, sources)) * (sources > 1)
    again, overlap = rng.choice(theme.again), rng.choice((0.15, 0.4, 0.7, 0.95))
    care = rng.choice((0.2, 0.5, 1, 1, 2)) * (1 + (isinstance(theme, Firms) and sources == 1))
    if rng.random() < 0.12 and len(theme.columns) > 3:  # scraped: many records, all careless
        again, care = rng.choice((0.7, 0.85, 0.9)), rng.choice((3, 5))
    habits = [
        [_habits(theme, name, care, sparse and sources > 1) for name in theme.columns]
        for _ in range(sources)
    ]
    size, giant = rng.choice(SIZES), not clean and again > 0 and rng.random() < 0.1
    rows, seen, families = list[list[str]](), set[tuple[str, ...]](), _families(theme)
    garbled = rng.choice((0, 0, 0, 0.01, 0.04)) * (len(theme.columns) > 2)
    while len(rows) < size:
        family = str(len(rows))
        for entity in next(families):
            # Two entities that no column could tell apart would teach nothing true.
            key = tuple(entity.get(name, entity.get("name", "")) for name in theme.columns)
            if key in seen and not isinstance(theme, People | Products):
                continue
            seen.add(key)
            is_garbled = theme.maybe(garbled)
            origins, cluster = _origins(rng, sources, clean, again, overlap), str(len(rows))
            origins *= min(size // 2, 900) // len(origins) if giant and not rows else 1
            for source in origins:
                record, cells = theme.record(entity, source), list[str]()
                for name, own in zip(theme.columns, habits[source], strict=True):
                    right = (
                        theme.record(theme.entity(), source) if theme.maybe(own.changed) else record
                    )
                    beside = record[theme.columns[(len(cells) + 1) % len(theme.columns)]]
                    cells.append(_spoiled(rng, right[name], beside, own, filler))
                cells = [_garbled(cell) for cell in cells] if is_garbled else cells
                rows.append([cluster, family, str(source), *cells])
    rng.shuffle(rows)
    table = Table(["cluster", "family", "source", *theme.columns], rows)
    return Invented(table, [*map(str, range(clean))])


def with_copies(table: Table, seed: int) -> Table:
    """Plant careless copies among the distinct rows of a real table, and add their `cluster`."""
    theme = Theme(rng := random.Random(seed))
    theme.columns, filler = table.columns, Words(rng, 40, 2)
    habits = [_habits(theme, name, rng.choice((0.5, 2)), False) for name in table.columns]
    share, rows = rng.choice((0.03, 0.1, 0.4)), []
    for cluster, cells in enumerate(zip(*map(table.column, table.columns), strict=True)):
        rows.append([str(cluster), *cells])
        while rng.random() < share:
            # A number with a slip is another number.
            own = (
                e if re.search("[a-z]{3}", c) else e._replace(typo=0)
                for e, c in zip(habits, cells, strict=True)
            )
            spoiled = (_spoiled(rng, c, "", e, filler) for e, c in zip(own, cells, strict=True))
            rows.append([str(cluster), *spoiled])
    rng.shuffle(rows)
    return Table(["cluster", *table.columns], rows)
