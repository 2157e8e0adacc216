"""Splits a list of authors or editors into family and given names."""

import itertools
import re
from typing import NamedTuple

_ROLE = re.compile(
    r"^(in\b:?|(edited|translated|directed|produced) by|(eds?|trans)\. by)\s+"
    r"|[\s,]*\((eds?|editors?|hrsg|hg|dir|trans)\.?\)|(^|[\s,]+)(eds?\.|editors?\b|eds\b|hrsg\.|trans\.)",
    re.IGNORECASE,
)
_OTHERS = re.compile(r",?\s*\b(et\.? al\b\.?|and others|u\.\s?a\.|и др\b\.?|(?:等|ほか)\W*$)")
_JOINER = re.compile(
    r"(?:^|\s)(?:and|AND|und|et|\\?&|и)(?:\s|$)|[;/\u3001\uff0c\uff1b]"
    r"|(?<=[\u4e00-\u9fff\uac00-\ud7a3])[,.\u00b7\u30fb]"  # these scripts never invert a name
)
_SUFFIX = re.compile(r"(Jr|Sr|II|III)\.?")
# Words that name a body and no person, and those that two of are needed, since some are surnames.
_BODY = re.compile(
    r"(?i)\b(Academy|Administration|Agency|Alliance|Assembly|Association|Authority|Bureau|Cent(er|re)s?"
    r"|Coalition|Collaborat(ion|ive|ors)|College|Commission|Committee|Company|Consortium|Corporation"
    r"|Council|Department|Directorate|Division|Federation|Foundation|Government|Group|Inc|Initiative"
    r"|Institut(e?s?|o|ion)|International|Investigators|Laboratory|Library|Ltd|Ministry|Museum"
    r"|Nation(al|s)|Network|Office|Organi[sz]ation|Panel|Parliament|Program(me)?|Project|Secretariat"
    r"|Services?|Society|Statistics|Survey|Team|Universit(y|é|ät|ad)|Union|Health|Research|Federal)\b"
)
_BODY_HINT = re.compile(
    r"(?i)\b(of|for|on|the|Bank|Board|Court|Force|Forum|Fund|School|Trust|World|Royal"
    r"|American|British|European|Public|Central|Global|United|State|Energy|Water|Climate|Food)\b"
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
    """Read "A. B. van Dam", "van Dam AB" or "Dam AB van"."""
    while len(words) > 2 and words[-1] in _PARTICLES:
        if all(each in _PARTICLES for each in words):
            break
        words = [words[-1], *words[:-1]]
    if len(words) > 1 and _is_initials(words[-1]) and not _is_initials(words[0]):
        cut = next(at for at, word in enumerate(words) if _is_initials(word))
        return Name(" ".join(words[:cut]), " ".join(words[cut:]))
    capitals = list(itertools.takewhile(lambda w: w.isupper() and not _is_initials(w), words))
    if 0 < len(capitals) < len(words) and not words[-1].isupper():  # as in "DUBOIS Anne"
        return Name(" ".join(capitals), " ".join(words[len(capitals) :]))
    cut = len(words) - 1
    initials = list(itertools.takewhile(_is_initials, words[:-1]))
    if "".join(initials).count(".") > 1:  # one initial may stand before a given name
        cut = len(initials)
    while cut > 0 and words[cut - 1].lower() in _PARTICLES:
        cut -= 1
    return Name(" ".join(words[cut:]), " ".join(words[:cut]))


def _is_given(previous: Name, words: list[str]) -> bool:
    """Tell whether the words after a comma finish the name before it."""
    if all(_is_initials(word) or word in _PARTICLES for word in words):
        return not any(map(_is_initials, previous.given.split()))
    return not previous.given and not (_is_initials(words[0]) and len(words) > 1)


def _spelled(name: Name) -> Name:
    """BibTeX would take the initials of "Watson JD" for one given name."""
    letters = name.given.removesuffix(".")
    if letters.isalpha() and _is_initials(letters):
        return Name(name.family, " ".join(f"{letter}." for letter in letters))
    return Name(name.family, re.sub(r"\.(?=\w)", ". ", name.given))


def _is_body(text: str) -> bool:
    words = text.split()
    if len(words) < 2 or (_is_initials(words[-1].rstrip(".")) and len(words) == 2):
        return False
    hints = len(_BODY_HINT.findall(text))
    is_spelled = len(words) > 2 and not any(map(_is_initials, words[1:]))
    return (
        bool(_BODY.search(text))
        or hints > 1
        or (hints > 0 and is_spelled and "," not in text and " and " not in text)
    )


def parse_names(text: str) -> list[Name]:
    text, truncated = _OTHERS.subn("", _ROLE.sub(" ", text.strip()))
    text = text.strip()
    has_initials = re.search(r";|(?<![\w.])[A-Z]\b(?!\.[A-Z]\. \w)", text)
    if _is_body(re.split(",", text)[0]) and not has_initials:
        return [Name(text.strip(" .,"))]
    names: list[Name] = []
    for group in _JOINER.split(text):
        first = len(names)
        for piece in group.split(","):
            words = [
                _bare(w)
                for w in piece.strip(" :()\u3002\uff0e").split()
                if any(map(str.isalnum, w))
            ]
            if not words:
                continue
            last = names[-1] if len(names) > first else None
            if _is_body(piece):
                names.append(Name(piece.strip(" .:")))
            elif last and _SUFFIX.fullmatch(" ".join(words)):
                names[-1] = Name(f"{last.family} {words[0]}", last.given)
            elif last and _is_given(last, words):
                names[-1] = Name(f"{last.given} {last.family}".strip(), " ".join(words))
            else:
                names.append(_whole(words))
    return [*map(_spelled, names), *[OTHERS] * bool(truncated and names)]
