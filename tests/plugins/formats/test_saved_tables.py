import datetime
import decimal
import json
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import saltus
from saltus_formats import Table, check_format, read_table, read_tables, write_table

AWKWARD = [
    ["007", " padded ", 'said "hi"'],
    ["1e5", "two\nlines\r\nhere", "a\tb;c|d,e"],
    ["NULL", "李 محمد 🙂", "back\\slash \u2028 \x01"],
    ["12345678901234567890", "<r>a & b</r>", ""],
]


@pytest.fixture
def saved(tmp_path):
    def save(name, text):
        (tmp_path / name).write_bytes(text.encode())
        return read_table(tmp_path / name)

    return save


@pytest.mark.parametrize(
    "name", ["csv", "tsv", "xlsx", "parquet", "jsonl", "json", "jsonl.gz", "csv.xz", "tsv.bz2"]
)
@pytest.mark.parametrize("rows", [AWKWARD, AWKWARD[:1]])
def test_text_comes_back_exactly_from_every_format(tmp_path, name, rows):
    write_table(tmp_path / f"t.{name}", Table(["id", "näme", "a, b"], rows))
    table = read_table((tmp_path / f"t.{name}").rename(tmp_path / "no extension"))
    assert (table.columns, table.rows) == (["id", "näme", "a, b"], rows)


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx", "t.parquet"])
def test_a_header_alone_is_a_table_without_rows(tmp_path, name):
    write_table(tmp_path / name, Table(["id", "name"], []))
    table = read_table(tmp_path / name)
    assert (table.columns, len(table), table.column("id")) == (["id", "name"], 0, [])


def test_rows_know_their_lines_past_titles_gaps_short_rows_and_wrapped_cells(saved):
    table = saved("t.csv", 'Our "list\'"\n\na,b,c\n1,"x\r\ny",z\n\n2\n,,\n3,4,5,,\n6,7,8')
    assert table.rows == [["1", "x\r\ny", "z"], ["2", "", ""], ["3", "4", "5"], ["6", "7", "8"]]
    assert table.lines == [4, 7, 9, 10]


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ('a, b\n1, "x, y"\n', ["1", "x, y"]),
        ('a\tb\n"Bob" Smith\t5" disk\n', ['"Bob" Smith', '5" disk']),
        ('a,b\n"x" ,y\n', ["x", "y"]),
        ("a;b\nLee, Bo;1,5\n", ["Lee, Bo", "1,5"]),
        (",a,b\n,x,y\n", ["x", "y"]),
        ("sep=^\na^b\nx,1^y\n", ["x,1", "y"]),
    ],
)
def test_loose_layouts_are_read(saved, text, row):
    table = saved("t.csv", text)
    assert (table.columns, table.rows) == (["a", "b"], [row])


@pytest.mark.parametrize("text", ["\ufeffa,b\n1,2\n", "name\nAda\nname\nBo\n"])
def test_a_file_appended_to_itself_has_its_rows_twice(saved, caplog, text):
    assert saved("twice.csv", text * 2).rows == saved("once.csv", text).rows * 2
    assert "the header is repeated" in caplog.text


@pytest.mark.parametrize(
    "lines",
    [
        ["Fox, A., Lee, B. Title one, 1999.", 'Lee, B., Fox, A. "Title two, 2001.'],
        ["Smith, John", "Smith, Jon", "Lee, Bo"],
        ["Fox,A.,1999", "Lee,B.,2001"],
        ["[1] A. Fox. On names.", "[2] B. Lee. On titles."],
        ["Ada Fox", "Bo Lee", "Cy\tYoung"],
        ["@ada", "{braces}"],
    ],
)
def test_lines_of_text_are_records_whatever_they_hold(saved, lines):
    table = saved("t.txt", "\r\n\r\n".join(lines))
    assert (table.columns, table.column("text")) == (["text"], lines)
    assert table.place(1, short=True) == "line 3"


@pytest.mark.parametrize("separator", ["\t", ",", ";", ", "])
def test_a_table_named_txt_is_a_table(saved, separator):
    table = saved("t.txt", "name|town\nAda|Leeds\nBo|York\n".replace("|", separator))
    assert table.column("town") == ["Leeds", "York"]


