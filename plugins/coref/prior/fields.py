"""Invented kinds of column, for the tables that the prior learns from."""

import itertools
import random
from collections.abc import Callable
from typing import NamedTuple

Values = dict[str, str]
_SOUNDS = (
    "b c ch d f g h j k l m n p r s st t th v w".split(),
    "a a e e i i o u ou y".split(),
    ["", "", "", "l", "n", "r", "s", "t", "ng", "ck"],
)


class Words:
    """A vocabulary with Zipf's frequencies."""

    def __init__(self, rng: random.Random, size: int, offset: float, syllables: int = 2) -> None:
        self.rng, self.syllables, self.known = rng, syllables, dict[int, str]()
        self.totals = list(itertools.accumulate(1 / (rank + offset) for rank in range(size)))

    def __call__(self, count: int = 1) -> str:
        ranks = self.rng.choices(range(len(self.totals)), cum_weights=self.totals, k=count)
        return " ".join(self.known.get(r) or self.known.setdefault(r, self._new(r)) for r in ranks)

    def _new(self, rank: int) -> str:
        count = self.rng.randint(1 + (rank > 20 or self.syllables > 2), self.syllables + 1)
        return "".join(self.rng.choice(each) for _ in range(count) for each in _SOUNDS)


class Field(NamedTuple):
    """`make` sees the entity's values so far."""

    name: str
    make: Callable[[Values], str]
    shared: float = 0.0  # the chance that relatives have one value: a household, chain or series
    varied: float = 0.0  # the chance that, failing that, they have nearly one value
    changes: float = 0.02  # the usual chance that a record has another value
    needed: bool = False


def _digits(rng: random.Random, count: int) -> str:
    return str(rng.randrange(10 ** (count - 1), 10**count))


def _by(
    rng: random.Random, key: str, make: Callable[[], str], ways: int
) -> Callable[[Values], str]:
    """Make a value that follows from another, in one of so many ways."""
    known: dict[tuple[str, int], str] = {}
    return lambda values: known.setdefault((values[key], rng.randrange(ways)), make())


def _place(rng: random.Random, shared: float) -> list[Field]:
    city, street = Words(rng, rng.choice((3, 30, 1000)), 1), Words(rng, rng.choice((80, 3000)), 8)
    suffix, area = Words(rng, 6, 1, 1), Words(rng, 300, 30)
    prefix = _by(rng, "zip", lambda: _digits(rng, rng.choice((3, 3, 6))), 2)
    return [
        Field("city", lambda _: city(), shared, changes=0.05),
        Field("region", _by(rng, "city", Words(rng, 12, 2, 1), 1), shared),
        Field("zip", _by(rng, "city", lambda: _digits(rng, 5), rng.choice((2, 20))), shared),
        Field("area", _by(rng, "zip", area, 2), shared),
        Field(
            "address",
            lambda _: f"{_digits(rng, rng.randint(1, 4))} {street()} {suffix()}",
            shared,
            0.1,
            0.05,
        ),
        Field("phone", lambda v: f"{prefix(v)} {_digits(rng, 4)}", 0.8 * shared, 0.3, 0.1),
    ]


def people(rng: random.Random) -> list[Field]:
    given, family, host = Words(rng, 2000, 6), Words(rng, 30_000, 15), Words(rng, 40, 1)
    job = Words(rng, 200, 2)

    def born(_: Values) -> str:
        return f"{rng.randint(1935, 2010)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"

    def email(values: Values) -> str:
        first = values["given"][: rng.choice((0, 1, 9))]
        name = first + rng.choice("._ ").strip() + values["family"]
        return f"{name}{rng.choice(('', _digits(rng, 2)))}@{host()}.com"

    return [
        Field("given", lambda _: given(), changes=0.01, needed=True),
        Field("family", lambda _: family(), 0.8, needed=True),
        Field("full", lambda v: f"{v['given']} {v['family']}"),
        Field("born", born, 0.01, changes=0.01, needed=rng.random() < 0.7),
        Field("sex", lambda _: rng.choice(("female", "male")), changes=0.01),
        Field("email", email, 0.03, changes=0.1),
        Field("number", lambda _: _digits(rng, 8), varied=0.1),
        Field("job", lambda _: job(), changes=0.2),
        *_place(rng, 0.95),
    ]


