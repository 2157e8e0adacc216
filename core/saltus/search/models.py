"""Finds the model that a caller means: one given, a file, or a domain's own."""

import os

import numpy as np

from saltus.errors import InputError, unknown
from saltus.factors.template import FactorTemplate
from saltus.files.model import Model
from saltus.files.reading import FilePath
from saltus.hooks.registry import HOW_TO_ADD, find, installed
from saltus.moves.proposer import Proposer
from saltus.parts.domain import Domain
from saltus.parts.part import NAME


def own_model(domain: Domain) -> Model:
    """Return the model of a domain's known objective or, failing that, the one shipped."""
    if domain.weights is None:
        if domain.shipped_model is None:
            raise InputError(f"No model comes with the domain '{domain.name}'. Train one.")
        return Model.load(domain.shipped_model)
    given = {name.rpartition(".")[2]: each for name, each in domain.weights.items()}
    parts = [find(FactorTemplate, name, domain.name) for name in domain.templates]
    return Model(
        domain.name,
        {part.full_name: np.array(given[part.name], float) for part in parts},
        tuple(find(Proposer, name, domain.name).name for name in domain.proposers),
        options=tuple(domain.options),
        schedule=domain.schedule,
        name=str(domain),
    )


def as_model(model: Model | FilePath) -> Model:
    """A file goes before a domain of its name."""
    if isinstance(model, Model):
        return model
    if not isinstance(model, str | os.PathLike):
        kind = type(model).__name__
        raise InputError(f"Give a Model or its path first, or a domain's name: model is a {kind}.")
    domains = [each.name for each in installed() if each.kind == "domain"]
    if model in domains and not os.path.isfile(model):  # noqa: PTH113, as it never raises
        return own_model(find(Domain, str(model)))
    if isinstance(model, str) and NAME.fullmatch(model) and not os.path.lexists(model):
        raise unknown("domain", model, domains, f"There is no such file either. {HOW_TO_ADD}")
    return Model.load(model)
