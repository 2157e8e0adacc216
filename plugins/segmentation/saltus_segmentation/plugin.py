"""Registers the segmentation domain and its parts."""

import functools

import saltus
from saltus_segmentation import examples, field_f1, instance, proposers, templates, viterbi

DOMAIN = "segmentation"
Proposer = functools.partial(saltus.Proposer, domain=DOMAIN)
Template = functools.partial(saltus.FactorTemplate, domain=DOMAIN)


@saltus.hookimpl
def saltus_domains() -> list[saltus.Domain]:
    domain = saltus.Domain(
        DOMAIN,
        "Label each token of a string with its field.",
        settings=[saltus.Setting("pretokenized", "Split text at spaces only.", False)],
        read=instance.read,
        fit=instance.fit,
        build=instance.build,
        answer=instance.answer,
        write=instance.write,
        names=instance.names,
        starts={
            "viterbi": viterbi.start,
            "random": instance.start_random,
            "truth": instance.start_truth,
        },
        searches={"viterbi": viterbi.search},
        default_search="viterbi",
        # Thousands of sparse features need small steps, or the margin is met at once.
        stages=[saltus.Stage(proposers=["retag"], start="truth", samples=2, rate=0.03)],
        item="token",
        group="segment",
        proposers=["relabel-token", "relabel-segment", "shift-boundary"],
        templates=["token", "transition"],
        metric="token-accuracy",
        example=examples.example,
    )
    return [domain]


@saltus.hookimpl
def saltus_proposers() -> list[saltus.Proposer]:
    token, segment = "token", "segment"
    return [
        Proposer("relabel-token", [token], proposers.relabel_token, role="relabel", exact=True),
        Proposer("relabel-segment", [segment], proposers.relabel_segment, role="relabel"),
        Proposer(
            "shift-boundary",
            [token, segment],
            proposers.shift_boundary,
            role="pull",
            draw=proposers.draw_boundary,
        ),
        Proposer(
            "merge-segments",
            [segment, segment],
            proposers.merge_segments,
            role="merge",
            draw=proposers.draw_adjacent_segments,
        ),
        Proposer("split-segment", [segment], proposers.split_segment, role="split"),
        Proposer("isolate-token", [token], proposers.isolate_token, role="detach"),
        Proposer("retag", [token], viterbi.retag, data=viterbi.decoder),
    ]


@saltus.hookimpl
def saltus_factor_templates() -> list[saltus.FactorTemplate]:
    return [
        Template(
            "token",
            templates.token_size,
            templates.token_features,
            templates.token_delta,
            prepare=templates.prepare_token,
        ),
        Template(
            "transition",
            templates.transition_size,
            templates.transition_features,
            templates.transition_delta,
            prepare=templates.prepare_transition,
            neighbours=templates.neighbours,
        ),
    ]


@saltus.hookimpl
def saltus_metrics() -> list[saltus.Metric]:
    accuracy = saltus.accuracy_metric(
        "token-accuracy",
        variables=lambda chain: chain.segments.items,
        truth=instance.Instance.truth,
        domain=DOMAIN,
    )
    functions = field_f1.value, field_f1.delta
    fields = saltus.Metric(
        "field-f1", *functions, reset=field_f1.reset, data=field_f1.make, domain=DOMAIN
    )
    return [accuracy, fields]
