"""Models of many kinds, as CPMpy's users write them, on generated data."""

import itertools

import cpmpy as cp
import numpy as np


def knapsack(rng, items=250, limits=10):
    """Chu and Beasley's kind: an item's worth follows its weights."""
    weight = rng.integers(1, 1000, (limits, items))
    worth = weight.sum(axis=0) // limits + rng.integers(0, 500, items)
    take = cp.boolvar(shape=items, name="take")
    fits = [cp.sum(take * row) <= int(row.sum() // 4) for row in weight]
    return cp.Model(fits, maximize=cp.sum(take * worth))


def sites(rng, count=40, customers=150):
    """Open warehouses with capacities, and serve each customer from one."""
    at, homes = rng.random((count, 2)), rng.random((customers, 2))
    demand = rng.integers(5, 36, customers)
    capacity = rng.integers(100, 400, count)
    rent = (100 * np.sqrt(capacity) + rng.integers(0, 300, count)).astype(int)
    cost = (10 * np.hypot(*(homes[:, None] - at).T).T * demand[:, None]).astype(int)
    is_open, serves = cp.boolvar(shape=count, name="open"), cp.boolvar(shape=cost.shape, name="by")
    model = cp.Model([cp.sum(row) == 1 for row in serves])
    for site in range(count):
        model += cp.sum(serves[:, site] * demand) <= int(capacity[site]) * is_open[site]
        model += [each.implies(is_open[site]) for each in serves[:, site]]
    model.minimize(cp.sum(is_open * rent) + cp.sum(serves * cost))
    return model


def timetable(rng, exams=120, slots=16, students=700):
    """No student has two exams at once, and as few as may be have two in a row."""
    shared, size = np.zeros((exams, exams), int), np.zeros(exams, int)
    for _ in range(students):
        own = np.unique((rng.integers(exams) + rng.normal(0, 9, 4).astype(int)) % exams)
        shared[np.ix_(own, own)] += 1
        size[own] += 1
    slot = cp.intvar(0, slots - 1, shape=exams, name="slot")
    pairs = np.argwhere(np.triu(shared, 1))
    model = cp.Model([slot[a] != slot[b] for a, b in pairs])
    for each in range(slots):
        model += cp.sum((slot == each) * size) <= int(1.15 * size.sum() / slots)
    model.minimize(cp.sum([int(shared[a, b]) * (abs(slot[a] - slot[b]) == 1) for a, b in pairs]))
    return model


def roster(rng, nurses=30, days=28):
    """Shifts are off, early, late and night. Cover them all, within the rules, and grant wishes."""
    shift = cp.intvar(0, 3, shape=(nurses, days), name="shift")
    dislike = rng.integers(0, 10, (nurses, days, 4))
    model = cp.Model()
    for day, kind in itertools.product(range(days), (1, 2, 3)):
        model += cp.Count(shift[:, day], kind) == int(nurses * (0.28, 0.24, 0.14)[kind - 1])
    for own in shift:
        model += [cp.sum(own != 0) <= int(0.7 * days), cp.Count(own, 3) <= days // 5]
        for day in range(days - 1):
            model += (own[day] == 3).implies((own[day + 1] == 3) | (own[day + 1] == 0))
            model += (own[day] == 2).implies(own[day + 1] != 1)
        model += [cp.any(own[day : day + 6] == 0) for day in range(days - 5)]
    cells = itertools.product(range(nurses), range(days))
    model.minimize(cp.sum([cp.cpm_array(dislike[each])[shift[each]] for each in cells]))
    return model


def circuit(rng, stops=150):
    """A round trip on one-way streets."""
    at = rng.random((stops, 2))
    cost = (1000 * np.hypot(*(at[:, None] - at).T) + rng.integers(0, 60, (stops, stops))).astype(
        int
    )
    following = cp.intvar(0, stops - 1, shape=stops, name="next")
    legs = [cp.cpm_array(row)[each] for row, each in zip(cost, following, strict=True)]
    return cp.Model(cp.Circuit(following), minimize=cp.sum(legs))


def latin_square(rng, size=30, holes=0.45):
    """Complete a Latin square. There is no objective."""
    square = (np.arange(size)[:, None] + np.arange(size)) % size
    square = rng.permutation(size)[square[rng.permutation(size)][:, rng.permutation(size)]]
    cell = cp.intvar(0, size - 1, shape=square.shape, name="cell")
    given = rng.random(square.shape) > holes
    lines = [cp.AllDifferent(each) for each in (*cell, *cell.T)]
    return cp.Model(lines, cell[given] == square[given])


def job_shop(rng, jobs=10, machines=10):
    route = np.array([rng.permutation(machines) for _ in range(jobs)])
    length = rng.integers(1, 100, route.shape)
    start = cp.intvar(0, int(length.sum()), shape=route.shape, name="start")
    model = cp.Model(start[:, 1:] >= (start + length)[:, :-1])
    model += [cp.NoOverlap(start[route == e], length[route == e]) for e in range(machines)]
    model.minimize(cp.max(start[:, -1] + length[:, -1]))
    return model


def bins(rng, items=120, count=60):
    size = rng.integers(20, 100, items)
    put, used = cp.boolvar(shape=(items, count), name="put"), cp.boolvar(shape=count, name="used")
    model = cp.Model([cp.sum(row) == 1 for row in put], minimize=cp.sum(used))
    model += [cp.sum(put[:, each] * size) <= 150 * used[each] for each in range(count)]
    return model


KINDS = [knapsack, sites, timetable, roster, circuit, latin_square, job_shop, bins]
