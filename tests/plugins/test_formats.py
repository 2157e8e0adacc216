import gzip

import pytest

import saltus
from saltus_formats import Table, read_table, write_table

CLEAN = 'id,name,note\n007,"Müller, J.","said ""hi"""\n2,Brontë,\n'
ROWS = [["007", "Müller, J.", 'said "hi"'], ["2", "Brontë", ""]]
SEMICOLONS = 'id;name;note\n007;Müller, J.;"said ""hi"""\n2;Brontë;\n'
SAVED = {
    "utf-8": CLEAN.encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 with no mark": CLEAN.encode("utf-16-be"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "gzip": gzip.compress(CLEAN.encode()),
    "semicolons": SEMICOLONS.encode(),
    "tabs": SEMICOLONS.replace(";", "\t").encode(),
    "sep line": f"sep=;\n{SEMICOLONS}".encode(),
    "title and empty rows": f"My export,,\n\n{CLEAN},,\n\n".encode(),
    "trailing separators": CLEAN.replace("\n", ",\n").encode(),
    "short last row": CLEAN.replace("Brontë,", "Brontë").encode(),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, how):
    (tmp_path / "t.csv").write_bytes(SAVED[how])
    table = read_table(tmp_path / "t.csv")
    assert (table.columns, table.rows) == (["id", "name", "note"], ROWS)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'a,b\n1,2\n3,"open\n4,5\n', "line 3: a quote is not closed"),
        (b'a,b\n"x\ny",2\n1,2,3\n', "line 4: this row has 3 cells"),
        (b"text\nSmith, J.\nJones, K.\n", "line 2: this row has 2 cells"),
        (b"a,a\n1,2\n", "2 columns are named 'a'"),
        (b"PK\x03\x04\x14\x00\x00\x00" + bytes(range(256)), "not a text file"),
        (b"a,b\n" + "Привет,мир".encode("cp1251"), "line 2: cannot tell this text's encoding"),
        (b"a,b\n1," + b"x" * 1_000_001, "line 2: a cell is over the limit"),
        (",".join(map(str, range(1001))).encode(), "the limit is 1,000"),
        (gzip.compress(b"a,b\n1,2\n")[:-6], "gzip file is damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_table_is_refused_with_its_line(tmp_path, content, message):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(saltus.InputError, match=message):
        read_table(tmp_path / "t.csv")


@pytest.mark.parametrize("name", ["t.csv", "t.tsv", "t.csv.gz"])
def test_cells_come_back_exactly(tmp_path, name):
    rows = [*ROWS, [" padded ", "two\nlines", "a\tb;c|d"]]
    write_table(tmp_path / name, Table(["id", "name", "note"], rows))
    assert read_table(tmp_path / name).rows == rows
