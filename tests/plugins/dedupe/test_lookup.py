import re
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

from people import people
from saltus import InputError
from saltus_coref import Index, dedupe, lookup
from saltus_coref.matching.pairs import index as term_index

ADA = {"name": "Ada Lovelace", "city": "London", "phone": "020 7946 0011"}
ALAN = {"name": "Alan Turing", "city": "Wilmslow", "phone": "01625 555 001"}


@pytest.fixture
def found(folder):
    dedupe("customers.csv", id="id", output="found.csv")
    return "found.csv"


def test_new_records_get_the_entities_that_a_run_gives_them(cli, folder, found):
    before = Path(found).read_bytes()
    status, _, said = cli("lookup new-customers.csv --in found.csv -o out.csv --id id")
    assert status == 0 and Path(found).read_bytes() == before and "entity for 5, and none" in said
    dedupe("new-customers.csv", id="id", previous=found, output="added.csv")
    old, added = set(folder.entities(found).values()), folder.entities("added.csv")
    for row, own in zip(folder.rows("out.csv"), folder.rows("new-customers.csv"), strict=True):
        entity, probability = row.pop("entity"), row.pop("probability")
        assert row == own and entity == (added[row["id"]] if added[row["id"]] in old else "")
        assert float(probability) > 0.5 if entity else probability == ""


def test_top_lists_near_misses_the_likeliest_first(folder, found):
    rows = lookup(folder.rows("new-customers.csv"), found, top=2, id="id")
    chances = [each["probability"] for each in rows if each["id"] == "c305"]
    assert len(chances) == 2 and chances[0] > 0.5 > chances[1] >= 0.01
    assert [*dict.fromkeys(e["id"] for e in rows)] == [f"c{n}" for n in range(305, 315)]


@pytest.mark.parametrize("indexed", [False, True])
@pytest.mark.parametrize("combine", [False, True])
def test_held_out_people_are_placed_and_strangers_are_not(monkeypatch, indexed, combine):
    monkeypatch.setattr(term_index, "ALL_PAIRS", 0 if indexed else 10**6)
    table, truth = people([1, 2, 3] * 150)
    table = table.with_column("truth", truth)
    is_new = np.random.default_rng(0).random(len(table)) < 0.2
    old = dedupe(table.take(~is_new), ignore="truth", combine=combine)
    holds = dict(zip(old.column("entity"), old.column("truth"), strict=True))
    placed = lookup(table.take(is_new), old, ignore="truth")
    right = [
        holds.get(entity) == (own if own in holds.values() else None)
        for entity, own in zip(placed.column("entity"), placed.column("truth"), strict=True)
    ]
    assert np.mean(right) > 0.95 and 30 < placed.column("entity").count("") < 90


def test_a_record_gets_one_answer_alone_in_a_batch_or_in_a_frame(folder, found):
    index, rows = Index(found, id="id"), folder.rows("new-customers.csv")
    batch = index.lookup(rows, top=3)
    assert [match for each in rows for match in index.lookup(each, top=3)] == batch
    assert index.lookup(pl.DataFrame(rows), top=3).to_dicts() == batch
    frame = index.lookup(pd.DataFrame(rows).set_index("id"), top=3)
    assert frame["entity"].dtype == "Int64" and list(frame.index) == [e["id"] for e in batch]


def test_other_headers_are_aligned_or_mapped_and_missing_ones_are_blank(folder):
    index = Index(dedupe("people.csv", id="id", ignore="list"), ignore="list")
    other = {"full_name": ADA["name"], "telephone": ADA["phone"], "entity": "mine"}
    (match,) = index.lookup(other)
    assert (match["entity"], match["saltus_entity"]) == ("mine", 0)
    odd = {"x": "Lovelace", "y": "Ada", "city": "London"}
    assert index.lookup(odd, map={("y", "x"): "name"})[0]["entity"] == 0
    with pytest.raises(InputError, match=r"none of the columns .* name, city, phone.* --map"):
        index.lookup({"weight": 7})


def test_rules_hold_for_new_records(folder):
    rows = [e | {"tax": f"T{at // 2}"} for at, e in enumerate(folder.rows("people.csv")[:4])]
    given = {"id": "id", "ignore": "tax,list"}
    old = dedupe(rows, **given, must_agree="tax", save_model="m")
    new = [ADA | {"tax": tax} for tax in ("t0", "", "T1", "T9")] + [ALAN | {"tax": "T1"}]
    for settings, entities in (
        ({}, [0, 0, 0, 0, None]),
        ({"model": "m"}, [0, 0, None, None, None]),
        ({"same_if": "tax"}, [0, 0, 1, 0, 1]),
    ):
        assert [e["entity"] for e in lookup(new, old, **given, **settings)] == entities
    with pytest.raises(InputError, match="row 3: --same-if puts it in the entity 1, and --must"):
        lookup(new, old, **given, same_if="tax", must_agree="city")


def test_identical_rows_of_two_entities_are_both_listed():
    old = [ADA | {"entity": 4}, ADA | {"entity": 9}, ALAN | {"entity": 2}, ALAN | {"entity": None}]
    assert [each["entity"] for each in lookup([ADA, ALAN], old, top=5)] == [4, 9, 2]


def test_either_side_may_be_empty(folder, found):
    dedupe(folder.write("none.csv", "name,city\n"), output="empty.csv")
    assert lookup(ADA, "empty.csv") == [ADA | {"entity": None, "probability": None}]
    assert lookup("none.csv", found).columns == ["name", "city", "entity", "probability"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--in people.csv -o out.csv", "no column 'entity'. Give --in an output"),
        ("--in found.csv -o found.csv", "would replace the input"),
        ("--in found.csv -o out.csv --top 0", "--top is 0"),
        ("--in found.csv -o out.csv --id key", "--id names the column 'key'"),
        ("--in found.csv -o out.csv --map town=city", "--map names the column 'town'"),
    ],
)
def test_bad_input_gets_one_message(cli, found, flags, message):
    status, _, said = cli(f"lookup new-customers.csv {flags}")
    assert status == 2 and re.search(message, said) and not Path("out.csv").exists()
