"""Checks of templates and metrics: a change must equal the difference of two recomputations."""

from collections.abc import Callable
from typing import Any

import numpy as np

import saltus
from saltus import Domain, FactorTemplate, Metric
from saltus_devkit.checks.case import Violation, chains, make_problem

STEPS = 30
NOT_FINITE = "is NaN or infinite. Look for 0/0, log(0) or a gap."
ADVICE = (
    "Count each factor once, also when a move changes several of its variables; read old values "
    "with before(); and keep running totals in an IntCache or FloatCache, so that they are undone. "
    "An easy template's function may depend on no variable but the values that it is given."
)


def _compare(
    problem: saltus.Problem,
    what: str,
    whole: Callable[[], Any],
    change: Callable[[saltus.Chain], Any],
    **settings: Any,
) -> None:
    # Options change several variables at once, which is where a delta usually goes wrong.
    names = problem.domain.proposers
    options = [saltus.Option(a, m, b) for a in names for b in names for m in _general_mappings()]
    is_finite = False
    for chain in chains(problem, options=options, **settings):
        for step in range(STEPS):
            before = whole()
            if not (np.isfinite(before).all() or _is_broken(what, before)):
                raise Violation(f"its {what} {NOT_FINITE}")
            if not chain.propose():
                is_finite |= not _is_broken(what, before)
                continue
            if _is_broken(what, before) or _is_broken(what, after := whole()):
                chain.accept() if _is_broken(what, before) else chain.reject()
                continue
            claimed, actual, is_finite = np.ravel(change(chain)), np.ravel(after - before), True
            wrong = np.flatnonzero(~np.isclose(claimed, actual, rtol=1e-6, atol=1e-8))
            if len(wrong):
                at = wrong[0]
                where = f"feature {at}" if what == "features" else f"the {what}"
                raise Violation(
                    f"it says that a move changes {where} by {claimed[at]:.6g}, but recomputation "
                    f"gives {actual[at]:.6g}. {ADVICE}"
                )
            chain.accept() if step % 3 else chain.reject()
    if not is_finite:
        raise Violation(f"in every state its {what} {NOT_FINITE}")


def _is_broken(what: str, value: Any) -> bool:
    """A state that breaks a hard constraint has no score to compare."""
    return what == "score" and value == -np.inf


def _general_mappings() -> list[str]:
    wanted = ("any-one", "any-all", "neighbour")
    return [e.name for e in saltus.installed() if e.kind == "mapping" and e.name in wanted]


def score_change_is_right(template: FactorTemplate, domain: Domain) -> str:
    """Return the path by which a search under a budget scores it."""
    problem = make_problem(domain, [template.name])
    _compare(problem, "score", problem.score, lambda chain: chain.score_delta)
    (path,) = problem.search(work=0).paths.values()
    return f"scored {path}"


def feature_change_is_right(template: FactorTemplate, domain: Domain) -> None:
    problem = make_problem(domain, [template.name])
    _compare(problem, "features", problem.features, lambda c: c.feature_delta, learning=True)


def metric_change_is_right(metric: Metric, domain: Domain) -> None:
    problem = make_problem(domain, ())
    _compare(
        problem,
        "metric",
        lambda: problem.measure(metric.name),
        lambda chain: chain.metric_delta,
        learning=True,
        metric=metric.name,
    )


TEMPLATE_CHECKS = (score_change_is_right, feature_change_is_right)
METRIC_CHECKS = (metric_change_is_right,)
