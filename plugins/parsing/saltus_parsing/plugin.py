"""Registers the parsing domain."""

from collections.abc import Callable
from pathlib import Path

import click

import saltus
from saltus import Setting
from saltus_parsing import commands, examples, training
from saltus_parsing.document import Document, excerpt
from saltus_parsing.mcmc import factor, metrics, moves
from saltus_parsing.reproduce.command import reproduce
from saltus_parsing.search.strategies import STRATEGIES
from saltus_parsing.treebank.corpus import read_corpus
from saltus_parsing.upgrade import upgrade

TRAIN = ("train",)
SETTINGS = [
    Setting("dev", "Trees to learn the searches on. Default: hold some out.", verbs=TRAIN),
    Setting("splits", "Split-merge cycles; 0 for a plain grammar. Default: 4.", 4, verbs=TRAIN),
    Setting(
        "lambda_",
        "What a pop costs, in accuracy from 0 to 1. Default: 0.000005.",
        5e-6,
        saved=True,
        verbs=TRAIN,
    ),
    Setting("features", "Of the priorities: rich (the default) or paper.", "rich", verbs=TRAIN),
    Setting("grammar", "Keep this model's grammar, and learn only the searches.", verbs=TRAIN),
    Setting(
        "encoder",
        "A pretrained BERT model for --dial accurate: its name on the model hub, or its folder.",
        verbs=["train", "run", "evaluate"],
    ),
    Setting("pretokenized", "Split the text on spaces only.", False, verbs=["run"]),
    Setting("split_sentences", "Read running text, not a sentence a line.", False, verbs=["run"]),
    Setting("dial", "fast, default or accurate.", "default", verbs=["run", "evaluate"]),
    Setting("max_words", "Leave out longer trees; in train, held-out ones only.", convert=int),
    Setting("beam", "How much a search prunes, in nats.", convert=float, verbs=["run", "evaluate"]),
]


def _search(name: str) -> Callable[[saltus.World, Document], dict[str, int]]:
    return lambda world, document: document.search(name)


def _warm_up(_: Path) -> None:
    """The example's grammar is a plain one, which needs no split-merge."""
    trees = sorted(examples.treebank(), key=len)[:20]
    model = saltus.train("parsing", trees, splits=1, samples=100)
    for search in ("mcmc", *STRATEGIES):
        saltus.evaluate(model, trees[:2], search=search)


@saltus.hookimpl
def saltus_domains() -> list[saltus.Domain]:
    domain = saltus.Domain(
        "parsing",
        str(commands.parsing.help),
        read=lambda path, _: read_corpus(path),
        build=Document,
        write=Document.write,
        starts={"flat": moves.start_flat},
        proposers=[proposer.name for proposer in moves.PROPOSERS],
        templates=["grammar"],
        metric="f1",
        learner="direct-search",
        settings=SETTINGS,
        fit=training.fit_grammar,
        fit_policy=training.fit_policy,
        upgrade=upgrade,
        excerpt=excerpt,
        shards=Document.shards,
        join_shards=Document.join_shards,
        item="span",
        group="span",
        schedule=saltus.Schedule(start=3.0, end=0.5, half_life=100),
        searches={"mcmc": "metropolis", **{name: _search(name) for name in STRATEGIES}},
        example=examples.example,
        warm_up=_warm_up,
        answer=Document.answer,
        shipped_model=Path(__file__).with_name("english.saltus"),
    )
    return [domain]


@saltus.hookimpl
def saltus_proposers() -> list[saltus.Proposer]:
    return moves.PROPOSERS


@saltus.hookimpl
def saltus_factor_templates() -> list[saltus.FactorTemplate]:
    return [factor.GRAMMAR]


@saltus.hookimpl
def saltus_metrics() -> list[saltus.Metric]:
    return metrics.METRICS


@saltus.hookimpl
def saltus_commands() -> list[click.Command]:
    return [commands.parsing, reproduce]
