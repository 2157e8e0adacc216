"""Draws the Pareto frontier, against pops and against seconds. Needs matplotlib."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

import saltus
from saltus_parsing.reproduce.protocol import BASELINES, LEARNED

COLOURS = ("#000000", "#777777", "#CC79A7", "#E69F00", "#8C564B", "#56B4E9", "#999933")
LEARNED_COLOURS = ("#009E73", "#0072B2", "#D55E00", "#7B1FA2")
MARKERS = "*Xs^vDP"
DIAL_LABEL: dict[str, Any] = {"color": LEARNED_COLOURS[-1], "fontsize": "small", "ha": "center"}
SHIFTS = {"fast": (0, -13), "default": (24, -7), "accurate": (0, 6)}  # of the labels, in points
SHOWN = 13  # points of F1 below the best


def draw(results: dict[str, Any], folder: Path) -> None:
    costs = {  # each axis's label, its figure, and a factor
        "pops": ("pops, relative to uniform cost", "relative_pops", 1),
        "seconds": ("milliseconds a sentence", "seconds", 1000 / results["sentences"]),
    }
    styles: dict[str, dict[str, Any]] = {
        name: {"color": colour, "marker": marker, "ls": ":", "lw": 1}
        for name, colour, marker in zip(BASELINES, COLOURS, MARKERS, strict=True)
    }
    styles |= {
        n: {"color": c, "marker": "o"} for n, c in zip(LEARNED, LEARNED_COLOURS, strict=True)
    }
    best = max(point["f1"] for point in results["frontier"])
    for name, (label, cost, factor) in costs.items():
        figure = Figure(figsize=(8.5, 4.4), layout="constrained")
        axes = figure.subplots()
        for row, style in styles.items():
            own = [point for point in results["frontier"] if point["row"] == row]
            points = [(factor * point[cost], point["f1"]) for point in own]  # by beam, or lambda
            axes.plot(*zip(*points, strict=True), label=row, **style)
        for point in (each for each in results["frontier"] if "dial" in each):
            place, shift = (factor * point[cost], point["f1"]), SHIFTS[point["dial"]]
            axes.annotate(point["dial"], place, shift, textcoords="offset points", **DIAL_LABEL)
        axes.set(
            xscale="log",
            xlabel=label,
            ylabel="labelled bracket F1",
            ylim=(best - SHOWN, best + 1),
        )
        axes.set_title(f"{results['title']}\nUp and left is better", fontsize="medium")
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.2)
        figure.legend(frameon=False, fontsize="small", loc="outside right center")
        with saltus.replacing(folder / f"frontier_{name}.png") as draft:
            figure.savefig(draft, dpi=110)
