"""`saltus demo`: a naive move, the option that is discovered from it, and what that gains."""

import inspect
import textwrap
from typing import Any

import click
import numpy as np
from numpy.typing import NDArray

import saltus
from saltus_graph import examples

NODES, SEEDS = 1000, 3
BUDGETS = 0.001 * 2.0 ** np.arange(7)  # seconds
WORK = 2e6  # of a search in discovery: about the longest of those budgets
NAIVE: dict[str, Any] = {"proposers": "move", "levels": False, "options": "none"}
ROWS, STEP = 8, 9  # of the chart: its height, and the columns from one budget to the next


@click.command(epilog="Example: saltus demo")
@click.option("--seed", type=click.IntRange(min=0), default=0, help="Seed for data and search.")
def demo(seed: int) -> None:
    """Turn one naive move into a fast solver, on data that needs no download."""
    rng = np.random.default_rng(seed)
    known, unseen = examples.roads(NODES // 2, rng), examples.roads(NODES, rng)
    click.secho("A naive move puts one node of a graph in another community:", bold=True)
    move = next(e.part for e in saltus.installed() if (e.domain, e.name) == ("graph", "move"))
    click.echo(textwrap.indent(inspect.getsource(move.propose), "  "))
    found = saltus.discover("graph", known, rounds=1, work=WORK, effort=55, seed=seed, **NAIVE)
    click.secho(
        f"On an invented road map, saltus raced {len(found.candidates)} ways to chain it, "
        "and kept this option:",
        bold=True,
    )
    click.echo(f"  {', '.join(map(str, found.options)) or 'none'}")
    if any("<follow" in str(each) for each in found.options):
        click.echo("  That is: move a node, let its neighbours follow, and keep the best prefix.")
    entrants = {"*": {"options": found.options}, "o": {}}
    races = [
        saltus.race("graph", unseen, entrants, seeds=SEEDS, seed=seed, seconds=each, **NAIVE)
        for each in BUDGETS
    ]
    curves = {mark: np.array([each.scores[mark].mean() for each in races]) for mark in "o*"}
    click.secho(f"\nModularity on another map, by seconds of search ({SEEDS} seeds):", bold=True)
    click.echo(chart(curves))
    click.echo(
        f"  * with the option: {curves['*'][-1]:.3f}    o the move alone: {curves['o'][-1]:.3f}"
    )
    click.echo("\nNext, try: saltus plugins new my-domain, or saltus dedupe --help")


def chart(curves: dict[str, NDArray[np.float64]]) -> str:
    """Draw each curve in its mark, with straight lines between its scores at the budgets."""
    low, high = np.min([*curves.values()]), np.max([*curves.values()])
    columns = np.arange((len(BUDGETS) - 1) * STEP + 1)
    grid = np.full((ROWS, len(columns)), " ")
    for mark, scores in curves.items():
        line = np.interp(columns, columns[::STEP], scores)
        grid[np.rint((high - line) / (high - low or 1) * (ROWS - 1)).astype(int), columns] = mark
    rows = zip(np.linspace(high, low, ROWS), grid, strict=True)
    lines = [f"{score:6.2f} |{''.join(marks)}" for score, marks in rows]
    lines.append(" " * 6 + "".join(f"{each:<{STEP}.3f}" for each in BUDGETS))
    return "\n".join(each.rstrip() for each in lines)
