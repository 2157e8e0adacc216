"""The model format of the UAI competitions, and toulbar2's LG, whose entries are logs."""

import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from saltus import InputError
from saltus_mrf import limits
from saltus_mrf.formats.numerals import Numerals, plain
from saltus_mrf.limits import check_count
from saltus_mrf.tables import Block, Tables

Ints = NDArray[np.int32]
Positions = NDArray[np.int64]  # among the file's numbers
WINDOW = 2**14  # numbers that are searched for scopes at once
SUM_TOLERANCE = 0.02  # of a conditional distribution, whose entries may be rounded
_KIND = re.compile(r"(?i)(?:\s|[#%].*+)*+(MARKOV|BAYES)(?![^\s#%])")


def is_uai(text: str) -> bool:
    return bool(_KIND.match(text))


def read(text: str, path: Path, *, logs: bool) -> Tables:
    commented, text = text, plain(text)
    if not (kind := _KIND.match(text)):
        line = text.count("\n", 0, len(text) - len(text.lstrip())) + 1
        raise InputError(
            f"{path}, line {line}: a UAI model starts with MARKOV or BAYES, and this does not. "
            "Correct it, or choose another --objective."
        )
    numerals = Numerals(text, path, kind.end())
    sizes = _sizes(numerals)
    bounds = _scope_bounds(numerals, len(sizes) + 1)
    arities, variables = _scopes(numerals, bounds, sizes)
    if kind[1].upper() == "BAYES" and "#" in commented and arities.max(initial=0) > 2:
        _check_writer(commented, numerals, bounds)
    del commented
    starts = _table_starts(numerals, bounds, arities, sizes[variables])
    _take_logs(numerals, starts, int(bounds[-1]), logs)
    blocks, conditionals, constant = [], [], 0.0
    for factors, scopes in _by_shape(arities, variables, sizes):
        block = _block(numerals, scopes, sizes[scopes[0]], starts[factors])
        _check_block(numerals, block, factors, bounds, starts)
        if not scopes.shape[1]:
            constant += float(block.scores.sum())
            continue
        blocks.append(block)
        if kind[1].upper() == "BAYES":
            # A table whose child has one value has lost that axis, so its sums say nothing.
            has_child = numerals.values[bounds[factors + 1] - 1] == scopes[:, -1]
            conditionals += [block.scores[has_child]] if has_child.any() else []
    _check_conditionals(conditionals, path)
    evidence = np.full(len(sizes), -1, np.int32)
    return Tables(range(len(sizes)), sizes, blocks, evidence, constant=constant)


def _check_writer(text: str, numerals: Numerals, bounds: Positions) -> None:
    """pyAgrum names the child in a comment on each scope, and its tables are in another order."""
    lines = text.split("\n", numerals.lines[bounds[-2]])
    scopes = [lines[number - 1] for number in numerals.lines[bounds[:-1]]]
    if all(re.search(r"\d {3}# \S|#\s*[^\s(|]+\s*$", each) for each in scopes):
        raise InputError(
            f"{numerals.place(int(bounds[0]))}: by its comments pyAgrum wrote this, and there the "
            "first parent changes fastest, while in UAI's format the last does. If so, reverse the "
            "parents in each scope. Then remove the comments."
        )


def _cut_short(numerals: Numerals, missing: str) -> InputError:
    return numerals.error(
        len(numerals), f"the file ends {missing}. Get a whole copy, or correct the counts above."
    )


def _count(numerals: Numerals, at: int, what: str, least: int, limit: int) -> int:
    if at >= len(numerals):
        raise _cut_short(numerals, f"before the number of {what}")
    count = int(numerals.wholes([at], f"the number of {what}", least)[0])
    if count > limit:
        check_count(numerals.place(at), count, limit, what)
    return count


def _sizes(numerals: Numerals) -> Ints:
    count = _count(numerals, 0, "variables", 1, limits.MAX_VARIABLES)
    sizes = numerals.wholes(slice(1, count + 1), "a variable's number of values", 1)
    if len(sizes) < count:
        raise _cut_short(numerals, f"after the sizes of {len(sizes):,} of {count:,} variables")
    if sizes.max() > limits.MAX_VALUES:
        place = numerals.place(1 + int(sizes.argmax()))
        check_count(place, sizes.max(), limits.MAX_VALUES, "values of one variable")
    return sizes.astype(np.int32)


