"""Finds the identifiers and links in a reference, even where spaces have strayed into them."""

import re
from typing import NamedTuple

_ARCHIVES = (
    "astro-ph cond-mat gr-qc hep-ex hep-lat hep-ph hep-th math-ph nucl-ex nucl-th quant-ph q-alg "
    "q-bio alg-geom chao-dyn dg-ga funct-an patt-sol solv-int cmp-lg physics math nlin cs"
)
_ARCHIVE = "|".join(each.replace("-", " ?[-\u2010-\u2013]? ?") for each in _ARCHIVES.split())
_OLD_ARXIV = rf"(?:{_ARCHIVE})(?: ?\. ?[a-z-]{{2,9}})? ?/ ?\d{{7}}"
_MONTH = r"(?:0[1-9]|1[0-2])"
# With no "arXiv" before it, a number must have a real month, and as many digits as its year had.
_BARE_ARXIV = (
    rf"(?<![\d/])(?<!\d\.)(?:(?:0[7-9]|1[0-4]){_MONTH} ?\. ?\d{{4}}"
    rf"|(?:1[5-8]|2[1-9]){_MONTH} ?\. ?\d{{5}}|(?:19|20){_MONTH} ?\.\d{{5}})(?! ?[-\u2013] ?\d)"
)
_ARXIV_LEAD = (
    r"(?:arxiv(?: ?\. ?org)?(?: ?(?:preprint|e-prints?))?\W{0,4}){1,3}"
    rf"(?:(?:abs|{_ARCHIVE}) ?/ ?)?|abs ?/ ?"
)
_SERIAL = r"\d{4} ?[-\u2010-\u2013]? ?\d{3}[\dx]"
_MEDIUM = r"(?: ?\( ?(?:print|electronic|online|linking) ?\))?"
# A space lies inside a link if what stands on one side of it could not end or start anything else.
_STRAY = (
    r" (?=[/_-] ?\w|\.(?-i:[a-z\d])| ?\. \d+[./-]\w)"
    r"|(?<=[/_=-]) (?!(?:19|20)\d\d\b(?![./-]\w)|doi|https?:)(?=\w*\d|[\w-]+[./]\w)"
    r"|(?<=\.) (?=\d+[./-]\w\S*\W*$|(?!(?:19|20)\d\d\b)\d+\W*$|(?:com|org|edu|gov|html?|pdf)\b)"
)
_NEXT = r"\( ?(?:19|20)\d\d ?\)\W*$|(?<=\.)(?:(?-i:URL|PMID)|arxiv ?:|https? ?:)"
_PATH = rf"(?:(?!{_NEXT})[^\s\[\]\"\u201c\u201d\u3002\uff0c\uff0e,]|,(?=\w+[/,=])(?!arxiv|hep))+"
_LINK = rf"{_PATH}(?:(?:{_STRAY}){_PATH})*"
_PATTERNS = {
    "doi": r"(?:doi\W{0,3})?(?:(?:https?\W{3,6})?(?:dx ?\. ?)?doi ?\. ?org ?/ ?(?=10)"
    rf"|(?<!\d)(?<!\d\.)(?=10 ?\. ?\d{{4}}))(?P<doi>10 ?\. ?\d[\d.]* ?/ ?{_LINK})",
    "url": rf"(?P<url>(?:(?:https?|ftp) ?: ?/ ?/ ?(?:www ?\. ?)?|www ?\. ?){_LINK})",
    "arxiv": rf"(?:{_ARXIV_LEAD}|(?={_OLD_ARXIV}|{_BARE_ARXIV}))"
    rf"(?P<arxiv>{_OLD_ARXIV}|\d{{4}} ?\. ?\d{{4,5}})(?!\d)(?:v\d+)?",
    "pmid": r"(?:pmid|pubmed(?= ?:))\W{0,3}(?P<pmid>\d{1,9})",
    "pmcid": r"(?:pmcid\W{0,3})?(?P<pmcid>pmc ?\d{4,9})",
    "issn": rf"(?:[ep]-?)?issn{_MEDIUM}\W{{0,3}}(?P<issn>{_SERIAL}){_MEDIUM}"
    rf"(?:[ ,;]*{_SERIAL}(?= ?\( ?[a-z]){_MEDIUM}|, ?(?!19|20){_SERIAL})*",
    "isbn": r"isbn(?: ?- ?1[03](?= ?:| \d))?\W{0,3}"
    r"(?P<isbn>(?:97[89][ \u2010-\u2013-]{0,3})?(?:\d[ \u2010-\u2013-]{0,3}){9}[\dx])",
}
_ANY = "(?i)" + "|".join(_PATTERNS.values())  # compiling it here would slow every command
# Most references have none, and this is far quicker to look for.
_SIGN = re.compile(r"/|\d{4} ?\. ?\d{4}|www|pm[ic]|pubmed|is[sb]n", re.IGNORECASE)
_IN_LINKS = {
    "doi": re.compile(r"\b(10\.\d{4,9}/[^?#]+)"),
    "pmid": re.compile(r"(?i)pubmed(?:\.ncbi\.nlm\.nih\.gov)?/(\d{1,9})\b"),
    "arxiv": re.compile(rf"(?i)arxiv\.org/(?:abs|pdf)/({_OLD_ARXIV}|\d{{4}}\.\d{{4,5}})"),
}


class Identifier(NamedTuple):
    """`start` and `end` enclose the words that announce it too, such as "doi:"."""

    kind: str
    value: str
    start: int
    end: int


def _link_length(link: str) -> int:
    """A link does not end in its sentence's punctuation, or in a bracket that it never opened."""
    while True:
        link = link.rstrip(" .,;:(>'\u2019")
        if not link.endswith(")") or link.count(")") <= link.count("("):
            return len(link)
        link = link[:-1]


def identifiers(text: str) -> list[Identifier]:
    found = []
    for match in re.finditer(_ANY, text) if _SIGN.search(text) else ():
        kind = str(match.lastgroup)
        value, end = match[kind], match.end()
        if kind in ("doi", "url"):
            value = value[: _link_length(value)]
            end = match.start(kind) + len(value)
        found.append(Identifier(kind, value.replace(" ", ""), match.start(), end))
    return found


def named(found: list[Identifier]) -> dict[str, str]:
    """Return the first of each kind. A link may hold another identifier."""
    values = {each.kind: each.value for each in reversed(found)}
    for kind, pattern in _IN_LINKS.items():
        if inside := pattern.search(values.get("url", "")):
            values.setdefault(kind, inside[1])
    return values
