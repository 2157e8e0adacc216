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
    "code fence": f"```csv\n{CLEAN}```\n".encode(),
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
        ("a,b\nZoë,Zoë".encode()[:-1], "line 2: this is not a text file in"),
        (b"a,b\n1," + b"x" * 1_000_001, "line 2: a cell is over the limit"),
        (",".join(map(str, range(1001))).encode(), "the limit is 1,000"),
        (gzip.compress(b"a,b\n1,2\n")[:-6], "packed file is damaged"),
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


@pytest.mark.parametrize("end", ["", "\t"])
def test_quotes_mean_nothing_in_a_tsv_file_that_never_quotes(tmp_path, end):
    rows = [["1", '"Oak'], ["2", '"Elm" or "ash'], ["3", 'A rod of 12"']]
    (tmp_path / "t.tsv").write_text("id\ttitle\n" + "".join(f"{a}\t{b}{end}\n" for a, b in rows))
    assert read_table(tmp_path / "t.tsv").rows == rows


def test_a_header_above_unquoted_names_is_not_taken_for_a_title(tmp_path):
    (tmp_path / "t.csv").write_text("Our members\nFox, Al\nLund, Bo\nRay, Cy\n")
    with pytest.raises(saltus.InputError, match="line 2: this row has 2 cells"):
        read_table(tmp_path / "t.csv")


def test_the_flag_names_the_encoding_of_the_records_alone(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_bytes("id,name\nłoś,Łukasz Żak\nb,Jiří Černý\n".encode("cp1250"))
    (tmp_path / "labels.csv").write_text("first,second,label\nłoś,b,same\n", "utf-8")
    assert cli("dedupe t.csv -o out.csv --id id --labels labels.csv --encoding cp1250")[0] == 0
    assert read_table("out.csv").column("name") == ["Łukasz Żak", "Jiří Černý"]
    status, _, err = cli("dedupe t.csv -o out.csv --encoding klingon")
    assert status == 2 and "Unknown encoding 'klingon'" in err


@pytest.mark.parametrize(("size", "is_read"), [(999, True), (1001, False)])
def test_a_large_packed_file_is_measured_before_it_is_held(tmp_path, monkeypatch, size, is_read):
    monkeypatch.setattr("saltus_formats.files.SMALL", 100)
    monkeypatch.setattr("saltus_formats.files.MAX_BYTES", 1000)
    (tmp_path / "t.txt.gz").write_bytes(gzip.compress(b"x" * size))
    if is_read:
        assert read_table(tmp_path / "t.txt.gz").rows == [["x" * size]]
    else:
        with pytest.raises(saltus.InputError, match="the limit"):
            read_table(tmp_path / "t.txt.gz")
