"""Labelled bracket F1, recall and precision, over all the sentences at once."""

from typing import NamedTuple

import saltus
from saltus import World, kernel
from saltus_parsing.document import Document
from saltus_parsing.mcmc.sentences import Sentences, changed_sentences, sentences_of
from saltus_parsing.treebank.scoring import Gold, compare, gold_of

RECALL_SHARE = {"f1": 0.5, "recall": 1.0, "precision": 0.0}


class Tally(NamedTuple):
    sentences: Sentences
    gold: Gold
    counts: saltus.IntCache  # right and claimed brackets: of each sentence, and last in all
    recall_share: float


@kernel
def _measure(tally: Tally, right: int, claimed: int) -> float:
    total = tally.recall_share * len(tally.gold.brackets) + (1 - tally.recall_share) * claimed
    return right / total if total > 0 else 0.0


@kernel
def _value(world: World, tally: Tally) -> float:
    right = claimed = 0
    for sentence in range(len(tally.sentences.listed)):
        found = compare(tally.gold, tally.sentences.spans, sentence)
        right, claimed = right + found[0], claimed + found[1]
    return _measure(tally, right, claimed)


@kernel
def _recount(tally: Tally, sentence: int) -> None:
    counts = tally.counts
    for side, count in enumerate(compare(tally.gold, tally.sentences.spans, sentence)):
        counts[len(counts) - 2 + side] += count - counts[2 * sentence + side]
        counts[2 * sentence + side] = count


@kernel
def _reset(world: World, tally: Tally) -> None:
    for sentence in range(len(tally.sentences.listed)):
        _recount(tally, sentence)


@kernel
def _delta(world: World, tally: Tally) -> float:
    counts, last = tally.counts, len(tally.counts) - 2
    before = _measure(tally, counts[last], counts[last + 1])
    for sentence in changed_sentences(tally.sentences):
        _recount(tally, sentence)
    return _measure(tally, counts[last], counts[last + 1]) - before


def _metric(name: str) -> saltus.Metric:
    def tally(world: World, document: Document) -> Tally:
        gold = gold_of(document.corpus.labelled(), document.parser.grammar.symbols)
        counts = saltus.IntCache(world, 2 * len(document.sentences) + 2)
        return Tally(sentences_of(document), gold, counts, RECALL_SHARE[name])

    return saltus.Metric(name, _value, _delta, reset=_reset, data=tally, domain="parsing")


METRICS = [_metric(name) for name in RECALL_SHARE]
