"""The two steps of EM over the latent states of known trees (Petrov et al. 2006, 2.1)."""

import math
from typing import NamedTuple

from saltus import unchecked_kernel
from saltus_parsing.arrays import Array
from saltus_parsing.grammar.forest import Forest


class Latent(NamedTuple):
    """A grammar in training. Each rule is a dense block of [parent, left, right] states."""

    sizes: Array
    first: Array  # each symbol's first state
    block: Array  # where each rule starts in `weights`
    weights: Array
    root: Array
    emission: Array  # float[pairs, places], up to a factor for each pair
    share: Array  # of each state in the pair of states that it split with


class Counts(NamedTuple):
    rules: Array  # the expected counts, divided by the weights
    root: Array
    emitted: Array
    frequency: Array
    merge_gain: Array  # for an even state: the change in log likelihood if its split is undone
    places: Array  # of each step's likeliest state


class Scratch(NamedTuple):
    inside: Array  # float[steps of a tree, places], each row scaled to a largest value of 1
    outside: Array  # scaled so that inside times outside is the posterior
    scale: Array
    pairs: Array  # products of the children's inside scores
    pulls: Array  # their outside scores


@unchecked_kernel
def _pair_up(forest: Forest, grammar: Latent, work: Scratch, step: int, base: int) -> int:
    left, right = forest.left[step], forest.right[step]
    width = 1 if right < 0 else grammar.sizes[forest.symbol[right]]
    for b in range(grammar.sizes[forest.symbol[left]]):
        for c in range(width):
            other = 1.0 if right < 0 else work.inside[right - base, c]
            work.pairs[b * width + c] = work.inside[left - base, b] * other
    count: int = grammar.sizes[forest.symbol[left]] * width
    return count


@unchecked_kernel
def _inside(forest: Forest, grammar: Latent, pair_of: Array, work: Scratch, tree: int) -> None:
    base = forest.first[tree]
    for step in range(base, forest.first[tree + 1]):
        size, rule, inside = grammar.sizes[forest.symbol[step]], forest.rule[step], work.inside
        count = 0 if rule < 0 else _pair_up(forest, grammar, work, step, base)
        largest = 1e-300
        for a in range(size):
            total = 0.0
            if rule < 0:
                total = grammar.emission[pair_of[forest.start[step]], a]
            else:
                weights, pairs = grammar.weights[grammar.block[rule] + a * count :], work.pairs
                for at in range(count):
                    total += weights[at] * pairs[at]
            inside[step - base, a] = total
            largest = max(largest, total)
        work.scale[step - base] = largest
        for a in range(size):
            inside[step - base, a] /= largest


@unchecked_kernel
def _push_down(
    forest: Forest, grammar: Latent, counts: Counts, work: Scratch, step: int, base: int
) -> None:
    """Count a step's rule, and give its children their outside scores."""
    count, pairs, pulls = _pair_up(forest, grammar, work, step, base), work.pairs, work.pulls
    for at in range(count):
        pulls[at] = 0.0
    for a in range(grammar.sizes[forest.symbol[step]]):
        if work.outside[step - base, a] * work.inside[step - base, a] > 1e-8:
            outside = work.outside[step - base, a] / work.scale[step - base]
            begin = grammar.block[forest.rule[step]] + a * count
            weights, seen = grammar.weights[begin:], counts.rules[begin:]
            for at in range(count):
                pulls[at] += outside * weights[at]
                seen[at] += outside * pairs[at]
    left, right = forest.left[step] - base, forest.right[step] - base
    height = grammar.sizes[forest.symbol[left + base]]
    if right < 0:
        for b in range(height):
            work.outside[left, b] = pulls[b]
        return
    width = count // height
    for c in range(width):
        work.outside[right, c] = 0.0
    for b in range(height):
        total = 0.0
        for c in range(width):
            total += pulls[b * width + c] * work.inside[right, c]
            work.outside[right, c] += pulls[b * width + c] * work.inside[left, b]
        work.outside[left, b] = total


@unchecked_kernel
def _weigh_merges(grammar: Latent, counts: Counts, inside: Array, outside: Array, of: int) -> None:
    for a in range(0, grammar.sizes[of] - 1, 2):
        state = grammar.first[of] + a
        merged = grammar.share[state] * inside[a] + grammar.share[state + 1] * inside[a + 1]
        others = 1 - inside[a] * outside[a] - inside[a + 1] * outside[a + 1]
        counts.merge_gain[state] += math.log(
            max(others + merged * (outside[a] + outside[a + 1]), 1e-9)
        )


@unchecked_kernel
def expect(
    forest: Forest,
    grammar: Latent,
    pair_of: Array,
    counts: Counts,
    work: Scratch,
    trees: Array,
    merging: bool,
) -> float:
    """Add some trees' expected counts. Return their log likelihood, less the pairs' factors."""
    likelihood = 0.0
    for tree in trees:
        _inside(forest, grammar, pair_of, work, tree)
        base, top = forest.first[tree], forest.first[tree + 1] - 1
        first, total = grammar.first[forest.symbol[top]], 1e-300
        for a in range(grammar.sizes[forest.symbol[top]]):
            total += grammar.root[first + a] * work.inside[top - base, a]
        for a in range(grammar.sizes[forest.symbol[top]]):
            work.outside[top - base, a] = grammar.root[first + a] / total
            counts.root[first + a] += work.outside[top - base, a] * work.inside[top - base, a]
        likelihood += math.log(total)
        for step in range(top, base - 1, -1):
            symbol, best = forest.symbol[step], -1.0
            inside, outside = work.inside[step - base], work.outside[step - base]
            likelihood += math.log(work.scale[step - base])
            for a in range(grammar.sizes[symbol]):
                posterior = inside[a] * outside[a]
                counts.frequency[grammar.first[symbol] + a] += posterior
                if forest.rule[step] < 0:
                    counts.emitted[pair_of[forest.start[step]], a] += posterior
                if posterior > best:
                    best, counts.places[step] = posterior, a
            if merging:
                _weigh_merges(grammar, counts, inside, outside, symbol)
            if forest.rule[step] >= 0:
                _push_down(forest, grammar, counts, work, step, base)
    return likelihood


@unchecked_kernel
def maximise(
    rules: Array, grammar: Latent, counts: Counts, mean: Array, borrowed: float, blended: float
) -> None:
    """Set the weights from the counts, each state's leaning towards its symbol's mean.

    It leans by the share `blended`, and by `borrowed` counts, which matter to rare states.
    """
    for rule in range(len(rules)):
        size, first = grammar.sizes[rules[rule, 0]], grammar.first[rules[rule, 0]]
        count = (grammar.block[rule + 1] - grammar.block[rule]) // size
        for at in range(count):
            mean[at] = 0.0
        for a in range(size):
            begin, scale = grammar.block[rule] + a * count, 1 / counts.frequency[first + a]
            weights, seen = grammar.weights[begin:], counts.rules[begin:]
            for at in range(count):
                weights[at] *= seen[at] * scale
                mean[at] += weights[at] / size
        for a in range(size):
            lean = max(blended, borrowed / (borrowed + counts.frequency[first + a]))
            weights = grammar.weights[grammar.block[rule] + a * count :]
            for at in range(count):  # the floor keeps denormal numbers, which are slow, away
                weights[at] = max((1 - lean) * weights[at] + lean * mean[at], 1e-30)
