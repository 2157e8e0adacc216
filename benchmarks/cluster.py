"""`saltus dedupe --scheduler` on a local Dask cluster: F1, time by stage, and each process's peak.

python benchmarks/cluster.py 1000000 --compare     also runs in one process
python benchmarks/cluster.py 10000000 --data DIR   keeps the generated Parquet files in DIR
"""

import argparse
import json
import logging
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import distributed
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from common import pair_scores, print_header, print_row, sized, tool


def generate(records: int, folder: Path, scratch: Path) -> None:
    tool("make_people.py", records, scratch / "people.csv")
    as_text = pa.csv.ConvertOptions(column_types={"id": pa.string(), "birth_date": pa.string()})
    blocks = pa.csv.ReadOptions(block_size=2**24)
    folder.mkdir(parents=True)
    for at, batch in enumerate(pa.csv.open_csv(scratch / "people.csv", blocks, None, as_text)):
        pq.write_table(pa.table(batch), folder / f"part-{at:03}.parquet")


def quality(output: Path) -> list[str]:
    """Return pairwise F1, precision and recall."""

    table = pq.read_table(output, columns=["cluster", "entity"])
    truth = table["cluster"].combine_chunks().dictionary_encode().indices.to_numpy()
    precision, recall, f1 = pair_scores(table["entity"].to_numpy(), truth)
    return [f"{each:.4f}" for each in (f1, precision, recall)]


def usage() -> tuple[float, float]:
    """Return this process's CPU seconds, and its peak resident GiB."""
    used = resource.getrusage(resource.RUSAGE_SELF)
    return used.ru_utime + used.ru_stime, used.ru_maxrss / 2**20


def dedupe(data: Path, output: Path, *flags: object) -> tuple[dict, float, tuple[float, float]]:
    """Return the command's own figures, its wall time and its usage."""
    stats, began = output.with_suffix(".json"), time.perf_counter()
    line = ["dedupe", data, "-o", output, "--ignore", "id,cluster", "--stats", stats, *flags]
    process = subprocess.Popen([sys.executable, "-m", "saltus", *map(str, line)])
    _, status, used = os.wait4(process.pid, 0)
    if status:
        sys.exit("saltus dedupe failed.")
    spent = used.ru_utime + used.ru_stime, used.ru_maxrss / 2**20
    return json.loads(stats.read_text()), time.perf_counter() - began, spent


def on_cluster(data: Path, output: Path, workers: int) -> tuple[dict, float, dict]:
    with (
        distributed.LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            memory_limit="6GiB",
            silence_logs=logging.ERROR,
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        before, started = usage()[0], set(client.nthreads())
        stats, wall, own = dedupe(data, output, "--scheduler", cluster.scheduler_address)
        used = client.run(usage)
        if set(used) != started:
            sys.exit("A worker was restarted, so its peak is unknown.")
        processes = {f"worker {at}": each for at, each in enumerate(used.values(), 1)}
        return stats, wall, processes | {"client": own, "scheduler": (usage()[0] - before, None)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("records", type=int)
    parser.add_argument("--data", type=Path, help="Parquet to use, made if it is missing")
    parser.add_argument("--workers", type=int, default=sized(2, 1))
    parser.add_argument("--compare", action="store_true", help="also run in one process")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        data = given.data or scratch / "people"
        if not data.exists():
            generate(given.records, data, scratch)
        stats, wall, processes = on_cluster(data, scratch / "cluster", given.workers)
        runs = {"cluster": (wall, sum(cpu for cpu, _ in processes.values()))}
        if given.compare:
            _, wall, own = dedupe(data, scratch / "one.parquet", "--workers", given.workers)
            runs["one.parquet"], processes["in process"] = (wall, own[0]), own
        print_header("Run", "Records", "F1", "Precision", "Recall", "Wall s", "CPU s")
        for output, seconds in runs.items():
            label = "Dask" if output == "cluster" else "In process"
            times = (f"{each:.0f}" for each in seconds)
            print_row(label, f"{stats['records']:,}", *quality(scratch / output), *times)
    print_header("Stage", "Wall s", "CPU s of tasks")
    for stage, seconds in stats["stages"].items():
        print_row(stage, f"{seconds:.1f}", f"{stats['cpu'][stage]:.1f}")
    print_header("Process", "CPU s", "Peak GiB")
    for process, (cpu, peak) in processes.items():
        print_row(process, f"{cpu:.0f}", "-" if peak is None else f"{peak:.2f}")
    print(f"\n{stats['candidates']:,} candidate pairs, {stats['rounds']} rounds of sampling.")


if __name__ == "__main__":
    main()
