"""Whatever goes wrong, and whatever is named as an output, no file is lost."""

import itertools
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pytest

import saltus
from saltus import InputError
from saltus_formats import Table, read_table, write_table

EXAMPLES = Path(__file__).parents[1] / "docs/examples"
FILES = "csv tsv csv.gz csv.xz xlsx parquet json jsonl bib ris".split()
COMMANDS = {
    "graph run karate.edges --work 1000": "variable",
    "mrf run asia.uai --work 1000": "variable",
    "mrf sample asia.uai --draws 2000": "probability",
    "citations run refs.txt": "entity",
    "segmentation run refs.txt --model fields.saltus": "labels",
    "parsing run sentence.txt": "parse",
    "dedupe new-customers.csv": "entity",
}


@pytest.fixture(autouse=True)
def _among_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("asia.uai", "asia.uai.evid", "refs.txt", "new-customers.csv"):
        shutil.copy(EXAMPLES / name, name)
    shutil.copy(Path(__file__).with_name("samples") / "segmentation-1.saltus", "fields.saltus")
    Path("karate.edges").write_text("a b\nb c\nc a\nc d\n")
    Path("sentence.txt").write_text("The dog barked.\n")


def table(rows, seed=0):
    rng = np.random.default_rng(seed)
    return Table(
        ["title", "note"], [[rng.bytes(20).hex(), rng.bytes(40).hex()] for _ in range(rows)]
    )


def contents():
    """Return all that the folder holds. A database's free pages may change, so it is read."""
    return {
        path.name: read_table(f"{path}:t").rows if "db" in path.suffix else path.read_bytes()
        for path in Path().iterdir()
    }


@contextmanager
def disk_full_at(size):
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


@pytest.mark.parametrize("exists", [True, False])
@pytest.mark.parametrize("suffix", [*FILES, "db:t", "duckdb:t"])
def test_a_table_that_fails_part_way_leaves_the_old_one_whole(suffix, exists):
    if exists:
        write_table(f"out.{suffix}", table(3))
    before, large = contents(), table(3000, seed=1)
    for size in np.random.default_rng(len(suffix)).integers(100_000, size=3).tolist():
        with pytest.raises(InputError, match="cannot write it"), disk_full_at(size):
            write_table(f"out.{suffix}", large, replace=True)
        assert contents() == before


