"""`saltus demo`: discover an option from naive moves, and set it beside a specialist."""

import textwrap
from typing import Any

import click
import numpy as np

import saltus
from saltus_routing import examples

KNOWN, UNSEEN = 100, 150  # places of the problem that discovery sees, and of the one it does not
START = "random"  # The default start is the specialist's answer, which would be a head start.
# So little discovery is quick, but with some seeds it keeps a poor option, or none.
DISCOVERY: dict[str, Any] = {"work": 3e5, "effort": 55, "rounds": 1, "max_length": 2}
# It also tunes the naive moves badly, which would flatter the option. Of three sets of moves at two
# heats, this did best.
NAIVE: dict[str, Any] = {"options": "none", "proposers": "insert", "heat": 0.25}
# Budgets in work repeat on any machine. A naive move's work is quicker, so it gets more.
OPTION_WORK, NAIVE_WORK = 4e6, 6e6
WIDTH = 80
QUOTED = (
    "From docs/results.md, and not this run: in 5 s on 12 public problems, a full discovery's "
    "option ends 1.0% above the best known routes, and PyVRP 2.7%."
)


@click.command(epilog="Example: saltus demo")
@click.option("--seed", type=click.IntRange(min=0), default=0, help="Seed for data and search.")
def demo(seed: int) -> None:
    """Turn naive moves into a solver for vehicle routes, on data that needs no download."""
    rng = np.random.default_rng(seed)
    known, unseen = examples.deliveries(KNOWN, rng), examples.deliveries(UNSEEN, rng)
    click.echo("The problem: serve every stop by the shortest routes, and overload no van.")
    click.echo("The naive moves: remove a stop, insert a stop, reverse a stretch of a route.\n")

    found = saltus.discover("routing", known, options="none", start=START, seed=seed, **DISCOVERY)
    raced = f"On an invented map, saltus raced {len(found.candidates)} ways to chain them"
    click.secho(f"{raced}, and kept{':' if found.options else ' none.'}", bold=True)
    for each in found.explanations:
        click.echo(f"  {each.option}")
        click.echo(textwrap.fill(each.sentence, WIDTH, initial_indent="  ", subsequent_indent="  "))

    click.secho(f"\nThe length of the routes on another map, of {UNSEEN - 1} stops:", bold=True)
    savings = -saltus.run("routing", unseen, start="greedy", samples=0, options="none").score
    click.echo(f"  {'A specialist: Clarke and Wright, no search':<52}{savings:>8,.0f}")
    searches: dict[str, dict[str, Any]] = {"The naive moves, tuned": NAIVE | {"work": NAIVE_WORK}}
    if found.options:
        searches["With what saltus found"] = found.settings | {"work": OPTION_WORK}
    for name, settings in searches.items():
        result = saltus.run("routing", unseen, start=START, seed=seed, **settings)
        label = f"{name}, {result.seconds:.2f} s from random routes"
        click.echo(f"  {label:<52}{-result.score:>8,.0f}  {compared(-result.score, savings)}")
    click.echo(f"\n{textwrap.fill(QUOTED, WIDTH)}")
    click.echo("Next, try: saltus routing run --help, or saltus plugins new my-domain")


def compared(length: float, rival: float) -> str:
    if np.isinf(length):
        return "overloaded"
    return f"{abs(length / rival - 1):.1%} {'shorter' if length < rival else 'longer'}"
