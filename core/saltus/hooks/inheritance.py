"""The parts that a composed domain has from the domains that it joins."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import attrs

from saltus.parts.domain import Domain
from saltus.parts.part import KernelPart

WEIGHTED = ("weighted", "weighted-training")  # the metrics of every composed domain


def default_names(domain: Domain, kind: str) -> Sequence[str]:
    metrics = [each for each in (domain.metric, domain.training_metric) if each]
    names = {"proposer": domain.proposers, "template": domain.templates, "metric": metrics}
    return [name.rpartition(".")[2] for name in names.get(kind, ())]


def inherited_name(joined: Sequence[Domain], owner: Domain, kind: str, name: str) -> str:
    """A name stays with the first domain that has it as a default. The others' get a prefix."""
    name = name.rpartition(".")[2]
    copy = next(each for each in joined if each._installed_name == owner._installed_name)
    first = next((each for each in joined if name in default_names(each, kind)), copy)
    is_taken = first is not owner or (kind == "metric" and name in WEIGHTED)
    return f"{owner.name}-{name}" if is_taken else name


def inherited(domain: Domain, kind: str, serving: Callable[[str], Iterable[Any]]) -> list[Any]:
    """Return copies that serve `domain`, and know which part of its instance is theirs."""
    parts: dict[str, KernelPart] = {}
    for owner in domain._joins:
        for part in serving(owner._installed_name):
            sampling = (owner.sampling_proposers or ()) if kind == "proposer" else ()
            is_its_own = part.domain or part.name in (*default_names(owner, kind), *sampling)
            if isinstance(part, KernelPart) and is_its_own:
                name = inherited_name(domain._joins, owner, kind, part.name)
                name = f"{owner.name}-{name}" if name in parts else name
                parts[name] = attrs.evolve(
                    part, name=name, domain=domain.name, _origin=(owner.name, *part._origin)
                )
    return list(parts.values())
