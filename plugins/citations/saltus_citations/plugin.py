"""Registers the citations domain: coref and segmentation, composed."""

from pathlib import Path
from typing import Any

import attrs

import saltus
from saltus import Setting
from saltus_citations import (
    bridges,
    emphasis,
    examples,
    links,
    output,
    parsing,
    proposers,
    references,
    shards,
)

DOMAIN = "citations"
RUNNING = ("run", "evaluate")
SETTINGS = (
    Setting("pretokenized", "Read one citation a line, split at spaces only.", False),
    Setting("layout", "How citations are set apart: auto, lines or paragraphs.", "auto"),
    Setting("pipeline", "Segment first, and never revise the labels.", False, saved=True),
    Setting(
        "pieces",
        "Label each word and number apart, wherever the spaces stand.",
        False,
        saved=True,
        verbs=["train"],
    ),
    Setting("labels", "A file of pairs known to be the same or different.", verbs=RUNNING),
    Setting(
        "report", "Write an HTML page on which to review the papers.", writes=True, verbs=["run"]
    ),
    Setting(
        "merge_versions", "Merge the versions of a work, such as preprints.", False, verbs=["run"]
    ),
    Setting(
        "fields_only", "Split the citations into fields, and merge none.", False, verbs=["run"]
    ),
)
VOTE = 0.4  # the cost of two aligned tokens with different labels
# Splitting a large cluster is slow to score, and single tokens are too easy to teach anything.
TRAINING_MOVES = (
    *("join-neighbour", "merge-neighbours", "make-singleton"),
    *("relabel-segment", "shift-boundary", "copy-labels"),
)
# A citation with wrong labels may be worth merging only once it has taken its cluster's.
REHOME = saltus.Option("join-neighbour", "any-one", "copy-labels", pass_on=True, best_prefix=True)


def _stages(composed: saltus.Domain) -> list[saltus.Stage]:
    tagger, rest = composed.stages
    # A tagger makes almost no errors on its own training data, so they cannot show what a vote
    # is worth: learned there, this weight often has the wrong sign.
    given = {**rest.given, "aligned-labels": [-VOTE]}
    rest = attrs.evolve(rest, proposers=TRAINING_MOVES, start="random-clusters", samples=3)
    return [tagger, attrs.evolve(rest, given=given)]


@saltus.hookimpl
def saltus_domains() -> list[saltus.Domain]:
    composed = saltus.compose(
        DOMAIN,
        "Split references into fields, and merge those that cite one paper.",
        ["coref", "segmentation"],
        split=parsing.split,
        bridge=links.link,
        templates=["field-agreement", "aligned-labels"],
        proposers=["retag", "copy-labels"],
        scales={"segmentation": 1},
        starts={"random-clusters": {"coref": "random"}},
        settings=SETTINGS,
        read=references.read,
        write=output.write,
        excerpt=references.excerpt,
        example=examples.example,
        patience=2,  # nearly all the variables are tokens, and those start near their best
        shipped_model=Path(__file__).with_name("references.saltus"),
        answer=output.answer,
        shards=shards.cut,
        join_shards=shards.join,
        always_shard=True,
    )

    def fit(data: Any, settings: references.Settings) -> references.Settings:
        assert composed.fit
        fitted = composed.fit(parsing.for_training(data, settings), settings)
        return {**fitted, parsing.BY_FIELDS: parsing.matches_by_fields(settings)}

    def build(world: saltus.World, data: Any, settings: references.Settings) -> Any:
        return composed.build(world, parsing.for_search(data, settings), settings)

    domain = attrs.evolve(
        composed,
        fit=fit,
        build=build,
        # Pair-odds compares the fields itself. With a learner, this bridge learns to.
        templates=[name for name in composed.templates if name != "field-agreement"],
        options=[*composed.options, REHOME],
        stages=_stages(composed),
        starts=emphasis.starts(composed.starts),
    )
    return [domain]


@saltus.hookimpl
def saltus_proposers() -> list[saltus.Proposer]:
    copy = saltus.Proposer(
        "copy-labels", ["mention"], proposers.copy_labels, data=proposers.links_of, domain=DOMAIN
    )
    return [copy]


@saltus.hookimpl
def saltus_factor_templates() -> list[saltus.FactorTemplate]:
    functions = bridges.size, bridges.features, bridges.delta
    return [
        saltus.FactorTemplate(name, *functions, reset=bridges.reset, data=data, domain=DOMAIN)
        for name, data in (("field-agreement", bridges.fields), ("aligned-labels", bridges.aligned))
    ]


@saltus.hookimpl
def saltus_metrics() -> list[saltus.Metric]:
    """Coref's own would ask for --truth, where these ask for each citation's `cluster`."""
    return saltus.partition_metrics(
        partition=lambda joint: joint.coref.clusters,
        truth=lambda joint: references.clusters(joint.segmentation.strings),
        domain=DOMAIN,
    )
