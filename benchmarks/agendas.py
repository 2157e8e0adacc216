"""What options with an agenda save in seconds, on coref's defaults and on sampling trees.

Usage: python benchmarks/agendas.py coref|trees
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import saltus
from common import LABELLED, TOY_DISCOVERY, labelled_test, print_header, print_row, sized, split
from saltus import Agenda, Option
from saltus_parsing import examples

SETTLE, SEEDS = Agenda("settle", 300), range(sized(5, 2))
SECONDS = sized(1, 0.005)
COREF = {
    "none": (),
    "shipped": None,
    "detach, then merge": [
        Option("make-singleton", SETTLE, "make-singleton", SETTLE, "merge-neighbours", pass_on=True)
    ],
    "settle moves": [Option("make-singleton", SETTLE, "join-neighbour", pass_on=True)],
    "follow moves": [Option("join-neighbour", Agenda("follow", 48), "join-neighbour")],
}


def coref() -> None:
    """The default model, start and stopping rule. The seconds include making the gain table."""
    print_header("Set", *(f"{name}: CPU s, F1" for name in COREF))
    for name in sized(("cora", "citeseer", "affiliations", "febrl3"), ["cora"]):
        with tempfile.TemporaryDirectory() as folder:
            split(name, 0, Path(folder))
            model = saltus.train("coref", Path(folder, "train.csv"), **LABELLED)
            problem = saltus.Problem(model, labelled_test(Path(folder)), **LABELLED)
        cells = []
        for options in COREF.values():
            problem.search(options=options, samples=10)  # loads the kernels
            runs = []
            for seed in SEEDS:
                began = time.process_time()
                problem.search(options=options, seed=seed)
                runs.append((time.process_time() - began, problem.measure()))
            cells.append("{:.3f}, {:.3f}".format(*np.mean(runs, axis=0)))
        print_row(name, *cells)


def trees() -> None:
    """Discover by score on half of the small treebank, and sample the other half for a second."""
    bank = examples.treebank()[: sized(None, 12)]
    model = saltus.train("parsing", bank, splits=0, samples=0)
    found = saltus.discover(model, bank[::2], metric="score", **sized({"work": 1e6}, TOY_DISCOVERY))
    problem = saltus.Problem(model, bank[1::2])
    loops = [each.option for each in found.candidates if "<" in str(each.option)]
    print_header("Options", "Score at 1 s", "Standard error", "Broken")
    rows = {"none": (), **{f"kept: {each}": [each] for each in found.options}}
    for name, options in (rows | {f"best loop: {each}": [each] for each in loops[:1]}).items():
        runs = [
            problem.search(seconds=SECONDS, options=options, seed=seed)._whole for seed in SEEDS
        ]
        scores, broken = np.transpose(runs)
        error = scores.std(ddof=1) / len(scores) ** 0.5
        print_row(name, f"{scores.mean():.1f}", f"{error:.1f}", f"{broken.mean():g}")


if __name__ == "__main__":
    {"coref": coref, "trees": trees}[sys.argv[1]]()
