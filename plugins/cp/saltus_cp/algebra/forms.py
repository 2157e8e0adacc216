"""Weighted sums of atoms, which is what every expression comes down to.

An atom is an integer. From 0 up it is a node's value, or an *indicator*, which is 1 while the
node has a certain value. Below 0 it is one of the program's lookups.
"""

from collections.abc import Iterable

NODE = 32  # bits of an atom that lie below its node's number
RANK = (1 << NODE) - 1  # those bits: 0 for the value, or else 1 plus the rank of the value


def value_of(node: int) -> int:
    return node << NODE


def indicator(node: int, rank: int) -> int:
    """`rank` counts from the node's least value."""
    return (node << NODE) + 1 + rank


class Form:
    """A constant, plus a weight for each atom. It is never changed once it is handed on."""

    __slots__ = ("constant", "terms")

    def __init__(self, constant: float = 0, terms: dict[int, float] | None = None) -> None:
        self.constant, self.terms = constant, terms or {}

    def __add__(self, other: "Form | float") -> "Form":
        if isinstance(other, Form):
            return total((self, other))
        return Form(self.constant + other, self.terms)

    def __sub__(self, other: "Form | float") -> "Form":
        if not isinstance(other, Form):
            return Form(self.constant - other, self.terms)
        terms = dict(self.terms)
        for atom, weight in other.terms.items():
            if rest := terms.pop(atom, 0) - weight:
                terms[atom] = rest
        return Form(self.constant - other.constant, terms)

    def __rsub__(self, number: float) -> "Form":
        return self * -1 + number

    def __mul__(self, number: float) -> "Form":
        terms = {atom: weight * number for atom, weight in self.terms.items() if number}
        return Form(self.constant * number, terms)

    def __neg__(self) -> "Form":
        return self * -1

    def key(self) -> tuple[float, frozenset[tuple[int, float]]]:
        return self.constant, frozenset(self.terms.items())


def total(forms: Iterable[Form], weights: Iterable[float] | None = None) -> Form:
    constant: float = 0
    terms: dict[int, float] = {}
    forms = list(forms)
    for form, times in zip(forms, [1] * len(forms) if weights is None else weights, strict=True):
        constant += times * form.constant
        for atom, weight in form.terms.items():
            terms[atom] = terms.get(atom, 0) + times * weight
    if not all(terms.values()):
        terms = {atom: weight for atom, weight in terms.items() if weight}
    return Form(constant, terms)
