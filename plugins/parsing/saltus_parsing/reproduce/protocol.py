"""The experiments: the table of the paper's learners, and the frontier of speed and accuracy."""

import copy
import logging
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import attrs
import numpy as np

import saltus
from saltus_parsing.arrays import Array
from saltus_parsing.document import parser_of
from saltus_parsing.grammar.grammar import Grammar
from saltus_parsing.search.batches import FLAT, parse
from saltus_parsing.search.processes import Cases
from saltus_parsing.search.starts import first_policy
from saltus_parsing.search.strategies import Parser, Policy
from saltus_parsing.storage import load_policy
from saltus_parsing.treebank.scoring import compare_all, gold_of
from saltus_parsing.treebank.tree import Tree

Json = dict[str, Any]
PAPER = {  # recall, and pops relative to uniform cost
    "exhaustive": (93.3, 3.0),
    "uniform-cost": (93.3, 1.0),
    "pruned-uniform-cost": (92.0, 0.33),
    "boltzmann": (56.4, 0.46),
    "reward-shaping": (76.5, 0.13),
    "apprenticeship": (84.2, 0.85),
    "oracle-infused": (91.2, 0.46),
}
BASELINES: dict[str, Sequence[float | None]] = {  # beams; the default, None, is in the table
    "exhaustive": [None],
    "uniform-cost": [None],
    "pruned-uniform-cost": [None, 6, 5, 4, 3],
    "pruned-a-star": [None, 5, 4, 3, 2],
    "hierarchical-a-star": [None, 9, 7, 5, 4],
    "coarse-to-fine": [None, 5, 4, 3, 2],
    "max-rule": [None, 5, 4, 3, 2],
}
LEARNERS = ("boltzmann", "reward-shaping", "apprenticeship", "oracle-infused", "direct-search")
PAPER_COST, PAPER_COSTS = 5e-5, (2.5e-5, 5e-5, 1e-4, 2e-4)
LOST_RECALL = 1.5  # points behind exact search on dev that the chosen lambda may cost
RICH_COSTS = (5e-6, 5e-5, 5e-4)  # the middle one is in the table
INFUSED = "oracle-infused, learned stop"
DIAL_ROW = "the model's dial"
LEARNED = (INFUSED, "learned", "learned-beam", DIAL_ROW)
_log = logging.getLogger("saltus")


def measure(parser: Parser, trees: Sequence[Tree], search: str, beam: float | None = None) -> Json:
    """Score a search on one core. A sentence that it fails on gets a flat tree, and no help."""
    sentences, seconds = [tree.words for tree in trees], list[float]()
    parse(parser, sentences[:1], search, beam, fall_back=False)
    while len(seconds) < 5 and sum(seconds) < 1:
        began = time.process_time()
        parsed = parse(parser, sentences, search, beam, fall_back=False)
        seconds.append(time.process_time() - began)
    gold, counts = gold_of(trees, parser.grammar.symbols), np.zeros((len(trees), 2), np.int64)
    saltus.execute(compare_all, gold, parsed.nodes, np.arange(len(trees)), counts)
    (right, claimed), wanted = counts.sum(axis=0).tolist(), max(len(gold.brackets), 1)
    return {
        "recall": 100 * right / wanted,
        "precision": 100 * right / max(claimed, 1),
        "f1": 200 * right / (wanted + claimed),
        "pops": int(parsed.pops.sum()),
        "seconds": min(seconds),
        "failed": int((parsed.outcome == FLAT).sum()),
    }


def dial_points(model: saltus.Model, encoder: str | None) -> dict[str, Parser]:
    """Return a parser for each point of a model's dial, the fastest first."""
    has_dial = load_policy(model.settings, model.name).dial.size
    settings = {**model.settings, "model": model.name}
    points = ("fast", "default", "accurate") if has_dial else ("default",)
    return {
        each: parser_of(
            settings | {"dial": each, "encoder": encoder if each == points[-1] else None}
        )
        for each in points
    }


