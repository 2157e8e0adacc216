"""Reads, builds, starts and writes several domains' problems as one."""

import collections
import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from saltus.compiler.routine import call_plugin
from saltus.errors import InputError
from saltus.factors.template import FactorTemplate
from saltus.files.model import Model
from saltus.hooks.registry import find, serving
from saltus.hooks.writers import table_writer
from saltus.parts.domain import Domain, Settings
from saltus.parts.part import field_name
from saltus.search.problem import read_data
from saltus.state.world import World

Split = Callable[[Any, Settings], Mapping[str, tuple[Any, Settings]]]
Bridge = Callable[[World, Any, Any, Settings], Any]
_named_tuple: Any = collections.namedtuple  # its fields are not known in advance


@attrs.frozen(eq=False)
class Joint:
    """The instance is a named tuple: each domain's instance, `bridge`, and `kinds` by domain."""

    name: str
    domains: Sequence[Domain]
    split: Split | None
    bridge: Bridge | None

    def read(self, path: Path, settings: Settings) -> dict[str, Any]:
        return {d.name: call_plugin(str(d), d.read, path, _own(d, settings)) for d in self.domains}

    def _by_name(self, data: Any, settings: Settings) -> dict[str, tuple[Any, Settings]]:
        names = [each.name for each in self.domains]
        if not isinstance(data, Mapping) or set(data) != set(names):
            raise InputError(f"Give '{self.name}' a dictionary of data for: {', '.join(names)}.")
        return {d.name: (read_data(d, data[d.name], _own(d, settings)), {}) for d in self.domains}

    def _shares(self, data: Any, settings: Settings) -> list[tuple[Domain, Any, Settings]]:
        shares = (self.split or self._by_name)(data, settings)
        used = settings.get("templates") or find(Domain, self.name).templates
        found: list[tuple[Domain, Any, Settings]] = []
        for domain in self.domains:
            share, further = shares[domain.name]
            templates = {"templates": self._templates(domain, used)}
            found.append((domain, share, _own(domain, settings) | templates | dict(further)))
        return found

    def _templates(self, domain: Domain, names: Sequence[str]) -> list[str]:
        """Return a domain's share of the templates in use, by the names that it knows."""
        parts = [find(FactorTemplate, name, self.name) for name in names]
        own = [part.name for part in parts if part._origin[:1] == (domain.name,)]
        known = {each.name for each in serving(FactorTemplate, domain._installed_name)}
        short = [name if name in known else name.removeprefix(f"{domain.name}-") for name in own]
        return [find(FactorTemplate, name, domain._installed_name).full_name for name in short]

    def fit(self, data: Any, settings: Settings) -> Settings:
        fitted: dict[str, Any] = {}
        for domain, share, own in self._shares(data, settings):
            saved = {each.name: own[each.name] for each in domain.settings if each.saved}
            saved = {name: value for name, value in saved.items() if name not in settings}
            saved |= call_plugin(str(domain), domain.fit, share, own) if domain.fit else {}
            fitted |= {f"{domain.name}.{name}": value for name, value in saved.items()}
        return fitted

    def build(self, world: World, data: Any, settings: Settings) -> Any:
        instances, kinds, scope = [], {}, world._scope
        for domain, share, own in self._shares(data, settings):
            world._scope, known = (*scope, domain.name), set(world._kinds)
            instances.append(call_plugin(str(domain), domain.build, world, share, own))
            kinds[domain.name] = {k: v for k, v in world._kinds.items() if k not in known}
        world._scope = scope
        fields = [*(field_name(each.name) for each in self.domains), "bridge", "kinds"]
        joint = _named_tuple("Joint", fields)(*instances, None, kinds)
        if self.bridge is None:
            return joint
        return joint._replace(bridge=self.bridge(world, joint, data, settings))

    def start(self, names: Mapping[str, str], joint: Any, rng: np.random.Generator) -> None:
        """A domain takes its default start if none is named, or if its variables are held."""
        for domain in self.domains:
            held = any(kind.is_held() for kind in joint.kinds[domain.name].values())
            name = next(iter(domain.starts)) if held else names.get(domain.name)
            start = domain.starts[name or next(iter(domain.starts))]
            call_plugin(str(domain), start, getattr(joint, field_name(domain.name)), rng)

    def answer(self, joint: Any) -> dict[str, Any]:
        """Return each domain's own answer or, if it has none, its values by kind."""
        return {
            each.name: call_plugin(str(each), each.answer, getattr(joint, field_name(each.name)))
            if each.answer
            else {kind: own.values() for kind, own in joint.kinds[each.name].items()}
            for each in self.domains
        }

    def write(self, joint: Any, path: Path) -> None:
        """Write every variable's value by domain and kind: as JSON, or as the table named."""
        values = {
            name: {
                kind: each.values().tolist() for kind, each in kinds.items() if each._members < 0
            }
            for name, kinds in joint.kinds.items()
        }
        is_json = path.suffix.lower() in ("", ".json", ".txt")
        if is_json or (writer := table_writer(path, self.name)) is None:
            path.write_text(json.dumps(values) + "\n", "utf-8")
            return
        rows = [
            (name, kind, *numbered)
            for name, kinds in values.items()
            for kind, own in kinds.items()
            for numbered in enumerate(own)
        ]
        columns = zip(("domain", "kind", "variable", "value"), zip(*rows, strict=True), strict=True)
        call_plugin(str(writer), writer.write, path, dict(columns))

    def upgrade(self, model: Model) -> Model:
        """Let each domain upgrade its own share of the settings."""
        settings = dict(model.settings)
        for domain in self.domains:
            prefix = f"{domain.name}."
            if domain.upgrade:
                names = [name for name in settings if name.startswith(prefix)]
                own = {name.removeprefix(prefix): settings.pop(name) for name in names}
                share = domain.upgrade(attrs.evolve(model, weights={}, settings=own))
                settings |= {prefix + name: value for name, value in share.settings.items()}
        return attrs.evolve(model, settings=settings)

    def example(self, size: int, rng: np.random.Generator) -> tuple[Any, Settings]:
        data, settings = {}, dict[str, Any]()
        for domain in self.domains:
            assert domain.example
            data[domain.name], own = domain.example(max(size // len(self.domains), 2), rng)
            settings |= own
        return data, settings


def _own(domain: Domain, settings: Settings) -> dict[str, Any]:
    """Return a domain's settings: its defaults, those given, and what it fitted."""
    prefix = f"{domain.name}."
    fitted = {k.removeprefix(prefix): v for k, v in settings.items() if k.startswith(prefix)}
    defaults = {e.name: e.default for e in domain.settings if settings.get(e.name) is None}
    return dict(settings) | defaults | fitted
