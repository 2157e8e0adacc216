"""Slow, obvious answers that share no code with saltus."""

from collections import Counter
from itertools import combinations

PRIMITIVES = ("shatter", "make-singleton", "merge-entities", "similar-mention")


def partitions(count):
    found = [()]
    for _ in range(count):
        found = [(*p, group) for p in found for group in range(max(p, default=-1) + 2)]
    return found


def canonical(labels):
    names = {}
    return tuple(names.setdefault(int(label), len(names)) for label in labels)


def coref_score(problem, labels):
    """Sum affinity or repulsion over every pair of mentions."""
    graph, weights = problem.instance.graph, problem.model.weights
    rows = dict(zip(map(tuple, graph.pairs.tolist()), graph.features / 255, strict=True))
    total = 0.0
    for a, b in combinations(range(len(labels)), 2):
        own = weights[f"coref.pairwise-{'affinity' if labels[a] == labels[b] else 'repulsion'}"]
        total += rows[a, b] @ own[:-1] if (a, b) in rows else own[-1]
    return total


def metrics(labels, truth):
    pairs = Counter(
        (labels[a] == labels[b], truth[a] == truth[b])
        for a, b in combinations(range(len(labels)), 2)
    )
    right, wrong = pairs[True, True], pairs[True, False] + pairs[False, True]
    found, true = (
        [frozenset(j for j, other in enumerate(each) if other == label) for label in each]
        for each in (labels, truth)
    )
    precision = sum(len(f & t) / len(f) for f, t in zip(found, true, strict=True)) / len(labels)
    recall = sum(len(f & t) / len(t) for f, t in zip(found, true, strict=True)) / len(labels)
    return {
        "pairwise-f1": 2 * right / (2 * right + wrong) if right + wrong else 1.0,
        "pairwise-accuracy": 1 - wrong / pairs.total(),
        "b-cubed": 2 * precision * recall / (precision + recall),
        "cluster-recall": len(set(found) & set(true)) / len(set(true)),
    }
