"""Finds an item's values in the text that a style made of it, and so labels the pieces."""

import re
from typing import NamedTuple

from items import Item

from saltus_citations.identifiers import identifiers
from saltus_citations.pieces import cut

_TEXTS = {
    "URL": "url",
    "DOI": "doi",
    "title": "title",
    "container-title": "container-title",
    "container-title-short": "container-title",
    "genre": "genre",
    "publisher": "publisher",
    "publisher-place": "location",
    "number": "genre",
    "PMID": "note",
    "version": "edition",
}
_ROLES = ("author", "editor")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|janv|f[eé]v|mär|avr|mai|okt|dez)\w*"
_DAY = re.compile(rf"(?i)\W*({_MONTH}|\d\d?(st|nd|rd|th)?|de|of)([\W\d]*|\W?{_MONTH}\W*)")
_ROLE = re.compile(r"(?i)\W*(edd?s?|editors?|edited|by|hrsg|hg|dir|éds?|coords?|orgs?|red|ред)\W*")
_JOINING = re.compile(r"(?i)\W*(and|et|al|etal|others|und|y|e|u|a|i|jr|и|др|等|ほか|)\W*")
_INITIALS = re.compile(r"\W*([^\Wa-z\d]\W*){1,5}")
_LEADING = re.compile(
    r"(?i)\W*(in|en|dans|pp?|pg|pages?|ss?|v|t|tome|vol|volume|bd|band|jg|h|heft|n[or\u1d52\u00ba]?"
    r"|nos|num|number|iss|issue|doi|url|\u0441|\u0442|вып|第|제)\W*"
)
_GENRE = re.compile(r"(?i)thesis|dissertation|data ?set|software|^\W*(data|set|computer|phd)\W*$")
_NUMBER = re.compile(r"[\[(]?\d{1,3}\W*")
_SERIES = re.compile(r"[A-H]\W*$")
_TYPE_CODE = re.compile(r"\[[A-Z]{1,2}[\]/]\W*|OL\]\W*")
_DASH = re.compile(r"[-_\u2012-\u2015\u2e3a\u2e3b]+\W*")


class Labelled(NamedTuple):
    pieces: list[str]  # each with the space that follows it
    labels: list[str]


class Marked(NamedTuple):
    pieces: list[str]
    labels: list[str]
    printed: dict[str, str]  # the text of each variable that the style shows
    names: dict[str, int]  # how many of the authors and editors it shows


class Text:
    """A reference with a label for each character, or none."""

    def __init__(self, text: str) -> None:
        self.text, self.labels = text, [""] * len(text)

    def claim(self, pattern: str, label: str, start: int = 0) -> re.Match[str] | None:
        """Label the first match that is still free."""
        for found in re.compile(rf"(?i)(?<![^\W_]){pattern}").finditer(self.text, start):
            if not any(self.labels[found.start() : found.end()]):
                self.labels[found.start() : found.end()] = [label] * len(found[0])
                return found
        return None

    def labelled(self, fallback: list[str] | None = None) -> Labelled:
        """A piece that nothing claims, and that no neighbour explains, has its `fallback`."""
        own = cut(self.text.split())
        for kind, _, start, end in identifiers(self.text):
            label = kind if kind in ("doi", "url", "isbn") else "note"
            self.labels[start:end] = [label] * (end - start)
        characters = [each for each in self.text if not each.isspace()]

        def by_piece(labels: list[str]) -> list[str]:
            kept = [x for x, each in zip(labels, self.text, strict=True) if not each.isspace()]
            return own._replace(tokens=characters).of_pieces(kept)

        rest = by_piece(fallback) if fallback else [""] * len(own.pieces)
        return Labelled(own.pieces, _completed(own.words(), by_piece(self.labels), rest))


def _spelling(value: str) -> str:
    """Styles change case, punctuation and "and"."""
    words = re.findall(r"[^\W_]+|&", value)
    spelled = ("(?:and|&)" if each.lower() in ("and", "&") else each for each in words)
    return r"[\W_]*".join(spelled) + r"(?![^\W\d_])"


def _claim_names(text: Text, people: list[Item], label: str) -> int:
    shown, after = 0, 0
    for person in people:
        name = re.sub("^((van|de|von|der) )+", "", person.get("family") or person["literal"])
        if found := text.claim(_spelling(name), label, after):
            shown, after = shown + 1, found.end()
            for word in re.findall(r"\w{2,}", f"{person.get('given', '')} {person.get('family')}"):
                near = re.compile(rf"(?i)\b{word}\b")
                if near.search(text.text, max(found.start() - 30, 0), after + 30):
                    text.claim(rf"{word}\b", label, max(found.start() - 30, 0))
    return shown