def _scope_bounds(numerals: Numerals, at: int) -> Positions:
    """Return where each scope starts, and then where the last one ends."""
    count = _count(numerals, at, "factors", 0, limits.MAX_FACTORS)
    found, done, at = [], 0, at + 1
    while done < count:
        if at >= len(numerals):
            raise _cut_short(numerals, f"after {done:,} of its {count:,} scopes")
        found.append(at + _chain(numerals.values[at : at + WINDOW])[: count - done])
        done, at = done + len(found[-1]), int(found[-1][-1])
        at += 1 + int(numerals.wholes([at], f"the size of the scope of factor {done - 1}")[0])
    if at > len(numerals):
        raise _cut_short(numerals, "in its last scope")
    return np.concatenate([*found, [at]])


def _chain(window: NDArray[np.float64]) -> Positions:
    """Return where counted lists start, up to one that leaves the window or has a bad count.

    Each count leads to the next, so they are found by pointer doubling, not one at a time.
    """
    end = len(window)
    is_count = (window >= 0) & (window < end) & (window == np.floor(window))
    lengths = np.append(np.where(is_count, window, end), 0).astype(np.int64)
    jump, starts = np.minimum(np.arange(1, end + 2) + lengths, end), np.zeros(1, np.int64)
    while starts[-1] < end:
        starts, jump = np.append(starts, jump[starts]), jump[jump]
    return starts[starts < end]


def _scopes(numerals: Numerals, bounds: Positions, sizes: Ints) -> tuple[Ints, Ints]:
    """Return the arities and the scopes end to end, less the variables that have one value."""
    is_variable = np.zeros(len(numerals), bool)
    is_variable[bounds[0] : bounds[-1]] = True
    is_variable[bounds[:-1]] = False
    variables = numerals.wholes(is_variable, "a variable in a scope")
    if (unknown := variables >= len(sizes)).any():
        at = int(np.flatnonzero(is_variable)[unknown.argmax()])
        raise numerals.error(
            at,
            f"there is no variable {numerals.word(at)}, as they are 0 to {len(sizes) - 1}. "
            "Correct it, or the counts above.",
        )
    scopes, arities = variables.astype(np.int32), np.diff(bounds).astype(np.int32) - 1
    # They leave the order of the entries as it is, and an array has only so many axes.
    if (is_fixed := sizes[scopes] == 1).any():
        owners = np.repeat(np.arange(len(arities)), arities)[~is_fixed]
        return np.bincount(owners, minlength=len(arities)).astype(np.int32), scopes[~is_fixed]
    return arities, scopes


def _table_starts(numerals: Numerals, bounds: Positions, arities: Ints, shapes: Ints) -> Positions:
    """Return where each table's entries start. `shapes` are end to end, as the scopes are."""
    wanted, filled = np.ones(len(arities)), arities > 0
    with np.errstate(over="ignore"):
        offsets = (np.cumsum(arities) - arities)[filled]
        wanted[filled] = np.multiply.reduceat(shapes, offsets, dtype=np.float64)
        checks = (
            (wanted, limits.MAX_TABLE, "one table"),
            (np.cumsum(wanted), limits.MAX_ENTRIES, "all"),
        )
    for counts, limit, where in checks:
        if (over := counts > limit).any():
            place = numerals.place(int(bounds[over.argmax()]))
            check_count(place, counts[over.argmax()], limit, f"entries in {where}")
    ends = bounds[-1] + np.cumsum(wanted.astype(np.int64) + 1)
    starts: Positions = ends - wanted.astype(np.int64)
    present = starts[starts <= len(numerals)]
    if (wrong := numerals.values[present - 1] != wanted[: len(present)]).any():
        factor = int(wrong.argmax())
        raise _wrong_size(numerals, factor, starts, int(wanted[factor]), int(bounds[factor]))
    if (short := ends > len(numerals)).any():
        factor = int(short.argmax())
        held = max(len(numerals) - starts[factor], 0)
        raise _cut_short(
            numerals, f"with {held:,} of the {wanted[factor]:,.0f} entries of factor {factor}"
        )
    if (end := int(ends[-1] if len(ends) else bounds[-1])) < len(numerals):
        raise numerals.error(
            end,
            f"{numerals.word(end)} comes after the last table. Remove all from there on, or "
            "correct the number of factors. Evidence goes in a file of its own.",
        )
    return starts


