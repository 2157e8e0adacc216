"""States to start from. They follow a hint as far as the structures allow, and otherwise chance."""

from collections.abc import Mapping

import numpy as np

from saltus_cp.algebra.forms import NODE, RANK
from saltus_cp.algebra.functions import tabulated
from saltus_cp.formulation import STOP, VARIABLE, Array, Formulation

Allowed = dict[int, Array]  # values, by leaf


def allowed_by(formulation: Formulation, hint: Mapping[str, int]) -> Allowed:
    """A hint for a variable that depends on several leaves says nothing of any one of them."""
    program, allowed = formulation.program, Allowed()
    for name, value in hint.items():
        if len((form := formulation.variables[name]).terms) != 1:
            continue
        ((atom, weight),) = form.terms.items()
        if atom >= 0 and not atom & RANK:
            leaf, rank = atom >> NODE, (value - form.constant) // weight
            found = np.array([rank] if 0 <= rank < program.size(leaf) else [], int)
        elif own := tabulated(program, form, RANK):
            leaf, found = own[0], np.flatnonzero(own[1] == value)
        else:
            continue
        if len(both := np.intersect1d(allowed.get(leaf, found), found, assume_unique=True)):
            allowed[leaf] = both
    return allowed


def setting(formulation: Formulation, allowed: Allowed, rng: np.random.Generator) -> Array:
    program, index = formulation.program, {leaf: at for at, leaf in enumerate(formulation.free)}
    values: Array = program.random_setting(formulation.free, rng)
    groups = [np.array([index[leaf] for leaf in group]) for group in program.groups]
    group_of = {at: group for group in groups for at in group.tolist()}
    for at, options in ((index[leaf], own) for leaf, own in allowed.items() if leaf in index):
        value = options[rng.integers(len(options))]
        if (group := group_of.get(at)) is not None:
            values[group[values[group] == value]] = values[at]
        values[at] = value
    return values


def tour(formulation: Formulation, allowed: Allowed, rng: np.random.Generator) -> list[int]:
    """From the last place, go on to the hinted one or else to the nearest."""
    circuit, arcs = formulation.circuit, formulation.arcs
    order, left = [len(circuit) - 1], rng.permutation(len(circuit) - 1)
    while len(left):
        hinted = left[np.isin(left, allowed.get(circuit[order[-1]], ()))]
        near = hinted if len(hinted) else left
        order.append(int(near[arcs[order[-1], near].argmin()]))
        left = left[left != order[-1]]
    return order[1:]


def hinted_values(formulation: Formulation, hint: Mapping[str, int], seed: int) -> dict[str, Array]:
    """Return values by kind, as a search takes them for its `start`."""
    allowed, rng = allowed_by(formulation, hint), np.random.default_rng(seed)
    values = {VARIABLE: setting(formulation, allowed, rng)}
    if formulation.circuit:
        order = np.array([*tour(formulation, allowed, rng), len(formulation.circuit) - 1])
        values[STOP] = np.roll(order, -1)[np.argsort(order)]
    return values
