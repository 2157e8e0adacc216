"""Splits a list of authors or editors into family and given names."""

import re
from typing import NamedTuple

_ROLE = re.compile(
    r"^(in\b:?|(edited|translated|directed|produced) by|(eds?|trans)\. by)\s+"
    r"|[\s,]*\((eds?|editors?|hrsg|hg|dir|trans)\.?\)|(^|[\s,]+)(eds?\.|editors?\b|eds\b|hrsg\.|trans\.)",
    re.IGNORECASE,
)
_OTHERS = re.compile(r",?\s*\b(et\.? al\b\.?|and others|u\.\s?a\.)")
_JOINER = re.compile(r"(?:^|\s)(?:and|AND|und|et|\\?&|и)(?:\s|$)|[;\u3001\uff0c\uff1b]")
_SUFFIX = re.compile(r"(Jr|Sr|II|III)\.?")
_BODY = re.compile(
    r"\b(Organi[sz]ation|Association|Committee|Institutes?|University|Society|Council|Agency|Bureau"
    r"|Department|Ministry|Commission|Consortium|Administration|Foundation|Cent(er|re)s?|Group)\b"
)
_PARTICLES = frozenset(("da", "de", "del", "den", "der", "di", "du", "la", "le", "van", "von"))


class Name(NamedTuple):
    family: str
    given: str = ""


OTHERS = Name("others")


def _is_initials(word: str) -> bool:
    letters = re.sub(r"[.\-]", "", word)
    return letters.isupper() and letters.isalpha() and len(letters) <= max(3, word.count(".") + 1)


def _bare(word: str) -> str:
    return word if _is_initials(word) or _SUFFIX.fullmatch(word) else word.rstrip(".")


def _whole(words: list[str]) -> Name:
    """Read "A. B. van Dam" or "van Dam AB"."""
    if len(words) > 1 and _is_initials(words[-1]) and not _is_initials(words[0]):
        cut = next(at for at, word in enumerate(words) if _is_initials(word))
        return Name(" ".join(words[:cut]), " ".join(words[cut:]))
    cut = len(words) - 1
    while cut > 0 and words[cut - 1].lower() in _PARTICLES:
        cut -= 1
    return Name(" ".join(words[cut:]), " ".join(words[:cut]))


def _is_given(previous: Name, words: list[str]) -> bool:
    """Tell whether the words after a comma finish the name before it."""
    if all(map(_is_initials, words)):
        return not any(map(_is_initials, previous.given.split()))
    return not previous.given and not (_is_initials(words[0]) and len(words) > 1)


def _spelled(name: Name) -> Name:
    """BibTeX would take the initials of "Watson JD" for one given name."""
    letters = name.given.removesuffix(".")
    if letters.isalpha() and _is_initials(letters):
        return Name(name.family, " ".join(f"{letter}." for letter in letters))
    return name


def parse_names(text: str) -> list[Name]:
    text, truncated = _OTHERS.subn("", _ROLE.sub(" ", text.strip()))
    if _BODY.search(text) and not re.search(r"[,;]|\b[A-Z]\b", text):
        return [Name(text.strip(" ."))]
    names: list[Name] = []
    for group in _JOINER.split(text):
        first = len(names)
        for piece in group.split(","):
            words = [_bare(w) for w in piece.strip(" :()").split() if any(map(str.isalnum, w))]
            if not words:
                continue
            last = names[-1] if len(names) > first else None
            if last and _SUFFIX.fullmatch(" ".join(words)):
                names[-1] = Name(f"{last.family} {words[0]}", last.given)
            elif last and _is_given(last, words):
                names[-1] = Name(f"{last.given} {last.family}".strip(), " ".join(words))
            else:
                names.append(_whole(words))
    return [*map(_spelled, names), *[OTHERS] * bool(truncated and names)]
