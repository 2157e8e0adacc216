"""Token accuracy and pairwise F1 over three folds, through the command line, on unlabelled text.

Usage: python benchmarks/citations.py [tagger|joint] [SET...]
`tagger` runs CRFsuite beside saltus, and needs python-crfsuite.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import saltus
from common import SHARED, print_header, print_row, read_lines, split, split_tokens, tool

TAGGED, MATCHED = ("cora_ie", "anystyle", "cora", "citeseer"), ("cora", "citeseer")


def command(folder: Path, *lines: str) -> float:
    """Run saltus commands as whole processes, and return the seconds that they took."""
    began = time.perf_counter()
    for line in lines:
        subprocess.run([sys.executable, "-m", "saltus", *line.split()], cwd=folder, check=True)
    return time.perf_counter() - began


def token_accuracy(folder: Path, name: str) -> float:
    truth, found = (read_lines(folder / each) for each in ("test.jsonl", name))
    assert [each["tokens"] for each in truth] == [each["tokens"] for each in found]
    right, given = ([label for row in rows for label in row["labels"]] for rows in (truth, found))
    return float(np.mean(np.array(right) == np.array(given)))


def f1(folder: Path, name: str) -> float:
    if name.endswith(".jsonl"):
        rows = zip(read_lines(folder / "test.jsonl"), read_lines(folder / name), strict=True)
        lines = "".join(f"{truth['id']},{found['entity']}\n" for truth, found in rows)
        (folder / (name := "entities.csv")).write_text(f"id,entity\n{lines}")
    return json.loads(tool("score_clusters.py", folder / "truth.csv", folder / name))["f1"]


def tagger(name: str, fold: int, folder: Path) -> list[float]:
    """Both taggers are timed in CPU seconds, from a loaded model and the text to the labels."""
    split_tokens(name, fold, folder)
    command(
        folder,
        "segmentation train train.jsonl -o model",
        "segmentation run test.txt --pretokenized --model model -o out.jsonl",
    )
    peer = [sys.executable, SHARED / "peers" / "run_crfsuite.py", "train.jsonl", "test.txt", "peer"]
    times = json.loads(subprocess.run(peer, cwd=folder, check=True, capture_output=True).stdout)
    model = saltus.Model.load(folder / "model")
    fields = saltus.evaluate(model, folder / "test.jsonl").metrics["field-f1"]  # loads the kernels
    began = time.process_time()
    tokens = len(saltus.run(model, folder / "test.txt", pretokenized=True).values["token"])
    speeds = tokens / (time.process_time() - began), tokens / times["tag_s"]
    accuracies = token_accuracy(folder, "out.jsonl"), token_accuracy(folder, "peer")
    return [*accuracies, fields, *speeds, speeds[0] / speeds[1]]


def joint(name: str, fold: int, folder: Path) -> list[float]:
    split(name, fold, folder)
    command(
        folder,
        "coref train train.csv --id id --truth cluster -o text",
        "coref run test.csv --id id --model text -o text.csv",
    )
    text_only = f1(folder, "text.csv")
    split_tokens(name, fold, folder)
    run = "citations run test.txt --pretokenized --model model"
    seconds = command(folder, "citations train train.jsonl -o model", f"{run} -o joint.jsonl")
    command(folder, f"{run} --pipeline -o pipeline.jsonl")
    outputs = "pipeline.jsonl", "joint.jsonl"
    scores = [measure(folder, each) for measure in (f1, token_accuracy) for each in outputs]
    return [text_only, *scores, seconds]


def table(measure, names, *columns: str) -> None:
    print_header("Set", "Fold", *columns)
    for name in names:
        rows = {}
        for fold in range(3):
            with tempfile.TemporaryDirectory() as folder:
                rows[fold] = measure(name, fold, Path(folder))
        for fold, row in (rows | {"mean": np.mean(list(rows.values()), axis=0)}).items():
            print_row(name, fold, *(f"{x:.4f}" if x <= 1 else f"{x:,.1f}" for x in row))


def main() -> None:
    part, *names = sys.argv[1:] or ["both"]
    if part != "joint":
        columns = "Accuracy", "CRFsuite's", "Field F1", "Tokens/s", "CRFsuite's", "Ratio"
        table(tagger, names or TAGGED, *columns)
    if part != "tagger":
        columns = "F1, text only", "pipeline", "joint", "Accuracy, pipeline", "joint", "Seconds"
        table(joint, names or MATCHED, *columns)


if __name__ == "__main__":
    main()
