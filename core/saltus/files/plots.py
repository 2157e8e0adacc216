"""Draws scores against seconds, and saves plots. Needs matplotlib."""

import importlib.util
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from saltus.arguments import check_path
from saltus.compiler.layout import Array
from saltus.errors import InputError
from saltus.files.drafts import replacing
from saltus.files.kinds import check_kind, kind_named
from saltus.files.reading import FilePath

FORMATS = ("png", "svg", "pdf")


def check_plot(path: FilePath) -> str:
    """Return the format of a plot, or refuse it."""
    check_path(path)
    if importlib.util.find_spec("matplotlib") is None:
        raise InputError("A plot needs matplotlib. Install it with: pip install 'saltus[plot]'")
    if (extension := Path(path).suffix[1:].lower()) not in FORMATS:
        raise InputError(f"{path}: name a plot with one of the extensions {', '.join(FORMATS)}.")
    check_kind(path, kind_named(f".{extension}"))
    return extension


def plot_scores(
    seconds: Array, curves: Mapping[str, Array], label: str, path: FilePath | None
) -> Any:
    """Each curve is float[runs, seconds]. Draw its median, within its least and greatest."""
    extension = check_plot(path or Path(os.devnull, "shown.png"))
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4), layout="constrained")
    axes, lines = figure.subplots(), []
    for runs in curves.values():
        lines += axes.step(seconds, np.median(runs, axis=0), where="post")
        low, high, color = runs.min(axis=0), runs.max(axis=0), lines[-1].get_color()
        axes.fill_between(seconds, low, high, color=color, alpha=0.15, linewidth=0, step="post")
    if len(curves) > 1:
        # The start is far below, and would leave no room to tell the entrants apart.
        found = np.concatenate([each[each > each[:, :1]] for each in curves.values()])
        if len(found) and (spread := np.ptp(found)) > 0:
            axes.set_ylim(found.min() - 0.3 * spread, found.max() + 0.1 * spread)
        for text in axes.legend(lines, list(curves), frameon=False).get_texts():
            text.set_parse_math(False)
    axes.set(xlabel="seconds", ylabel=label, xscale="log")
    axes.spines[["top", "right"]].set_visible(False)
    if path is not None:
        with replacing(path) as draft:
            figure.savefig(draft, format=extension, dpi=110)
    return figure
