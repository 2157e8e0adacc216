import logging
from typing import NamedTuple

import numpy as np
import pytest

import saltus
import saltus_devkit
import toys

WORTH = np.random.default_rng(0).normal(size=(30, 3))
MODEL = saltus.Model("row", {"worth": np.ones(1)}, ("redraw",))


def in_fours(row):
    return np.array_split(row.worth, 4)


def test_shards_find_the_best_state_and_can_be_measured():
    with toys.installed(shards=in_fours):
        result = saltus.evaluate(MODEL, WORTH, scheduler="local")
    assert (result.values["cell"] == WORTH.argmax(axis=1)).all()
    assert result.metrics["accuracy"] == 1
    assert result.gain == pytest.approx((WORTH.max(axis=1) - WORTH[:, 0]).sum())


def test_shards_share_the_samples_exactly():
    with toys.installed(shards=in_fours):
        assert saltus.run(MODEL, WORTH, scheduler="local", samples=1003).samples == 1003


def test_a_domain_may_join_its_shards_itself():
    def join(row, found):
        row.cell.assign(np.column_stack([each["cell"] for each in found]).ravel())

    with toys.installed(shards=lambda row: [row.worth[::2], row.worth[1::2]], join_shards=join):
        result = saltus.run(MODEL, WORTH, scheduler="local")
    assert (result.values["cell"] == WORTH.argmax(axis=1)).all()


class Heap(NamedTuple):
    piles: saltus.Partition


def test_groups_of_different_shards_stay_apart():
    def pile_up(world, heap):
        heap.piles.assign(np.zeros(len(heap.piles.items), int))

    fields = {
        "searches": {"pile": pile_up},
        "shards": lambda heap: [2, 3],
        "default_search": "pile",
    }
    fields["build"] = lambda world, count, _: Heap(saltus.Partition(world, "cell", "pile", count))
    with toys.installed(**fields):
        result = saltus.run(saltus.Model("row", {}, (), search="pile"), 5, scheduler="local")
    assert np.unique(result.values["cell"], return_inverse=True)[1].tolist() == [0, 0, 1, 1, 1]


def test_shards_that_miss_variables_are_the_plugins_fault():
    with (
        toys.installed(shards=lambda row: [row.worth[1:]]),
        pytest.raises(saltus.PluginError, match="29 variables"),
    ):
        saltus.run(MODEL, WORTH, scheduler="local")


@pytest.mark.parametrize(
    ("shards", "status"), [(in_fours, "passed"), (lambda row: [2 * row.worth], "failed")]
)
def test_the_conformance_check_adds_up_the_shards(shards, status):
    with toys.installed(shards=shards):
        outcomes = {each.check: each.status for each in saltus_devkit.check("row")}
    assert outcomes["shards-make-up-the-whole"] == status


@pytest.mark.parametrize(
    ("shards", "settings", "cause"),
    [
        (None, {"scheduler": "local"}, "cannot be cut into shards"),
        (in_fours, {"scheduler": "local", "trace": True}, "one whole search"),
        (in_fours, {"scheduler": "pigeon://loft"}, "No installed scheduler serves"),
        (in_fours, {"time_limit": -1}, "time_limit must be"),
    ],
)
def test_what_cannot_work_is_refused(shards, settings, cause):
    with toys.installed(shards=shards), pytest.raises(saltus.InputError, match=cause):
        saltus.run(MODEL, WORTH, **settings)


def test_a_plugin_serves_the_addresses_of_its_scheme():
    seen = []

    def connect(address):
        seen.append(address)
        return saltus.connect("local")

    with toys.installed(saltus.Scheduler("post", ["pigeon"], connect), shards=in_fours):
        assert saltus.run(MODEL, WORTH, scheduler="pigeon://loft").samples
    assert seen == ["pigeon://loft"]


@pytest.mark.parametrize("scheduler", [None, "local"])
def test_a_time_limit_ends_an_endless_search_in_its_best_state(scheduler, caplog):
    with toys.installed(shards=lambda row: [row.worth]), caplog.at_level(logging.WARNING):
        endless = {"samples": 2**60, "temperature": 5, "scheduler": scheduler}
        saltus.run(MODEL, WORTH, **endless | {"samples": 1})  # loading takes none of the time
        result = saltus.run(MODEL, WORTH, time_limit=0.5, **endless)
    score = WORTH[np.arange(30), result.values["cell"]].sum() - WORTH[:, 0].sum()
    assert 0 < result.samples < 2**60 and score == pytest.approx(result.gain)
    assert "Time ran out" in caplog.text


def test_run_writes_its_output_when_time_runs_out(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savetxt("data", WORTH)
    MODEL.save("model")
    endless = f"--samples {2**60} --time-limit 0.1"
    with toys.installed():
        status, _, errors = cli(f"row run data --model model -o out {endless}")
    assert status == 0 and "Time ran out" in errors and len(np.loadtxt("out")) == 30


def test_in_parallel_halts_the_items_in_hand_when_one_fails():
    halt = np.zeros(1, bool)

    def work(item):
        while item and not halt[0]:
            pass
        return 1 // item

    with pytest.raises(ZeroDivisionError):
        list(saltus.in_parallel(work, [0, 1], 2, halt))
    assert halt[0]
