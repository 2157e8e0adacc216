"""--kind and --map."""

import json
import re
from pathlib import Path

import pytest

from saltus_coref import dedupe


def columns(data, **settings):
    found = dedupe(data, stats="s.json", **settings).column("entity")
    return json.loads(Path("s.json").read_text())["columns"], found


@pytest.fixture
def two(folder):
    """The same people, with headers that say nothing and names in two halves."""
    rows = folder.rows("people.csv")[::2]
    folder.save("a.csv", [{"name": e["name"], "city": e["city"], "tel": e["phone"]} for e in rows])
    halves = [dict(zip("xy", e["name"].split(), strict=True)) for e in rows]
    folder.save("b.csv", [h | {"z": e["city"]} for h, e in zip(halves, rows, strict=True)])
    return ["a.csv", "b.csv"]


def test_a_kind_decides_how_a_column_is_compared_and_is_saved(folder):
    rows = [{"name": "Ada Lovelace", "k": k} for k in ("+44 20 7946 0011", "020 7946 0011")]
    folder.save("in.csv", rows)
    for kind, level in (("code", False), ("Phone", True)):
        own, _ = columns("in.csv", kind={"K": kind}, pairs="p.csv", save_model="m")
        assert own["k"]["kind"] == kind.lower()
        assert any(row["note"] == "identical" for row in folder.rows("p.csv")) == level
    assert columns("in.csv", model="m", kind="k=phone")[0]["k"]["kind"] == "phone"


def test_a_kind_brings_back_a_column_that_was_taken_for_a_row_id(folder):
    assert columns("people.csv")[0]["id"]["kind"] == "row id"
    assert "agree" in columns("people.csv", kind="id=code")[0]["id"]


def test_mapped_columns_are_one_and_the_output_keeps_them_apart(two, folder):
    own, found = columns(two, map={("x", "y"): "name", "z": "city"}, save_model="m", output="o.csv")
    assert found == list("012012") and own["x"]["as"] == "name = x + y"
    assert [e["name"] for e in folder.rows("o.csv")][3:] == [""] * 3
    assert columns(two, model="m")[1] == found


def test_a_column_mapped_to_itself_is_aligned_with_no_other(two, folder):
    folder.save("b.csv", [{"name": e["name"], "town": e["city"]} for e in folder.rows("a.csv")])
    assert columns(two)[0]["town"]["as"] == "city = town"
    assert "as" not in columns(two, map="town=town")[0]["town"]


def test_a_map_gives_a_model_the_column_that_it_lacks(folder):
    found = dedupe("customers.csv", id="id", save_model="m").column("entity")
    folder.write("other.csv", Path("customers.csv").read_text("utf-8").replace("born", "a=b", 1))
    assert dedupe("other.csv", id="id", model="m", map="a=b=born").column("entity") == found


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--kind nam=phone", "column 'nam', .* Did you mean 'name'.* id, name, city, phone, list"),
        (
            "--kind name=telefone",
            "kind 'telefone', .* Choose from: address, amount, birth-date, .* year",
        ),
        ("--kind name", "Write it as COL=KIND"),
        ("--kind list=code --ignore list", r"'list', which is not compared \(--ignore\)"),
        ("--map town=city", "column 'town', .* The columns are: id, name"),
        ("--map city=town", "column 'town', .* The columns are: id, name"),
        ("--map city=name --map name=list", "all to one of them"),
        ("--kind name=product --model m", "did not learn its weights with that kind"),
    ],
)
def test_an_unknown_column_or_kind_lists_the_known_ones(cli, folder, flags, message):
    dedupe("people.csv", save_model="m")
    status, _, said = cli(f"dedupe people.csv -o out.csv {flags}")
    assert status == 2 and re.search(message, said)
