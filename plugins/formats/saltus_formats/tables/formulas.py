"""Keeps a spreadsheet from running the cells of a CSV file."""

from typing import Any

import numpy as np
import pyarrow.compute as pc

from saltus_formats.tables import cells

_CELL = r"\$?[A-Za-z]{1,3}\$?\d+"
_FORMULA = (
    r"(?s)^\s*(?:=."
    r"|[-+@](?:.*[A-Za-z][\w.]*\(|\s*[A-Za-z][\w.]*\s+\()"  # a function
    r"|[-+@].*[|\]'].*![\w$']"  # another program, or another workbook
    rf"|[-+@][-+@(\s]*(?:[\d.]+|{_CELL})[)\s]*[+*^&=][-+@(\s]*[\w$\"]"  # a sum
    rf"|[-+@][-+@(\s]*{_CELL}[)\s]*[-/:<>][-+@(=>\s]*(?:[\d.]|{_CELL})"  # a sum on a cell
    r"|[-+@]\$?[A-Z]{1,2}\$?\d+$)"  # another cell
)


def defused(text: Any) -> Any:
    """Put an apostrophe before each formula. Numbers, phone numbers and handles are not ones."""
    if not np.isin(cells.first_bytes(text), list(b"=+-@ \t\r\n")).any():
        return text
    runs = pc.match_substring_regex(text, _FORMULA)
    if not runs.true_count:
        return text
    return pc.if_else(runs, pc.utf8_replace_slice(text, 0, 0, "'"), text)
