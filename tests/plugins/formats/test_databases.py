import gzip
import sqlite3
import sys
from contextlib import closing

import duckdb
import pytest

from saltus import InputError, transaction
from saltus_formats import Table, read_table, write_table
from saltus_formats.tables import duck, sqlite

ODD = 'x"; DROP TABLE kept; --'
ROWS = [["007", 1, 2.5, "Zoë"], ["=1+1", None, None, ""], [None, 2**62, -1.0, "a\n'b\""]]


@pytest.fixture(params=["sqlite", "duckdb"])
def base(request, tmp_path):
    """A database with the table `kept`, and a way to run SQL on it without the code under test."""
    path = tmp_path / {"sqlite": "a #?% b.sqlite", "duckdb": "a #% b.duckdb"}[request.param]

    def run(sql):
        with closing({"sqlite": sqlite3, "duckdb": duckdb}[request.param].connect(path)) as own:
            rows = own.execute(sql).fetchall()
            own.commit()
            return rows

    run("CREATE TABLE kept AS SELECT 1 AS n, 'one' AS word UNION ALL SELECT 2, NULL")
    return path, run


def test_a_table_keeps_its_names_types_and_nulls(base):
    (path, run), table = base, Table([ODD, "select", "a b", "ü"], ROWS)
    write_table(f"{path}:{ODD}", table)
    assert run('SELECT * FROM "x""; DROP TABLE kept; --"') == list(map(tuple, ROWS))
    assert read_table(f"{path}:{ODD}").to_arrow().equals(table.to_arrow())
    assert run("SELECT * FROM kept") == [(1, "one"), (2, None)]


def test_the_only_table_needs_no_name_and_the_content_tells_the_engine(base):
    path, run = base
    assert read_table(path).rows == [["1", "one"], ["2", ""]]
    run("CREATE VIEW even AS SELECT n FROM kept WHERE n = 2")
    path = path.rename(path.with_name("export.dat"))
    assert read_table(f"{path}:EVEN").rows == [["2"]]
    for name in (path, f"{path}:odd"):
        with pytest.raises(InputError, match="TABLE, with one of: even, kept"):
            read_table(name)


def test_a_query_reads_and_can_do_nothing_else(base, tmp_path):
    (path, run), other = base, tmp_path / "other.csv"
    assert read_table(path, query="SELECT word AS w FROM kept WHERE n < 2;").column("w") == ["one"]
    assert read_table(path, query="SELECT * FROM kept WHERE n > 2").columns == ["n", "word"]
    (tmp_path / "secret.csv").write_text("a\n1\n")
    for query in (
        *("DELETE FROM kept", "SELECT 1; DROP TABLE kept", "SELECT * FROM lost", ""),
        *(f"ATTACH '{other}' AS o", f"COPY kept TO '{other}'", f"VACUUM INTO '{other}'"),
        f"SELECT * FROM '{tmp_path / 'secret.csv'}'",
    ):
        with pytest.raises(InputError, match=r"the query failed .* its tables: kept"):
            read_table(path, query=query)
    assert len(run("SELECT * FROM kept")) == 2 and not other.exists()


def test_a_table_is_replaced_only_when_asked_and_only_by_a_whole_one(base, monkeypatch):
    (path, run), table = base, Table(["a"], [["new"]])
    with pytest.raises(InputError, match="has a table 'KEPT' already"):
        write_table(f"{path}:KEPT", table)
    with monkeypatch.context() as patch:
        for engine in (duck, sqlite):
            patch.setattr(engine, "create", lambda own, *_: own.execute("SELECT * FROM lost"))
        for place in (f"{path}:kept", path.with_stem("fresh")):
            with pytest.raises(InputError, match="cannot write it"):
                write_table(place, table, replace=True)
    assert len(run("SELECT * FROM kept")) == 2 and list(path.parent.iterdir()) == [path]
    write_table(f"{path}:kept", table, replace=True)
    assert run("SELECT * FROM kept") == [("new",)]


def test_a_new_file_names_its_table(base):
    path = base[0].with_stem("found")
    write_table(path, Table(["a"], []))
    assert read_table(f"{path}:found").columns == ["a"]


