"""What a domain fits for itself: state that the model stores, and the weights of a policy."""

import json
import os
from typing import Any, cast

import attrs
import numpy as np

from saltus.compiler.layout import Array
from saltus.compiler.routine import call_plugin
from saltus.errors import PluginError
from saltus.factors.template import FactorTemplate
from saltus.files.model import Model
from saltus.hooks.registry import find
from saltus.parts.domain import Domain, Settings
from saltus.parts.learner import Learner
from saltus.parts.process import DecisionProcess
from saltus.parts.setting import RESERVED
from saltus.search.settings import SearchSettings


def fit_state(domain: Domain, data: Any, settings: Settings) -> dict[str, Any]:
    """Return the settings that a model remembers, and what the domain's `fit` adds."""
    saved = {each.name: settings[each.name] for each in domain.settings if each.saved}
    saved |= call_plugin(str(domain), domain.fit, data, settings) if domain.fit else {}
    return _storable(domain, saved)


def fit_policy(
    model: Model,
    domain: Domain,
    learner: Learner,
    data: Any,
    settings: Settings,
    search: SearchSettings,
) -> Model:
    """Let the domain set up its decision processes. Its factors count as they stand."""

    def learn(process: DecisionProcess) -> Array:
        process = attrs.evolve(process, seed=search.seed, episodes=search.samples)
        weights = np.array(call_plugin(str(learner), learner.fit, process), float)
        if weights.shape != process.weights.shape or not np.isfinite(weights).all():
            raise PluginError(f"{learner} must return {len(process.weights)} finite weights.")
        return weights

    assert domain.fit_policy
    name, fitted = call_plugin(str(domain), domain.fit_policy, data, settings, learn)
    sizes = {name: find(FactorTemplate, name, domain.name).size for name in model.weights}
    if any(map(callable, sizes.values())):
        raise PluginError(f"{domain} fits a policy, so each of its templates needs a fixed size.")
    return attrs.evolve(
        model,
        weights={name: np.ones(cast(int, size)) for name, size in sizes.items()},
        settings={**model.settings, **_storable(domain, fitted)},
        search=name,
    )


def _storable(domain: Domain, values: Settings) -> dict[str, Any]:
    """Return values as a model file gives them back, so that saving cannot fail or change them."""
    stored = {}
    for name, value in values.items():
        if name in RESERVED:
            raise PluginError(f"{domain} stores '{name}', a setting of saltus's own. Rename it.")
        is_array = isinstance(value, np.ndarray) and not value.dtype.hasobject
        try:
            stored[name] = value if is_array else json.loads(json.dumps(value, default=_plain))
        except (TypeError, ValueError):
            raise PluginError(
                f"{domain} stores '{name}', which a model cannot hold. Make it numbers, text, "
                "lists and dictionaries of those, or one numpy array."
            ) from None
    return stored


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.number | np.bool_) else os.fspath(value)
