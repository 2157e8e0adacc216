"""Conditions that are given by a list: of the rows of a table, or of an automaton's steps."""

import math
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from saltus_cp.algebra.forms import Form
from saltus_cp.algebra.functions import Lookups
from saltus_cp.algebra.logic import FALSE, Condition, Logic, all_of, any_of

DENSE = 2000  # combinations of values for each row, up to which a table of them all is made
MOST_DENSE = 1 << 20


def among_rows(logic: Logic, forms: Sequence[Form], rows: NDArray[Any]) -> Condition:
    least, most, _ = zip(*map(logic.program.range, forms), strict=True)
    rows = rows[((rows >= least) & (rows <= most)).all(axis=1)]
    shape = [int(high - low) + 1 for low, high in zip(least, most, strict=True)]
    if math.prod(shape) > min(DENSE * len(rows), MOST_DENSE):
        return any_of(all_of(map(logic.equal, forms, row)) for row in rows.tolist())
    is_absent = np.ones(shape)
    is_absent[tuple((rows - np.array(least, int)).T)] = 0
    indices = [form - low for form, low in zip(forms, least, strict=True)]
    return logic.equal(Lookups(logic.program, is_absent).at(indices))


def accepted(
    logic: Logic,
    word: Sequence[Form],
    steps: Sequence[tuple[Hashable, int, Hashable]],
    start: Hashable,
    accepting: Sequence[Hashable],
) -> Condition:
    """After a letter that has no step, it goes on as if the letter had been one that has.

    So each fault counts once, and does not spoil the rest of the word.
    """
    if not steps:
        return FALSE
    named = dict.fromkeys([start, *(state for a, _, b in steps for state in (a, b))])
    states, letters = {name: at for at, name in enumerate(named)}, [each[1] for each in steps]
    first, shape = min(letters), (len(states), max(letters) - min(letters) + 1)
    following, is_wrong = np.zeros(shape), np.ones(shape)
    for a, _, b in reversed(steps):
        following[states[a]] = states[b]
    for a, letter, b in steps:
        following[states[a], letter - first], is_wrong[states[a], letter - first] = states[b], 0
    is_open = np.array([name not in accepting for name in states], float)
    step, check, end = (Lookups(logic.program, each) for each in (following, is_wrong, is_open))
    state, parts = Form(0), []
    for form in word:
        parts.append(logic.between(form, first, max(letters)))
        parts.append(logic.equal(check.at([state, form - first])))
        state = step.at([state, form - first])
    return all_of([*parts, logic.equal(end.at([state]))])
