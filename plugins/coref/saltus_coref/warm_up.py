"""Runs what `dedupe`, `lookup` and learned weights need, for `saltus compile`."""

from pathlib import Path

import numpy as np

import saltus
import saltus_coref
from saltus_coref.domain import examples
from saltus_coref.domain.measuring import PRIMITIVES


def _people(rng: np.random.Generator) -> list[dict[str, str]]:
    """Invent a table with columns of many kinds, in which each person has two rows."""
    rows = []
    for at, name in enumerate(each["name"] for each in examples.names()):
        number, day = rng.integers(10, 99), rng.integers(10, 29)
        row = {
            "name": name,
            "born": f"19{number}-0{at % 9 + 1}-{day}",
            "address": f"{number} Mill Road, Flat {day}",
            "phone": f"07700 900{number}{at % 10}",
            "email": f"{name.split()[-1]}{at}@example.org",
            "latitude": f"5{at % 10}.{number}",
            "longitude": f"-1.{day}",
            "price": f"{number}.{day}",
        }
        rows += [row | {"id": f"a{at}"}, row | {"id": f"b{at}", "phone": ""}]
    return rows


def warm_up(folder: Path) -> None:
    rng = np.random.default_rng(0)
    people, cited = _people(rng), examples.citations(60, rng)
    found = saltus_coref.dedupe(
        people, id="id", report=folder / "review.html", pairs=folder / "pairs.csv"
    )
    saltus_coref.lookup(people[:2], found, id="id")
    saltus_coref.dedupe(people, id="id", must_agree="born", same_if="email")
    sources = [each | {"source": each["id"][0]} for each in people]
    saltus_coref.dedupe(sources, id="id", source="source", unique_within="a")
    saltus_coref.dedupe(cited, ignore="cluster")
    model = saltus.train(
        "coref", cited, truth="cluster", learner="samplerank", proposers=PRIMITIVES, samples=300
    )
    saltus.discover(model, cited, truth="cluster", runs=2, rounds=1, max_samples=300)
