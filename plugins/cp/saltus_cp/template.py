"""The factor template that scores a problem's expressions."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from saltus import FactorTemplate, Features, World, kernel
from saltus_cp.bound import BoundProgram

if TYPE_CHECKING:
    from saltus_cp.engine.engine import Engine


@kernel
def _report(engine: "Engine", broken: int, out: Features) -> None:
    graph = engine.graph
    for feature in range(graph.wiring.features):
        out.add(feature, graph.feature_change[feature])
    if graph.wiring.first_row < graph.wiring.first_cost:
        out.breach(broken, graph.charge_change)


@kernel
def _whole(world: World, engine: "Engine", out: Features) -> None:
    engine.mirror.reload()
    _report(engine, engine.graph.broken, out)


@kernel
def _change(world: World, engine: "Engine", out: Features) -> None:
    for at in range(engine.place_count):
        engine.places[at].follow()
    engine.mirror.rewind()
    engine.mirror.stage_changes()
    engine.graph.rate()
    _report(engine, engine.graph.broken_change, out)


def _restart(world: World, engine: "Engine") -> None:
    engine.check_permutations()
    for each in engine.places:
        each.renumber()
    engine.mirror.jumps = -1


def expression_factors(
    name: str,
    *,
    expressions: Callable[[Any], BoundProgram] | None = None,
    domain: str | None = None,
) -> FactorTemplate:
    """One feature for each call of `minimise`, so that a weight of -1 makes it a cost.

    The limits are hard constraints, whatever the weights. `expressions(instance)` returns the
    Expressions, if the instance is not that itself.
    """

    def engine(world: World, instance: Any) -> "Engine":
        own = expressions(instance) if expressions else instance
        if not isinstance(own, BoundProgram):
            raise TypeError("the instance is no Expressions: say where they are, by `expressions=`")
        return own._engine

    return FactorTemplate(
        name,
        lambda data: data.graph.wiring.features,
        _whole,
        _change,
        data=engine,
        prepare=lambda data, weights: data.set_weights(weights),
        reset=_restart,
        broken=lambda data: data.broken(),
        domain=domain,
    )
