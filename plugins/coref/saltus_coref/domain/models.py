"""Turns a matcher into a coref model with the default parts, and back."""

import attrs
import numpy as np

import saltus
from saltus import InputError
from saltus_coref.domain.instance import LINEAR
from saltus_coref.domain.odds_templates import WEIGHTS
from saltus_coref.matching.scoring import storage
from saltus_coref.matching.scoring.matcher import Matcher


def model_of(matcher: Matcher, source: str | None, like: saltus.Model | None) -> saltus.Model:
    settings = storage.to_settings(matcher) | {"source": source, "uses_source": source is not None}
    if like is not None:
        return attrs.evolve(like, settings=settings)
    domain = next(e.part for e in saltus.installed() if e.kind == "domain" and e.name == "coref")
    weights = {f"coref.{name}": np.array(each) for name, each in WEIGHTS.items()}
    usual = {"options": tuple(domain.options), "schedule": domain.schedule}
    return saltus.Model("coref", weights, tuple(domain.proposers), settings=settings, **usual)


def templates_of(model: saltus.Model) -> set[str]:
    return {name.removeprefix("coref.") for name in model.weights}


def outside_templates(model: saltus.Model) -> list[str]:
    return sorted(templates_of(model) - {*WEIGHTS, "one-per-source", "must-agree"})


def matcher_of(model: saltus.Model) -> Matcher:
    own = templates_of(model)
    if model.domain != "coref" or not own >= {"pair-odds", "entity-count"} or own & set(LINEAR):
        raise InputError(
            f"{model.name}: this needs a coref model with the default templates. Make one with "
            "--save-model, or with `saltus coref train` and no --learner."
        )
    return storage.from_settings({**model.settings, "model": model.name})
