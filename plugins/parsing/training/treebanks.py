"""The treebanks that the English parser learns from: those whose text is openly licensed."""

import csv
from pathlib import Path

from saltus_formats import read_text
from saltus_parsing.treebank.corpus import read_corpus
from saltus_parsing.treebank.tree import Tree

OPEN_GENRES = ("academic", "court", "interview", "news")  # of GUM: their text is CC BY
HELD_OUT = ("dev", "test", "test2")


def documents(folder: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(read_text(folder / "documents.tsv").splitlines(), delimiter="\t"))


def trees(folder: Path, split: str) -> list[Tree]:
    return read_corpus(folder / f"{split}.mrg.gz").trees


def open_gum(folder: Path, split: str) -> list[Tree]:
    own = [row for row in documents(folder) if row["split"] == split]
    genres = [row["document"].split("_")[1] for row in own for _ in range(int(row["trees"]))]
    return [
        t for t, genre in zip(trees(folder, split), genres, strict=True) if genre in OPEN_GENRES
    ]


def letters(words: list[str]) -> str:
    """Return what is left of a sentence without its case, marks and spaces."""
    return "".join(filter(str.isalnum, "".join(words).lower()))


def held_out(banks: Path, everyday: Path) -> set[str]:
    """Return the letters of every sentence that the parser is scored on, to keep them out."""
    files = [path for split in HELD_OUT for path in banks.glob(f"*/{split}.mrg.gz")]
    found = {letters(tree.words) for path in files for tree in read_corpus(path).trees}
    return found | {letters(line.split("\t")[1:]) for line in read_text(everyday).splitlines()}
