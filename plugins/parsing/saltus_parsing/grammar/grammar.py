"""Everything that is learned from the training trees, and how it is learned."""

import logging
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from saltus import InputError
from saltus_parsing.grammar.context import Context, count_context
from saltus_parsing.grammar.forest import plant
from saltus_parsing.grammar.lexicon import Lexicon, complete, pair_up
from saltus_parsing.grammar.nodes import MAX_LABELS
from saltus_parsing.grammar.pcfg import Pcfg
from saltus_parsing.grammar.plain import induce_plain
from saltus_parsing.grammar.split_merge import induce_latent
from saltus_parsing.grammar.symbols import PART, Node, Symbols, binarised
from saltus_parsing.grammar.tagger import Tagger
from saltus_parsing.grammar.tagger_training import Lessons, train_tagger
from saltus_parsing.treebank.tree import Tree

MAX_SPLITS = 6
MAX_SYMBOLS = 1000
Train = Callable[[Lessons, Symbols, int], Tagger]  # the last is the seed


class Grammar(NamedTuple):
    symbols: Symbols
    pcfg: Pcfg
    lexicon: Lexicon
    context: Context
    tagger: Tagger


def lessons_of(trees: Sequence[Tree], symbols: Symbols) -> Lessons:
    tokens = [word for tree in trees for word in tree.words]
    return Lessons(tokens, plant([binarised(tree) for tree in trees], symbols))


def learn_grammar(
    trees: Sequence[Tree], splits: int, seed: int, source: str, train: Train = train_tagger
) -> Grammar:
    """`train` trains the tagger. By default it is the small one that knows only these trees."""
    # A flat tree needs a part, even if no training tree has one.
    symbols = Symbols.of([*map(binarised, trees), [Node(((PART, ""),), 0, 1, 2)]])
    if len(symbols) > MAX_SYMBOLS or len(symbols.members) > MAX_LABELS:
        raise InputError(
            f"{source}: binarised, its trees have {len(symbols):,} labels and tags in "
            f"{len(symbols.chains):,} unary chains. The limits are {MAX_SYMBOLS:,} and "
            f"{MAX_LABELS - MAX_SYMBOLS:,}. Use coarser tags."
        )
    lessons = lessons_of(trees, symbols)
    tokens, forest = lessons.tokens, lessons.forest
    pairs, lexicon = pair_up(tokens, forest.symbol[forest.rule < 0])
    with threadpool_limits(1):  # the same sums, and so the same model, on any number of cores
        if splits:
            induced = induce_latent(forest, len(symbols), pairs, splits, seed)
        else:
            induced = induce_plain(forest, symbols, pairs)
        tagger = train(lessons, symbols, seed)
    lexicon = complete(lexicon, pairs, induced.emitted, len(symbols))
    usual = lexicon.usual_tags[pairs.word[pairs.of_token]] - symbols.first_tag
    context = count_context(forest, induced, tokens, usual, len(symbols.tags))
    pcfg = induced.pcfg._replace(probabilities=induced.pcfg.probabilities.astype(np.float32))
    logging.getLogger("saltus").info(
        f"Learned {len(pcfg.root):,} states of {len(symbols):,} symbols from {len(trees):,} trees."
    )
    return Grammar(symbols, pcfg, lexicon, context, tagger)