def test_what_is_no_whole_database_is_refused(base):
    path, table = base[0], Table(["a"], [["x"]])
    packed, content = path.with_name("packed.gz"), path.read_bytes()
    packed.write_bytes(gzip.compress(content))
    with pytest.raises(InputError, match="cannot be read packed"):
        read_table(packed)
    with pytest.raises(InputError, match="2 columns named 'a'"):
        write_table(f"{path}:t", Table(["a", "A"], []))
    path.write_bytes(content[:200])
    with pytest.raises(InputError, match="cannot read it"):
        read_table(path)
    path.write_text("a,b\n1,2\n")
    with pytest.raises(InputError, match="exists, and is no database"):
        write_table(path, table)
    with pytest.raises(InputError, match="no such file"):
        read_table(f"{path.with_stem('lost')}:t")


def test_sqlite_may_mix_types_in_a_column(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite, "BATCH", 2)
    with closing(sqlite3.connect(tmp_path / "a.db")) as own:
        own.execute("CREATE TABLE t AS VALUES (NULL), (NULL), (7), ('7b'), (0.5), ('007')")
    assert [row[0] for row in read_table(tmp_path / "a.db").rows] == [
        "",
        "",
        "7",
        "7b",
        "0.5",
        "007",
    ]


def test_duckdb_names_its_extra(tmp_path, monkeypatch):
    monkeypatch.delitem(sys.modules, duck.__name__)
    monkeypatch.setitem(sys.modules, "duckdb", None)
    with pytest.raises(InputError, match=r"saltus\[duckdb\]"):
        write_table(tmp_path / "a.duckdb", Table(["a"], []))


@pytest.mark.parametrize(
    "value",
    [
        "340282366920938463463374607431768211455::UHUGEINT",
        "'-170141183460469231731687303715884105727'::HUGEINT",
        f"'{10**50}'::BIGNUM",
        "'10110'::BIT",
        "'12:30:00+05:30'::TIMETZ",
        "'infinity'::DATE",
        "'-infinity'::TIMESTAMP",
        "'0044-03-15 (BC)'::DATE",
        "INTERVAL '14 months 3 days'",
        "['infinity'::DATE]",
        "'1990-03-17'::DATE",
        "'-inf'::DOUBLE",
    ],
)
def test_a_cell_reads_as_duckdb_prints_it(tmp_path, value):
    with closing(duckdb.connect(tmp_path / "a.duckdb")) as own:
        own.execute(f"CREATE TABLE t AS SELECT {value} AS cell")
        (printed,) = own.execute("SELECT cell::VARCHAR FROM t").fetchone()
    write_table(tmp_path / "out.jsonl", read_table(tmp_path / "a.duckdb"))
    assert read_table(tmp_path / "out.jsonl").rows == [[printed]]


def test_a_mixed_column_keeps_its_blobs_and_infinities(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as own:
        own.execute("CREATE TABLE t AS VALUES (x'00ff'), ('none'), (9e999), (7)")
    write_table(tmp_path / "b.db", table := read_table(tmp_path / "a.db"))
    assert table.rows == [["00ff"], ["none"], ["inf"], ["7"]]
    with closing(sqlite3.connect(tmp_path / "b.db")) as own:
        assert own.execute("SELECT * FROM b").fetchall()[-1] == (7,)


@pytest.mark.parametrize(
    "schema",
    [
        "CREATE VIRTUAL TABLE t USING fts5(note)",
        "CREATE TABLE t(note); CREATE INDEX i ON t(json_extract(note, '$'))",
    ],
)
def test_sqlites_own_extensions_are_read(tmp_path, schema):
    with closing(sqlite3.connect(tmp_path / "a.db")) as own:
        own.executescript(f"{schema}; INSERT INTO t VALUES ('1')")
    assert read_table(f"{tmp_path}/a.db:t").rows == [["1"]]


@pytest.mark.parametrize(
    ("name", "query"),
    [(":even", None), ("", "SELECT * FROM even"), ("", "SELECT count(*) AS n FROM kept")],
)
def test_a_table_that_was_read_in_any_way_is_not_replaced(base, name, query):
    path, run = base
    run("CREATE VIEW even AS SELECT n FROM kept WHERE n = 2")
    run("CREATE TABLE other AS SELECT 1 AS n")
    with transaction():
        table = read_table(f"{path}{name}", query=query)
        with pytest.raises(InputError, match="would replace an input"):
            write_table(f"{path}:KEPT", table, replace=True)
        write_table(f"{path}:other", table, replace=True)
    assert len(run("SELECT * FROM kept")) == 2 and run("SELECT * FROM other") == [(2,)]
