"""Parses many sentences, on several threads, so that each gets a tree."""

import functools
import threading
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]

import saltus
from saltus_parsing.arrays import Array
from saltus_parsing.grammar.nodes import flat, side_by_side
from saltus_parsing.search.job import new_job
from saltus_parsing.search.strategies import MAX_WORDS, STRATEGIES, Parser, by_beam
from saltus_parsing.treebank.tokens import is_mark

BATCH_WORDS = 2000  # fixed, so that results do not depend on the number of threads
FOUND, FELL_BACK, FLAT = range(3)
Sentences = Sequence[Sequence[str]]
libraries = functools.cache(ThreadpoolController)


class Parsed(NamedTuple):
    """`nodes` has all the trees, end to end. The rest have an item a sentence."""

    nodes: Array
    score: Array
    pops: Array
    outcome: Array


def batches_of(sentences: Sentences) -> Iterator[Sentences]:
    first = words = 0
    for at, sentence in enumerate(sentences):
        if words and (words + len(sentence) > BATCH_WORDS or len(sentence) > MAX_WORDS):
            yield sentences[first:at]
            first, words = at, 0
        words += len(sentence) if len(sentence) <= MAX_WORDS else BATCH_WORDS
    yield sentences[first:]


def flat_tree(parser: Parser, words: Sequence[str]) -> Array:
    pieces = (words[at : at + BATCH_WORDS] for at in range(0, len(words), BATCH_WORDS))
    tags, symbols = (
        np.concatenate([parser.read([e]).likely for e in pieces]),
        parser.grammar.symbols,
    )
    return flat(symbols.first_tag + tags, symbols)


def _parse(
    parser: Parser, search: str, beam: float, fall_back: bool, batch: Sentences, halt: Array
) -> Parsed:
    if len(batch[0]) > MAX_WORDS:
        return Parsed(flat_tree(parser, batch[0]), *map(np.array, ([-np.inf], [0], [FLAT])))
    evidence, symbols = parser.read(batch), parser.grammar.symbols
    job = new_job(evidence, halt)
    STRATEGIES[search].run(parser, evidence, job, beam)
    score = job.score.copy()
    if fall_back and search != "learned-beam":
        by_beam(parser, evidence, job, 0.0)
    outcome = np.where(np.isinf(score), FELL_BACK if fall_back else FLAT, FOUND)
    for at in np.flatnonzero(job.score == -np.inf).tolist():
        first, last = evidence.first[at : at + 2]
        nodes = flat(symbols.first_tag + evidence.likely[first:last], symbols)
        if fall_back and last - first > 1 and not halt[0]:
            halves = _halves(batch[at])
            pieces, size = _parse(parser, "learned-beam", 0.0, True, halves, halt), len(halves[0])
            left, right = np.split(pieces.nodes, [2 * size - 1])
            nodes = side_by_side(left, right, symbols)
            job.pops[at] += pieces.pops.sum()
        elif halt[0]:
            outcome[at] = FLAT
        job.nodes[2 * first - at : 2 * last - at - 1] = nodes
    return Parsed(job.nodes, score, job.pops, outcome)


def _halves(words: Sequence[str]) -> Sentences:
    """Cut near the middle, after a punctuation mark if there is one."""
    cuts = range(max(len(words) // 4, 1), len(words) - len(words) // 4)
    cut = min(cuts, key=lambda at: (not is_mark(words[at - 1]), abs(2 * at - len(words))))
    return words[:cut], words[cut:]


def parse(
    parser: Parser,
    sentences: Sentences,
    search: str,
    beam: float | None = None,
    workers: int = 1,
    fall_back: bool = True,
    time_limit: float | None = None,
) -> Parsed:
    """A sentence that `search` fails on goes to learned-beam, and failing that is cut in two.

    Those that there is no time for get flat trees.
    """
    beam = STRATEGIES[search].beam if beam is None else beam
    work = functools.partial(_parse, parser, search, float(beam), fall_back)
    work([sentences[0][:1]], np.zeros(1, bool))  # compile here, where Ctrl-C can stop it
    answers: list[Any] = []
    halt = np.full(1, time_limit == 0)
    timer = threading.Timer(min(time_limit or 0, threading.TIMEOUT_MAX), halt.fill, [True])
    if time_limit:
        timer.start()
    parsed = saltus.in_parallel(lambda e: work(e, halt), batches_of(sentences), workers, halt)
    try:
        with saltus.progress("Parsing", len(sentences)) as advance:
            for answer in parsed:
                answers.append(answer)
                advance(len(answer.pops))
    finally:
        timer.cancel()
        halt[0] = True
    return Parsed(*map(np.concatenate, zip(*answers, strict=True)))