def _wrong_size(
    numerals: Numerals, factor: int, starts: Positions, wanted: int, scope: int
) -> InputError:
    at, lines = int(starts[factor]) - 1, numerals.lines
    other = "the scopes above"
    if factor:
        other = (
            f"the number of entries in the table before, from line {lines[starts[factor - 1] - 1]}"
        )
    return numerals.error(
        at,
        f"the table of factor {factor} must start with its size, which is {wanted:,} by the scope "
        f"on line {lines[scope]}, and not {numerals.word(at)}. Correct it, or {other}.",
    )


def _take_logs(numerals: Numerals, starts: Positions, first: int, logs: bool) -> None:
    """Check the entries, which are all from `first` on, and leave their logs in their place."""
    values, extreme = numerals.values, numerals.extreme
    if logs:
        is_entry = values != -np.inf
        is_entry[list(extreme)] = True
        is_entry[:first] = False
        numerals.check_scores(is_entry, "a log, unless it is -inf,")
        return
    entries = values[first:]
    bad = ~((entries >= 0) & (entries < np.inf))
    for at, log in extreme.items():
        if at >= first:
            bad[at - first] = np.signbit(values[at]) or abs(log) > limits.MAX_SCORE
    if bad.any():
        at = first + int(bad.argmax())
        raise numerals.error(
            at,
            f"an entry must be a finite number from 0 up, and factor "
            f"{np.searchsorted(starts, at, 'right') - 1} has {numerals.word(at)}. Correct it"
            + (
                ", or if the entries are logs, end the file's name in .LG."
                if np.signbit(values[at])
                else "."
            ),
        )
    with np.errstate(divide="ignore"):
        np.log(entries, out=entries)
    values[list(extreme)] = list(extreme.values())


def _by_shape(arities: Ints, variables: Ints, sizes: Ints) -> Iterator[tuple[Positions, Ints]]:
    """Yield the factors whose tables have one shape, and their scopes."""
    offsets = np.cumsum(arities) - arities
    for arity in np.flatnonzero(np.bincount(arities)):
        factors = np.flatnonzero(arities == arity)
        scopes = sliding_window_view(variables, int(arity))[offsets[factors]]
        shapes = sizes[scopes]
        if (shapes == shapes[0]).all():
            yield factors, scopes
            continue
        order = np.lexsort(shapes.T)
        changes = np.flatnonzero(np.diff(shapes[order], axis=0).any(axis=1))
        yield from ((factors[rows], scopes[rows]) for rows in np.split(order, changes + 1))


def _block(numerals: Numerals, scopes: Ints, shape: Ints, starts: Positions) -> Block:
    tables = sliding_window_view(numerals.values, int(shape.prod()))[starts]
    return Block(scopes, tables.reshape(len(scopes), *shape))


def _check_block(
    numerals: Numerals, block: Block, factors: Positions, bounds: Positions, starts: Positions
) -> None:
    if (repeats := block.repeats()).any():
        factor = factors[repeats.argmax()]
        raise numerals.error(
            int(bounds[factor]),
            f"the scope of factor {factor} names a variable twice. Correct it, or name it once "
            "and keep the entries in which its two values agree.",
        )
    if (zeros := block.all_zero()).any():
        factor = factors[zeros.argmax()]
        raise numerals.error(
            int(starts[factor]),
            f"the table of factor {factor} is all 0, so no state is possible. Correct it.",
        )


def _check_conditionals(scores: list[NDArray[np.float64]], path: Path) -> None:
    def sum_to_one(tables: Iterable[NDArray[np.float64]]) -> bool:
        with np.errstate(over="ignore"):
            return all((abs(np.exp(each).sum(-1) - 1) < SUM_TOLERANCE).all() for each in tables)

    if sum_to_one(scores):
        return
    # pgmpy's UAIWriter lists the child last in the scope, but changes it slowest in the table.
    if sum_to_one(s.reshape(len(s), s.shape[-1], -1).swapaxes(1, 2) for s in scores):
        raise InputError(
            f"{path}: the tables sum to 1 only if the first variable changes fastest, as pgmpy "
            "writes them, and in UAI's format the last does. Reverse each scope and change BAYES "
            "to MARKOV, or give saltus.run the pgmpy model itself."
        )
    logging.getLogger("saltus").warning(
        f"{path}: not every table sums to 1 over its last variable, as those of a Bayesian "
        "network do. They are used as they stand."
    )
