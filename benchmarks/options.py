"""What options save: work to the target F1, as a share of the four primitives' at a uniform mix.

Options are discovered on each fold's training records, and measured on its test records, from
random starts. Usage: python benchmarks/options.py [SET...]
"""

import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

import saltus
from common import (
    BRIEF,
    FOLDS,
    LABELLED,
    PRIMITIVES,
    labelled_test,
    print_header,
    print_row,
    sized,
    split,
)
from saltus_coref.domain import examples
from saltus_coref.domain.measuring import arrivals, final_f1, target_f1
from saltus_coref.reproduce.protocol import PAPER_MAPPINGS

SETS = ("cora1295", "cora", "citeseer", "affiliations", "febrl3", "restaurants")
SEEDS = range(sized(20, 1))
# A run that has not arrived after so many samples counts as stuck, and in full.
CAP = sized(3_000_000, 2000)
BASE, OPTIONS = "primitives", "+ options"


def names_options() -> tuple[saltus.Option, ...]:
    names = examples.names()
    model = saltus.train(
        "coref", names, truth="cluster", learner="samplerank", proposers=PRIMITIVES
    )
    return saltus.discover(model, names, truth="cluster", target=0.97, **BRIEF).options


def one_fold(name: str, fold: int, from_names: Any, totals: dict[str, list[Any]]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        split(name, fold, Path(folder))
        train, test = Path(folder, "train.csv"), labelled_test(Path(folder))
        model = saltus.train("coref", train, learner="samplerank", **LABELLED)
        began = time.perf_counter()
        found = saltus.discover(model, train, proposers=PRIMITIVES, **LABELLED, **BRIEF).options
        totals["discovery"].append(time.perf_counter() - began)
        print(f"{name}, fold {fold}:", *found, sep="\n  ", flush=True)
        rows: dict[str, dict[str, Any]] = {
            BASE: {},
            "primitives, learned mix": {"mix": "learned"},
            OPTIONS: {"options": found},
            "+ options, learned mix": {"options": found, "mix": "learned"},
            "+ options from the names": {"options": from_names},
            "default proposers": {"proposers": None, "options": ()},
            "default proposers, learned mix": {"proposers": None, "options": (), "mix": "learned"},
            "default proposers + shipped options": {"proposers": None},
            "default proposers + those discovered": {"proposers": None, "options": found},
        }
        if name.startswith("cora"):
            given = {"proposers": PRIMITIVES, "mappings": PAPER_MAPPINGS, **LABELLED}
            options = saltus.discover(model, train, **given, **BRIEF).options
            rows["+ options, the paper's mappings only"] = {"options": options}
    problem = saltus.Problem(model, test, **LABELLED)
    target = target_f1(problem, 0.95)
    for row, settings in rows.items():
        for run in arrivals(problem, target, SEEDS, CAP, **settings):
            totals[row].append((run.samples, run.calls, run.seconds, not run.reached))
    for row in (BASE, OPTIONS):
        totals[f"F1 {row}"] += final_f1(problem, SEEDS[:10], **rows[row])


def main() -> None:
    from_names = names_options()
    for name in sys.argv[1:] or SETS:
        totals: dict[str, list[Any]] = defaultdict(list)
        for fold in FOLDS:
            one_fold(name, fold, from_names, totals)
        seconds = ", ".join(f"{each:.0f}" for each in totals.pop("discovery"))
        plain, chained = (np.mean(totals.pop(f"F1 {row}")) for row in (BASE, OPTIONS))
        base = np.mean(totals[BASE], axis=0)[:3]
        print_header(name, "Samples", "Calls", "Seconds", "Stuck")
        for row, runs in totals.items():
            shares = (f"{each:.3f}" for each in np.mean(runs, axis=0)[:3] / base)
            print_row(row, *shares, sum(run[3] for run in runs))
        print(f"\nThe primitives take {base[0]:,.0f} samples and {base[2]:.3f} s.")
        print(f"Final F1 {plain:.4f}, with options {chained:.4f}. Discovery took {seconds} s.")


if __name__ == "__main__":
    main()
