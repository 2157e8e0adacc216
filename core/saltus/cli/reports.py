"""What the verbs print and write about a search."""

import json
import math
import textwrap
from pathlib import Path
from typing import Any

import click

from saltus.cli.terminal import print_table
from saltus.compiler.routine import call_plugin
from saltus.discovery.outcome import Discovery
from saltus.parts.domain import Domain
from saltus.racing.race import Race
from saltus.sampling.posterior import Posterior
from saltus.search.result import Result
from saltus.summaries import figure, with_margin

SHOWN = 15  # candidates listed besides the kept ones
WIDTH = 100  # of a line of prose
TRACED = ("samples", "calls", "accepted", "seconds", "metric")


def totals(result: Result, scored: bool) -> dict[str, Any]:
    found: dict[str, Any] = {**result._effort, "seconds": result.seconds}
    if scored:  # JSON has no infinity
        score = None if result.broken else result.score
        found |= {"work": round(result.work), "score": score, "broken": result.broken}
    return found


def write_trace(path: Path, result: Result) -> None:
    names = [name for name in TRACED if name in result.trace]
    if result.trace and ("metric" not in names or result._problem.domain.metric is None):
        names = [*TRACED[:-1], "score"]
    with path.open("w", encoding="utf-8") as file:
        for row in zip(*(result.trace[name].tolist() for name in names), strict=True):
            file.write(json.dumps(dict(zip(names, row, strict=True))) + "\n")


def print_evaluation(metrics: dict[str, float], totals: dict[str, Any]) -> None:
    def shown(name: str, value: float | None) -> str:
        if name == "score" and value is not None:
            return figure(value, 9)
        return _shown(value, ".3f" if name == "seconds" else ",")

    rows = [[name, f"{value:.4f}"] for name, value in metrics.items()]
    rows += [[name, shown(name, value)] for name, value in totals.items()]
    print_table(["measure", "value"], rows, numeric=[1])


def print_run(result: Result, domain: Domain, to_stderr: bool) -> None:
    """The world must be in the result's state."""
    score = "No feasible state" if result.broken else f"Score {figure(result.score, 9)}"
    click.echo(f"{score}, after {result.seconds:.2f} s of search.", err=to_stderr)
    if domain.report:
        click.echo(call_plugin(str(domain), domain.report, result._problem.instance), err=to_stderr)


def sampling_totals(posterior: Posterior) -> dict[str, Any]:
    """JSON has neither infinity nor NaN."""
    stats = posterior.stats
    unknown = {name: None for name in ("rhat", "ess") if not math.isfinite(stats[name])}
    return stats | unknown | {"warnings": posterior.warnings, "trusted": posterior.trusted}


def print_sampling(posterior: Posterior, to_stderr: bool) -> None:
    stats = posterior.stats
    line = f"{stats['draws']:,} draws, after {stats['seconds']:.2f} s of sampling."
    if not math.isnan(stats["ess"]):
        line += f" At worst, R-hat is {stats['rhat']:.3f}"
        line += f" and the effective sample size {stats['ess']:,.0f}."
    click.echo(line, err=to_stderr)


def _shown(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)


def print_race(race: Race) -> None:
    def interval(row: dict[str, Any], name: str) -> str:
        return "-" if row[name] is None else with_margin(row[name], row[f"{name}_margin"])

    rows = [
        [interval(row, "score"), interval(row, "behind"), str(row["infeasible"]), row["entrant"]]
        for row in race.table
    ]
    print_table(["score", "behind the best", "infeasible", "entrant"], rows, range(3))
    click.echo("Means over the seeds, with 95% intervals.")


def _print_findings(discovery: Discovery) -> None:
    for each in discovery.explanations:
        click.echo()
        for line in str(each).splitlines():
            click.echo(textwrap.fill(line, WIDTH, subsequent_indent="  ", break_on_hyphens=False))
    if discovery.options:
        click.echo(f"\nKept {len(discovery.options)}.")
    if (heat := discovery.settings["heat"]) != 1:
        click.echo(f"The search does best at {heat:.3g} times its usual temperature.")
    if discovery.left_out:
        click.echo(f"It does best without trying these alone: {', '.join(discovery.left_out)}.")
    if discovery.lead:
        rival = "the naive moves at their best" if discovery.options else "the defaults"
        click.echo(f"The score, over that of {rival}: {discovery.lead}.")
        click.echo("Gains are means over fresh seeds, with 95% intervals.")


def print_discovery(discovery: Discovery, everything: bool = False) -> None:
    by_score = "heat" in discovery.settings
    shown = discovery.candidates[: None if everything else len(discovery.options) + SHOWN]
    rows = [
        [
            f"{each.count:,}",
            f"{each.savings:,.0f}",
            _shown(each.gain, "+.2f") if by_score else _shown(each.effect, ".3f"),
            str(each.round),
            each.verdict,
            str(each.option),
        ]
        for each in shown
    ]
    if rows:
        header = [
            "count",
            "savings",
            "gain" if by_score else "effect",
            "round",
            "verdict",
            "option",
        ]
        print_table(header, rows, range(4))
    if hidden := len(discovery.candidates) - len(shown):
        click.echo(f"... and {hidden} more that were not kept (discover --all lists them).")
    if discovery.target is not None:
        click.echo(f"The searches raced until the metric reached {discovery.target:.3f}.")
    if not discovery.options:
        click.echo("No option helped, so none was kept." if rows else "No option was found.")
    if by_score:
        _print_findings(discovery)
    elif not discovery.options:
        return
    elif discovery.effect is None:
        click.echo(
            f"Kept {len(discovery.options)}, by savings alone: their effect is not measured."
        )
    else:
        click.echo(
            f"Kept {len(discovery.options)}. On these data the search now takes "
            f"{discovery.effect:.3f} of the work that it took without."
        )
