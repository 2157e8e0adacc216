"""GraphML. networkx's reader drops the defaults of keys for all, and edges with equal data."""

from pathlib import Path
from typing import Any
from xml.parsers import expat

import numpy as np

from saltus import InputError
from saltus_formats.graphs import lines
from saltus_formats.graphs.network import Network
from saltus_formats.graphs.weights import Weighting

Element = dict[str, Any]  # its attributes, with its `line`, and its `data` by key


class _Document:
    def __init__(self, text: str, path: Path) -> None:
        self.path, self.parser = path, expat.ParserCreate()
        self.found: dict[str, list[Element]] = {"graph": [], "key": [], "node": [], "edge": []}
        self._open: list[tuple[str, Element]] = []
        self.parser.StartElementHandler, self.parser.EndElementHandler = self._start, self._end
        self.parser.CharacterDataHandler = self._text
        self.parser.EntityDeclHandler = lambda *_: self._refuse(
            "it declares an XML entity, and those are never expanded. Write its text in place"
        )
        try:
            self.parser.Parse(text.lstrip(), True)
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code)
            self._refuse(f"this is not well-formed XML ({cause}). Correct it, or get a whole copy")

    def _refuse(self, cause: str) -> None:
        raise InputError(f"{self.path}, line {self.parser.CurrentLineNumber}: {cause}.") from None

    def _start(self, tag: str, given: dict[str, Any]) -> None:
        tag = tag.rpartition(":")[2]
        if any(name in ("data", "default") for name, _ in self._open):
            tag = ""  # a drawing program's own markup
        elif tag == "hyperedge":
            self._refuse("a hyperedge starts here. Save edges that have two ends")
        elif tag == "graph" and self.found["graph"]:
            self._refuse("a second graph starts here. Save one flat graph")
        elif tag == "node" and "id" not in given:
            self._refuse("this node has no id. Give it one")
        elif tag == "edge" and not {"source", "target"} <= given.keys():
            self._refuse("this edge lacks a source or a target. Give it both")
        self._open.append((tag, given | {"line": self.parser.CurrentLineNumber, "data": {}}))
        self.found.get(tag, []).append(self._open[-1][1])

    def _end(self, _: str) -> None:
        self._open.pop()

    def _text(self, text: str) -> None:
        if len(self._open) > 1 and self._open[-1][0] in ("data", "default"):
            data, key = self._open[-2][1]["data"], self._open[-1][1].get("key")
            data[key] = data.get(key, "") + text

    def keys(self, owner: str) -> list[tuple[str, Element]]:
        own = (each for each in self.found["key"] if each.get("for", "all") in (owner, "all"))
        return [(each.get("attr.name") or each.get("id", ""), each) for each in own]

    def values(self, owner: str, name: str) -> list[str | None]:
        """Return each element's attribute, or else its default. Each type has a key of its own."""
        keys = [each for own, each in self.keys(owner) if own == name]
        default = next((each["data"][None] for each in keys if each["data"]), None)
        return [
            next(
                (each["data"][key.get("id")] for key in keys if key.get("id") in each["data"]),
                default,
            )
            for each in self.found[owner]
        ]


def read(text: str, top: lines.Line, path: Path, weighting: Weighting) -> Network:
    document = _Document(text, path)
    nodes, edges = document.found["node"], document.found["edge"]
    ends = [each[side] for each in edges for side in ("source", "target")]
    names = list(dict.fromkeys([*(each["id"] for each in nodes), *ends]))
    index = {name: at for at, name in enumerate(names)}
    pairs, weights = (
        np.array([index[each] for each in ends], int).reshape(-1, 2),
        np.ones(len(edges)),
    )
    known = [name for name, _ in document.keys("edge")]
    if edges and (key := weighting.among(known, str(path))) is not None:
        given = [1 if each is None else each for each in document.values("edge", key)]
        weights = weighting.of_objects(given, lambda at: f"{path}, line {edges[at]['line']}")
    usual = str(any(each.get("edgedefault") == "directed" for each in document.found["graph"]))
    is_arc = np.array(
        [each.get("directed", usual).lower() in ("true", "1") for each in edges], bool
    )
    directed = weighting.directs(bool(is_arc.any()))
    if directed and is_arc.any():  # among arcs, an undirected edge goes both ways
        pairs, weights = np.r_[pairs, pairs[~is_arc, ::-1]], np.r_[weights, weights[~is_arc]]
    # igraph numbers the nodes n0, n1 and so on, and keeps their names in an attribute.
    labels = document.values("node", "name")
    is_numbered = all(each == f"n{at}" for at, each in enumerate(names))
    if is_numbered and len(set(labels) - {None}) == len(names):
        names = labels
    return Network.of(names, pairs, weights, directed=directed)
