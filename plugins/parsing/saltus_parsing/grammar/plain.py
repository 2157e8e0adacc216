"""A plain grammar, whose states are observed: a symbol's parent, and a part's last child."""

import numpy as np

from saltus_parsing.arrays import Array, offsets
from saltus_parsing.grammar.forest import Forest
from saltus_parsing.grammar.lexicon import Pairs
from saltus_parsing.grammar.pcfg import Induced, Pcfg
from saltus_parsing.grammar.symbols import Symbols

MAX_STATES = 32  # of a symbol; its rarer contexts share the last
SMOOTHING = 0.5  # counts that a state borrows from its symbol's other states


def _contexts(forest: Forest, symbols: Symbols) -> Array:
    named = {name: at for at, name in enumerate(symbols.phrases)}
    whole = np.arange(len(symbols))
    whole[len(named) : symbols.first_tag] = [named.get(name, -1) for name in symbols.parts]
    context = np.full(len(forest.symbol), -1)
    for child in (forest.left, forest.right):
        context[child[child >= 0]] = whole[forest.symbol[child >= 0]]
    is_part = (forest.symbol >= len(named)) & (forest.symbol < symbols.first_tag)
    context[is_part] = forest.symbol[forest.right[is_part]]
    return context


def induce_plain(forest: Forest, symbols: Symbols, pairs: Pairs) -> Induced:
    context, places = _contexts(forest, symbols), np.zeros(len(forest.symbol), np.int64)
    sizes = np.ones(len(symbols), np.int64)
    for symbol in range(len(symbols)):
        if (steps := forest.symbol == symbol).any():
            _, found, counts = np.unique(context[steps], return_inverse=True, return_counts=True)
            rank = np.argsort(np.argsort(-counts, kind="stable"))
            places[steps] = np.minimum(rank, MAX_STATES - 1)[found]
            sizes[symbol] = min(len(counts), MAX_STATES)
    first = offsets(sizes)
    state, inner = first[forest.symbol] + places, forest.rule >= 0
    frequency = np.bincount(state, minlength=first[-1]) + 1e-9
    right = np.where(forest.right >= 0, places[forest.right], 0)
    used = np.column_stack([forest.rule, places[forest.left], right])[inner]
    rows, row_of = np.unique(used, axis=0, return_inverse=True)
    parents = forest.rules[rows[:, 0], 0]
    uses = np.zeros((len(rows), MAX_STATES))
    np.add.at(uses, (row_of, places[inner]), 1)
    shared = uses.sum(axis=1) / np.add.reduceat(frequency, first[:-1])[parents]
    totals = frequency[np.minimum(first[parents, None] + np.arange(MAX_STATES), first[-1] - 1)]
    chances = (uses + SMOOTHING * shared[:, None]) / (totals + SMOOTHING)
    root = np.bincount(state[forest.first[1:] - 1], minlength=first[-1]) / (len(forest.first) - 1)
    emitted = np.zeros((len(pairs.tag), sizes.max()))
    np.add.at(emitted, (pairs.of_token, places[~inner]), 1)
    probabilities = chances[np.arange(MAX_STATES) < sizes[parents, None]]
    ancestors = np.zeros((1, first[-1]), np.int64)
    pcfg = Pcfg(sizes, forest.rules, rows, probabilities, root, frequency, ancestors)
    return Induced(pcfg, places, emitted)
