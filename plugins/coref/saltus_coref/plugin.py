"""Registers the coref domain and its parts."""

import functools
from typing import Any

import click

import saltus
from saltus_coref.deduplication.cli.commands import COMMANDS
from saltus_coref.domain import (
    entity_values,
    exact,
    examples,
    guided,
    instance,
    mappings,
    odds_templates,
    primitives,
    templates,
    training,
)
from saltus_coref.domain.graph import Graph
from saltus_coref.reproduce.commands import reproduce
from saltus_coref.warm_up import warm_up


def _graph(world: saltus.World, built: instance.Instance) -> Graph:
    return built.graph


Proposer = functools.partial(saltus.Proposer, domain="coref", data=_graph)
Mapping = functools.partial(saltus.Mapping, domain="coref", data=_graph)
Template = functools.partial(saltus.FactorTemplate, domain="coref", data=_graph)


def _fit(data: Any, settings: instance.Settings) -> instance.Settings:
    if settings.get("as_dedupe") is None:
        return training.fit(data, settings)
    from saltus_coref.deduplication import composing  # it loads Arrow

    return composing.fit(data, settings)


def _upgrade(model: saltus.Model) -> saltus.Model:
    from saltus_coref.matching.scoring.upgrade import upgrade  # it loads Arrow

    return upgrade(model)


def _build(world: saltus.World, data: Any, settings: instance.Settings) -> instance.Instance:
    if settings.get("as_dedupe") is None:
        return instance.build(world, data, settings)
    from saltus_coref.deduplication import composing

    return composing.build(world, data, settings)


def _shipped_options() -> list[saltus.Option]:
    """Those that the closed loop found for the default proposers and that helped on every set."""
    chain = functools.partial(saltus.Option, pass_on=True, best_prefix=True)
    rehome = chain("make-singleton", "neighbour", "merge-neighbours")
    return [rehome, chain(rehome, "neighbour", "merge-neighbours")]


@saltus.hookimpl
def saltus_domains() -> list[saltus.Domain]:
    domain = saltus.Domain(
        "coref",
        "Cluster the rows of a table that refer to the same thing.",
        settings=[
            saltus.Setting("id", "Column that names each row. It is never compared."),
            saltus.Setting("truth", "Column of true clusters. It is never compared."),
            saltus.Setting("source", "Column that says where each row came from.", saved=True),
        ],
        read=instance.read,
        fit=_fit,
        build=_build,
        answer=instance.answer,
        write=instance.write,
        names=instance.names,
        starts={
            "singletons": instance.start_singletons,
            "random": instance.start_random,
            "matched": instance.start_matched,
        },
        item="mention",
        group="cluster",
        proposers=["join-neighbour", "merge-neighbours", "make-singleton", "split-merge"],
        sampling_proposers=["move-mention", "split-merge"],
        options=_shipped_options(),
        templates=list(odds_templates.WEIGHTS),
        stages=[saltus.Stage(given=odds_templates.WEIGHTS)],
        # Only affinity less repulsion matters, so one of them learns as much, in half the time.
        learner_templates=["pairwise-affinity"],
        metric="pairwise-f1",
        training_metric="pairwise-accuracy",
        example=examples.example,
        upgrade=_upgrade,
        warm_up=warm_up,
    )
    return [domain]


@saltus.hookimpl
def saltus_proposers() -> list[saltus.Proposer]:
    mention, cluster = "mention", "cluster"
    return [
        Proposer(
            "shatter",
            [cluster],
            primitives.shatter,
            role="split",
            draw=primitives.draw_non_singleton,
        ),
        Proposer("make-singleton", [mention], primitives.make_singleton, role="detach"),
        Proposer("merge-entities", [cluster, cluster], primitives.merge_entities, role="merge"),
        Proposer("similar-mention", [mention, cluster], primitives.similar_mention, role="pull"),
        Proposer(
            "join-neighbour",
            [mention, cluster],
            guided.join_cluster,
            role="move",
            draw=guided.draw_mention_and_cluster,
        ),
        Proposer(
            "merge-neighbours",
            [cluster, cluster],
            primitives.merge_entities,
            role="merge",
            draw=guided.draw_near_clusters,
        ),
        Proposer("move-mention", [mention], exact.move_mention, exact=True),
        Proposer(
            "split-merge",
            [mention, mention],
            exact.split_merge,
            draw=exact.draw_anchors,
            exact=True,
        ),
        Proposer("move-near", [mention], exact.move_near, draw=exact.draw_doubted, exact=True),
        Proposer(
            "split-merge-near",
            [mention, mention],
            exact.split_merge,
            draw=exact.draw_near_anchors,
            exact=True,
        ),
    ]


@saltus.hookimpl
def saltus_mappings() -> list[saltus.Mapping]:
    return [
        Mapping("biggest-cluster", mappings.choose_biggest, mappings.explain_biggest),
        Mapping(
            "most-similar-pair-of-mentions",
            mappings.choose_most_similar,
            mappings.explain_most_similar,
        ),
    ]


@saltus.hookimpl
def saltus_factor_templates() -> list[saltus.FactorTemplate]:
    return [
        Template(
            "pair-odds",
            2,
            odds_templates.odds_features,
            odds_templates.odds_delta,
            score_delta=templates.score_delta,
            gains=templates.gains,
            prepare=odds_templates.prepare_odds,
            neighbours=templates.neighbours,
        ),
        Template(
            "entity-count",
            1,
            odds_templates.count_features,
            odds_templates.count_delta,
            score_delta=templates.score_delta,
            gains=templates.gains,
            prepare=odds_templates.prepare_count,
        ),
        Template(
            "entity-values",
            len(entity_values.ROLES),
            entity_values.features_of,
            entity_values.feature_delta,
            gains=entity_values.gains,
        ),
        Template("must-agree", 1, entity_values.rule_features, entity_values.rule_delta),
        Template("one-per-source", 1, odds_templates.source_features, odds_templates.source_delta),
        Template(
            "pairwise-affinity",
            templates.size,
            templates.affinity_features,
            templates.affinity_delta,
            score_delta=templates.score_delta,
            gains=templates.gains,
            prepare=templates.prepare_affinity,
            neighbours=templates.neighbours,
        ),
        Template(
            "pairwise-repulsion",
            templates.size,
            templates.repulsion_features,
            templates.repulsion_delta,
            score_delta=templates.score_delta,
            gains=templates.gains,
            prepare=templates.prepare_repulsion,
            neighbours=templates.neighbours,
        ),
    ]


@saltus.hookimpl
def saltus_metrics() -> list[saltus.Metric]:
    return saltus.partition_metrics(
        partition=lambda built: built.clusters,
        truth=instance.Instance.entities,
        domain="coref",
    )


@saltus.hookimpl
def saltus_commands() -> list[click.Command]:
    return [reproduce, *COMMANDS]
