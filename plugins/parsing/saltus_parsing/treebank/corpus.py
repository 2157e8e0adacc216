"""Opens a file or a folder, and tells trees from plain text."""

import logging
import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from saltus import InputError
from saltus_formats import read_text
from saltus_parsing.treebank.brackets import looks_like_trees, read_trees
from saltus_parsing.treebank.tree import Tree

TREE_SUFFIXES = {".mrg", ".ptb", ".psd", ".tree", ".trees", ".penn", ".parse"}
HEAD = 2**16  # characters that tell trees from other text
_TAGGED = re.compile(r"\([A-Z$.,:]{1,5} [^\s()]+\)")
_log = logging.getLogger("saltus")


class Corpus(NamedTuple):
    """Lines of text, or trees. `fault` says why the lines were not read as trees."""

    source: str
    lines: list[str]
    trees: list[Tree]
    fault: str = ""
    is_file: bool = True

    @property
    def texts(self) -> list[str]:
        """A file is one text, and so is each string of a list."""
        return ["\n".join(self.lines)] if self.is_file else self.lines

    def labelled(self) -> list[Tree]:
        if not self.trees:
            raise InputError(
                self.fault or f"{self.source}: it has no trees. Give a file of Penn brackets."
            )
        return self.trees


def as_corpus(data: Any, name: str = "data") -> Corpus:
    """Accept a Corpus, a path, or a list of strings: sentences, or trees in brackets."""
    if isinstance(data, Corpus):
        return data
    if isinstance(data, str | os.PathLike):
        return read_corpus(Path(data))
    if not isinstance(data, list | tuple) or not all(isinstance(each, str) for each in data):
        raise InputError(f"`{name}` must be a path, or a list of strings: sentences, or trees.")
    return _classify("\n".join(data), "the data", named_as_trees=False)._replace(
        lines=list(data), is_file=False
    )


def read_corpus(path: Path) -> Corpus:
    if not path.is_dir():
        return _classify(read_text(path), str(path), _named_as_trees(path))
    trees, skipped = list[Tree](), list[str]()
    for file in sorted(each for each in path.rglob("*") if each.is_file()):
        if any(part.startswith(".") for part in file.relative_to(path).parts):
            continue
        try:
            text = read_text(file)
        except InputError as error:
            if _named_as_trees(file):
                raise
            _log.warning("Passed over, though it may hold trees: %s", error)
            continue
        if _named_as_trees(file) or looks_like_trees(text[:HEAD]):
            trees += read_trees(text, str(file))
        else:
            skipped.append(file.name)
    if not trees:
        raise InputError(f"{path}: no file in it has trees. Give a folder of Penn brackets.")
    if skipped:
        more = f" and {len(skipped) - 3} more" if len(skipped) > 3 else ""
        _log.info("%s: passed over %s%s, as not trees.", path, ", ".join(skipped[:3]), more)
    return Corpus(str(path), [], trees)


def _named_as_trees(path: Path) -> bool:
    return not TREE_SUFFIXES.isdisjoint(suffix.lower() for suffix in path.suffixes)


def _classify(text: str, source: str, named_as_trees: bool) -> Corpus:
    lines = text.removesuffix("\n").split("\n") if text else []
    try:
        return Corpus(source, lines, list(read_trees(text, source)))
    except InputError as error:
        # A sentence may open with brackets, as in "(See (Fox 1999))", but not with several tags.
        if named_as_trees or (looks_like_trees(text) and len(_TAGGED.findall(text[:HEAD])) > 2):
            raise
        if not looks_like_trees(text):
            return Corpus(source, lines, [])
        return Corpus(source, lines, [], str(error))
