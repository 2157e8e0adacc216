"""What the benchmarks share: the labelled data beside the checkout, and table printing."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

SHARED = Path(os.environ.get("SALTUS_SHARED", Path(__file__).resolve().parents[2] / "shared"))
PRIMITIVES = ("shatter", "make-singleton", "merge-entities", "similar-mention")
LABELLED = {"id": "id", "truth": "cluster"}


def tool(name: str, *arguments: object) -> str:
    """Run one of the independent scripts, and return what it prints."""
    script = SHARED / "tools" / name
    if not script.exists():
        sys.exit(f"{script} is missing. Set SALTUS_SHARED to the folder with data/ and tools/.")
    command = [sys.executable, str(script), *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def split(name: str, fold: int, folder: Path) -> None:
    """Write train.csv, test.csv and truth.csv for a set such as "cora" or "cora/fields"."""
    source = SHARED / "data" / "er" / (name if "/" in name else f"{name}/records")
    tool("folds.py", source.with_suffix(".csv"), fold, folder)


def split_tokens(name: str, fold: int, folder: Path) -> None:
    """Write train.jsonl, test.jsonl, test.txt and truth.csv for a set of labelled strings."""
    sources = [SHARED / "data" / each / name / "tokens.jsonl" for each in ("references", "er")]
    tool("folds.py", sources[0] if sources[0].exists() else sources[1], fold, folder)


def read_lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def labelled_test(folder: Path) -> list[dict[str, str]]:
    rows = zip(read_rows(folder / "test.csv"), read_rows(folder / "truth.csv"), strict=True)
    return [record | truth for record, truth in rows]


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|" + "---|" * len(cells))
