"""Small random CPMpy models, and their solutions by CPMpy's own evaluation of every state."""

import itertools

import cpmpy as cp
import numpy as np
from cpmpy.exceptions import IncompleteFunctionError
from cpmpy.expressions.utils import argval


class Maker:
    def __init__(self, seed):
        self.rng = rng = np.random.default_rng(seed)
        lows = rng.integers(-2, 2, 3) * (rng.random() < 0.6)
        sizes = rng.integers(2, 6, 3) if lows.any() else [3, 3, 3]
        self.ints = [
            cp.intvar(low, low + size - 1, name=f"i{at}")
            for at, (low, size) in enumerate(zip(lows, sizes, strict=True))
        ]
        self.bools = list(cp.boolvar(shape=3, name="b"))

    def pick(self, options):
        return options[self.rng.integers(len(options))]

    def some(self, options, count):
        return [options[at] for at in self.rng.permutation(len(options))[:count]]

    def small(self, low=-3, high=5):
        return int(self.rng.integers(low, high))

    def numbers(self, depth, count=3):
        return [self.number(depth) for _ in range(count)]

    def number(self, depth):
        if depth <= 0 or self.rng.random() < 0.2:
            return self.pick(self.ints)
        a, b, c = self.numbers(depth - 1)
        table = cp.cpm_array(self.rng.integers(-4, 9, (3, 4)))
        makers = [
            lambda: a + b,
            lambda: a - self.small(),
            lambda: self.pick([-2, 3, 40]) * a - b + c,
            lambda: -a,
            lambda: a * b,
            lambda: self.pick(self.bools) * a,
            lambda: a + self.condition(depth - 1),
            lambda: cp.Abs(a - b),
            lambda: cp.max([a, b, self.pick([c, self.small()])]),
            lambda: cp.min([a, b, c]),
            lambda: cp.Division(a, self.pick([self.pick(self.ints), 2, -3])),
            lambda: cp.Modulo(a, self.pick([self.pick(self.ints), 2, -3])),
            lambda: cp.Power(self.pick(self.ints), self.pick([2, 3])),
            lambda: table[0][a],
            lambda: table[a, b],
            lambda: cp.Element([a, self.small(), b], c),
            lambda: cp.cpm_array([self.ints[:2], [a, self.ints[2]]])[b, c],
            lambda: cp.Count([a, b, c], self.pick([self.small(), self.pick(self.ints)])),
            lambda: cp.Among([a, b, c], [0, 2, 2]),
            lambda: cp.NValue([a, b, 30 * c]),
            lambda: cp.NValueExcept([a, b, c], 1),
        ]
        return self.pick(makers)()

    def comparison(self, depth):
        a, b = self.number(depth), self.pick([self.number(depth), self.small()])
        return self.pick([a.__eq__, a.__ne__, a.__lt__, a.__le__, a.__gt__, a.__ge__])(b)

    def condition(self, depth):
        if depth <= 0:
            flag = self.pick(self.bools)
            return self.pick([flag, ~flag, self.comparison(0)])
        if (chance := self.rng.random()) < 0.6:
            return self.comparison(depth) if chance < 0.35 else self.global_constraint(depth - 1)
        a, b, c = (self.condition(depth - 1) for _ in range(3))
        x, y = self.some(self.ints, 2)
        makers = [
            lambda: a & b,
            lambda: a | b | c,
            lambda: a.implies(b),
            lambda: ~a,
            lambda: a == b,
            lambda: a != b,
            lambda: cp.Xor([a, b, c]),
            lambda: cp.IfThenElse(a, b, c),
            lambda: (x + self.small(0, 3) <= y) | (y + self.small(0, 3) <= x),
        ]
        return self.pick(makers)()

    def global_constraint(self, depth):
        own, plain = self.numbers(depth), self.some(self.ints, 3)
        rows = self.rng.integers(-1, 4, (self.pick([2, 20]), 3))
        steps = [(a, v, int(self.rng.integers(2))) for a in (0, 1) for v in self.some(range(4), 3)]
        paths = [("r", 0, "a"), ("r", 1, "b"), ("a", 1, "t"), ("a", 2, "t"), ("b", 0, "t")]
        makers = [
            lambda: cp.AllDifferent(own),
            lambda: cp.AllDifferent(own[0], 50 * own[1], 1),
            lambda: cp.AllDifferentExcept0(own),
            lambda: cp.AllEqual(own[:2]),
            lambda: cp.Table(own, rows),
            lambda: cp.Table([1000 * each for each in plain], 1000 * rows),
            lambda: cp.NegativeTable(own, rows),
            lambda: cp.InDomain(own[0], [-1, 1, 2]),
            lambda: cp.Regular(own, steps, 0, [1]),
            lambda: cp.MDD(own[:2], paths),
            lambda: cp.Circuit(plain),
            lambda: cp.Increasing(own),
            lambda: cp.LexLess(plain[:2], plain[1:]),
            lambda: cp.NoOverlap(plain, [1, 2, 1]),
            lambda: cp.Cumulative(plain, [2, 1, 2], demand=[1, 2, 1], capacity=2),
            lambda: cp.GlobalCardinalityCount(plain[:2], [0, 1], [plain[2], 1]),
            lambda: cp.Inverse(plain[:2], [plain[2], 1]),
        ]
        return self.pick(makers)()

    def structure(self):
        """Return a constraint of a kind that may define a structure, or derive a variable."""
        x, y, z = self.some(self.ints, 3)
        makers = [
            lambda: cp.sum(self.bools) == 1,
            lambda: cp.sum(self.bools) <= 1,
            lambda: cp.AllDifferent(self.ints),
            lambda: cp.AllDifferent(x, y, self.small(0, 3)),
            lambda: cp.Circuit(x, y, self.pick([z, 0, z + 1])),
            lambda: x == self.number(2),
            lambda: x + y - z == self.small(0, 3),
            lambda: self.pick(self.bools) == self.condition(1),
            lambda: (x >= y - self.small(0, 2)) & (x >= 2 * z - 1),
            lambda: self.pick([x <= self.small(0, 3), x == 1, ~self.bools[0], self.bools[1]]),
        ]
        return self.pick(makers)()

    def model(self):
        parts = [self.structure() for _ in range(self.small(0, 3))]
        model = cp.Model(parts, [self.condition(2) for _ in range(self.small(0, 3))])
        weights = [self.small() for _ in range(6)]
        linear = cp.sum([*self.ints, *self.bools] * np.array(weights))
        goal = self.pick([None, linear, linear, self.number(2), cp.max(self.ints), self.ints[0]])
        if isinstance(goal, cp.expressions.core.Expression):
            model.objective(goal, minimize=bool(self.rng.random() < 0.6))
        return model


def worth(model):
    """Return the present state's objective, 0 if there is none, or None if it is no solution."""
    if not all(map(argval, cp.transformations.normalize.toplevel_list(model.constraints))):
        return None
    try:
        return 0 if model.objective_ is None else argval(model.objective_)
    except IncompleteFunctionError:
        return None


def optimum(model):
    variables = cp.transformations.get_variables.get_variables_model(model)
    found = []
    for values in itertools.product(*(range(each.lb, each.ub + 1) for each in variables)):
        for variable, value in zip(variables, values, strict=True):
            variable._value = bool(value) if variable.is_bool() else value
        found.append(worth(model))
    best = max if model.objective_is_min is False else min
    return best((each for each in found if each is not None), default=None)
