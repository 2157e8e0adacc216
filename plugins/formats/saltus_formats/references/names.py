"""Names, from each format's order to BibTeX's and back. A cell has "Family, Jr., Given"."""

import re
from typing import NamedTuple

from saltus_formats.references import values

_SUFFIX = r"(?:[JS]r\.?|I{2,3}|IV|\d(?:nd|rd|th))"
_ABBREVIATED = re.compile(rf"([^,]+?) ([A-Z]{{1,4}})(?: ({_SUFFIX}))?")


class Name(NamedTuple):
    """An organisation has a `family` alone."""

    family: str
    given: str = ""
    suffix: str = ""


def body(name: str) -> str:
    """Braces keep BibTeX from taking an organisation's last word for a surname."""
    name = name.strip()
    return f"{{{name}}}" if re.search("[ ,]", name) and not re.search("[{}]", name) else name


def from_ris(name: str) -> str:
    """RIS has "Family, Given, Suffix". EndNote ends an organisation with a comma."""
    if name.rstrip().endswith(",") and name.count(",") == 1:
        return body(name.rstrip(", "))
    return values.person(re.sub(rf"^([^,]+), *([^,]+), *({_SUFFIX})$", r"\1, \3, \2", name))


def from_medline(name: str) -> str:
    """MEDLINE has "Vell OA Jr" or, in full, "Vell, Ora A Jr"."""
    if found := _ABBREVIATED.fullmatch(name):
        initials = " ".join(f"{letter}." for letter in found[2])
        return ", ".join(filter(None, [found[1], found[3], initials]))
    return values.person(re.sub(rf"^([^,]+), ([^,]+?),? ({_SUFFIX})$", r"\1, \3, \2", name))


def parts_of(cell: str, is_bibtex: bool) -> list[Name]:
    """Only in BibTeX is a name with no comma known to be a person's. "others" is nobody."""
    return [_parts(name, is_bibtex) for name in values.people(cell) if name != "others"]


def _parts(name: str, is_bibtex: bool) -> Name:
    if (bare := values.unbraced(name)) != name:
        return Name(bare)
    family, *rest = (each.strip() for each in name.split(","))
    if len(rest) == 2 and re.fullmatch(_SUFFIX, rest[0]):
        return Name(family, rest[1], rest[0])
    if rest or not is_bibtex:
        return Name(family, ", ".join(rest))
    words = name.split()  # the family name starts at the first word in lower case
    cut = next((at for at, word in enumerate(words) if word[0].islower()), len(words) - 1)
    return Name(" ".join(words[cut:]), " ".join(words[:cut]))


def for_ris(name: Name) -> str:
    return ", ".join(filter(None, name))
