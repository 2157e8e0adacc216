"""Naive moves on a binarised tree. Labels are drawn from the grammar without its latent states."""

from typing import NamedTuple

import numpy as np

import saltus
from saltus import Move, World, kernel
from saltus_parsing.arrays import Array, offsets, ranks
from saltus_parsing.document import Document
from saltus_parsing.grammar.derivation import label_ends
from saltus_parsing.grammar.evidence import Evidence
from saltus_parsing.grammar.nodes import Shape, flat, new_shape, packed, unpack
from saltus_parsing.mcmc.sentences import Sentences, is_searched, sentences_of

BOTTOM, TOP = range(2)
REPARSED = 6  # constituents under a span, at most, that are joined anew
STRAY = 0.05  # the chance of drawing any phrase's label, so that every tree can be reached
UNSEEN = 0.02  # the weight of joining two symbols that no rule joins


class Trees(NamedTuple):
    sentences: Sentences
    evidence: Evidence
    shape: Shape
    ends: Array  # int[labels, 2]: the bottom and top symbols
    first_choice: Array  # by left and right symbol; a right of `symbols` asks for a chain
    choices: Array  # the parents that rules give them; for a chain, labels
    weights: Array
    symbols: int
    first_tag: int
    pieces: Array  # scratch


def _trees(world: World, document: Document) -> Trees:
    symbols, pcfg, sentences = (
        document.parser.grammar.symbols,
        document.parser.grammar.pcfg,
        sentences_of(document),
    )
    parent, left, right = pcfg.rules.T
    sizes = pcfg.sizes[parent[pcfg.rows[:, 0]]]
    states = np.repeat(offsets(pcfg.sizes)[parent[pcfg.rows[:, 0]]], sizes) + ranks(sizes)
    rules, own = np.repeat(pcfg.rows[:, 0], sizes), np.arange(len(symbols))
    counts = np.bincount(rules, pcfg.probabilities * pcfg.frequency[states], len(parent))
    width = len(symbols) + 1
    keys = np.r_[left * width + right % width, own * width + len(symbols)]
    choices = np.r_[np.where(right < 0, len(symbols) + np.arange(len(parent)), parent), own]
    # The root flattens the counts, so that rarer labels are tried too.
    weights = np.sqrt(np.r_[counts, np.add.reduceat(pcfg.frequency, offsets(pcfg.sizes)[:-1])])
    order = np.argsort(keys, kind="stable")
    return Trees(
        sentences,
        document.evidence,
        new_shape(sentences.longest),
        label_ends(symbols),
        offsets(np.bincount(keys, minlength=len(symbols) * width)),
        choices[order],
        weights[order],
        len(symbols),
        symbols.first_tag,
        np.zeros(REPARSED + 1, np.int64),
    )


@kernel
def _options(trees: Trees, left: int, right: int) -> range:
    key = left * (trees.symbols + 1) + right
    return range(trees.first_choice[key], trees.first_choice[key + 1])


@kernel
def _draw(world: World, trees: Trees, left: int, right: int) -> int:
    chosen, total = world.randint(trees.first_tag), 0.0
    for at in _options(trees, left, right):
        total += trees.weights[at]
        if world.random() * total < trees.weights[at]:
            chosen = trees.choices[at]
    return chosen


@kernel
def _draw_label(world: World, trees: Trees, sentence: int, node: int) -> int:
    shape, evidence = trees.shape, trees.evidence
    if node % 2:
        left, right = shape.label[shape.left[node]], shape.label[shape.right[node]]
        bottom = _draw(world, trees, trees.ends[left, TOP], trees.ends[right, TOP])
        if world.random() < STRAY:
            bottom = world.randint(trees.first_tag)
    else:
        word, bottom, total = evidence.first[sentence] + node // 2, 0, 0.0
        for tag in evidence.reading_tag[
            evidence.first_reading[word] : evidence.first_reading[word + 1]
        ]:
            weight = np.exp(evidence.chances[word, tag] / 2)
            total += weight
            if world.random() * total < weight:
                bottom = tag + 0
    return _draw(world, trees, bottom, trees.symbols)


@kernel
def _open(trees: Trees, variable: int) -> tuple[int, int]:
    """Unpack a variable's tree. Return its sentence and its node, which is -1 if it is too long."""
    sentence = trees.sentences.owner[variable]
    first, end = trees.sentences.first[sentence], trees.sentences.first[sentence + 1]
    if not is_searched(trees.sentences, sentence):
        return sentence, -1
    unpack(trees.sentences.spans, first, end - first, trees.shape)
    return sentence, variable - first


