import datetime
import re
import zipfile

import openpyxl
import pytest
import xlsxwriter

import saltus
from saltus_formats import read_table, write_table

MARCH_17 = 32949  # of 1990


def workbook(path, cells, **settings):
    with xlsxwriter.Workbook(path, settings) as book:
        sheet = book.add_worksheet()
        for at, (value, code) in enumerate(cells):
            sheet.write(0, at, f"c{at}")
            sheet.write(1, at, value, book.add_format({"num_format": code}))
    return path


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (MARCH_17, "mmm-yy", "1990-03-17"),
        (MARCH_17 - 16, "mmm-yy", "1990-03-01"),
        (MARCH_17 + 3661 / 86400, "dd/mm/yyyy hh:mm", "1990-03-17 01:01:01"),
        (MARCH_17 + 3660 / 86400, "dd/mm/yyyy hh:mm", "1990-03-17 01:01:00"),
        (MARCH_17, 31, "1990-03-17"),
        (MARCH_17, 57, "1990-03-17"),
        (2134, "[<=99999]00000;00000-0000", "02134"),
        (21341234, "[<=99999]00000;00000-0000", "021341234"),
        (5550100, "[<=9999999]###-####;(###) ###-####", "5550100"),
        (1234567, '0.0,,"M"', "1234567"),
        (1.5, "[h]:mm", "1 day, 12:00:00"),
    ],
)
def test_a_cell_is_its_value_however_it_is_shown(tmp_path, value, code, text):
    assert read_table(workbook(tmp_path / "t.xlsx", [(value, code)])).rows == [[text]]


def test_dates_may_count_from_1904(tmp_path):
    cells = [(MARCH_17 - 1462, 14), (MARCH_17 - 1462, 31), (1.5, "[h]:mm"), (0.5, "h:mm")]
    table = read_table(workbook(tmp_path / "t.xlsx", cells, date_1904=True))
    expected = [["1990-03-17", "1990-03-17", "1 day, 12:00:00", "12:00:00"]]
    write_table(tmp_path / "again.xlsx", table)
    assert table.rows == read_table(tmp_path / "again.xlsx").rows == expected


def test_dates_and_money_keep_their_types_from_workbook_to_workbook(tmp_path):
    cells = [(MARCH_17, "dd/mm/yy"), (-12.5, '"$"#,##0.00'), (2134, "00000"), ("17/03/1990", "@")]
    write_table(tmp_path / "out.xlsx", read_table(workbook(tmp_path / "t.xlsx", cells)))
    row = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]
    assert [each.value for each in row] == [
        datetime.datetime(1990, 3, 17),
        -12.5,
        2134,
        "17/03/1990",
    ]
    assert [each.number_format for each in row[:3]] == [code for _, code in cells[:3]]


def strict(text):
    for part in ("spreadsheetml", "officeDocument"):
        text = text.replace(
            f"schemas.openxmlformats.org/{part}/2006", f"purl.oclc.org/ooxml/{part}"
        )
    return text


def with_no_places(text):
    return re.sub(r' r="\w+"', "", text)


def with_prefixes(text):
    if "<sheetData" not in text:
        return text
    return re.sub(r"<(/?)(?=\w)", r"<\1x:", text).replace("xmlns=", "xmlns:x=")


@pytest.mark.parametrize("rewritten", [strict, with_no_places, with_prefixes])
def test_other_spellings_of_a_workbook_read_the_same(tmp_path, rewritten):
    path = workbook(tmp_path / "t.xlsx", [("Oak", "@"), (2134, "00000")])
    with zipfile.ZipFile(path) as usual, zipfile.ZipFile(tmp_path / "s.xlsx", "w") as other:
        for name in usual.namelist():
            other.writestr(name, rewritten(usual.read(name).decode()))
    assert read_table(tmp_path / "s.xlsx").rows == [["Oak", "02134"]]


def test_an_error_and_a_formula_with_no_result_stay_as_text(tmp_path):
    book = openpyxl.Workbook()
    for row in (["a", "b"], ["#N/A", "=1+2"]):
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    assert read_table(tmp_path / "t.xlsx").rows == [["#N/A", "=1+2"]]


def test_a_stray_cell_in_the_far_corner_is_named(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "name")
        sheet.write("XFD1048576", "x")
    with pytest.raises(saltus.InputError, match="row 1,048,576 and column 16,384"):
        read_table(tmp_path / "t.xlsx")


def test_where_there_are_several_tables_the_user_names_one(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
        book.add_worksheet("Read me").write_column(0, 0, ["Our lists", "as of May"])
        book.add_worksheet("My people").write_column(0, 0, ["name", "Ann"])
        both = book.add_worksheet("Lookups")
        for name, place, rows in (
            ("Towns", "A1:A3", [["Ely"], ["Rye"]]),
            ("Pets", "C4:C5", [["cat"]]),
        ):
            both.add_table(place, {"name": name, "columns": [{"header": "word"}], "data": rows})
    for name in (path, f"{path}:Lookups"):
        with pytest.raises(saltus.InputError, match=r"several tables. .*t.xlsx:NAME.* Towns, Pets"):
            read_table(name)
    with pytest.raises(saltus.InputError, match="no sheet or table 'Staff'"):
        read_table(f"{path}:Staff")
    assert read_table(f"{path}:my people").rows == [["Ann"]]
    assert read_table(f"{path}:Towns").column("word") == ["Ely", "Rye"]
    assert read_table(f"{path}:Pets").place(0) == f"{path}:Pets, row 5"
