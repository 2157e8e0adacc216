"""Diagnoses every variable, and says in plain words when the draws are not to be trusted."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from saltus_strategies.fields import Array
from saltus_strategies.tempering.diagnostics import rhat_and_ess, rhat_from_counts
from saltus_strategies.tempering.history import stacked
from saltus_strategies.tempering.record import Record
from saltus_strategies.tempering.tallies import Counts

# The worst of many variables is held to these, so R-hat gets more room than the usual 1.01.
HIGHEST_RHAT, LOWEST_ESS = 1.05, 400
PLOTTED = 3  # variables, beside the score


class Trace(NamedTuple):
    name: str
    draws: Array  # [chain, draw]
    rhat: float
    ess: float
    marginals: Any = None  # None for the score
    variable: int = 0


class Convergence:
    """`rhat` and `ess` go by kind. `traces` has the score, then the variables that mixed worst."""

    def __init__(
        self, records: Sequence[Record], marginals: Sequence[Any], counts: Sequence[Counts]
    ) -> None:
        scores, self.stride = stacked([each.score_trace for each in records])
        # Equal scores that were summed in another order must still tie in rank.
        rounded = np.round(scores / max(np.abs(scores).max(), 1e-300), 10)
        score, traces = Trace("the score", scores, *rhat_and_ess(rounded)), list[Trace]()
        self.rhat, self.ess = dict[str, Array](), dict[str, Array]()
        self._highest, self._lowest = (score.rhat, score.name), (score.ess, score.name)
        draws = np.array([each.count for each in records])
        for at, own in enumerate(marginals):
            rhat = rhat_from_counts(counts[at], draws, len(own.kind.variables))
            ess = np.full(len(rhat), math.nan)
            history = stacked([each.traces[at] for each in records])[0].transpose(2, 0, 1)
            for index, trace in zip(records[0].watched[at].tolist(), history, strict=True):
                rhat[index], ess[index] = rhat_and_ess(np.ascontiguousarray(trace))
                traces.append(
                    Trace(own.kind.called(index), trace, rhat[index], ess[index], own, index)
                )
            self.rhat[own.kind.name], self.ess[own.kind.name] = rhat, ess
            if not math.isnan(score.rhat):
                high, low = int(np.nanargmax(rhat)), int(np.nanargmin(ess))
                self._highest = max(self._highest, (rhat[high], own.kind.called(high)), key=_figure)
                self._lowest = min(self._lowest, (ess[low], own.kind.called(low)), key=_figure)
        traces.sort(key=lambda each: (np.ptp(each.draws) == 0, each.ess))
        self.traces = [score, *(t._replace(draws=t.draws.copy()) for t in traces[:PLOTTED])]
        self.highest_rhat, self.lowest_ess = float(self._highest[0]), float(self._lowest[0])

    def disagreement(self) -> str | None:
        if math.isnan(self.highest_rhat):
            return "There are too few draws to tell whether the chains agree."
        if self.highest_rhat <= HIGHEST_RHAT:
            return None
        who = "chains disagree" if len(self.traces[0].draws) > 1 else "chain's halves disagree"
        return (
            f"The {who}, so the marginals cannot be trusted: R-hat is {self.highest_rhat:.2f} "
            f"for {self._highest[1]}, and should be under {HIGHEST_RHAT}."
        )

    def roughness(self) -> str | None:
        if not self.lowest_ess < LOWEST_ESS:
            return None
        return (
            f"The marginals are rough: the effective sample size is {self.lowest_ess:.0f} for "
            f"{self._lowest[1]}, and should be over {LOWEST_ESS}."
        )


def _figure(named: tuple[float, str]) -> float:
    return named[0]
