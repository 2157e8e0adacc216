"""`saltus dedupe --scheduler`, with the executor that runs tasks in this process."""

import errno
import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

import saltus
from people import pair_f1
from saltus_coref.pipeline.distributed import driver, folding, grouping, writing
from saltus_coref.pipeline.distributed.tasks import Homes, Tasks

pytestmark = pytest.mark.usefixtures("small_parts")
FLAGS = "--ignore id,cluster --scheduler local"


@pytest.fixture
def dedupe(cli):
    """Return the output for a table, and the run's figures."""

    def run(table, flags=""):
        pq.write_table(table, "in.parquet")
        status, _, errors = cli(f"dedupe in.parquet -o out --stats stats {FLAGS} {flags}")
        assert status == 0, errors
        return pq.read_table("out"), json.loads(Path("stats").read_text())

    return run


def test_every_row_comes_back_in_order_with_the_entities_of_one_process(people, cli):
    status, _, errors = cli(f"dedupe {people} -o out {FLAGS}")
    assert status == 0 and "Blocking took" in errors and len(list(Path("out").iterdir())) == 4
    assert cli(f"dedupe {people} -o one.parquet --ignore id,cluster")[0] == 0
    found, alone = pq.read_table("out"), pq.read_table("one.parquet")
    added = ["entity", "confidence"]
    assert found.schema == alone.schema and found.drop(added).equals(alone.drop(added))
    assert (
        pair_f1(alone["entity"], found["entity"]) > 0.995
        and pair_f1(found["cluster"], found["entity"]) > 0.9
    )
    numbers = list(dict.fromkeys(found["entity"].to_pylist()))
    assert numbers == list(range(len(numbers)))
    assert np.mean(found["confidence"]) == pytest.approx(np.mean(alone["confidence"]), abs=0.01)


def test_entities_larger_than_a_shard_come_out_whole(dedupe, few_people, monkeypatch):
    rng, text = np.random.default_rng(0), "marguerite oyelaran featherstonehaugh"
    slips = [
        text[:a] + text[a + 1 : b] + text[b + 1 :]
        for a, b in np.sort(rng.integers(37, size=(150, 2)))
    ]
    many = {"id": range(150), "cluster": [-1] * 150, "given": ["zq"] * 150, "family": slips}
    many |= {"born": ["1999-09-09"] * 150, "town": ["xanadu"] * 150, "phone": ["5550199"] * 150}
    table = pa.concat_tables([few_people, pa.table(many, few_people.schema)])
    table = table.take(rng.permutation(len(table)))
    monkeypatch.setattr(driver, "PART", 200)
    whole, figures = dedupe(table)
    monkeypatch.setattr(driver, "SHARD", 40)
    split, more = dedupe(table)
    assert figures["rounds"] == 1 < more["rounds"]
    assert len(set(split["entity"].to_numpy()[split["cluster"].to_numpy() < 0])) == 1
    assert pair_f1(whole["entity"], split["entity"]) > 0.999


def test_entities_that_were_cut_are_joined_in_later_rounds(dedupe, few_people, monkeypatch):
    table = few_people.filter(few_people["cluster"].to_numpy() < 25)
    whole, _ = dedupe(table)
    monkeypatch.setattr(driver, "SHARD", 4)
    split, figures = dedupe(table)
    assert figures["rounds"] > 1 and pair_f1(whole["entity"], split["entity"]) > 0.98


def test_groups_are_the_connected_components(tmp_path):
    networkx = pytest.importorskip("networkx")
    pairs = np.random.default_rng(0).integers(300, size=(120, 2), dtype=np.int32)
    own, other = np.vstack([pairs, pairs[:, ::-1]]).T
    homes = Homes(np.array([0, 70, 200, 300]))
    with saltus.connect("local") as executor:
        tasks = Tasks(executor, tmp_path, homes, 1)
        ties = tasks.spill()
        for part in range(3):
            here = homes.of(own) == part
            ties.keep(part, own[here], other[here], np.ones(here.sum()))
        with tasks.stage("grouping"):
            groups = grouping.group(tasks, ties, [0.0], 10)
    expected, sizes = np.full(300, -1), []
    for members in sorted(networkx.connected_components(networkx.Graph(pairs.tolist())), key=min):
        expected[list(members)] = min(members)
        sizes += [len(members)] * (len(members) > 10)
    assert groups.labels.receive(0)[0].tolist() == expected.tolist()
    assert sizes and groups.sizes.tolist() == sizes


@pytest.mark.parametrize("flags", ["", "--source list"])
def test_a_table_appended_to_itself_shares_its_entities(dedupe, few_people, monkeypatch, flags):
    monkeypatch.setattr(driver, "PART", 200)
    full = few_people
    twice = pa.concat_tables([full, full])
    twice = twice.append_column("list", pa.array(["a"] * len(full) + ["b"] * len(full)))
    entity = dedupe(twice, flags or "--ignore list")[0]["entity"].to_pylist()
    assert entity[: len(full)] == entity[len(full) :]