def businesses(rng: random.Random) -> list[Field]:
    brand, trade, person = Words(rng, 20_000, 60), Words(rng, 60, 2), Words(rng, 5000, 20)

    def name(_: Values) -> str:
        return f"{brand(rng.randint(1, 2))} {trade(rng.randint(0, 3))}"

    place = _place(rng, rng.choice((0.0, 0.0, 0.3)))
    return [
        Field("name", name, rng.choice((0.0, 0.3)), 0.5, 0.01, True),
        Field("owner", lambda _: brand(2), 1.0),
        Field("director", lambda _: person(2), 0.9, changes=0.1),
        Field("site", lambda v: f"www.{v['owner'].replace(' ', '')}.org", 1.0),
        Field("trade", lambda _: trade(), 0.8, changes=0.3),
        Field("staff", lambda _: str(int(rng.expovariate(0.05))), changes=0.3),
        *(each._replace(needed=each.name == "address") for each in place),
    ]


def works(rng: random.Random) -> list[Field]:
    """Papers, or songs. Relatives are a series, an album, or a talk and its article."""
    word, family, given = Words(rng, 20_000, 2), Words(rng, 6000, 30), Words(rng, 500, 8)
    venue, topic = Words(rng, rng.choice((5, 300)), 2), Words(rng, 30, 2)
    size, most, initial = rng.choice((3, 8, 13)), rng.choice((1, 4, 8)), rng.choice((1, 9))
    repeated = rng.choice((0.0, 0.1, 0.3))

    def authors(_: Values) -> str:
        return ", ".join(f"{family()} {given()[:initial]}" for _ in range(rng.randint(1, most)))

    def pages(_: Values) -> str:
        first = rng.randint(1, 1500)
        return f"{first}-{first + rng.randint(0, 20)}"

    together = 0.1 if repeated else 0.9
    return [
        Field("author", authors, 0.6, 0.8, 0.005, True),
        Field(
            "title", lambda _: word(rng.randint(size // 2, size + 3)), repeated, 0.25, 0.002, True
        ),
        Field("venue", lambda _: venue(), together, needed=repeated > 0),
        Field("journal", _by(rng, "venue", lambda: topic(rng.randint(2, 5)), 1), together),
        Field(
            "year",
            lambda _: str(2020 - int(rng.expovariate(0.15))),
            max(together, 0.3),
            needed=True,
        ),
        Field("volume", lambda _: str(rng.randint(1, 120)), together),
        Field("issue", lambda _: str(rng.randint(1, 12)), changes=0.1),
        Field("pages", pages, needed=repeated > 0),
        Field(
            "doi",
            lambda v: f"10.1016/{v['venue'][:4]}.{v['year']}.{_digits(rng, 5)}",
            changes=0.002,
        ),
    ]


def products(rng: random.Random) -> list[Field]:
    brand, word = Words(rng, 150, 3), Words(rng, 3000, 4)

    def name(values: Values) -> str:
        return f"{values['brand']} {values['line']} {values['model']}"

    return [
        Field("brand", lambda _: brand(), 1.0, changes=0.005),
        Field("line", lambda _: word(rng.randint(2, 5)), 0.5, 0.9),
        Field(
            "model",
            lambda _: word()[:3] + _digits(rng, rng.randint(2, 4)) + word()[: rng.randint(0, 2)],
            0,
            0.7,
            0.0,
        ),
        Field("name", name, changes=0.0, needed=True),
        Field("about", lambda v: f"{v['line']} {word(rng.randint(3, 20))}", 0.3, 0.6, 0.5),
        Field("price", lambda _: f"{int(rng.lognormvariate(4, 1))}.99", 0.3, changes=0.5),
        Field("kind", _by(rng, "brand", Words(rng, 20, 2), 3), 0.9, changes=0.1),
    ]


THEMES = (people, people, businesses, works, products, businesses, works)
