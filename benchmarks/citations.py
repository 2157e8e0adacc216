"""Token accuracy, pairwise F1 and speed of segmentation and citations, on unlabelled test text.

Usage: python benchmarks/citations.py [real|tagger|speed|joint|distinct|scale] [SET...]
`speed` runs CRFsuite beside saltus: $SALTUS_PEERS names a Python that has python-crfsuite.
Coref's prior has seen some of these labels: $SALTUS_PRIOR names one that has not.
"""

import gzip
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from rapidfuzz.process import cdist

import saltus
from common import FOLDS, SHARED, print_header, print_row, read_lines, sized, split_tokens, tool
from saltus_coref.matching.scoring import storage

TAGGED, MATCHED = ("cora_ie", "anystyle", "cora", "citeseer"), ("cora", "citeseer")
TWIN = 90  # the likeness of two texts, of 100, that the truth should not have called two papers
TEXT = {"pretokenized": True, "workers": 1}


def token_accuracy(folder: Path, name: str) -> float:
    truth, found = (read_lines(folder / each) for each in ("test.jsonl", name))
    assert [each["tokens"] for each in truth] == [each["tokens"] for each in found]
    right, given = ([label for row in rows for label in row["labels"]] for rows in (truth, found))
    return float(np.mean(np.array(right) == np.array(given)))


def f1(folder: Path, result: saltus.Result) -> float:
    rows = zip(read_lines(folder / "test.jsonl"), result.answer.column("entity"), strict=True)
    found = folder / "entities.csv"
    found.write_text("id,entity\n" + "".join(f"{row['id']},{entity}\n" for row, entity in rows))
    return json.loads(tool("score_clusters.py", folder / "truth.csv", found))["f1"]


def real() -> None:
    """Score the shipped model's fields on GROBID's references, none of which it was trained on."""
    data = SHARED / "data/references/grobid/dev.jsonl.gz"
    printed = tool("score_references.py", data, Path(sys.executable).with_name("saltus"))
    whole = json.loads(printed.splitlines()[-1])
    columns = "all_six", "author", "title", "year", "container", "volume", "pages"
    print_header("Group", "References", *columns)
    for name, shares in {"all": whole, **whole["groups"]}.items():
        print_row(name, shares["references"], *(f"{shares[each]:.3f}" for each in columns))


def tagger(folder: Path) -> list[float]:
    model = saltus.train("segmentation", folder / "train.jsonl")
    saltus.run(model, folder / "test.txt", **TEXT).write(folder / "out.jsonl")
    fields = saltus.evaluate(model, folder / "test.jsonl").metrics["field-f1"]
    return [token_accuracy(folder, "out.jsonl"), fields]


def speed(folder: Path) -> list[float]:
    """Both taggers are timed in CPU seconds, from a loaded model and the text to the labels."""
    model = saltus.train("segmentation", folder / "train.jsonl")
    saltus.run(model, ["This loads the kernels."])
    python, script = os.environ.get("SALTUS_PEERS", sys.executable), "run_crfsuite.py"
    peer = [python, SHARED / "peers" / script, "train.jsonl", "test.txt", "peer"]
    times = json.loads(subprocess.run(peer, cwd=folder, check=True, capture_output=True).stdout)
    began = time.process_time()
    tokens = len(saltus.run(model, folder / "test.txt", **TEXT).values["token"])
    speeds = tokens / (time.process_time() - began), tokens / times["tag_s"]
    return [*speeds, speeds[0] / speeds[1]]


def text_only(folder: Path, **settings: Any) -> float:
    train, test = (
        [
            {"text": " ".join(each["tokens"]), "cluster": each["cluster"]}
            for each in read_lines(path)
        ]
        for path in (folder / "train.jsonl", folder / "test.jsonl")
    )
    model = saltus.train("coref", train, truth="cluster", workers=1, **settings)
    return f1(folder, saltus.run(model, [{"text": each["text"]} for each in test], workers=1))