@pytest.mark.parametrize(
    "title", ["Report, May 2020", "Report\nExported:,today\n", "Report,,\nBy:,me,\n,,", "People"]
)
def test_titles_are_passed_over(saved, title):
    table = saved("t.csv", f"{title}\nid,name,city\n1,Ada,Leeds\n")
    assert (table.columns, table.rows) == (["id", "name", "city"], [["1", "Ada", "Leeds"]])


@pytest.mark.parametrize("cells", [["Ada", "Bo", "Cy;Di"], ["Ada|Bo", "Cy", "Di"]])
def test_a_single_column_keeps_every_row(saved, cells):
    assert saved("t.csv", "\n".join(["full name", *cells])).column("full name") == cells


@pytest.mark.parametrize(
    ("content", "note"),
    [
        (b"Our list\nid,name\n1,Ada\n", "line 2: this is taken as the header"),
        (b"id,name\n1,Jos\xe9 M\xfcller\n", "read as "),
    ],
)
def test_a_guess_is_announced(tmp_path, caplog, content, note):
    (tmp_path / "t.csv").write_bytes(content)
    caplog.set_level("INFO", "saltus")
    table = read_table(tmp_path / "t.csv")
    assert "ller" not in caplog.text and len(table) == 1 and note in caplog.text


@pytest.mark.parametrize("header", ["country,1990,1991", "0,1,2", "region,2024-01-31,2024-02-29"])
def test_a_wide_table_may_name_its_columns_by_numbers(saved, header):
    assert len(saved("t.csv", f"{header}\nPeru,17,21\nChad,5,8\n")) == 2


TYPED = {
    "cp1250": "imię,miasto\nŁucja Wałęsa,Łódź\nMichał Żółkiewski,Gdańsk\nPaweł Śliwa,Białystok\n",
    "cp1251": "имя,город\nАнна Иванова,Москва\nПётр Сидоров,Казань\n",  # noqa: RUF001
    "cp1252": "nom,ville\nRenée Müller,Besançon\nFrançois Léger,Orléans\n",
    "cp1253": "όνομα,πόλη\nΝίκος Αντωνίου,Αθήνα\nΕλένη Δημητρίου,Λάρισα\n",  # noqa: RUF001
    "cp932": "名前,住所\n田中一郎,東京都新宿区\n高橋美咲,神奈川県横浜市\n",
    "gbk": "姓名,城市\n刘建国,北京市\n陈晓红,天津市\n杨明,重庆市\n",
}


@pytest.mark.parametrize("encoding", TYPED)
def test_names_in_a_code_page_come_as_they_were_typed(tmp_path, encoding):
    (tmp_path / "t.csv").write_bytes(TYPED[encoding].encode(encoding))
    table = read_table(tmp_path / "t.csv")
    assert [table.columns, *table.rows] == [e.split(",") for e in TYPED[encoding].splitlines()]


def test_a_stray_byte_in_utf8_is_named_and_garbles_nothing(tmp_path):
    (tmp_path / "t.csv").write_bytes("name\nZoë Peña\n".encode() + b"Tom O\x92Hara\n")
    with pytest.raises(saltus.InputError, match="line 3: this is not a text file in utf-8"):
        read_table(tmp_path / "t.csv")


FORMULAS = [
    "=1+1",
    "+SUM(A1)",
    "-2+3",
    "@SUM(A1:A2)",
    "@A1+1",
    "+A1/2",
    "-cmd|' /C calc'!A0",
    "\t=A1",
    "+A1",
]
HARMLESS = ["-5", "-1.5e+3", "+44 20 7946 0000", "+1 (555) 010-0100", "-", "@ada", "- a note", "="]


def test_a_csv_file_defuses_formulas_and_nothing_else(tmp_path):
    write_table(tmp_path / "t.csv", Table(["=h()"], [[each] for each in FORMULAS + HARMLESS]))
    table = read_table(tmp_path / "t.csv")
    assert table.column("'=h()", "") == [f"'{each}" for each in FORMULAS] + HARMLESS


def test_a_workbook_holds_formulas_as_text_and_numbers_as_numbers(tmp_path):
    table = Table(["a"], [["=1+1"], ["007"]]).with_column("n", np.array([0.5, 2.0]))
    write_table(tmp_path / "t.xlsx", table)
    _, *rows = openpyxl.load_workbook(tmp_path / "t.xlsx").active
    assert [[(c.value, c.data_type) for c in row] for row in rows] == [
        [("=1+1", "s"), (0.5, "n")],
        [("007", "s"), (2, "n")],
    ]


