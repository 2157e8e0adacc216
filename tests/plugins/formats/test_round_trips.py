"""Random tables come back from every format that is both written and read."""

import datetime

import numpy as np
import pytest

from saltus_formats import Table, read_table, write_table

PIECES = [
    *"\"',;|\\{}%#&_~^$<>",
    "ER",
    "ER  - ",
    "@misc{",
    "é",
    "李",
    "🙂",
    "007",
    "1e5",
    "NaN",
    "a b",
]
BREAKS = ["\t", "\n", "\r\n", "\nER-", "  ", "_x000D_", "\x01"]
TABLES = ["csv", "tsv", "csv.gz", "xlsx", "parquet", "json", "jsonl", "sqlite", "duckdb"]


def texts(rng, pieces, count):
    """A letter at each end, since spreadsheets' formulas and outer spaces have their own tests."""
    return [f"x{''.join(rng.choice(pieces, rng.integers(6)))}y" for _ in range(count)]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("suffix", TABLES)
def test_a_table_comes_back(tmp_path, suffix, seed):
    rng = np.random.default_rng(seed)
    days = rng.integers(1, 3_652_000, 30).tolist()
    columns = {
        "name": texts(rng, PIECES + BREAKS, 30),
        "note": [each if rng.random() < 0.7 else None for each in texts(rng, PIECES + BREAKS, 30)],
        "count": (rng.integers(-(2**62), 2**62, 30) >> rng.integers(62, size=30)).tolist(),
        "share": rng.normal(size=30).round(9).tolist(),
        "day": list(map(datetime.date.fromordinal, days)),
    }
    table = Table(list(columns), list(zip(*columns.values(), strict=True)))
    write_table(tmp_path / f"t.{suffix}", table)
    again = read_table(tmp_path / f"t.{suffix}")
    assert (again.columns, again.rows) == (table.columns, table.rows)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("order", ["bib ris json", "ris json bib", "json bib ris"])
def test_references_come_back_through_every_format(tmp_path, caplog, order, seed):
    rng = np.random.default_rng(seed)
    people = ["Fox, Al", "van Dam, A. B.", "Lund, Jr., Bo", "Núñez, É.", "{Elm and Ash Society}"]
    columns = {
        "author": [" and ".join(rng.choice(people, rng.integers(1, 4))) for _ in range(20)],
        "year": list(map(str, rng.integers(1700, 2030, 20))),
        "pages": [f"{first}-{first + 12}" for first in rng.integers(1, 999, 20)],
    }
    for name in ("title", "journal", "abstract", "shelf"):
        columns[name] = [" ".join(each.split()) for each in texts(rng, PIECES, 20)]
    table = Table(list(columns), list(zip(*columns.values(), strict=True)))
    table.is_references = True
    for suffix in order.split():
        write_table(tmp_path / f"t.{suffix}", table)
        table = read_table(tmp_path / f"t.{suffix}")
        assert {name: table.column(name) for name in columns} == columns
    assert not caplog.text