@pytest.mark.parametrize(
    "line",
    [
        "mrf run asia.uai --work 1000 -o out.MPE",
        "mrf sample asia.uai --draws 2000 -o out.MAR",
        "mrf sample asia.uai --draws 2000 -o out.csv --plot out.png --stats out.json",
        "parsing run sentence.txt -o out.mrg",
        "graph discover karate.edges --work 200 --rounds 1 -o out.json",
        "dedupe new-customers.csv -o out.csv --report out.html --save-model out.saltus",
    ],
)
def test_any_other_output_that_fails_part_way_leaves_the_old_ones_whole(cli, line):
    assert cli(line)[0] == 0
    for path in Path().glob("out.*"):  # so that a new copy would show
        path.write_bytes(path.read_bytes() + b"\n")
    before, largest = contents(), max(each.stat().st_size for each in Path().glob("out.*"))
    with disk_full_at(int(np.random.default_rng(0).integers(largest // 2, largest - 1))):
        status, _, errors = cli(line)
    assert status == 2 and "cannot write it" in errors and contents() == before


@pytest.mark.parametrize("failing", range(4))
def test_several_outputs_take_their_places_all_together_or_not_at_all(failing):
    names = ["old.csv", "new.csv", "added.db:u", "replaced.duckdb:t"]
    for name in ("old.csv", "added.db:t", "replaced.duckdb:t"):
        write_table(name, table(2))
    before = contents()

    def fail():
        raise InputError("the disk is full")

    with pytest.raises(InputError, match="full"), saltus.transaction(replace=True) as outputs:
        for name in names:
            write_table(name, table(3))
        list(outputs.pending.values())[failing].publish = fail
    assert contents() == before and read_table("added.db").name == "added.db:t"


def test_two_tables_may_go_to_one_new_database(cli):
    assert cli("dedupe new-customers.csv -o new.duckdb:found --pairs new.duckdb:pairs")[0] == 0
    assert len(read_table("new.duckdb:found")) == 10 and read_table("new.duckdb:pairs").columns


@pytest.mark.parametrize("command", COMMANDS)
def test_every_domain_writes_every_kind_of_table(cli, command):
    write_table("crm.db:customers", table(2))
    for name in ("out.csv", "out.xlsx", "out.parquet", "new.duckdb", "crm.db:found"):
        assert cli(f"{command} -o {name}")[0] == 0
        assert COMMANDS[command] in read_table(name).columns
    assert read_table("crm.db:customers").rows == table(2).rows
    assert "--replace" in cli(f"{command} -o crm.db:found")[2]
    assert cli(f"{command} -o crm.db:found --replace")[0] == 0


@pytest.mark.parametrize(
    ("command", "victim"),
    [
        *itertools.product(COMMANDS, ["fields.saltus", "database.csv", "sheet.json"]),
        *itertools.product(["graph run karate.edges --work 1000"], ["asia.uai", "book.xlsx:Found"]),
        *itertools.product(
            ["mrf run asia.uai -o o.csv --stats", "dedupe refs.txt -o o.csv --report"],
            ["crm.db", "crm.db:t", "new-customers.csv", "book.xlsx", "asia.uai.evid"],
        ),
        ("dedupe refs.txt -o o.csv --save-model", "new-customers.csv"),
        ("graph discover karate.edges --work 200 --rounds 1 -o", "crm.db"),
    ],
)
def test_no_output_replaces_a_file_of_another_kind(cli, command, victim):
    for name, copy in (("crm.db:t", "database.csv"), ("book.xlsx", "sheet.json")):
        write_table(name, table(2))
        shutil.copy(name.removesuffix(":t"), copy)
    before = contents()
    status, _, errors = cli(f"{command} {'' if ' -o' in command else '-o'} {victim}")
    assert status == 2 and errors.count("Error") == 1 and contents() == before


@pytest.mark.parametrize("name", ["crm.db", "crm.db:found", "new.parquet"])
def test_a_plugin_that_writes_its_own_text_destroys_no_database(name):
    write_table("crm.db:t", table(2))
    before = contents()
    with pytest.raises(InputError), saltus.replacing(name) as draft:
        draft.write_text("0 1\n")
    assert contents() == before


def test_a_result_is_not_written_over_what_its_run_read():
    write_table("crm.db:t", Table(["source", "target"], [["a", "b"]]))
    before = contents()
    for domain, data, output in (("graph", "crm.db", "crm.db:t"), ("mrf", "asia.uai", "asia.uai")):
        with pytest.raises(InputError, match=r"an input|destroy"):
            saltus.run(domain, data, work=100).write(output, replace=True)
    assert contents() == before


WRITER = """
import click, saltus, saltus_formats
from saltus.cli.main import run_process

@click.command()
def work():
    with saltus.transaction(replace=True):
        saltus_formats.write_table("crm.db:t", saltus_formats.Table(["a"], [["x" * 999]] * 9999))
        print(flush=True)
        __import__("hashlib").pbkdf2_hmac("sha256", b"", b"", 2**31 - 1)  # deaf to signals

with saltus.using(work):
    run_process()
"""


@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_write_to_a_database_blocks_no_later_run(sent):
    write_table("crm.db:t", table(2))
    with subprocess.Popen([sys.executable, "-c", WRITER, "work"], stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        assert Path("crm.db-journal").exists()
        os.kill(writer.pid, sent)
    assert Path("crm.db-journal").exists() == (sent == signal.SIGKILL)
    assert read_table("crm.db").rows == table(2).rows
    with closing(sqlite3.connect("crm.db")) as own:
        assert own.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
