"""Makes one Domain of several."""

import functools
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import attrs

from saltus.arguments import check_types
from saltus.composition.joint import Bridge, Joint, Split
from saltus.composition.weighted import weighted_metric
from saltus.errors import InputError, unknown
from saltus.hooks.inheritance import WEIGHTED, inherited_name
from saltus.hooks.registry import find
from saltus.moves.option import renamed
from saltus.parts.domain import Domain
from saltus.parts.part import NAME
from saltus.parts.setting import Setting
from saltus.parts.stage import Stage
from saltus.search.settings import name_list


def compose(
    name: str,
    summary: str,
    domains: Sequence[str | Domain] | Mapping[str, str | Domain],
    *,
    split: Split | None = None,
    bridge: Bridge | None = None,
    templates: Sequence[str] = (),
    proposers: Sequence[str] = (),
    weights: Mapping[str, float] | None = None,
    scales: Mapping[str, float] | None = None,
    starts: Mapping[str, Mapping[str, str]] | None = None,
    bridge_weights: Mapping[str, Sequence[float]] | None = None,
    **fields: Any,
) -> Domain:
    """Join domains: one world, the union of their parts, and the bridges between them.

    A dictionary of `domains` names each, so one may come twice. A list's second `a` is `a-2`.
    `templates` and `proposers` name the bridging parts. `weights` weighs each domain's metric.
    A domain in `scales` is trained first, as it would be alone, and its score is then multiplied
    by its scale. If every domain has weights, and `bridge_weights` has the bridges', so has this.
    Other keywords replace the fields of the Domain. The manual has the details.
    """
    check_types(split=split, bridge=bridge, templates=templates, proposers=proposers)
    check_types(weights=weights, scales=scales, starts=starts, bridge_weights=bridge_weights)
    templates, proposers = name_list(templates) or (), name_list(proposers) or ()
    joined = _named(domains)
    names = [each.name for each in joined]
    if len(set(names) - {name, "bridge", "kinds"}) != len(names) or len(names) < 2:
        raise InputError(f"'{name}' must join two or more domains, under names other than its own.")
    for each in joined:
        if each.fit_policy:
            raise InputError(f"{each} fits a policy, and only factor graphs can be composed.")
    weights, scales = _numbers(weights, names), _numbers(scales, names)
    joint, rename = Joint(name, joined, split, bridge), functools.partial(inherited_name, joined)
    shares = {each.name: weights.get(each.name, 1.0) for each in joined if each.metric}
    measured, learned = (
        {
            rename(
                each, "metric", (each.training_metric if training else None) or each.metric
            ): shares[each.name] / sum(shares.values())
            for each in joined
            if each.metric
        }
        for training in (False, True)
    )
    every_template = [rename(d, "template", n) for d in joined for n in d.templates] + [*templates]
    learner_templates = [
        rename(d, "template", n) for d in joined for n in d.learner_templates or d.templates
    ] + [*templates]
    all_starts = _starts(joined, starts or {})
    defaults: dict[str, Any] = {
        "read": joint.read,
        "fit": joint.fit,
        "build": joint.build,
        "answer": joint.answer,
        "write": joint.write,
        "upgrade": joint.upgrade,
        "starts": {key: functools.partial(joint.start, each) for key, each in all_starts.items()},
        "proposers": [rename(d, "proposer", n) for d in joined for n in d.proposers] + [*proposers],
        "templates": every_template,
        "learner_templates": learner_templates if learner_templates != every_template else None,
        "metric": WEIGHTED[0],
        "training_metric": WEIGHTED[1],
        "options": [
            renamed(option, functools.partial(rename, each, "proposer"), str)
            for each in joined
            for option in each.options
        ],
        "settings": _settings(joined),
        "stages": _stages(joined, scales, [*dict.fromkeys(every_template + learner_templates)]),
        "schedule": max((each.schedule for each in joined), key=lambda each: each.start),
        "example": joint.example if all(d.example for d in joined) and split is None else None,
        "_joins": tuple(joined),
        "_parts": [
            weighted_metric(WEIGHTED[0], name, measured),
            weighted_metric(WEIGHTED[1], name, learned),
        ],
    }
    if all(each.weights is not None for each in joined) and set(templates) <= set(
        bridge_weights or ()
    ):
        given = (stage.given for stage in _stages(joined, scales, [], known=True))
        defaults["weights"] = {
            k: v for each in (*given, bridge_weights or {}) for k, v in each.items()
        }
    if not shares:
        if "weights" not in defaults:
            raise InputError(f"'{name}' has no metric to learn from. Give it `bridge_weights`.")
        defaults |= {"metric": None, "training_metric": None, "_parts": ()}
    return Domain(name, summary, **defaults | fields)


