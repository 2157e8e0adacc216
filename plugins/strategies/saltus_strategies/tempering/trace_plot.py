"""Plots each chain's score, and the variables that mixed worst. Needs matplotlib."""

from typing import Any

import numpy as np

from saltus import check_plot, replacing
from saltus_strategies.tempering.convergence import Convergence, Trace

POINTS, BARS, LEGEND = 400, 12, 8  # at most: a chain's points, values shown, and chains named


def plot_traces(convergence: Convergence, path: Any) -> None:
    extension, traces = check_plot(path), convergence.traces
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 0.6 + 1.9 * len(traces)), layout="constrained")
    grid = figure.subplots(len(traces), 2, squeeze=False, width_ratios=[3, 1])
    for (left, right), trace in zip(grid, traces, strict=True):
        if trace.marginals is None:
            _scores(left, right, trace, convergence.stride)
        else:
            _values(left, right, trace, convergence.stride)
        figures = f"R-hat {trace.rhat:.3f}, effective sample size {trace.ess:,.0f}"
        left.set_title(f"{trace.name}: {figures}", loc="left", size="medium", parse_math=False)
        for axes in (left, right):
            axes.spines[["top", "right"]].set_visible(False)
    grid[-1, 0].set_xlabel("draw")
    grid[-1, 1].set_xlabel("share of each chain's draws")
    if len(traces[0].draws) <= LEGEND:
        figure.legend(loc="outside upper right", ncols=LEGEND, frameon=False)
    with replacing(path) as draft:
        figure.savefig(draft, format=extension, dpi=110)


def _shown(trace: Trace, stride: int) -> tuple[Any, slice]:
    every = slice(None, None, -(-trace.draws.shape[1] // POINTS))
    return stride * np.arange(trace.draws.shape[1])[every], every


def _scores(left: Any, right: Any, trace: Trace, stride: int) -> None:
    places, every = _shown(trace, stride)
    low, high = trace.draws.min(), trace.draws.max()
    margin = max((high - low) / 50, 1e-6 * max(abs(low), 1))
    bins = np.linspace(low - margin, high + margin, 31)
    for chain, own in enumerate(trace.draws):
        left.plot(places, own[every], lw=0.7, alpha=0.8, label=f"chain {chain + 1}")
        right.stairs(np.histogram(own, bins)[0] / len(own), bins, orientation="horizontal")
    right.sharey(left)


def _values(left: Any, right: Any, trace: Trace, stride: int) -> None:
    """Each chain has a lane of its own within a value's row, so that none hides another."""
    assert trace.marginals
    places, every = _shown(trace, stride)
    values, counts = np.unique(trace.draws, return_counts=True)
    values = np.sort(values[np.argsort(-counts)[:BARS]])
    lane, rows = 0.7 / len(trace.draws), np.arange(len(values))
    for chain, own in enumerate(trace.draws):
        has, shift = own[:, None] == values, (chain + 0.5) * lane - 0.35
        draw, row = np.nonzero(has[every])
        left.plot(places[draw], row + shift, ".", markersize=2.5)
        right.barh(rows + shift, has.mean(axis=0), lane)
    names = [f"{trace.marginals.value_name(trace.variable, v)!s:.20}" for v in values.tolist()]
    left.set_yticks(rows, names, parse_math=False)
    right.set(yticks=[], xlim=(0, 1))
    for axes in (left, right):
        axes.set_ylim(-0.5, len(values) - 0.5)
