"""Databases, and standard input and output."""

import io
import subprocess
import sys
from pathlib import Path

import pytest

from saltus_coref import dedupe, lookup
from saltus_formats import read_table, write_table


@pytest.fixture(params=["crm.db", "crm.duckdb"])
def crm(request, folder):
    write_table(f"{request.param}:people", read_table("people.csv"))
    return request.param


def test_a_database_is_read_and_added_to(crm):
    found = dedupe(crm, id="id", output=f"{crm}:found", pairs=f"{crm}:pairs")
    assert read_table(f"{crm}:found").rows == found.rows == dedupe("people.csv", id="id").rows
    assert len(read_table(f"{crm}:pairs")) >= 2
    query = "SELECT name, city FROM people WHERE list = 'shop'"
    assert lookup(crm, f"{crm}:found", query=query).column("entity") == ["0", "2", "3"]
    dedupe(crm, query=query, output=f"{crm}:found", replace=True)
    assert len(read_table(f"{crm}:found")) == 3


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("people.csv -o DB:people", "has a table 'people' already"),
        ("people.csv -o out.csv --pairs DB:people", "has a table 'people' already"),
        ("DB -o DB:People --replace", "would replace an input"),
        ("DB:people -o DB:people --replace", "would replace an input"),
        ('DB -o DB:people --replace --query SELECT*FROM"people"', "would replace an input"),
        ("DB:people -o out.csv --report DB", "would replace the input"),
        ("people.csv -o DB:found --stats DB", "would replace the"),
        ("people.csv -o DB:found --pairs DB:FOUND", "two outputs"),
        ("people.csv -o out.csv --query SELECT", "needs a SQLite or DuckDB file"),
        ("- --labels - -o out.csv", "Only one input"),
        ("people.csv -o - --pairs -", "Only one output"),
    ],
)
def test_nothing_is_replaced_unasked(cli, crm, line, message):
    before = Path(crm).read_bytes()
    status, _, said = cli(f"dedupe {line.replace('DB', crm)}")
    assert status == 2 and message in said
    assert Path(crm).read_bytes() == before and not Path("out.csv").exists()


@pytest.mark.parametrize("name", ["people.csv", "one.csv", "people.parquet", "people.jsonl"])
def test_a_dash_is_standard_input_and_output(cli, folder, monkeypatch, name):
    folder.write("one.csv", "who\nAda Lovelace\nAda Lovelace\n")
    for other in ("people.parquet", "people.jsonl"):
        write_table(other, read_table("people.csv"))
    cli(f"dedupe {name} -o out.csv")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(Path(name).read_bytes())))
    status, printed, _ = cli("dedupe - -o -")
    assert status == 0 and printed == Path("out.csv").read_bytes().decode()
    assert not Path("-").exists()


@pytest.mark.parametrize("name", ["-", "/dev/stdout"])
def test_standard_output_adds_to_a_file_that_the_shell_appends_to(folder, name):
    with Path(folder.write("log.txt", "earlier\n")).open("a") as log:
        command = [sys.executable, "-m", "saltus", "dedupe", "people.csv", "-o", name]
        subprocess.run(command, stdout=log, stderr=subprocess.DEVNULL, check=True)
    assert Path("log.txt").read_text().startswith("earlier\nid,name")
