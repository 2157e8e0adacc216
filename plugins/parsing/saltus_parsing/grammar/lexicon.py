"""How a tag's latent states differ in the words that they emit."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from saltus_parsing.arrays import Array
from saltus_parsing.grammar.spelling import signature_of

WORD_PRIOR = 5.0  # counts that a word borrows from its signature
SIGNATURE_PRIOR = 5.0  # and a signature from its tag
BLENDED = 0.12
RARE = 10  # words seen up to so often stand for unknown ones


class Pairs(NamedTuple):
    """The distinct (word, tag) pairs of a treebank, sorted by tag and then by signature."""

    of_token: Array
    tag: Array
    word: Array
    group: Array  # the number of its (tag, signature)
    signature: Array
    rare: Array


class Lexicon(NamedTuple):
    """An *entry* is a word or, from len(words) up, a signature."""

    words: Sequence[str]
    signatures: Sequence[str]
    counts: Array  # of each word
    usual_tags: Array  # each entry's most frequent tag
    keys: Array  # sorted: entry * symbols + tag
    ratios: Array  # float[keys, places]: p(state | tag, entry) / p(state | tag)


def pair_up(tokens: Sequence[str], tags: Array) -> tuple[Pairs, Lexicon]:
    """Return the pairs, and a lexicon that has only its vocabulary yet."""
    counts = Counter(tokens)
    words = sorted(counts)
    names, signatures = np.unique([signature_of(word) for word in words], return_inverse=True)
    number = {word: at for at, word in enumerate(words)}
    word = np.array([number[token] for token in tokens])
    table, of_token = np.unique(
        np.column_stack([tags, signatures[word], word]), axis=0, return_inverse=True
    )
    tag, signature, word = table.T
    group = np.unique(table[:, :2], axis=0, return_inverse=True)[1]
    seen, empty = np.array([counts[each] for each in words]), np.zeros(0)
    pairs = Pairs(of_token, tag, word, group, signature, seen[word] <= RARE)
    return pairs, Lexicon(words, names.tolist(), seen, empty, empty, empty)


def _heads(labels: Array) -> Array:
    return np.flatnonzero(np.diff(labels, prepend=-1))


def _leaning(counts: Array, prior: Array, weight: float) -> Array:
    smoothed: Array = (counts + weight * prior) / (counts.sum(axis=1, keepdims=True) + weight)
    return smoothed


def emission_ratios(pairs: Pairs, emitted: Array) -> tuple[Array, Array]:
    """Return p(state | tag, entry) / p(state | tag), for each pair and for each group."""
    tags, groups = _heads(pairs.tag), _heads(pairs.group)
    tag_of_group = np.searchsorted(pairs.tag[tags], pairs.tag[groups])
    overall = np.add.reduceat(emitted, tags) + 1e-12
    overall /= overall.sum(axis=1, keepdims=True)
    rare = np.add.reduceat(emitted * pairs.rare[:, None], groups)
    unknown = _leaning(np.add.reduceat(rare, _heads(tag_of_group)), overall, SIGNATURE_PRIOR)
    by_group = _leaning(rare, unknown[tag_of_group], SIGNATURE_PRIOR)
    by_pair = _leaning(emitted, by_group[pairs.group], WORD_PRIOR)
    scale = (1 - BLENDED) / overall[tag_of_group]
    return by_pair * scale[pairs.group] + BLENDED, by_group * scale + BLENDED


def complete(lexicon: Lexicon, pairs: Pairs, emitted: Array, symbols: int) -> Lexicon:
    groups = _heads(pairs.group)
    entry = np.r_[pairs.word, len(lexicon.words) + pairs.signature[groups]]
    tag, seen = np.r_[pairs.tag, pairs.tag[groups]], np.bincount(pairs.of_token)
    usual = np.zeros(len(lexicon.words) + len(lexicon.signatures), np.int64)
    order = np.argsort(np.r_[seen, np.add.reduceat(seen * pairs.rare, groups)], kind="stable")
    usual[entry[order]] = tag[order]  # the last write, of the largest count, stays
    keys, ratios = entry * symbols + tag, np.concatenate(emission_ratios(pairs, emitted))
    order = np.argsort(keys)
    return lexicon._replace(
        usual_tags=usual, keys=keys[order], ratios=ratios[order].astype(np.float32)
    )
