"""The best latent states for a given tree, and their score."""

import math
from typing import NamedTuple

import numpy as np

from saltus import unchecked_kernel
from saltus_parsing.arrays import Array
from saltus_parsing.grammar.evidence import Evidence
from saltus_parsing.grammar.nodes import Shape, new_shape
from saltus_parsing.grammar.symbols import Symbols
from saltus_parsing.grammar.tables import OFFSET, PARENT, RIGHT, RULE, Tables

MISSING = -30.0  # the log score of a step that the grammar lacks, which keeps scores finite


class Derivation(NamedTuple):
    """Layer 0 of a node is the bottom of its label, and layer 1 the top."""

    tables: Tables
    evidence: Evidence
    ends: Array  # int[labels, layer]: symbols
    shape: Shape
    scores: Array  # float[nodes, layer, places]
    back: Array  # int[nodes, layer, places, 2]: the places of the children
    state: Array  # int[nodes, layer], once traced
    missing: Array  # int[1]: the steps that the grammar lacked


def label_ends(symbols: Symbols) -> Array:
    return np.array([(members[-1], members[0]) for members in symbols.members])


def new_derivation(tables: Tables, evidence: Evidence, symbols: Symbols, words: int) -> Derivation:
    places = evidence.lexical.shape[1]
    return Derivation(
        tables,
        evidence,
        label_ends(symbols),
        new_shape(words),
        np.zeros((2 * words, 2, places)),
        np.zeros((2 * words, 2, places, 2), np.int64),
        np.zeros((2 * words, 2), np.int64),
        np.zeros(1, np.int64),
    )


@unchecked_kernel
def _states(work: Derivation, node: int, layer: int) -> tuple[int, int]:
    """Return the first state of a node's layer, and how many it has."""
    symbol, start = work.ends[work.shape.label[node], layer], work.tables.start
    return start[0, symbol] + 0, start[0, symbol + 1] + 0 - start[0, symbol]


@unchecked_kernel
def _best(work: Derivation, node: int, layer: int) -> float:
    best = -np.inf
    for place in range(_states(work, node, layer)[1]):
        best = max(best, work.scores[node, layer, place])
    return best


@unchecked_kernel
def _read_word(work: Derivation, node: int, word: int) -> None:
    evidence = work.evidence
    for reading in range(evidence.first_reading[word], evidence.first_reading[word + 1]):
        if evidence.reading_tag[reading] == work.ends[work.shape.label[node], 0]:
            for place in range(_states(work, node, 0)[1]):
                work.scores[node, 0, place] = math.log(evidence.lexical[reading, place])


@unchecked_kernel
def _apply_rule(work: Derivation, node: int, layer: int) -> None:
    """Layer 0 joins the node's two children, and layer 1 puts a chain over layer 0."""
    tables, shape, label = work.tables, work.shape, work.shape.label[node]
    left, right = (node, node) if layer else (shape.left[node], shape.right[node])
    first, size = _states(work, left, 1 - layer)
    other, others = (tables.start[0, -1] + 0, 1) if layer else _states(work, right, 1)
    column, wanted = (RULE, label - tables.symbols) if layer else (PARENT, work.ends[label, 0])
    for b in range(size):
        pair = tables.pairs[first + b] + other
        for row in range(tables.first[pair], tables.first[pair + others]):
            if tables.rows[row, column] == wanted:
                c = tables.rows[row, RIGHT] - other
                below = work.scores[left, 1 - layer, b] + (
                    0.0 if layer else work.scores[right, 1, c]
                )
                for a in range(_states(work, node, layer)[1]):
                    score = below + tables.log_probability[tables.rows[row, OFFSET] + a]
                    if score > work.scores[node, layer, a]:
                        work.scores[node, layer, a] = score
                        work.back[node, layer, a, 0], work.back[node, layer, a, 1] = b, c


@unchecked_kernel
def score_node(work: Derivation, node: int, first_word: int) -> None:
    """Fill both layers of a node from its children's scores."""
    scores, shape = work.scores, work.shape
    for layer in range(2):
        size, below = _states(work, node, layer)[1], 0.0
        is_same = layer == 1 and shape.label[node] < work.tables.symbols
        for place in range(size):
            scores[node, layer, place] = scores[node, 0, place] if is_same else -np.inf
        if layer == 0 and node % 2 == 0:
            _read_word(work, node, first_word + node // 2)
        elif not is_same:
            _apply_rule(work, node, layer)
        if _best(work, node, layer) == -np.inf:
            if layer:
                below = _best(work, node, 0)
            elif node % 2:
                below = _best(work, shape.left[node], 1) + _best(work, shape.right[node], 1)
            work.missing[0] += 1
            for place in range(size):
                scores[node, layer, place] = below + MISSING


@unchecked_kernel
def score_root(work: Derivation) -> float:
    root, best = work.shape.order[0], -np.inf
    first, size = _states(work, root, 1)
    for place in range(size):
        if work.tables.root[first + place] > 0:
            score = work.scores[root, 1, place] + math.log(work.tables.root[first + place])
            if score > best:
                best, work.state[root, 1] = score, first + place
    work.missing[0] += best == -np.inf
    return best if best > -np.inf else _best(work, root, 1) + MISSING


@unchecked_kernel
def derive(work: Derivation, sentence: int) -> float:
    """Return the log score of the best derivation of the tree in `work.shape`."""
    first, work.missing[0] = work.evidence.first[sentence], 0
    for at in range(2 * (work.evidence.first[sentence + 1] - first) - 2, -1, -1):
        score_node(work, work.shape.order[at], first)
    return score_root(work)


@unchecked_kernel
def trace(work: Derivation, count: int) -> None:
    """Fill `work.state`, after `derive` has found nothing missing."""
    shape, state = work.shape, work.state
    for node in shape.order[:count]:
        place = state[node, 1] - _states(work, node, 1)[0]
        if shape.label[node] >= work.tables.symbols:
            place = work.back[node, 1, place, 0]
        state[node, 0] = _states(work, node, 0)[0] + place
        if node % 2:
            for side, child in enumerate((shape.left[node], shape.right[node])):
                state[child, 1] = _states(work, child, 1)[0] + work.back[node, 0, place, side]
