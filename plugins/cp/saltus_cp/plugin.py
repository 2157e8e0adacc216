"""Registers the structure, the strategy and the domain. The rest is imported when it is used."""

import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

import saltus
from saltus_cp import moves, shipped
from saltus_cp.bound import BoundProgram
from saltus_cp.template import expression_factors

if TYPE_CHECKING:
    from saltus_cp.instance import Instance

FORMAT = saltus.Setting("format", "The file's format, where its extension does not say.")


def _read(path: Path, settings: Mapping[str, Any]) -> Any:
    from saltus_cp.extra import needing_cpmpy

    with needing_cpmpy():
        from saltus_cp.cpmpy_models.files import read_model
    return read_model(path, settings["format"])


def _build(world: saltus.World, data: Any, settings: Mapping[str, Any]) -> "Instance":
    from saltus_cp.formulation import Formulation
    from saltus_cp.instance import build

    if not isinstance(data, Formulation):
        if not hasattr(data, "objective_is_min"):
            raise saltus.InputError(f"Give a CPMpy Model or a file, not a {type(data).__name__}.")
        from saltus_cp.cpmpy_models.formulating import formulate_model

        data = formulate_model(data)
    return build(world, data)


def _write(instance: "Instance", path: Path) -> None:
    from saltus_formats import write_values

    values = instance.solution()[1]
    write_values(path, list(values), list(values.values()))


def _read_state(instance: "Instance", path: Path) -> None:
    from saltus_cp.solutions import read_solution

    instance.start(np.random.default_rng(0), read_solution(path, instance.formulation.variables))


def _report(instance: "Instance") -> str:
    objective, values = instance.solution()
    line = f"Variables: {len(values):,}."
    return f"Objective: {objective:,}. {line}" if instance.formulation.objective.terms else line


def _refuse_sampling(instance: "Instance") -> Any:
    raise saltus.InputError(
        "A model cannot be sampled: its variables are merged and derived for the search, which "
        "keeps the optimum but not the distribution. Use `run`, or state it with Expressions."
    )


def _example(size: int, rng: np.random.Generator) -> Any:
    from saltus_cp.examples import example

    return example(size, rng)


def _warm_up(folder: Path) -> None:
    """The example has a circuit, which keeps it from enumeration and from the walks."""
    from saltus_cp.examples import generated

    for jobs, stops, ban in ((4, 0, 0), (40, 0, 0), (40, 0, 1), (0, 60, 0)):
        data = generated(jobs, 0, stops, np.random.default_rng(0))
        saltus.run("cp", data, work=2e5, ban=ban).write(folder / "out.csv", anyway=True)


def _weighting(search: saltus.Search) -> Callable[[], None] | None:
    for name, data in search.templates().items():
        # By its module's name, so that other problems need not import the engine.
        if type(data).__module__ == "saltus_cp.engine.engine" and search.waive(name):
            from saltus_cp.search.strategy import Weighting

            return Weighting(search, data).run
    return None


_ON: dict[str, Any] = {"lists": lambda instance: instance.lists, "domain": "cp"}
_OF_CIRCUITS = [
    saltus.adjacent_factors("arcs", **_ON),
    saltus.in_use_factors("fixed", cost=lambda instance: instance.formulation.fixed_cost, **_ON),
    saltus.left_out_factors("circuit", **_ON),
]
TEMPLATES = [
    attrs.evolve(
        expression_factors("model", expressions=lambda own: own.expressions, domain="cp"),
        applies=lambda instance: instance.has_expressions(),
    ),
    *(attrs.evolve(each, applies=lambda own: own.lists is not None) for each in _OF_CIRCUITS),
]
DOMAIN = saltus.Domain(
    "cp",
    "Solve a model of integer variables and constraints, from CPMpy or from a file.",
    settings=[FORMAT],
    read=_read,
    build=_build,
    write=_write,
    answer=lambda instance: instance.solution()[1],
    report=_report,
    names=_refuse_sampling,
    starts={"random": lambda instance, rng: instance.start(rng, {})},
    read_state=_read_state,
    structure={"expressions": "variable", "lists": "stop"},
    item="variable",
    proposers=["set", "jump", "swap", "shift", "mirror", "remove", "insert", "reverse"],
    options=shipped.OPTIONS,
    templates=[each.name for each in TEMPLATES],
    weights={"model": [-1.0], "arcs": [-1.0], "fixed": [-1.0], "circuit": [-math.inf]},
    bound=lambda instance: -instance.formulation.least_cost(),
    example=_example,
    warm_up=_warm_up,
)


@saltus.hookimpl
def saltus_domains() -> list[saltus.Domain]:
    return [DOMAIN]


@saltus.hookimpl
def saltus_factor_templates() -> list[saltus.FactorTemplate]:
    return TEMPLATES


@saltus.hookimpl
def saltus_structures() -> list[saltus.Structure]:
    return [saltus.Structure("expressions", BoundProgram, moves.PARTS)]


@saltus.hookimpl
def saltus_strategies() -> list[saltus.Strategy]:
    return [saltus.Strategy("weighting", _weighting, rank=3)]
