"""Finds an item's values in the text that a style made of it, and so labels the tokens."""

import re
from typing import NamedTuple

from items import Item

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
_ROLE = re.compile(r"(?i)\W*(eds?|editors?|edited|by|hrsg|hg|dir|éds?|coords?|orgs?|red)\W*")
_JOINING = re.compile(r"(?i)\W*(and|et|al|etal|others|und|y|e|u|a|i|jr|)\W*")
_INITIALS = re.compile(r"\W*([^\Wa-z\d]\W*){1,5}")
_LEADING = re.compile(
    r"(?i)\W*(in|en|dans|pp?|pages?|ss?|v|t|vol|volume|bd|n[or\u1d52]?|num|issue|doi|url)\W*"
)
_GENRE = re.compile(r"(?i)thesis|dissertation|data ?set|software|^\W*(data|set|computer|phd)\W*$")
_DASH = re.compile(r"[-_\u2012-\u2015\u2e3a\u2e3b]+\W*")


class Marked(NamedTuple):
    tokens: list[str]
    labels: list[str]
    printed: dict[str, str]  # the text of each variable that the style shows
    names: dict[str, int]  # how many of the authors and editors it shows


class _Text:
    def __init__(self, text: str) -> None:
        self.text, self.labels = text, [""] * len(text)

    def claim(self, pattern: str, label: str, start: int = 0) -> re.Match[str] | None:
        """Label the first match that is still free."""
        for found in re.compile(rf"(?i)(?<![^\W_]){pattern}").finditer(self.text, start):
            if not any(self.labels[found.start() : found.end()]):
                self.labels[found.start() : found.end()] = [label] * len(found[0])
                return found
        return None


def _spelling(value: str) -> str:
    """Styles change case, punctuation and "and"."""
    words = re.findall(r"[^\W_]+|&", value)
    spelled = ("(?:and|&)" if each.lower() in ("and", "&") else each for each in words)
    return r"[\W_]*".join(spelled) + r"(?![^\W\d_])"


def _claim_names(text: _Text, people: list[Item], label: str) -> int:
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
    text, printed = _Text(rendered), {}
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
        if found := text.claim(rf"(no?)?{_spelling(item['issue'])}(?!\d)", "volume", after):
            printed["issue"] = found[0]
    spans = list(re.finditer(r"\S+", rendered))
    tokens = [each[0] for each in spans]
    labels = [next(filter(None, text.labels[slice(*each.span())]), "") for each in spans]
    return Marked(tokens, _completed(tokens, labels), printed, names)


def _completed(tokens: list[str], labels: list[str]) -> list[str]:
    """Label the words that a style adds, such as "In", "pp." and initials, by their neighbours."""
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
    for step in (1, -1):
        spread((_INITIALS, _ROLE, _JOINING), _ROLES, step)
        spread((_DAY,), ("date", "note"), step)
    spread((_LEADING,), ("editor", "pages", "volume", "doi", "url", "container-title"), -1)
    spread((re.compile(r"(?i)\W*v(ersion)?\W*"),), ("edition",), -1)
    for at, token in enumerate(tokens):
        if not labels[at]:
            is_edition = re.fullmatch(r"(?i)\W*(ed|edn|edition|aufl|[a-z]+(nd|rd|th))\W*", token)
            labels[at] = "genre" if _GENRE.search(token) else "edition" if is_edition else "note"
            labels[at] = "date" if _DAY.fullmatch(token) else labels[at]
    return labels
