"""Gives a database's CSV or Excel export the columns that files of references have."""

import re
from collections.abc import Sequence

from saltus_formats.references import kinds, values, web_of_science
from saltus_formats.tables.table import Table

# Without case, spaces or punctuation, and the best first.
_HEADERS = {
    "type": "type itemtype referencetype",
    "author": "author authors authornames authorfullnames creator",
    "title": "title articletitle documenttitle itemtitle primarytitle",
    "journal": "journal sourcetitle publicationtitle journalbook journaltitle journalname "
    "secondarytitle containertitle pubtitle venue",
    "year": "year publicationyear pubyear publishedyear yearpublished",
    "volume": "volume journalvolume vol",
    "number": "number issue journalissue",
    "pages": "pages page pagination pagerange",
    "doi": "doi itemdoi digitalobjectidentifier doilink",
    "pmid": "pmid pubmedid medlinepmid",
    "abstract": "abstract abstractnote",
    "journal_abbreviation": "journalabbreviation abbreviatedsourcetitle journalisoabbreviation",
    "date": "date publicationdate",
    "editor": "editor editors",
    "publisher": "publisher",
    "issn": "issn",
    "isbn": "isbn",
    "url": "url link",
    "keywords": "keywords authorkeywords",
    "language": "language languageoforiginaldocument",
    "publication_type": "documenttype publicationtype",
    "affiliation": "affiliation affiliations",
    "note": "note notes",
}
_FIRST_PAGE, _LAST_PAGE = "pagestart startpage firstpage bp", "pageend endpage lastpage ep"
_WITH_INITIALS = re.compile(r"[^,]+ (?:[A-Z]\.?-?){1,4}\.?(?: Jr\.?)?")


def is_export(table: Table) -> bool:
    found = _columns(table).keys()
    has_usual = {"title", "author"} <= found and bool({"doi", "journal"} & found)
    return table.is_references or has_usual


def align_all(tables: Sequence[Table]) -> list[Table]:
    """Align exports that are read with references, or with exports of other databases."""
    headers = {frozenset(name.casefold() for name in each.columns) for each in tables}
    exports = all(map(is_export, tables))
    if any(each.is_references for each in tables) or (exports and len(headers) > 1):
        return [aligned(each) for each in tables]
    return list(tables)


def aligned(table: Table) -> Table:
    """Rename the columns that references have too, and spell their values alike."""
    if table.is_references:
        return table
    found = _columns(table)
    result = table._copy()
    result.is_references = True
    for column, header in found.items():
        result.columns[table.columns.index(header)] = column
        if column in ("type", "doi", "pmid", "pages", *values.PEOPLE):
            texts = [_cell(column, each) for each in table.column(header, "references")]
            result = result.with_column(column, texts)
        else:
            result = result.with_column(column, table.array(header, "references"))
    ends = [_find(table, each) for each in (_FIRST_PAGE, _LAST_PAGE)]
    if "pages" not in found and ends[0]:
        pairs = zip(*(table.column(each, "references") for each in ends if each), strict=True)
        ranges = [values.cell("pages", [page for page in pair if page]) for pair in pairs]
        result = result.with_column("pages", ranges)
    if "year" not in found and "date" in found:
        result = result.with_column("year", map(values.year, result.column("date", "references")))
    return result


def _columns(table: Table) -> dict[str, str]:
    """Return the header of each column that the table has."""
    if {"PT", "AU", "TI", "SO"} <= set(table.columns):
        headers = {c: " ".join(tags).lower() for c, tags in web_of_science.TAGS.items()}
        headers |= {"pages": "", "type": ""}
    else:
        headers = _HEADERS
    found = {c: c if c in table.columns else _find(table, names) for c, names in headers.items()}
    return {column: header for column, header in found.items() if header}


def _find(table: Table, names: str) -> str | None:
    bare = {re.sub(r"[\W_]", "", each.casefold()): each for each in reversed(table.columns)}
    return next((bare[name] for name in names.split() if name in bare), None)


def _cell(column: str, text: str) -> str:
    if not text.strip():
        return text
    if column == "type":
        return kinds.word(text)
    if column not in values.PEOPLE:
        return values.cell(column, [text.strip()])
    if ";" in text:
        names = text.split(";")
    elif all(_WITH_INITIALS.fullmatch(each.strip()) for each in text.split(",")):
        names = text.split(",")  # as PubMed and Scopus write them: "Li W, Dou Z."
    else:
        return text
    return values.cell(column, [values.person(each.strip()) for each in names if each.strip()])
