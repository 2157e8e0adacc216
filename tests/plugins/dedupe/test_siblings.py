"""Registers, ledgers, panels and catalogues keep their distinct rows, and lose their copies."""

import json
import shlex
from pathlib import Path

import numpy as np
import pytest

import saltus
from people import careless, word
from saltus_coref import dedupe, lookup


def register(rng):
    models = [
        (word(rng, 4), f"{word(rng, 1)}-{200 + at}", rng.integers(9, 300)) for at in range(12)
    ]
    for number in rng.choice(9000, 400, replace=False):
        maker, model, seats = models[rng.integers(len(models))]
        built = rng.integers(1998, 2004)
        yield {
            "tail number": f"N{number}XY",
            "built": built,
            "maker": maker,
            "model": model,
            "seats": seats,
        }


def ledger(rng):
    for payee in (f"{word(rng, 4)} lettings" for _ in range(30)):
        amount = f"{rng.integers(20, 900)}.50"
        for month in range(1, 9):
            yield {"date": f"2024-{month:02}-01", "payee": payee, "amount": amount}
        yield {"date": "2024-08-01", "payee": payee, "amount": f"-{amount}"}


def log(rng):
    for user in (word(rng, 4) for _ in range(30)):
        for hour in range(9, 17):
            yield {"time": f"2024-03-05 {hour:02}:15:00", "user": user, "action": "download"}


def panel(rng):
    for country, region in ((word(rng, 4), word(rng, 1)) for _ in range(40)):
        area = rng.integers(1000, 99_000)
        for year in range(2010, 2018):
            yield {"country": country, "region": region, "area": area, "year": year}


def albums(rng):
    for _ in range(25):
        album = {"artist": word(rng, 4), "album": f"{word(rng, 3)} {word(rng, 3)}"}
        album["copyright"] = f"{rng.integers(1990, 2020)} {word(rng, 4)} Records Ltd"
        for _ in range(10):
            yield {"song": f"{word(rng, 3)} {word(rng, 2)}", **album, "price": "0.99"}


def enrolments(rng):
    courses = [word(rng, 3) for _ in range(20)]
    for given, family in ((word(rng, 3), word(rng, 4)) for _ in range(70)):
        student = {"first name": given, "last name": family, "email": f"{given}@{family}.org"}
        for course in rng.choice(courses, 4, replace=False):
            yield student | {"course": course}


# Each table's kind of row, the column that its siblings differ in, and one that gets slips.
TABLES = {
    register: ("unit", "tail number", "maker"),
    ledger: ("event", "date", "payee"),
    log: ("event", "time", "user"),
    panel: ("observation", "year", "country"),
    albums: ("work", "song", "artist"),
    enrolments: ("observation", "course", "last name"),
}


def made(table):
    return [{k: str(v) for k, v in row.items()} for row in table(np.random.default_rng(0))]


def entities(data, **flags):
    return [row["entity"] for row in dedupe(data, **flags)]


@pytest.mark.parametrize("table", TABLES)
def test_siblings_stay_apart_and_mistyped_copies_are_found(table, folder):
    (kind, key, column), rows = TABLES[table], made(table)
    copies = [row | {column: row[column][:3] + row[column][4:]} for row in rows[::30]]
    found, stats = entities(rows + copies, stats="s.json"), json.loads(Path("s.json").read_text())
    assert found == [*range(len(rows)), *range(0, len(rows), 30)]
    assert stats["rows"] == kind and key in stats["keys"]


@pytest.mark.parametrize("table", [ledger, panel, enrolments])
def test_the_summary_names_the_column_and_a_flag_that_joins_the_rows(table, cli, folder):
    said = cli(f"dedupe {folder.save('in.csv', made(table))} -o out.csv --stats s.json")[2]
    flag = json.loads(Path("s.json").read_text())["siblings"]["flag"]
    assert f"with another {TABLES[table][1]}. If such rows are the same, add {flag}." in said
    assert cli(f"dedupe in.csv -o out.csv {shlex.join(shlex.split(flag))}")[0] == 0
    assert len({row["entity"] for row in folder.rows("out.csv")}) <= len(made(table)) / 4


def test_the_user_can_say_what_a_row_is_and_the_model_keeps_it(cli, folder):
    rows = made(enrolments)
    assert len(set(entities(rows, rows="person", save_model="m"))) == 70
    assert len(set(entities(rows, model="m", rows="person"))) == 70
    with pytest.raises(saltus.InputError, match="did not learn its weights with that kind of row"):
        entities(rows, model="m", rows="event")
    status, _, said = cli("dedupe people.csv -o out.csv --rows persons")
    assert status == 2 and "Did you mean 'person'?" in said


