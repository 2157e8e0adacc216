"""Writes the result in the format that its file's name asks for."""

import itertools
from pathlib import Path
from typing import Any

from saltus_citations.entries import entries
from saltus_citations.papers import Citation, papers
from saltus_formats import Table, write_json_lines, write_table

_BIBTEX = (".bib", ".bibtex")
_MERGED, _TABLES = (*_BIBTEX, ".json", ".ris"), (".csv", ".tsv", ".xlsx", ".parquet")


def _citations(joint: Any) -> list[Citation]:
    """Entities are numbered in order of first appearance."""
    chain, numbers = joint.segmentation, dict[int, int]()
    labels = [chain.labels[value] for value in chain.segments.items.values()]
    clusters, spans = joint.coref.clusters.items.values(), itertools.pairwise(chain.start)
    return [
        Citation(each.tokens, labels[a:b], numbers.setdefault(cluster, len(numbers)), each.extra)
        for each, cluster, (a, b) in zip(chain.strings, clusters, spans, strict=True)
    ]


def _table(citations: list[Citation], labels: list[str]) -> Table:
    kept = [key for key in ("id", "line", "marker") if any(key in c.extra for c in citations)]
    own = [*kept, "entity", "text"]
    rows = [[*own, *(f"field_{label}" if label in own else label for label in labels)]]
    for each in citations:
        fields = each.fields()
        start = [*(str(each.extra.get(key, "")) for key in kept), str(each.entity)]
        rows.append([*start, " ".join(each.tokens), *(fields.get(label, "") for label in labels)])
    return Table(rows[0], rows[1:])


def write(joint: Any, path: Path) -> None:
    citations = _citations(joint)
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in _MERGED:
        merged = papers([each for each in citations if each.tokens])
        write_table(path, entries(merged, with_others=suffix in _BIBTEX))
    elif suffix in _TABLES:
        write_table(path, _table(citations, joint.segmentation.labels))
    else:
        records = (
            {**c.extra, "tokens": c.tokens, "labels": c.labels}
            | {"entity": c.entity, "fields": c.fields()}
            for c in citations
        )
        write_json_lines(path, records)
