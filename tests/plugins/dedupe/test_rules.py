"""--must-agree, --same-if and --threshold."""

import io
import itertools
import json
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

import saltus
from people import people
from saltus import InputError
from saltus_coref import dedupe

ADA = {"name": "Ada Lovelace", "city": "London", "phone": "020 7946 0011"}


def entities(rows, **settings):
    return [each["entity"] for each in dedupe(rows, **settings)]


def held(rows, found, column):
    values = defaultdict(set)
    for row, entity in zip(rows, found, strict=True):
        values[entity] |= {row[column]} - {""}
    return values


def test_values_must_agree_even_through_a_blank():
    rows = [ADA | {"tax": tax} for tax in ("A1", "", "B2", "N/A", " a1 ")]
    assert entities(rows, ignore="tax") == [0] * 5
    found = entities(rows, ignore="tax", must_agree="tax")
    assert found[0] == found[4] != found[2] and set(found) == {0, 1}


def test_an_equal_value_joins_through_a_chain_and_a_blank_joins_nothing(folder):
    keys = [("", ""), ("null", ""), ("7", ""), ("", "-"), ("7.0", "X"), ("", "x")]
    rows = [e | {"a": a, "b": b} for e, (a, b) in zip(folder.rows("people.csv"), keys, strict=True)]
    assert entities(rows, id="id", ignore="a,b", same_if=["a", "b"]) == [0, 0, 1, 1, 1, 1]


@pytest.mark.parametrize("seed", range(4))
def test_rules_and_labels_hold_however_perverse(seed):
    table, truth = people([3] * 30, seed)
    rng, other = np.random.default_rng(seed), truth.copy()
    other[rng.choice(90, 30)] = rng.integers(30, size=30)
    rows = [
        row | {"x": f"x{e % 3}" * (rng.random() < 0.6), "key": f"k{e}" * (rng.random() < 0.3)}
        for row, e in zip(table.to_arrow().to_pylist(), other.tolist(), strict=True)
    ]
    pairs = [p for p in itertools.combinations(range(90), 2) if truth[p[0]] == truth[p[1]]]
    labels = [(a + 1, b + 1, bool(other[a] == other[b])) for a, b in pairs[:: 4 + 4 * seed]]
    previous = dedupe(rows, ignore="x,key") if seed % 2 else None
    given = {"must_agree": "x", "same_if": "key", "labels": labels, "previous": previous}
    found = entities(rows, ignore="x,key", **given)
    assert max(map(len, held(rows, found, "x").values())) == 1
    keys = [key for own in held(rows, found, "key").values() for key in own]
    assert len(keys) == len(set(keys)) and len(set(found)) < 60
    assert all((found[a - 1] == found[b - 1]) == same for a, b, same in labels)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (
            "--same-if list --must-agree city",
            r"line 2 and people.csv, line 4: p1 and p3 have 'London' and 'Arlington', so "
            r"--must-agree city keeps them apart, which contradicts p1 = p3 \(--same-if list, 'c",
        ),
        ("--same-if city --labels l.csv", r"l.csv, line 2: p3 and p4 .* \(--same-if city, 'Arl"),
        ("--must-agree city --labels l.csv", r"line 6 and .* line 7: .* p5 = p6 \(line 3\)"),
        ("--same-if city --source list --unique-within crm", "p3 and p4 are both from 'crm'"),
        ("--must-agree cty", "no column 'cty', which --must-agree names. Did you mean 'city'"),
        ("--threshold 90", "--threshold is 90.0. Give a probability"),
        ("--threshold nan", "--threshold is nan"),
    ],
)
def test_a_contradiction_or_a_bad_rule_is_refused(cli, folder, flags, message):
    folder.write("l.csv", "a,b,label\np3,p4,different\np5,p6,same\n")
    status, _, said = cli(f"dedupe people.csv --id id -o out.csv {flags}")
    assert status == 2 and re.search(message, said) and not Path("out.csv").exists()


