"""A real Dask cluster: a scheduler and workers, each a process, on loopback."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import distributed
import numpy as np
import pyarrow.parquet as pq
import pytest

import saltus
from saltus.hooks import registry
from saltus_distributed import connection, plugin
from saltus_distributed.executor import DaskExecutor

PLUGIN = """
import numpy as np, saltus, toys

@saltus.hookimpl
def saltus_domains():
    return [toys.domain(shards=lambda row: np.array_split(row.worth, 5))]

@saltus.hookimpl
def saltus_proposers():
    return [saltus.Proposer("redraw", ["cell"], toys.redraw, domain="row")]

@saltus.hookimpl
def saltus_factor_templates():
    return [saltus.unary_factors("worth", 1, toys.worth, variables=toys.cells, domain="row")]
"""
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
DEDUPE = "--ignore id,cluster --scheduler"


def install(folder, version):
    """Lay out a third party's package, as pip would."""
    (info := folder / f"saltus_row-{version}.dist-info").mkdir()
    (info / "METADATA").write_text(f"Name: saltus-row\nVersion: {version}\n")
    (info / "entry_points.txt").write_text("[saltus]\nrow = saltus_row\n")
    (folder / "saltus_row.py").write_text(PLUGIN)
    return folder


@contextlib.contextmanager
def dask_process(folder, *arguments, path=()):
    paths = [*path, Path(__file__).parents[2], *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, filter(None, paths)))}
    command = [sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK]
    with (folder / "log").open("a") as log:
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Cluster:
    def __init__(self, folder, client):
        self.folder, self.client, self.address = folder, client, client.scheduler.address

    @contextlib.contextmanager
    def worker(self, *path):
        count = len(self.client.nthreads())
        flags = ["--no-nanny", "--nthreads", 1, "--local-directory", self.folder]
        with dask_process(self.folder, "worker", self.address, *flags, path=path) as process:
            wait_until(lambda: len(self.client.nthreads()) > count)
            yield process
        wait_until(lambda: len(self.client.nthreads()) == count)


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    return install(tmp_path_factory.mktemp("package"), "1.0")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, package):
    """It has one worker, which has the third party's package."""
    file = (folder := tmp_path_factory.mktemp("cluster")) / "scheduler.json"
    with dask_process(folder, "scheduler", "--port", 0, "--scheduler-file", file):
        wait_until(lambda: file.exists() and file.read_text().strip().endswith("}"))
        address = json.loads(file.read_text())["address"]
        with distributed.Client(address, set_as_default=False) as client:
            cluster = Cluster(folder, client)
            with cluster.worker(package):
                yield cluster


@pytest.fixture
def row(package, tmp_path, monkeypatch):
    """The third party's package is installed here too, with a model and data."""
    monkeypatch.syspath_prepend(package)
    monkeypatch.setattr(registry, "_loaded", [])
    monkeypatch.chdir(tmp_path)
    np.savetxt("data.txt", np.random.default_rng(0).normal(size=(40, 3)))
    saltus.Model("row", {"row.worth": np.ones(1)}, ("redraw",)).save("model")
    return "row run data.txt --model model"


def test_tasks_take_the_results_of_others_and_raise_their_own_errors(cluster):
    with saltus.connect(cluster.address) as executor:
        squares = [executor.submit(pow, each, 2) for each in range(4)]
        assert executor.result(executor.submit(sum, squares, squares[-1])) == 14 + 9
        assert executor.result(executor.submit(list, (len, "abc"))) == [len, "abc"]
        assert os.getpid() not in executor.everywhere(os.getpid).values()
        with pytest.raises(saltus.InputError, match="no such file"):
            executor.result(executor.submit(saltus.read_bytes, "missing"))


def test_a_third_partys_domain_gives_the_same_output_as_in_process(cluster, row, cli):
    assert cli(f"{row} -o here.txt")[0] == 0
    assert cli(f"{row} -o there.txt --scheduler {cluster.address}")[0] == 0
    assert Path("there.txt").read_bytes() == Path("here.txt").read_bytes()
    assert (np.loadtxt("there.txt") == np.loadtxt("data.txt").argmax(axis=1)).all()


