"""Reads the references that people labelled, as pieces with the labels of the shipped model."""

import gzip
import html
import json
import re
from collections.abc import Iterator
from pathlib import Path

from marking import Labelled, Text

from saltus_citations import locators

_ELEMENTS = {
    "author": "author",
    "orgname collaboration": "author",
    "editor": "editor",
    "title a": "title",
    "title j": "journal",
    "title m": "container-title",
    "title s": "collection-title",
    "date": "date",
    **dict.fromkeys(("biblscope vol", "biblscope volume"), "volume"),
    "biblscope issue": "issue",
    **dict.fromkeys(("biblscope pp", "biblscope page", "biblstruct page"), "pages"),
    "pubplace": "location",
    **dict.fromkeys(("publisher", "orgname"), "publisher"),
    **dict.fromkeys(("note report", "idno report"), "genre"),
}


def _of_markup(markup: str) -> Labelled:
    """TEI gives a book and the book around a chapter one element, and only the first is a title."""
    characters: list[tuple[str, str]] = []
    label = ""
    for at, part in enumerate(re.split(r"(<[^>]*>)", re.sub(r"<lb ?/>", " ", markup))):
        if at % 2 == 0:
            characters += [(each, label) for each in html.unescape(part)]
            continue
        tag, *kind = re.findall(r'(?<=<)/?\w+|(?<=")\w+(?=")', part.lower())
        label = _ELEMENTS.get(" ".join([tag, *kind[:1]])) or _ELEMENTS.get(tag, "note")
        label = "" if tag.startswith("/") else label
    text = Text("".join(each for each, _ in characters))
    text.labels = [label for _, label in characters]
    book = "".join(each for each, label in characters if label == "container-title")
    renamed = {}
    if "title" not in text.labels and not re.search(r"\b(Proc|Conf|Workshop|Symp|Meeting)", book):
        renamed["container-title"] = "title"
    if "volume" not in text.labels and "JHEP" in text.text:  # its issues are cited as volumes
        renamed["issue"] = "volume"
    text.labels = [renamed.get(each, each) for each in text.labels]
    return text.labelled()


def grobid(path: Path) -> Iterator[Labelled]:
    for line in gzip.decompress(path.read_bytes()).splitlines():
        yield _of_markup(json.loads(line)["markup"])


def _of_tokens(tokens: list[str], labels: list[str]) -> Labelled:
    """AnyStyle has one label for all of "1953;21(6):1087-92", so rules take such tokens apart."""
    text = Text(" ".join(tokens))
    given = [label for token, label in zip(tokens, labels, strict=True) for _ in f"{token} "][:-1]
    text.labels = ["" if each in locators.LABELS else each for each in given]
    for field, value in locators.locate(tokens, labels, "journal" in labels).items():
        text.claim(re.escape(value) + r"(?!\d)", field)
    return text.labelled(given)


def anystyle(path: Path) -> Iterator[Labelled]:
    for record in map(json.loads, path.read_text("utf-8").splitlines()):
        yield _of_tokens(record["tokens"], record["labels"])
