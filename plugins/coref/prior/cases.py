"""The tables that the prior learns from, each compared once."""

import hashlib
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from invented import invent, with_copies

from saltus_coref.matching.arrays import Array, renumbered
from saltus_coref.matching.pairs.candidates import CandidatePairs, compare_all, find_candidates
from saltus_coref.matching.records.column import Column
from saltus_coref.matching.records.copies import fingerprints, originals
from saltus_coref.matching.records.describing import describe
from saltus_coref.matching.records.prepared import prepare
from saltus_coref.matching.scoring.labelled import is_match, pair_weights
from saltus_coref.matching.scoring.network import TrainingSet
from saltus_coref.matching.scoring.sample import Sample, chance_of
from saltus_coref.matching.scoring.unlabelled import clean_buckets
from saltus_formats import Table, as_table, read_table

# Each set's weight. Cora's first labels, and authors matched by their papers, mean something else
# by "the same", and are left out.
SETS = {
    **dict.fromkeys(("restaurants", "dblp_acm", "chicago_sites", "musicbrainz20k"), 1.0),
    **dict.fromkeys(("febrl3", "splink_historical_50k", "people", "citeseer"), 1.0),
    **dict.fromkeys(("splink_fake_1000", "cora1295", "abt_buy", "cddb", "walmart_amazon"), 0.7),
    **dict.fromkeys(("patstat", "dblp_scholar", "imdb_dbpedia", "common_names"), 0.7),
    **dict.fromkeys(("cora1295/fields", "citeseer/fields", "affiliations", "mailing_list"), 0.4),
    "amazon_google": 0.15,
    **{
        f"sysreview_{name}": 0.6
        for name in "cytology diabetes digital_work haematology respiratory stroke".split()
    },
}
# The sources that hold no duplicates. None stands for all.
CLEAN: dict[str, list[str] | None] = dict.fromkeys(("abt_buy", "walmart_amazon", "imdb_dbpedia"))
CLEAN |= {"dblp_scholar": ["dblp"], "dblp_acm": None, "musicbrainz20k": None}
NEAREST, FURTHER = 7, 0.5  # candidates kept for each record: the most alike, and others at random
MOST_ROWS, MOST_PAIRS = 25_000, 120_000  # of a table
INVENTED_WEIGHT = 0.12
ORDINARY, ORDINARY_WEIGHT = "ordinary/", 0.04  # tables that were not made for matching


class Shape(NamedTuple):
    """One way to cut a labelled table down."""

    weight: float
    rows: Array
    columns: list[str]
    source: bool = False
    declared: bool = False  # its clean sources are known to be so
    as_text: bool = False  # its columns are joined into one
    unnamed: bool = False  # its headers say nothing


class Case(NamedTuple):
    name: str
    weight: float
    columns: list[Column]
    candidates: CandidatePairs  # only those that were compared
    sample: Sample
    clean: list[int]
    truth: Array
    known: Array  # the records whose labels may be used

    def training(self, features: Array, log_odds: Array, pairs: Array) -> TrainingSet:
        """Weigh each table alike, however many matches it has."""
        weight = pair_weights(self.truth, pairs) * self.known[pairs].mean(axis=1)
        matches = 1.0 * is_match(self.truth, pairs)
        total = weight @ matches + 0.06 * self.known.sum() + 5
        return TrainingSet(features, log_odds, matches, weight * self.weight / total)


def origin_of(name: str) -> str:
    """An everyday table is named for the package that published it."""
    return name.removeprefix(ORDINARY).partition("/")[0].partition("-")[0]


def path_of(shared: Path, name: str) -> Path:
    if name == "people":
        return shared / "tools" / "make_people.py"
    stem = shared / "data" / "er" / (name if "/" in name else f"{name}/records")
    return next(stem.parent.glob(f"{stem.name}.csv*"))


def _read(shared: Path, name: str) -> Table:
    if name != "people":
        return read_table(path_of(shared, name))
    with tempfile.TemporaryDirectory() as folder:
        script, path = path_of(shared, name), Path(folder, "people.csv")
        subprocess.run([sys.executable, script, "25000", path, "--seed", "1"], check=True)
        return read_table(path)


def _shapes(table: Table, truth: Array, known: Array, rng: np.random.Generator) -> Iterator[Shape]:
    names = [name for name in table.columns if name not in ("id", "cluster", "source")]

    def entities(rows: float, among: Array) -> Array:
        chosen = rng.random(truth.max() + 1) < rows / among.sum()
        return np.flatnonzero(chosen[truth] & among)

    def some_columns() -> list[str]:
        return [name for name in names if rng.random() < 0.7] or names

    anyone = np.ones(len(table), bool)
    yield Shape(0.8, entities(MOST_ROWS, anyone), names, True, True)
    yield Shape(0.3, entities(4000, known), names, True)
    yield Shape(0.3, entities(4000, known), names)
    yield Shape(0.1, entities(1500, known), names, as_text=True)
    yield Shape(0.1, entities(1500, known), names, unnamed=True)
    yield Shape(0.1, entities(1500, known), some_columns(), rng.random() < 0.5)
    rows = entities(6000, known)
    lone = rows[np.unique(truth[rows], return_index=True)[1]]
    yield Shape(0.2, np.sort(lone), names)
    yield Shape(0.2, np.union1d(lone, rows[rng.random(len(rows)) < 0.1]), names)
    for size in (6, 15, 40, 100, 300):
        yield Shape(0.04, entities(size, known), some_columns(), as_text=rng.random() < 0.15)