@attrs.frozen
class Experiment:
    grammar: Grammar
    dev: Sequence[Tree]
    test: Sequence[Tree]
    seed: int
    episodes: int | None
    workers: int
    table: list[Json] = attrs.field(factory=list)
    frontier: list[Json] = attrs.field(factory=list)

    def run(self, dial: Mapping[str, Parser]) -> Json:
        for point, turned in dial.items():
            figures = measure(turned, self.test, "learned-beam")
            self.frontier.append({"row": DIAL_ROW, "dial": point} | figures)
        parser = Parser(self.grammar, first_policy("paper"))
        self._baselines(parser)
        self._with_the_papers_features(parser)
        self._with_rich_features(parser)
        uniform = next(row["pops"] for row in self.table if row["row"] == "uniform-cost")
        for row in (*self.table, *self.frontier):
            row["relative_pops"] = row["pops"] / uniform
        return {
            "sentences": len(self.test),
            "table": self.table,
            "frontier": self.frontier,
            "speed_ups": speed_ups(self.frontier),
        }

    def _learn(self, name: str) -> Callable[[saltus.DecisionProcess], Array]:
        _log.info("Learning by %s.", name)
        fit = next(e.part.fit for e in saltus.installed() if e.kind == "learner" and e.name == name)
        return lambda process: fit(attrs.evolve(process, seed=self.seed, episodes=self.episodes))

    def _tabulate(self, name: str, features: str, figures: Json) -> None:
        paper = (
            dict(zip(("recall", "relative_pops"), PAPER[name], strict=True))
            if name in PAPER
            else None
        )
        self.table.append({"row": name, "features": features, "paper": paper} | figures)

    def _score(self, parser: Parser, search: str, agenda: Array, beam: Array | None = None) -> Json:
        parser = copy.copy(parser)
        parser.policy = Policy(agenda, parser.policy.beam if beam is None else beam)
        return measure(parser, self.test, search)

    def _baselines(self, parser: Parser) -> None:
        for search, beams in BASELINES.items():
            _log.info("Parsing by %s.", search)
            for beam in beams:
                figures = measure(parser, self.test, search, beam)
                self.frontier.append({"row": search, "beam": beam} | figures)
                if beam is None:
                    self._tabulate(search, "", figures)

    def _with_the_papers_features(self, parser: Parser) -> None:
        self._tabulate(
            "before learning", "paper", self._score(parser, "learned", first_policy("paper").agenda)
        )
        stopping = []
        for learner in LEARNERS:
            for cost in PAPER_COSTS if learner == "oracle-infused" else [PAPER_COST]:
                cases = Cases(parser, self.dev, "recall", cost, self.workers)
                agenda = cases.learn_agenda("paper", self._learn(learner))
                if cost == PAPER_COST:
                    self._tabulate(learner, "paper", self._score(parser, "learned", agenda))
                if learner == "oracle-infused":
                    agenda = cases.learn_stop(agenda)
                    figures = self._score(parser, "learned", agenda)
                    self.frontier.append({"row": INFUSED, "lambda": cost} | figures)
                    stopping.append((agenda, figures | {"lambda": cost}))
        self._tabulate(INFUSED, "paper", self._chosen(parser, stopping))

    def _chosen(self, parser: Parser, tried: list[tuple[Array, Json]]) -> Json:
        """Return the figures of the largest lambda that keeps its recall on dev."""
        least = measure(parser, self.dev, "exhaustive")["recall"] - LOST_RECALL
        for agenda, figures in reversed(tried):
            parser = copy.copy(parser)
            parser.policy = parser.policy._replace(agenda=agenda)
            if measure(parser, self.dev, "learned")["recall"] >= least:
                return figures
        return tried[0][1]

    def _with_rich_features(self, parser: Parser) -> None:
        for cost in RICH_COSTS:
            cases, learn = (
                Cases(parser, self.dev, "f1", cost, self.workers),
                self._learn("direct-search"),
            )
            agenda = cases.learn_stop(cases.learn_agenda("rich", learn))
            beam = cases.learn_beam("rich", agenda, learn)
            for search in ("learned", "learned-beam"):
                figures = self._score(parser, search, agenda, beam)
                self.frontier.append({"row": search, "lambda": cost} | figures)
                if cost == RICH_COSTS[1]:
                    self._tabulate(search, "rich", figures)


def speed_ups(frontier: Sequence[Json]) -> list[Json]:
    """For each baseline's point: its seconds over those of the fastest learned search as good."""
    learned, found = [point for point in frontier if point["row"] in LEARNED], []
    for point in (each for each in frontier if each["row"] not in LEARNED):
        times = [other["seconds"] for other in learned if other["f1"] >= point["f1"]]
        speed_up = point["seconds"] / max(min(times), 1e-9) if times else None
        found.append({key: point[key] for key in ("row", "beam", "f1")} | {"speed_up": speed_up})
    return found
