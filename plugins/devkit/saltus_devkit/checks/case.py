"""The small problems that checks run on."""

import itertools
import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

import saltus

SIZE, TINY = 12, 4  # of an example: for walks, and for enumeration
# What the checks of one run share, by a key that has a domain's id. The domain is held to keep it.
SHARED: dict[tuple[Any, ...], tuple[saltus.Domain, Any]] = {}
Answer = TypeVar("Answer")


class Violation(Exception):  # noqa: N818
    """A broken contract. The message says how to fix it."""


class Skip(Exception):  # noqa: N818
    """The check cannot be made here. The message says why."""


def once(work: Callable[[], Answer], domain: saltus.Domain, *key: Any) -> Answer:
    """Do some work on a domain only the first time that a run asks for it by this key."""
    if (id(domain), *key) not in SHARED:
        SHARED[id(domain), *key] = domain, work()
    answer: Answer = SHARED[id(domain), *key][1]
    return answer


def run_check(check: Callable[..., str | None], part: Any, domain: saltus.Domain) -> str | None:
    """A structure's check repeats those of its parts, and one that has passed need not run."""
    return once(lambda: check(part, domain), domain, check, str(part))


def example(domain: saltus.Domain, size: int = SIZE) -> tuple[Any, dict[str, Any]]:
    if domain.example is None:
        raise Skip(f"{domain} has no example to check on: give it `example=`")
    data, settings = domain.example(size, np.random.default_rng(0))
    return data, dict(settings)


def settings_for(verb: str, domain: saltus.Domain, settings: dict[str, Any]) -> dict[str, Any]:
    others = {each.name for each in domain.settings if verb not in each.verbs}
    return {name: value for name, value in settings.items() if name not in others}


def make_problem(
    domain: saltus.Domain, templates: Sequence[str] | None = None, size: int = SIZE
) -> saltus.Problem:
    """Build the domain's example, with random weights for the templates."""
    data, settings = example(domain, size)
    defaults = {each.name: each.default for each in domain.settings}
    defaults |= {"workers": 1, "seed": 0, "metric": domain.training_metric or domain.metric}
    defaults["templates"] = list(domain.templates if templates is None else templates)
    key = size, *defaults["templates"]
    fit = domain.fit or (lambda *_: {})
    fitted = once(lambda: fit(data, defaults | settings), domain, "fit", *key)

    def build(weights: dict[str, Any]) -> saltus.Problem:
        model = saltus.Model(domain.name, weights, tuple(domain.proposers), settings=fitted)
        return saltus.Problem(model, data, **settings)

    def drawn(name: str) -> Any:
        count = once(lambda: len(build({name: np.zeros(0)}).features()), domain, "size", name, *key)
        return np.random.default_rng(zlib.crc32(name.encode())).normal(size=count)

    return build({name: drawn(name) for name in defaults["templates"]})


def chains(problem: saltus.Problem, rounds: int = 3, **settings: Any) -> Iterator[saltus.Chain]:
    """Yield chains from each of the domain's starts, and from where its own moves wander."""
    seeds = itertools.count()  # chains that shared a seed would fall into step, and skew counts
    for _ in range(rounds):
        for start in problem.domain.starts:
            yield problem.chain(start=start, seed=next(seeds), **settings)
        if problem.domain.proposers:
            wander = problem.chain(seed=next(seeds))
            for _ in range(2 * problem.size):
                if wander.propose():
                    wander.accept()
            yield problem.chain(start="current", seed=next(seeds), **settings)


def values(problem: saltus.Problem) -> dict[str, list[int]]:
    return {kind: variables.values().tolist() for kind, variables in problem.variables.items()}
