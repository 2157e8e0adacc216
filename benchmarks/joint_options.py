"""Options across two domains: primitives, designed options and discovered ones, side by side.

Options are discovered on each fold's training citations, and measured on an excerpt of its test
citations. Usage: python benchmarks/joint_options.py [joint|transfer] [SET...]
`transfer` rebuilds coref's options on segmentation, by role.
"""

import functools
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
    print_header,
    print_row,
    read_lines,
    sized,
    split,
    split_tokens,
)
from designed_options import DESIGNED
from saltus_citations.references import excerpt
from saltus_coref.domain.measuring import arrivals

LABELLING = ("relabel-token", "relabel-segment", "shift-boundary")
JOINT = (*PRIMITIVES, *LABELLING, "copy-labels")
BY_ROLE = (*LABELLING, "split-segment", "isolate-token", "merge-segments")
SEEDS = range(sized(7, 1))  # a fold
# A run that has not arrived after so many samples counts as stuck, and in full.
CAP = sized(1_000_000, 500)
SAMPLES = sized(None, 300)  # of training
Totals = dict[str, list[tuple[float, ...]]]


def race(problem: saltus.Problem, proposers: Any, rows: dict[str, Any], totals: Totals) -> None:
    """The target is 95% of the metric that the primitives reach in the limit."""
    problem.search(proposers=proposers, options=(), start="random", samples=CAP)
    target = 0.95 * problem.measure()
    for row, settings in ({"primitives": {}} | rows).items():
        given = {"proposers": proposers, "options": ()} | settings
        arrivals(problem, target, [0], 1, **given)  # loads the kernels
        for seed in SEEDS:
            began = time.process_time()
            (run,) = arrivals(problem, target, [seed], CAP, **given)
            seconds = time.process_time() - began
            totals[row].append((run.samples, run.calls, seconds, not run.reached))


def joint(name: str, fold: int, folder: Path, totals: Totals) -> None:
    split_tokens(name, fold, folder)
    model = saltus.train("citations", folder / "train.jsonl", workers=1, samples=SAMPLES)
    found = saltus.discover(model, folder / "train.jsonl", proposers=JOINT, **BRIEF).options
    print(f"{name}, fold {fold}:", *found, sep="\n  ", flush=True)
    rows = {
        "primitives, learned mix": {"mix": "learned"},
        "+ designed options": {"options": DESIGNED},
        "+ discovered options": {"options": found},
        "+ designed options, learned mix": {"options": DESIGNED, "mix": "learned"},
        "+ discovered options, learned mix": {"options": found, "mix": "learned"},
    }
    race(saltus.Problem(model, excerpt(read_lines(folder / "test.jsonl"), {})), JOINT, rows, totals)


@functools.cache
def coref_options() -> saltus.Discovery:
    with tempfile.TemporaryDirectory() as folder:
        split("citeseer", 0, Path(folder))
        data, settings = (
            Path(folder) / "train.csv",
            {"proposers": PRIMITIVES, "workers": 1, **LABELLED},
        )
        model = saltus.train("coref", data, templates="pairwise-affinity", **settings)
        return saltus.discover(model, data, **settings, **BRIEF)


def transfer(name: str, fold: int, folder: Path, totals: Totals) -> None:
    coref_options().save(folder / "options.json")
    borrowed = saltus.load_options(folder / "options.json", "segmentation")
    print(f"{name}, fold {fold}:", *borrowed, sep="\n  ", flush=True)
    split_tokens(name, fold, folder)
    model = saltus.train("segmentation", folder / "train.jsonl", samples=SAMPLES)
    problem = saltus.Problem(model, read_lines(folder / "test.jsonl")[:120])
    race(problem, BY_ROLE, {"+ coref's options, by role": {"options": borrowed}}, totals)


def table(measure: Any, name: str) -> None:
    totals: Totals = defaultdict(list)
    for fold in FOLDS:
        with tempfile.TemporaryDirectory() as folder:
            measure(name, fold, Path(folder), totals)
        for row, runs in totals.items():
            print(f"  {row}:", np.mean(runs[-len(SEEDS) :], axis=0).round(3).tolist(), flush=True)
    base = np.mean(totals["primitives"], axis=0)[:3]
    print_header(name, "Samples", "Calls", "CPU seconds", "Stuck")
    for row, runs in totals.items():
        shares = (f"{each:.3f}" for each in np.mean(runs, axis=0)[:3] / base)
        print_row(row, *shares, sum(run[3] for run in runs))
    print(f"\nThe primitives take {base[0]:,.0f} samples and {base[2]:.3f} s.\n")


def main() -> None:
    part, *names = sys.argv[1:] or ["both"]
    for name in () if part == "transfer" else names or ["cora"]:
        table(joint, name)
    for name in () if part == "joint" else names or ["cora_ie"]:
        table(transfer, name)


if __name__ == "__main__":
    main()
