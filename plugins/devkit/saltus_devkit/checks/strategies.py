"""Checks of a strategy: on a domain's example or, if it samples, on a case with a known answer."""

import math
from typing import Any

import attrs
import numpy as np

import saltus
from saltus import Domain, Strategy
from saltus_devkit.checks.case import Skip, Violation, make_problem, values

WORK, OVERRUN = 200_000, 3  # a last stage may end beyond the budget, but not so many times
SEEDS, SIGMAS = range(3), 5.0


class _Watched:
    """Runs a strategy alone, and notes the search that it was given."""

    def __init__(self, strategy: Strategy, domain: Domain) -> None:
        self.strategy, self.problem = strategy, make_problem(domain)
        self.search: Any = None

    def _plan(self, search: saltus.Search) -> Any:
        self.search = search
        if (spend := self.strategy.plan(search)) is None:
            raise Skip(f"it does not apply to {self.problem.domain.name}")
        return spend

    def run(self, seed: int) -> saltus.Result:
        spy = attrs.evolve(self.strategy, name="a-strategy-under-check", plan=self._plan)
        with saltus.using(spy):
            try:
                return self.problem.search(search=spy.name, work=WORK, seed=seed)
            except saltus.PluginError as error:
                raise error.__cause__ if isinstance(error.__cause__, Skip) else error from None


def keeps_the_budget(strategy: Strategy, domain: Domain) -> None:
    if (work := _Watched(strategy, domain).run(0).work) > OVERRUN * WORK:
        raise Violation(
            f"it did {work:,.0f} work under a budget of {WORK:,}. Work in slices of at most "
            "search.budget.slice(), and return once search.budget.spent() is 1."
        )


def offers_true_states(strategy: Strategy, domain: Domain) -> None:
    watched = _Watched(strategy, domain)
    for seed in SEEDS:
        watched.run(seed)
        search = watched.search
        claimed = search.best
        search.restore(claimed)
        found = search.present()
        if found.broken != claimed.broken or not math.isclose(
            found.score, claimed.score, rel_tol=1e-6, abs_tol=1e-8
        ):
            raise Violation(
                f"it offered a state with the score {claimed.score:.6g}, but recomputation gives "
                f"{found.score:.6g}. Offer what search.present() returns."
            )


def follows_the_seed(strategy: Strategy, domain: Domain) -> None:
    def outcome() -> tuple[Any, ...]:
        watched = _Watched(strategy, domain)
        result = watched.run(0)
        return result.samples, result.accepted, values(watched.problem)

    if outcome() != outcome():
        raise Violation("one seed gave two different runs. Draw only from search.world.")


@saltus.kernel
def _lean(coins: saltus.Variables, index: int, value: int, out: saltus.Features) -> None:
    out.add(0, value * (index - 1))


COINS = Domain(
    "loaded-coins",
    "Toss coins that do not depend on each other.",
    build=lambda world, count, _: saltus.Variables(world, "coin", count, values=2),
    starts={"tails": lambda coins, _: coins.assign(np.zeros(len(coins)))},
    structure="variables",
    item="coin",
    proposers=["set"],
    templates=["lean"],
    weights={"lean": [1.0]},
)
LEAN = saltus.unary_factors("lean", 1, _lean, variables=lambda coins: coins, domain=COINS.name)


def draws_the_right_marginals(strategy: Strategy, _: Domain) -> None:
    first = attrs.evolve(strategy, name="a-strategy-under-check", domain=None, rank=math.inf)
    with saltus.using(COINS, LEAN, first):
        posterior = saltus.sample(COINS.name, 4, draws=2000)
    found, true = posterior.probabilities["coin"][:, 1], 1 / (1 + np.exp(1 - np.arange(4)))
    if np.abs(found - true).max() > SIGMAS * 0.5 / math.sqrt(2000):
        raise Violation(
            f"it gave four coins the chances {found.round(2)}, where they have {true.round(2)}. "
            "Accept by the Metropolis-Hastings rule, and keep only draws at temperature 1."
        )


CHECKS = (keeps_the_budget, offers_true_states, follows_the_seed)
SAMPLING_CHECKS = (draws_the_right_marginals,)