def _named(domains: Sequence[str | Domain] | Mapping[str, str | Domain]) -> list[Domain]:
    """Return the domains, each under the name that it has in the composition."""
    if isinstance(domains, str) or not isinstance(domains, Iterable):
        raise InputError(f"domains must be a list or a dictionary of them, not {domains!r:.60}.")
    given = domains.values() if isinstance(domains, Mapping) else domains
    found = [each if isinstance(each, Domain) else find(Domain, each) for each in given]
    own = [each.name for each in found]
    counts = [own[: at + 1].count(name) for at, name in enumerate(own)]
    numbered = [f"{n}-{count}" if count > 1 else n for n, count in zip(own, counts, strict=True)]
    names = list(domains) if isinstance(domains, Mapping) else numbered
    for name in names:
        if not (isinstance(name, str) and NAME.fullmatch(name)):
            raise InputError(f"{name!r:.60} cannot name a domain. Use letters, digits and '-'.")
    return [
        each if each.name == name else attrs.evolve(each, name=name, _source=each._installed_name)
        for name, each in zip(names, found, strict=True)
    ]


def _numbers(given: Mapping[str, float] | None, names: list[str]) -> Mapping[str, float]:
    for key, value in (given or {}).items():
        if key not in names:
            raise unknown("domain", key, names)
        if not 0 < value < math.inf:
            raise InputError(f"The weight or scale of '{key}' must be above 0, not {value}.")
    return given or {}


def _settings(joined: Sequence[Domain]) -> list[Setting]:
    """Where two domains share a name but not its default, each is left to take its own."""
    found: dict[str, Setting] = {}
    for each in (setting for domain in joined for setting in domain.settings):
        differs = found.get(each.name, each).default != each.default
        found[each.name] = attrs.evolve(each, default=None) if differs else each
    return list(found.values())


def _starts(
    joined: Sequence[Domain], more: Mapping[str, Mapping[str, str]]
) -> dict[str, Mapping[str, str]]:
    """Each of the domains' starts is a start, in which those that lack it take their default."""
    first = next(iter(joined[0].starts))
    shared: dict[str, Mapping[str, str]] = {
        key: {each.name: key for each in joined if key in each.starts}
        for domain in joined
        for key in domain.starts
    }
    return shared | {first: {}} | dict(more)


def _stages(
    joined: Sequence[Domain], scales: Mapping[str, float], rest: list[str], known: bool = False
) -> list[Stage]:
    """The scaled domains' own stages, then one for the rest. Given weights stay given."""
    stages, given_to_rest = [], dict[str, Sequence[float]]()
    for domain in joined:
        rename, scale = functools.partial(inherited_name, joined, domain), scales.get(domain.name)
        usual = dict.fromkeys([*domain.templates, *(domain.learner_templates or ())])
        is_given = domain.weights is not None and (known or domain.metric is None)
        for stage in [Stage(given=domain.weights or {})] if is_given else domain.stages:
            given = {
                rename("template", key): [(scale or 1) * weight for weight in weights]
                for key, weights in stage.given.items()
            }
            if scale is None or is_given:
                given_to_rest |= given
                continue
            own = [rename("template", each) for each in stage.templates or usual]
            moves = [rename("proposer", each) for each in stage.proposers or domain.proposers]
            metric = rename("metric", str(stage.metric or domain.training_metric or domain.metric))
            named = attrs.evolve(stage, templates=own, proposers=moves, metric=metric)
            stages.append(attrs.evolve(named, scale=stage.scale * scale, given=given))
            rest = [each for each in rest if each not in own and each not in given]
    return [*stages, Stage(templates=rest, given=given_to_rest)]