def test_a_saved_model_and_lookup_keep_siblings_apart_too(folder):
    rows = made(ledger)
    found = dedupe(rows[::2], save_model="m")
    assert len(set(entities(rows, model="m"))) == len(rows)
    for new in (rows[1:20:2], rows[1::2]):  # a few records, and enough to learn from
        assert {row["entity"] for row in lookup(new, found)} == {None}


def test_two_files_of_one_register_do_not_vouch_for_their_differences():
    rows = [row | {"file": f"f{at % 2}"} for at, row in enumerate(made(albums))]
    assert len(set(entities(rows, source="file"))) == len(rows)


def test_a_row_with_a_blank_does_not_bridge_two_siblings():
    rows = made(panel)
    found = entities([*rows, rows[0] | {"year": ""}])
    assert len(set(found[:-1])) == len(rows)


def test_an_id_tells_rows_apart_where_nothing_else_can():
    rows = [row | {"tail number": f"A{at}"} for at, row in enumerate(made(register))]
    assert len(set(entities(rows))) == len(rows)
    assert len(set(entities(rows, ignore="tail number"))) <= 12 * 6


def test_a_collapse_that_was_asked_for_is_seen(folder):
    found = dedupe(made(register), rows="thing", stats="s.json")
    stats, sizes = json.loads(Path("s.json").read_text()), np.bincount([e["entity"] for e in found])
    assert stats["false_merges"] >= 0.7 * stats["duplicates"]  # all are
    assert all(row["confidence"] < 0.95 for row in found if sizes[row["entity"]] > 1)


def test_messy_duplicates_may_differ_in_any_column():
    rng, rows = np.random.default_rng(0), []
    for name, town in ((f"{word(rng, 4)} {word(rng, 3)}", word(rng, 4)) for _ in range(150)):
        for _ in range(3):
            cells = careless(rng, [name, town])
            rows.append({"name": cells[0], "town": cells[1], "topic": word(rng, 3)})
    assert len(set(entities(rows))) < 175


def test_labels_can_show_that_a_column_does_not_tell_rows_apart():
    rows = made(enrolments)
    labels = [(4 * at + 1, 4 * at + 2, True) for at in range(30)]
    assert len(set(entities(rows, labels=labels))) == len(rows) - 30
    assert len(set(entities(rows, labels=labels, learn_from_labels=True))) < 100


def test_real_everyday_tables_keep_their_rows(shared):
    for name in ("nycflights13-planes", "magellan-songs", "openintro-oscars"):
        found = dedupe(shared / f"data/er/ordinary/{name}.csv.gz", id="id", ignore="cluster")
        entity, cluster = found.column("entity"), found.column("cluster")
        assert len(set(zip(entity, cluster, strict=True))) - len(set(entity)) <= 2


def test_what_shares_a_site_is_not_one_organisation():
    rng, rows = np.random.default_rng(0), []
    for at in range(80):
        site = {"address": f"{at + 1} {word(rng, 3)} Road", "phone": f"0117 496 {at * 37:04}"}
        town = word(rng, 4)
        rows += [{"name": f"{town} {e} School", **site} for e in ("Infant", "Junior")[: 1 + at % 2]]
    assert len(set(entities(rows))) == len(rows)


def test_contacts_that_were_entered_twice_may_differ_in_their_bookkeeping():
    rows = made(enrolments)[::4]
    rows = [row | {"created": f"2023-05-{at % 28 + 1:02}"} for at, row in enumerate(rows)]
    again = [row | {"created": "2024-01-02", "course": "other"} for row in rows[:5]]
    assert entities(rows + again) == [*range(70), *range(5)]


def test_two_lists_that_never_agree_in_a_column_are_still_linked_by_their_titles():
    rng = np.random.default_rng(0)
    titles = [f"{word(rng, 4)} {word(rng, 4)}" for _ in range(300)]
    rows = [{"list": s, "title": title, "writer": word(rng, 4)} for s in "ab" for title in titles]
    for star in (word(rng, 5) for _ in range(60)):  # siblings, with no title, in one of them
        rows += [{"list": "a", "starring": star, "writer": word(rng, 4)} for _ in range(4)]
    found = entities(rows, source="list")
    assert found[:300] == found[300:600]
