"""Finds the model that a caller means: one given, a file, or a domain's own."""

import os

import numpy as np

from saltus.errors import InputError
from saltus.factors.template import FactorTemplate
from saltus.files.model import Model
from saltus.files.reading import FilePath
from saltus.hooks.registry import find, installed
from saltus.moves.proposer import Proposer
from saltus.parts.domain import Domain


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
    is_domain = any(each.kind == "domain" and each.name == model for each in installed())
    if is_domain and not os.path.isfile(model):  # noqa: PTH113, as it never raises
        return own_model(find(Domain, str(model)))
    return Model.load(model)