def test_large_groups_of_one_value_are_whole_and_keep_the_other_constraints():
    table, truth = people([2] * 150)
    rows = table.to_arrow().to_pylist()
    for at, row in enumerate(rows):
        row |= {
            "key": f"k{truth[at] % 2}" * int(truth[at] < 140),
            "x": f"x{truth[at] % 2}" * (at > 250),
        }
    outside = int(np.argmax(truth == 140))
    labels = [(outside + 1, int(np.flatnonzero((truth < 140) & (truth % 2 == 0))[-1]) + 1, True)]
    found = np.array(entities(rows, ignore="key,x", same_if="key", must_agree="x", labels=labels))
    even, odd = (set(found[(truth < 140) & (truth % 2 == side)]) for side in (0, 1))
    assert even == {found[outside]} != odd and len(odd) == 1
    assert not (even | odd) & set(found[truth > 140]) and len(set(found[truth > 140])) == 9


def test_a_rule_covers_the_column_that_another_file_names_otherwise(folder):
    folder.save("a.csv", [ADA | {"tax": "A1"}])
    folder.save("b.csv", [ADA | {"vat": "B2"}])
    given = {"ignore": "tax,vat", "must_agree": "tax", "save_model": "m"}
    assert dedupe(["a.csv", "b.csv"], **given).column("entity") == ["0", "0"]
    assert dedupe(["a.csv", "b.csv"], map="vat=tax", **given).column("entity") == ["0", "1"]
    assert dedupe(["a.csv", "b.csv"], model="m").column("entity") == ["0", "1"]


def test_a_model_keeps_the_rules_and_the_threshold(folder):
    given = {"id": "id", "threshold": 0.97, "must_agree": "street"}
    ruled = dedupe("customers.csv", save_model="m", **given).column("entity")
    assert ruled != dedupe("customers.csv", id="id", threshold=0.97).column("entity")
    assert dedupe("customers.csv", id="id", model="m", save_model="n").column("entity") == ruled
    assert Path("m").read_bytes() == Path("n").read_bytes()
    assert dedupe("customers.csv", id="id", model="m", threshold=0.5).column("entity") != ruled
    with pytest.raises(InputError, match="rule --must-agree, which only"):
        saltus.run(saltus.Model.load("m"), "customers.csv")


def test_the_summary_foretells_other_thresholds(cli, folder):
    unsure = {"ignore": "born,phone"}  # which leaves pairs of all odds
    said = cli("dedupe customers.csv --ignore born,phone -o out.csv --stats s.json")[2]
    own = json.loads(Path("s.json").read_text())
    counts = {0.5: own["duplicates"]}
    for threshold, foretold in own["thresholds"].items():
        assert f"{foretold} at {threshold}" in said
        found = dedupe("customers.csv", threshold=float(threshold), **unsure).column("entity")
        counts[float(threshold)] = len(found) - len(set(found))
        assert abs(counts[float(threshold)] - foretold) <= 1
    assert counts[0.2] > counts[0.5] >= counts[0.8] > counts[0.95]


def test_a_loose_threshold_does_not_raise_confidence(folder):
    usual, loose = (dedupe(folder.rows("customers.csv"), threshold=each) for each in (0.5, 0.1))
    assert usual[3]["entity"] != usual[124]["entity"] and loose[3]["entity"] == loose[124]["entity"]
    assert loose[3]["confidence"] < 0.8


def test_a_new_threshold_applies_to_previous_entities(folder):
    rows = folder.rows("customers.csv")
    strict = entities(rows, id="id", threshold=0.99)
    again = entities(rows, id="id", threshold=0.99, previous=dedupe(rows, id="id"))
    assert abs(len(set(again)) - len(set(strict))) <= 1
    assert len(set(again)) > len(set(entities(rows, id="id"))) + 3


def test_label_asks_nothing_that_the_rules_settle(cli, folder, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n" * 12))
    flags = "customers.csv --id id --must-agree city --labels l.csv"
    assert cli(f"coref label {flags}")[0] == 0 and len(folder.rows("l.csv")) == 12
    assert cli(f"dedupe {flags} -o out.csv")[0] == 0
