"""--combine, and --pairs."""

import math
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

from saltus import InputError
from saltus_coref import dedupe

HEADER = ("key", "name", "phone", "visits", "seen", "list")
ROWS = [
    dict(zip(HEADER, each, strict=True))
    for each in (
        ("a", "Ada Lovelace", None, 3, "2021-03-01", "crm"),
        ("b", "Bo Chen", "N/A", None, "", "crm"),
        ("a", "A. Lovelace", "020 1", 5, "2023-01-09", "shop"),
        ("a", "ADA LOVELACE", "", 5, "2022-12-31", "web"),
        ("a", "Ada King Lovelace", "none", None, "", "web"),
        ("a", "Ada Lovelace", None, 4, "2020-01-01", "crm"),
    )
]


def combined(rows=ROWS, **settings):
    found = dedupe(rows, same_if="key", source="list", combine=True, **settings)
    return sorted(found, key=lambda each: each["key"])


def test_by_default_each_column_has_its_most_common_value_that_is_not_blank():
    ada, bo = combined()
    assert [ada[name] for name in HEADER[1:4]] == ["Ada Lovelace", "020 1", 5]
    assert (ada["records"], ada["sources"]) == (5, "crm; shop; web")
    assert {name: bo[name] for name in HEADER} == ROWS[1]


@pytest.mark.parametrize(
    ("rule", "name"),
    [
        ("longest", "Ada King Lovelace"),
        ("latest:seen", "A. Lovelace"),
        ("latest:visits", "ADA LOVELACE"),
        ("preferred", "ADA LOVELACE"),
        ("all", "Ada Lovelace; A. Lovelace; Ada King Lovelace"),
    ],
)
def test_a_rule_picks_its_value(rule, name):
    ada = combined(combine_by={"name": rule}, prefer="web")[0]
    assert (ada["name"], ada["phone"]) == (name, "020 1")
    assert combined(combine_by=rule, prefer="web")[0]["name"] == name


@pytest.mark.parametrize(
    "dates",
    [
        ("31/12/2020", "2/1/2021"),
        ("12/31/2020", "1/2/2021"),
        ("9 Dec 2020", "10 Jan 2021"),
        ("Dec 9, 2020", "April 1, 2021"),
        ("31.12.99", "01.01.01"),
        ("1/13/2021 11:30 AM", "1/13/2021 1:05 PM"),
        ("1/13/2021 12:30 AM", "1/13/2021 9:05:01"),
        ("2021-01-01T10:00:00+02:00", "2021-01-01T09:00:00Z"),
        ("9", "10"),
    ],
)
def test_the_latest_is_found_however_dates_are_written(dates):
    rows = [e | {"seen": seen} for e, seen in zip(ROWS[2:4], dates, strict=True)]
    for given in (rows, rows[::-1]):
        assert combined(given, combine_by="name=latest:seen")[0]["name"] == "ADA LOVELACE"


@pytest.mark.parametrize(
    ("dates", "rule", "message"),
    [
        (("01/02/2020", "02/01/2020"), "latest:seen", "row 1: .* the day or the month first"),
        (("2020-01-01", "soon"), "latest:seen", "row 2: .* this is 'soon'"),
        (("", ""), "name=latest", "one of: most-common, longest, latest:COL, preferred, all"),
        (("", ""), "nme=all", "Did you mean 'name'"),
        (("", ""), "preferred", "--prefer"),
    ],
)
def test_a_rule_that_cannot_be_followed_is_refused(dates, rule, message):
    with pytest.raises(InputError, match=message):
        combined([e | {"seen": s} for e, s in zip(ROWS, dates, strict=False)], combine_by=rule)


def test_frames_and_files_combine_alike_and_keep_their_types(folder):
    given = {"same_if": "key", "combine_by": {"name": "longest", "list": "all"}}
    expected = dedupe(ROWS, **given, output="out.parquet")
    frames = pd.DataFrame(ROWS).astype({"visits": "Int64"}), pl.DataFrame(ROWS)
    pandas, polars = (dedupe(each, **given) for each in frames)
    assert polars.to_dicts() == expected == pl.read_parquet("out.parquet").to_dicts()
    assert pandas["visits"].dtype == "Int64" and pl.from_pandas(pandas).to_dicts() == expected


