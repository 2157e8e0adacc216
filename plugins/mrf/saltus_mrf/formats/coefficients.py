"""Lists of an Ising model's or a QUBO's coefficients, with one term a row."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from saltus import InputError
from saltus_formats import ListFile, Network, Table
from saltus_mrf import limits, quadratic
from saltus_mrf.tables import Tables

_VARTYPE = re.compile(r"(?im)^[ \t]*#.*?vartype[ \t]*[:=][ \t]*(?:Vartype\.)?(\w*)")
_PROGRAM = re.compile(r"(?i)(?:\s|c(?!\S).*+|#.*+)*+(p[ \t]+qubo\b.*)")
_VALUE = re.compile(r"(?i)value|val|weight|bias|coeff?|coefficient|coupling|[qw]|[jqw]_?ij")
_INDEX = re.compile(r"(?i)|index|unnamed: 0")  # a frame's row numbers
_FULL_FORM = "Write a coupling as 'i j value', and a linear term as 'i i value'."


class _Terms(NamedTuple):
    table: Table
    labels: NDArray[np.int64]  # [terms, 2]
    values: NDArray[np.float64]
    is_short: NDArray[np.bool_]  # written as `i value`


def declared_objective(text: str, path: Path) -> str | None:
    """Return what qbsolv's program line or dimod's header says that the file holds."""
    if _PROGRAM.match(text):
        return "qubo"
    if "#" not in text or not (found := _VARTYPE.search(text)):
        return None
    if found[1].upper() not in quadratic.VARTYPES:
        raise InputError(
            f"{_place(text, found.start(), path)}: the vartype '{found[1][:40]}' is unknown. "
            "Write SPIN or BINARY."
        )
    return quadratic.VARTYPES[found[1].upper()]


def read(file: ListFile, objective: str) -> Tables:
    text, path = file.text or "", file.path
    if re.match(r"(?i)\s*%%?MatrixMarket", text):
        raise InputError(f"{path}: this is a Matrix Market file, not a list of terms. {_FULL_FORM}")
    if program := _PROGRAM.match(text):
        file.text = re.sub(r"(?im)^[ \t]*[cp](?!\S).*", "", text)
    table = file.table(_find_header)
    if not len(table):
        raise InputError(f"{path}: there are no terms. {_FULL_FORM}")
    terms = _terms(table, file.has_header, is_full=file.has_header or bool(program))
    if count := _declared_count(terms):
        rest = table.take(np.arange(1, len(table)))
        terms = _Terms(rest, terms.labels[1:], terms.values[1:], terms.is_short[1:])
    _check_short_rows(terms)
    if program:
        _check_program(terms, program[1], _place(text, program.start(1), path))
    if count is None:
        used, pairs = np.unique(terms.labels, return_inverse=True)
        names: range | list[int] = used.tolist()
    else:
        names = range(first := int(terms.labels.all()), first + count)
        _check_range(terms, names)
        pairs = terms.labels - first
    return quadratic.of_energy(Network.of(names, pairs, terms.values), objective)


def _place(text: str, offset: int, path: Path) -> str:
    line = text.count("\n", 0, offset) + 1
    return f"{path}, line {line}"


def _find_header(rows: Sequence[tuple[int, list[str]]], place: Callable[[int], str]) -> int | None:
    """It is the last row above the terms, which start with a number."""
    is_term = (bool(re.match(r"[-+\u2212]?\d[-+\d.,eE]*$", row[0])) for _, row in rows)
    at = next((at for at, each in enumerate(is_term) if each), len(rows)) - 1
    if at >= 0:
        _columns(rows[at][1], place(rows[at][0]))
    return at if at >= 0 else None


def _columns(header: Sequence[str], place: str) -> list[str]:
    """Return the columns of the two variables and of the value, which may come in any order."""
    names = [each for each in header if not _INDEX.fullmatch(each.strip())]
    values = [each for each in names if _VALUE.fullmatch(each.strip())]
    values = values or [each for each in names[2:] if each.strip().lower() == "j"]
    others = [each for each in names if each not in values]
    if len(others) > 2:
        others = [each for each in others if each.strip().lower() in ("i", "j", "u", "v")]
    if len(values) != 1 or len(others) != 2:
        raise InputError(
            f"{place}: this is neither a term nor the header 'i,j,value'. Name the columns so, "
            "with variables as whole numbers, and start any other line with '#'."
        )
    return [*others, *values]


def _terms(table: Table, has_header: bool, is_full: bool) -> _Terms:
    names = _columns(table.columns, table.name) if has_header else table.columns
    filled = np.array([pc.not_equal(pc.utf8_trim_whitespace(table.array(e)), "") for e in names])
    widths = len(names) - filled[::-1].argmax(axis=0)
    if (odd := (widths > 3) | (widths < 2 + is_full)).any():
        cause = f"a term has three numbers, and this has {widths[odd.argmax()]}"
        raise InputError(f"{table.place(int(odd.argmax()))}: {cause}. {_FULL_FORM}")
    is_short = widths == 2
    first, second, third = (table.array(names[min(at, len(names) - 1)]) for at in range(3))
    table = table.with_column(names[1], pc.if_else(is_short, first, second))
    table = table.with_column(
        value := table.free_name("value"), pc.if_else(is_short, second, third)
    )
    values = table.numbers(value, "the coefficient")
    if (large := abs(values) > limits.MAX_SCORE).any():
        raise InputError(
            f"{table.place(int(large.argmax()))}: the coefficient is over {limits.MAX_SCORE:g}. "
            "Rescale the model."
        )
    labels = np.column_stack([table.numbers(each, "the variable") for each in names[:2]])
    if (odd := ((labels < 0) | (labels >= 2**53) | (labels != np.floor(labels))).any(axis=1)).any():
        raise InputError(
            f"{table.place(int(odd.argmax()))}: a variable must be a whole number, from 0 to below "
            "2^53. Correct it."
        )
    return _Terms(table, labels.astype(np.int64), values, is_short)


def _declared_count(terms: _Terms) -> int | None:
    """Return n if the first row is the counts `n m`, which look like a linear term."""
    count, declared = int(terms.labels[0, 0]), float(terms.values[0])
    if not (terms.is_short[0] and count >= 1 and declared >= 0 and declared.is_integer()):
        return None
    labels, others = terms.labels[1:], len(terms.values) - 1
    short, is_unsure = labels[terms.is_short[1:], 0], declared != others
    if len(short) and count not in short:
        # Among other linear terms it is one more, unless it could also count them.
        if labels.max() > count or declared < others - len(short):
            return None
        is_unsure |= count in labels and not labels.all()
    place = terms.table.place(0)
    if is_unsure:
        raise InputError(
            f"{place}: this could be a linear term, or the counts of variables and terms, with "
            f"{declared:,.0f} terms declared and {others:,} present. Write a linear term as "
            "'i i value'. Otherwise get a whole copy, or correct or remove the counts."
        )
    limits.check_count(place, count, limits.MAX_VARIABLES, "variables")
    limits.check_count(place, count - 2 * others, limits.MAX_UNUSED, "variables in no term")
    return count


def _check_short_rows(terms: _Terms) -> None:
    """A row `i value` may be a coupling that has lost its value. Refuse one that looks it."""
    labels, short = terms.labels, np.flatnonzero(terms.is_short)
    seconds = terms.values[short]
    could_be_pair = (seconds >= 0) & (seconds == np.floor(seconds))
    if not could_be_pair.any():
        return
    has_diagonal = ((labels[:, 0] == labels[:, 1]) & ~terms.is_short).any()
    is_repeated = len(np.unique(labels[short, 0])) < len(short)
    is_edge_list = len(short) == len(labels) and could_be_pair.all()
    is_lone = len(short) == 1 and len(labels) > 1 and seconds[0] in labels
    if has_diagonal or is_repeated or is_edge_list or is_lone:
        raise InputError(
            f"{terms.table.place(int(short[could_be_pair.argmax()]))}: this could be a linear "
            f"term, or a coupling without its value. {_FULL_FORM}"
        )


def _check_range(terms: _Terms, names: range) -> None:
    if (unknown := (terms.labels >= names.stop).any(axis=1)).any():
        row = int(unknown.argmax())
        raise InputError(
            f"{terms.table.place(row)}: there is no variable '{terms.labels[row].max()}', as they "
            f"are {names.start} to {names.stop - 1}. Correct it, or the number at the top."
        )


def _check_program(terms: _Terms, program: str, place: str) -> None:
    counts = re.fullmatch(r"\S+\s+\S+\s+\S+" + r"\s+([0-9]{1,15})" * 3 + r"\s*", program)
    if not counts:
        raise InputError(f"{place}: write this as 'p qubo 0 variables diagonals couplers'.")
    size, diagonals, couplers = map(int, counts.groups())
    _check_range(terms, range(size))
    linear = int((terms.labels[:, 0] == terms.labels[:, 1]).sum())
    if (linear, len(terms.labels) - linear) != (diagonals, couplers):
        raise InputError(
            f"{place}: it declares {diagonals:,} diagonal terms and {couplers:,} couplers, and "
            f"there are {linear:,} and {len(terms.labels) - linear:,}. Correct the counts, or get "
            "a whole copy."
        )
