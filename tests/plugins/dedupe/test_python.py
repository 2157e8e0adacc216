import datetime

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from polars.testing import assert_frame_equal

from saltus import InputError
from saltus_coref import dedupe

PAIRED = [0, 0, 1, 1, 2, 3]
ADDED = ["entity", "confidence"]


@pytest.fixture
def people(folder):
    born = [(1815, 12, 10)] * 2 + [(1906, 12, 9)] * 2 + [(1930, 5, 11), (1939, 11, 7)]
    more = zip(born, [3, 3, 7, None, 12, 40], [True] * 4 + [False] * 2, strict=True)
    return [
        row | {"born": datetime.date(*day), "desk": desk, "active": active}
        for row, (day, desk, active) in zip(folder.rows("people.csv"), more, strict=True)
    ]


@pytest.fixture
def frame(people):
    types = {"desk": "Int16", "city": "category", "born": "datetime64[s]"}
    return pd.DataFrame(people, index=list("uvwxxz")).astype(types)


def test_a_pandas_frame_keeps_its_index_and_types(frame):
    given = frame.copy()
    result = dedupe(frame, id="id")
    pd.testing.assert_frame_equal(result.drop(columns=ADDED), given)
    pd.testing.assert_frame_equal(frame, given)
    assert result["entity"].tolist() == PAIRED
    merged = dedupe(frame, id="id", source="list", merged=True, prefer="shop")
    assert merged.index.tolist() == list("vwxz")
    assert merged["sources"].tolist() == ["crm; shop", "crm", "shop", "shop"]


def test_columns_may_be_named_by_numbers(frame):
    result = dedupe(frame.set_axis(range(frame.shape[1]), axis=1), id=0, ignore=[4])
    assert result["entity"].tolist() == PAIRED and result.columns[0] == 0


def test_a_polars_frame_keeps_its_types(people):
    frame = pl.DataFrame(people, schema_overrides={"desk": pl.UInt8, "city": pl.Categorical})
    result = dedupe(frame, id="id")
    assert_frame_equal(result.drop(ADDED), frame)
    assert result["entity"].to_list() == PAIRED
    assert dedupe(frame.lazy(), id="id", merged=True).collect()["records"].to_list() == [2, 2, 1, 1]


def test_dictionaries_arrow_and_paths_come_back_as_such(people):
    result = dedupe(iter(people), id="id", labels=[("p5", "p6", True)])
    assert [row.pop("entity") for row in result] == [0, 0, 1, 1, 2, 2]
    assert all(row.pop("confidence") > 0 for row in result) and result == people
    assert dedupe(pa.Table.from_pylist(people), id="id")["entity"].to_pylist() == PAIRED
    assert dedupe("people.csv", id="id").to_arrow()["entity"].to_pylist() == PAIRED
    assert dedupe([]) == []


@pytest.mark.parametrize("saved", [False, True])
def test_a_batch_comes_back_after_the_earlier_rows_with_its_types(people, frame, saved):
    old = dedupe(frame.iloc[[0, 2, 3, 4, 5]], id="id", output="old.csv")
    result = dedupe(frame.iloc[[1]], id="id", previous="old.csv" if saved else old)
    expected = frame.iloc[[0, 2, 3, 4, 5, 1]]
    expected = expected.reset_index(drop=True) if saved else expected
    pd.testing.assert_frame_equal(result.drop(columns=ADDED), expected)
    assert result["entity"].tolist() == [0, 1, 1, 2, 3, 0]

    polars = pl.DataFrame(people)
    old = dedupe(polars[[0, 2, 3, 4, 5]], id="id", output="old.csv")
    result = dedupe(polars[[1]], id="id", previous="old.csv" if saved else old)
    assert_frame_equal(result.drop(ADDED), polars[[0, 2, 3, 4, 5, 1]])
    assert result["entity"].to_list() == [0, 1, 1, 2, 3, 0]


def test_bad_input_raises_an_input_error(frame):
    with pytest.raises(InputError, match="no column 'key', which --id names"):
        dedupe(frame, id="key")
    with pytest.raises(InputError, match="Cannot read this int"):
        dedupe(7)
