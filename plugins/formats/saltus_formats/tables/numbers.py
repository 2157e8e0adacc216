"""Reads numbers as people write them: with decimal commas, thousands, currencies or percentages."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from saltus import InputError
from saltus_formats.tables import cells

_AROUND = r"^\p{Sc}\s*|[\s\p{Z}]*[\p{Sc}%]$"
_GROUPED_BY_POINTS = r"^[-+]?(\d{1,3}|[1-9]\d{0,2}\.\d{3})$"


def _form(point: str, groups: str) -> str:
    whole = rf"\d+|[1-9]\d{{0,2}}([{groups}' \xa0]\d\d\d)+"
    return rf"^[-+]?(({whole})([{point}]\d*)?|[{point}]\d+)([eE][-+]?\d+)?$"


_FORMS = {".": _form(".", ","), ",": _form(",", ".")}  # by decimal mark


def is_number(cell: str) -> bool:
    bare = re.sub(r"[$\u20ac\xa3\xa5%]", "", cell[:100].replace("\u2212", "-")).strip()
    return any(re.match(form, bare) for form in _FORMS.values())


def parsed(
    text: Any, blank: float | None, has_semicolons: bool, place: Callable[[int], str]
) -> NDArray[np.float64]:
    """All the cells must have one decimal mark, and must show which."""
    text = pc.utf8_trim_whitespace(text)
    is_blank = cells.flags(pc.equal(text, ""))
    if is_blank.any():
        if blank is None:
            raise InputError(f"{place(int(is_blank.argmax()))} is blank. Fill it in.")
        text = pc.if_else(is_blank, "0", text)
    try:
        values = np.array(text.cast(pa.float64()))
    except pa.ArrowInvalid:
        values = _by_custom(text, place)
    if has_semicolons and pc.all(pc.match_substring_regex(text, _GROUPED_BY_POINTS)).as_py():
        for row in np.flatnonzero(cells.flags(pc.match_substring(text, ".")))[:1].tolist():
            raise _in_doubt(text, row, "point", place)
    if not (finite := np.isfinite(values)).all():
        raise _not_a_number(text, int(finite.argmin()), place)
    values[is_blank] = blank or 0.0
    return values


def _by_custom(text: Any, place: Callable[[int], str]) -> NDArray[np.float64]:
    bare = pc.replace_substring_regex(pc.replace_substring(text, "\u2212", "-"), _AROUND, "")
    bare = pc.replace_substring_regex(bare, r"^-\p{Sc}|^\(\p{Sc}?(.*)\)$", r"-\1")
    bare = pc.replace_substring(bare, "\u202f", " ")
    fits = {mark: cells.flags(pc.match_substring_regex(bare, f)) for mark, f in _FORMS.items()}
    if not (either := fits["."] | fits[","]).all():
        raise _not_a_number(text, int(either.argmin()), place)
    marks = [mark for mark, each in fits.items() if each.all()]
    has_comma = cells.flags(pc.match_substring(bare, ","))
    if not marks or (len(marks) > 1 and has_comma.any()):
        raise _in_doubt(text, int(has_comma.argmax()), "comma", place)
    digits = pc.replace_substring_regex(bare, rf"[^-+\deE{marks[0]}]", "")
    values = np.array(pc.replace_substring(digits, ",", ".").cast(pa.float64()))
    return np.where(cells.flags(pc.ends_with(text, "%")), values / 100, values)


def _not_a_number(text: Any, row: int, place: Callable[[int], str]) -> InputError:
    return InputError(
        f"{place(row)} '{text[row].as_py()[:40]}' is not a finite number. Correct it."
    )


def _in_doubt(text: Any, row: int, mark: str, place: Callable[[int], str]) -> InputError:
    return InputError(
        f"{place(row)} '{text[row].as_py()}' has a {mark} that could mark decimals or thousands. "
        "Write every number with no mark for thousands, and decimals as in 1.5 or 1.2340."
    )
