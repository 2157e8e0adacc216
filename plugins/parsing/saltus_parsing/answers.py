"""Turns the parser's flat trees into constituents, with their scores and places in the text."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from saltus_parsing.arrays import Array
from saltus_parsing.constituent import Constituent
from saltus_parsing.search.batches import batches_of, libraries
from saltus_parsing.search.strategies import Parser
from saltus_parsing.treebank.tree import ROOT, Tree, joined

Places = Sequence[tuple[int, int]] | None
Scores = list[float | None]


def constituents(
    parser: Parser, lines: Sequence[Sequence[Tree]], places: Sequence[Places]
) -> list[Constituent]:
    """Each line has a tree for each of its sentences. One with none gives a bare root."""
    with libraries().limit(limits=1):
        scores = iter(list(_scores(parser, [tree for trees in lines for tree in trees])))
    found = []
    for trees, own in zip(lines, places, strict=True):
        of_tags, of_phrases = Scores(), Scores()
        for tags, phrases in itertools.islice(scores, len(trees)):
            of_tags += tags
            of_phrases += phrases
        whole = nested(joined(trees), own, (of_tags, of_phrases)) if trees else None
        found.append(whole or Constituent(ROOT, 0, 0))
    return found


def _sigmoid(log_odds: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def _scores(parser: Parser, trees: list[Tree]) -> Iterator[tuple[Scores, Scores]]:
    """Yield those of each tree's tags, and of its phrases."""
    symbols, weights, left = parser.grammar.symbols, parser.grammar.tagger.spans, iter(trees)
    tags = {name: at for at, name in enumerate(symbols.tags, symbols.first_tag)}
    phrases = {name: at for at, name in enumerate(symbols.phrases)}
    for batch in batches_of([tree.words for tree in trees]) if trees else ():
        evidence = parser.read(batch)
        for first, tree in zip(evidence.first[:-1].tolist(), left, strict=False):
            words = first + np.arange(len(tree.words))
            of_tags = np.exp(evidence.chances[words, [tags[each] for each in tree.tags]]).tolist()
            if not (weights.any() and tree.spans):
                yield of_tags, [None] * len(tree.spans)
                continue
            label, start, end = np.array([(phrases[name], *span) for name, *span in tree.spans]).T
            ends = evidence.spans[0]
            hidden = np.maximum(ends[first + start, 0] + ends[first + end - 1, 1], 0)
            chances = _sigmoid(hidden @ weights[:-1] + weights[-1])
            is_node = np.where(np.isin(end - start, (1, len(words))), 1, chances[:, -1])
            yield of_tags, (is_node * chances[np.arange(len(label)), label]).tolist()


def nested(
    tree: Tree, places: Places = None, scores: tuple[Scores, Scores] | None = None
) -> Constituent:
    """`scores` has those of the tags, and those of the phrases."""
    of_tags, of_phrases = scores or ([None] * len(tree.words), [None] * len(tree.spans))

    def offsets(start: int, end: int) -> tuple[int, int] | None:
        return (places[start][0], places[end - 1][1]) if places else None

    done, covered = list[Constituent](), 0
    spans = [*tree.spans, (ROOT, 0, len(tree.words))]
    for (label, start, end), score in zip(spans, [*of_phrases, None], strict=True):
        done += [
            Constituent(
                tree.tags[at], at, at + 1, (), tree.words[at], offsets(at, at + 1), of_tags[at]
            )
            for at in range(covered, end)
        ]
        covered, first = max(covered, end), len(done)
        while first and done[first - 1].start >= start:
            first -= 1
        done[first:] = [
            Constituent(label, start, end, tuple(done[first:]), None, offsets(start, end), score)
        ]
    return done[0]
