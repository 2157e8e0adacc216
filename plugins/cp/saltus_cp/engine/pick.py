"""Keeps the best of the moves that are rated."""

import math

import numpy as np

from saltus import Ban, Struct, struct
from saltus_cp.engine.fields import Longs

# How moves are ranked: by charge plus priced cost, or by the charge for each unit of cost.
BY_SUM, SAVING, SPENDING = range(3)
FAR = 1e18  # from the keys that are ratios


@struct
class Pick(Struct):
    """`leaf` is -1 until there is a move. Of equals, the leaf that has rested longest wins."""

    leaf: int
    value: int
    key: float
    charge: float
    cost: float
    ranking: int
    price: float
    ban: Ban
    moved: Longs  # by leaf: the ban's turn at its latest move

    def __init__(self, leaves: int) -> None:
        self.price, self.ban, self.moved = 1.0, Ban(), np.zeros(leaves)

    def clear(self) -> None:
        self.leaf = -1
        self.key = self.charge = self.cost = math.inf

    def key_of(self, charge: float, cost: float) -> float:
        key = charge + self.price * cost
        if self.ranking == BY_SUM:
            return key
        if self.ranking == SAVING:
            return charge / -cost if cost < 0 else FAR * (2 + key / (abs(key) + 1))
        if charge < 0:
            return charge / cost if cost > 0 else key * FAR
        return charge

    def consider(self, leaf: int, value: int, charge: float, cost: float) -> None:
        if charge > self.charge and cost >= self.cost:
            return
        key = self.key_of(charge, cost)
        is_level = key == self.key and self.leaf >= 0 and self.moved[leaf] < self.moved[self.leaf]
        if (key < self.key or is_level) and self.ban.allows(leaf, value):
            self.leaf, self.value, self.key, self.charge, self.cost = leaf, value, key, charge, cost