@pytest.mark.parametrize(
    ("names", "entities"),
    [([], []), (["Ada"], [0]), ([None, "", None], [0, 1, 2]), (["Ada", "Grace", "Ada"], [0, 1, 0])],
)
def test_tiny_tables_give_the_obvious_answer(dedupe, names, entities):
    numbers = pa.array(range(len(names)), pa.int64())
    table = pa.table({"id": numbers, "cluster": numbers, "entity": pa.array(names, pa.string())})
    found, _ = dedupe(table)
    assert found["saltus_entity"].to_pylist() == entities and found["entity"].to_pylist() == names


def test_columns_come_from_folder_names_and_from_any_file(cli):
    for year, columns in ((2020, {"name": ["Ada"]}), (2021, {"name": ["Al"], "age": [7]})):
        Path(f"in/year={year}").mkdir(parents=True)
        pq.write_table(pa.table(columns), f"in/year={year}/0.parquet")
    assert cli("dedupe in -o out --scheduler local")[0] == 0
    found = pq.read_table("out").to_pydict()
    assert (found["year"], found["age"]) == (["2020", "2021"], [None, 7])


def test_a_column_that_counts_the_rows_is_told_from_a_sample(dedupe, few_people, monkeypatch):
    monkeypatch.setattr(folding, "SAMPLE", 100)
    _, figures = dedupe(few_people.append_column("serial", few_people["id"]))
    assert figures["columns"]["serial"]["kind"] == "row id"


def test_a_saved_model_gives_the_same_output(dedupe, few_people):
    learned, _ = dedupe(few_people, "--save-model model")
    assert dedupe(few_people, "--model model")[0].equals(learned)


def test_a_time_limit_still_writes_every_row(dedupe, few_people, caplog):
    assert len(dedupe(few_people, "--time-limit 0.000001")[0]) == len(few_people)
    assert "Time ran out" in caplog.text


def test_a_full_disk_leaves_the_old_output(dedupe, few_people, cli, monkeypatch):
    old, _ = dedupe(few_people)
    write, written = pq.write_table, []

    def fill_up(table, path):
        if written:
            raise OSError(errno.ENOSPC, "full")
        written.append(write(table, path))

    monkeypatch.setattr(driver, "PART", 200)
    monkeypatch.setattr(writing.pq, "write_table", fill_up)
    status, _, errors = cli(f"dedupe in.parquet -o out {FLAGS}")
    assert status == 2 and "No space left" in errors and pq.read_table("out").equals(old)
    assert sorted(each.name for each in Path().iterdir()) == ["in.parquet", "out", "stats"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("in.parquet -o out --merged", "--merged"),
        ("in.parquet -o out --labels notes/a.txt", "--labels"),
        ("in.parquet -o out --ignore nmae", "no column 'nmae'"),
        ("in.parquet in.parquet -o out", "one folder"),
        ("notes -o out", "Parquet only"),
        ("missing -o out", "no such file"),
        ("bad.parquet -o out", "damaged"),
        ("in.parquet -o notes", "it holds a.txt"),
        ("in.parquet -o out.csv", "folder of Parquet"),
        ("in.parquet -o .", "overlaps the input"),
    ],
)
def test_what_a_cluster_cannot_do_is_refused(cli, line, cause):
    pq.write_table(pa.table({"name": ["Ada"]}), "in.parquet")
    Path("notes").mkdir()
    for name in ("notes/a.txt", "bad.parquet"):
        Path(name).write_text("mine")
    before = set(Path().rglob("*"))
    status, _, errors = cli(f"dedupe {line} --scheduler local")
    assert status == 2 and cause in errors and set(Path().rglob("*")) == before


def test_a_threshold_kinds_and_maps_work_as_in_one_process(dedupe, few_people, cli):
    half = pa.array(np.arange(len(few_people)) % 2 == 0)
    table = few_people.append_column("x", pc.if_else(half, None, few_people["born"]))
    table = table.set_column(
        table.column_names.index("born"), "born", pc.if_else(half, table["born"], None)
    )
    flags = "--threshold 0.99 --map x=born --kind town=words"
    found, figures = dedupe(table, f"{flags} --save-model m")
    assert (
        figures["columns"]["x"]["as"] == "born = x"
        and figures["columns"]["town"]["kind"] == "words"
    )
    assert figures["duplicates"] < dedupe(table, "--model m --threshold 0.5")[1]["duplicates"]
    assert cli(f"dedupe in.parquet -o one.parquet --ignore id,cluster {flags}")[0] == 0
    assert pair_f1(pq.read_table("one.parquet")["entity"], found["entity"]) > 0.95


@pytest.mark.parametrize(
    "flags",
    [
        *("--must-agree born", "--same-if phone", "--pairs p.csv", "--combine", "--replace"),
        *("--combine-by all", "--query x", "--model ruled"),
    ],
)
def test_what_needs_one_process_is_refused_by_name(few_people, cli, flags):
    pq.write_table(few_people, "in.parquet")
    if "ruled" in flags:
        cli("dedupe in.parquet -o one.csv --must-agree born --save-model ruled")
    status, _, errors = cli(f"dedupe in.parquet -o out {FLAGS} {flags}")
    assert status == 2 and flags.replace("--model ruled", "--must-agree").split()[0] in errors
    assert "--scheduler" in errors and not Path("out").exists()
