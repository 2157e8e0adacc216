"""Trains a parser: the grammar on the training trees, and then its searches on held-out ones."""

import functools
import logging
import math
import numbers
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

import saltus
from saltus import InputError
from saltus_parsing.arrays import Array
from saltus_parsing.encoder.loading import open_encoder
from saltus_parsing.encoder.networks import Encoded, over_encoder, with_pieces
from saltus_parsing.grammar.grammar import MAX_SPLITS, learn_grammar, lessons_of
from saltus_parsing.search.batches import libraries
from saltus_parsing.search.processes import Cases
from saltus_parsing.search.rewards import check_accuracy
from saltus_parsing.search.starts import FEATURE_SETS, first_policy
from saltus_parsing.search.strategies import DIAL, Policy
from saltus_parsing.storage import (
    MAX_STATES,
    accurate_parser,
    has_encoder,
    load_grammar,
    small_parser,
    stored,
    stored_grammar,
)
from saltus_parsing.treebank.corpus import as_corpus
from saltus_parsing.treebank.tree import Tree

Settings = Mapping[str, Any]
HELD_OUT = 10  # without dev trees, one training tree in so many
MAX_CASES, MAX_CASE_WORDS = 2000, 40
# Coarse-to-fine stands for the exact searches: it finds nearly their trees, with far fewer pops.
CONTENDERS = ("learned-beam", "learned", "max-rule", "coarse-to-fine", "pruned-a-star")
HEATS = (30, 150, 600)  # sentences, after each of which the searches that are clearly behind leave
_log = logging.getLogger("saltus")


def _check(settings: Settings) -> None:
    splits, cost = settings["splits"], settings["lambda_"]
    if not isinstance(splits, numbers.Integral) or not 0 <= int(splits) <= MAX_SPLITS:
        raise InputError(f"--splits must be a whole number from 0 to {MAX_SPLITS}, not {splits}.")
    if not isinstance(cost, numbers.Real) or not 0 <= float(cost) < math.inf:
        raise InputError(f"--lambda must be a number from 0 up, such as 0.00001, not {cost}.")
    if settings["features"] not in FEATURE_SETS:
        raise InputError(f"Unknown features '{settings['features']}'. Choose rich or paper.")
    check_accuracy(settings["metric"])


def _divide(data: Any, settings: Settings) -> tuple[list[Tree], list[Tree]]:
    trees = as_corpus(data).labelled()
    if settings["dev"] is not None:
        return trees, as_corpus(settings["dev"], "dev").labelled()
    if len(trees) < 2 * HELD_OUT:
        return trees, trees
    step = max(HELD_OUT, len(trees) // MAX_CASES)
    return [tree for at, tree in enumerate(trees, 1) if at % step], trees[step - 1 :: step]


def cases_from(trees: list[Tree], longest: int = MAX_CASE_WORDS) -> list[Tree]:
    """Return the trees to learn a policy on: not too long, and not too many."""
    short = [tree for tree in trees if len(tree.words) <= longest]
    if not short:
        raise InputError(f"No held-out tree has {longest} words or fewer. Give some with --dev.")
    return [
        short[at] for at in np.linspace(0, len(short) - 1, min(len(short), MAX_CASES), dtype=int)
    ]


def parsing_model(given: Any) -> saltus.Model:
    """Accept a Model, or the path of one."""
    model = given if isinstance(given, saltus.Model) else saltus.Model.load(given)
    if model.domain != "parsing":
        raise InputError(f"{model.name}: this is a model of {model.domain}. Give one of parsing.")
    return model


def _kept(model: saltus.Model) -> dict[str, Any]:
    """Return a model's grammar and networks."""
    accurate = {k: v for k, v in model.settings.items() if k.startswith(("accurate.", "encoder."))}
    return stored_grammar(load_grammar(model.settings, model.name)) | accurate


def _learned(trees: list[Tree], settings: Settings, source: str) -> dict[str, Any]:
    splits, seed = int(settings["splits"]), settings["seed"]
    if settings["encoder"] is None:
        return stored_grammar(learn_grammar(trees, splits, seed, source))
    encoder = open_encoder(str(settings["encoder"]))
    grammar = learn_grammar(trees, splits, seed, source, functools.partial(with_pieces, encoder))
    with libraries().limit(limits=1):
        encoded = Encoded(encoder, [tree.words for tree in trees])
        accurate = over_encoder(encoded, lessons_of(trees, grammar.symbols), grammar.symbols, seed)
    return (
        stored_grammar(grammar) | stored("accurate", accurate) | stored("encoder", encoder.source)
    )


def fit_grammar(data: Any, settings: Settings) -> Settings:
    _check(settings)
    (trees, dev), source = _divide(data, settings), as_corpus(data).source
    cases_from(dev, settings["max_words"] or MAX_CASE_WORDS)  # any fault shows before the long work
    if settings["grammar"] is not None:
        fitted = _kept(parsing_model(settings["grammar"]))
        if settings["encoder"] is not None and not has_encoder(fitted):
            raise InputError(
                "--grammar keeps a model that has no encoder. Leave out one of the two."
            )
    else:
        fitted = _learned(trees, settings, source)
    if len(fitted["pcfg.root"]) > MAX_STATES:
        raise InputError(
            f"{source}: the grammar has over {MAX_STATES:,} states. Use fewer --splits."
        )
    return fitted | stored("policy", first_policy(settings["features"]))


def best_search(cases: Cases) -> str:
    order = np.random.default_rng(0).permutation(len(cases.trees)).tolist()
    rewards = {name: np.zeros(0) for name in CONTENDERS}
    for begin, end in zip((0, *HEATS), HEATS, strict=False):
        for name, so_far in rewards.items():
            if len(rewards) > 1 and order[begin:end]:
                rewards[name] = np.r_[
                    so_far, cases.rewards.of(cases.by_name(name, order[begin:end]))
                ]
        best = max(rewards, key=lambda name: rewards[name].mean())
        gaps = {name: rewards[best] - own for name, own in rewards.items()}
        close = [n for n, gap in gaps.items() if gap.mean() <= 2.5 * gap.std() / len(gap) ** 0.5]
        rewards = {name: rewards[name] for name in close}
    return best


def fit_policy(
    data: Any, settings: Settings, learn: Callable[[saltus.DecisionProcess], Array]
) -> tuple[str, Settings]:
    features, cost = settings["features"], float(settings["lambda_"])
    parser = small_parser(settings, "the new model", first_policy(features))
    trees = cases_from(_divide(data, settings)[1], settings["max_words"] or MAX_CASE_WORDS)
    cases = Cases(parser, trees, settings["metric"], cost, settings["workers"])
    agenda = cases.learn_stop(cases.learn_agenda(features, learn))
    at_point = dict.fromkeys(DIAL, cases)
    if has_encoder(settings):
        accurate = accurate_parser(settings, "the new model", parser.policy, settings["encoder"])
        at_point["accurate"] = Cases(accurate, trees, settings["metric"], cost, settings["workers"])
    beam = cases.learn_beam(features, agenda, learn)
    dial = [at_point[name].learn_beam(features, agenda, learn, DIAL[name]) for name in DIAL]
    parser.policy = Policy(agenda, beam, np.array(dial))
    search = best_search(cases)
    job = cases.by_name(search, range(len(trees)))
    _log.info(
        f"For lambda {cost:g}, the best search is {search}. On {len(trees):,} held-out trees it "
        f"has {settings['metric']} {cases.rewards.accuracies(job).mean():.3f}, at "
        f"{job.pops.mean():,.0f} pops a sentence."
    )
    return search, stored("policy", parser.policy)