def mark(item: Item, rendered: str) -> Marked:
    text, printed = Text(rendered), {}
    if number := re.match(r"[\[(]?\d{1,2}[\]).]*\s", rendered):
        text.labels[: number.end() - 1] = ["citation-number"] * (number.end() - 1)
    names = {}
    for name, label in _TEXTS.items():
        if name == "genre":  # an organisation is the author before it is the publisher
            names = {role: _claim_names(text, item.get(role, []), role) for role in _ROLES}
        if label == "container-title" and item["type"] == "article-journal":
            label = "note" if "arXiv:" in item["container-title"] else "journal"
        if name in item and (found := text.claim(_spelling(item[name]), label)):
            printed[name] = found[0]
    first = re.match(r"\D*(\d+)", item.get("page", ""))
    numbers = {
        "page": ("pages", first and rf"[a-z]{{0,2}}{first[1]}(\s?[-\u2010-\u2015]+\s?\w?\d+)?"),
        "issued": ("date", str(item["issued"]["date-parts"][0][0])),
        "accessed": ("note", "accessed" in item and "2025"),
        "volume": ("volume", "volume" in item and rf"v?{item['volume']}"),
        "edition": ("edition", "edition" in item and rf"({item['edition']}\D{{0,3}} ?[eé]d\w*)"),
    }
    for name, (label, pattern) in numbers.items():
        while pattern and (found := text.claim(rf"{pattern}(?!\d)", label)):
            printed.setdefault(name, found[0])
            pattern = pattern if name == "issued" else None
    if "issue" in item:
        after = text.labels.index("volume") if "volume" in printed else 0
        if found := text.claim(rf"(no?)?{_spelling(item['issue'])}(?!\d)", "issue", after):
            printed["issue"] = found[0]
    return Marked(*text.labelled(), printed, names)


def _completed(tokens: list[str], labels: list[str], rest: list[str]) -> list[str]:
    """Label the words that a style adds, such as "In", "pp." and initials, by their neighbours."""
    if len(tokens) > 1 and not labels[0] and _NUMBER.fullmatch(tokens[0]):
        labels[0] = "citation-number"
    for at in range(1, len(tokens) - 1):  # the letter of a series, as in "Nucl. Phys. B240"
        if labels[at - 1 : at + 2] == ["journal", "volume", "volume"] and _SERIES.match(tokens[at]):
            labels[at] = "journal"
    opening = int(labels[:1] == ["citation-number"])
    if opening < len(tokens) and _DASH.fullmatch(tokens[opening]):
        labels[opening] = "author"

    def spread(patterns: tuple[re.Pattern[str], ...], allowed: tuple[str, ...], step: int) -> None:
        for at in range(1, len(tokens)) if step > 0 else range(len(tokens) - 2, -1, -1):
            fits = any(each.fullmatch(tokens[at]) for each in patterns)
            if fits and not labels[at] and labels[at - step] in allowed:
                labels[at] = labels[at - step]

    spread((re.compile(r"\W+"),), tuple(set(labels) - {"citation-number"}), 1)
    spread((re.compile(r"(?i)in\W*"),), ("container-title", "journal"), -1)
    for at, token in enumerate(tokens):
        labels[at] = labels[at] or ("genre" if _TYPE_CODE.fullmatch(token) else "")
    spread((_LEADING,), ("pages", "volume", "issue"), -1)
    for step in (1, -1):
        spread((_INITIALS, _ROLE, _JOINING), _ROLES, step)
        spread((_DAY,), ("date", "note"), step)
    spread((_LEADING,), ("editor", "doi", "url", "container-title"), -1)
    spread((re.compile(r"[a-z]\W*"),), ("date",), 1)
    spread((re.compile(r"[卷巻期号页頁年권호쪽]\W*"),), ("date", "pages", "volume", "issue"), 1)
    spread((re.compile(r"(?i)\W*v(ersion)?\W*"),), ("edition",), -1)
    for at, token in enumerate(tokens):
        if not labels[at]:
            is_edition = re.fullmatch(r"(?i)\W*(ed|edn|edition|aufl|[a-z]+(nd|rd|th))\W*", token)
            labels[at] = "genre" if _GENRE.search(token) else "edition" if is_edition else "note"
            labels[at] = "date" if _DAY.fullmatch(token) else labels[at]
            labels[at] = rest[at] or labels[at]
    return labels
