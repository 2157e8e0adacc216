"""One spelling for the values that exporters spell in many ways."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

PEOPLE = ("author", "editor")
_DOI = re.compile(r"(?<![\d.])10\.\d{4,9}(?:\.\d+)*/\S+")
_LINE_END = re.compile(r"[\x00-\x08\n-\x1f\x7f\x85\u2028\u2029]+")


def cell(column: str, texts: Sequence[str]) -> str:
    """Join what a reference's fields say about one column."""
    if column in PEOPLE:
        return " and ".join(" ".join(each.split()) for each in texts)
    if column == "pages":
        return pages("-".join(dict.fromkeys(texts)))
    text = (" " if column in ("title", "abstract") else "; ").join(texts)
    if column in ("title", "journal"):
        return " ".join(text.split())
    if column == "doi":
        return doi(texts[0]) or doi(text) or text
    if column == "pmid":
        return pmid(texts[0]) or text
    return (year(text) or text) if column == "year" else text


def doi(text: str) -> str:
    """Return the bare DOI in lower case, or "" if there is none."""
    found = _DOI.search(unquote(text).replace("\\_", "_"))
    bare = found[0].lower().rstrip(".,;") if found else ""
    return bare[:-1] if bare.endswith(")") and "(" not in bare else bare


def pmid(text: str) -> str:
    found = re.fullmatch(
        r"(?i)(?:(?:pmid|pubmed|medline)[: ]*|\S*pubmed\S*/)?0*(\d{1,9})(?:\.0|/)?", text[:200]
    )
    return found[1] if found else ""


def year(text: str) -> str:
    found = re.search(r"(?<!\d)(1[5-9]\d\d|2[01]\d\d)(?:\d{4})?(?!\d)", text)
    return found[1] if found else ""


def pages(text: str) -> str:
    """Write a range with one hyphen, and in full: MEDLINE's 647-57 is 647-657."""
    text = re.sub(r" ?[-\u2010-\u2015]+ ?", "-", " ".join(text.split()))
    found = re.fullmatch(r"(\d+)-(\d+)", text)
    if found and len(found[2]) < len(found[1]):
        last = found[1][: -len(found[2])] + found[2]
        return f"{found[1]}-{last}" if last > found[1] else text
    return text


def identifiers(links: str) -> dict[str, str]:
    """Return the DOI and PMID that links to doi.org and PubMed give away."""
    resolver = re.search(r"doi\.org/(\S+)", links)
    pubmed = re.search(r"(?:pubmed\.ncbi\.nlm\.nih\.gov|nih\.gov/pubmed)/(\d+)", links)
    return {"doi": doi(resolver[1]) if resolver else "", "pmid": pubmed[1] if pubmed else ""}


def person(name: str) -> str:
    """Keep a name such as "Food and Drug Administration" whole, as BibTeX does."""
    return f"{{{name.strip()}}}" if " and " in name else name


def people(cell: str) -> list[str]:
    """Split names at "and", except inside braces. The braces stay."""
    names, depth, start = [], 0, 0
    for mark in re.finditer(r"[{}]|(?<=\s)(?:and|AND)(?=\s)", cell):
        depth += (mark[0] == "{") - (mark[0] == "}")
        if depth <= 0 and len(mark[0]) > 1:
            names.append(cell[start : mark.start()])
            start = mark.end()
    return [name.strip() for name in [*names, cell[start:]] if name.strip()]


def unbraced(name: str) -> str:
    return name[1:-1] if re.fullmatch(r"\{[^{}]*\}", name) else name


def one_line(text: str) -> str:
    return _LINE_END.sub(" ", text).strip()
