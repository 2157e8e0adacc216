"""The grammar as a factor template: one factor a sentence, the log score of its best derivation.

The latent states are maximised out, so the sampler and the exact searches seek the same tree.
"""

from typing import NamedTuple

import numpy as np

import saltus
from saltus import Features, World, kernel
from saltus_parsing.arrays import Array
from saltus_parsing.document import Document
from saltus_parsing.grammar.derivation import Derivation, derive, new_derivation
from saltus_parsing.grammar.nodes import unpack
from saltus_parsing.mcmc.sentences import Sentences, changed_sentences, is_searched, sentences_of


class Factors(NamedTuple):
    sentences: Sentences
    derivation: Derivation
    score: saltus.FloatCache  # of each sentence


def _factors(world: World, document: Document) -> Factors:
    sentences, parser = sentences_of(document), document.parser
    work = new_derivation(
        parser.tables, document.evidence, parser.grammar.symbols, sentences.longest
    )
    return Factors(sentences, work, saltus.FloatCache(world, len(document.sentences)))


@kernel
def _scored(factors: Factors, sentence: int) -> float:
    first, end = factors.sentences.first[sentence], factors.sentences.first[sentence + 1]
    if not is_searched(factors.sentences, sentence):
        return 0.0
    unpack(factors.sentences.spans, first, end - first, factors.derivation.shape)
    return derive(factors.derivation, sentence)


@kernel
def _features(world: World, factors: Factors, out: Features) -> None:
    for sentence in range(len(factors.score)):
        out.add(0, _scored(factors, sentence))


@kernel
def _reset(world: World, factors: Factors) -> None:
    for sentence in range(len(factors.score)):
        factors.score[sentence] = _scored(factors, sentence)


@kernel
def _feature_delta(world: World, factors: Factors, out: Features) -> None:
    for sentence in changed_sentences(factors.sentences):
        score = _scored(factors, sentence)
        out.add(0, score - factors.score[sentence])
        factors.score[sentence] = score


def _neighbours(factors: Factors, _: Array) -> saltus.Edges:
    """A word is next to the splits on either side of it, and less closely to the words beyond."""
    owner = factors.sentences.owner
    near, far = (np.flatnonzero(owner[:-step] == owner[step:]) for step in (1, 2))
    pairs = np.r_[np.c_[near, near + 1], np.c_[far, far + 2]]
    return saltus.Edges(
        factors.sentences.spans, pairs, np.repeat([2.0, 1.0], [len(near), len(far)])
    )


GRAMMAR = saltus.FactorTemplate(
    "grammar",
    1,
    _features,
    _feature_delta,
    reset=_reset,
    neighbours=_neighbours,
    data=_factors,
    domain="parsing",
)
