"""Derives each variable that only bounds others from above, such as a makespan or a shortfall."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable

from saltus_cp.algebra.forms import NODE, RANK, Form, total, value_of
from saltus_cp.algebra.functions import maximum
from saltus_cp.algebra.program import EXCESS, Node, Program, Row


def substituted(form: Form, derived: dict[int, Form]) -> Form:
    """Return a form with others in place of some atoms."""
    if not (found := [atom for atom in form.terms if atom in derived]):
        return form
    rest = {atom: weight for atom, weight in form.terms.items() if atom not in derived}
    forms = [Form(form.constant, rest), *(derived[atom] for atom in found)]
    return total(forms, [1, *(form.terms[atom] for atom in found)])


def derive_slack(program: Program, free: Collection[int]) -> dict[int, Form]:
    """Give such a leaf the cheapest value that its rows allow. Return those forms, by atom.

    As a variable it would move only once all its rows had room, and they would gain nothing by
    making that room.
    """
    (cost,) = program.costs
    atoms = [value_of(leaf) for leaf in free if value_of(leaf) in cost.terms]
    if not atoms:
        return {}
    tied = {leaf for lookup in program.lookups for leaf in lookup[:2]}
    tied |= {leaf for group in program.groups for leaf in group}
    tied |= {atom >> NODE for atom in cost.terms if atom & RANK}
    tied |= _read_by(program.nodes)
    rows, program.rows = dict(enumerate(program.rows)), []
    rows_of = defaultdict[int, list[int]](list)
    for at, row in rows.items():
        for atom in row.form.terms:
            if atom & RANK or row.op != EXCESS:
                tied.add(atom >> NODE)
            rows_of[atom].append(at)
    derived = dict[int, Form]()
    for atom in atoms:
        if atom >> NODE in tied:
            continue
        own = [rows[at] for at in rows_of[atom]]
        if (form := _derive(program, atom, cost.terms[atom], own)) is None:
            continue
        derived[atom] = form
        tied |= {each >> NODE for row in own for each in row.form.terms}
        for at in rows_of[atom]:
            del rows[at]
    program.rows += rows.values()
    program.costs = [substituted(cost, derived)]
    return derived


def _read_by(nodes: Iterable[Node]) -> set[int]:
    return {atom >> NODE for node in nodes for atom in (*node.form.terms, *dict(node.inputs))}


def _derive(program: Program, atom: int, price: float, rows: list[Row]) -> Form | None:
    """Return the leaf's form, and add what is left of its rows to the program."""
    sign, last = 1 if price > 0 else -1, program.size(atom >> NODE) - 1
    cheapest, dearest = (0, last) if sign > 0 else (-last, 0)  # of the leaf times `sign`
    needs, others = [], []
    for row in rows:
        weight = row.form.terms[atom] * sign
        limit = row.low if weight > 0 else row.high
        if abs(limit) < math.inf:
            if abs(weight) != 1 or not program.range(row.form).is_whole:
                return None
            needs.append(((limit - substituted(row.form, {atom: Form()})) * weight, row.label))
        others.append(row._replace(low=-math.inf) if weight > 0 else row._replace(high=math.inf))
    if not needs:
        return None
    form = maximum(program, [Form(cheapest), *(need for need, _ in needs)]) * sign
    for need, label in needs:
        program.require(need, -math.inf, dearest, label)
    for row in others:
        program.require(substituted(row.form, {atom: form}), row.low, row.high, row.label)
    return form