@kernel
def _close(trees: Trees, sentence: int, move: Move) -> None:
    spans, first = trees.sentences.spans, trees.sentences.first[sentence]
    for node in range(trees.sentences.first[sentence + 1] - first):
        value = packed(node, trees.shape.parent[node], trees.shape.label[node])
        if value != spans[first + node]:
            spans[first + node] = value
            move.report(spans, first + node)


@kernel
def _attach(shape: Shape, parent: int, left: int, right: int) -> None:
    shape.left[parent], shape.right[parent] = left, right
    shape.parent[left] = shape.parent[right] = parent


@kernel
def relabel(world: World, trees: Trees, move: Move) -> None:
    """Give a node a label that suits its children, or its word."""
    sentence, node = _open(trees, move.arguments[0])
    if node >= 0:
        trees.shape.label[node] = _draw_label(world, trees, sentence, node)
        _close(trees, sentence, move)


@kernel
def rotate(world: World, trees: Trees, move: Move) -> None:
    """Take a node away from its sibling, which joins their uncle: ((a b) c) becomes (a (b c)).

    The node is `a` or its mirror image. Given `b`, or a child of the root, it declines.
    """
    shape, (sentence, node) = trees.shape, _open(trees, move.arguments[0])
    parent = shape.parent[node] if node >= 0 else -1
    above = shape.parent[parent] if parent >= 0 else -1
    if above < 0 or (node < parent) != (parent < above):
        return
    shape.parent[parent], shape.label[parent] = shape.parent[above], shape.label[above]
    if parent < above:
        _attach(shape, above, shape.right[parent], shape.right[above])
    else:
        _attach(shape, above, shape.left[above], shape.left[parent])
    shape.parent[above], shape.label[above] = parent, _draw_label(world, trees, sentence, above)
    _close(trees, sentence, move)


@kernel
def _break_up(world: World, trees: Trees, node: int) -> int:
    """List some constituents that make up a node, in order, and return how many."""
    shape, pieces, count = trees.shape, trees.pieces, 1
    pieces[0] = node
    for _ in range(2 * REPARSED):
        at = world.randint(count)
        piece = pieces[at]
        if piece % 2 == 1 and count < REPARSED:
            for later in range(count, at, -1):
                pieces[later] = pieces[later - 1]
            pieces[at], pieces[at + 1] = shape.left[piece], shape.right[piece]
            count += 1
    return count


@kernel
def reparse(world: World, trees: Trees, move: Move) -> None:
    """Break a span into a few constituents, and join neighbours again as the rules suggest."""
    shape, pieces, (sentence, node) = trees.shape, trees.pieces, _open(trees, move.arguments[0])
    if node < 0 or node % 2 == 0:
        return
    above, label = shape.parent[node], shape.label[node]
    for count in range(_break_up(world, trees, node), 1, -1):
        chosen, total = 0, 0.0
        for at in range(count - 1):
            weight, left, right = UNSEEN, shape.label[pieces[at]], shape.label[pieces[at + 1]]
            for option in _options(trees, trees.ends[left, TOP], trees.ends[right, TOP]):
                weight += trees.weights[option]
            total += weight
            if world.random() * total < weight:
                chosen = at
        left, right = pieces[chosen], pieces[chosen + 1]
        pieces[chosen] = joint = 2 * shape.end[left] - 1
        _attach(shape, joint, left, right)
        shape.end[joint], shape.label[joint] = (
            shape.end[right],
            _draw_label(world, trees, sentence, joint),
        )
        for later in range(chosen + 1, count - 1):
            pieces[later] = pieces[later + 1]
    shape.parent[pieces[0]] = above
    if world.random() < 0.5:  # its parent may well suit the old label
        shape.label[pieces[0]] = label
    _close(trees, sentence, move)


def start_flat(document: Document, _: np.random.Generator) -> None:
    """Give each word its likeliest tag, and no phrase."""
    document.warn_of_long()
    evidence, symbols = document.evidence, document.parser.grammar.symbols
    tags = np.split(symbols.first_tag + evidence.likely, evidence.first[1:-1])
    document.spans.assign(np.concatenate([flat(each, symbols) for each in tags]))


PROPOSERS = [
    saltus.Proposer(move.__name__, ["span"], move, role=role, data=_trees, domain="parsing")
    for move, role in ((relabel, "relabel"), (rotate, "detach"), (reparse, "split"))
]
