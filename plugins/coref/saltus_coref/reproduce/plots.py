"""Draws Figures 3, 4 and 5. Needs matplotlib."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

import saltus
from saltus_coref.reproduce import protocol

COLOURS = {
    protocol.PRIMITIVES_ROW: "#555555",
    protocol.PRINTED: "#D55E00",
    protocol.LOOP_PAPER: "#009E73",
    protocol.LOOP: "#0072B2",
}


def _running_time(axes: Any, points: list[dict[str, Any]]) -> None:
    moves, milliseconds = np.array([(p["moves"], 1000 * p["seconds"]) for p in points]).T
    fit, ends = np.polyfit(moves, milliseconds, 1), [0, moves.max()]
    r_squared = np.corrcoef(moves, milliseconds)[0, 1] ** 2
    axes.scatter(
        moves, milliseconds, s=14, color="#0072B2", label="a random subset of trajectories"
    )
    axes.plot(ends, np.polyval(fit, ends), color="black", label=f"linear fit, r² = {r_squared:.3f}")
    axes.set(xlabel="moves", ylabel="milliseconds", ylim=(0, None))
    axes.set_title("Figure 3: running time of discovery\n(the paper: 35 s for 104,923 moves)")


def _f1_during_inference(axes: Any, curves: list[dict[str, Any]]) -> None:
    """The paper counts samples, but one sample of an option with a loop is a thousand calls."""
    for row, curve in ((each["row"], each["by_calls"]) for each in curves):
        colour, calls = COLOURS[row], curve["calls"]
        axes.plot(calls, curve["f1"], color=colour, label=row)
        axes.fill_between(calls, *np.transpose(curve["interval"]), color=colour, alpha=0.2, lw=0)
    axes.set(xscale="log", xlabel="calls of a primitive move", ylabel="pairwise F1", ylim=(0, 1))
    axes.set_title("Figure 4: test F1 during inference on Cora\n(mean and 95% interval)")


def _number_of_options(axes: Any, points: list[dict[str, Any]]) -> None:
    for row in dict.fromkeys(point["row"] for point in points):
        own = [point for point in points if point["row"] == row]
        counts, colour = [point["options"] for point in own], COLOURS[row]
        axes.plot(counts, [point["samples"] for point in own], "o-", color=colour, label=row)
        axes.fill_between(
            counts, *np.transpose([p["interval"] for p in own]), color=colour, alpha=0.2, lw=0
        )
    axes.axhline(points[0]["samples"], color="#555555", linestyle=":", label="primitives")
    axes.set(xlabel="options added", ylabel="samples to the target", ylim=(0, None))
    axes.set_title("Figure 5: varying the number of options, on names\n(mean and 95% interval)")


def draw(results: dict[str, Any], folder: Path) -> None:
    painters = {
        "figure_3": _running_time,
        "figure_4": _f1_during_inference,
        "figure_5": _number_of_options,
    }
    for name, paint in painters.items():
        if name in results:
            figure = Figure(figsize=(7, 4.2), layout="constrained")
            axes = figure.subplots()
            paint(axes, results[name])
            axes.spines[["top", "right"]].set_visible(False)
            axes.legend(frameon=False, fontsize="small")
            with saltus.replacing(folder / f"{name}.png") as draft:
                figure.savefig(draft, dpi=110)
