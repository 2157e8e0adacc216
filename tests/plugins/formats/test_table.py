import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import saltus
from saltus_formats import Table, as_table, is_blank, read_tables

RECORDS = [
    {"zip": "007", "phone": 442079460000, "born": datetime.datetime(1990, 1, 2), "x": 1.5},
    {"zip": None, "phone": None, "born": None, "x": float("nan")},
]


@pytest.mark.parametrize("make", [list, iter, pd.DataFrame, pl.DataFrame, pa.Table.from_pylist])
def test_any_frame_shows_the_same_text(make):
    table = as_table(make(RECORDS))
    assert table.columns == ["zip", "phone", "born", "x"]
    assert table.rows == [["007", "442079460000", "1990-01-02", "1.5"], ["", "", "", ""]]
    assert table.array("ZIP", "the test") == pa.array(["007", ""])


@pytest.mark.parametrize("make", [list, pd.DataFrame])
def test_a_column_may_mix_types(make):
    table = as_table(make([{"a": 7}, {"a": "7b"}, {"a": None}, {"a": [1, "é"]}, {"a": 2**70}]))
    assert table.take([4, 3, 2, 1, 0]).column("a") == [str(2**70), '[1, "é"]', "", "7b", "7"]


@pytest.mark.parametrize("data", [7, "people.csv", [1, 2], {"a": [1]}])
def test_what_is_no_table_is_refused(data):
    with pytest.raises(saltus.InputError, match="as a table"):
        as_table(data)


def test_new_columns_keep_their_types_and_leave_the_old_table_alone():
    table = Table(["Entity", "saltus_entity"], [["a", "b"], ["c", "d"]])
    name = table.free_name("entity")
    wider = table.with_column(name, np.array([3, 4])).with_column("Entity", np.array(["x", "y"]))
    assert wider.to_arrow().to_pydict() == {
        "Entity": ["x", "y"],
        "saltus_entity": ["b", "d"],
        "saltus_saltus_entity": [3, 4],
    }
    assert table.rows == [["a", "b"], ["c", "d"]]
    assert len(wider.take([])) == 0


def test_placeholders_are_blank_and_names_are_not():
    blank = ["", "  ", "NULL", " n/a ", "NaN", "none", "-", "#N/A", "<NA>", "\\N", "?", None]
    filled = ["0", "Nan", "Na", "-1", "nullable", "None of us", "李"]
    assert is_blank(pa.array(blank)).all()
    assert not is_blank(pa.array(filled)).any()


def test_joined_files_align_columns_and_remember_each_line(tmp_path):
    first, second = tmp_path / "a.csv", tmp_path / "b.tsv"
    first.write_text("Name,city\nAda,London\n")
    second.write_text("phone\tNAME\n\n01\tBo\n")
    table = read_tables([first, second])
    assert table.columns == ["Name", "city", "phone", table.file_column]
    assert table.rows == [["Ada", "London", "", "a.csv"], ["Bo", "", "01", "b.tsv"]]
    assert table.take([1]).place(0) == f"{second}, line 3"
    assert read_tables([first]).file_column is None
