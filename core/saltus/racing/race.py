"""Gives each entrant the same budget on the same seeds, and compares their scores."""

import itertools
from collections.abc import Callable, Mapping
from typing import Any

import attrs
import numpy as np

from saltus.compiler.layout import Array
from saltus.files.plots import plot_scores
from saltus.files.reading import FilePath
from saltus.progress import progress
from saltus.racing.racer import Racer, Run, standard_error
from saltus.search.result import Result
from saltus.summaries import html_table

POINTS, EARLIEST = 60, 1e-3  # of a curve, and its first as a share of the longest run
# Student's t for 95%, by degrees of freedom from 1. Beyond these, 1.96 + 2.5 / df is as good.
_STUDENT = (12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262)
Search = Callable[[int], Result]  # from a seed


@attrs.frozen(eq=False)
class Race:
    """By entrant, the `scores` of its seeds, and `curves`: the best score by each of `seconds`.

    A run that ends with a broken hard constraint scores minus infinity.
    """

    scores: dict[str, Array]
    seconds: Array = attrs.field(repr=False)
    curves: dict[str, Array] = attrs.field(repr=False)

    @property
    def table(self) -> list[dict[str, Any]]:
        """A row an entrant, the best first. `behind` is paired with the best's seeds."""
        feasible = {name: own[np.isfinite(own)] for name, own in self.scores.items()}
        order = sorted(feasible, key=lambda n: (-len(feasible[n]), -feasible[n].sum()))
        rows = []
        for name in order:
            both = np.isfinite(self.scores[name]) & np.isfinite(self.scores[order[0]])
            score, margin = interval(feasible[name])
            behind, doubt = interval(self.scores[order[0]][both] - self.scores[name][both])
            row = {"entrant": name, "score": score, "score_margin": margin}
            row |= {"behind": behind, "behind_margin": doubt}
            rows.append(row | {"infeasible": len(both) - len(feasible[name])})
        return rows

    def plot(self, path: FilePath | None = None) -> Any:
        """Return a matplotlib figure of score against seconds, and save it if a path is given."""
        return plot_scores(self.seconds, self.curves, "best score so far", path)

    def _repr_html_(self) -> str:
        rows = [["-" if v is None else v for v in row.values()] for row in self.table]
        return html_table("Means over seeds, with 95% margins", rows, list(self.table[0]))


def interval(values: Array) -> tuple[float | None, float | None]:
    """Return the mean and its 95% margin, as far as there are values for them."""
    if (count := len(values)) < 2:
        return (float(values[0]) if count else None), None
    factor = _STUDENT[count - 2] if count - 1 <= len(_STUDENT) else 1.96 + 2.5 / (count - 1)
    return float(values.mean()), factor * standard_error(values)


def run_race(entrants: Mapping[str, Search], seeds: range) -> Race:
    """The entrants take turns, so that a busy spell of the machine falls on all of them."""
    traces: dict[str, list[tuple[Array, Array]]] = {name: [] for name in entrants}
    lengths = []

    def measure(name: str, _instance: int, seed: int, _cap: float) -> Run:
        result = entrants[name](seed)
        scores = result.trace["score"] + (result._whole[0] - result.gain)
        traces[name].append((result.trace["seconds"], scores))
        lengths.append(result.seconds)
        return Run(result.score, result.work, result.samples)

    racer = Racer(measure, instances=1, first=0)
    with progress("Racing", len(entrants) * len(seeds)) as advance:
        for seed, name in itertools.product(seeds, entrants):
            racer.run(name, 0, seed)
            advance(1)
    seconds = np.geomspace(EARLIEST * max(lengths), max(lengths), POINTS)
    curves = {
        name: np.array([s[np.maximum(t.searchsorted(seconds, "right") - 1, 0)] for t, s in own])
        for name, own in traces.items()
    }
    return Race({name: racer.values(name, seeds)[0] for name in entrants}, seconds, curves)
