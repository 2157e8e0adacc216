"""Kinds of publication. The column `type` uses BibTeX's words, and biblatex's beyond them."""

from collections.abc import Mapping

# The word, then RIS's and CSL's. The first of each is the one written.
_KINDS = (
    ("article", "JOUR EJOUR JFULL MGZN NEWS INPR ABST", "article-journal article-magazine"),
    ("inproceedings", "CPAPER CONF", "paper-conference"),
    ("incollection", "CHAP ECHAP", "chapter"),
    ("book", "BOOK EBOOK EDBOOK", "book"),
    ("phdthesis", "THES", "thesis"),
    ("techreport", "RPRT", "report"),
    ("unpublished", "UNPB MANSCPT", "manuscript"),
    ("online", "ELEC WEB BLOG", "webpage post-weblog"),
    ("patent", "PAT", "patent"),
    ("dataset", "DATA", "dataset"),
    ("software", "COMP", "software"),
    ("misc", "GEN", "document"),
)
_ALSO = {
    "journal article": "article",
    "journalarticle": "article",
    "article-newspaper": "article",
    "conference": "inproceedings",
    "conference paper": "inproceedings",
    "inbook": "incollection",
    "book chapter": "incollection",
    "book section": "incollection",
    "mastersthesis": "phdthesis",
    "proceedings": "book",
}
_WORDS = _ALSO | {
    each.lower(): word for word, ris, csl in _KINDS for each in f"{word} {ris} {csl}".split()
}


def word(kind: str) -> str:
    """Return the word for any format's name of a kind. An unknown name stays as it is."""
    return _WORDS.get(kind.strip().lower(), kind)


def in_format(format: str, cells: Mapping[str, str]) -> str:
    """Return what `format` calls a reference's kind."""
    if format == "bibtex" and cells.get("type") == "mastersthesis":
        return "mastersthesis"  # no other format tells the two kinds of thesis apart
    usual = "article" if "journal" in cells else "misc"
    kind = _WORDS.get(cells.get("type", "").strip().lower(), usual)
    names = next(each for each in _KINDS if each[0] == kind)
    return names[("bibtex", "ris", "csl").index(format)].split()[0]
