"""What the verbs print and write about a search."""

import json
from pathlib import Path
from typing import Any

import click

from saltus.cli.terminal import print_table
from saltus.discovery.discovery import Discovery
from saltus.inference.result import Result

SHOWN = 15  # candidates listed besides the kept ones
TRACED = ("samples", "calls", "accepted", "seconds", "metric")


def totals(result: Result) -> dict[str, Any]:
    sampled = {name: getattr(result, name) for name in ("samples", "calls", "accepted")}
    return (result.counts or sampled) | {"seconds": result.seconds}


def write_trace(path: Path, result: Result) -> None:
    columns = [result.trace[name].tolist() for name in TRACED if result.trace]
    with path.open("w", encoding="utf-8") as file:
        for row in zip(*columns, strict=True):
            file.write(json.dumps(dict(zip(TRACED, row, strict=True))) + "\n")


def print_evaluation(result: Result) -> None:
    rows = [[name, f"{value:.4f}"] for name, value in result.metrics.items()]
    rows += [[k, f"{v:.3f}" if k == "seconds" else f"{v:,}"] for k, v in totals(result).items()]
    print_table(["measure", "value"], rows, numeric=[1])


def print_discovery(discovery: Discovery, everything: bool = False) -> None:
    shown = discovery.candidates[: None if everything else len(discovery.options) + SHOWN]
    rows = [
        [
            f"{each.count:,}",
            f"{each.savings:,.0f}",
            "-" if each.effect is None else f"{each.effect:.3f}",
            str(each.round),
            each.verdict,
            str(each.option),
        ]
        for each in shown
    ]
    if rows:
        print_table(["count", "savings", "effect", "round", "verdict", "option"], rows, range(4))
    if hidden := len(discovery.candidates) - len(shown):
        click.echo(f"... and {hidden} more that were not kept (discover --all lists them).")
    if discovery.target is not None:
        click.echo(f"The searches raced until the metric reached {discovery.target:.3f}.")
    if not discovery.options:
        click.echo("No option helped, so none was kept." if rows else "No option was found.")
    elif discovery.effect is None:
        click.echo(
            f"Kept {len(discovery.options)}, by savings alone: their effect is not measured."
        )
    else:
        click.echo(
            f"Kept {len(discovery.options)}. On these data the search now takes "
            f"{discovery.effect:.3f} of the work that it took without."
        )
