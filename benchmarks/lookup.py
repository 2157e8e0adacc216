"""How long an index of generated people takes to load, and to answer one record or a batch.

Usage: python benchmarks/lookup.py FOLDER [RECORDS]

FOLDER keeps the generated people. The last 1% are looked up in a run on the rest.
"""

import sys
import time
from pathlib import Path

import numpy as np

import saltus_coref
from common import pair_scores, print_header, print_row
from dedupe import entities
from saltus_formats import read_table
from scale import people_file

SINGLE = 1000


def timed(work):
    began = time.perf_counter()
    return work(), time.perf_counter() - began


def main(folder: Path, count: int) -> None:
    table = read_table(people_file(folder, count))
    truth = table.array("cluster").dictionary_encode().indices.to_numpy()
    flags, is_old = {"id": "id", "ignore": "cluster"}, np.arange(count) < count * 99 // 100
    full, run = timed(lambda: entities(saltus_coref.dedupe(table, **flags)))
    found, new = saltus_coref.dedupe(table.take(is_old), **flags), table.take(~is_old)
    index, load = timed(lambda: saltus_coref.Index(found, **flags))
    placed, batch = timed(lambda: index.lookup(new))
    records = new.to_arrow().to_pylist()[:SINGLE]
    times = 1000 * np.array([timed(lambda each=each: index.lookup(each))[1] for each in records])
    print_header("What", "Measured")
    print_row("F1 of a full run", f"{pair_scores(full, truth)[2]:.4f}")
    together = np.r_[entities(found), entities(placed)]
    print_row("F1 with the last 1% looked up", f"{pair_scores(together, truth)[2]:.4f}")
    print_row("Loading the index", f"{load:.1f} s, or {load / run:.2f} of the full run")
    print_row(f"A batch of {len(new):,}", f"{1000 * batch / len(new):.2f} ms a record")
    for name, share in (("median", 50), ("99th percentile", 99)):
        print_row(f"One record: {name}", f"{np.percentile(times, share):.1f} ms")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 1_000_000)