DAY = datetime.datetime(1990, 3, 2)
SHOWN = [
    (2134, "00000", "02134"),
    (12345678, "000-00-0000", "012345678"),
    (5550100123, r"[<=9999999]###\-####;\(###\)\ ###\-####", "5550100123"),
    (1234.5, '"$"#,##0.00', "1234.5"),
    (1.2345, "0.00", "1.2345"),
    (0.07, "0%", "0.07"),
    (442079460000.0, "General", "442079460000"),
    (DAY, "mm-dd-yy", "1990-03-02"),
    (DAY, "dd/mm/yyyy", "1990-03-02"),
    (DAY, "d-mmm-yy", "1990-03-02"),
    (DAY.replace(hour=15, minute=4), "yyyy-mm-dd h:mm AM/PM", "1990-03-02 15:04:00"),
    ("=never calculated", "General", "=never calculated"),
]


def test_a_workbook_reads_as_the_values_that_it_holds(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("People")
    sheet["B1"], sheet["B3"], sheet["C3"] = "A title", "value", "format"
    for row, (value, number_format, _) in enumerate(SHOWN, 4):
        sheet.cell(row, 2, value).number_format = number_format
        sheet.cell(row, 3, number_format)
    book.save(tmp_path / "t.xlsx")
    table = read_table(tmp_path / "t.xlsx")
    assert table.column("value") == [text for _, _, text in SHOWN]
    assert table.place(0, short=True) == "row 4"


def test_a_formula_reads_as_its_result(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx", engine="xlsxwriter") as writer:
        pd.DataFrame({"a": [1], "b": [0]}).to_excel(writer, index=False)
        writer.sheets["Sheet1"].write_formula("B2", "=A2+1", None, 2)
    assert read_table(tmp_path / "t.xlsx").rows == [["1", "2"]]


def test_parquet_keeps_its_types_and_nulls(tmp_path):
    data = pa.table(
        {
            "n": pa.array([1, None], pa.int16()),
            "day": [DAY.date(), None],
            "price": [decimal.Decimal("1.50"), None],
            "tags": [["a"], None],
            "kind": pa.array(["x", None]).dictionary_encode(),
        }
    )
    pq.write_table(data, tmp_path / "in.parquet")
    table = read_table(tmp_path / "in.parquet").take([0, 1])
    assert table.rows == [["1", "1990-03-02", "1.50", '["a"]', "x"], [""] * 5]
    write_table(tmp_path / "out.parquet", table)
    assert pq.read_table(tmp_path / "out.parquet").equals(data)


def test_json_keeps_its_types_and_nulls(saved, tmp_path, monkeypatch):
    monkeypatch.setattr("saltus_formats.tables.json_records.BATCH", 2)
    records = [
        {"a": 1, "b": 1.0, "c": "2020-01-01", "d": {"x": [1]}, "e": True},
        {"a": 2, "b": 2, "c": None, "d": [], "e": None},
        {"a": '3"b', "b": 2**70, "c": "", "d": None, "e": False},
    ]
    lines = "".join(json.dumps(each) + "\n" for each in records)
    for text in (lines, json.dumps(records, indent=1), json.dumps({"data": records})):
        table = saved("t.json", text)
        assert table.column("a") == ["1", "2", '3"b']
        write_table(tmp_path / "out.jsonl", table)
        assert (tmp_path / "out.jsonl").read_text() == lines


@pytest.mark.parametrize(
    "last", ['{"a": 3, "b": "2020-01-03"}', '{"a": "03", "b": null}', '\n{"a": 3.5, "b": 4}']
)
def test_long_json_lines_are_exact_whatever_comes_late(saved, tmp_path, monkeypatch, last):
    monkeypatch.setattr("saltus_formats.tables.json_records.BATCH", 2)
    text = f'{{"a": 1, "b": "2020-01-01"}}\n{{"a": 2, "b": "2020-01-02"}}\n{last}\n'
    table = saved("t.jsonl", text)
    write_table(tmp_path / "out.jsonl", table)
    assert (tmp_path / "out.jsonl").read_text() == text.replace("\n\n", "\n")
    assert table.lines == [1, 2, text.count("\n")]


def test_a_folder_of_parts_is_read_in_order(tmp_path):
    for part in (10, 2):
        (tmp_path / f"year={part}").mkdir()
        pq.write_table(pa.table({"n": [part]}), tmp_path / f"year={part}" / "part.0.parquet")
    (tmp_path / "_SUCCESS").touch()
    table = read_table(tmp_path)
    assert table.to_arrow().to_pydict() == {"n": [2, 10], "year": ["2", "10"]}
    assert table.place(1).endswith("part.0.parquet, row 1")


def test_files_of_mixed_formats_keep_their_own_values(saved, tmp_path):
    saved("a.csv", "zip,source_file\n007,x\n"), saved("b.jsonl", '{"ZIP": 8}')
    table = read_tables([tmp_path / "a.csv", tmp_path / "b.jsonl"])
    write_table(tmp_path / "out.json", table)
    assert json.loads((tmp_path / "out.json").read_text()) == [
        {"zip": "007", "source_file": "x", "saltus_source_file": "a.csv"},
        {"zip": 8, "source_file": None, "saltus_source_file": "b.jsonl"},
    ]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.jsonl", '{"a": 1}\n\n{"a": \n', "line 3: this is not JSON"),
        ("t.jsonl", '{"a": 1}\n[1]\n', "line 2: a record must be a JSON object"),
        ("t.json", '[{"a": 1},\n{"a": 2}', "line 2: the array is not closed"),
        ("t.jsonl", '{"a": ' + "[" * 10**5, "too deep"),
        ("t.jsonl", '{"a": "\\ud83d"}', "half of a character"),
        ("t.jsonl", json.dumps({"a": "x" * 1_000_001}), "line 1: a cell is over the limit"),
        ("t.jsonl", json.dumps(dict.fromkeys(range(1001))), "the limit is 1,000"),
        ("t.csv", "a,b\n" + "1,2\n" * 300 + '1,"x\n2,"y"\n', "line 302: a quote is not closed"),
        ("t.csv", "a,b\n" + "1,2\n" * 300 + "1,2,3\n", "line 302: this row has 3 cells"),
        ("t.csv", "a,b\n1,2,\n3,4,5\n", "line 3: this row has 3 cells"),
        ("t.csv", "id,name\n1,Ada Lovelace\0\n", "line 2: there is a NUL"),
        ("t.csv", "who,town\nAda,Leeds,x\nBo,York,y\n", "line 2: this row has 3 cells"),
        ("t.csv", "Ada,1990-01-02\nBo,1991-03-04\n", "line 1: this looks like a record"),
        ("t.csv", "1,Ada\n2,Bo\n", "line 1: this looks like a record"),
        ("t.parquet", "PAR1 cut short", "Parquet file is damaged"),
        ("t.txt", "%PDF-1.7", "this is a PDF"),
        ("t.txt", " \n", "the file is empty"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_file_is_refused_with_its_cause(saved, name, text, message):
    with pytest.raises(saltus.InputError, match=message):
        saved(name, text)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("t.xls", "cannot write this format"),
        ("t.xlsx.gz", "cannot write this format"),
        ("t.ris", "for references"),
        ("t.xlsx", "row 1: 'name' is over the 32,767 characters"),
    ],
)
def test_an_output_that_would_fail_is_refused_early(tmp_path, name, message):
    for attempt in (check_format, write_table):
        with pytest.raises(saltus.InputError, match=message):
            attempt(tmp_path / name, Table(["name"], [["x" * 40_000]]))
    assert not list(tmp_path.iterdir())


def test_a_table_is_not_written_into_a_missing_folder(tmp_path):
    with pytest.raises(saltus.InputError, match=r"t\.csv: cannot write it \(No such file"):
        write_table(tmp_path / "no/t.csv", Table(["name"], [["x"]]))
    assert not list(tmp_path.iterdir())


def test_excel_names_its_extra_when_it_is_missing(tmp_path, monkeypatch):
    write_table(tmp_path / "t.xlsx", Table(["a"], [["1"]]))
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    monkeypatch.setitem(sys.modules, "xlsxwriter", None)
    for attempt in (read_table, check_format):
        with pytest.raises(saltus.InputError, match=r"saltus\[excel\]"):
            attempt(tmp_path / "t.xlsx")


def test_importing_the_library_loads_no_reader():
    code = "import sys, saltus_formats; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "saltus_formats" in loaded
    assert not {"pyarrow", "pandas", "python_calamine", "chardet"} & set(loaded)
