"""Citation keys, each used once in a file."""

import re
import unicodedata
from collections.abc import Sequence

from saltus_formats.references.entry import Reference

_USABLE = re.compile(r"[^\s,={}()\"\\#%@~]+")


class Keys:
    """A reference keeps its own key where it can. BibTeX ignores their case."""

    def __init__(self, references: Sequence[Reference]) -> None:
        self._reserved = {each.cells.get("id", "").lower() for each in references}
        self._given: set[str] = set()
        self._counts: dict[str, int] = {}

    def next(self, reference: Reference) -> str:
        own = reference.cells.get("id", "")
        stem = key = own if _USABLE.fullmatch(own) else _made(reference)
        while key.lower() in self._given or (key != own and key.lower() in self._reserved):
            self._counts[stem] = self._counts.get(stem, 1) + 1
            key = f"{stem}-{self._counts[stem]}"
        self._given.add(key.lower())
        return key


def _made(reference: Reference) -> str:
    """Return the first author's name and the year, such as muller1999."""
    cells = reference.cells
    name = re.split(r",| and ", cells.get("author") or cells.get("title", "").partition(" ")[0])[0]
    letters = re.sub(r"[^a-z]", "", unicodedata.normalize("NFKD", name).lower())
    return (letters[:20] or "reference") + re.sub(r"[^0-9]", "", cells.get("year", ""))[:4]
