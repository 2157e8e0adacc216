"""Invented people with known duplicates."""

import numpy as np

from saltus_formats import Table

SYLLABLES = "ba ber ca dan do el fi gor ha ki lo ma mi nor ov pe ra sen ta ul vi wen ya zu".split()


def word(rng, syllables):
    return "".join(SYLLABLES[at] for at in rng.integers(len(SYLLABLES), size=syllables))


def person(rng):
    born = f"{rng.integers(1940, 2005)}-{rng.integers(1, 13):02}-{rng.integers(1, 29):02}"
    return [word(rng, 2), word(rng, 3), born, word(rng, 1), f"0{rng.integers(10**8, 10**9)}"]


def careless(rng, cells):
    def spoil(cell):
        at, chance = rng.integers(len(cell)), rng.random()
        return "" if chance < 0.05 else cell[:at] + cell[at + 1 :] if chance < 0.2 else cell

    return [spoil(cell) for cell in cells]


def people(sizes, seed=0):
    """Return a shuffled table with so many records of each person, and each row's person."""
    rng = np.random.default_rng(seed)
    persons = [person(rng) for _ in sizes]
    truth = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    rows = [careless(rng, persons[at]) for at in truth]
    return Table(["given", "family", "born", "town", "phone"], rows), truth


def pair_f1(found, truth):
    def pairs(*labels):
        sizes = np.unique(np.column_stack(labels), axis=0, return_counts=True)[1]
        return (sizes * (sizes - 1)).sum()

    return 2 * pairs(found, truth) / (pairs(found) + pairs(truth))
