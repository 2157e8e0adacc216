"""Writes the result in the format that its file's name asks for, and the report."""

from pathlib import Path
from typing import Any

import saltus
from saltus_citations.entries import entries, table_of
from saltus_citations.papers import Citation, papers
from saltus_citations.parsing import Reading, by_string, reading
from saltus_formats import Table, table_format, write_json_lines, write_table

_MERGED, _AS_JSON_LINES = ("bibtex", "json", "ris"), ("jsonl", "text", None)
_FOUND = ("issue", "doi", "pmid", "arxiv")  # fields that need no label of their own


def _parsed(joint: Any) -> Reading:
    chain = joint.segmentation
    labels = by_string(chain.strings, chain.segments.items.values(), chain.labels)
    return reading(chain.strings, labels, joint.bridge.cuts)


def answer(joint: Any) -> Table:
    """Return each citation's fields, as a table of references, and any `entity`."""
    citations, _ = _citations(joint, confidence=False)
    pairs = zip(joint.segmentation.strings, citations, strict=True)
    strings = [string._replace(tokens=each.tokens) for string, each in pairs]
    table = table_of(strings, [each.fields for each in citations])
    entities = [str(each.entity) for each in citations]
    return table.with_column("entity", entities) if joint.bridge.merges else table


def _citations(joint: Any, confidence: bool) -> tuple[list[Citation], str]:
    """Entities are numbered in order of first appearance. Also returns the report's text."""
    clusters, numbers = joint.coref.clusters.items.values(), dict[int, int]()
    citations = [
        Citation(tokens, labels or [], fields, numbers.setdefault(cluster, len(numbers)), extra)
        for cluster, (tokens, labels, _, extra), fields in zip(
            clusters, *_parsed(joint), strict=True
        )
    ]
    if (matching := joint.coref.matching) is None:
        return citations, ""
    *columns, page = matching.review(
        clusters, confidence=confidence, report=bool(joint.bridge.report)
    )
    rows = zip(citations, *(each.tolist() for each in columns), strict=True)
    return [
        each._replace(entity=entity, confidence=sure, is_preprint=is_preprint, version_of=article)
        for each, entity, sure, is_preprint, article in rows
    ], page


def _judged(citation: Citation) -> dict[str, Any]:
    found = {"confidence": citation.confidence} if citation.confidence is not None else {}
    return found | ({"version_of": citation.version_of} if citation.version_of >= 0 else {})


def _table(citations: list[Citation], labels: list[str]) -> Table:
    kept = [key for key in ("id", "line", "marker") if any(key in c.extra for c in citations)]
    judged = ["confidence", "version_of"] * (citations[0].confidence is not None)
    more = [label for each in citations for label in each.fields]
    labels = list(dict.fromkeys([*labels, *_FOUND, *more]))
    own = [*kept, "entity", "text"]
    rows = [[*own, *(f"field_{x}" if x in own or x in judged else x for x in labels), *judged]]
    for each in citations:
        start = [*(str(each.extra.get(key, "")) for key in kept), str(each.entity)]
        end = [str(_judged(each).get(name, "")) for name in judged]
        rows.append(
            [*start, " ".join(each.tokens), *(each.fields.get(x, "") for x in labels), *end]
        )
    return Table(rows[0], rows[1:])


def write(joint: Any, path: Path) -> None:
    format, report = table_format(path), joint.bridge.report
    citations, page = _citations(joint, confidence=format not in _MERGED)
    if report:
        with saltus.replacing(report) as draft:
            draft.write_text(page, "utf-8")
    if format in _MERGED:
        merged = papers([each for each in citations if each.tokens])
        write_table(path, entries(merged, with_others=format == "bibtex"))
    elif format in _AS_JSON_LINES:
        write_json_lines(path, map(_record, citations))
    else:
        write_table(path, _table(citations, joint.segmentation.labels))


def _record(each: Citation) -> dict[str, Any]:
    own = {"tokens": each.tokens, "labels": each.labels, "entity": each.entity}
    return {**each.extra, **own, **_judged(each), "fields": each.fields}