def _case(
    name: str, whole: Table, truth: Array, known: Array, clean: list[str] | None, shape: Shape
) -> Case:
    table, names, rng = whole.take(shape.rows), shape.columns, np.random.default_rng(0)
    source = "source" if shape.source and "source" in table.columns else None
    origins = table.column(source) if source and shape.declared else []
    if shape.as_text:
        cells = zip(*(table.column(each) for each in names), strict=True)
        table, names, source = Table(["text"], [[", ".join(row)] for row in cells]), ["text"], None
    elif shape.unnamed:
        for at, each in enumerate(names):
            table = table.with_column(f"v{at}", table.array(each))
        names = [f"v{at}" for at in range(len(names))]
    columns = [each for each in describe(table, names, source=source) if each.is_compared]
    records = prepare(table, columns, source, 1)
    numbers = np.array([0 if clean is None or each in clean else -1 for each in origins])
    buckets = clean_buckets(records.source, numbers) if source and origins else []
    firsts = np.unique(originals(fingerprints(records), records.source)[0])
    found, rows = find_candidates(records.take(firsts), columns, 1), shape.rows[firsts]
    # Most candidates are hopeless, and comparing them all would take hours.
    nearest = min(NEAREST * len(rows) + 2 * is_match(truth[rows], found.pairs).sum(), MOST_PAIRS)
    kept = rng.random(len(found.pairs)) < FURTHER * len(rows) / (len(found.pairs) + 1)
    kept[_nearest_first(found, rng)[: nearest + 300]] = True
    found = found._replace(pairs=found.pairs[kept], likeness=found.likeness[kept])
    sizes = len(found.pairs), len(rows), found.rarity.log_entity_count
    chance = chance_of(found, columns, rng, 1)
    sample = Sample(compare_all(found, found.pairs, 1), found.likeness, *sizes, chance)
    weight = shape.weight * SETS.get(name, 1)
    return Case(name, weight, columns, found, sample, buckets, renumbered(truth[rows]), known[rows])


def _nearest_first(found: CandidatePairs, rng: np.random.Generator) -> Array:
    """Order the pairs by likeness, and by how near each is to one of its records' best."""
    likeness, best = found.likeness.astype(float), np.ones(found.records.texts.records)
    for side in found.pairs.T:
        np.maximum.at(best, side, likeness)
    beside = likeness / best[found.pairs].min(axis=1)
    return np.argsort(-(likeness / 255 + beside + 0.2 * rng.random(len(beside))))


def real_cases(shared: Path, name: str) -> list[Case]:
    """Only the labels of fold 0 are used: whether a record of that fold matches another."""
    whole = _read(shared, name)
    labels, truth = np.unique(whole.column("cluster", name), return_inverse=True)
    folds = [int(hashlib.sha256(each.encode()).hexdigest(), 16) % 3 for each in labels]
    known = np.array(folds)[truth] == 0
    shapes = _shapes(whole, truth, known, np.random.default_rng(0))
    clean = CLEAN.get(name, [])
    return [_case(name, whole, truth, known, clean, each) for each in shapes if len(each.rows) > 2]


def ordinary_sets(shared: Path) -> list[str]:
    paths = sorted((shared / "data" / "er" / ORDINARY).glob("*.csv.gz"))
    return [ORDINARY + path.name.removesuffix(".csv.gz") for path in paths]


def ordinary_cases(shared: Path, name: str) -> list[Case]:
    """An everyday table as it is, and twice more with other copies planted."""
    whole, cases = _read(shared, name), []
    names = [each for each in whole.columns if each not in ("id", "cluster")]
    lone = whole.take(np.unique(whole.column("cluster"), return_index=True)[1][:600])
    lone, seed = as_table(lone.to_arrow().select(names)), zlib.crc32(name.encode())
    for table in (whole, with_copies(lone, seed), with_copies(lone, seed + 1)):
        truth = np.unique(table.column("cluster"), return_inverse=True)[1]
        shape = Shape(ORDINARY_WEIGHT, np.arange(len(table)), names)
        cases.append(_case(name, table, truth, np.ones(len(table), bool), [], shape))
    return cases


def invented_cases(seed: int) -> list[Case]:
    """An invented table, and a few of its families on their own."""
    (table, clean), rng = invent(seed), np.random.default_rng(seed)
    truth, family = (np.array(table.column(name), int) for name in ("cluster", "family"))
    names, rows = table.columns[3:], np.arange(len(table))
    source = len(set(table.column("source"))) > 1 and rng.random() < 0.8
    as_text = len(names) > 2 and rng.random() < (0.35 if "author" in names else 0.04)
    flags = source, rng.random() < 0.5, as_text, rng.random() < 0.08
    shapes = [Shape(INVENTED_WEIGHT, rows, names, *flags)]
    for _ in range(3):
        chosen = rng.permutation(np.unique(family))[: rng.choice((2, 3, 5, 10, 20))]
        shapes.append(Shape(INVENTED_WEIGHT / 10, rows[np.isin(family, chosen)], names, *flags))
    known = np.ones(len(table), bool)
    return [_case("invented", table, truth, known, clean, s) for s in shapes if len(s.rows) > 2]