def joint(folder: Path) -> list[float]:
    began = time.process_time()
    model = saltus.train("citations", folder / "train.jsonl", workers=1, samples=sized(None, 300))
    together = saltus.run(model, folder / "test.txt", **TEXT)
    seconds = time.process_time() - began
    results = saltus.run(model, folder / "test.txt", pipeline=True, **TEXT), together
    row = [text_only(folder), text_only(folder, templates="pairwise-affinity")]
    merged = saltus.run(model, folder / "test.txt", merge_versions=True, **TEXT)
    row += [f1(folder, each) for each in (*results, merged)]
    for each in results:
        each.write(folder / "out.jsonl")
        row.append(token_accuracy(folder, "out.jsonl"))
    return [*row, seconds]


def distinct(name: str) -> None:
    """Give the shipped model one citation of each paper, drawn anew five times."""
    papers: dict[str, list[str]] = {}
    with tempfile.TemporaryDirectory() as folder:
        split_tokens(name, 0, Path(folder))
        for each in (
            r for part in ("train", "test") for r in read_lines(Path(folder, f"{part}.jsonl"))
        ):
            papers.setdefault(each["cluster"], []).append(" ".join(each["tokens"]))
    shares, twins = [], []
    for rng in map(np.random.default_rng, range(sized(5, 1))):
        texts = [each[rng.integers(len(each))] for each in papers.values()]
        found = saltus.run(saltus.shipped_model("citations"), texts, time_limit=60).values[
            "mention"
        ]
        shares.append(np.mean(np.bincount(found)[found] > 1))
        bare = [re.sub(r"[\W_]", "", text).lower() for text in texts]
        twins.append(np.mean((cdist(bare, bare, score_cutoff=TWIN) > 0).sum(axis=1) > 1))
    print_row(name, len(papers), *(f"{np.mean(each):.4f}" for each in (shares, twins)))


def scale() -> None:
    """Time the whole command, the better of two runs."""
    print_header("File", "References", "Papers", "Seconds")
    command = [
        Path(sys.executable).with_name("saltus"),
        "citations",
        "run",
        "in.txt",
        "-o",
        "o.jsonl",
    ]
    files = ("never_converges", None), ("refs10000", 1000), ("refs10000", None)
    for name, count in sized(files, [("refs10000", 10)]):
        packed = (SHARED / f"cases/large/{name}.txt.gz").read_bytes()
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "in.txt").write_bytes(
                b"\n".join(gzip.decompress(packed).splitlines()[:count])
            )
            seconds = []
            for _ in range(sized(2, 1)):
                began = time.perf_counter()
                subprocess.run(command, cwd=folder, check=True, capture_output=True)
                seconds.append(time.perf_counter() - began)
            found = [each["entity"] for each in read_lines(Path(folder, "o.jsonl"))]
        print_row(name, len(found), len(set(found)), f"{min(seconds):.1f}")


def table(measure: Callable, names: Sequence[str], folds: int, *columns: str) -> None:
    def show(name: str, fold: object, row: Sequence[float]) -> None:
        print_row(name, fold, *(f"{x:.4f}" if x <= 1 else f"{x:,.1f}" for x in row))

    print_header("Set", "Fold", *columns)
    for name in names:
        rows = []
        for fold in range(folds):
            with tempfile.TemporaryDirectory() as folder:
                split_tokens(name, fold, Path(folder))
                rows.append(measure(Path(folder)))
            show(name, fold, rows[-1])
        if folds > 1:
            show(name, "mean", np.mean(rows, axis=0))


def main() -> None:
    part, *names = sys.argv[1:] or ["all"]
    storage.PRIOR = Path(os.environ.get("SALTUS_PRIOR", storage.PRIOR))
    if part in ("real", "all"):
        real()
    if part in ("tagger", "all"):
        table(tagger, names or TAGGED, len(FOLDS), "Token accuracy", "Field F1")
    if part in ("speed", "all"):
        table(speed, names or TAGGED, 1, "Tokens/s", "CRFsuite's", "Ratio")
    if part in ("joint", "all"):
        columns = "F1, pair-odds", "pairwise-affinity", "pipeline", "joint", "versions merged"
        table(
            joint,
            names or MATCHED,
            len(FOLDS),
            *columns,
            "Accuracy, pipeline",
            "joint",
            "CPU seconds",
        )
    if part in ("distinct", "all"):
        print_header("Set", "Papers", "Share merged", "Share with a near copy")
        for name in names or MATCHED:
            distinct(name)
    if part in ("scale", "all"):
        scale()


if __name__ == "__main__":
    main()
