"""The searches by name. Each makes attempts on the sentences that have no tree yet."""

import functools
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

import saltus
from saltus_parsing.arrays import Array
from saltus_parsing.grammar.evidence import Encode, Evidence, Reader, no_encoder
from saltus_parsing.grammar.grammar import Grammar
from saltus_parsing.grammar.tables import Tables, make_tables
from saltus_parsing.search.agenda import new_agenda, parse_by_agenda
from saltus_parsing.search.chart import new_chart
from saltus_parsing.search.cky import parse_by_chart
from saltus_parsing.search.decoding import Bonuses
from saltus_parsing.search.hierarchy import longest_for, new_hierarchy, parse_by_hierarchy
from saltus_parsing.search.job import Job
from saltus_parsing.search.priorities import INSIDE, unweighted, weights_of
from saltus_parsing.search.pruning import Pruning

MAX_WORDS = 500  # for learned-beam
MAX_SEARCHED = 100  # for the other searches
POPS_A_WORD = 5000  # after which `learned` gives up
UNLIMITED = 2**40
RELAXATIONS = (0.0, 2.0, 6.0, 14.0)  # nats added to a beam, attempt by attempt
UNIFORM = weights_of({"inside": 1})
# No rule raises a score, so the best lexical scores of the other words bound the outside score.
ADMISSIBLE = weights_of({"inside": 1, "best lexical scores": -1})


class Policy(NamedTuple):
    agenda: Array  # a weight for each of FEATURES
    beam: Array  # a value for each of BEAM_SETTINGS
    dial: Array = np.zeros((0, 0))  # the same for each of DIAL, in a model that has one


DIAL = {"fast": 60.0, "accurate": 0.1}  # times lambda
BEAM_SETTINGS = ("gate", "width", "word_width", "bracket", "tagger", "span_gate", "node", "symbol")
WITHOUT_SPANS = (-math.inf, 0.0, 0.0)  # the last three, where spans are not scored


class Parser:
    """A grammar, with the tables that its searches share."""

    def __init__(self, grammar: Grammar, policy: Policy, encode: Encode = no_encoder) -> None:
        self.grammar, self.policy, self.read = grammar, policy, Reader(grammar, encode)
        self.priorities = unweighted(grammar)
        self.tables = make_tables(grammar.pcfg, grammar.symbols)

    @functools.cached_property
    def means(self) -> Tables:
        cycles = range(len(self.grammar.pcfg.ancestors))[::2][::-1]
        return make_tables(self.grammar.pcfg, self.grammar.symbols, cycles)

    @functools.cached_property
    def bounds(self) -> Tables:
        cycles = range(len(self.grammar.pcfg.ancestors))[::2][::-1]
        return make_tables(self.grammar.pcfg, self.grammar.symbols, cycles, bounding=True)


def _attempts(
    evidence: Evidence, job: Job, longest: int, times: int = 1
) -> Iterator[tuple[Job, int]]:
    """Yield a job for the sentences that fit and lack a tree, and the most words among them."""
    lengths = np.diff(evidence.first)
    for _ in range(times):
        todo = job.todo[(job.score[job.todo] == -np.inf) & (lengths[job.todo] <= longest)]
        if len(todo):
            yield job._replace(todo=todo), int(lengths[todo].max())


def by_agenda(
    parser: Parser,
    evidence: Evidence,
    job: Job,
    beam: float,
    weights: Array,
    times: int = 1,
    pops_a_word: int = UNLIMITED,
) -> None:
    priorities = parser.priorities._replace(weights=weights)
    for more, (part, words) in zip(
        RELAXATIONS, _attempts(evidence, job, MAX_SEARCHED, times), strict=False
    ):
        agenda = new_agenda(parser.tables, priorities, evidence, words)
        saltus.execute(parse_by_agenda, agenda, part, beam + more, pops_a_word)


def _learned(parser: Parser, evidence: Evidence, job: Job, beam: float) -> None:
    by_agenda(parser, evidence, job, beam, parser.policy.agenda, pops_a_word=POPS_A_WORD)


def _hierarchical(parser: Parser, evidence: Evidence, job: Job, beam: float) -> None:
    for part, words in _attempts(evidence, job, min(longest_for(parser.bounds), MAX_SEARCHED)):
        saltus.execute(
            parse_by_hierarchy, new_hierarchy(parser.bounds, evidence, words), part, beam
        )


def _exhaustive(parser: Parser, evidence: Evidence, job: Job, _: float) -> None:
    for part, words in _attempts(evidence, job, MAX_SEARCHED):
        chart = new_chart(parser.tables, parser.priorities, evidence, words)
        saltus.execute(parse_by_chart, chart, part, Pruning(), False, Bonuses())


def _refining(parser: Parser, evidence: Evidence, job: Job, beam: float, posterior: bool) -> None:
    for more, (part, words) in zip(
        RELAXATIONS, _attempts(evidence, job, MAX_SEARCHED, 3), strict=False
    ):
        chart, pruning = (
            new_chart(parser.means, parser.priorities, evidence, words),
            Pruning(math.exp(-beam - more)),
        )
        saltus.execute(parse_by_chart, chart, part, pruning, posterior, Bonuses())


def by_beam(
    parser: Parser, evidence: Evidence, job: Job, beam: float, policy: Policy | None = None
) -> None:
    """`beam` widens the learned thresholds."""
    weights, settings, _ = policy or parser.policy
    priorities = parser.priorities._replace(weights=weights / max(abs(weights[INSIDE]), 1e-3))
    gate, width, word_width, bracket, tagger, *by_spans = settings.tolist()
    uses_spans = parser.grammar.tagger.spans.any() and any(by_spans)
    span_gate, *bonuses = by_spans if uses_spans else WITHOUT_SPANS
    for attempt, (part, words) in enumerate(_attempts(evidence, job, MAX_WORDS, len(RELAXATIONS))):
        more = beam + RELAXATIONS[attempt]
        pruning = Pruning(0.0, gate - more, width + more, word_width + more, span_gate - more)
        chart = new_chart(parser.tables, priorities, evidence, words)
        saltus.execute(
            parse_by_chart, chart, part, pruning, True, Bonuses(bracket, tagger, *bonuses)
        )


class Strategy(NamedTuple):
    run: Callable[[Parser, Evidence, Job, float], None]
    beam: float  # the default, in nats


STRATEGIES = {
    "exhaustive": Strategy(_exhaustive, math.inf),
    "uniform-cost": Strategy(functools.partial(by_agenda, weights=UNIFORM), math.inf),
    "pruned-uniform-cost": Strategy(functools.partial(by_agenda, weights=UNIFORM), 8.0),
    "pruned-a-star": Strategy(functools.partial(by_agenda, weights=ADMISSIBLE, times=4), 7.0),
    "hierarchical-a-star": Strategy(_hierarchical, math.inf),
    "coarse-to-fine": Strategy(functools.partial(_refining, posterior=False), 7.0),
    "max-rule": Strategy(functools.partial(_refining, posterior=True), 7.0),
    "learned": Strategy(_learned, math.inf),
    "learned-beam": Strategy(by_beam, 0.0),
}