@pytest.mark.parametrize(("version", "cause"), [(None, "lacks it"), ("2.0", "saltus-row 2.0")])
def test_a_worker_without_the_same_plugin_is_named(cluster, row, cli, tmp_path, version, cause):
    with cluster.worker(*([install(tmp_path, version)] if version else [])):
        status, _, errors = cli(f"{row} -o out.txt --scheduler {cluster.address}")
    assert status == 2 and errors.count("\n") == 1 and not Path("out.txt").exists()
    assert "saltus-row 1.0" in errors and cause in errors and "tcp://127.0.0.1" in errors


def test_ctrl_c_stops_the_chains_on_the_workers(cluster, tmp_path):
    (tmp_path / "g.edges").write_text("a b\nb c\nc d\n")
    line = f"graph run g.edges -o out.csv --seconds 3000 --scheduler {cluster.address}"

    def running():
        found = cluster.client.run(lambda dask_worker: [t.key for t in dask_worker.state.executing])
        return any(key.startswith("chain") for keys in found.values() for key in keys)

    with subprocess.Popen([sys.executable, "-m", "saltus", *line.split()], cwd=tmp_path) as process:
        try:
            wait_until(running)
        finally:
            process.terminate()
    wait_until(lambda: not running())


def test_killing_a_worker_changes_nothing(cluster, package, people, small_parts, cli, monkeypatch):
    assert cli(f"dedupe {people} -o here {DEDUPE} local")[0] == 0
    result, killed = DaskExecutor.result, []
    with cluster.worker(package) as victim:

        def kill_while_sketching(self, task):
            answer = result(self, task)
            if task.key.startswith("sketch") and not killed:
                victim.kill()  # with tasks in hand, and the counts that they share
                killed.append(victim.wait())
            return answer

        monkeypatch.setattr(DaskExecutor, "result", kill_while_sketching)
        assert cli(f"dedupe {people} -o there {DEDUPE} {cluster.address}")[0] == 0
    assert killed and pq.read_table("there").equals(pq.read_table("here"))
    assert sorted(each.name for each in Path().iterdir()) == ["here", "there"]


def test_a_worker_that_cannot_see_the_files_is_named(cluster, small_parts, cli, few_people):
    pq.write_table(few_people, "in.parquet")
    hide = "import os; os.real, os.access = os.access, lambda p, *a: 'in.parquet' not in str(p)"
    cluster.client.run(exec, hide, {})
    try:
        status, _, errors = cli(f"dedupe in.parquet -o out {DEDUPE} {cluster.address}")
    finally:
        cluster.client.run(exec, "import os; os.access = os.real", {})
    assert status == 2 and "cannot read" in errors and "in.parquet" in errors
    assert [each.name for each in Path().iterdir()] == ["in.parquet"]


def test_versions_of_dask_that_differ_are_named(cluster, monkeypatch):
    monkeypatch.setattr("distributed.__version__", "2020.1.0")
    with pytest.raises(saltus.InputError, match=r"this machine has 2020\.1\.0, the scheduler has"):
        saltus.connect(cluster.address).__enter__()


def test_an_unreachable_scheduler_gets_one_line(row, cli, monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 1)
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    status, _, errors = cli(f"{row} -o out.txt --scheduler 127.0.0.1:{port}")
    assert status == 2 and errors.count("\n") == 1 and "no Dask scheduler answered" in errors


def test_an_address_that_dask_cannot_read_gets_one_line(row, cli):
    status, _, errors = cli(f"{row} -o out.txt --scheduler tcp://127.0.0.1:port")
    assert status == 2 and errors.count("\n") == 1 and "cannot use the address" in errors


def test_the_extra_is_named_when_dask_is_missing(monkeypatch):
    monkeypatch.setattr(plugin, "find_spec", lambda name: None)
    with pytest.raises(saltus.InputError, match=r"saltus\[dask\]"), saltus.connect("tcp://"):
        pass
