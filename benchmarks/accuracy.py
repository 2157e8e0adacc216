"""Pairwise F1 with labels, over three folds, by the independent scorer.

Usage: python benchmarks/accuracy.py [--folds=012] [--shipped] [SET[:LEARNER]...]

Each set is trained from a prior that never saw it, or with --shipped from the one that ships.
Naming a learner gives the paper's model.
"""

import contextlib
import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import saltus
from common import BY_SOURCE, held_out_prior, print_header, print_row, split, tool

RUNS = (
    *("cora", "cora/fields", "cora1295", "cora1295/fields", "restaurants", "dblp_acm", "abt_buy"),
    *("chicago_sites", "musicbrainz20k", "febrl3", "splink_historical_50k"),
    *("sysreview_respiratory", "citeseer", "affiliations", "aminer_authors", "amazon_google"),
    *("cora1295:samplerank", "cora1295:q-lambda", "cora1295:samplerank-paper", "cora:samplerank"),
)


def one_fold(name: str, learner: str | None, fold: int) -> tuple[float, float]:
    """Return the F1, and the CPU seconds that training and running took."""
    prior = contextlib.nullcontext() if "--shipped" in sys.argv else held_out_prior(name)
    with tempfile.TemporaryDirectory() as place, prior:
        folder = Path(place)
        split(name, fold, folder)
        began = time.process_time()
        given = {"id": "id", "source": "source" if name in BY_SOURCE else None, "workers": 1}
        model = saltus.train(
            "coref", folder / "train.csv", truth="cluster", learner=learner, **given
        )
        saltus.run(model, folder / "test.csv", **given).write(folder / "out.csv")
        seconds = time.process_time() - began
        scores = tool("score_clusters.py", folder / "truth.csv", folder / "out.csv")
    return json.loads(scores)["f1"], seconds


def main() -> None:
    folds = next((each[8:] for each in sys.argv if each.startswith("--folds=")), "012")
    print_header("Set", "Mean F1", "By fold", "CPU seconds a fold")
    for run in [each for each in sys.argv[1:] if not each.startswith("--")] or RUNS:
        name, _, learner = run.partition(":")
        results = [one_fold(name, learner or None, int(fold)) for fold in folds]
        scores, seconds = zip(*results, strict=True)
        each = ", ".join(f"{each:.3f}" for each in scores)
        print_row(run, f"{statistics.mean(scores):.4f}", each, f"{statistics.median(seconds):.1f}")


if __name__ == "__main__":
    main()