def merged(*lines, **settings):
    header = ("name", "born", "street", "postcode", "phone", "note")
    rows = [dict(zip(header, each.split(","), strict=True)) | {"key": "k"} for each in lines]
    (row,) = dedupe(rows, merged=True, same_if="key", ignore="note", **settings)
    return ",".join(row[name] for name in header)


def test_merged_fills_blanks_from_duplicates_that_agree():
    best = "Ann Lee,1980-02-03,12 Mill Road,YO1 7HH,,"
    others = "Ann Lea,,12 Mill Rd,,07700 900111,", "Ann Lee,,,,,a friend"
    assert merged(best, *others) == "Ann Lee,1980-02-03,12 Mill Road,YO1 7HH,07700 900111,a friend"


def test_merged_mixes_no_two_addresses_but_keeps_the_only_phone():
    best = "Ann Lee,1980-02-03,12 Mill Road,,,"
    found = merged(*[best] * 5, "Ann Lee,,3 High Street,BA1 5AW,07700 900111,")
    assert found == "Ann Lee,1980-02-03,12 Mill Road,,07700 900111,"


def test_merged_takes_nothing_from_a_record_that_contradicts_it_and_says_so(caplog):
    caplog.set_level("INFO", "saltus")
    best, other = "Ann Lee,1980-02-03,12 Mill Road,,,", "Bob Ray,1951-07-19,,,07700 900222,"
    assert merged(best, best, other) == best and "leaves 1 blank" in caplog.text
    assert "900222" in merged(best, best, other, combine=True)


@pytest.mark.parametrize("more", ["", "--must-agree name", "--combine-by name=latest:ssn"])
def test_no_message_quotes_a_value_of_an_ignored_column(cli, folder, more):
    folder.write("in.csv", "name,ssn\nAnn Lee,111-22-3333\nBo Chen,111-22-3333\nCy Fox,7\n")
    said = cli(f"dedupe in.csv --same-if ssn --ignore ssn -o out.csv --stats s.json {more}")[2]
    said += "" if more else Path("s.json").read_text()
    assert "line 2" in said and "111-22" not in said


def test_pairs_add_up_and_agree_with_the_entities(folder):
    given = {"id": "id", "must_agree": "city", "labels": [("c1", "c2", False)]}
    dedupe("customers.csv", output="out.csv", pairs="pairs.csv", **given)
    entity, pairs = folder.entities("out.csv"), folder.rows("pairs.csv")
    for pair in pairs:
        parts = list(pair)[list(pair).index("prior") : -1]
        log_odds = float(pair["log_odds"])
        assert sum(float(pair[name]) for name in parts) == pytest.approx(log_odds, abs=0.01)
        assert float(pair["probability"]) == pytest.approx(1 / (1 + math.exp(-log_odds)), abs=1e-3)
        ids = [entity[pair[side]] for side in ("first", "second")]
        assert ids == [pair["first_entity"], pair["second_entity"]]
        assert (ids[0] == ids[1]) == (pair["together"] == "true")
    assert parts[1:6] == [f"weight_{name}" for name in "name born street city phone".split()]
    listed = {pair[side] for pair in pairs for side in ("first", "second")}
    assert listed >= {name for name in entity if len(folder.group("out.csv", name)) > 1}
    notes = {pair["note"] for pair in pairs}
    assert notes >= {"", "label", "identical", "must-agree city"}
    assert any(0.02 < float(pair["probability"]) < 0.5 for pair in pairs)


def test_a_pairs_weights_are_those_that_explain_gives(cli, folder):
    dedupe("customers.csv", id="id", pairs="pairs.csv")
    (pair,) = (e for e in folder.rows("pairs.csv") if (e["first"], e["second"]) == ("c96", "c171"))
    assert float(pair["weight_name"]) > 3 and float(pair["weight_street"]) < 0
    printed = cli("coref explain customers.csv c96 c171 --id id")[1]
    assert f"{float(pair['weight_street']):+.2f}  different" in printed
