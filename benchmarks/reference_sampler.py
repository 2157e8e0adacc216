"""The four primitives and Metropolis-Hastings in plain Python, written with care.

It has the same sparse scores as saltus, and also scores only the pairs that a move touches.
"""

import math
import random


class ReferenceSampler:
    def __init__(self, near: list[dict[int, float]], default: float, seed: int) -> None:
        self.near, self.default, self.rng = near, default, random.Random(seed)
        self.label = [self.rng.randrange(len(near) // 5) for _ in near]
        self.members: dict[int, set[int]] = {}
        for mention, cluster in enumerate(self.label):
            self.members.setdefault(cluster, set()).add(mention)
        self.clusters, self.fresh = list(self.members), len(near)

    def propose(self) -> dict[int, int]:
        """Return the new cluster of each mention that would move."""
        rng, members, kind = self.rng, self.members, self.rng.randrange(4)
        mention, cluster = rng.randrange(len(self.label)), rng.choice(self.clusters)
        if kind == 0:
            for _ in range(64):
                if len(members[cluster]) > 1:
                    return {m: self.fresh + at for at, m in enumerate(members[cluster]) if at}
                cluster = rng.choice(self.clusters)
        elif kind == 1 and len(members[self.label[mention]]) > 1:
            return {mention: self.fresh}
        elif kind == 2 and (other := rng.choice(self.clusters)) != cluster:
            small, large = sorted((cluster, other), key=lambda each: len(members[each]))
            return dict.fromkeys(members[small], large)
        elif kind == 3 and cluster != self.label[mention]:
            closest = max(members[cluster], key=lambda m: self.near[mention].get(m, 0.0))
            return {closest: self.label[mention]}
        return {}

    def score_delta(self, moved: dict[int, int]) -> float:
        total, label, growth = 0.0, self.label, dict[int, int]()
        for mention, new in moved.items():
            old = label[mention]
            growth[old], growth[new] = growth.get(old, 0) - 1, growth.get(new, 0) + 1
            for other, score in self.near[mention].items():
                joined = (moved.get(other, label[other]) == new) - (label[other] == old)
                total += score * joined * (0.5 if other in moved else 1.0)
        for cluster, change in growth.items():
            size = len(self.members.get(cluster, ()))
            total += self.default * (math.comb(size + change, 2) - math.comb(size, 2))
        return total

    def run(self, samples: int, temperature: float) -> None:
        for _ in range(samples):
            moved = self.propose()
            if moved and self.score_delta(moved) >= temperature * math.log(1 - self.rng.random()):
                for mention, new in moved.items():
                    self.members[self.label[mention]].remove(mention)
                    self.members.setdefault(new, set()).add(mention)
                    self.label[mention] = new
                self.members = {key: each for key, each in self.members.items() if each}
                self.clusters, self.fresh = list(self.members), self.fresh + len(moved) + 1
