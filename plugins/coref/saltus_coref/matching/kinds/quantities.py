"""Writes each quantity in one unit, so that 1 L is 1000ml."""

import functools
import re
from typing import Any

from saltus_coref.matching.kinds.lexicon import word_lists

_NUMBER = r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d{1,9}(?:[.,]\d+)?"


@functools.cache
def _pattern() -> str:
    units = sorted(word_lists()["units"], key=len, reverse=True)
    return rf"({_NUMBER})[ -]?({'|'.join(units)})\b"


def _converted(found: re.Match[str]) -> str:
    number = re.sub(r"(?<!^0),(?=\d{3}\b)", "", found[1]).replace(",", ".")
    factor, unit, digits = word_lists()["units"][found[2].lower()]
    amount = float(f"{float(number) * factor:.{digits}g}")
    return f"{amount:f}".rstrip("0").rstrip(".") + str(unit)


def in_base_units(cells: Any) -> Any:
    """Rewrite the quantities in an Arrow array of strings."""
    import pyarrow as pa
    import pyarrow.compute as pc

    has = pc.match_substring_regex(cells, _pattern(), ignore_case=True).fill_null(False)
    # A number that follows a letter is part of a code, unless that is the x of "6x330ml".
    pattern = re.compile(rf"(?<![a-wyz\d])(?<![a-z]-){_pattern()}", re.ASCII | re.IGNORECASE)
    convert = functools.partial(pattern.sub, _converted)
    converted = pa.array(map(convert, cells.filter(has).to_pylist()), cells.type)
    return pc.replace_with_mask(cells, has, converted)
