"""Parquet and JSON as other programs write them."""

import datetime
import decimal
import json

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import saltus
from saltus_formats import as_table, read_table, write_table
from saltus_formats.tables.json_records import BATCH

FRAME = pd.DataFrame({"name": ["Al", "Bo"], "city": ["Ely", "Rye"]})


@pytest.mark.parametrize("orient", ["records", "columns", "index", "split", "table"])
def test_each_of_pandass_layouts_gives_its_rows(tmp_path, orient):
    FRAME.to_json(tmp_path / "t.json", orient=orient)
    table = read_table(tmp_path / "t.json")
    assert {name: table.column(name) for name in FRAME} == FRAME.to_dict("list")


def test_the_records_of_a_reply_are_found_or_the_doubt_is_named(tmp_path, caplog):
    rows, path = FRAME.to_dict("records"), tmp_path / "t.json"
    path.write_text(json.dumps({"total": 2, "page": {"items": rows}}))
    assert read_table(path).column("name") == ["Al", "Bo"] and "'page.items'" in caplog.text
    for whole, message in (
        ({"old": rows, "new": rows}, "both 'old' and 'new' hold records"),
        ({"a": rows[0], "b": rows[1]}, "the rows or the columns"),
    ):
        path.write_text(json.dumps(whole))
        with pytest.raises(saltus.InputError, match=message):
            read_table(path)


def test_a_long_integer_among_floats_keeps_its_digits(tmp_path):
    (tmp_path / "t.jsonl").write_text('{"n": 0.5}\n' * (BATCH + 1) + f'{{"n": {2**53 + 1}}}\n')
    assert read_table(tmp_path / "t.jsonl").column("n")[-1] == str(2**53 + 1)


def test_a_nested_nan_is_written_as_null(tmp_path):
    write_table(tmp_path / "t.jsonl", as_table([{"n": [float("nan"), 1.0], "s": ["NaN"]}]))
    assert (tmp_path / "t.jsonl").read_text() == '{"n": [null, 1.0], "s": ["NaN"]}\n'


def test_sparks_timestamps_do_not_wrap_round(tmp_path):
    far = pa.array([datetime.datetime(9999, 12, 31), datetime.datetime(1500, 1, 2)])
    fine = pa.array([1, 2], pa.timestamp("ns"))
    data = pa.table({"far": far, "fine": fine})
    pq.write_table(data, tmp_path / "t.parquet", use_deprecated_int96_timestamps=True)
    table = read_table(tmp_path / "t.parquet")
    assert table.column("far") == ["9999-12-31", "1500-01-02"]
    assert table.column("fine")[0] == "1970-01-01 00:00:00.000000001"


def test_a_frames_named_index_and_periods_are_read(tmp_path):
    periods = {step: pd.period_range("2021-04", periods=2, freq=step) for step in "MQD"}
    pd.DataFrame(periods, pd.RangeIndex(7, 11, 2, name="no")).to_parquet(tmp_path / "t.parquet")
    assert read_table(tmp_path / "t.parquet").rows[1] == ["2021-05", "2021Q3", "2021-04-02", "9"]


@pytest.mark.parametrize(
    ("column", "texts"),
    [
        (pa.array([90_000_500, -5000], pa.duration("ms")), ["1 day, 1:00:00.5", "-0:00:05"]),
        (pa.array([b"Oak", b"M\xfcller", b"\0\xff"]), ["Oak", "M\\xfcller", "00ff"]),
        (pa.array([b"Oak", None], pa.binary_view()), ["Oak", ""]),
        (pa.array([[1]], pa.list_(pa.timestamp("ns"))), ['["1970-01-01 00:00:00.000000001"]']),
    ],
)
def test_a_value_reads_as_what_it_is(tmp_path, column, texts):
    try:
        pq.write_table(pa.table({"v": column}), tmp_path / "t.parquet")
    except pa.ArrowNotImplementedError:
        pytest.skip(f"this pyarrow cannot write {column.type}")
    assert read_table(tmp_path / "t.parquet").take(range(len(texts))).column("v") == texts


def test_a_frames_bins_read_as_intervals():
    assert as_table(pd.DataFrame({"v": pd.cut([1, 7], [0, 5, 9])})).column("v") == [
        "(0, 5]",
        "(5, 9]",
    ]


def test_parts_keep_their_types_whatever_their_units_and_names(tmp_path):
    moment = datetime.datetime(2020, 1, 2, 3, 4, 5)
    for name, unit, amount in (("000000_0", "ms", "1.5"), ("1.parquet", "us", "22.25")):
        at = pa.array([moment], pa.timestamp(unit))
        pq.write_table(pa.table({"at": at, "sum": [decimal.Decimal(amount)]}), tmp_path / name)
    (tmp_path / "README").write_text("Not a part.")
    assert read_table(tmp_path).to_arrow().to_pydict() == {
        "at": [moment, moment],
        "sum": [decimal.Decimal("1.5"), decimal.Decimal("22.25")],
    }


def test_a_delta_table_is_refused_by_name(tmp_path):
    FRAME.to_parquet(tmp_path / "0.parquet")
    (tmp_path / "_delta_log").mkdir()
    with pytest.raises(saltus.InputError, match="Delta table"):
        read_table(tmp_path)
