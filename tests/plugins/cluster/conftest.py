import string

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from saltus_coref.sharded import driver


def make_people(count, seed=0):
    """Rows of which about three are one person, with slips, gaps and exact copies."""
    rng = np.random.default_rng(seed)

    def words(size, letters):
        return ["".join(each) for each in rng.choice(list(letters), (size, 7))]

    pools = {"first": words(150, "aeiolmnrst"), "last": words(1500, string.ascii_lowercase)}
    pools |= {"city": words(60, "aeubcdgkp"), "phone": words(count, string.digits)}
    person = rng.integers(count // 3, size=count)
    table = {"id": np.arange(count), "cluster": person}
    for name, pool in pools.items():
        true = rng.choice(pool, count // 3)[person].tolist()
        table[name] = [
            None if luck < 0.08 else cell[:at] + cell[at + 1 :] if luck < 0.25 else cell
            for cell, luck, at in zip(
                true, rng.random(count), rng.integers(7, size=count), strict=True
            )
        ]
    return pa.table(table)


@pytest.fixture(scope="session")
def people(tmp_path_factory):
    """A folder of uneven files, with too many rows for blocking to compare them all."""
    folder, table = tmp_path_factory.mktemp("people"), make_people(7500)
    for number, (first, last) in zip((1, 2, 10), ((0, 100), (100, 100), (100, 7500)), strict=True):
        pq.write_table(table[first:last], folder / f"part-{number}.parquet", row_group_size=1700)
    return folder


@pytest.fixture
def few_people():
    return make_people(450)


@pytest.fixture
def small_parts(tmp_path, monkeypatch):
    """Make a small table take the paths of a large one, in a folder of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(driver, "PART", 2000)
    monkeypatch.setattr(driver, "SHARD", 2000)
