import itertools
import math
from collections import Counter

import numpy as np
import pytest

from reference_parser import random_treebank, rules_of
from saltus_parsing.grammar import tagger as network
from saltus_parsing.grammar.forest import plant
from saltus_parsing.grammar.lexicon import pair_up
from saltus_parsing.grammar.plain import induce_plain
from saltus_parsing.grammar.split_merge import _Trainer, induce_latent
from saltus_parsing.grammar.symbols import Symbols, binarised
from saltus_parsing.grammar.tagger_training import gradients
from saltus_parsing.treebank.corpus import as_corpus


def planted(lines):
    trees = as_corpus(lines).trees
    nodes = [binarised(tree) for tree in trees]
    symbols = Symbols.of(nodes)
    forest = plant(nodes, symbols)
    words = [word for tree in trees for word in tree.words]
    return forest, symbols, pair_up(words, forest.symbol[forest.rule < 0])[0]


def test_expected_counts_match_enumeration_of_the_latent_states():
    forest, symbols, pairs = planted(random_treebank(1, 8))
    trainer = _Trainer(forest, len(symbols), pairs, seed=0)
    trainer.split()
    grammar, rng = trainer.grammar, np.random.default_rng(0)
    for array in (grammar.weights, grammar.root, grammar.emission):
        array[:] = rng.uniform(0.1, 1, array.shape)
    rules, emitted = np.zeros_like(grammar.weights), np.zeros_like(grammar.emission)
    for first, last in itertools.pairwise(forest.first):
        ways = []
        for states in itertools.product(range(2), repeat=last - first):
            place, used, words = dict(enumerate(states, first)), [], []
            for step in range(first, last):
                own = [place[s] for s in (step, forest.left[step], forest.right[step]) if s >= 0]
                if forest.rule[step] < 0:
                    words.append((pairs.of_token[forest.start[step]], own[0]))
                else:
                    used.append(grammar.block[forest.rule[step]] + int("".join(map(str, own)), 2))
            chance = grammar.root[2 * forest.symbol[last - 1] + states[-1]]
            chance *= grammar.weights[used].prod() * math.prod(grammar.emission[w] for w in words)
            ways.append((chance, used, words))
        total = sum(way[0] for way in ways)
        for chance, used, words in ways:
            np.add.at(rules, used, chance / total)
            np.add.at(emitted, tuple(np.transpose(words)), chance / total)
    counts = trainer.count()
    assert counts.rules * grammar.weights == pytest.approx(rules, abs=1e-6)
    assert counts.emitted == pytest.approx(emitted, abs=1e-6)


def test_splitting_tells_subjects_from_objects_and_merging_undoes_idle_splits():
    forest, symbols, pairs = planted(["(S (N he) (VP (V saw) (N him)))"] * 80)
    pcfg, places, _ = induce_latent(forest, len(symbols), pairs, cycles=1, seed=0)
    assert pcfg.sizes.sum() == 6 and pcfg.sizes[2] == 2  # of S, VP, N and V
    assert set(map(tuple, places[forest.symbol == 2].reshape(80, 2))) in ({(0, 1)}, {(1, 0)})


@pytest.mark.parametrize("splits", [0, 2])
def test_each_state_of_a_phrase_has_rules_that_sum_to_one(splits):
    forest, symbols, pairs = planted(random_treebank(2, 60))
    if splits:
        pcfg = induce_latent(forest, len(symbols), pairs, splits, seed=0).pcfg
    else:
        pcfg = induce_plain(forest, symbols, pairs).pcfg
    totals = Counter()
    for _, parent, _, _, chance in rules_of(pcfg):
        totals[parent] += chance
    assert len(totals) == pcfg.sizes[: symbols.first_tag].sum() > symbols.first_tag
    assert list(totals.values()) == pytest.approx([1] * len(totals), abs=0.01)  # rare rows go
    assert pcfg.root.sum() == pytest.approx(1)


def test_the_taggers_gradient_matches_finite_differences():
    rng, tags, lengths = np.random.default_rng(0), slice(1, 4), np.array([2, 5])
    shapes = (network.FIRST_CUE + 7, 4), (2, 13, 4), (11, 16), (2, 8, 12), (6, 2), (4, 4)
    tagger = network.Tagger([], [], *(rng.normal(0, 0.3, shape) for shape in shapes))
    text = network.text_of(network.FIRST_CUE + np.arange(7)[:, None], lengths, rng.random((7, 3)))
    targets = rng.random((7, 6)) < 0.5
    targets[:, tags] = np.eye(3)[rng.integers(3, size=7)]
    nodes = np.array([[0, 0, -1], [0, 0, 0], [0, 1, 0], [3, 3, -1], [3, 5, 0], [2, 6, 0]])

    def loss():
        chances, ends = network.read(tagger, text, tags)
        absent = np.log1p(-np.exp(chances))
        absent[:, tags] = 0
        total = -np.where(targets, chances, absent).sum()
        for first in range(7):
            for last in range(first, first + text.after[first] + 1):
                hidden = np.maximum(ends[first, 0] + ends[last, 1], 0)
                symbol, node = np.r_[hidden, 1] @ tagger.spans
                own = [each[2] for each in nodes.tolist() if each[:2] == [first, last]]
                total += np.logaddexp(0, -node if own else node) * (last > first)
                total += np.logaddexp(0, -symbol if 0 in own else symbol) * bool(own)
        return total

    found = gradients(tagger, text, targets, nodes, tags, [*np.ones((4, 7, 4)), np.ones((7, 6))])
    arrays = tagger.embedding[network.FIRST_CUE :], *tagger[3:]
    for array, gradient in zip(arrays, found, strict=True):
        step = rng.normal(0, 1e-4, array.shape)
        array += step
        above = loss()
        array -= 2 * step
        assert above - loss() == pytest.approx(2 * (gradient * step).sum(), rel=0.02)  # float32
        array += step
